"""How sure the optimum is. Many surfaces that the rows allow are drawn, and each has a best point of its own."""

from dataclasses import dataclass

import numpy as np

from extractml.arrays import Floats
from extractml.experiment.dataset import Dataset
from extractml.optimization.best import Best
from extractml.optimization.best_run import BestRun
from extractml.optimization.error_correlation import correlated_errors
from extractml.optimization.landscape import Landscape
from extractml.optimization.probable_optima import probable_optima

COVERAGE = 0.9  # how often a factor's range should hold its true best value
_DRAWS = 400
_NEAR_THE_OPTIMA = 350  # candidates
_ALL_OVER = 250
_SAME_SETTING = 1e-3  # of every factor's range


@dataclass(frozen=True)
class Certainty:
    """Where the true best conditions probably lie, and whether the recommended ones beat the best row."""

    low: Floats  # for each factor; NaN if it is categorical or held
    high: Floats
    level_chances: dict[int, Floats]  # by a categorical factor's column: the probability that each level is the best
    best_row: int | None  # the first table row of the best setting so far; None if no row has every response
    beats_best_row: Floats  # for each recommended point; NaN at that row's own setting

    @classmethod
    def of(cls, drawn: Landscape, dataset: Dataset, best: Best, x: Floats, rng: np.random.Generator) -> "Certainty":
        """Finds the best point of each drawn surface.

        Args:
            drawn: The region and the goals, with models that can be drawn from.
            dataset: The study's rows.
            best: What the search found.
            x: The recommended points.
            rng: Decides the candidates and the draws.
        """
        region = drawn.region
        best_run = BestRun.of(region, drawn.goals, dataset)
        covariates = [factor.covariate for factor in region.factors]
        rival = np.where(covariates, region.low, best_run.x)
        optima = np.vstack([best.exact, best.points])
        probable = probable_optima(drawn, optima, best.scanned, rng, _NEAR_THE_OPTIMA, _ALL_OVER)
        # Of equally good candidates the first wins, so a tie goes to the recommended point.
        candidates = np.vstack([x, best.exact, probable])
        draws = drawn.draws(np.vstack([candidates, rival]), _DRAWS, rng, ranking=True)
        winners = candidates[drawn.goals.loss(draws[:, :-1]).argmin(axis=1)]

        low, high = np.where(region.movable, region.tidy(probable_range(winners, x[0])), np.nan)
        level_chances: dict[int, Floats] = {}
        for column in np.flatnonzero(region.categorical & (region.high > region.low)).tolist():
            wins = np.bincount(winners[:, column].astype(int), minlength=len(region.factors[column].levels))
            level_chances[column] = wins / _DRAWS

        if np.isnan([best_run.means[response] for response in drawn.models]).any():
            return cls(low, high, level_chances, None, np.full(len(x), np.nan))
        beats = _chances_to_beat(drawn, dataset, draws[:, : len(x)], draws[:, -1:], rng)
        beats = np.where(region.distances(x, rival) < _SAME_SETTING, np.nan, beats)
        return cls(low, high, level_chances, best_run.row, beats)


def probable_range(optima: Floats, best: Floats) -> Floats:
    """Between which values each factor's true best probably lies, (2, factors), from the drawn surfaces' `optima`."""
    tail = (1 - COVERAGE) / 2
    low = np.quantile(optima, tail, axis=0, method="lower")
    high = np.quantile(optima, 1 - tail, axis=0, method="higher")
    return np.array([np.minimum(low, best), np.maximum(high, best)])


def _chances_to_beat(
    drawn: Landscape, dataset: Dataset, at_points: Floats, at_rival: Floats, rng: np.random.Generator
) -> Floats:
    """Gives each point's chance to beat a rival, from draws of the goals' values, (draws, points, goals).

    The responses were drawn apart. A Gaussian copula joins them: each one's draws are put in such an order that its
    gains over the rival rank as correlated errors do.
    """
    errors = correlated_errors(drawn.models, dataset, len(at_points), rng)
    ranks = dict(zip(drawn.models, errors.argsort(axis=0).argsort(axis=0).T, strict=True))
    pairs = np.stack(np.broadcast_arrays(at_points, at_rival))
    for index, goal in enumerate(drawn.goals.goals):
        if goal.name in ranks:
            values = pairs[..., index]
            order = (values[0] - values[1]).argsort(axis=0)[ranks[goal.name]]
            pairs[..., index] = np.take_along_axis(values, order[None], axis=1)
    losses = drawn.goals.loss(pairs)
    return (losses[0] < losses[1]).mean(axis=0)
