"""GA-BPNN: a genetic algorithm chooses the starting weights, and every individual is trained before it is judged."""

import numpy as np

from extractml.arrays import Floats
from extractml.models.network.predictor import Networks
from extractml.models.network.sample import Sample, Topology
from extractml.models.network.stack import Trained
from extractml.models.network.training import train
from extractml.search import Found, minimize


def evolve_weights(sample: Sample, topology: Topology, count: int) -> tuple[Trained, Found]:
    """The `count` fittest networks that the search trained, the fittest first.

    The fitness is the larger of the maximum errors on the fitted rows and on an inner test set.
    """
    tuner, rng, architecture = sample.spec.tuner, sample.problem.rng, topology.architecture
    test = sample.draw(tuner.test_size, sample.training, rng)
    watched = np.zeros_like(test)
    if sample.stopping_share(topology.training):
        # A small table has no rows to spare for a third set.
        watched = test if sample.training.all() else ~sample.training
    scaling = sample.scaling(architecture)
    fitness: dict[bytes, float] = {}  # of the last generation, whose elites and copies need no training
    fittest: list[Trained] = []
    records = np.empty(0)

    def objective(population: Floats) -> Floats:
        nonlocal fitness, fittest, records
        new = {start.tobytes(): start for start in population if start.tobytes() not in fitness}
        if new:
            (trained,) = train([sample.job(topology, np.array(list(new.values())), sample.training & ~test, watched)])
            outputs = Networks.of(architecture, trained.weights).outputs(sample.problem.inputs)
            errors = np.abs(scaling.responses(outputs) - sample.problem.training.y).max(axis=1)
            fitness.update(zip(new, errors, strict=True))
            records = np.concatenate([records, errors])
            order = np.argsort(records, kind="stable")[:count]
            fittest, records = [Trained.join([*fittest, trained]).take(order)], records[order]
        fitness = {start.tobytes(): fitness[start.tobytes()] for start in population}
        return np.array([fitness[start.tobytes()] for start in population])

    reach = np.full(architecture.weight_count, tuner.weight_range)
    found = minimize(tuner, objective, -reach, reach, rng)
    return fittest[0], found
