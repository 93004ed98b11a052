"""Finds the scale on which a factor's levels are evenly spaced."""

import re
from collections.abc import Iterator
from decimal import Decimal, DecimalTuple

import numpy as np

from extractml.arrays import Floats
from extractml.errors import listing
from extractml.experiment.data import Factor, numeric_columns
from extractml.experiment.design_structure import blend_columns
from extractml.experiment.factor_scale import LINEAR, LOG, RECIPROCAL, to_scale
from extractml.findings import Finding

# Two levels are evenly spaced on every scale, and more than a dozen were measured, not planned.
_FEWEST_LEVELS = 3
_MOST_LEVELS = 12
# Of this many levels, one may be a later addition: the others are proof enough.
_LEVELS_TO_SPARE_ONE = 6
_CENTRAL_COMPOSITE_LEVELS = 5
# Any level may be off by this share. At 1%, round levels such as 50, 70, 100 would pass for a geometric series.
_LEAST_SLACK = 0.003
# Dilution series such as 1, 3, 10, 30 and 1, 2, 5, 10, 20, 50 are geometric but for their round numbers.
# They have this many levels and this span, and no step is longer than another by more than this factor.
_SERIES_LEVELS = 4
_SERIES_SPAN = 30
_SERIES_UNEVENNESS = 1.35

# A temperature in degrees has no true zero and a pH is a logarithm already, so their levels' ratios mean nothing.
_NO_TRUE_ZERO = re.compile(r"°|º|℃|\b(ph|temp|temperature|celsius|deg ?c)\b")
# One amount for another, which might as well have been typed the other way up.
_QUOTIENT = re.compile(r"/|\b(ratio|per|solids?|liquid)\b")
# Three levels are often even by chance. In the logarithm they count if each at least doubles: 20, 30, 45 do not.
_LEAST_SPAN_OF_THREE = 3.9
_ROUND_DIGITS = 2


def natural_scales(factors: tuple[Factor, ...], x: Floats) -> tuple[str, ...]:
    """For each factor, the scale on which its levels are evenly spaced; linear, unless another plainly is.

    Args:
        factors: The study's factors.
        x: Each row's setting, in actual units.

    Returns:
        `linear`, `log` or `reciprocal` for each factor.
    """
    scales = [LINEAR] * len(factors)
    settings = np.unique(x, axis=0)
    for column in np.setdiff1d(numeric_columns(factors), blend_columns(factors, x)):
        factor = factors[column]
        if _may_have_another_scale(factor) and (x[:, column] > 0).all():
            scales[column] = _scale_of(factor, _design_levels(settings[:, column]))
    return tuple(scales)


def scale_found(factor: Factor, x: Floats, column: int, opt_out: str) -> Finding:
    """Says that the factor in this column of `x` was given its natural scale, and how to `opt_out`."""
    levels = _design_levels(np.unique(x, axis=0)[:, column])
    message = (
        f"{factor.name} is modelled as {factor.name_on_scale()}, in which its levels "
        f"({listing(f'{level:g}' for level in levels)}) are evenly spaced. A program such as Design-Expert gives "
        f"another ANOVA and equation from the values as typed; to match it, {opt_out}."
    )
    return Finding("factor-scale", message)


def _design_levels(values: Floats) -> Floats:
    """The levels on which a design is built, from a factor's value in each distinct setting.

    Levels in few settings are left out: those of follow-up rows, and a central composite design's axial ones.
    """
    levels, uses = np.unique(values, return_counts=True)
    if len(levels) < _FEWEST_LEVELS:
        return levels
    usual = uses > np.sort(uses)[-_FEWEST_LEVELS] / 2
    if uses[usual].sum() <= len(values) / 2:
        return levels
    return levels[usual]


def _may_have_another_scale(factor: Factor) -> bool:
    if factor.covariate or factor.only_coded:
        return False
    return not _NO_TRUE_ZERO.search(_words(factor))


