"""The conditions at which no aim can gain without another losing."""

from dataclasses import replace

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.optimization.best import Best
from extractml.optimization.goals import UNMET
from extractml.optimization.landscape import Landscape
from extractml.optimization.polish import polish
from extractml.optimization.settable import rounded, settle
from extractml.search.spread import spread_points


def pareto_front(landscape: Landscape, best: Best, count: int, rng: np.random.Generator) -> Floats:
    """Up to `count` settable points, spread along the front, with the most desirable first.

    Optima for many weightings of the aims lie on the front exactly; scanned points fill in where it bends inwards.
    """
    region, goals = landscape.region, landscape.goals
    scanned = np.vstack([best.points, best.scanned])
    values, aims = landscape.values(scanned), len(goals.aims)
    weightings = np.vstack([np.eye(aims) + 1e-6, -np.log1p(-spread_points(count, aims, rng))])
    points = [best.points[:1]]
    for number, importances in enumerate(weightings):
        weighted = replace(landscape, goals=replace(goals.with_importances(importances), additive=number < aims))
        start = scanned[weighted.goals.loss(values).argmin()]
        points.append(settle(weighted, polish(weighted, start, region.movable), rng))
    x = np.vstack([*points, rounded(region, scanned)])
    x = x[np.argsort(landscape.loss(x), kind="stable")[: (landscape.loss(x) < UNMET).sum()]]
    attainment = goals.attainment(landscape.values(x))
    front = undominated(attainment.round(9))
    return x[np.sort(front[_spread_out(attainment[front], count)])]


def undominated(gains: Floats) -> Ints:
    """The rows that no other row matches in every column; of equal rows, the first."""
    waiting, front = np.argsort(-gains.sum(axis=1), kind="stable"), []
    while len(waiting):
        front.append(waiting[0])
        waiting = waiting[(gains[waiting] > gains[waiting[0]]).any(axis=1)]
    return np.sort(front)


def _spread_out(gains: Floats, count: int) -> Ints:
    """The first row, the best for each aim, and then whichever is farthest from those chosen."""
    chosen = list(dict.fromkeys([0, *gains.argmax(axis=0).tolist()]))[:count]
    gaps = np.min([np.linalg.norm(gains - gains[index], axis=1) for index in chosen], axis=0)
    while len(chosen) < count and gaps.max() > 1e-3:
        chosen.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, np.linalg.norm(gains - gains[chosen[-1]], axis=1))
    return np.array(chosen)
