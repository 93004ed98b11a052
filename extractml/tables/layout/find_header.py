"""Finds the header among titles, group names and units."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from extractml.tables.files.grid import Entry, text_of
from extractml.tables.layout.header_names import Header, HeaderIndex
from extractml.tables.layout.multirow_headers import is_annotation, joined_headers, with_conditions
from extractml.tables.syntax.grammar import is_censored, is_missing, is_number
from extractml.tables.syntax.units import is_unit, tidy

RULE = re.compile(r":?[-=_─]{3,}[-=_─:+ ]*|:-+:?|-+:")

# A header has at most this many rows above its row of names, and below it.
_MOST_ROWS_ABOVE = 2
_MOST_ROWS_BELOW = 3
_LIKE_ROWS = 3  # rows with numbers in the same columns make data, which the lines of an export's details do not
_ROWS_TO_TELL_NUMBERS = 5  # rows of data that show which columns hold numbers
_ROWS_TO_TELL_ASSAYS = 20  # rows of data that show which columns are repeated assays


@dataclass(frozen=True)
class Layout:
    """Where a table's header lies in its grid, and what it says."""

    headers: tuple[Header, ...]  # of every column of the grid; an unnamed one has no text
    header_rows: list[list[str]]
    start: int  # the first row below the header

    @property
    def width(self) -> int:
        return max(map(len, self.header_rows))


def find_layout(head: list[list[Entry]], wanted: Sequence[str]) -> Layout | None:
    """Finds the header in a grid's first rows. None if no row looks like one."""
    unpadded = [[tidy(text_of(entry)) for entry in row] for row in head]
    width = max(map(len, unpadded), default=0)
    rows = [row + [""] * (width - len(row)) for row in unpadded]
    # For each row, the columns in which it has a number.
    numeric = [{place for place, cell in enumerate(row) if cell and is_number(cell)} for row in unpadded]

    names_row = _row_with_names(rows, numeric, wanted)
    if names_row is None:
        names_row = _row_above_numbers(rows, numeric)
    if names_row is None:
        return None

    top = names_row
    while top > max(0, names_row - _MOST_ROWS_ABOVE) and any(rows[top - 1][1:]) and not numeric[top - 1]:
        top -= 1
    start = names_row + 1
    latest_start = min(len(rows), start + _MOST_ROWS_BELOW)
    while start < latest_start and _continues_header(rows, numeric, start, wanted):
        start += 1

    body = [row for row in rows[start:] if any(row)][:_ROWS_TO_TELL_ASSAYS]
    headers = joined_headers(rows[top:start], names_row - top, body)
    if top and top == names_row:
        headers = with_conditions(headers, rows[top - 1], body)
    return Layout(headers, unpadded[names_row:start], start)


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _count_words(row: list[str]) -> int:
    return sum(not is_missing(cell) and not is_number(cell) for cell in row)


def _names_in(row: list[str], wanted: Sequence[str]) -> int:
    """Counts the wanted names that a row holds."""
    return HeaderIndex((place, Header(cell)) for place, cell in enumerate(row) if cell).count_found(wanted)


def _row_with_names(rows: list[list[str]], numeric: list[set[int]], wanted: Sequence[str]) -> int | None:
    """Finds the first row with the most wanted names."""
    widest = max(map(_filled, rows), default=0)
    most_names = 0
    found = None
    for index, row in enumerate(rows):
        if most_names == len(wanted):
            break
        has_words = len(numeric[index]) < _filled(row)
        if not has_words or not _is_wide(rows, index, widest, bool(numeric[index])):
            continue
        names = _names_in(row, wanted)
        if names > most_names:
            most_names = names
            found = index
    return found


def _is_wide(rows: list[list[str]], index: int, widest: int, has_numbers: bool) -> bool:
    """Whether a row is wide enough for a header. A title, or a line like `Temperature, 25`, is not."""
    filled = _filled(rows[index])
    if filled > widest / 2:
        return True
    if filled >= max(2, widest / 3) and not has_numbers:
        return True
    # A group name, such as TPC above its three assays, has a fuller row of names below it.
    below = next((later for later in rows[index + 1 :] if any(later)), [])
    return any(rows[index][1:]) and filled >= _filled(below)


def _row_above_numbers(rows: list[list[str]], numeric: list[set[int]]) -> int | None:
    """Finds the row of names above the first rows of data, where no wanted name shows it."""
    used = [index for index, row in enumerate(rows) if any(row)]
    if not used:
        return None
    with_numbers = [index for index in used if numeric[index]]
    usual_width = median(_filled(rows[index]) for index in with_numbers or used)
    # A header may come again further down, as at the top of a page.
    once = [index for index in used if numeric[index] or rows[index] not in rows[:index]]
    wide = [index for index in once if _filled(rows[index]) > usual_width / 2]
    if wide and wide[0] > 0 and len(numeric[wide[0]]) > 1 and _count_words(rows[wide[0] - 1]) > 1:
        wide.insert(0, wide[0] - 1)  # a name above many replicates leaves a header narrow

    for at in range(1, len(wide)):
        previous = wide[at - 1]
        number_columns = set.intersection(*(numeric[later] for later in wide[at : at + _LIKE_ROWS]))
        if number_columns <= numeric[previous]:  # the data do not start here
            continue
        adjoining = [index for index in wide[:at] if all(map(any, rows[index:previous]))][-_MOST_ROWS_BELOW:]
        with_names = [index for index in adjoining if not is_annotation(rows[index])] or adjoining
        return max(with_names, key=lambda index: _count_words(rows[index]))
    if wide and len(numeric[wide[0]]) < _filled(rows[wide[0]]):
        return wide[0]
    return None


def _continues_header(rows: list[list[str]], numeric: list[set[int]], index: int, wanted: Sequence[str]) -> bool:
    """Whether a row belongs to the header above it. If not, it is data, and refused as such if it cannot be read."""
    row = rows[index]
    numeric_below = set().union(*numeric[index + 1 : index + 1 + _ROWS_TO_TELL_NUMBERS])
    if numeric[index]:
        # A name that is merged down over two rows stands in both.
        if row[0] and row[0] == rows[index - 1][0] and 0 in numeric_below - numeric[index]:
            return True
        may_head = not row[0] or any(row[place] for place in numeric_below - numeric[index])
        return may_head and _numbers_assays(row, rows[index - 1], numeric[index])
    if any(map(is_censored, row)) or not any(row):
        return False
    words = [cell for place, cell in enumerate(row) if place in numeric_below and not is_missing(cell)]
    if not words:
        # A row of units, where the columns that start with numbers have none.
        units = [cell for cell in row if not is_missing(cell)]
        return all(map(is_unit, units)) and ("-" in row or len(units) > 1)
    if all(map(RULE.fullmatch, words)):
        return False
    heads_most_numbers = len(words) > max(1, len(numeric_below) / 2)
    return is_annotation(row) or _names_in(row, wanted) > 0 or heads_most_numbers


def _numbers_assays(row: list[str], above: list[str], numeric: set[int]) -> bool:
    """Whether a row's numbers are the 1, 2, 3 of the assays below one name, or temperatures such as 40 °C."""
    first = min(numeric)
    counts_up = row[first : first + 2] == ["1", "2"] and all(len(row[place]) == 1 for place in numeric)
    are_temperatures = len(numeric) > 1 and all("°" in row[place] for place in numeric)
    return (counts_up or are_temperatures) and first > 0 and bool(above[first]) and not above[first + 1]
