"""A table whose headers and rows of data are known, and whose cells are still raw."""

from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from extractml.arrays import Bools, Ints
from extractml.errors import InputError, listing
from extractml.tables.files.grid import Block, Grid, is_numeric, text_of
from extractml.tables.layout.data_rows import data_rows
from extractml.tables.layout.find_header import Layout
from extractml.tables.layout.header_names import Header, HeaderIndex, key_of
from extractml.tables.syntax.level_words import code_of
from extractml.tables.syntax.units import shortened, tidy

_FEWEST_TWIN_ROWS = 4  # in fewer, two columns may agree by chance


@dataclass(frozen=True)
class RawTable:
    """What the layout stage hands on. A column's *place* and a row's *position* are counted from 0."""

    name: str  # as messages call it
    columns: dict[int, Header]  # by their place in the block
    block: Block
    positions: Ints  # of the data rows in the block
    rows: Ints  # their numbers, counted from 1
    in_file: bool = True  # a DataFrame has no lines
    hides_percents: bool = False  # whether a cell that shows 40% may have come as 0.4
    hidden_lines: frozenset[int] = frozenset()  # that the sheet does not show
    can_exclude_rows: bool = False  # whether messages may offer `dataset.exclude_rows`

    @property
    def headers(self) -> tuple[str, ...]:
        return tuple(header.text for header in self.columns.values())

    def take(self, keep: Bools) -> Self:
        """The table with only these rows, which keep their numbers."""
        return replace(self, positions=self.positions[keep], rows=self.rows[keep])

    def has(self, name: str) -> bool:
        """Whether any column answers to a name."""
        return bool(self.places(name))

    def places(self, name: str) -> list[int]:
        """The places of the columns that a name fits best."""
        return self._index.places(tidy(name))

    @cached_property
    def _index(self) -> HeaderIndex:
        return HeaderIndex(self.columns.items())

    def header(self, name: str) -> str:
        """The whole header of the column that a name finds."""
        return self.columns[self.find(name)].text

    def find(self, name: str) -> int:
        """The place of the one column that answers to a name. Refuses a name that fits none, or several."""
        found = self.places(name)
        if len(found) == 1:
            return found[0]
        if not found:
            headers = listing(map(shortened, self.headers), 20)
            raise InputError(
                f"{self.name} has no column '{name}'. {self._offer(name)}Its columns are {headers}.", column=name
            )
        texts = [self.columns[place].text for place in found]
        if len(set(texts)) < len(texts):
            advice = "Rename one"
        else:
            advice = "Give the whole header (in a config as `column:`, which also takes a list of assays)"
        raise InputError(
            f"{self.name}: '{name}' fits the columns {listing(map(shortened, texts))}. {advice}.", column=name
        )

    def _offer(self, name: str) -> str:
        """A sentence that helps with a name that finds no column, or nothing."""
        key = key_of(name)
        stems = {header.text: key_of(header.stem) for header in self.columns.values()}
        close = get_close_matches(key, stems.values())
        near = [text for text, stem in stems.items() if stem in close or key in key_of(text)]
        if near:
            return f"Did you mean {' or '.join(map(shortened, near[:4]))}? "
        if not name.isascii():
            return "If its letters look wrong, save it as 'CSV UTF-8' or set `dataset.encoding`. "
        return ""

    def holds_only_numbers(self, place: int) -> bool:
        return is_numeric(self.block.cells[place])

    def entries(self, place: int) -> np.ndarray:
        """A column's cells in the rows of data."""
        return self.block.cells[place].to_numpy().take(self.positions)

    def typed_entries(self, place: int) -> np.ndarray:
        """A column's cells in the rows of data, with the likes of 007 and 1.10 still text."""
        if self.holds_only_numbers(place):
            return self.block.as_typed[place].to_numpy()[self.positions]
        return self.entries(place)

    def line(self, position: int) -> int | None:
        """The line of the file, or row of the sheet, on which a row of data stands."""
        if not self.in_file:
            return None
        return int(self.block.cells.index[self.positions[position]])

    def place(self, position: int, name: str) -> str:
        """Names a cell for a message. The line is given where it is not simply the next after the row's number."""
        row = self.rows[position]
        line = self.line(position)
        where = f"{self.name}, row {row}, column {shortened(self.header(name))}"
        if line is not None and line > row + 1:
            return f"{where} (line {line} of the file)"
        return where

    def row_error(self, position: int, message: str, column: str | None = None, key: str | None = None) -> InputError:
        """An error with the row and the line filled in. `column` is a whole header."""
        return InputError(message, key=key, line=self.line(position), row=int(self.rows[position]), column=column)

    def cell_error(self, position: int, name: str, fault: str, key: str | None = None) -> InputError:
        """An error that names a cell. `fault` goes on from there, so it starts with a space or a colon."""
        return self.row_error(position, self.place(position, name) + fault, self.header(name), key)

    def column_error(self, name: str, fault: str, key: str | None = None) -> InputError:
        """An error that names a column. `fault` goes on from there, so it starts with a space or a colon."""
        header = self.header(name)
        return InputError(f"{self.name}, column {shortened(header)}{fault}", key=key, column=header)


def table_in(block: Block, grid: Grid, layout: Layout) -> RawTable:
    """Keeps a block's rows of data, and those of its columns that have a header or a value."""
    positions = np.flatnonzero(data_rows(grid, layout, block.cells))
    columns = {}
    for place, header in enumerate(layout.headers):
        if header.text:
            columns[place] = header
        elif any(text_of(entry).strip() for entry in block.cells[place].to_numpy()[positions]):
            columns[place] = Header(f"column {place + 1}")
    rows = np.arange(1, len(positions) + 1)
    table = RawTable(
        grid.name, columns, block, positions, rows, hides_percents=grid.hides_percents, hidden_lines=grid.hidden_lines
    )
    return _without_twin_headers(table)


def _without_twin_headers(table: RawTable) -> RawTable:
    """Tells apart two columns of one header where one is the other in coded levels, and drops a plain copy."""
    columns = dict(table.columns)
    first_places: dict[str, int] = {}
    for place, header in table.columns.items():
        first = first_places.setdefault(header.text, place)
        if first == place or len(table.rows) < _FEWEST_TWIN_ROWS or header.derived:
            continue
        texts = {twin: [text_of(entry).strip() for entry in table.entries(twin)] for twin in (first, place)}
        if texts[first] == texts[place]:
            del columns[place]
            continue
        coded = [twin for twin, cells in texts.items() if {-1, 1} <= set(map(code_of, set(cells)))]
        pairs = set(zip(texts[first], texts[place], strict=True))
        if len(coded) == 1 and len(pairs) == len(set(texts[first])) == len(set(texts[place])):
            columns[coded[0]] = Header(f"{header.stem} (coded)")
    return replace(table, columns=columns)


def table_of_frame(block: Block, names: pd.Index) -> RawTable:
    """Takes every row of a DataFrame for data, and its column names for headers."""
    columns = {place: Header(tidy(str(name))) for place, name in enumerate(names)}
    positions = np.arange(len(block.cells))
    return RawTable("the table", columns, block, positions, positions + 1, in_file=False)
