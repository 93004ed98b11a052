"""Rounds conditions to what the apparatus can set, and scores them again."""

from itertools import product

import numpy as np

from extractml.arrays import Floats
from extractml.optimization.landscape import Landscape
from extractml.optimization.polish import polish
from extractml.optimization.region import SearchRegion

_MOST_NEIGHBOURS = 2500


def rounded(region: SearchRegion, x: Floats) -> Floats:
    """Those of the points that are still in the region at their nearest settable values."""
    x = _on_grid(region, x, np.zeros(x.shape[1]))
    return x[region.holds(x)]


def settle(landscape: Landscape, point: Floats, rng: np.random.Generator) -> Floats:
    """The best settable point near `point`, as one row; no row if the region has none there."""
    region = landscape.region
    if not region.steps.any():
        return point[None]
    free = region.movable & (region.steps == 0)
    offsets = _offsets(region, rng)
    found: Floats = np.empty((0, len(point)))
    best = np.inf
    for _ in range(50):
        near = _on_grid(region, point[None], offsets)
        inside = near[region.holds(near)]
        if free.any():
            # The factors without a step make up for the rounding of the others.
            nearest = near[np.argsort(np.square((near - point) / region.span).sum(axis=1), kind="stable")[:4]]
            starts = [*nearest, *inside[np.argsort(landscape.loss(inside), kind="stable")[:1]]]
            polished = np.array([polish(landscape, start, free) for start in starts])
            inside = np.vstack([inside, polished[region.holds(polished)]])
        losses = landscape.loss(inside)
        if not len(inside) or losses.min() >= best - 1e-9:
            break
        found, best = inside[np.argsort(losses, kind="stable")[:1]], float(losses.min())
        point = found[0]
    return found


def _offsets(region: SearchRegion, rng: np.random.Generator) -> Floats:
    """Moves of a step or two in every stepped factor."""
    stepped = np.flatnonzero(region.steps)
    reach = next((far for far in (3, 2, 1) if (2 * far + 1) ** len(stepped) <= _MOST_NEIGHBOURS), 0)
    if reach:
        moves = np.array(list(product(range(-reach, reach + 1), repeat=len(stepped))))
    else:
        moves = rng.integers(-1, 2, (_MOST_NEIGHBOURS, len(stepped))) * (
            rng.random((_MOST_NEIGHBOURS, 1)) > rng.random((_MOST_NEIGHBOURS, len(stepped)))
        )
    offsets = np.zeros((len(moves), len(region.steps)))
    offsets[:, stepped] = moves
    return offsets


def _on_grid(region: SearchRegion, x: Floats, offsets: Floats) -> Floats:
    stepped = region.steps > 0
    steps = np.where(stepped, region.steps, 1)
    x = region.onto_planes(np.where(stepped, (np.rint(x / steps) + offsets) * steps, x), region.movable & ~stepped)
    return np.where(region.movable, region.tidy(x), x)
