"""Candidates for the true optimum, at which random surfaces are compared."""

import numpy as np

from extractml.arrays import Floats
from extractml.optimization.landscape import Landscape

# A candidate's move in each factor has its own size between these shares of the range, as factors differ in how well
# they are pinned down.
_SMALLEST_MOVE = 0.01
_LARGEST_MOVE = 0.8
_OTHER_LEVEL_SHARE = 0.3  # of the candidates near the optima, for each categorical factor


def probable_optima(
    landscape: Landscape, optima: Floats, scanned: Floats, rng: np.random.Generator, near_count: int, far_count: int
) -> Floats:
    """Scatters points at many distances around the optima, of which the first is the best.

    It adds some of the `scanned` points, the more promising the more densely.
    """
    region = landscape.region
    unit = region.unit(optima)[rng.integers(len(optima), size=near_count)]
    unit[::2] = region.unit(optima[:1])
    sizes = np.exp(rng.uniform(np.log(_SMALLEST_MOVE), np.log(_LARGEST_MOVE), unit.shape))
    moved = (unit + sizes * rng.standard_normal(unit.shape)).clip(0, 1)
    levels = np.where(rng.random(unit.shape) < _OTHER_LEVEL_SHARE, rng.random(unit.shape), unit)
    near = region.place(np.where(region.categorical, levels, moved))

    ranked = landscape.best_first(scanned)
    picks = np.unique((np.linspace(0, 1, far_count) ** 2 * (len(ranked) - 1)).astype(int))
    return np.unique(np.vstack([near, ranked[picks]]), axis=0)
