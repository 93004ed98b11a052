"""Batch Bayesian optimization: the runs that are expected to improve most on the best so far."""

from dataclasses import dataclass

import numpy as np

from extractml.arrays import Floats
from extractml.errors import InputError
from extractml.optimization.best import distinct
from extractml.optimization.landscape import Landscape
from extractml.optimization.polish import polish
from extractml.optimization.rounding import rounded

MOST_RUNS = 100
_DRAWS = 512
_CANDIDATES = 600
_KNOWN = 300  # of a large study, only the most promising runs can be the best so far
_SAME = 0.02  # runs closer than this share of every factor's range are repeats


@dataclass(frozen=True)
class NextRuns:
    x: Floats
    gain: float  # the expected rise of the best desirability, from the whole batch


def next_runs(landscape: Landscape, pending: Floats, count: int, rng: np.random.Generator) -> NextRuns:
    """Greedy noisy expected improvement, on joint draws of each response's posterior. The models must be `gp`s."""
    region = landscape.region
    finished = np.unique(region.runs, axis=0)
    candidates = _candidates(landscape, np.vstack([finished, pending]), count, rng)
    if not len(candidates):
        raise _no_room(0, count)
    known = np.vstack([finished[np.argsort(landscape.loss(finished), kind="stable")[:_KNOWN]], pending[-_KNOWN:]])
    known = known[region.holds(known)]
    utility = _utility(landscape, np.vstack([candidates, known]), rng)  # (draws, points)
    best = utility[:, len(candidates) :].max(axis=1) if len(known) else utility.min(axis=1)
    utility, start = utility[:, : len(candidates)], best.mean()
    open_ = np.ones(len(candidates), bool)
    chosen: list[np.intp] = []
    for _ in range(count):
        if not open_.any():
            raise _no_room(len(chosen), count)
        # Where nothing is expected to improve, the most promising candidate still wins.
        gains = np.maximum(utility - best[:, None], 0).mean(axis=0) + 1e-6 * utility.mean(axis=0)
        chosen.append(np.where(open_, gains, -np.inf).argmax())
        best = np.maximum(best, utility[:, chosen[-1]])
        open_ &= region.distances(candidates, candidates[chosen[-1]]) >= _SAME
    return NextRuns(candidates[chosen], float(best.mean() - start))


def _no_room(found: int, count: int) -> InputError:
    return InputError(f"suggest: the ranges, steps, levels and constraints allow only {found} new runs, not {count}.")


def _candidates(landscape: Landscape, taken: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Settable points that repeat no run: half of them promising, and half all over the region."""
    region = landscape.region
    scanned = region.sample(8192, rng)
    ranked = scanned[np.argsort(landscape.loss(scanned), kind="stable")]
    peaks = np.array([polish(landscape, start, region.movable) for start in distinct(region, ranked, 3, 0.25)])
    around = (
        region.unit(peaks[:1])
        + rng.normal(size=(400, len(region.low))) * rng.uniform(0.02, 0.25, (400, 1)) * ~region.categorical
    )
    parts = []
    for points, share in ((peaks, 1), (region.place(around.clip(0, 1)), 0.3), (ranked[:1000:4], 0.3), (scanned, 0.4)):
        points = rounded(region, _tidy(landscape, points))
        for run in taken[np.argsort(landscape.loss(taken), kind="stable")[:5000]]:
            points = points[region.distances(points, run) >= _SAME] if len(points) else points
        parts.append(
            points[np.sort(np.unique(points, axis=0, return_index=True)[1])][: int(share * _CANDIDATES) + count]
        )
    return np.vstack(parts)


def _tidy(landscape: Landscape, x: Floats) -> Floats:
    """Nobody can set 63.28173 °C. A factor with no `step` is rounded to about a hundredth of its range."""
    region = landscape.region
    grid = 10.0 ** np.floor(np.log10(region.span / 50))
    if len(tied := np.flatnonzero(np.abs(region.planes).sum(axis=0))):
        grid[tied] = grid[tied].min()
    tidied = ((np.rint(x / grid) * grid).round(12) + 0.0).clip(region.low, region.high)
    tidied = np.where(region.movable & (region.steps == 0), tidied, x)
    return np.where(region.holds(tidied)[:, None], tidied, x)


def _utility(landscape: Landscape, x: Floats, rng: np.random.Generator) -> Floats:
    """Desirability under each draw. Points that break a hard limit come below all others, the nearer the higher."""
    goals = landscape.goals
    draws = np.tile(landscape.values(x), (_DRAWS, 1, 1))
    for index, goal in enumerate(goals.goals):
        if model := landscape.models.get(goal.name):
            draws[..., index] = model.sample(x, _DRAWS, rng)
    # A draw can be wild where a transform explodes, and must not outweigh all the others.
    low, high = np.array([(goal.low, goal.high) for goal in goals.goals]).T
    draws = draws.clip(low - 3 * (high - low), high + 3 * (high - low))
    violation = goals.violation(draws)
    return np.where(violation > 0, -violation, np.maximum(goals.desirability(draws), 0))