def _words(factor: Factor) -> str:
    return f"{factor.name} {factor.label or ''} {factor.unit or ''}".replace("_", " ").casefold()


def _scale_of(factor: Factor, levels: Floats) -> str:
    """The scale on which these positive, ascending levels are even."""
    if not _FEWEST_LEVELS <= len(levels) <= _MOST_LEVELS:
        return LINEAR
    if _unevenness(LINEAR, levels) <= 1:
        return LINEAR
    unevenness = {scale: _unevenness(scale, levels) for scale in (LOG, RECIPROCAL)}
    evenest = min(unevenness, key=unevenness.__getitem__)
    if unevenness[evenest] <= 1 and not _is_chance(factor, evenest, levels):
        return evenest
    if _is_dilution_series(levels):
        return LOG
    return LINEAR


def _is_chance(factor: Factor, scale: str, levels: Floats) -> bool:
    """Whether three levels were picked as typed, and only happen to be even on this scale."""
    if len(levels) > _FEWEST_LEVELS:
        return False
    if scale == LOG:
        return bool(levels[-1] / levels[0] < _LEAST_SPAN_OF_THREE)
    # Round numbers such as 20, 30, 60 have even reciprocals that nobody would have chosen.
    reciprocals = 1 / levels
    unrounded = np.isclose(reciprocals[0] + reciprocals[2], 2 * reciprocals[1], rtol=1e-9, atol=0)
    rounder_as_typed = _are_round(levels) and not _are_round(reciprocals)
    return bool(unrounded) and rounder_as_typed and not _QUOTIENT.search(_words(factor))


def _are_round(numbers: Floats) -> bool:
    return all(len(_as_typed(number).digits) <= _ROUND_DIGITS for number in numbers)


def _as_typed(number: float) -> DecimalTuple:
    """A number's significant digits, and the power of ten of the last."""
    return Decimal(f"{number:.12g}").normalize().as_tuple()


def _unevenness(scale: str, levels: Floats) -> float:
    """How far the levels are from a design's spacing on a scale. Up to 1, their rounding explains it."""
    positions = to_scale(scale, levels)
    roundings = np.array([_rounding(level) for level in levels])
    slack = np.abs(to_scale(scale, levels + roundings) - positions)
    misses = []
    for below, middle, above in _spacings(len(levels)):
        miss = np.abs(positions[below] + positions[above] - 2 * positions[middle])
        misses.append((miss / (slack[below] + slack[above] + 2 * slack[middle])).max())
    return float(min(misses))


def _spacings(count: int) -> Iterator[np.ndarray]:
    """Yields each way to space this many levels, as three rows of places: each middle one lies between the others."""
    places = np.arange(count)
    yield np.array([places[:-2], places[1:-1], places[2:]])
    if count == _CENTRAL_COMPOSITE_LEVELS:
        yield np.array([[0, 1], [2, 2], [4, 3]])
    if count >= _LEVELS_TO_SPARE_ONE:
        for spared in places:
            rest = np.delete(places, spared)
            yield np.array([rest[:-2], rest[1:-1], rest[2:]])


def _rounding(level: float) -> float:
    """How far a level may have been rounded when it was typed: half a unit of its last digit.

    One with a single digit or a final 5, such as 0.02 or 45, was chosen as a round number.
    """
    _, digits, exponent = _as_typed(level)
    least = _LEAST_SLACK * level
    if len(digits) == 1 or digits[-1] == 5:
        return least
    # The zeros of a whole number such as 120 are digits too.
    return max(least, 10.0 ** min(int(exponent), 0) / 2)


def _is_dilution_series(levels: Floats) -> bool:
    if len(levels) < _SERIES_LEVELS or levels[-1] / levels[0] < _SERIES_SPAN:
        return False
    steps = np.diff(np.log(levels))
    return bool(steps.max() <= _SERIES_UNEVENNESS * steps.min())
