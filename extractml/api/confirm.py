"""`confirm`: new measurements against the predictions."""

from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

import pandas as pd

from extractml.api.result import Result
from extractml.config.loading import NO_FILE
from extractml.errors import InputError, listing
from extractml.fitting.open_study import StudyOptions, StudySource, open_study
from extractml.results.confirmation import confirm_with
from extractml.results.model_choice import choose_models, pairs_of
from extractml.storage.results import save_confirmation
from extractml.tables.sheet import TableSource
from extractml.tables.study.reading import read_measurements
from extractml.text import significant
from extractml.threads import one_thread


@dataclass(frozen=True, kw_only=True)
class Confirmed(Result):
    """The result of `confirm`: `table` sets each measurement against its prediction.

    Attributes:
        metrics: Each model's error on the new runs.
        summary: The table as a terminal shows it.
    """

    metrics: pd.DataFrame
    summary: pd.DataFrame

    @property
    def shown(self) -> dict[str, pd.DataFrame]:
        return {self.title: self.summary, **self.details}


def confirm(
    study: StudySource,
    table: TableSource,
    model: str | None = None,
    sheet: str | None = None,
    **options: Unpack[StudyOptions],
) -> Confirmed:
    """Sets new measurements against the predictions, and keeps them with the run for the report.

    Args:
        study: A config file, a `Study`, or a run or its folder. It is fitted first if it has no run yet.
        table: A file or DataFrame with the study's columns: replicates at the optimum, or a further data set.
        model: A model's label, `best` or `all`. Default: what the config's `optimize.model` says.
        sheet: The sheet, if the table is a workbook.
        **options: `runs_dir`, `overrides` (such as `["validation.scheme=kfold"]`), `seed`, `jobs`, `scheduler`
            and `progress`.

    Returns:
        A `Confirmed`, with the comparison in `table` and the errors in `metrics`.
    """
    run = open_study(study, **options)
    choices = choose_models(run, model)
    measured = read_measurements(table, run.config, run.dataset, sheet)
    with one_thread():
        found = confirm_with(run, measured, pairs_of(choices))
    if found is None:
        raise InputError(f"The table has no measurements of {listing(choices[0].labels)}.")
    save_confirmation(run, _file_of(table), measured)
    scores = (
        f"{row.response}, {row.model}: RMSE {significant(row.rmse)} on {row.n} new runs."
        for row in found.metrics.itertuples()
    )
    return Confirmed(
        title="Confirmation",
        table=found.table,
        details={"Error on the new runs": found.metrics},
        notes=(
            *choices[0].notes,
            *scores,
            "Each interval is for the mean of that setting's n runs; discrepancy is observed − predicted.",
        ),
        findings=(*run.notices, *measured.findings, *found.findings),
        metrics=found.metrics,
        summary=found.summary,
    )


def _file_of(table: TableSource) -> Path | None:
    if isinstance(table, pd.DataFrame) or str(table) == NO_FILE:
        return None
    return Path(table)
