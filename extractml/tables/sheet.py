"""The one reader: any table as named columns of numbers or labels."""

import re
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from extractml.arrays import Bools, Ints
from extractml.errors import InputError, listing
from extractml.experiment.dataset import Notation
from extractml.tables.cells.column_numbers import Numbers, read_numbers
from extractml.tables.cells.decimal_marks import Decimals, marks_shown, readings
from extractml.tables.cells.grammar import is_number, parse
from extractml.tables.cells.ratios_and_brackets import CellError
from extractml.tables.cells.units import shortened, tidy
from extractml.tables.files.grid import Block, Grid, entry_of, is_numeric, text_of
from extractml.tables.files.opening import opened
from extractml.tables.layout.data_rows import data_rows, refuse_shifted_rows
from extractml.tables.layout.header_names import Header, key_of, matches
from extractml.tables.layout.summary_rows import refuse_summaries

TableSource: TypeAlias = str | Path | pd.DataFrame

# `none`, `-` and `Na` can all be levels.
_NO_LABEL = {"NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL"}
_ONES = str.maketrans("23456789", "1" * 8)


@dataclass(frozen=True)
class Sheet:
    name: str
    columns: dict[int, Header]  # by their place in the block
    block: Block
    positions: Ints  # of the data rows in the block
    rows: Ints  # their numbers, counted from 1
    decimals: Decimals
    hides_percents: bool = False
    way_out: str = ""  # how to pass over a row that cannot be read, to end a message with

    @property
    def headers(self) -> tuple[str, ...]:
        return tuple(header.text for header in self.columns.values())

    def take(self, keep: Bools) -> "Sheet":
        return replace(self, positions=self.positions[keep], rows=self.rows[keep])

    def has(self, name: str) -> bool:
        return bool(matches(tidy(name), list(self.columns.values())))

    def header(self, name: str) -> str:
        return self.columns[self.find(name)].text

    def find(self, name: str) -> int:
        places = list(self.columns)
        found = [places[index] for index in matches(tidy(name), list(self.columns.values()))]
        if len(found) == 1:
            return found[0]
        if found:
            texts = [self.columns[place].text for place in found]
            mend = "Give the whole header (in a config as `column:`, which also takes a list of assays)"
            mend = "Rename one" if len(set(texts)) < len(texts) else mend
            raise InputError(f"{self.name}: '{name}' fits the columns {listing(map(shortened, texts))}. {mend}.")
        stems = {header.text: key_of(header.stem) for header in self.columns.values()}
        close = get_close_matches(key_of(name), stems.values())
        near = [text for text, stem in stems.items() if stem in close or key_of(name) in key_of(text)]
        offer = f"Did you mean {' or '.join(map(shortened, near[:4]))}? " if near else ""
        if not near and not name.isascii():
            offer = "If its letters look wrong, save it as 'CSV UTF-8' or set `dataset.encoding`. "
        raise InputError(
            f"{self.name} has no column '{name}'. {offer}Its columns are {listing(map(shortened, self.headers), 20)}."
        )

    def place(self, position: int, name: str) -> str:
        line = self.block.cells.index[self.positions[position]]
        where = f" (line {line} of the file)" if line > self.rows[position] + 1 else ""
        return f"{self.name}, row {self.rows[position]}, column {shortened(self.header(name))}{where}"

    def numbers(
        self, name: str, notation: Notation | None = None, meanings: Mapping[str, float | str] | None = None
    ) -> Numbers:
        """`meanings` says what marks such as N.D. stand for."""
        header, column = self.columns[place := self.find(name)], self.block.cells[place]
        notation = notation or Notation()
        if is_numeric(column) and not any(map(is_number, meanings or ())):
            values = column.to_numpy(float)[self.positions]
            numbers = Numbers(values, np.full(len(values), np.nan), header.unit, notation)
        else:
            codes, entries = pd.factorize(column.to_numpy()[self.positions], use_na_sentinel=False)
            try:
                numbers = read_numbers(entries.tolist(), header, self.decimals, notation, meanings or {})
            except CellError as error:
                cell = shortened(text_of(entries[error.index]).strip())
                where = self.place(int((codes == error.index).argmax()), name)
                raise InputError(f"{where}: {cell} {error.reason}{self.way_out}.") from None
            numbers = replace(numbers, values=numbers.values[codes], sd=numbers.sd[codes])
        if self.hides_percents and "%" in header.text and 0 < np.nan_to_num(np.abs(numbers.values)).max(initial=0) <= 1:
            raise InputError(
                f"{self.name}, column {shortened(header.text)}: this kind of workbook does not tell 0.4 from a cell "
                "that shows 40%. Save it as .xlsx or CSV."
            )
        return numbers

    def labels(self, name: str) -> NDArray[np.str_]:
        column = self.block.cells[place := self.find(name)]
        column = self.block.as_typed()[place] if is_numeric(column) else column
        codes, entries = pd.factorize(column.to_numpy()[self.positions], use_na_sentinel=False)
        labels = [label_of(text_of(entry)) for entry in entries]
        for index, label in enumerate(labels):
            if len(label) > 500:
                where = self.place(int((codes == index).argmax()), name)
                raise InputError(f"{where}: {shortened(label)} is past the limit of 500 characters. Shorten it.")
        return np.array(labels, str)[codes]


