"""One smooth, rising curve that bends both responses and factors.

It is a hyperbola. Unlike a logarithm or a power, it and its inverse exist everywhere and end in straight lines, so a
prediction far outside the runs stays finite.
"""

import numpy as np

from extractml.arrays import Floats


def bend(values: Floats, strength: Floats | float, width: float) -> Floats:
    """Has slope 1 at 0, which turns to 1 ± `strength` over about ± `width`. The strength lies in (-1, 1)."""
    return values + strength * (np.sqrt(values**2 + width**2) - width)


def bend_slope(values: Floats, strength: Floats, width: float) -> Floats:
    return 1 + strength * values / np.sqrt(values**2 + width**2)


def unbend(bent: Floats, strength: Floats, width: float) -> Floats:
    shifted, squeeze = bent + strength * width, 1 - strength**2
    return (shifted - strength * np.sqrt(shifted**2 + squeeze * width**2)) / squeeze
