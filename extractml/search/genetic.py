"""A real-coded genetic algorithm on the unit cube."""

from collections.abc import Generator
from itertools import count

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.config.search import SearchSpec

# Children may lie this far beyond their parents (BLX-α), or blending would shrink the population to a point.
_REACH = 0.5
# A mutation's standard deviation has a part that fades over the generations, to explore first, and one that stays.
_FADING_SPREAD = 0.3
_LASTING_SPREAD = 0.01


def genetic(spec: SearchSpec, dimensions: int, rng: np.random.Generator) -> Generator[Floats, Floats, None]:
    """Yields each generation as points of the unit cube, and is sent their scores."""
    population = rng.random((spec.population, dimensions))
    children = spec.population - spec.elites
    for generation in count():
        scores = yield population
        parents = population[_select(spec, scores, 2 * children, rng)]
        offspring = _cross(spec, parents[:children], parents[children:], rng)
        offspring += _mutations(spec, generation, offspring.shape, rng)
        elites = population[np.argsort(scores, kind="stable")[: spec.elites]]
        population = np.concatenate([elites, offspring.clip(0, 1)])


def _cross(spec: SearchSpec, mothers: Floats, fathers: Floats, rng: np.random.Generator) -> Floats:
    """Makes a child of each pair: a blend of the two or, without crossover, a copy of the mother."""
    crossed = rng.random((len(mothers), 1)) < spec.crossover
    blend = rng.uniform(-_REACH, 1 + _REACH, mothers.shape)
    return mothers + crossed * blend * (fathers - mothers)


def _mutations(spec: SearchSpec, generation: int, shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
    """Draws a normal change for each gene that mutates, and 0 for the others."""
    spread = _FADING_SPREAD * (1 - generation / spec.generations) + _LASTING_SPREAD
    mutates = rng.random(shape) < spec.mutation
    return mutates * rng.normal(0, spread, shape)


def _select(spec: SearchSpec, scores: Floats, parents: int, rng: np.random.Generator) -> Ints:
    """Chooses the parents' places in the population, by tournament or by roulette wheel."""
    if spec.selection == "tournament":
        rivals = rng.integers(len(scores), size=(parents, spec.tournament_size))
        return rivals[np.arange(parents), scores[rivals].argmin(axis=1)]
    # The wheel's slots go by 1/√rank, as in MATLAB, so that the objective's scale and sign do not matter.
    ranks = 1 + np.searchsorted(np.sort(scores), scores)
    wheel = np.cumsum(1 / np.sqrt(ranks))
    return np.searchsorted(wheel, rng.random(parents) * wheel[-1])
