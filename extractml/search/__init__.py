"""One interface to the population searches: bounds, a generator, and an objective that scores a whole population."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from extractml.arrays import Columns, Floats
from extractml.config.search import SearchSpec
from extractml.search.fruit_fly import fruit_flies
from extractml.search.genetic import genetic
from extractml.stages import counted

Objective = Callable[[Floats], Floats]  # (candidates, dimensions) -> (candidates,); lower is better

# A method yields each generation as points of the unit cube, and is sent their scores.
_METHODS = {"ga": genetic, "foa": fruit_flies, "ifoa": fruit_flies}


@dataclass(frozen=True)
class SearchResult:
    """The result of a search, and how it got there."""

    point: Floats  # the best that was ever scored
    score: float
    best: Floats  # per generation: the best score so far
    mean: Floats  # per generation: the mean of its finite scores

    def convergence(self) -> Columns:
        """Lists the best and the mean score of each generation."""
        return {"generation": np.arange(1, len(self.best) + 1), "best": self.best, "mean": self.mean}


def minimize(
    spec: SearchSpec, objective: Objective, low: Floats, high: Floats, rng: np.random.Generator
) -> SearchResult:
    """Searches a box for the lowest score, by scoring `population` × `generations` candidates.

    Args:
        spec: The method and its settings.
        objective: Scores a whole population at once. A NaN score counts as the worst.
        low: The lower bound in each dimension.
        high: The upper bound in each dimension.
        rng: The source of all random draws.

    Returns:
        The best point, its score, and the scores of each generation.
    """
    method = _METHODS[spec.method](spec, len(low), rng)
    best = np.empty(spec.generations)
    mean = np.full(spec.generations, np.nan)
    best_point = (low + high) / 2
    best_score = np.inf
    unit_points = next(method)
    for generation in counted("Searching", range(spec.generations)):
        candidates = np.minimum(low + unit_points * (high - low), high)
        scores = np.fmin(objective(candidates), np.inf)  # NaN becomes ∞
        leader = scores.argmin()
        if scores[leader] < best_score:
            best_point = candidates[leader]
            best_score = float(scores[leader])
        best[generation] = best_score
        finite = scores[np.isfinite(scores)]
        if len(finite):
            mean[generation] = finite.sum() / len(finite)
        unit_points = method.send(scores)
    return SearchResult(best_point, best_score, best, mean)
