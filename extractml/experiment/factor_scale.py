"""The scales on which a factor may be modelled: as typed, its logarithm, or its reciprocal."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from extractml.arrays import Floats

LINEAR = "linear"
LOG = "log"
RECIPROCAL = "reciprocal"


def to_scale(scale: str, values: ArrayLike) -> Floats:
    """Puts actual values on a scale. Only a linear one takes 0 or less; the others give NaN there.

    The reciprocal reverses their order.
    """
    values = np.asarray(values, float)
    if scale == LINEAR:
        return values
    positive = np.where(values > 0, values, np.nan)
    if scale == LOG:
        return np.log(positive)
    return 1 / positive


def from_scale(scale: str, values: ArrayLike) -> Floats:
    """Undoes `to_scale`. A reciprocal of 0 or less belongs to no actual value, and gives NaN."""
    if scale == LOG:
        with np.errstate(over="ignore"):
            return np.exp(np.asarray(values, float))
    return to_scale(scale, values)


def written_on_scale(scale: str, name: str) -> str:
    """A factor as an equation shows it: ratio, ln(ratio) or 1/ratio."""
    return {LINEAR: name, LOG: f"ln({name})", RECIPROCAL: f"1/{name}"}[scale]


def settings_on_scales(scales: Sequence[str], x: Floats) -> Floats:
    """Puts each column of the settings `x` on its scale."""
    if all(scale == LINEAR for scale in scales):
        return x
    return np.stack([to_scale(scale, x[..., column]) for column, scale in enumerate(scales)], axis=-1)


def settings_from_scales(scales: Sequence[str], x: Floats) -> Floats:
    """Undoes `settings_on_scales`."""
    if all(scale == LINEAR for scale in scales):
        return x
    return np.stack([from_scale(scale, x[..., column]) for column, scale in enumerate(scales)], axis=-1)
