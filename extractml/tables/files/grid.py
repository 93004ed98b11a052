"""What every kind of file is turned into before its layout is known."""

import datetime
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from extractml.errors import InputError

MOST_BYTES = 250_000_000  # of a text file that is read whole, and of a workbook unpacked
MOST_COLUMNS = 2_000
MOST_CELLS = 30_000_000
HEAD_ROWS = 100  # the rows of a table in which its header is looked for
SEARCHED_ROWS = 1_000  # of a sheet, in which tables are looked for
_SEARCHED_CELLS = 100_000  # a wider sheet is searched less deep, so that it stays quick
UNCALCULATED = "#FORMULA"  # stands for a formula whose result the workbook does not store

TOO_MANY_CELLS = (
    "has more cells than the header. If a number has a decimal comma or a text has the separator, "
    "put it in double quotes, or save the table as .xlsx."
)

Entry: TypeAlias = str | float  # what one cell holds


@dataclass(frozen=True)
class Block:
    """Rows below the header, indexed by their line in the file."""

    cells: pd.DataFrame  # a column is of finite numbers and NaN, or of entries with "" for an empty cell

    @property
    def as_typed(self) -> pd.DataFrame:
        """The cells, with the likes of 007 and 1.10 still text where the file has them so."""
        return self.cells


@dataclass(frozen=True, kw_only=True)
class Grid(ABC):
    """The raw cells of a text file, or of one sheet of a workbook."""

    name: str  # as messages call it
    head: list[list[Entry]]  # the first rows
    goes_on: bool = False  # whether more rows follow those
    title: str | None = None  # of the sheet, where a workbook has several
    separator: str | None = None
    hidden_lines: frozenset[int] = frozenset()  # the rows that the sheet does not show, counted from 1
    hides_percents: bool = False  # whether a cell that shows 40% may have come as 0.4

    @abstractmethod
    def blocks(self, start: int, *, as_text: bool, in_pieces: bool) -> Iterator[Block]:
        """Gives the rows from `start` on, counted from 0.

        Args:
            start: The first row below the header.
            as_text: Take no text for a number yet.
            in_pieces: Give a long text file in several blocks that each fit in memory.
        """


def rows_to_search(width: int) -> int:
    """How many of the first rows of a sheet this wide are searched for tables."""
    return min(SEARCHED_ROWS, max(HEAD_ROWS, _SEARCHED_CELLS // max(width, 1)))


def check_size(name: str, rows: int, columns: int) -> None:
    """Refuses a grid that is too large to hold in memory."""
    if columns > MOST_COLUMNS or rows * columns > MOST_CELLS:
        raise InputError(
            f"{name}: {rows:,} rows of {columns:,} columns are past the limit of {MOST_COLUMNS:,} columns and "
            f"{MOST_CELLS:,} cells. Copy the table that you need into a file of its own."
        )


def frame_block(frame: pd.DataFrame) -> Block:
    """Turns a DataFrame's values into raw cells."""
    columns: dict[int, Any] = {}
    for place, (_, column) in enumerate(frame.items()):
        if isinstance(column.dtype, np.dtype) and is_numeric(column) and not np.isinf(column).any():
            columns[place] = column.to_numpy()
        else:
            columns[place] = pd.Series(list(map(entry_of, column)), dtype=object)
    return Block(pd.DataFrame(columns, index=range(len(frame))))


def entry_of(value: Any) -> Entry:
    """A workbook's or a DataFrame's value as a finite number, or as the text that a spreadsheet shows."""
    if isinstance(value, str) or (type(value) is float and math.isfinite(value)):  # nearly all cells
        return value
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, int | float | np.integer | np.floating) and not isinstance(value, bool):
        if value != value:  # NaN
            return ""
        if -1e308 < value < 1e308:
            return float(value)
        return str(value)
    if isinstance(value, datetime.date) and value.year == 1900:  # 30:1, typed into Excel, is a day and six hours
        value = pd.Timestamp(value) - pd.Timestamp("1899-12-31")
    if isinstance(value, datetime.time):
        value = datetime.timedelta(
            hours=value.hour, minutes=value.minute, seconds=value.second + value.microsecond / 1e6
        )
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value)


def text_of(entry: Entry) -> str:
    """An entry as text: 5 for 5.0, and nothing for NaN."""
    if isinstance(entry, str):
        return entry
    if entry != entry:
        return ""
    return repr(float(entry)).removesuffix(".0")


def is_numeric(column: pd.Series) -> bool:
    """Whether a column is stored as numbers."""
    return column.dtype.kind in "fiu"
