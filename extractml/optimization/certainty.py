"""How sure the optimum is. Many surfaces that the rows allow are drawn, and each has a best point of its own."""

from dataclasses import dataclass

import numpy as np

from extractml.arrays import Floats
from extractml.experiment.data import settings_of
from extractml.experiment.dataset import Dataset
from extractml.optimization.best import Best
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
        best_row = _best_row(drawn, dataset)
        covariates = [factor.covariate for factor in region.factors]
        rival = np.where(covariates, region.low, dataset.x[best_row or 0])
        optima = np.vstack([best.exact, best.points])
        probable = probable_optima(drawn, optima, best.scanned, rng, _NEAR_THE_OPTIMA, _ALL_OVER)
        # Of equally good candidates the first wins, so a tie goes to the recommended point.
        candidates = np.vstack([x, best.exact, probable])
        losses = drawn.goals.loss(drawn.draws(np.vstack([candidates, rival]), _DRAWS, rng, ranking=True))
        winners = candidates[losses[:, :-1].argmin(axis=1)]

        tail = (1 - COVERAGE) / 2
        low = np.minimum(np.quantile(winners, tail, axis=0, method="lower"), x[0])
        high = np.maximum(np.quantile(winners, 1 - tail, axis=0, method="higher"), x[0])
        low, high = np.where(region.movable, region.tidy(np.array([low, high])), np.nan)
        level_chances: dict[int, Floats] = {}
        for column in np.flatnonzero(region.categorical & (region.high > region.low)).tolist():
            wins = np.bincount(winners[:, column].astype(int), minlength=len(region.factors[column].levels))
            level_chances[column] = wins / _DRAWS

        if best_row is None:
            return cls(low, high, level_chances, None, np.full(len(x), np.nan))
        beats = (losses[:, : len(x)] < losses[:, -1:]).mean(axis=0)
        beats = np.where(region.distances(x, rival) < _SAME_SETTING, np.nan, beats)
        return cls(low, high, level_chances, int(dataset.rows[best_row]), beats)


def _best_row(landscape: Landscape, dataset: Dataset) -> int | None:
    """Finds the first position of the setting whose measured means best meet the goals.

    Rows that the user's bounds and constraints rule out count only if all are ruled out.
    """
    region = landscape.region
    frame = dataset.frame()[[goal.name for goal in landscape.goals.goals]]
    means = frame.groupby(settings_of(dataset.x)).transform("mean").to_numpy()
    eligible = ~np.isnan(means).any(axis=1)
    if not eligible.any():
        return None
    allowed = region.holds(np.where(region.low == region.high, region.low, dataset.x))
    for column, factor in enumerate(region.factors):
        if not factor.covariate and region.low[column] == region.high[column]:
            allowed &= dataset.x[:, column] == region.low[column]
    if (eligible & allowed).any():
        eligible &= allowed
    return int(np.flatnonzero(eligible)[landscape.goals.loss(means[eligible]).argmin()])
