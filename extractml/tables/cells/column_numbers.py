"""A column of cells as numbers. Each distinct cell is read once, and in the light of the others."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from extractml.arrays import Floats
from extractml.experiment.dataset import Notation
from extractml.tables.cells.decimal_marks import Decimals, is_open, readings, settle
from extractml.tables.cells.grammar import Cell, is_censored, is_missing, mark_of, parse, split_letters
from extractml.tables.cells.ratios_and_brackets import CellError, Values, alike, ratio_values, without_brackets
from extractml.tables.cells.units import is_unit, same_unit, units_conflict
from extractml.tables.layout.header_names import Header


@dataclass(frozen=True)
class Numbers:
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
    """Raises `CellError` with the index of the first entry that cannot be read."""
    values, sd = np.full((2, len(entries)), np.nan)
    meant = {mark_of(mark): math.nan if value == "missing" else float(value) for mark, value in meanings.items()}
    cells: dict[int, Cell] = {}
    for index, entry in enumerate(entries):
        text = entry if isinstance(entry, str) else _unmistakable(entry)
        if meant and (mark := mark_of(str(entry).removesuffix(".0"))) in meant:
            values[index] = meant[mark]
        elif cell := parse(text):
            cells[index] = cell
        elif not is_missing(text):
            raise CellError(index, _why_not(text))
    stored = {token for index, cell in cells.items() if not isinstance(entries[index], str) for token in cell.tokens}
    value_of = _values(cells, stored, decimals)
    cells, brackets = without_brackets(cells, value_of, notation)
    found, notation = ratio_values(cells, value_of, header, replace(notation, brackets=brackets))
    for index, cell in cells.items():
        values[index], sd[index] = found[index], abs(value_of.get(cell.sd, math.nan))
    return Numbers(values, sd, _unit(cells, found, header.unit), notation)


def _unmistakable(number: float) -> str:
    """A workbook's number, in a form that has no thousands."""
    return f"{number:.17e}"


def _why_not(text: str) -> str:
    if is_censored(text):
        key = text.strip()[:30]
        return f'needs a meaning. Type a number, or say in the config `dataset.read_as: {{"{key}": 0}}` (or: missing)'
    if re.match(r"#[A-Z]", text):
        return "is a spreadsheet's error. Mend its formula, or empty the cell"
    if re.match(r"\d{1,4}([-/.])\d\d?\1\d\d|\d\d?-[A-Z][a-z]{2}\b|[A-Z][a-z]{2}-\d\d$", text):
        return "is a date. Excel makes dates of entries like 1/30 or 1.5: format the column as text and type it again"
    return "is not a number. Correct it"


def _values(cells: dict[int, Cell], stored: set[str], decimals: Decimals) -> Values:
    options = {token: readings(token) for cell in cells.values() for token in cell.tokens}
    # A number that a workbook stores says nothing of how its text cells were typed.
    mark = settle({token: option for token, option in options.items() if option and token not in stored}, decimals)
    values = {}
    for index, cell in cells.items():
        for token in cell.tokens:
            if not (option := options[token]):
                raise CellError(index, _why_not(token))
            if is_open(option) and not mark:
                small, large = sorted(option.values(), key=abs)
                raise CellError(
                    index,
                    f"may be {small:g} or {large:g}. Write {small:.4f} or {large:g}, or name the decimal mark in "
                    "the study's config (`dataset.decimal: point` or `comma`)",
                )
            values[token] = option[mark] if mark in option else min(option.values())
            if not math.isfinite(values[token]):
                raise CellError(index, "is too large a number. Correct it")
    return values


def _unit(cells: dict[int, Cell], values: dict[int, float], stated: str | None) -> str | None:
    """The one unit that a column's cells carry, else its header's."""
    tails = {index: split_letters(cell.tail) for index, cell in cells.items() if cell.tail}
    # Letter groups start at a, or follow an SD; other letters are units (2 h) or typos (6O).
    lettered = any(re.match("[abAB]|c", letters) for _, letters in tails.values())
    varied = len(set(tails.values())) > 1
    units = {}
    for index, (unit, letters) in tails.items():
        if cells[index].sd:
            is_group = lettered or varied or not is_unit(letters)
        else:
            is_group = lettered and (len(tails) > 0.8 * len(cells) or bool(re.fullmatch("[a-kA-H, -]*", letters)))
        if unit := unit if is_group else cells[index].tail.rstrip("*†‡ "):
            units[index] = unit
    if not units:
        return stated
    first = next(iter(units.values()))
    bare = [value for index, value in values.items() if index not in units]
    span = (min(bare, default=0), max(bare, default=0))
    for index, unit in units.items():
        # An unknown word counts as a unit only if every cell has it.
        if not is_unit(unit) and (bare or len(units) < 2 or not same_unit(unit, first) or re.search(r"\d", unit)):
            raise CellError(index, _why_not(""))
        if not same_unit(unit, first) or units_conflict(unit, stated):
            other = stated if same_unit(unit, first) else first
            raise CellError(index, f"is in {unit}, but its column is in {other}. Use one unit down the column")
        if bare and not (stated and same_unit(unit, stated)) and not alike(values[index], span):
            raise CellError(index, "has a typo, or a unit that other cells lack. Use one unit down the column")
    return stated if stated and first in stated else first
