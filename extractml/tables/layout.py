"""Finds the header among titles, group names and units, and gives each column one name."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from extractml.tables.cells import is_censored, is_missing, is_number
from extractml.tables.grid import Entry, text_of
from extractml.tables.headers import DERIVED, MEASURED, TAG, Header, matches
from extractml.tables.spelling import is_unit, tidy

RULE = re.compile(r":?[-=_─]{3,}[-=_─:+ ]*|:-+:?|-+:")
ASSAY = re.compile(r"(?i)(?:rep(?:licate|etition|eat)?|assay|trial|reading|r)[ ._#-]*(?:\d{1,2}|i{1,3}|[abc])|\d")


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
    headers = _headers(padded[top:start], anchor - top)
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
            names = [earlier for earlier in above if not _is_annotation(rows[earlier])] or above
            return max(names, key=lambda earlier: (_filled(rows[earlier]) - len(numeric[earlier]), -earlier))
    return next((index for index in wide[:1] if len(numeric[index]) < _filled(rows[index])), None)


def _is_units(row: list[str]) -> bool:
    cells = [cell for cell in row if not is_missing(cell)]
    units = sum(is_unit(cell) or (cell[0] in "([" and not TAG.fullmatch(cell[1:-1])) for cell in cells)
    return units >= len(cells) / 2 and not {"A", "B"} <= set(cells)


def _qualifies(cell: str) -> bool:
    """A cell like `Predicted` or `Rep 1`, which says nothing without the name above it."""
    rest = MEASURED.sub("", DERIVED.sub("", cell))
    return bool(ASSAY.fullmatch(cell)) or (rest != cell and rest.strip(" .±").lower() in ("", "value", "values"))


def _is_annotation(row: list[str]) -> bool:
    """A row of units, of tags such as X1, or of words such as Predicted."""
    cells = [cell for cell in row if cell]
    marks = sum(bool(TAG.fullmatch(cell)) or (_qualifies(cell) and not cell.isdigit()) for cell in cells)
    return _is_units(row) or marks > len(cells) / 2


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
        return "-" in row and all(map(is_missing, row))  # a row of units, where no column has one
    if all(map(RULE.fullmatch, words)):
        return False
    # Anything else is a row of data, and is refused as such if it cannot be read.
    return _is_annotation(row) or _hits(row, wanted) > 0 or (len(words) > 1 and len(words) > len(numeric_below) / 2)


def _headers(rows: list[list[str]], anchor: int) -> tuple[Header, ...]:
    units = [""] * len(rows[0])
    named = []
    for index, row in enumerate(rows):
        if index > anchor and _is_units(row):
            units = [cell if not is_missing(cell) else unit for cell, unit in zip(row, units, strict=True)]
        else:
            named.append(row)
    # A name spans the empty cells to its right, as far as the row below has names.
    spanned = [list(row) for row in named]
    for row, below in zip(spanned, named[1:], strict=False):
        for at in range(1, len(row)):
            row[at] = row[at] or (row[at - 1] if below[at] else "")
    own = [list(dict.fromkeys(filter(None, column))) for column in zip(*named, strict=True)]
    inherited = [list(dict.fromkeys(filter(None, column))) for column in zip(*spanned, strict=True)]
    names = [_name(parts, known, cell) for parts, known, cell in zip(own, inherited, rows[anchor], strict=True)]
    repeated = Counter(zip(names, units, strict=True))
    headers = []
    for name, unit, parts, known in zip(names, units, own, inherited, strict=True):
        text = " ".join(known) if repeated[name, unit] > 1 else name
        if unit and unit != name and not is_missing(unit.strip("()[]")):
            text = f"{text} {unit if unit[0] in '([' else f'({unit})'}".strip()
        headers.append(Header(text, tuple(parts) if parts != [text] else ()))
    return tuple(headers)


def _name(own: list[str], inherited: list[str], anchored: str) -> str:
    if len(inherited) < 2:
        return "".join(inherited)
    names = [part for part in inherited if not (TAG.fullmatch(part) or _qualifies(part) or is_unit(part))]
    name = anchored if anchored in names else next((part for part in names[::-1] if part in own), "")
    qualifiers = [part for part in inherited if _qualifies(part)]
    if not name and not any(map(_qualifies, own)):  # as in X1 below `Factors`
        name = own[-1]
    return " ".join(dict.fromkeys([name or "".join(names[-1:]), *qualifiers])).strip()
