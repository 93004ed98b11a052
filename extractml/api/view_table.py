"""`view_table`: a table's cells, and what a study makes of them."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from extractml.api.result import Result
from extractml.config.dataset import TABLE_ENDINGS
from extractml.config.models.families import ModelSpec
from extractml.config.study import Config
from extractml.errors import InputError
from extractml.experiment.dataset import Dataset
from extractml.experiment.recognition import design_of
from extractml.experiment.recognized_design import RecognizedDesign
from extractml.fitting.default_models import with_models_for_design
from extractml.fitting.study import Study, as_study
from extractml.tables.files.grid import MOST_BYTES, text_of
from extractml.tables.files.opening import sheet_titles
from extractml.tables.sheet import Sheet, whole_sheet
from extractml.tables.study.batches import batch_header, batch_labels
from extractml.tables.study.column_names import factor_columns, response_columns

__all__ = ["MOST_BYTES", "TableView", "sheet_titles", "view_table"]


@dataclass(frozen=True, kw_only=True)
class TableView(Result):
    """The result of `view_table`: `table` has every cell as text, under its header, indexed by its data row.

    Attributes:
        columns: For each factor and response that was found, the headers that it reads.
        lines: For each data row, its line in the file.
        result_headers: The headers of all the responses.
        batch_header: That of the column in which `suggest` names its batches, if the table has one.
        dataset: The runs as understood; None if there is an `error`, or no config.
        design: The design that was recognized in them.
        models: Those that a fit would have, by label. Unless the config lists them, they depend on the design.
        error: Why the study cannot be read, if it cannot. Its `row` and `column` point into `table`.
    """

    columns: dict[str, tuple[str, ...]]
    lines: dict[int, int | None]
    result_headers: tuple[str, ...] = ()
    batch_header: str | None = None
    dataset: Dataset | None = None
    design: RecognizedDesign | None = None
    models: dict[str, ModelSpec] | None = None
    error: InputError | None = None

    @property
    def pending_rows(self) -> list[int]:
        """The data rows that have no result yet."""
        return self.table.index[(self.table[list(self.result_headers)] == "").all(axis=1)].tolist()


def view_table(study: Study | str | os.PathLike[str], sheet: str | None = None) -> TableView:
    """Shows a table's cells, and how its study understands them. Nothing is fitted.

    A fault in the cells is returned and not raised, so that it can be shown where it is.

    Args:
        study: A config file or a `Study` whose table is a file; or a table's own file, to see only its cells.
        sheet: The sheet, where a workbook is given in place of a study.

    Returns:
        A `TableView`, with the cells in `table`, and the `dataset` and `design`, or else the `error`.

    Raises:
        InputError: If the config is faulty, or no table is found in its file.
    """
    if not isinstance(study, Study) and Path(study).suffix.lower() in TABLE_ENDINGS:
        return _cells_of(whole_sheet(Path(study), (), sheet))
    study = as_study(study)
    table = study.read_sheet()
    columns = _columns_of(table, study.config)
    result_headers = tuple(header for name in study.config.responses for header in columns.get(name, ()))
    view = replace(_cells_of(table), columns=columns, result_headers=tuple(dict.fromkeys(result_headers)))
    if table.has(batch_header(study.config)) and batch_labels(table, study.config) is not None:
        view = replace(view, batch_header=table.header(batch_header(study.config)))
    try:
        dataset = study.read_dataset()
    except InputError as error:
        return replace(view, error=error)
    design = design_of(dataset)
    models = with_models_for_design(study.config, dataset).models
    return replace(view, dataset=dataset, design=design, models=models, findings=dataset.findings)


def _cells_of(sheet: Sheet) -> TableView:
    rows = sheet.rows.tolist()
    columns = [[text_of(entry).strip() for entry in sheet.typed_entries(place)] for place in sheet.columns]
    table = pd.DataFrame(list(zip(*columns, strict=True)), index=rows, columns=list(sheet.headers), dtype=object)
    lines = {row: sheet.line(position) for position, row in enumerate(rows)}
    return TableView(title="The table", table=table, columns={}, lines=lines)


def _columns_of(sheet: Sheet, config: Config) -> dict[str, tuple[str, ...]]:
    """The headers of each factor and response. One that is not found is left out: reading the study says why."""
    asked = {name: (column,) for name, column in zip(config.factors, factor_columns(sheet, config), strict=True)}
    columns = {}
    for name, wanted in {**asked, **response_columns(sheet, config)}.items():
        try:
            columns[name] = tuple(sheet.header(column) for column in wanted)
        except InputError:
            continue
    return columns
