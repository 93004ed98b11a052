"""`anova`: a polynomial's fit summary, ANOVA, statistics and equations."""

from dataclasses import dataclass, field
from typing import Unpack

import pandas as pd

from extractml.api.result import Result
from extractml.errors import InputError, argument_named
from extractml.fitting.open_study import StudyOptions, StudySource, open_study
from extractml.results.anova_tables import screening_tables, surface_notes, surface_tables
from extractml.results.polynomial_choice import choose_polynomials
from extractml.results.relevant_findings import relevant_findings
from extractml.results.screening_answer import ScreeningAnswer, screening_answer
from extractml.storage.run import Run


@dataclass(frozen=True, kw_only=True)
class Analysis(Result):
    """The result of `anova`: `table` holds the ANOVA, and `details` each section by its title.

    Attributes:
        screening: For a screening design, each response's answer.
        folded: The titles of those `details` that a terminal leaves out, as they would bury that answer.
    """

    screening: dict[str, ScreeningAnswer] = field(default_factory=dict)
    folded: frozenset[str] = frozenset()

    @property
    def shown(self) -> dict[str, pd.DataFrame]:
        return {title: table for title, table in self.details.items() if title not in self.folded}


def anova(study: StudySource, model: str | None = None, **options: Unpack[StudyOptions]) -> Analysis:
    """Gives a polynomial's fit summary, ANOVA, statistics, equations and diagnostics.

    Args:
        study: A config file, a `Study`, or a run or its folder. It is fitted first if it has no run yet.
        model: A polynomial's label, `best` for the best polynomial, or `all`. Default: each response's first
            `rsm` model, or else its first polynomial.
        **options: `runs_dir`, `overrides` (such as `["validation.scheme=kfold"]`), `seed`, `jobs`, `scheduler`
            and `progress`.

    Returns:
        An `Analysis`, whose `table` is the ANOVA and whose `tables` hold every section.
    """
    run = open_study(study, **options)
    pairs = choose_polynomials(run, model)
    aliased = [finding for finding in run.findings if finding.code == "aliased-terms"]
    screening = {}
    answers = {}
    for response in run.config.responses:
        answer = screening_answer(run, response)
        if answer:
            answers[response] = answer
            screening[f"Screening model: {response}"] = answer.model
        for titled in screening_tables(run, response).values():
            screening[f"{titled.title}: {response}"] = titled.rows
        if answer:
            screening[f"Next step: {response}"] = answer.factors
    if not pairs and (model or not screening):
        reason = "Add one to the config, such as `models: {rsm: {family: rsm}}`."
        if aliased:
            reason = str(aliased[0])
        raise InputError(f"{run.path}: there is no fitted rsm, linear or stepwise model to analyse. {reason}")

    sections = {}
    folded = set()
    notes: list[str] = []
    findings = [*relevant_findings(run, pairs), *aliased]
    for response, label in pairs:
        kept = None
        if response in answers and not model:
            kept = _beside_screening(run, response, label)
        for key, titled in surface_tables(run, response, label).items():
            title = f"{titled.title}: {response}, {label}"
            sections[title] = titled.rows
            if kept is not None and key not in kept:
                folded.add(title)
        if kept == ():
            findings = [finding for finding in findings if (finding.response, finding.model) != (response, label)]
        else:
            notes += surface_notes(run, response, label)
    if folded:
        notes.append(f"To see all the polynomial's tables, name it with {argument_named('model')} ({pairs[0][1]}).")
    for answer in answers.values():
        notes.append(answer.sentence)
        if answer.next_command:
            notes.append(f"Next: {answer.next_command}")
    return Analysis(
        title="ANOVA",
        table=_main_table(run, pairs),
        details=sections | screening,
        notes=tuple(dict.fromkeys(notes)),
        findings=tuple(dict.fromkeys(findings)),
        screening=answers,
        folded=frozenset(folded),
    )


def _beside_screening(run: Run, response: str, label: str) -> tuple[str, ...]:
    """The polynomial's tables that go with a screening answer.

    None do if it has fewer coefficients than the main effects need, as a straight line through an array's three levels
    has: its tests would contradict those of the level means.
    """
    level_means = run.rows_of("level_means", response)
    main_effects_df = len(level_means) - level_means["factor"].nunique()
    model_df = run.rows_of("anova", response, label).set_index("source")["df"]["model"]
    if model_df < main_effects_df:
        return ()
    return ("anova", "equations")


def _main_table(run: Run, pairs: list[tuple[str, str]]) -> pd.DataFrame:
    """The chosen polynomials' ANOVA; without any, the analysis of the screening design."""
    if pairs:
        table = run.table("anova")
        chosen = pd.MultiIndex.from_frame(table[["response", "model"]]).isin(pairs)
        return table[chosen].reset_index(drop=True)
    if len(run.table("level_means")):
        return run.table("level_means")
    return run.table("effects")
