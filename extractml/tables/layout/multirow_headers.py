"""Joins the rows of a header into one name for each column."""

import re
from collections import Counter
from dataclasses import replace

from extractml.tables.layout.header_names import DERIVED, MEASURED, TAG, Header
from extractml.tables.syntax.grammar import is_missing, is_number, leading_number
from extractml.tables.syntax.units import is_unit

_ASSAY = re.compile(
    r"(?i)(?:rep(?:licate|etition|eat)?|assay|trial|reading|r)[ ._#-]*(?:\d{1,2}|i{1,3}|[abc])|\d|(?-i:I{1,3}|IV)"
)
_MINITAB_COLUMN = re.compile(r"C\d{1,3}(?:-[TD])?")
# What the first cell calls a row of a header.
_SYMBOLS = re.compile(r"(?i)(?:symbols?|s[ií]mbolos?|codes?|c[oó]digos?|符号|代码):?")
_UNITS = re.compile(r"(?i)(?:units?|unidad(?:es|e)?|单位):?")
_LONGEST_SYMBOL = 4  # characters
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
    symbol_rows = [index for index, row in enumerate(rows) if index != names_row and _lists_symbols(row)]
    column_numbers = [index for index, row in enumerate(rows) if index != names_row and _numbers_columns(row)]
    unnamed_rows = unit_rows + symbol_rows + column_numbers
    columns = []
    for place in range(len(rows[0])):
        parts = _parts_of(spanned, place, unnamed_rows)
        name = _name(_parts_of(own, place, unnamed_rows), parts, own[names_row][place])
        units = [rows[index][place] for index in unit_rows]
        unit = next((unit for unit in units if not is_missing(unit.strip("()[]"))), "")
        columns.append((name, unit, parts))

    counts = Counter((name, unit) for name, unit, _ in columns)
    name_counts = Counter(name for name, _, _ in columns)
    headers = []
    for place, (name, unit, parts) in enumerate(columns):
        # Below a shared name, a word such as DPPH or Predicted tells the columns apart, and is no unit.
        bare_unit = unit.strip("()[]")
        states_unit = name_counts[name] == 1 and not _is_qualifier(bare_unit)
        if counts[name, unit] > 1:  # the group's name tells them apart
            name = " ".join(parts)
        text = _with_unit(name, unit)
        symbols = [rows[index][place] for index in symbol_rows if not is_missing(rows[index][place])]
        symbols += [part for part in parts if TAG.fullmatch(part) and " " not in part and not _is_qualifier(part)]
        titles = [spanned[index][place] for index in range(len(rows)) if spanned[index][place] != own[index][place]]
        # Every column of a group answers to the group's name, so that this never finds just the first of them.
        other_names = tuple(dict.fromkeys(parts + symbols))
        header = Header(
            text,
            parts=() if other_names == (text,) else other_names,
            title=titles[-1] if titles else None,
            symbol=next((symbol for symbol in symbols if symbol != name), None),
            stated_unit=bare_unit if states_unit else None,
        )
        headers.append(header)
    return tuple(headers)


def with_conditions(headers: tuple[Header, ...], above: list[str], body: list[list[str]]) -> tuple[Header, ...]:
    """Adds a row such as `T (°C), 40, 50, 60` to the headers below it, where it tells equal ones apart."""
    places = [place for place, cell in enumerate(above) if is_number(cell)]
    if len(places) < 2 or len({headers[place].text for place in places}) == len(places):
        return headers
    joined = list(headers)
    name = ""
    for place, cell in enumerate(above[: places[0]]):
        if not headers[place].text and any(row[place] for row in body):  # it heads its own column
            joined[place] = Header(cell)
        elif cell and cell != headers[place].text:  # a header that is merged down stands in both rows
            name = cell
    value = ""
    for place in range(places[0], len(headers)):
        header = headers[place]
        value = above[place] or value  # a merged cell
        if header.text:
            text = f"{header.text} [{name} = {value}]" if name else f"{header.text} [{value}]"
            joined[place] = replace(header, text=text, parts=(header.text,), condition=(name, value))
    return tuple(joined)


def is_annotation(row: list[str]) -> bool:
    """Whether a row holds units, tags such as X1, or words such as Predicted."""
    cells = [cell for cell in row if not is_missing(cell)]
    marks = sum(bool(TAG.fullmatch(cell)) or (_is_qualifier(cell) and not cell.isdigit()) for cell in cells)
    return _is_units(row) or marks > len(cells) / 2 or _numbers_columns(row) or _lists_symbols(row)


def _is_called(row: list[str], name: re.Pattern[str]) -> bool:
    return name.fullmatch(next(filter(None, row), "")) is not None


def _lists_symbols(row: list[str]) -> bool:
    """Whether a row is called Symbol, and is not the row of names of a table whose first column is."""
    return _is_called(row, _SYMBOLS) and all(len(cell) <= _LONGEST_SYMBOL for cell in [*filter(None, row)][1:])


def _numbers_columns(row: list[str]) -> bool:
    """Whether a row is the C1, C2, C3-T above the names of a Minitab worksheet."""
    cells = [cell for cell in row if cell and cell != "↓"]
    return cells[:1] == ["C1"] and len(cells) > 2 and all(map(_MINITAB_COLUMN.fullmatch, cells))


def _is_units(row: list[str]) -> bool:
    """Whether at least half of a row is units. Anything in brackets but a tag counts as one."""
    cells = [cell for cell in row if not is_missing(cell)]
    units = [cell for cell in cells if is_unit(cell) or (cell[0] in "([" and not TAG.fullmatch(cell[1:-1]))]
    # A unit that we do not know counts only once, however many assays it stands under.
    others = set(cells) - set(units)
    lettered_factors = {"A", "B"} <= set(cells)
    is_half = len(units) >= len(cells) / 2 or (len(set(units)) > 1 and len(units) >= len(others))
    return (is_half and not lettered_factors) or (bool(units) and _is_called(row, _UNITS))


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
