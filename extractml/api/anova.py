"""`anova`: a polynomial's fit summary, ANOVA, statistics and equations."""

from dataclasses import dataclass
from typing import Unpack

import pandas as pd

from extractml.api.result import Result
from extractml.config.models.polynomial import PolynomialSpec
from extractml.errors import InputError, listing
from extractml.fitting.open_study import StudyOptions, StudySource, open_study
from extractml.results.anova_tables import screening_sections, surface_notes, surface_sections
from extractml.results.model_choice import choose, pairs_of, polynomials_of
from extractml.storage.run import Run


@dataclass(frozen=True, kw_only=True)
class Analysis(Result):
    @property
    def shown(self) -> dict[str, pd.DataFrame]:
        return self.details


def anova(study: StudySource, model: str | None = None, **options: Unpack[StudyOptions]) -> Analysis:
    """By default, for each response's first `rsm` model, or else its first polynomial; `best` is the best of those."""
    run = open_study(study, **options)
    pairs = polynomials(run, model)
    screening = {
        f"{title}: {response}": table
        for response in run.config.responses
        for title, table in screening_sections(run, response).items()
    }
    if not pairs and (model or not screening):
        failed = [str(finding) for finding in run.findings if finding.code == "aliased-terms"]
        reason = failed[0] if failed else "Add one to the config, such as `models: {rsm: {family: rsm}}`."
        raise InputError(f"{run.path}: there is no fitted rsm, linear or stepwise model to analyse. {reason}")
    sections = {
        f"{title}: {response}, {label}": table
        for response, label in pairs
        for title, table in surface_sections(run, response, label).items()
    }
    table = run.table("anova" if pairs else "level_means" if len(run.table("level_means")) else "effects")
    if pairs:
        table = table[pd.MultiIndex.from_frame(table[["response", "model"]]).isin(pairs)].reset_index(drop=True)
    notes = dict.fromkeys(note for pair in pairs for note in surface_notes(run, *pair))
    failures = [finding for finding in run.findings if finding.code == "aliased-terms"]
    findings = (*run.findings_on(pairs), *failures)
    return Analysis(title="ANOVA", table=table, details=sections | screening, notes=tuple(notes), findings=findings)


def polynomials(run: Run, model: str | None) -> list[tuple[str, str]]:
    """Pairs of response and label."""
    kinds = [label for label, spec in run.config.models.items() if isinstance(spec, PolynomialSpec)]
    if model not in (None, "best", "all"):
        pairs = pairs_of(choose(run, model))
        if model not in kinds:
            raise InputError(
                f"--model: '{model}' is no polynomial, so it has no ANOVA. Polynomials: {listing(kinds) or 'none'}."
            )
        return pairs
    pairs = []
    for response in run.config.responses:
        labels = polynomials_of(run, response)
        if model == "best":
            ranks = run.rows_of("comparison", response).set_index("model")["rank"]
            labels = list(ranks[labels].sort_values(kind="stable").index)
        pairs += [(response, label) for label in labels[: None if model == "all" else 1]]
    return pairs
