"""What a factor can physically be set to, where the config does not say."""

import math
import re

from extractml.config.dataset import FactorSpec

# A factor whose high lies between this and 100 may well be a percentage, such as a solvent's strength.
_PERCENTAGE_ABOVE = 80
_HIGHEST_PH = 14

_PERCENTAGE = re.compile(r"%|pct|percent|v/v|eth?anol|etoh|meoh|acetone|propanol|glycerol|amplitude|乙醇|甲醇", re.I)
_TEMPERATURE = re.compile(r"temp|°c|℃|温度", re.I)
_PH = re.compile(r"(?<![a-z])ph(?![a-z])", re.I)


def possible_range(name: str, factor: FactorSpec) -> tuple[float, float]:
    """The values that can be set: the factor's `limits`, or else what its name, unit and range make certain."""
    if factor.limits is not None:
        return factor.limits
    words = f"{name} {factor.unit or ''}"
    lowest = -math.inf
    highest = math.inf
    if factor.low is not None and factor.low >= 0 and not _TEMPERATURE.search(words):
        lowest = 0
    if factor.high is not None and factor.high <= 100 and _is_percentage(name, factor):
        highest = 100
    if factor.high is not None and factor.high <= _HIGHEST_PH and _PH.search(words):
        highest = _HIGHEST_PH
    return lowest, highest


def usual_range(name: str, factor: FactorSpec) -> tuple[float, float]:
    """The values that raise no doubt. Frost, or water above its boiling point, can be had but is seldom meant."""
    lowest, highest = possible_range(name, factor)
    if factor.limits is not None:
        return lowest, highest
    if factor.low is None or factor.low >= 0:
        lowest = 0
    if factor.high is not None and _PERCENTAGE_ABOVE < factor.high <= 100:
        highest = 100
    return lowest, highest


def has_room_for_axial_runs(name: str, factor: FactorSpec, alpha: float) -> bool:
    """Whether the settings at ±alpha raise no doubt. An amount or a time of 0 does: nothing is extracted."""
    if factor.low is None or factor.high is None:
        return True
    centre = (factor.low + factor.high) / 2
    reach = alpha * (factor.high - factor.low) / 2
    lowest, highest = usual_range(name, factor)
    return lowest < centre - reach and centre + reach <= highest


def _is_percentage(name: str, factor: FactorSpec) -> bool:
    """The unit decides, where there is one: ethanol may also be given in mL."""
    return bool(_PERCENTAGE.search(factor.unit or name))
