"""Tables in coded levels, whose actual values the config gives as `low` and `high`."""

import numpy as np

from extractml.arrays import Floats
from extractml.config.dataset import FactorSpec
from extractml.errors import InputError
from extractml.tables.cells.ratios_and_brackets import FARTHEST_CODE


def _middle_and_half(spec: FactorSpec) -> tuple[float, float]:
    assert spec.low is not None and spec.high is not None
    return (spec.low + spec.high) / 2, (spec.high - spec.low) / 2


def actual_values(coded: Floats, spec: FactorSpec) -> Floats:
    middle, half = _middle_and_half(spec)
    levels, codes = np.unique(middle + half * coded, return_inverse=True)
    # Rounded, so that 0.3 here equals a 0.3 that is typed later.
    return np.array([float(f"{level:.14g}") for level in levels])[codes]


def coded_levels(actual: Floats, spec: FactorSpec) -> Floats:
    middle, half = _middle_and_half(spec)
    return ((actual - middle) / half).round(9) + 0.0


def holds_coded_levels(values: Floats, spec: FactorSpec, place: str, name: str) -> bool:
    if spec.coded and (np.abs(values) > FARTHEST_CODE).any():
        raise InputError(
            f"{place} has {np.nanmax(np.abs(values)):g}, which is no coded level. Write all its values coded."
        )
    if spec.coded is not None or spec.low is None or spec.high is None or np.isnan(values).all():
        return bool(spec.coded)
    values = values[~np.isnan(values)]
    small = np.abs(values).max() <= FARTHEST_CODE
    if spec.low in values and spec.high in values and (spec.low <= 0 or -1 not in values):
        return False
    if small and values.min() < 0 < values.max() and (spec.low >= 0 or spec.high <= 0 or spec.high > FARTHEST_CODE):
        if -1 in values or 1 in values or abs(values.min() + values.max()) < 0.01:
            return True
    elif spec.low > 0 and -1 in values and not small:
        raise InputError(f"{place} mixes coded levels with actual values. Write all of them in one way.")
    elif not (small and values.min() < 0 < values.max()) and values.max() >= spec.low and values.min() <= spec.high:
        return False
    raise InputError(
        f"{place} runs from {values.min():g} to {values.max():g}, but the config's low and high are {spec.low:g} and "
        f"{spec.high:g}. Correct them, or set `factors.{name}.coded`: true if -1 and +1 in the table stand for them, "
        "false if the table holds actual values."
    )


def is_coded_like_study(x: Floats, study: Floats, specs: dict[int, FactorSpec], name: str) -> bool:
    """Whether new settings for a coded study are coded too. Our own run sheets are always in actual units."""
    middle, half = np.array([_middle_and_half(spec) for spec in specs.values()]).T
    x, study = x[:, list(specs)], study[:, list(specs)]
    reach = np.abs((study - middle) / half).max(axis=0) + 0.5
    if (np.abs(x) > FARTHEST_CODE).any():
        return False
    could_be_actual = not ((np.abs((x - middle) / half) > reach) | ((x < 0) & (study.min(axis=0) >= 0))).any()
    if could_be_actual and not (np.abs(x) > reach).any() and not ((middle == 0) & (half == 1)).all():
        raise InputError(
            f"{name}: the study's table is in coded levels, and these settings could be coded or actual. "
            "Write each cell with both, the coded level signed and in brackets, as in 1.5 (+0.5)."
        )
    return not could_be_actual
