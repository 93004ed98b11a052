"""A rectangle of a sheet's cells, and the grid that holds only those."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from extractml.errors import InputError
from extractml.tables.files.grid import Block, Grid


@dataclass(frozen=True, order=True)
class Rectangle:
    """Rows and columns counted from 0. As in a slice, `bottom` and `right` are the first that lie outside."""

    top: int
    left: int
    bottom: int
    right: int

    @property
    def rows(self) -> slice:
        return slice(self.top, self.bottom)

    @property
    def columns(self) -> slice:
        return slice(self.left, self.right)

    def shares_rows(self, other: "Rectangle") -> bool:
        return self.top < other.bottom and other.top < self.bottom

    def shares_columns(self, other: "Rectangle") -> bool:
        return self.left < other.right and other.left < self.right

    def __str__(self) -> str:
        return f"{_column_letters(self.left)}{self.top + 1}:{_column_letters(self.right - 1)}{self.bottom}"


def rectangle_of(cells: str) -> Rectangle:
    """Reads a range as a spreadsheet writes it, such as A1:F18."""
    found = re.fullmatch(r"([A-Z]{1,3})([1-9]\d{0,8}):([A-Z]{1,3})([1-9]\d{0,8})", re.sub(r"[$ ]", "", cells.upper()))
    if not found:
        raise InputError(
            f"'{cells}' is no range of cells. Give the table's first and last cell, headers included, as in A1:F18.",
            key="dataset.cells",
        )
    top, bottom = sorted([int(found[2]), int(found[4])])
    left, right = sorted([column_index(found[1]), column_index(found[3])])
    return Rectangle(top - 1, left, bottom, right + 1)


def column_index(letters: str) -> int:
    """0 for A, and 26 for AA."""
    number = 0
    for letter in letters:
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1


def _column_letters(index: int) -> str:
    earlier, last = divmod(index, 26)
    letter = chr(ord("A") + last)
    if earlier:
        return _column_letters(earlier - 1) + letter
    return letter


@dataclass(frozen=True)
class _CroppedBlock(Block):
    whole: Block
    columns: slice

    @cached_property
    def as_typed(self) -> pd.DataFrame:
        return _part(self.whole.as_typed, len(self.cells), self.columns)


@dataclass(frozen=True, kw_only=True)
class _CroppedGrid(Grid):
    whole: Grid
    rectangle: Rectangle

    def blocks(self, start: int, *, as_text: bool, in_pieces: bool) -> Iterator[Block]:
        rows_left = self.rectangle.bottom - start
        columns = self.rectangle.columns
        for block in self.whole.blocks(start, as_text=as_text, in_pieces=in_pieces):
            yield _CroppedBlock(_part(block.cells, rows_left, columns), block, columns)
            rows_left -= len(block.cells)
            if rows_left <= 0:
                return


def cropped(grid: Grid, rectangle: Rectangle) -> Grid:
    """The grid with only these cells. Its rows keep their numbers, and its columns are counted anew."""
    above: list[list] = [[] for _ in grid.head[: rectangle.top]]
    return _CroppedGrid(
        name=grid.name,
        head=above + [row[rectangle.columns] for row in grid.head[rectangle.rows]],
        title=grid.title,
        separator=grid.separator,
        hides_percents=grid.hides_percents,
        hidden_lines=grid.hidden_lines,
        whole=grid,
        rectangle=rectangle,
    )


def _part(cells: pd.DataFrame, rows: int, columns: slice) -> pd.DataFrame:
    part = cells.iloc[:rows, columns]
    return part.set_axis(range(part.shape[1]), axis=1)
