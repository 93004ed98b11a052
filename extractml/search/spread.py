"""Evenly spread points, without the second that importing scipy.stats costs."""

import numpy as np

from extractml.arrays import Floats

# Past a dozen dimensions neighbouring steps are so alike that plain random points cover better.
_MOST_DIMENSIONS = 12
# Enough for the golden ratio's iteration to settle to the last digit.
_ITERATIONS = 40


def spread_points(count: int, dimensions: int, rng: np.random.Generator) -> Floats:
    """Spreads (count, dimensions) points over the unit cube, as a randomly shifted Kronecker sequence."""
    if dimensions > _MOST_DIMENSIONS:
        return rng.random((count, dimensions))
    steps = _golden_ratio(dimensions) ** -np.arange(1.0, dimensions + 1)
    shift = rng.random(dimensions)
    return (shift + np.arange(count)[:, None] * steps) % 1


def _golden_ratio(dimensions: int) -> float:
    """Solves x^(d+1) = x + 1 for the generalized golden ratio."""
    ratio = 2.0
    for _ in range(_ITERATIONS):
        ratio = (1 + ratio) ** (1 / (dimensions + 1))
    return ratio
