"""Pan's fruit-fly search (FOA), and its improved form with a shrinking step (IFOA)."""

from collections.abc import Generator
from itertools import count

import numpy as np

from extractml.arrays import Floats
from extractml.config.search import SearchSpec

# A fly at the origin would have an infinite smell.
_LEAST_DISTANCE = 1e-12


def step_factor(spec: SearchSpec, generation: int) -> float:
    """Computes w = w_max·exp(-ln(w_max / w_min)·(g / M)^a) for IFOA; 1 in generation 0, and always for FOA."""
    if spec.method == "foa" or generation == 0:
        return 1.0
    return spec.w_max * (spec.w_min / spec.w_max) ** ((generation / spec.generations) ** spec.a)


def unit_of(smell: Floats, start_smell: float) -> Floats:
    """Maps S = 1 / distance onto [0, 1]: the start is the middle, and half and twice its smell are the ends."""
    return (0.5 + np.log2(smell / start_smell) / 2).clip(0, 1)


def fruit_flies(spec: SearchSpec, dimensions: int, rng: np.random.Generator) -> Generator[Floats, Floats, None]:
    """Yields each generation's flies as points of the unit cube, and is sent their scores.

    Each dimension has its own plane, in which the swarm gathers at the best fly so far and scatters again.
    """
    swarm = np.tile(spec.start, (dimensions, 1))
    start_distance = float(np.hypot(*spec.start))
    best = np.inf
    for generation in count():
        reach = spec.step * step_factor(spec, generation)
        flies = swarm + rng.uniform(-reach, reach, (spec.population, dimensions, 2))
        flies = flies.clip(-spec.flight_range, spec.flight_range)
        distance = np.hypot(flies[..., 0], flies[..., 1]).clip(_LEAST_DISTANCE)
        scores = yield unit_of(1 / distance, 1 / start_distance)
        leader = scores.argmin()
        if scores[leader] < best:
            # A leader past an end of the range is drawn back to it, or small steps could never come inside again.
            inside = distance[leader].clip(start_distance / 2, start_distance * 2)
            swarm = flies[leader] * (inside / distance[leader])[:, None]
            best = scores[leader]
