"""`explain`: which factors matter."""

from dataclasses import dataclass
from typing import Unpack

import pandas as pd

from extractml.api.result import Result
from extractml.experiment.design_structure import blend_columns
from extractml.findings import Finding
from extractml.fitting.open_study import StudyOptions, StudySource, open_study, workers_of
from extractml.results.importance import METHOD, importance, importance_summary
from extractml.results.model_choice import choose_models, pairs_of
from extractml.results.relevant_findings import relevant_findings


@dataclass(frozen=True, kw_only=True)
class Explanation(Result):
    """The result of `explain`: `table` has a row for each response, model and factor."""

    @property
    def shown(self) -> dict[str, pd.DataFrame]:
        return {self.title: importance_summary(self.table)}


def explain(study: StudySource, model: str | None = None, **options: Unpack[StudyOptions]) -> Explanation:
    """Shows which factors matter, by refitting the model without each in turn. The run keeps the result.

    Args:
        study: A config file, a `Study`, or a run or its folder. It is fitted first if it has no run yet.
        model: A model's label, `best` or `all`. Default: what the config's `optimize.model` says.
        **options: `runs_dir`, `overrides` (such as `["validation.scheme=kfold"]`), `seed`, `jobs`, `scheduler`
            and `progress`.

    Returns:
        An `Explanation`, whose `table` has each factor's importance.
    """
    run = open_study(study, **options)
    choices = choose_models(run, model)
    table = importance(run, pairs_of(choices), workers_of(options))
    findings = list(relevant_findings(run, pairs_of(choices)))
    if len(blend_columns(run.dataset.factors, run.dataset.x)):
        message = "A blend's other components give away the one left out, so its VSR stays near 1. See `anova` instead."
        findings.append(Finding("blend", message))
    notes = (*choices[0].notes, METHOD)
    return Explanation(title="Importance of the factors", table=table, notes=notes, findings=tuple(findings))
