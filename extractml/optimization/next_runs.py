"""Batch Bayesian optimization: the experiments that are expected to improve most on the best so far."""

from dataclasses import dataclass

import numpy as np

from extractml.arrays import Floats
from extractml.errors import InputError
from extractml.experiment.steps import from_step_counts, round_step
from extractml.optimization.best import PEAKS_APART, distinct
from extractml.optimization.landscape import Landscape
from extractml.optimization.polish import polish
from extractml.optimization.region import SearchRegion
from extractml.optimization.rounding import rounded

MOST_RUNS = 100
_DRAWS = 512  # from each posterior
_SCAN = 8192  # points all over the region, from which the candidates are taken
_CANDIDATES = 600  # few enough to draw jointly
_PEAKS = 3
_AROUND_PEAK = 400  # points scattered around the highest peak
_MOST_KNOWN = 300  # of a large study, only the most promising settings can be the best so far
_MOST_AVOIDED = 5000  # and only so many are checked for repeats
_SAME = 0.02  # settings closer than this share of every factor's range are repeats
_TIE_BREAK = 1e-6  # where nothing is expected to improve, the most promising candidate still wins
_STEPS_PER_RANGE = 50  # at least, for a factor without a step
_WILDEST_DRAW = 3  # ramps past either end: where a transform explodes, one draw must not outweigh all the others


@dataclass(frozen=True)
class NextRuns:
    """A batch of suggested settings."""

    x: Floats
    gain: float  # the expected rise of the best desirability, from the whole batch


def next_runs(landscape: Landscape, pending: Floats, count: int, rng: np.random.Generator) -> NextRuns:
    """Chooses settings one by one, each for the largest expected improvement over the best so far.

    The improvement is E[max(u(x) - best, 0)] over joint draws of the utility u, so the best so far is uncertain too.
    The models must have a posterior. `pending` holds the rows that are planned but not yet measured.
    """
    region = landscape.region
    # A row's covariates were its luck, so settings are compared at the values that are held.
    covariates = [factor.covariate for factor in region.factors]
    finished = np.unique(np.where(covariates, region.low, region.runs), axis=0)
    pending = np.where(covariates, region.low, pending)
    candidates = _candidates(landscape, np.vstack([finished, pending]), count, rng)
    if not len(candidates):
        raise _no_room(0, count)
    known = np.vstack([landscape.best_first(finished)[:_MOST_KNOWN], pending[-_MOST_KNOWN:]])
    known = known[region.holds(known)]
    drawn = _utility(landscape, np.vstack([candidates, known]), rng)  # (draws, points)
    utility = drawn[:, : len(candidates)]
    best = drawn[:, len(candidates) :].max(axis=1) if len(known) else drawn.min(axis=1)
    best_before = best.mean()

    available = np.ones(len(candidates), bool)
    chosen: list[np.intp] = []
    for _ in range(count):
        if not available.any():
            raise _no_room(len(chosen), count)
        improvement = np.maximum(utility - best[:, None], 0).mean(axis=0)
        scores = improvement + _TIE_BREAK * utility.mean(axis=0)
        winner = np.where(available, scores, -np.inf).argmax()
        chosen.append(winner)
        best = np.maximum(best, utility[:, winner])
        available &= region.distances(candidates, candidates[winner]) >= _SAME
    return NextRuns(candidates[chosen], float(best.mean() - best_before))


def _no_room(found: int, count: int) -> InputError:
    return InputError(f"suggest: the ranges, steps, levels and constraints allow only {found} new runs, not {count}.")


def _candidates(landscape: Landscape, taken: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Collects settable points that repeat no row: some promising, and some from all over the region."""
    region = landscape.region
    scanned = region.sample(_SCAN, rng)
    ranked = landscape.best_first(scanned)
    starts = distinct(region, ranked, _PEAKS, PEAKS_APART)
    peaks = np.array([polish(landscape, start, region.movable) for start in starts])
    around_peak = _scatter_around(region, peaks[0], rng)
    promising = ranked[:1000:4]
    avoided = landscape.best_first(taken)[:_MOST_AVOIDED]
    parts = []
    for points, share in ((peaks, 1), (around_peak, 0.3), (promising, 0.3), (scanned, 0.4)):
        settable = rounded(region, _tidy(region, points))
        parts.append(_without_repeats(region, settable, avoided)[: int(share * _CANDIDATES) + count])
    return np.vstack(parts)


def _scatter_around(region: SearchRegion, point: Floats, rng: np.random.Generator) -> Floats:
    """Draws points near and not so near, at the same levels of the categorical factors."""
    directions = rng.normal(size=(_AROUND_PEAK, len(point)))
    radii = rng.uniform(_SAME, PEAKS_APART, (_AROUND_PEAK, 1))
    unit = region.unit(point[None]) + directions * radii * ~region.categorical
    return region.place(unit.clip(0, 1))


def _without_repeats(region: SearchRegion, points: Floats, avoided: Floats) -> Floats:
    """Drops the points that repeat an avoided setting or an earlier point."""
    for setting in avoided:
        if len(points):
            points = points[region.distances(points, setting) >= _SAME]
    _, firsts = np.unique(points, axis=0, return_index=True)
    return points[np.sort(firsts)]


def _tidy(region: SearchRegion, x: Floats) -> Floats:
    """Rounds a factor with no `step` to about a hundredth of its range, as nobody can set 63.28173 °C."""
    grid = round_step(region.span / _STEPS_PER_RANGE)
    tied = np.flatnonzero(region.tied)
    if len(tied):  # factors with a fixed sum keep it more often on one grid
        grid[tied] = grid[tied].min()
    tidied = from_step_counts(np.rint(x / grid), grid).clip(region.low, region.high)
    tidied = np.where(region.movable & (region.steps == 0), tidied, x)
    return np.where(region.holds(tidied)[:, None], tidied, x)


def _utility(landscape: Landscape, x: Floats, rng: np.random.Generator) -> Floats:
    """Desirability under each draw. Points that break a hard limit come below all others, the nearer the higher."""
    goals = landscape.goals
    draws = landscape.draws(x, _DRAWS, rng)
    low, high = np.array([(goal.low, goal.high) for goal in goals.goals]).T
    margin = _WILDEST_DRAW * (high - low)
    draws = draws.clip(low - margin, high + margin)
    violation = goals.violation(draws)
    return np.where(violation > 0, -violation, np.maximum(goals.desirability(draws), 0))
