"""Saves tables in the form that a file's ending names."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from extractml.errors import InputError
from extractml.export.text_formats import TEXT_FORMATS
from extractml.files import replacing

_TEXT_ENDINGS = {".csv": "csv", ".json": "json", ".md": "markdown", ".tex": "latex"}
ENDINGS = (".xlsx", ".docx", *_TEXT_ENDINGS)


def check_ending(path: Path) -> None:
    if path.suffix.lower() not in ENDINGS:
        raise InputError(f"{path}: cannot write this kind of file. End its name in one of: {', '.join(ENDINGS)}.")


def save_tables(tables: Mapping[str, pd.DataFrame], path: Path) -> None:
    """A workbook or a Word file gets all the tables; a text file gets the first."""
    check_ending(path)
    match ending := path.suffix.lower():
        case ".xlsx":
            from extractml.export.excel import workbook

            content = workbook(tables)
        case ".docx":
            from extractml.export.word import document_of

            content = document_of(tables)
        case _:
            content = encode(TEXT_FORMATS[_TEXT_ENDINGS[ending]](next(iter(tables.values()))), ending)
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def encode(text: str, ending: str) -> bytes:
    # Without the mark at its start, Excel shows a UTF-8 file's °C as Â°C.
    return text.encode("utf-8-sig" if ending == ".csv" and not text.isascii() else "utf-8")
