"""Joins the rows of a header into one name for each column."""

import re
from collections import Counter
from statistics import median

from extractml.tables.cells.grammar import is_missing, leading_number
from extractml.tables.cells.units import is_unit
from extractml.tables.layout.header_names import DERIVED, MEASURED, TAG, Header

_ASSAY = re.compile(r"(?i)(?:rep(?:licate|etition|eat)?|assay|trial|reading|r)[ ._#-]*(?:\d{1,2}|i{1,3}|[abc])|\d")


def _is_units(row: list[str]) -> bool:
    cells = [cell for cell in row if not is_missing(cell)]
    units = sum(is_unit(cell) or (cell[0] in "([" and not TAG.fullmatch(cell[1:-1])) for cell in cells)
    return units >= len(cells) / 2 and not {"A", "B"} <= set(cells)


def _qualifies(cell: str) -> bool:
    """A cell like `Predicted` or `Rep 1`, which says nothing without the name above it."""
    rest = MEASURED.sub("", DERIVED.sub("", cell))
    return bool(_ASSAY.fullmatch(cell)) or (rest != cell and rest.strip(" .±").lower() in ("", "value", "values"))


def joined_headers(rows: list[list[str]], anchor: int, body: list[list[str]]) -> tuple[Header, ...]:
    """`anchor` is the row with the most names, and `body` the first rows of data."""
    rows = _with_numbered_assays(rows, body)
    # A name spans the empty cells to its right, as far as the row below is filled; it then names a group.
    spanned, own = [list(row) for row in rows], [list(row) for row in rows]
    for index, below in enumerate(rows[1:]):
        for at in range(1, len(below)):
            if not rows[index][at] and below[at] and not is_missing(below[at]) and below[at - 1]:
                spanned[index][at], own[index][at - 1] = spanned[index][at - 1], ""
    unit_rows = [index for index, row in enumerate(rows) if index > anchor and _is_units(row)]
    columns = []
    for at in range(len(rows[0])):
        mine, inherited = (
            list(dict.fromkeys(row[at] for index, row in enumerate(cells) if row[at] and index not in unit_rows))
            for cells in (own, spanned)
        )
        unit = next((rows[index][at] for index in unit_rows if not is_missing(rows[index][at].strip("()[]"))), "")
        columns.append((_name(mine, inherited, own[anchor][at]), unit, inherited))
    repeated = Counter((name, unit) for name, unit, _ in columns)
    headers = []
    for name, unit, inherited in columns:
        text = " ".join(inherited) if repeated[name, unit] > 1 else name
        if unit:
            text = f"{text} {unit if unit[0] in '([' else f'({unit})'}" if text else unit
        # Every column of a group answers to the group's name, so that this never finds just the first of them.
        headers.append(Header(text, tuple(inherited) if inherited != [text] else ()))
    return tuple(headers)


def _with_numbered_assays(rows: list[list[str]], body: list[list[str]]) -> list[list[str]]:
    """Adds the row 1, 2, 3 below a name that stands alone above several columns of like numbers."""

    def like_its_left(at: int) -> bool:
        pairs = [(leading_number(row[at - 1]), leading_number(row[at])) for row in body]
        return bool(pairs) and median(abs(left - right) <= abs(left) / 3 for left, right in pairs) == 1

    numbers = [""] * len(rows[0])
    for at in range(1, len(numbers)):
        if not any(row[at] for row in rows) and (rows[-1][at - 1] or numbers[at - 1]) and like_its_left(at):
            numbers[at - 1] = numbers[at - 1] or "1"
            numbers[at] = str(int(numbers[at - 1]) + 1)
    return [*rows, numbers] if any(numbers) else rows


def _name(own: list[str], inherited: list[str], anchored: str) -> str:
    if len(inherited) < 2:
        return "".join(inherited)
    names = [part for part in inherited if not (TAG.fullmatch(part) or _qualifies(part) or is_unit(part))]
    name = anchored if anchored in names else next((part for part in names[::-1] if part in own), "")
    if not name and own and not any(map(_qualifies, own)):  # as in X1 below `Factors`
        name = own[-1]
    return " ".join(dict.fromkeys([name or "".join(names[-1:]), *filter(_qualifies, inherited)])).strip()


def is_annotation(row: list[str]) -> bool:
    """A row of units, of tags such as X1, or of words such as Predicted."""
    cells = [cell for cell in row if cell]
    marks = sum(bool(TAG.fullmatch(cell)) or (_qualifies(cell) and not cell.isdigit()) for cell in cells)
    return _is_units(row) or marks > len(cells) / 2
