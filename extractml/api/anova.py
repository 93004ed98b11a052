"""`anova`: a polynomial's fit summary, ANOVA, statistics and equations."""

from dataclasses import dataclass, field
from typing import Unpack

import pandas as pd

from extractml.api.result import Result
from extractml.errors import InputError
from extractml.fitting.open_study import StudyOptions, StudySource, open_study
from extractml.results.anova_tables import screening_sections, surface_notes, surface_sections
from extractml.results.polynomial_choice import choose_polynomials
from extractml.results.relevant_findings import relevant_findings
from extractml.results.screening_answer import ScreeningAnswer, screening_answer
from extractml.storage.run import Run


@dataclass(frozen=True, kw_only=True)
class Analysis(Result):
    """The result of `anova`: `table` holds the ANOVA, and `details` each section by its title.

    Attributes:
        screening: For a screening design, each response's answer.
    """

    screening: dict[str, ScreeningAnswer] = field(default_factory=dict)

    @property
    def shown(self) -> dict[str, pd.DataFrame]:
        return self.details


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
        for title, table in screening_sections(run, response).items():
            screening[f"{title}: {response}"] = table
        if answer:
            screening[f"Next step: {response}"] = answer.factors
    if not pairs and (model or not screening):
        reason = "Add one to the config, such as `models: {rsm: {family: rsm}}`."
        if aliased:
            reason = str(aliased[0])
        raise InputError(f"{run.path}: there is no fitted rsm, linear or stepwise model to analyse. {reason}")

    sections = {}
    notes: list[str] = []
    for response, label in pairs:
        for title, table in surface_sections(run, response, label).items():
            sections[f"{title}: {response}, {label}"] = table
        notes += surface_notes(run, response, label)
    for answer in answers.values():
        notes.append(answer.sentence)
        if answer.next_command:
            notes.append(f"Next: {answer.next_command}")
    return Analysis(
        title="ANOVA",
        table=_main_table(run, pairs),
        details=sections | screening,
        notes=tuple(dict.fromkeys(notes)),
        findings=tuple(dict.fromkeys([*relevant_findings(run, pairs), *aliased])),
        screening=answers,
    )


def _main_table(run: Run, pairs: list[tuple[str, str]]) -> pd.DataFrame:
    """The chosen polynomials' ANOVA; without any, the analysis of the screening design."""
    if pairs:
        table = run.table("anova")
        chosen = pd.MultiIndex.from_frame(table[["response", "model"]]).isin(pairs)
        return table[chosen].reset_index(drop=True)
    if len(run.table("level_means")):
        return run.table("level_means")
    return run.table("effects")
