"""One interface to the population searches: bounds, a generator, and an objective that scores a whole population."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from extractml.arrays import Columns, Floats
from extractml.config.search import SearchSpec
from extractml.search.fruit_fly import fruit_flies
from extractml.search.genetic import genetic

Objective = Callable[[Floats], Floats]  # (candidates, dimensions) -> (candidates,); lower is better

# A method yields each generation as points of the unit cube, and is sent their scores.
_METHODS = {"ga": genetic, "foa": fruit_flies, "ifoa": fruit_flies}


@dataclass(frozen=True)
class Found:
    point: Floats  # the best that was ever scored
    score: float
    best: Floats  # per generation: the best score so far
    mean: Floats  # per generation: the mean of its finite scores

    def convergence(self) -> Columns:
        return {"generation": np.arange(1, len(self.best) + 1), "best": self.best, "mean": self.mean}


def minimize(spec: SearchSpec, objective: Objective, low: Floats, high: Floats, rng: np.random.Generator) -> Found:
    """Scores `population` × `generations` candidates inside the bounds. A NaN score counts as the worst."""
    method = _METHODS[spec.method](spec, len(low), rng)
    best, mean = np.empty(spec.generations), np.empty(spec.generations)
    point, score = (low + high) / 2, np.inf
    unit = next(method)
    for generation in range(spec.generations):
        candidates = np.minimum(low + unit * (high - low), high)
        scores = np.fmin(objective(candidates), np.inf)
        leader = scores.argmin()
        if scores[leader] < score:
            point, score = candidates[leader], float(scores[leader])
        finite = scores[np.isfinite(scores)]
        best[generation], mean[generation] = score, finite.sum() / len(finite) if len(finite) else np.nan
        unit = method.send(scores)
    return Found(point, score, best, mean)
