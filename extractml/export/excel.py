"""Tables as a workbook, with numbers as numbers and text as text."""

import io
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import xlsxwriter

from extractml.errors import InputError

_MOST_ROWS = 1_048_575  # Excel's limit, less the header
_MEASURED_ROWS = 200  # for the widths of the columns; measuring all would take as long as writing them
_WIDEST_COLUMN = 400  # pixels; an equation would otherwise fill the screen


def workbook(tables: Mapping[str, pd.DataFrame]) -> bytes:
    """Makes an Excel file with a sheet for each table, named after its title."""
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        header_format = book.add_format({"bold": True, "bottom": 1})
        for title, table in tables.items():
            if len(table) > _MOST_ROWS:
                raise InputError(f"{len(table):,} rows do not fit on an Excel sheet. Write a .csv file instead.")
            taken = [sheet.name for sheet in book.worksheets()]
            _fill_sheet(book.add_worksheet(_sheet_name(title, taken)), table, header_format)
    return stream.getvalue()


def _fill_sheet(sheet: Any, table: pd.DataFrame, header_format: Any) -> None:
    """Writes the table below a frozen header. Missing values leave their cells empty."""
    for column, name in enumerate(table.columns):
        sheet.write_string(0, column, str(name), header_format)
    rows = np.where(table.notna().to_numpy(), table.astype(object).to_numpy(), np.array(None)).tolist()
    _write_rows(sheet, rows[:_MEASURED_ROWS], 1)
    sheet.autofit(_WIDEST_COLUMN)
    _write_rows(sheet, rows[_MEASURED_ROWS:], 1 + _MEASURED_ROWS)
    sheet.freeze_panes(1, 0)


def _write_rows(sheet: Any, rows: list[list[Any]], first_row: int) -> None:
    for row, values in enumerate(rows, first_row):
        for column, value in enumerate(values):
            if isinstance(value, str):
                sheet.write_string(row, column, value)  # plain `write` would run "=1+1" and "{=1+1}"
            elif isinstance(value, float):
                sheet.write_number(row, column, value)
            elif isinstance(value, np.bool_):
                sheet.write_boolean(row, column, bool(value))
            elif value is not None:
                sheet.write(row, column, value)


def _sheet_name(title: str, taken: list[str]) -> str:
    """Makes a title into a name that Excel accepts.

    Excel allows 31 characters, none of []:*?/\\, and no two names that differ in case only.
    """
    stem = re.sub(r"[\[\]:*?/\\\x00-\x1f]", " ", title)[:31].strip("' ") or "table"
    name = stem
    number = 1
    while name.casefold() in {known.casefold() for known in taken}:
        number += 1
        name = f"{stem[:26]} {number}"
    return name
