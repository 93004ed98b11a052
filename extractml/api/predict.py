"""`predict`: predictions for new conditions."""

from typing import Unpack

import pandas as pd

from extractml.api.result import Result
from extractml.findings import Finding
from extractml.fitting.open_study import StudyOptions, StudySource, open_study
from extractml.results.model_choice import choose_models
from extractml.results.prediction import Predictions
from extractml.tables.sheet import TableSource


def predict_in_parts(
    study: StudySource,
    table: TableSource,
    model: str | None = None,
    sheet: str | None = None,
    **options: Unpack[StudyOptions],
) -> Predictions:
    """Like `predict`, but gives the table a part at a time."""
    run = open_study(study, **options)
    return Predictions(run, choose_models(run, model), table, sheet, model == "all", options.get("jobs"))


def predict(
    study: StudySource,
    table: TableSource,
    model: str | None = None,
    sheet: str | None = None,
    **options: Unpack[StudyOptions],
) -> Result:
    """Predicts the responses at new conditions, with 95% prediction intervals.

    Args:
        study: A config file, a `Study`, or a run or its folder. It is fitted first if it has no run yet.
        table: A file or DataFrame with a column for each factor.
        model: A model's label, `best` or `all`. Default: what the config's `optimize.model` says.
        sheet: The sheet, if the table is a workbook.
        **options: `runs_dir`, `overrides` (such as `["validation.scheme=kfold"]`), `seed`, `jobs`, `scheduler`
            and `progress`.

    Returns:
        A `Result`. Its `table` has the given columns, then `NAME_predicted`, `NAME_low` and `NAME_high` for each
        response, and `outside`, which marks the extrapolations.
    """
    parts = predict_in_parts(study, table, model, sheet, **options)
    return result_of(parts, pd.concat(list(parts), ignore_index=True))


def result_of(parts: Predictions, table: pd.DataFrame) -> Result:
    """The table with its notes and findings, once all the parts have been read."""
    findings = list(parts.run.notices)
    if parts.rows_outside:
        message = (
            f"Rows outside the region that the runs explored: {parts.rows_outside:,}. "
            "Their predictions are extrapolations."
        )
        findings.append(Finding("outside", message))
    return Result(
        title="Predictions, with 95% prediction intervals",
        table=table,
        notes=parts.choices[0].notes,
        findings=tuple(findings),
    )
