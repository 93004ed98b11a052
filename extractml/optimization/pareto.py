"""The conditions at which no aim can gain without another losing."""

from dataclasses import replace

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.optimization.best import Best
from extractml.optimization.goals import Goals, rank_within_limits
from extractml.optimization.landscape import Landscape
from extractml.optimization.polish import polish
from extractml.optimization.rounding import rounded, settle
from extractml.stages import counted

_TIE_BREAK = 1e-6  # the importance of the other aims, in choosing where to start for one aim's end of the front
_TOLERANCE = 1e-9  # of a push; with many aims, a finer one spends most of its steps on rounding errors
_SAME = 1e-3  # in ramps: closer points offer the same trade-off


def pareto_front(landscape: Landscape, best: Best, count: int, rng: np.random.Generator) -> Floats:
    """Finds up to `count` settable points, spread along the front, with the most desirable first.

    The scan gives the front's shape. Each point is then pushed onto it, as far as it goes with no aim losing.
    """
    goals = landscape.goals
    scanned_values = landscape.values(best.scanned)
    extremes = []
    for aim, one_aim in zip(counted("Finding each goal's best", goals.aims), np.eye(len(goals.aims)), strict=True):
        lopsided = replace(goals.with_importances(one_aim + _TIE_BREAK), additive=True)
        start = best.scanned[lopsided.loss(scanned_values).argmin()]
        extremes.append(_push(landscape, _alone(goals, aim), start, rng))
    rough = _front(landscape, np.vstack([best.points, *extremes, rounded(landscape.region, best.scanned)]), count)
    pushed = []
    for point in counted("Tracing the trade-offs", rough):
        no_aim_loses = goals.no_worse_than(landscape.values(point[None])[0])
        pushed.append(_push(landscape, no_aim_loses, point, rng))
    return _front(landscape, np.vstack(pushed), count)


def _alone(goals: Goals, aim: int) -> Goals:
    """One aim, within all the hard limits. The other aims need no predictions, and get their turn in the last push."""
    limits = [
        replace(goal, direction="none") for index, goal in enumerate(goals.goals) if goal.limited and index != aim
    ]
    return Goals((replace(goals.goals[aim], importance=1), *limits), additive=True)


def _push(landscape: Landscape, towards: Goals, start: Floats, rng: np.random.Generator) -> Floats:
    """Improves a point for other goals, and gives it as one row. It stays if it would break the study's limits."""
    steered = replace(landscape, goals=towards)
    settled = settle(steered, polish(steered, start, landscape.region.movable, _TOLERANCE), rng)
    if len(settled) and landscape.meets_limits(settled[0]):
        return settled
    return rounded(landscape.region, start[None])


def _front(landscape: Landscape, x: Floats, count: int) -> Floats:
    """Picks up to `count` undominated points that meet the hard limits, with the most desirable first."""
    x = x[rank_within_limits(landscape.loss(x))]
    attainment = landscape.goals.attainment(landscape.values(x))
    kept = undominated(attainment.round(9))
    return x[np.sort(kept[_spread_out(attainment[kept], count)])]


def undominated(gains: Floats) -> Ints:
    """The rows that no other row matches in every column; of equal rows, the first."""
    waiting = np.argsort(-gains.sum(axis=1), kind="stable")
    front = []
    while len(waiting):
        front.append(waiting[0])
        waiting = waiting[(gains[waiting] > gains[waiting[0]]).any(axis=1)]
    return np.sort(front)


def _spread_out(gains: Floats, count: int) -> Ints:
    """The first row, the best for each aim, and then whichever is farthest from those chosen."""
    chosen = list(dict.fromkeys([0, *gains.argmax(axis=0).tolist()]))[:count]
    gaps = np.min([np.linalg.norm(gains - gains[index], axis=1) for index in chosen], axis=0)
    while len(chosen) < count and gaps.max() > _SAME:
        chosen.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, np.linalg.norm(gains - gains[chosen[-1]], axis=1))
    return np.array(chosen)
