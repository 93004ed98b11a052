"""`predict`: predictions for new conditions."""

from collections.abc import Mapping
from typing import Unpack

import pandas as pd

from extractml.api.result import Result
from extractml.errors import InputError, argument_named
from extractml.fitting.open_study import StudyOptions, StudySource, open_study
from extractml.results.model_choice import choose_models
from extractml.results.one_setting import one_setting
from extractml.results.prediction import Predictions
from extractml.tables.sheet import TableSource


def predict_in_parts(
    study: StudySource,
    table: TableSource | None = None,
    model: str | None = None,
    sheet: str | None = None,
    at: Mapping[str, object] | None = None,
    cells: str | None = None,
    **options: Unpack[StudyOptions],
) -> Predictions:
    """Like `predict`, but gives the table a part at a time."""
    if table is None and at is None:
        raise InputError(f"Give a table of conditions, or each factor's value with {argument_named('at')}.")
    if at is not None and (table is not None or sheet or cells):
        raise InputError("it takes the place of a table. Give one or the other.", argument="at")
    run = open_study(study, **options)
    notes: list[str] = []
    if at is not None:
        table, notes = one_setting(at, run.config, run.dataset)
    assert table is not None
    return Predictions(
        run,
        choose_models(run, model),
        table,
        sheet,
        names_the_model=model == "all",
        jobs=options.get("jobs"),
        cells=cells,
        is_one_setting=at is not None,
        table_notes=tuple(notes),
    )


def predict(
    study: StudySource,
    table: TableSource | None = None,
    model: str | None = None,
    sheet: str | None = None,
    at: Mapping[str, object] | None = None,
    cells: str | None = None,
    **options: Unpack[StudyOptions],
) -> Result:
    """Predicts the responses at new conditions, with 95% prediction intervals.

    Args:
        study: A config file, a `Study`, or a run or its folder. It is fitted first if it has no run yet.
        table: A file or DataFrame with a column for each factor.
        model: A model's label, `best` or `all`. Default: what the config's `optimize.model` says.
        sheet: The sheet, if the table is a workbook.
        at: In place of a table, each factor's value, as in `{"time": 30, "ratio": "1:20", "solvent": "water"}`.
            A covariate that is left out is held at its typical value.
        cells: The table's rectangle with its headers, such as A1:F18, where a sheet holds several tables.
        **options: `runs_dir`, `overrides` (such as `["validation.scheme=kfold"]`), `seed`, `jobs`, `scheduler`
            and `progress`.

    Returns:
        A `Result`. Its `table` has the given columns, then `NAME_predicted`, `NAME_low` and `NAME_high` for each
        response, and `outside`, which marks the extrapolations. A polynomial adds `NAME_textbook_low` and
        `NAME_textbook_high`. A DataFrame's index is kept.
    """
    parts = predict_in_parts(study, table, model, sheet, at, cells, **options)
    return result_of(parts, pd.concat(list(parts), ignore_index=not isinstance(table, pd.DataFrame)))


def result_of(parts: Predictions, table: pd.DataFrame) -> Result:
    """The table with its notes and findings, once all the parts have been read."""
    return Result(
        title="Predictions, with 95% prediction intervals", table=table, notes=parts.notes, findings=parts.findings
    )
