"""Adds planned rows to a study's own table, where nothing can be lost by that."""

import io
import os
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd

from extractml.arrays import Floats
from extractml.config.loading import NO_FILE
from extractml.designs.run_sheet import SHEET_TITLE
from extractml.errors import InputError
from extractml.experiment.dataset import Dataset
from extractml.export.append_text import text_with_rows
from extractml.files import is_open_in_a_spreadsheet, replacing
from extractml.fitting.study import Study
from extractml.tables.files.delimited import likeliest_encoding
from extractml.tables.files.opening import opened
from extractml.tables.sheet import Sheet
from extractml.tables.study.table_rows import decimal_mark

_TEXT_ENDINGS = (".csv", ".tsv", ".txt")
_NOT_PLAIN = "it is neither a plain CSV file nor a sheet that `design` wrote, with nothing below or beside the runs"
_READ_BACK_TOLERANCE = 1e-5  # of a factor's range: a coded level is rounded


class NotAppended(Exception):
    """Says why the table was left as it is."""


def append_rows(study: Study, table: Sheet, dataset: Dataset, rows: pd.DataFrame, x: Floats) -> Path:
    """Adds rows to the study's file, whole or not at all.

    Args:
        study: The study, from its config. A stored run is not one, as its folder may have come from anyone.
        table: Its table, whole.
        dataset: What the table held when the rows were chosen.
        rows: The new rows, as the table writes them.
        x: Their settings.

    Returns:
        The file.

    Raises:
        NotAppended: If something could be lost, or the file cannot be written.
    """
    spec = study.config.dataset
    assert spec is not None
    path = Path(spec.path)
    if spec.path == NO_FILE or not path.is_file():
        raise NotAppended("it is not a file")
    if not os.access(path, os.W_OK):
        raise NotAppended("it is read-only")
    # Excel and LibreOffice would save their own copy over the new rows.
    if is_open_in_a_spreadsheet(path):
        raise NotAppended("it is open in a spreadsheet program; close it and try again")
    before = path.read_bytes()
    after = _with_rows(path, before, table, rows, spec.encoding)
    if after is None:
        raise NotAppended(_NOT_PLAIN)
    try:
        with replacing(path) as scratch:
            scratch.write_bytes(after)
            shutil.copymode(path, scratch)
            _check_reading(study, scratch, dataset, x)
            if path.read_bytes() != before:
                raise NotAppended("it changed meanwhile")
    except OSError as error:
        raise NotAppended(f"it cannot be written ({error.strerror}); close it if it is open") from None
    return path


def _with_rows(path: Path, content: bytes, table: Sheet, rows: pd.DataFrame, encoding: str | None) -> bytes | None:
    """The file's new content, if it is one plain table that starts in its first cell."""
    width = len(table.columns)
    last_line = len(table.rows) + 1
    lines = table.block.cells.index[table.positions].tolist()
    if list(table.columns) != list(range(width)) or lines != list(range(2, last_line + 1)):
        return None
    if path.suffix.lower() == ".xlsx" and zipfile.is_zipfile(io.BytesIO(content)):
        if table.title not in (None, SHEET_TITLE):
            return None
        from extractml.export.append_workbook import workbook_with_rows

        return workbook_with_rows(content, SHEET_TITLE, rows, width, last_line)
    if path.suffix.lower() not in _TEXT_ENDINGS:
        return None
    with opened(path, None, encoding) as grids:
        separator = grids[0].separator
    if separator in (None, " "):
        return None
    decimal = decimal_mark(table)
    if separator == ";" and not table.decimals.seen and not table.decimals.declared:
        decimal = ","  # Excel parts cells by semicolons just where the comma is the decimal mark
    encoding = encoding or likeliest_encoding(table.name, io.BytesIO(content))
    return text_with_rows(content, rows, last_line, width, encoding, str(separator), decimal)


def _check_reading(study: Study, changed: Path, dataset: Dataset, x: Floats) -> None:
    """Reads the new file as any command would, which must give the same finished rows and just the new ones."""
    try:
        read = Study(study.config, table=changed).read_dataset()
    except InputError:
        raise NotAppended("it would not read back as it should") from None
    same_rows = np.array_equal(read.x, dataset.x) and np.array_equal(read.y, dataset.y, equal_nan=True)
    if not same_rows or not np.array_equal(read.blocks, dataset.blocks) or len(read.pending) != len(x):
        raise NotAppended("it changed meanwhile, or would not read back as it should")
    settable = [not factor.covariate for factor in dataset.factors]
    misread = np.abs(read.pending - x) > _READ_BACK_TOLERANCE * np.ptp(dataset.x, axis=0)
    if misread[:, settable].any():
        raise NotAppended("its notation cannot hold these settings exactly")
