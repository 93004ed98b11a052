"""What every kind of file is turned into before its layout is known."""

import datetime
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from extractml.errors import InputError

MOST_BYTES = 250_000_000  # of a text file that is read whole, and of a workbook unpacked
MOST_COLUMNS = 2_000
MOST_CELLS = 30_000_000
HEAD_ROWS = 100  # the rows in which the header is looked for

Entry: TypeAlias = str | float


@dataclass(frozen=True)
class Block:
    """Rows below the header, indexed by their line in the file."""

    cells: pd.DataFrame  # a column is of finite numbers and NaN, or of entries with "" for an empty cell
    as_typed: Callable[[], pd.DataFrame]  # the same with 007 and 1.10 still text, which takes longer


@dataclass(frozen=True)
class Grid:
    name: str
    head: list[list[Entry]]  # the first rows
    # From the first data row on. The flags ask for no cell to be taken as a number yet, and for blocks in pieces.
    blocks: Callable[[int, bool, bool], Iterator[Block]]
    separator: str | None = None
    hides_percents: bool = False  # whether a cell that shows 40% may have come as 0.4


def check_size(name: str, rows: int, columns: int) -> None:
    if columns > MOST_COLUMNS or rows * columns > MOST_CELLS:
        raise InputError(
            f"{name}: {rows:,} rows of {columns:,} columns are past the limit of {MOST_COLUMNS:,} columns and "
            f"{MOST_CELLS:,} cells. Copy the table that you need into a file of its own."
        )


def entry_of(value: Any) -> Entry:
    """A workbook's or a DataFrame's value as a finite number, or as the text that a spreadsheet shows."""
    if isinstance(value, str):
        return value
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, int | float | np.integer | np.floating) and not isinstance(value, bool):
        return "" if value != value else float(value) if -1e308 < value < 1e308 else str(value)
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
    return entry if isinstance(entry, str) else "" if entry != entry else repr(float(entry)).removesuffix(".0")


def is_numeric(column: pd.Series) -> bool:
    return column.dtype.kind in "fiu"
