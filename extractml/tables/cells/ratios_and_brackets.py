"""Cells that hold two numbers: ratios such as 1:30, and levels such as 60 (-1)."""

import math
import re
from dataclasses import replace
from typing import TypeAlias

from extractml.config.dataset import Brackets, ratio_value, varying_side
from extractml.experiment.dataset import Notation
from extractml.tables.layout.header_names import Header
from extractml.tables.syntax.grammar import Cell
from extractml.tables.syntax.level_words import FARTHEST_CODE
from extractml.tables.syntax.units import known_unit

Values: TypeAlias = dict[str, float]  # of the numbers as they were typed

_RETYPE = (
    "Excel turns ratios into times, and 1:60 and above into fractions: format the column as text and type it again"
)


class CellError(Exception):
    """A cell that cannot be read. The reason goes on from the quoted cell, and ends on how to mend it."""

    def __init__(self, index: int, reason: str) -> None:
        self.index = index
        self.reason = reason


def alike(value: float, span: tuple[float, float]) -> bool:
    """Whether a value written in another way is near enough to the rest of its column to be on the same scale."""
    low, high = span
    # From a third of the smallest to three times the largest.
    return low - abs(low) * 2 / 3 <= value <= high + abs(high) * 2


def without_brackets(
    cells: dict[int, Cell], value_of: Values, notation: Notation
) -> tuple[dict[int, Cell], Brackets | None]:
    """Keeps the actual level, or the mean with its SD, and says what stood in the brackets."""
    insides = {index: cell.bracketed for index, cell in cells.items() if cell.bracketed}
    if not insides:
        return cells, notation.brackets
    outer = [cells[index] for index in insides]
    inner = list(insides.values())
    held = _held_by_signs(outer, inner, value_of) or notation.brackets or _held_by_size(outer, inner, value_of)
    if held is None:
        raise CellError(
            min(insides),
            "holds two numbers. Keep one, or say in the config what is in the brackets "
            "(a factor's `brackets: coded` or `actual`; a response's `brackets: sd` or `ignore`)",
        )
    if held == "actual":
        return cells | insides, held
    if held == "sd":
        return cells | {index: replace(cells[index], sd=inside.number) for index, inside in insides.items()}, held
    return cells, held


def _held_by_signs(outer: list[Cell], inner: list[Cell], value_of: Values) -> Brackets | None:
    """Tells what the brackets hold where only one side has signs, as coded levels do."""
    outer_signed = any(cell.number[0] in "+-" for cell in outer)
    inner_signed = any(cell.number[0] in "+-" for cell in inner)
    if inner_signed and not outer_signed and _are_codes(inner, outer, value_of):
        return "coded"
    if outer_signed and not inner_signed:
        # A lone -1.2 (0.3) is rather a mean with its SD.
        has_unit_level = any(abs(value_of[cell.number]) == 1 for cell in outer)
        if has_unit_level and _are_codes(outer, inner, value_of):
            return "actual"
    return None


def _held_by_size(outer: list[Cell], inner: list[Cell], value_of: Values) -> Brackets | None:
    """Tells what the brackets hold by size: codes are single digits, and an SD is at most half its mean."""
    inner_coded = _mostly_single_digits(inner) and _are_codes(inner, outer, value_of)
    outer_coded = _mostly_single_digits(outer) and _are_codes(outer, inner, value_of)
    if inner_coded and outer_coded:
        return None
    if inner_coded:
        return "coded"
    if outer_coded:
        return "actual"
    for mean, sd in zip(outer, inner, strict=True):
        if sd.joint or not 0 <= value_of[sd.number] <= abs(value_of[mean.number]) / 2:
            return None
    return "sd"


def _mostly_single_digits(cells: list[Cell]) -> bool:
    return sum(re.fullmatch(r"[+-]? ?\d", cell.number) is not None for cell in cells) > len(cells) / 2


def _are_codes(codes: list[Cell], actual: list[Cell], value_of: Values) -> bool:
    """Whether these are small numbers, each of which stands for one actual level."""
    # One more than the farthest code, since levels may also be numbered 1 to 5.
    if any(abs(value_of[code.number]) > FARTHEST_CODE + 1 or code.joint for code in codes):
        return False
    code_values = [value_of[code.number] for code in codes]
    levels = [(value_of[level.number], level.right) for level in actual]
    pairs = set(zip(code_values, levels, strict=True))
    return len(pairs) == len(set(code_values)) == len(set(levels))


def ratio_values(
    cells: dict[int, Cell], value_of: Values, header: Header, notation: Notation
) -> tuple[dict[int, float], Notation]:
    """Gives every cell's value, and the convention that its ratios were read by."""
    values = {index: value_of[cell.number] for index, cell in cells.items()}
    ratios = {index: (values[index], value_of[cell.right]) for index, cell in cells.items() if cell.joint}
    if not ratios:
        return values, notation
    declared = notation.ratio is not None
    side = notation.ratio or varying_side(list(ratios.values()))
    other_sides = [right if side == "left" else left for left, right in ratios.values()]
    constant = _constant_side(list(ratios.values()), other_sides, side, notation.other_side)

    for (index, ratio), other_side in zip(ratios.items(), other_sides, strict=True):
        reason = _not_a_ratio(cells[index], ratio, header, declared)
        if reason:
            raise CellError(index, reason)
        if constant is not None and other_side != constant:
            form = f"n:{constant:g}" if side == "left" else f"{constant:g}:n"
            raise CellError(index, f"is not of the form {form}. Rewrite it, or set the factor's `ratio: quotient`")
        try:
            values[index] = ratio_value(*ratio, side)
        except ValueError as error:
            raise CellError(index, f"cannot be read: {error}") from None
        if not math.isfinite(values[index]):
            raise CellError(index, "is too large a number. Correct it")

    span = (min(values[index] for index in ratios), max(values[index] for index in ratios))
    for index, value in values.items():
        if index not in ratios and not alike(value, span):
            raise CellError(index, f"is a plain number among ratios. {_RETYPE}")
    return values, replace(notation, ratio=side, other_side=constant)


def _constant_side(
    ratios: list[tuple[float, float]], other_sides: list[float], side: str, known: float | None
) -> float | None:
    """The number that every ratio must have on its other side, such as the 1 of 1:30. None if it may vary."""
    if side == "quotient":
        return None
    if known is not None:
        return known
    # Parts of a whole, as in 70:30 and 50:50, are known from either side.
    totals = {round(sum(ratio), 6) for ratio in ratios}
    if len(totals) == 1 and len(set(other_sides)) > 1:
        return None
    return other_sides[0]


def _not_a_ratio(cell: Cell, ratio: tuple[float, float], header: Header, declared: bool) -> str | None:
    """Says why two joined numbers may be something else, such as a time or a date. None if they are a ratio."""
    if min(ratio) < 0:
        return "is not a ratio. Correct it"
    if cell.joint == "clock" and (0 in ratio or (1 not in ratio and not declared)):
        return f"is a time of day. {_RETYPE}"
    if declared or re.search(r"(?i)ratio\b|ratio_", header.text):
        return None
    timed = known_unit(header.unit or "") in ("s", "min", "h") or re.search("(?i)time|duration", header.text)
    if timed and cell.joint != "/":
        return "looks like a time. Write it as one number, in minutes or in hours"
    if cell.joint == "/" and not re.search("[/:]", header.text):
        return "may be a fraction, a date or a ratio. Write it as one number, or as a ratio with a colon"
    return None
