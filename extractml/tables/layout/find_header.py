"""Finds the header among titles, group names and units."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from extractml.tables.cells.grammar import is_censored, is_missing, is_number
from extractml.tables.cells.units import is_unit, tidy
from extractml.tables.files.grid import Entry, text_of
from extractml.tables.layout.header_names import Header, matches
from extractml.tables.layout.multirow_headers import is_annotation, joined_headers

RULE = re.compile(r":?[-=_─]{3,}[-=_─:+ ]*|:-+:?|-+:")


@dataclass(frozen=True)
class Layout:
    headers: tuple[Header, ...]  # of every column of the grid; an unnamed one has no text
    header_rows: list[list[str]]
    start: int  # the first row below the header
    hits: int  # how many of the wanted names it holds


def find_layout(head: list[list[Entry]], wanted: Sequence[str]) -> Layout | None:
    """None if no row looks like a header."""
    rows = [[tidy(text_of(entry)) for entry in row] for row in head]
    width = max(map(len, rows), default=0)
    padded = [row + [""] * (width - len(row)) for row in rows]
    numeric = [{at for at, cell in enumerate(row) if cell and is_number(cell)} for row in rows]
    anchor = _row_with_names(padded, numeric, wanted)
    if anchor is None and (anchor := _row_above_numbers(padded, numeric)) is None:
        return None
    top, start = anchor, anchor + 1
    while top > max(0, anchor - 2) and any(padded[top - 1][1:]) and not numeric[top - 1]:
        top -= 1
    while start < min(len(rows), anchor + 4) and _continues_header(padded, numeric, start, wanted):
        start += 1
    headers = joined_headers(padded[top:start], anchor - top, [row for row in padded[start:] if any(row)][:20])
    hits = sum(bool(matches(name, headers)) for name in wanted)
    return Layout(headers, rows[anchor:start], start, hits)


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _hits(row: list[str], wanted: Sequence[str]) -> int:
    headers = [Header(cell) for cell in row if cell]
    return sum(bool(matches(name, headers)) for name in wanted)


def _row_with_names(rows: list[list[str]], numeric: list[set[int]], wanted: Sequence[str]) -> int | None:
    """The first row with the most wanted names. A title, or a line like `Temperature, 25`, is too narrow."""
    widest = max(map(_filled, rows), default=0)
    best, found = 0, None
    for index, row in enumerate(rows):
        if best == len(wanted):
            break
        below = next((later for later in rows[index + 1 :] if any(later)), [])
        # A group name, such as TPC above its three assays, has a row of names below it.
        is_wide = _filled(row) > widest / 2 or (any(row[1:]) and _filled(row) >= _filled(below))
        is_wide |= _filled(row) >= max(2, widest / 3) and not numeric[index]
        if is_wide and len(numeric[index]) < _filled(row) and (hits := _hits(row, wanted)) > best:
            best, found = hits, index
    return found


def _row_above_numbers(rows: list[list[str]], numeric: list[set[int]]) -> int | None:
    used = [index for index, row in enumerate(rows) if any(row)]
    with_numbers = [index for index in used if numeric[index]]
    usual = median(_filled(rows[index]) for index in with_numbers or used) if used else 0
    # A header may come again further down, as at the top of a page.
    once = [index for index in used if numeric[index] or rows[index] not in rows[:index]]
    wide = [index for index in once if _filled(rows[index]) > usual / 2]
    for at in range(len(wide)):
        # The first of three like rows, which the lines of an export's details are not.
        alike = set.intersection(*(numeric[later] for later in wide[at : at + 3]))
        if at and alike and not numeric[wide[at - 1]] >= alike:
            above = [earlier for earlier in wide[:at] if all(map(any, rows[earlier : wide[at - 1]]))][-3:]
            names = [earlier for earlier in above if not is_annotation(rows[earlier])] or above
            return max(names, key=lambda earlier: (_filled(rows[earlier]) - len(numeric[earlier]), -earlier))
    return next((index for index in wide[:1] if len(numeric[index]) < _filled(rows[index])), None)


def _continues_header(rows: list[list[str]], numeric: list[set[int]], index: int, wanted: Sequence[str]) -> bool:
    row, above = rows[index], rows[index - 1]
    if numeric[index]:  # assays headed 1, 2, 3 below one name
        first = min(numeric[index])
        numbered = row[first : first + 2] == ["1", "2"] and all(len(row[at]) == 1 for at in numeric[index])
        return numbered and first > 0 and not row[0] and bool(above[first]) and not above[first + 1]
    if any(map(is_censored, row)) or not any(row):
        return False
    numeric_below = set().union(*numeric[index + 1 : index + 6])
    words = [cell for at, cell in enumerate(row) if at in numeric_below and not is_missing(cell)]
    if not words:
        # A row of units, where the columns that start with numbers have none.
        units = [cell for cell in row if not is_missing(cell)]
        return all(map(is_unit, units)) and ("-" in row or len(units) > 1)
    if all(map(RULE.fullmatch, words)):
        return False
    # Anything else is a row of data, and is refused as such if it cannot be read.
    return is_annotation(row) or _hits(row, wanted) > 0 or (len(words) > 1 and len(words) > len(numeric_below) / 2)
