"""`confirm`: new measurements against the predictions."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd

from extractml.api.result import Result
from extractml.config.loading import NO_FILE
from extractml.errors import InputError, argument_named, listing
from extractml.experiment.impossible_settings import refuse_impossible_settings
from extractml.fitting.open_study import StudyOptions, StudySource, open_study
from extractml.results.confirmation import confirm_with
from extractml.results.model_choice import choose_models, pairs_of
from extractml.results.relevant_findings import relevant_findings
from extractml.storage.confirmation_entries import NewRows
from extractml.storage.confirmation_files import MOST_RUNS_PER_ROW
from extractml.storage.confirmations import Confirmations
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
        # Replicates at one setting have no R² or r.
        details = {title: table.dropna(axis="columns", how="all") for title, table in self.details.items()}
        return {self.title: self.summary, **details}


def confirm(
    study: StudySource,
    table: TableSource,
    model: str | None = None,
    sheet: str | None = None,
    *,
    cells: str | None = None,
    n: int = 1,
    **options: Unpack[StudyOptions],
) -> Confirmed:
    """Sets new measurements against the predictions, and keeps them with the run for the report.

    Args:
        study: A config file, a `Study`, or a run or its folder. It is fitted first if it has no run yet.
        table: A file or DataFrame with the study's columns: replicates at the optimum, or a further data set.
        model: A model's label, `best` or `all`. Default: what the config's `optimize.model` says.
        sheet: The sheet, if the table is a workbook.
        cells: The table's rectangle with its headers, such as `A1:F18`, where a sheet holds several tables.
        n: Of how many separate runs each row is the mean, as when a triplicate is written 106.2 ± 1.9.
        **options: `runs_dir`, `overrides` (such as `["validation.scheme=kfold"]`), `seed`, `jobs`, `scheduler`
            and `progress`.

    Returns:
        A `Confirmed`, with the comparison in `table` and the errors in `metrics`.
    """
    if not isinstance(n, int | np.integer) or not 1 <= n <= MOST_RUNS_PER_ROW:
        raise InputError(f"give a whole number from 1 to {MOST_RUNS_PER_ROW}, not {n!r}.", argument="n")
    run = open_study(study, **options)
    choices = choose_models(run, model)
    measured = read_measurements(table, run.config, run.dataset, sheet, cells=cells)
    refuse_impossible_settings(run.dataset.factors, run.dataset.x, measured.x, measured.rows)
    with one_thread():
        found = confirm_with(run, NewRows.of(measured, int(n)), pairs_of(choices))
    if found is None:
        raise InputError(f"The table has no measurements of {listing(choices[0].labels)}.")
    sets = Confirmations(run)
    part = " ".join(filter(None, (sheet, cells)))
    changes = sets.add(measured, _file_of(table), part, int(n))
    notes = [*choices[0].notes]
    for row in found.metrics.itertuples():
        notes.append(f"{row.response}, {row.model}: RMSE {significant(row.rmse)} on {row.n} new runs.")
    notes += found.power
    notes.append("Each interval is for the mean of that setting's n runs; discrepancy is observed − predicted.")
    if n == 1 and not np.isnan(measured.sd).all():
        notes.append(
            "A mean ± SD counts as one run with repeated assays. "
            f"If it stands for separate extractions, say how many with {argument_named('n')}."
        )
    # What opening the run said of earlier confirmations is out of date now.
    notices = tuple(notice for notice in run.notices if notice.code == "damaged-run")
    about_the_models = relevant_findings(replace(run, notices=notices), pairs_of(choices))
    return Confirmed(
        title="Confirmation",
        table=found.table,
        details={"Error on the new runs": found.metrics},
        notes=tuple(notes),
        findings=(*measured.findings, *found.findings, *changes, *sets.findings(), *about_the_models),
        metrics=found.metrics,
        summary=found.summary,
    )


def _file_of(table: TableSource) -> Path | None:
    if isinstance(table, pd.DataFrame) or str(table) == NO_FILE:
        return None
    return Path(table)
