"""Saves tables in the form that a file's ending names."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from extractml.errors import InputError
from extractml.export.text_formats import TEXT_FORMATS
from extractml.outputs import write

_TEXT_ENDINGS = {".csv": "csv", ".json": "json", ".md": "markdown", ".tex": "latex"}
ENDINGS = (".xlsx", ".docx", *_TEXT_ENDINGS)


def check_ending(path: Path) -> None:
    """Refuses a file name whose ending names no format that we write."""
    if path.suffix.lower() not in ENDINGS:
        raise InputError(f"{path}: cannot write this kind of file. End its name in one of: {', '.join(ENDINGS)}.")


def save_tables(tables: Mapping[str, pd.DataFrame], path: Path) -> None:
    """Saves the tables by title. A workbook or a Word file gets them all; a text file gets the first.

    Call it inside `outputs.guarding`, which says what may be replaced.
    """
    check_ending(path)
    write(path, _file_content(tables, path.suffix.lower()))


def _file_content(tables: Mapping[str, pd.DataFrame], ending: str) -> bytes:
    # The writers of Excel and Word are slow to import.
    if ending == ".xlsx":
        from extractml.export.excel import workbook

        return workbook(tables)
    if ending == ".docx":
        from extractml.export.word import document_of

        return document_of(tables)
    to_text = TEXT_FORMATS[_TEXT_ENDINGS[ending]]
    first_table = next(iter(tables.values()))
    return encode(to_text(first_table), ending)


def encode(text: str, ending: str) -> bytes:
    """Turns text into the bytes of a file with this ending."""
    if ending == ".csv" and not text.isascii():
        return text.encode("utf-8-sig")  # without the mark at its start, Excel shows °C as Â°C
    return text.encode("utf-8")
