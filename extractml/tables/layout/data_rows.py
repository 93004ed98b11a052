"""Tells the rows of data from empty rows, rules, repeated headers and footnotes."""

import re

import numpy as np
import pandas as pd

from extractml.arrays import Bools
from extractml.errors import InputError
from extractml.tables.files.grid import HEAD_ROWS, TOO_MANY_CELLS, Grid, is_numeric, text_of
from extractml.tables.layout.find_header import RULE, Layout
from extractml.tables.syntax.grammar import is_censored, is_missing, is_number, leading_number
from extractml.tables.syntax.units import tidy

_NOTE = re.compile(r"(?i)[*†‡#`¹²³]|(?:notes?|sources?|abbreviations?)\b|.*(?:: |=)")
_SENTENCE_WORDS = 4  # a label has fewer


def data_rows(grid: Grid, layout: Layout, cells: pd.DataFrame) -> Bools:
    """Marks the rows of a block that hold data. Refuses a row with too many cells."""
    filled = np.array([filled_cells(column) for _, column in cells.items()]).T
    keep = np.asarray(filled.any(axis=1))
    # A row with a number in a column of plain numbers is data; only the others need a closer look.
    plain_columns = [is_numeric(column) for _, column in cells.items()]
    sure = np.logical_or.reduce(filled.T[plain_columns])
    doubtful = np.flatnonzero(keep & ~sure)
    if doubtful.size:
        entries = cells.to_numpy(object)
        headers = {tuple(filter(None, row)) for row in layout.header_rows}
        for position in doubtful:
            keep[position] = not _is_decoration(entries[position], filled[position], headers)
        # Footnotes are taken off from the end, up to the last row of data.
        number_columns = _number_columns(grid, layout)
        for position in np.flatnonzero(keep)[::-1][:HEAD_ROWS]:
            if sure[position] or not _is_footnote(entries[position], number_columns):
                break
            keep[position] = False
    _refuse_ragged_rows(grid, layout, filled, keep, cells.index)
    return keep


def filled_cells(column: pd.Series) -> Bools:
    """Marks the cells that hold more than spaces."""
    if is_numeric(column):
        return column.notna().to_numpy()
    codes, entries = pd.factorize(column.to_numpy())
    return np.array([not isinstance(entry, str) or bool(tidy(entry)) for entry in entries], bool)[codes]


def _number_columns(grid: Grid, layout: Layout) -> set[int]:
    """The columns that have a number in the first rows of data."""
    body = grid.head[layout.start :]
    return {place for row in body for place, entry in enumerate(row) if is_number(text_of(entry))}


def _is_decoration(entries: np.ndarray, filled: Bools, headers: set[tuple[str, ...]]) -> bool:
    """Whether a row is a repeated header, a rule or a comment."""
    first = text_of(entries[filled.argmax()]).strip()
    if first[:1].isdigit() and not any(first == header[0] for header in headers if header):
        return False
    row = tuple(filter(None, (tidy(text_of(entry)) for entry in entries)))
    return row in headers or all(map(RULE.fullmatch, row)) or _is_comment(row[0])


def _is_comment(first: str) -> bool:
    return re.match(r"# [^\W\d]|```", first) is not None


def _is_footnote(entries: np.ndarray, number_columns: set[int]) -> bool:
    """Whether a row at the end of a table is a note rather than data."""
    if not number_columns:
        return False
    row = [tidy(text_of(entry)) for entry in entries]
    cells = [cell for cell in row if cell]
    first = cells[0]
    if any(map(is_number, cells)) and not re.match(r"[*†‡] ?[^\W\d]|(?i:notes?:)", first):
        return False
    if is_missing(first) or is_censored(first):
        return False
    if _NOTE.match(first) or len(" ".join(cells).split()) >= _SENTENCE_WORDS:
        return True
    is_lone_word = len(cells) == 1 and not first[0].isdigit()
    return is_lone_word and len(number_columns) > 2 and row.index(first) in number_columns


def refuse_shifted_rows(grid: Grid, layout: Layout) -> None:
    """Refuses a short line if one of its numbers belongs to the next column. It may just lack its last values."""
    width = layout.width
    lines = list(enumerate(grid.head, 1))[layout.start :]
    short = [(line, row) for line, row in lines if 1 < len(row) < width]
    full = [row[:width] for _, row in lines if len(row) >= width]
    if not short or len(full) <= len(short) or grid.separator == " ":
        return
    numbers = pd.DataFrame([[leading_number(text_of(entry)) for entry in row] for row in full], dtype=float)
    low = numbers.min().to_numpy()
    high = numbers.max().to_numpy()
    for line, row in short:
        values = np.array([leading_number(text_of(entry)) for entry in row])
        count = len(row)
        fits_here = (low[:count] <= values) & (values <= high[:count])
        fits_next = (low[1 : count + 1] <= values) & (values <= high[1 : count + 1])
        if fits_next[-1] and (fits_next & ~fits_here).any():
            raise InputError(
                f"{grid.name}, line {line} has fewer cells than the header, and its values seem to have moved left. "
                "Add the cell that is missing, even if it is empty.",
                line=line,
            )


def _refuse_ragged_rows(grid: Grid, layout: Layout, filled: Bools, keep: Bools, lines: pd.Index) -> None:
    """Refuses a cell too many or too few, which would move every value after it into the wrong column."""
    if grid.separator == " ":
        uneven = keep & (filled.sum(axis=1) != layout.width)
        if uneven.any():
            line = int(lines[uneven.argmax()])
            raise InputError(
                f"{grid.name}, line {line}: only spaces keep the columns apart, and this line does not "
                f"have the header's {layout.width}. Paste the table into a spreadsheet, and save it as .xlsx or CSV.",
                line=line,
            )
        return
    too_long = keep & filled[:, layout.width :].any(axis=1)
    if too_long.any():
        line = int(lines[too_long.argmax()])
        raise InputError(f"{grid.name}, line {line} {TOO_MANY_CELLS}", line=line)
