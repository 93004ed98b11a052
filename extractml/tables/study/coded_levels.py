"""Tables in coded levels, whose actual values the config gives as `low` and `high`."""

import numpy as np

from extractml.arrays import Floats
from extractml.config.dataset import FactorSpec
from extractml.errors import InputError
from extractml.experiment.factor_scale import LINEAR, from_scale, to_scale
from extractml.tables.sheet import Sheet
from extractml.tables.syntax.level_words import FARTHEST_CODE

_SYMMETRY = 0.01  # axial codes such as -1.68 and 1.682 cancel to within their rounding
_MOST_CODES = 11  # a Doehlert design has 7, and a few runs may have missed their level
_FEWEST_NUMBERED = 3  # factors; one or two may really be 1, 2 and 3 hours or cycles
_BEYOND_STUDY = 0.5  # how far past the study's farthest level, in coded units, a new setting is still believable


def _middle_and_half_range(spec: FactorSpec) -> tuple[float, float]:
    assert spec.low is not None and spec.high is not None
    return (spec.low + spec.high) / 2, (spec.high - spec.low) / 2


def _middle_and_half_range_on_scale(spec: FactorSpec) -> tuple[str, float, float]:
    """A factor is coded on the scale that its config names. `auto` needs the values, so it counts as linear."""
    assert spec.low is not None and spec.high is not None
    scale = LINEAR if spec.scale == "auto" or spec.low <= 0 else spec.scale
    low, high = to_scale(scale, [spec.low, spec.high])
    return scale, (low + high) / 2, (high - low) / 2


def actual_values(coded: Floats, spec: FactorSpec) -> Floats:
    """Decodes levels: actual = middle + half range × coded."""
    scale, middle, half_range = _middle_and_half_range_on_scale(spec)
    levels, codes = np.unique(from_scale(scale, middle + half_range * coded), return_inverse=True)
    # Rounded, so that 0.3 here equals a 0.3 that is typed later.
    return np.array([float(f"{level:.14g}") for level in levels])[codes]


def coded_levels(actual: Floats, spec: FactorSpec) -> Floats:
    """Codes values: coded = (actual - middle) / half range."""
    scale, middle, half_range = _middle_and_half_range_on_scale(spec)
    return ((to_scale(scale, actual) - middle) / half_range).round(9) + 0.0  # adding 0 turns -0 into 0


def look_coded(values: Floats) -> bool:
    """Whether values are the few levels of a design around 0, with -1 and +1 among them."""
    if np.fmax.reduce(np.abs(values), initial=0) > FARTHEST_CODE:
        return False
    levels = np.unique(values[~np.isnan(values)])
    return -1 in levels and 1 in levels and len(levels) <= _MOST_CODES


def are_numbered_levels(columns: list[Floats]) -> bool:
    """Whether every one of several factors runs 1, 2, 3, as in an orthogonal array."""
    if len(columns) < _FEWEST_NUMBERED or any(np.fmax.reduce(values, initial=0) > _MOST_CODES for values in columns):
        return False
    levels = [np.unique(values[~np.isnan(values)]).tolist() for values in columns]
    return all(len(known) > 1 and known == list(range(1, len(known) + 1)) for known in levels)


def holds_coded_levels(table: Sheet, column: str, values: Floats, name: str, spec: FactorSpec) -> bool:
    """Whether the column of the factor `name` is in coded levels. Refuses values that fit neither reading."""
    key = f"factors.{name}.coded"
    if spec.coded and (np.abs(values) > FARTHEST_CODE).any():
        fault = f" has {np.nanmax(np.abs(values)):g}, which is no coded level. Write all its values coded."
        raise table.column_error(column, fault, key)
    if spec.coded is not None:
        return spec.coded
    if spec.low is None or spec.high is None or np.isnan(values).all():
        return False

    values = values[~np.isnan(values)]
    if spec.low in values and spec.high in values and (spec.low <= 0 or -1 not in values):
        return False
    lowest = values.min()
    highest = values.max()
    small = np.abs(values).max() <= FARTHEST_CODE
    if small and lowest < 0 < highest:
        range_is_like_codes = spec.low < 0 < spec.high <= FARTHEST_CODE
        has_design_levels = -1 in values or 1 in values or abs(lowest + highest) < _SYMMETRY
        if has_design_levels and not range_is_like_codes:
            return True
    elif spec.low > 0 and -1 in values and not small:
        raise table.column_error(column, " mixes coded levels with actual values. Write all of them in one way.")
    elif highest >= spec.low and lowest <= spec.high:
        return False
    fault = (
        f" runs from {lowest:g} to {highest:g}, but the config's low and high are {spec.low:g} and "
        f"{spec.high:g}. Correct them, or set `{key}`: true if -1 and +1 in the table stand for them, "
        "false if the table holds actual values."
    )
    raise table.column_error(column, fault, key)


def is_coded_like_study(x: Floats, study_x: Floats, specs: dict[int, FactorSpec], table_name: str) -> bool:
    """Whether new settings for a coded study are coded too. Our own run sheets are always in actual units.

    Args:
        x: The new settings, as written.
        study_x: The study's settings, in actual units.
        specs: The factors that the study has in coded levels, by their column in both.
        table_name: The new table's, for the message if both readings fit.
    """
    middle, half_range = np.array([_middle_and_half_range(spec) for spec in specs.values()]).T
    x = x[:, list(specs)]
    study_x = study_x[:, list(specs)]
    if (np.abs(x) > FARTHEST_CODE).any():
        return False
    reach = np.abs((study_x - middle) / half_range).max(axis=0) + _BEYOND_STUDY
    too_far_if_actual = np.abs((x - middle) / half_range) > reach
    newly_negative = (x < 0) & (study_x.min(axis=0) >= 0)
    if (too_far_if_actual | newly_negative).any():
        return True
    could_be_coded = not (np.abs(x) > reach).any()
    readings_agree = ((middle == 0) & (half_range == 1)).all()
    if could_be_coded and not readings_agree:
        raise InputError(
            f"{table_name}: the study's table is in coded levels, and these settings could be coded or actual. "
            "Write each cell with both, the coded level signed and in brackets, as in 1.5 (+0.5)."
        )
    return False
