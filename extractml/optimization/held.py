"""The factors that a search does not move: those that are fixed, and covariates."""

import numpy as np

from extractml.arrays import Floats
from extractml.config.optimize import OptimizeSpec
from extractml.errors import InputError, nearest
from extractml.experiment.data import Factor
from extractml.experiment.design_structure import commonest


def held_values(spec: OptimizeSpec, factors: tuple[Factor, ...], x: Floats) -> dict[int, float]:
    """Gives each held factor's value by its column. A covariate that is not fixed gets its typical value."""
    fixed = _fixed_values(spec, {factor.name: factor for factor in factors})
    held = {}
    for column, factor in enumerate(factors):
        if factor.name in fixed:
            held[column] = fixed[factor.name]
        elif factor.covariate:
            held[column] = typical_value(factor, x[:, column])
    return held


def typical_value(factor: Factor, values: Floats) -> float:
    """The median of a factor's values, or the index of its commonest level."""
    if factor.categorical:
        return commonest(values)
    return float(np.median(values))


def _fixed_values(spec: OptimizeSpec, factors: dict[str, Factor]) -> dict[str, float]:
    """Gives the value of each fixed factor, and refuses one outside its bounds."""
    fixed = {name: _fixed_value(factors[name], value) for name, value in spec.fixed.items()}
    for name, (low, high) in spec.bounds.items():
        if name in fixed and not low <= fixed[name] <= high:
            raise InputError(
                f"optimize.fixed.{name}: {fixed[name]:g} lies outside its `bounds`. Change one of them.",
                key=f"optimize.fixed.{name}",
            )
    return fixed


def _fixed_value(factor: Factor, value: float | str) -> float:
    """Gives a numeric factor's value, or the index of a categorical one's level."""
    if not factor.categorical:
        return float(value)
    level = value if isinstance(value, str) else _level_spelled(value, factor.levels)
    if level not in factor.levels:
        raise InputError(
            f"optimize.fixed.{factor.name}: there is no level '{level}'. {nearest(level, factor.levels)}",
            key=f"optimize.fixed.{factor.name}",
        )
    return factor.levels.index(level)


def _level_spelled(number: float, levels: tuple[str, ...]) -> str:
    """Finds the level, such as 0.50, that YAML has made a number of."""
    for level in levels:
        if level.replace(".", "", 1).isdigit() and float(level) == number:
            return level
    return f"{number:g}"
