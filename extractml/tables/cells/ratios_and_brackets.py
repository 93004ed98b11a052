"""Cells that hold two numbers: ratios such as 1:30, and levels such as 60 (-1)."""

import math
import re
from dataclasses import replace
from typing import TypeAlias

from extractml.config.dataset import Brackets, ratio_value, varying_side
from extractml.experiment.dataset import Notation
from extractml.tables.cells.grammar import Cell
from extractml.tables.cells.units import known_unit
from extractml.tables.layout.header_names import Header

Values: TypeAlias = dict[str, float]  # of the numbers as they were typed

FARTHEST_CODE = 4  # no design's axial runs lie beyond


class CellError(Exception):
    """The reason continues a sentence that starts with the cell, and ends on its mend."""

    def __init__(self, index: int, reason: str) -> None:
        self.index, self.reason = index, reason


def alike(value: float, span: tuple[float, float]) -> bool:
    """Whether a value written in another way is near enough to the rest of its column to be on the same scale."""
    low, high = span
    return low - abs(low) * 2 / 3 <= value <= high + abs(high) * 2


def without_brackets(
    cells: dict[int, Cell], value_of: Values, notation: Notation
) -> tuple[dict[int, Cell], Brackets | None]:
    """Keeps the actual level, or the mean with its SD, and says what stood in the brackets."""
    pairs = {index: (cell, cell.bracketed) for index, cell in cells.items() if cell.bracketed}
    if not pairs:
        return cells, notation.brackets
    outer, inner = map(list, zip(*pairs.values(), strict=True))
    held = _held_by_signs(outer, inner, value_of) or notation.brackets or _held_by_size(outer, inner, value_of)
    if held is None:
        raise CellError(
            min(pairs),
            "holds two numbers. Keep one, or say in the config what is in the brackets "
            "(a factor's `brackets: coded` or `actual`; a response's `brackets: sd` or `ignore`)",
        )
    if held == "actual":
        return cells | {index: inside for index, (_, inside) in pairs.items()}, held
    if held == "sd":
        return cells | {index: replace(cell, sd=inside.number) for index, (cell, inside) in pairs.items()}, held
    return cells, held


def _held_by_signs(outer: list[Cell], inner: list[Cell], value_of: Values) -> Brackets | None:
    def signed(cells: list[Cell]) -> bool:
        return any(cell.number[0] in "+-" for cell in cells)

    if signed(outer) == signed(inner):
        return None
    if signed(inner):
        return "coded" if _are_codes(inner, outer, value_of) else None
    # A lone -1.2 (0.3) is rather a mean with its SD.
    whole = any(abs(value_of[cell.number]) == 1 for cell in outer)
    return "actual" if whole and _are_codes(outer, inner, value_of) else None


def _held_by_size(outer: list[Cell], inner: list[Cell], value_of: Values) -> Brackets | None:
    def levels(cells: list[Cell], others: list[Cell]) -> bool:
        whole = sum(re.fullmatch(r"[+-]? ?\d", cell.number) is not None for cell in cells)
        return whole > len(cells) / 2 and _are_codes(cells, others, value_of)

    if levels(inner, outer) != levels(outer, inner):
        return "coded" if levels(inner, outer) else "actual"
    pairs = zip(outer, inner, strict=True)
    spreads = all(0 <= value_of[sd.number] <= abs(value_of[mean.number]) / 2 and not sd.joint for mean, sd in pairs)
    return "sd" if spreads and not levels(inner, outer) else None


def _are_codes(codes: list[Cell], actual: list[Cell], value_of: Values) -> bool:
    """Small numbers, each of which stands for one actual level."""
    pairs = {
        (value_of[code.number], (value_of[level.number], level.right))
        for code, level in zip(codes, actual, strict=True)
    }
    small = all(abs(value_of[code.number]) <= FARTHEST_CODE + 1 and not code.joint for code in codes)
    return small and len(pairs) == len(dict(pairs)) == len({level for _, level in pairs})


def ratio_values(
    cells: dict[int, Cell], value_of: Values, header: Header, notation: Notation
) -> tuple[dict[int, float], Notation]:
    """Every cell's value, and the convention that its ratios were read by."""
    values = {index: value_of[cell.number] for index, cell in cells.items()}
    ratios = {index: (values[index], value_of[cell.right]) for index, cell in cells.items() if cell.joint}
    if not ratios:
        return values, notation
    side = notation.ratio or varying_side(list(ratios.values()))
    others = [right if side == "left" else left for left, right in ratios.values()]
    constant = others[0] if notation.other_side is None else notation.other_side
    # Parts of a whole, as in 70:30 and 50:50, are known from either side.
    parts = len({round(sum(ratio), 6) for ratio in ratios.values()}) == 1 and len(set(others)) > 1
    parts &= notation.other_side is None
    for (index, ratio), other in zip(ratios.items(), others, strict=True):
        if reason := _not_a_ratio(cells[index], ratio, header, notation.ratio is not None):
            raise CellError(index, reason)
        if side != "quotient" and other != constant and not parts:
            model = f"n:{constant:g}" if side == "left" else f"{constant:g}:n"
            raise CellError(index, f"is not of the form {model}. Rewrite it, or set the factor's `ratio: quotient`")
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
    return values, replace(notation, ratio=side, other_side=None if parts or side == "quotient" else constant)


_RETYPE = (
    "Excel turns ratios into times, and 1:60 and above into fractions: format the column as text and type it again"
)


def _not_a_ratio(cell: Cell, ratio: tuple[float, float], header: Header, declared: bool) -> str | None:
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
