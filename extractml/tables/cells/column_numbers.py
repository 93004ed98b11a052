"""A column of cells as numbers. Each distinct cell is read once, and in the light of the others."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from extractml.arrays import Floats
from extractml.experiment.dataset import Notation
from extractml.tables.cells.ratios_and_brackets import CellError, Values, alike, ratio_values, without_brackets
from extractml.tables.files.grid import UNCALCULATED
from extractml.tables.layout.header_names import Header
from extractml.tables.syntax.decimal_marks import Decimals, decimal_mark, is_ambiguous, readings
from extractml.tables.syntax.grammar import Cell, is_censored, is_missing, mark_of, parse, split_letters
from extractml.tables.syntax.units import is_unit, same_unit, units_conflict

_NOT_A_NUMBER = "is not a number. Correct it"
NO_STORED_VALUE = (
    "is a formula with no stored value. Open the workbook in Excel or LibreOffice, let it calculate, and save it"
)
_LETTERED_SHARE = 0.8  # where more of the cells have letters, any letter may be a significance group


@dataclass(frozen=True)
class Numbers:
    """A column that has been read as numbers."""

    values: Floats  # NaN where missing
    sd: Floats
    unit: str | None = None
    notation: Notation = field(default_factory=Notation)  # as given, with what the column has added


def read_numbers(
    entries: Sequence[str | float],
    header: Header,
    decimals: Decimals,
    notation: Notation,
    meanings: Mapping[str, float | str],
) -> Numbers:
    """Reads a column's distinct cells.

    Args:
        entries: The cells.
        header: The column's, which may give its unit or say that it holds ratios.
        decimals: What is known of the file's decimal mark.
        notation: What is already known of how its ratios and brackets are written.
        meanings: What marks such as N.D. stand for: a number, or "missing".

    Raises:
        CellError: With the index of the first entry that cannot be read.
    """
    cells, marked = _parse_entries(entries, meanings)
    stored = {token for index, cell in cells.items() if not isinstance(entries[index], str) for token in cell.tokens}
    value_of = _token_values(cells, stored, decimals)
    cells, brackets = without_brackets(cells, value_of, notation)
    found, notation = ratio_values(cells, value_of, header, replace(notation, brackets=brackets))

    values, sd = np.full((2, len(entries)), np.nan)
    for index, value in marked.items():
        values[index] = value
    for index, cell in cells.items():
        values[index] = found[index]
        sd[index] = abs(value_of.get(cell.sd, math.nan))
    return Numbers(values, sd, _column_unit(cells, found, header.unit), notation)


def _parse_entries(
    entries: Sequence[str | float], meanings: Mapping[str, float | str]
) -> tuple[dict[int, Cell], dict[int, float]]:
    """Gives, by their index, the entries that hold numbers and the values of those that have a given meaning."""
    value_of_mark = {
        mark_of(mark): math.nan if value == "missing" else float(value) for mark, value in meanings.items()
    }
    cells = {}
    marked = {}
    for index, entry in enumerate(entries):
        if value_of_mark:
            mark = mark_of(str(entry).removesuffix(".0"))
            if mark in value_of_mark:
                marked[index] = value_of_mark[mark]
                continue
        # With an exponent, a workbook's number cannot be taken for one with thousands.
        text = entry if isinstance(entry, str) else f"{entry:.17e}"
        cell = parse(text)
        if cell:
            cells[index] = cell
        elif not is_missing(text):
            raise CellError(index, _why_not(text))
    return cells, marked


def _why_not(text: str) -> str:
    """Says why a cell is no number, and how to mend it."""
    if is_censored(text):
        key = text.strip()[:30]
        return f'needs a meaning. Type a number, or say in the config `dataset.read_as: {{"{key}": 0}}` (or: missing)'
    if text == UNCALCULATED:
        return NO_STORED_VALUE
    if re.match(r"#[A-Z]", text):
        return "is a spreadsheet's error. Mend its formula, or empty the cell"
    if re.match(r"\d{1,4}([-/.])\d\d?\1\d\d|\d\d?-[A-Z][a-z]{2}\b|[A-Z][a-z]{2}-\d\d$", text):
        return "is a date. Excel makes dates of entries like 1/30 or 1.5: format the column as text and type it again"
    return _NOT_A_NUMBER


def _token_values(cells: dict[int, Cell], stored: set[str], decimals: Decimals) -> Values:
    """Reads every number in the cells by the column's decimal mark. `stored` came as numbers, not text."""
    readings_of = {token: readings(token) for cell in cells.values() for token in cell.tokens}
    # A number that a workbook stores says nothing of how its text cells were typed.
    typed = {token: number for token, number in readings_of.items() if number and token not in stored}
    mark = decimal_mark(typed, decimals)
    values = {}
    for index, cell in cells.items():
        for token in cell.tokens:
            number = readings_of[token]
            if not number:
                raise CellError(index, _why_not(token))
            if is_ambiguous(number) and not mark:
                small, large = sorted(number.values(), key=abs)
                raise CellError(
                    index,
                    f"may be {small:g} or {large:g}. Write {small:.4f} or {large:g}, or name the decimal mark in "
                    "the study's config (`dataset.decimal: point` or `comma`)",
                )
            values[token] = number[mark] if mark in number else min(number.values())
            if not math.isfinite(values[token]):
                raise CellError(index, "is too large a number. Correct it")
    return values


def _cell_units(cells: dict[int, Cell]) -> dict[int, str]:
    """The unit of each cell that has one: what follows its number, without significance letters."""
    tails = {index: split_letters(cell.tail) for index, cell in cells.items() if cell.tail}
    # Letter groups start at a, or follow an SD; other letters are units (2 h) or typos (6O).
    lettered = any(re.match("[abAB]|c", letters) for _, letters in tails.values())
    varied = len(set(tails.values())) > 1
    mostly_lettered = len(tails) > _LETTERED_SHARE * len(cells)
    units = {}
    for index, (unit, letters) in tails.items():
        if cells[index].sd:
            is_group = lettered or varied or not is_unit(letters)
        else:
            is_group = lettered and (mostly_lettered or bool(re.fullmatch("[a-kA-H, -]*", letters)))
        if not is_group:
            unit = cells[index].tail.rstrip("*†‡ ")
        if unit:
            units[index] = unit
    return units


def _column_unit(cells: dict[int, Cell], values: dict[int, float], header_unit: str | None) -> str | None:
    """The one unit that a column's cells carry, else its header's. Refuses a cell in another."""
    units = _cell_units(cells)
    if not units:
        return header_unit
    first = next(iter(units.values()))
    bare = [value for index, value in values.items() if index not in units]
    span = (min(bare, default=0), max(bare, default=0))
    for index, unit in units.items():
        is_like_first = same_unit(unit, first)
        # An unknown word counts as a unit only if every cell has it.
        is_in_every_cell = is_like_first and not bare and len(units) > 1
        if not is_unit(unit) and (not is_in_every_cell or re.search(r"\d", unit)):
            raise CellError(index, _NOT_A_NUMBER)
        if not is_like_first or units_conflict(unit, header_unit):
            other = header_unit if is_like_first else first
            raise CellError(index, f"is in {unit}, but its column is in {other}. Use one unit down the column")
        repeats_header = header_unit and same_unit(unit, header_unit)
        if bare and not repeats_header and not alike(values[index], span):
            raise CellError(index, "has a typo, or a unit that other cells lack. Use one unit down the column")
    if header_unit and first in header_unit:
        return header_unit
    return first
