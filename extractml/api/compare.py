"""`compare`: which model to believe."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Unpack

import pandas as pd

from extractml.api.fit import listed
from extractml.api.result import Result
from extractml.errors import listing
from extractml.fitting.open_study import StudyOptions, StudySource, open_study
from extractml.results.comparable_runs import rank_runs
from extractml.results.comparison import by_split, verdict_with_remark
from extractml.results.model_choice import nothing_beats_the_mean
from extractml.results.relevant_findings import comparison_findings
from extractml.validation import verdicts

_HELD_OUT = (
    "Each figure that is not marked as training comes from models fitted without those runs. A design's centre point "
    "is never held out, so Q² is not the textbook predicted R², which `anova` shows. The ratio to the mean's RMSE "
    "is below 1 where a model predicts better."
)


@dataclass(frozen=True, kw_only=True)
class ModelComparison(Result):
    """The result of `compare`: `table` has a row for each run, response and model, or for each of their splits."""

    @property
    def shown(self) -> dict[str, pd.DataFrame]:
        table = self.table
        if table["run"].nunique() <= 1:
            table = table.drop(columns="run")
        if "verdict" not in table:
            return {self.title: table.drop(columns=["mse", "status"])}
        main = table.filter(["run", "response", "model", "rank", "rmse", "q2", "train_r2"])
        names = {"rmse": "held-out\nRMSE", "q2": "held-out\nQ²", "train_r2": "training\nR²"}
        main = main.rename(columns=names)
        if table["ratio_to_mean"].notna().any():
            main["ratio to mean\n(95% limits)"] = table.apply(_ratio_with_limits, axis=1)
        return {self.title: main.assign(verdict=verdict_with_remark(table))}


def _ratio_with_limits(row: pd.Series) -> str:
    """A model's held-out RMSE over the mean's, for a terminal."""
    if pd.isna(row["ratio_to_mean"]):
        return ""
    ratio = f"{row['ratio_to_mean']:.2f}"
    if pd.isna(row["ratio_to_mean_low"]):
        return ratio
    return f"{ratio} ({row['ratio_to_mean_low']:.2f}–{row['ratio_to_mean_high']:.2f})"


def compare(
    *studies: StudySource | Iterable[StudySource], splits: bool = False, **options: Unpack[StudyOptions]
) -> ModelComparison:
    """Ranks each response's models by their error on unseen runs, with a verdict.

    Models of different studies are ranked together only where their data and folds are the same.

    Args:
        *studies: Config files, `Study` objects or runs, or lists of them.
        splits: Give the metrics of each split (train, validation, test, all) in place of the ranks.
        **options: `runs_dir`, `overrides` (such as `["validation.scheme=kfold"]`), `seed`, `jobs`, `scheduler`
            and `progress`.

    Returns:
        A `ModelComparison`, whose `table` has the held-out and training error of each response and model.
    """
    opened = [open_study(study, **options) for study in listed(studies)]
    runs = list({run.path.resolve(): run for run in opened}.values())
    findings = [finding for run in runs for finding in comparison_findings(run)]
    schemes = dict.fromkeys(scheme for run in runs for scheme in run.validation.values())
    note = f"Validation: {'; '.join(schemes)}."
    if splits:
        table = pd.concat(map(by_split, runs), ignore_index=True)
        return ModelComparison(title="Error by split", table=table, notes=(note,), findings=tuple(findings))
    table, ranked_apart = rank_runs(runs)
    notes: tuple[str, ...] = (note,)
    if table["rank"].notna().any():
        notes = (f"{note} {_HELD_OUT}", verdicts.METHOD)
    unpredicted = [response for response, rows in table.groupby("response", sort=False) if nothing_beats_the_mean(rows)]
    if unpredicted:
        notes += (f"No model predicts {listing(unpredicted)} better than the mean on unseen runs.",)
    return ModelComparison(title="Model comparison", table=table, notes=notes, findings=(*findings, *ranked_apart))
