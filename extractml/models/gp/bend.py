"""One smooth, rising curve that warps responses and saturates factors.

It is a hyperbola. Unlike a logarithm or a power, it and its inverse exist everywhere and end in straight lines, so a
prediction far outside the data stays finite.
"""

import numpy as np

from extractml.arrays import Floats


def bend(values: Floats, strength: Floats | float, width: float) -> Floats:
    """Maps each value z to z + s(√(z² + w²) - w), for a strength s in (-1, 1) and a width w.

    The slope is 1 at 0, and turns to 1 ± s over about ± w.
    """
    return values + strength * (np.sqrt(values**2 + width**2) - width)


def bend_slope(values: Floats, strength: Floats, width: float) -> Floats:
    """The derivative of `bend` at these values."""
    return 1 + strength * values / np.sqrt(values**2 + width**2)


def unbend(bent: Floats, strength: Floats, width: float) -> Floats:
    """The inverse of `bend`: the root of the quadratic equation (bent + sw - z)² = s²(z² + w²)."""
    shifted = bent + strength * width
    leading = 1 - strength**2
    return (shifted - strength * np.sqrt(shifted**2 + leading * width**2)) / leading