def label_of(text: str) -> str:
    """Equal for cells that differ only in spacing, width, or as 1 and 1.0 do."""
    label = tidy(text)
    return "" if label in _NO_LABEL else label.partition(".")[0] if re.fullmatch(r"-?\d+\.0+", label) else label


def read_sheet(source: TableSource, wanted: Sequence[str] = (), sheet: str | None = None) -> Sheet:
    """A table of measurements. `wanted` are the names expected, which help to find the header and the sheet."""
    table = whole_sheet(source, wanted, sheet)
    refuse_summaries(table, runs_only=False)
    return table


def whole_sheet(source: TableSource, wanted: Sequence[str], sheet: str | None, **options: Any) -> Sheet:
    with closing(read_pieces(source, wanted, sheet, in_pieces=False, **options)) as pieces:
        return next(pieces)


def read_pieces(
    source: TableSource,
    wanted: Sequence[str],
    sheet: str | None,
    *,
    in_pieces: bool = True,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Generator[Sheet, None, None]:
    """A long text file comes in pieces that each fit in memory; anything else comes whole."""
    count = 0
    if isinstance(source, pd.DataFrame):
        tables = iter([_of_frame(source, decimal)])
    else:
        tables = _of_file(source, wanted, sheet, in_pieces, decimal, encoding)
    for table in tables:
        if len(table.rows):
            yield replace(table, rows=table.rows + count)
            count += len(table.rows)
    if not count:
        raise InputError(f"{table.name} has a header but no rows of data.")


def _of_file(
    source: str | Path,
    wanted: Sequence[str],
    sheet: str | None,
    in_pieces: bool,
    decimal: str | None,
    encoding: str | None,
) -> Iterator[Sheet]:
    with opened(source, [tidy(name) for name in wanted], sheet, encoding) as (grid, layout):
        refuse_shifted_rows(grid, layout)
        decimals = Decimals(_marks(grid, layout.start), decimal)
        # pandas knows only the decimal point, and would take 1.234 for granted.
        as_text = decimal == "," or "," in decimals.seen
        for block in grid.blocks(layout.start, as_text, in_pieces):
            positions = np.flatnonzero(data_rows(grid, layout, block.cells))
            columns = {
                place: header if header.text else Header(f"column {place + 1}")
                for place, header in enumerate(layout.headers)
                if header.text or any(text_of(entry).strip() for entry in block.cells[place].to_numpy()[positions])
            }
            rows = np.arange(1, len(positions) + 1)
            yield Sheet(grid.name, columns, block, positions, rows, decimals, grid.hides_percents)


def _marks(grid: Grid, start: int) -> frozenset[str]:
    texts = {entry for row in grid.head[start:] for entry in row if isinstance(entry, str) and re.search("[.,]", entry)}
    # Numbers of one shape, such as 21.8 and 59.2, all tell the same.
    shapes = {text.translate(_ONES) for text in texts}
    tokens = [token for text in shapes if is_number(text) and (cell := parse(text)) for token in cell.tokens]
    # Excel separates by semicolons only where the comma is the decimal mark.
    return marks_shown(map(readings, tokens)) or frozenset("," if grid.separator == ";" else "")


def _of_frame(frame: pd.DataFrame, decimal: str | None) -> Sheet:
    columns = {}
    for place, (_, column) in enumerate(frame.items()):
        plain = isinstance(column.dtype, np.dtype) and is_numeric(column) and not np.isinf(column).any()
        columns[place] = column.to_numpy() if plain else pd.Series(list(map(entry_of, column)), dtype=object)
    cells = pd.DataFrame(columns, index=range(len(frame)))
    headers = {place: Header(tidy(str(name))) for place, name in enumerate(frame.columns)}
    positions = np.arange(len(frame))
    return Sheet(
        "the table", headers, Block(cells, lambda: cells), positions, positions + 1, Decimals(declared=decimal)
    )
