"""Joins the rows of a header into one name for each column."""

import re
from collections import Counter

from extractml.tables.layout.header_names import DERIVED, MEASURED, TAG, Header
from extractml.tables.syntax.grammar import is_missing, leading_number
from extractml.tables.syntax.units import is_unit

_ASSAY = re.compile(r"(?i)(?:rep(?:licate|etition|eat)?|assay|trial|reading|r)[ ._#-]*(?:\d{1,2}|i{1,3}|[abc])|\d")
_ASSAY_GAP = 3  # repeated assays differ by at most one part in this many


def joined_headers(rows: list[list[str]], names_row: int, body: list[list[str]]) -> tuple[Header, ...]:
    """Makes one header for each column.

    Args:
        rows: The rows of the header, all of one width.
        names_row: Which of them has the most names.
        body: The first rows of data.
    """
    rows = _with_numbered_assays(rows, body)
    spanned, own = _span_groups(rows)
    unit_rows = [index for index, row in enumerate(rows) if index > names_row and _is_units(row)]
    columns = []
    for place in range(len(rows[0])):
        parts = _parts_of(spanned, place, unit_rows)
        name = _name(_parts_of(own, place, unit_rows), parts, own[names_row][place])
        units = [rows[index][place] for index in unit_rows]
        unit = next((unit for unit in units if not is_missing(unit.strip("()[]"))), "")
        columns.append((name, unit, parts))

    counts = Counter((name, unit) for name, unit, _ in columns)
    headers = []
    for name, unit, parts in columns:
        if counts[name, unit] > 1:  # the group's name tells them apart
            name = " ".join(parts)
        text = _with_unit(name, unit)
        # Every column of a group answers to the group's name, so that this never finds just the first of them.
        headers.append(Header(text, () if parts == [text] else tuple(parts)))
    return tuple(headers)


def is_annotation(row: list[str]) -> bool:
    """Whether a row holds units, tags such as X1, or words such as Predicted."""
    cells = [cell for cell in row if cell]
    marks = sum(bool(TAG.fullmatch(cell)) or (_is_qualifier(cell) and not cell.isdigit()) for cell in cells)
    return _is_units(row) or marks > len(cells) / 2


def _is_units(row: list[str]) -> bool:
    """Whether at least half of a row is units. Anything in brackets but a tag counts as one."""
    cells = [cell for cell in row if not is_missing(cell)]
    units = sum(is_unit(cell) or (cell[0] in "([" and not TAG.fullmatch(cell[1:-1])) for cell in cells)
    lettered_factors = {"A", "B"} <= set(cells)
    return units >= len(cells) / 2 and not lettered_factors


def _is_qualifier(cell: str) -> bool:
    """Whether a cell is like `Predicted` or `Rep 1`, which says nothing without the name above it."""
    if _ASSAY.fullmatch(cell):
        return True
    rest = MEASURED.sub("", DERIVED.sub("", cell))
    return rest != cell and rest.strip(" .±").lower() in ("", "value", "values")


def _span_groups(rows: list[list[str]]) -> tuple[list[list[str]], list[list[str]]]:
    """Gives the rows with each group's name above all of its columns, and the rows without the groups' names.

    A name spans the empty cells to its right, as far as the row below is filled; it then names a group.
    """
    spanned = [list(row) for row in rows]
    own = [list(row) for row in rows]
    for index, below in enumerate(rows[1:]):
        for place in range(1, len(below)):
            if not rows[index][place] and not is_missing(below[place]) and below[place - 1]:
                spanned[index][place] = spanned[index][place - 1]
                own[index][place - 1] = ""
    return spanned, own


def _parts_of(rows: list[list[str]], place: int, unit_rows: list[int]) -> list[str]:
    """The distinct cells above one column, from the top down, without its unit."""
    cells = [row[place] for index, row in enumerate(rows) if index not in unit_rows]
    return list(dict.fromkeys(filter(None, cells)))


def _with_unit(name: str, unit: str) -> str:
    if not name or not unit:
        return name or unit
    if unit[0] in "([":
        return f"{name} {unit}"
    return f"{name} ({unit})"


def _with_numbered_assays(rows: list[list[str]], body: list[list[str]]) -> list[list[str]]:
    """Adds the row 1, 2, 3 below a name that stands alone above several columns of like numbers."""
    numbers = [""] * len(rows[0])
    for place in range(1, len(numbers)):
        is_unnamed = not any(row[place] for row in rows)
        follows_name = rows[-1][place - 1] or numbers[place - 1]
        if is_unnamed and follows_name and _repeats_its_left(body, place):
            numbers[place - 1] = numbers[place - 1] or "1"
            numbers[place] = str(int(numbers[place - 1]) + 1)
    if any(numbers):
        return [*rows, numbers]
    return rows


def _repeats_its_left(body: list[list[str]], place: int) -> bool:
    """Whether most of a column's numbers are near those on their left."""
    pairs = [(leading_number(row[place - 1]), leading_number(row[place])) for row in body]
    near = sum(abs(left - right) <= abs(left) / _ASSAY_GAP for left, right in pairs)
    return near > len(pairs) / 2


def _name(own: list[str], parts: list[str], in_names_row: str) -> str:
    """Picks a column's name from the cells above it, and adds qualifiers such as Predicted.

    Args:
        own: The cells that belong to this column alone.
        parts: Those, and the names of its groups.
        in_names_row: Its cell in the row with the most names.
    """
    if len(parts) < 2:
        return "".join(parts)
    names = [part for part in parts if not (TAG.fullmatch(part) or _is_qualifier(part) or is_unit(part))]
    own_names = [name for name in names if name in own]
    name = ""
    if in_names_row in names:
        name = in_names_row
    elif own_names:
        name = own_names[-1]
    elif own and not any(map(_is_qualifier, own)):  # as in X1 below `Factors`
        name = own[-1]
    elif names:
        name = names[-1]
    return " ".join(dict.fromkeys([name, *filter(_is_qualifier, parts)])).strip()
