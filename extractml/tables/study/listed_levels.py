"""A factor's actual values, from the table of levels that stands with the runs."""

from dataclasses import dataclass, replace

import numpy as np

from extractml.arrays import Floats
from extractml.errors import InputError, listing
from extractml.experiment.dataset import Notation
from extractml.tables.cells.column_numbers import read_numbers
from extractml.tables.cells.ratios_and_brackets import CellError
from extractml.tables.layout.header_names import Header
from extractml.tables.layout.level_tables import FactorLevels
from extractml.tables.sheet import Sheet
from extractml.tables.syntax.grammar import is_missing, is_number
from extractml.tables.syntax.level_words import FARTHEST_CODE, code_of
from extractml.tables.syntax.units import shortened

_CODE_ROUNDING = 0.02  # 1.68 and 1.7 both stand for 1.682
_LEVEL_ROUNDING = 0.05  # in coded units: how far a rounded level lies from its even place


@dataclass(frozen=True)
class ListedSettings:
    """A factor's column in actual units, with what the table of levels adds."""

    values: Floats  # NaN where one is missing
    low: float | None  # the smaller of the levels coded -1 and +1
    high: float | None
    notation: Notation  # with the unit
    decoded: bool  # whether the column holds codes


def listed_settings(
    table: Sheet, column: str, notation: Notation | None = None, meanings: dict | None = None
) -> ListedSettings | None:
    """Reads a numeric factor by its table of levels.

    Args:
        table: The table of runs.
        column: A name that finds the factor's column, which may hold codes, words such as Low, or actual values.
        notation: What is already known of how its ratios and brackets are written.
        meanings: What marks such as N.D. stand for.

    Returns:
        The settings, or None if no table of levels gives this column numbers that fit it.
    """
    levels = table.levels.get(table.find(column))
    if levels is None or levels.categorical:
        return None
    notation = notation or Notation()
    actual, listed_notation = _actual_levels(table, levels, notation)
    written = _named_codes(table, column)
    if written is None:
        numbers = table.numbers(column, notation, meanings)
        written = _as_codes(numbers.values, actual)
        if written is None:
            own = replace(numbers.notation, unit=numbers.unit or listed_notation.unit)
            return _already_actual(numbers.values, actual, own, levels)
    if levels.from_extremes and (np.abs(written) > 1).any():
        return None
    values = _decoded(table, column, written, actual, levels)
    unit = listed_notation.unit or table.columns[table.find(column)].unit
    return ListedSettings(values, *_low_and_high(actual), replace(listed_notation, unit=unit), True)


def listed_labels(table: Sheet, column: str, labels: list[str]) -> dict[str, str]:
    """The name that a table of levels gives each of a categorical factor's codes. Empty unless it names them all."""
    levels = table.levels.get(table.find(column))
    if levels is None or set(labels) <= set(levels.cells.values()):
        return {}
    codes = {label: code_of(label) for label in labels}
    if not set(codes.values()) <= set(levels.cells):
        return {}
    return {label: levels.cells[code] for label, code in codes.items() if code is not None}


def _actual_levels(table: Sheet, levels: FactorLevels, notation: Notation) -> tuple[dict[float, float], Notation]:
    """The number for each listed code, and how the table of levels writes them."""
    cells = list(levels.cells.values())
    header = Header(f"{levels.label} ({levels.unit})" if levels.unit else levels.label)
    try:
        numbers = read_numbers(cells, header, table.decimals, notation, {})
    except CellError as error:
        raise InputError(
            f"{table.name}: in the table of levels in {levels.where}, the level {shortened(cells[error.index])} of "
            f"{levels.label} {error.reason}."
        ) from None
    written = replace(numbers.notation, unit=numbers.unit or levels.unit)
    return dict(zip(levels.cells, numbers.values.tolist(), strict=True)), written


def _named_codes(table: Sheet, column: str) -> Floats | None:
    """The codes of a column with cells such as +, Low or -α. None if it has none, or has others that are no codes."""
    if table.holds_only_numbers(table.find(column)):
        return None
    labels, label_of_row = np.unique(table.labels(column), return_inverse=True)
    codes = [code_of(label) if label else np.nan for label in labels.tolist()]
    has_names = any(not is_number(label) and not is_missing(label) for label in labels.tolist())
    if None in codes or not has_names:
        return None
    return np.array(codes, float)[label_of_row]


def _as_codes(values: Floats, actual: dict[float, float]) -> Floats | None:
    """A column's numbers as the codes of the table of levels. None if they are actual values."""
    distinct = set(values[~np.isnan(values)].tolist())
    if distinct <= set(actual.values()):
        return None
    if distinct <= set(actual) and len(distinct) > 1:
        return values
    if -1 in actual and -1 in distinct and -1 not in actual.values():
        return values
    counts_levels = sorted(distinct) == list(range(1, len(actual) + 1))
    if counts_levels and not min(actual.values()) <= np.nanmean(values) <= max(actual.values()):
        return np.interp(values, sorted(distinct), list(actual))
    return None


def _already_actual(
    values: Floats, actual: dict[float, float], notation: Notation, levels: FactorLevels
) -> ListedSettings | None:
    """Takes the levels for a column of actual values, if the runs were made at them."""
    low, high = _low_and_high(actual)
    if not np.isin(list(actual.values()), values).any():
        return None
    if levels.from_extremes or low is None or high is None or not np.isin([low, high], values).all():
        return ListedSettings(values, None, None, notation, False)
    return ListedSettings(values, low, high, notation, False)


def _low_and_high(actual: dict[float, float]) -> tuple[float | None, float | None]:
    if -1 not in actual or 1 not in actual:
        return None, None
    low, high = sorted([actual[-1], actual[1]])
    return low, high


def _decoded(table: Sheet, column: str, codes: Floats, actual: dict[float, float], levels: FactorLevels) -> Floats:
    """Looks up each code. One that is not listed is worked out where the levels are even, and refused where not."""
    listed = dict(actual)
    sizes = np.abs(codes[np.abs(codes) <= FARTHEST_CODE])
    alpha = float(sizes.max(initial=1))
    for code in (-np.inf, np.inf):
        if code in actual and alpha > 1:
            listed[float(np.sign(code)) * alpha] = actual[code]

    values = codes.copy()
    for code in np.unique(codes[~np.isnan(codes)]).tolist():
        near = [level for known, level in listed.items() if known == code or abs(known - code) <= _CODE_ROUNDING]
        if near:
            value: float | None = near[0]
        elif abs(code) <= FARTHEST_CODE:
            value = _on_even_levels(code, actual)
        elif np.isfinite(code) and min(actual.values()) > FARTHEST_CODE:
            value = code  # a later run, added in actual units
        else:
            value = None
        if value is None:
            fault = (
                f": the table of levels in {levels.where} gives {listing(levels.cells.values())}, but no value for "
                "this code. Add it there, or give the factor's `low` and `high` in the config."
            )
            raise table.cell_error(int((codes == code).argmax()), column, fault)
        values[codes == code] = value
    return values


def _on_even_levels(code: float, actual: dict[float, float]) -> float | None:
    """The actual value of a code, on the line through the levels at -1 and +1. None if others lie off that line."""
    if -1 not in actual or 1 not in actual:
        return None
    middle = (actual[1] + actual[-1]) / 2
    step = (actual[1] - actual[-1]) / 2
    for known, level in actual.items():
        if np.isfinite(known) and abs((level - middle) / step - known) > _LEVEL_ROUNDING:
            return None
    return float(f"{middle + step * code:.14g}")
