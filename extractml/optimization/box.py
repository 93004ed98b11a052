"""Each factor's lowest and highest value in a search."""

import numpy as np

from extractml.arrays import Floats
from extractml.config.study import Config
from extractml.errors import InputError
from extractml.experiment.data import Factor
from extractml.experiment.design_structure import blend_columns, coding
from extractml.experiment.factor_scale import LINEAR


def box_ends(
    config: Config, factors: tuple[Factor, ...], box: tuple[Floats, Floats], held: dict[int, float], limits: Floats
) -> tuple[Floats, Floats]:
    """Changes a box by the user's bounds, the held values and the physical limits."""
    low, high = box
    for column, factor in enumerate(factors):
        if factor.name in config.optimize.bounds:
            low[column], high[column] = config.optimize.bounds[factor.name]
        if column in held:
            low[column] = high[column] = held[column]
    low = np.maximum(low, limits[0])
    high = np.minimum(high, limits[1])
    for factor, lowest, highest in zip(factors, low, high, strict=True):
        if lowest > highest:
            raise InputError(f"optimize: {factor.name} would have to lie past its limits.", key="optimize")
        if factor.scale != LINEAR and lowest <= 0:
            raise InputError(
                f"optimize: {factor.name} is modelled on a {factor.scale} scale, so it must stay above 0. "
                "Change its `bounds` or `fixed`, or give it `scale: linear`.",
                key="optimize",
            )
    return low, high


def box_of(config: Config, factors: tuple[Factor, ...], x: Floats, kind: str) -> tuple[Floats, Floats]:
    """Gives each factor's low and high in a kind of region, before the user's bounds."""
    low = x.min(axis=0)
    high = x.max(axis=0)
    if kind == "explored":
        return low, high
    box_low, box_high = coding(factors, x)
    for column, factor in enumerate(factors):
        if config.is_adaptive and factor.name in config.components and factor.low is None:
            box_low[column] = 0
            box_high[column] = config.mixture_total
    if kind == "range":
        box_low = np.minimum(low, box_low)
        box_high = np.maximum(high, box_high)
    categorical = [factor.categorical for factor in factors]
    return np.where(categorical, low, box_low), np.where(categorical, high, box_high)


def physical_limits(config: Config, factors: tuple[Factor, ...], x: Floats) -> Floats:
    """Gives the factors' `limits` as (2, factors). No component of a blend can be negative."""
    limits = np.array([factor.limits or (-np.inf, np.inf) for factor in config.factors.values()], float).T
    blend = blend_columns(factors, x)
    limits[0, blend] = limits[0, blend].clip(0)
    return limits
