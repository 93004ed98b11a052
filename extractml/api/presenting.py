"""What a program needs to show or save results as the commands do."""

import os
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from extractml.export.cells import are_numeric, readable
from extractml.export.saving import save_tables
from extractml.outputs import guarding
from extractml.typeset.frames import header_text

_COLUMNS_OF_NAMES = ("factor", "response", "source", "term")
_POWERS = {"": "", "2": "²", "3": "³"}


def as_text(table: pd.DataFrame, names: Mapping[str, str]) -> tuple[list[str], list[list[str]], list[bool]]:
    """Writes a table for people, with the digits that the commands print.

    Args:
        table: Any table of a result.
        names: What to show for each factor and response, where its name is a header or a cell.

    Returns:
        The headers, the rows, and for each column whether it holds numbers.
    """
    headers = [names.get(column) or _header(column) for column in map(str, table.columns)]
    naming = [column in _COLUMNS_OF_NAMES for column in table.columns]
    rows = []
    for row in readable(table):
        rows.append([_term(cell, names) if is_name else cell for cell, is_name in zip(row, naming, strict=True)])
    return headers, rows, are_numeric(table)


def _header(column: str) -> str:
    if "\n" in column:  # as a terminal breaks it
        return column[0].upper() + column[1:].replace("\n", " ")
    return str(header_text(column))


def _term(text: str, names: Mapping[str, str]) -> str:
    """A name or a polynomial's term, such as `time:ratio` or `time^2`, in the words to show."""
    if text in names:
        return names[text]
    parts = []
    for part in text.split(":"):
        name, _, power = part.partition("^")
        if name not in names or power not in _POWERS:
            return text
        parts.append(names[name] + _POWERS[power])
    return " × ".join(parts)


def save(tables: Mapping[str, pd.DataFrame], output: str | os.PathLike[str], command: str) -> None:
    """Saves tables by title, as `-o` does: only an unedited, earlier result of the same `command` is replaced."""
    with guarding(command, [output]):
        save_tables(tables, Path(output))
