"""Rounds conditions to what the apparatus can set, and scores them again."""

from itertools import product

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.optimization.landscape import Landscape
from extractml.optimization.polish import polish
from extractml.optimization.region import SearchRegion

_MOST_NEIGHBOURS = 2500  # scored in each round
_MOST_ROUNDS = 50
_NEAREST_POLISHED = 4  # polishing is costly
_LEAST_GAIN = 1e-9  # less is rounding error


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
    for _ in range(_MOST_ROUNDS):
        near = _on_grid(region, point[None], offsets)
        inside = near[region.holds(near)]
        if free.any():
            # The factors without a step make up for the rounding of the others.
            distances = np.square((near - point) / region.span).sum(axis=1)
            nearest = near[np.argsort(distances, kind="stable")[:_NEAREST_POLISHED]]
            starts = [*nearest, *landscape.best_first(inside)[:1]]
            polished = np.array([polish(landscape, start, free) for start in starts])
            inside = np.vstack([inside, polished[region.holds(polished)]])
        losses = landscape.loss(inside)
        if not len(inside) or losses.min() >= best - _LEAST_GAIN:
            break
        found = inside[np.argsort(losses, kind="stable")[:1]]
        best = float(losses.min())
        point = found[0]
    return found


def _offsets(region: SearchRegion, rng: np.random.Generator) -> Floats:
    """Gives the moves to a point's neighbours, in steps of each factor."""
    stepped = np.flatnonzero(region.steps)
    moves = _moves(len(stepped), rng)
    offsets = np.zeros((len(moves), len(region.steps)))
    offsets[:, stepped] = moves
    return offsets


def _moves(count: int, rng: np.random.Generator) -> Ints:
    """Lists every move of up to three steps in `count` factors or, of too many, draws moves of one step."""
    for reach in (3, 2, 1):
        if (2 * reach + 1) ** count <= _MOST_NEIGHBOURS:
            return np.array(list(product(range(-reach, reach + 1), repeat=count)))
    moves = rng.integers(-1, 2, (_MOST_NEIGHBOURS, count))
    moved_share = rng.random((_MOST_NEIGHBOURS, 1))
    return moves * (moved_share > rng.random((_MOST_NEIGHBOURS, count)))


def _on_grid(region: SearchRegion, x: Floats, offsets: Floats) -> Floats:
    """Rounds the stepped factors and moves them by `offsets` steps. The others make up each equality."""
    stepped = region.steps > 0
    steps = np.where(stepped, region.steps, 1)
    x = np.where(stepped, (np.rint(x / steps) + offsets) * steps, x)
    x = region.onto_planes(x, region.movable & ~stepped)
    return np.where(region.movable, region.tidy(x), x)
