"""Tables as a workbook, with numbers as numbers and text as text."""

import io
import re
from collections.abc import Mapping

import numpy as np
import pandas as pd
import xlsxwriter

from extractml.errors import InputError

_MOST_ROWS = 1_048_575


def workbook(tables: Mapping[str, pd.DataFrame]) -> bytes:
    """A sheet for each table."""
    stream = io.BytesIO()
    options = {"in_memory": True, "nan_inf_to_errors": True}
    with xlsxwriter.Workbook(stream, options) as book:
        bold = book.add_format({"bold": True, "bottom": 1})
        for title, table in tables.items():
            if len(table) > _MOST_ROWS:
                raise InputError(f"{len(table):,} rows do not fit on an Excel sheet. Write a .csv file instead.")
            sheet = book.add_worksheet(_sheet_name(title, [known.name for known in book.worksheets()]))
            for column, (name, values) in enumerate(table.items()):
                sheet.write_string(0, column, str(name), bold)
                for row, (value, known) in enumerate(zip(values.tolist(), values.notna(), strict=True), start=1):
                    if isinstance(value, str):
                        sheet.write_string(row, column, value)  # plain `write` would run "=1+1" and "{=1+1}"
                    elif known:
                        sheet.write(row, column, bool(value) if isinstance(value, np.bool_) else value)
            sheet.freeze_panes(1, 0)
            sheet.autofit(400)
    return stream.getvalue()


def _sheet_name(title: str, taken: list[str]) -> str:
    """Excel allows 31 characters, none of []:*?/\\, and no two names that differ in case only."""
    stem = re.sub(r"[\[\]:*?/\\\x00-\x1f]", " ", title)[:31].strip("' ") or "table"
    name, number = stem, 1
    while name.casefold() in {known.casefold() for known in taken}:
        number += 1
        name = f"{stem[:26]} {number}"
    return name
