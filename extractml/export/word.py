"""A command's tables as a Word file."""

from collections.abc import Iterator, Mapping

import pandas as pd

from extractml.export.cells import are_numeric, readable
from extractml.typeset.blocks import Column, Table
from extractml.typeset.numbers import typeset
from extractml.typeset.word import word_file


def document_of(tables: Mapping[str, pd.DataFrame]) -> bytes:
    """Makes a Word file of the tables, each captioned with its title."""
    return word_file([Table(title, title, list(_columns(table))) for title, table in tables.items() if table.shape[1]])


def _columns(table: pd.DataFrame) -> Iterator[Column]:
    """Gives the cells that the terminal shows, under the same names, since any of those may be the user's."""
    rows = readable(table)
    for position, (name, is_numeric) in enumerate(zip(table.columns, are_numeric(table), strict=True)):
        cells = [row[position] for row in rows]
        if is_numeric:
            yield Column(str(name), list(map(typeset, cells)))
        else:
            yield Column(str(name), cells, "left")
