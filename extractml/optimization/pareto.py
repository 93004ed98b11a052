"""The conditions at which no aim can gain without another losing."""

from dataclasses import replace

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.optimization.best import Best
from extractml.optimization.goals import UNMET, Goals
from extractml.optimization.landscape import Landscape
from extractml.optimization.polish import polish
from extractml.optimization.rounding import rounded, settle


def pareto_front(landscape: Landscape, best: Best, count: int, rng: np.random.Generator) -> Floats:
    """Up to `count` settable points, spread along the front, with the most desirable first.

    The scan gives the front's shape. Each point is then pushed onto it, as far as it goes with no aim losing.
    """
    region, goals = landscape.region, landscape.goals
    values = landscape.values(best.scanned)

    def pushed(towards: Goals, start: Floats) -> Floats:
        steered = replace(landscape, goals=towards)
        settled = settle(steered, polish(steered, start, region.movable), rng)
        return settled if len(settled) and landscape.loss(settled)[0] < UNMET else rounded(region, start[None])

    def front(x: Floats) -> Floats:
        losses = landscape.loss(x)
        x = x[np.argsort(losses, kind="stable")[: (losses < UNMET).sum()]]
        attainment = goals.attainment(landscape.values(x))
        kept = undominated(attainment.round(9))
        return x[np.sort(kept[_spread_out(attainment[kept], count)])]

    ends = [replace(goals.with_importances(alone + 1e-6), additive=True) for alone in np.eye(len(goals.aims))]
    extremes = [pushed(end, best.scanned[end.loss(values).argmin()]) for end in ends]
    rough = front(np.vstack([best.points, *extremes, rounded(region, best.scanned)]))
    return front(np.vstack([pushed(goals.no_worse_than(landscape.values(point[None])[0]), point) for point in rough]))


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
