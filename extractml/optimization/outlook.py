"""What the rows so far leave open: the best conditions, and random surfaces at the points that could beat them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from extractml.arrays import Floats
from extractml.errors import InputError
from extractml.experiment.factor_scale import LINEAR
from extractml.experiment.steps import from_step_counts, round_step
from extractml.optimization.best import PEAKS_APART, distinct
from extractml.optimization.goals import Goals
from extractml.optimization.landscape import Landscape
from extractml.optimization.polish import climb
from extractml.optimization.probable_optima import probable_optima
from extractml.optimization.region import SearchRegion
from extractml.optimization.rounding import rounded, settle

_DRAWS = 320  # from each posterior
_SCAN = 1024  # points all over the region
_PEAKS = 2
_NEAR_THE_OPTIMA = 220  # points
_ALL_OVER = 120
_STEPS_PER_RANGE = 50  # at least, for a factor without a step
_LEAST_TIDY_SHARE = 0.2  # if rounding takes more of the points off an equality, they keep their digits
_WILDEST_DRAW = 3  # ramps past either end: where a transform explodes, one draw must not outweigh all the others
_SLOPE_BELOW_RAMPS = 0.1  # where desirability is 0, nearer to the ramps is still better


@dataclass(frozen=True)
class Outlook:
    """Joint draws of the goals' values at settable points. The models must have a posterior."""

    landscape: Landscape
    points: Floats  # the best conditions, then other candidates, and last those that the caller gave
    candidates: int  # how many are not the caller's
    draws: Floats  # (draws, points, goals)

    @classmethod
    def of(cls, landscape: Landscape, also_at: Floats, rng: np.random.Generator, fewest: int = 0) -> "Outlook":
        """Finds the best conditions, and draws there, around them, at `fewest` more points, and `also_at` some."""
        region = landscape.region
        scanned = region.sample(_SCAN, rng)
        starts = distinct(region, landscape.best_first(scanned), _PEAKS, PEAKS_APART)
        peaks = landscape.best_first(np.array([climb(landscape, start) for start in starts]))
        scattered = probable_optima(landscape, peaks, scanned, rng, _NEAR_THE_OPTIMA + fewest, _ALL_OVER + fewest)
        others = np.unique(rounded(region, _tidy(region, np.vstack([peaks, scattered]))), axis=0)
        settable = np.vstack([settle(landscape, peaks[0], rng), others])
        if not len(settable):
            raise InputError("suggest: no multiples of the factors' `step` meet the ranges and the constraints.")
        best = landscape.best_first(settable)[:1]
        points = np.vstack([best, others, also_at])

        low, high = np.array([(goal.low, goal.high) for goal in landscape.goals.goals]).T
        margin = _WILDEST_DRAW * (high - low)
        draws = landscape.draws(points, _DRAWS, rng, ranking=True).clip(low - margin, high + margin)
        return cls(landscape, points, 1 + len(others), draws)

    @property
    def best(self) -> Floats:
        """The conditions whose predictions best meet the goals."""
        return self.points[0]

    @cached_property
    def utility(self) -> Floats:
        """How good each point is in each draw, (draws, points). One outside the region is never the best."""
        utility = utility_of(self.landscape.goals, self.draws)
        return np.where(self.landscape.region.holds(self.points), utility, utility.min() - 1)

    @property
    def shortfall(self) -> float:
        """How far the best conditions are expected to fall short of the true optimum, on the desirability scale."""
        return float((self.utility.max(axis=1) - self.utility[:, 0]).mean())

    @cached_property
    def optima(self) -> Floats:
        """The best point of each draw."""
        return self.points[self.utility.argmax(axis=1)]


def utility_of(goals: Goals, values: Floats) -> Floats:
    """Desirability. Values that break a hard limit come below 0, the nearer the higher."""
    below_ramps = goals.attainment(values).min(axis=-1, initial=0)
    utility = np.maximum(goals.desirability(values), 0)
    violation = goals.violation(values)
    return np.where(violation > 0, -violation, utility) + _SLOPE_BELOW_RAMPS * below_ramps


def _tidy(region: SearchRegion, x: Floats) -> Floats:
    """Rounds a factor with no `step` to about a hundredth of its range, as nobody can set 63.28173 °C."""
    sizes = np.tile(np.where(region.movable, region.high - region.low, 1), (len(x), 1))
    for column, factor in enumerate(region.factors):
        if factor.scale != LINEAR and region.movable[column]:  # where it spans decades, the low end needs digits
            sizes[:, column] = np.minimum(sizes[:, column], x[:, column])
    grid = round_step(sizes / _STEPS_PER_RANGE)
    if region.tied.any():  # factors with a fixed sum keep it more often on one grid
        grid[:, region.tied] = grid[:, region.tied].min()
    tidied = from_step_counts(np.rint(x / grid), grid).clip(region.low, region.high)
    tidied = np.where(region.movable & (region.steps == 0), tidied, x)
    inside = region.holds(tidied)
    if inside.mean() < _LEAST_TIDY_SHARE:
        return x
    return tidied[inside]
