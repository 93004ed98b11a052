"""Evenly spread points, without the second that importing scipy.stats costs."""

import numpy as np

from extractml.arrays import Floats


def spread_points(count: int, dimensions: int, rng: np.random.Generator) -> Floats:
    """A randomly shifted Kronecker sequence in the unit cube, on the generalized golden ratio (x^(d+1) = x + 1)."""
    ratio = 2.0
    for _ in range(40):
        ratio = (1 + ratio) ** (1 / (dimensions + 1))
    # Past a dozen dimensions neighbouring steps are so alike that plain random points cover better.
    if dimensions > 12:
        return rng.random((count, dimensions))
    return (rng.random(dimensions) + np.arange(count)[:, None] * ratio ** -np.arange(1.0, dimensions + 1)) % 1
