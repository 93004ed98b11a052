"""A real-coded genetic algorithm on the unit cube."""

from collections.abc import Generator
from itertools import count

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.config.search import SearchSpec

# Children may lie this far beyond their parents (BLX-α), or blending would shrink the population to a point.
_REACH = 0.5


def genetic(spec: SearchSpec, dimensions: int, rng: np.random.Generator) -> Generator[Floats, Floats, None]:
    population = rng.random((spec.population, dimensions))
    children = spec.population - spec.elites
    shape = (children, dimensions)
    for generation in count():
        scores = yield population
        mothers, fathers = population[_select(spec, scores, 2 * children, rng)].reshape(2, *shape)
        crossed = rng.random((children, 1)) < spec.crossover
        offspring = mothers + crossed * rng.uniform(-_REACH, 1 + _REACH, shape) * (fathers - mothers)
        spread = 0.3 * (1 - generation / spec.generations) + 0.01
        offspring += (rng.random(shape) < spec.mutation) * rng.normal(0, spread, shape)
        elites = population[np.argsort(scores, kind="stable")[: spec.elites]]
        population = np.concatenate([elites, offspring.clip(0, 1)])


def _select(spec: SearchSpec, scores: Floats, parents: int, rng: np.random.Generator) -> Ints:
    if spec.selection == "tournament":
        rivals = rng.integers(len(scores), size=(parents, spec.tournament_size))
        return rivals[np.arange(parents), scores[rivals].argmin(axis=1)]
    # The wheel's slots go by 1/√rank, as in MATLAB, so that the objective's scale and sign do not matter.
    wheel = np.cumsum(1 / np.sqrt(1 + np.searchsorted(np.sort(scores), scores)))
    return np.searchsorted(wheel, rng.random(parents) * wheel[-1])
