"""Tells the rows of data from empty rows, rules, repeated headers and footnotes."""

import re

import numpy as np
import pandas as pd

from extractml.arrays import Bools
from extractml.errors import InputError
from extractml.tables.cells.grammar import is_censored, is_missing, is_number, leading_number
from extractml.tables.cells.units import tidy
from extractml.tables.files.delimited import TOO_MANY_CELLS
from extractml.tables.files.grid import HEAD_ROWS, Grid, is_numeric, text_of
from extractml.tables.layout.find_header import RULE, Layout

_NOTE = re.compile(r"(?i)[*†‡#`¹²³]|(?:notes?|sources?|abbreviations?)\b|.*(?:: |=)")


def data_rows(grid: Grid, layout: Layout, cells: pd.DataFrame) -> Bools:
    filled = np.array([_filled(column) for _, column in cells.items()]).T
    keep = np.asarray(filled.any(axis=1))
    # A row with a number in a column of plain numbers is data; only the others need a closer look.
    sure = np.logical_or.reduce(filled.T[[is_numeric(column) for _, column in cells.items()]])
    if (doubtful := np.flatnonzero(keep & ~sure)).size:
        entries = cells.to_numpy(object)
        headers = {tuple(filter(None, row)) for row in layout.header_rows}
        for position in doubtful:
            first = text_of(entries[position, filled[position].argmax()]).strip()
            if first[:1].isdigit() and not any(first == header[0] for header in headers if header):
                continue
            row = tuple(filter(None, (tidy(text_of(entry)) for entry in entries[position])))
            keep[position] = not (row in headers or all(map(RULE.fullmatch, row)) or _is_comment(row[0]))
        numeric = {at for row in grid.head[layout.start :] for at, entry in enumerate(row) if is_number(text_of(entry))}
        for position in np.flatnonzero(keep)[::-1][:HEAD_ROWS]:
            if sure[position] or not _is_footnote([tidy(text_of(entry)) for entry in entries[position]], numeric):
                break
            keep[position] = False
    _refuse_ragged_rows(grid, layout, filled, keep, cells.index)
    return keep


def _filled(column: pd.Series) -> Bools:
    if is_numeric(column):
        return column.notna().to_numpy()
    codes, entries = pd.factorize(column.to_numpy())
    return np.array([not isinstance(entry, str) or bool(tidy(entry)) for entry in entries], bool)[codes]


def _is_comment(first: str) -> bool:
    return re.match(r"# [^\W\d]|```", first) is not None


def _is_footnote(row: list[str], numeric: set[int]) -> bool:
    cells = {at: cell for at, cell in enumerate(row) if cell}
    first = min(cells)
    if not numeric:
        return False
    if any(map(is_number, cells.values())) and not re.match(r"[*†‡] ?[^\W\d]|(?i:notes?:)", cells[first]):
        return False
    if is_missing(cells[first]) or is_censored(cells[first]):
        return False
    sentence = _NOTE.match(cells[first]) is not None or len(" ".join(cells.values()).split()) >= 4
    return sentence or (len(cells) == 1 and len(numeric) > 2 and first in numeric and not cells[first][0].isdigit())


def refuse_shifted_rows(grid: Grid, layout: Layout) -> None:
    """A short line may just lack its last values, but not if one of its numbers belongs to the next column."""
    width = max(map(len, layout.header_rows))
    lines = list(enumerate(grid.head, 1))[layout.start :]
    if not (short := [(line, row) for line, row in lines if 1 < len(row) < width]) or grid.separator == " ":
        return
    full = pd.DataFrame(
        [[leading_number(text_of(entry)) for entry in row[:width]] for _, row in lines if len(row) >= width],
        dtype=float,
    )
    low, high = full.min().to_numpy(), full.max().to_numpy()
    for line, row in short if len(full) > len(short) else ():
        values = np.array([leading_number(text_of(entry)) for entry in row])
        here, further = ((low[at:][: len(row)] <= values) & (values <= high[at:][: len(row)]) for at in (0, 1))
        if further[-1] and (further & ~here).any():
            raise InputError(
                f"{grid.name}, line {line} has fewer cells than the header, and its values seem to have moved left. "
                "Add the cell that is missing, even if it is empty."
            )


def _refuse_ragged_rows(grid: Grid, layout: Layout, filled: Bools, keep: Bools, lines: pd.Index) -> None:
    """One cell too many or too few would move every value after it into the wrong column."""
    width = max(map(len, layout.header_rows))
    if (long := keep & filled[:, width:].any(axis=1)).any() and grid.separator != " ":
        raise InputError(f"{grid.name}, line {lines[long.argmax()]} {TOO_MANY_CELLS}")
    if grid.separator == " " and (uneven := keep & (filled.sum(axis=1) != width)).any():
        raise InputError(
            f"{grid.name}, line {lines[uneven.argmax()]}: only spaces keep the columns apart, and this line does not "
            f"have the header's {width}. Paste the table into a spreadsheet, and save it as .xlsx or CSV."
        )
