"""Settings spread evenly over the region, for models that assume no shape."""

import numpy as np

from extractml.arrays import Floats
from extractml.designs.bridge import bridging_row
from extractml.designs.layout import DesignLayout, DesignRequest
from extractml.designs.region import FeasibleRegion
from extractml.designs.space import DesignSpace, level_values
from extractml.errors import InputError

_MOST_RUNS = 500
_RUNS_PER_FACTOR = 10  # the usual rule for a Gaussian process
_CANDIDATES = 4000


def space_filling(request: DesignRequest) -> DesignLayout:
    """Lays out a Latin hypercube or, with constraints or earlier rows, settings that lie far from each other."""
    space = request.space
    spec = request.spec
    generator = request.generator
    count = spec.runs or _RUNS_PER_FACTOR * len(space.factors)
    if count > _MOST_RUNS:
        raise InputError(f"design.runs: a space-filling design has at most {_MOST_RUNS} runs.", key="design.runs")
    region = FeasibleRegion.of(space, spec)
    if not region.constrained and not len(request.existing):
        return DesignLayout(_latin_hypercube(space, count, generator), spec.order)
    middle = region.candidates(level_values(space, spec, 3), generator).mean(axis=0)
    candidates = region.settle(region.sample(middle, _CANDIDATES, generator), middle)
    bridge = bridging_row(request)
    new = _farthest_points(space, candidates, request.existing, count - len(bridge))
    return DesignLayout(np.vstack([new, bridge]), spec.order)


def _latin_hypercube(space: DesignSpace, count: int, generator: np.random.Generator) -> Floats:
    """Each factor takes evenly spaced values from its low to its high, paired for the least discrepancy."""
    from scipy.stats import qmc

    sampler = qmc.LatinHypercube(len(space.factors), scramble=False, optimization="random-cd", rng=generator)
    middles = sampler.random(count)  # of `count` equal intervals
    coded = (2 * middles - 1) * count / max(count - 1, 1)
    for column in space.categorical:
        coded[:, column] = np.floor(middles[:, column] * len(space.factors[column].levels))
    return space.snap(space.exact(coded))


def _farthest_points(space: DesignSpace, candidates: Floats, existing: Floats, count: int) -> Floats:
    """Chooses, again and again, the candidate that is farthest from all rows so far."""
    coded = space.coded(candidates)

    def squared_distance(point: Floats) -> Floats:
        gaps = (coded - space.coded(point[None])) / 2
        gaps[:, space.categorical] = gaps[:, space.categorical] != 0
        return (gaps**2).sum(axis=1)

    nearest = np.full(len(candidates), np.inf)
    for point in existing:
        nearest = np.minimum(nearest, squared_distance(point))
    chosen = []
    for _ in range(count):
        chosen.append(nearest.argmax())
        nearest = np.minimum(nearest, squared_distance(candidates[chosen[-1]]))
        if len(chosen) < count and not nearest.any():
            raise InputError(
                f"design.runs: the region holds only {len(chosen)} new settings in the factors' steps.",
                key="design.runs",
            )
    return candidates[chosen]
