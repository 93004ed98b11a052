"""GA-BPNN: a genetic algorithm chooses the starting weights, and every individual is trained before it is judged."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from extractml.arrays import Bools, Floats
from extractml.models.network.predictor import Networks
from extractml.models.network.sample import Sample, Topology
from extractml.models.network.stack import Trained
from extractml.models.network.topology_search import measures_of
from extractml.models.network.training import train
from extractml.search import SearchResult, minimize


@dataclass(frozen=True)
class EvolvedNetworks:
    """What the search for one topology's starting weights found."""

    topology: Topology
    fittest: Trained  # the fittest first
    search: SearchResult
    fitness: float  # of the fittest; lower is better
    measures: dict[str, float]  # of the fittest, on the inner test set and on the rows that it was fitted to


def evolve_weights(sample: Sample, topologies: Sequence[Topology], count: int) -> list[EvolvedNetworks]:
    """Searches for each topology's starting weights, on one inner test set, and keeps its `count` fittest networks.

    Returns:
        What was found for each topology, the fittest first.
    """
    tuner = sample.spec.tuner
    rng = sample.problem.rng
    test = sample.hold_out(tuner.test_size, sample.training, rng)
    evolved = []
    for topology in topologies:
        fitness = _Fitness(sample, topology, count, test)
        reach = np.full(topology.architecture.weight_count, tuner.weight_range)
        search = minimize(tuner, fitness, -reach, reach, rng)
        assert fitness.fittest is not None
        measures = {}
        if test.any():  # a table of one or two rows has none to spare
            best = fitness.fittest.take(np.array([0]))
            measures = measures_of(sample, topology, best, fitness.fitted[None], test[None])
        evolved.append(EvolvedNetworks(topology, fitness.fittest, search, fitness.fittest_errors[0], measures))
    return sorted(evolved, key=lambda found: found.fitness)


class _Fitness:
    """The GA's objective: the larger of the maximum errors on the fitted rows and on an inner test set.

    It keeps the `count` fittest networks that it has trained.
    """

    def __init__(self, sample: Sample, topology: Topology, count: int, test: Bools) -> None:
        self.sample = sample
        self.topology = topology
        self.count = count
        self.scaling = sample.scaling(topology.architecture)
        self.fitted = sample.training & ~test
        self.validation = _validation_rows(sample, topology.training, test)
        self.last_generation: dict[bytes, float] = {}  # its elites and copies need no training
        self.fittest: Trained | None = None
        self.fittest_errors: Floats = np.empty(0)

    def __call__(self, population: Floats) -> Floats:
        """Gives the fitness of each individual of (individuals, weights); lower is better."""
        keys = [start.tobytes() for start in population]
        known = self.last_generation
        new = {key: start for key, start in zip(keys, population, strict=True) if key not in known}
        if new:
            errors = self._train(np.array(list(new.values())))
            known.update(zip(new, errors, strict=True))
        self.last_generation = {key: known[key] for key in keys}
        return np.array([known[key] for key in keys])

    def _train(self, starts: Floats) -> Floats:
        """Trains a network from each start, and returns their maximum errors."""
        problem = self.sample.problem
        (trained,) = train([self.sample.job(self.topology, starts, self.fitted, self.validation)])
        outputs = Networks.of(self.topology.architecture, trained.weights).outputs(problem.inputs)
        errors = np.abs(self.scaling.responses(outputs) - problem.training.y).max(axis=1)
        self._keep_fittest(trained, errors)
        return errors

    def _keep_fittest(self, trained: Trained, errors: Floats) -> None:
        if self.fittest is not None:
            trained = Trained.join([self.fittest, trained])
            errors = np.concatenate([self.fittest_errors, errors])
        order = np.argsort(errors, kind="stable")[: self.count]
        self.fittest = trained.take(order)
        self.fittest_errors = errors[order]


def _validation_rows(sample: Sample, training: str, test: Bools) -> Bools:
    """Chooses the rows on which to stop early: the task's own validation rows, or else the inner test set."""
    if not sample.validation_share(training):
        return np.zeros_like(test)
    if sample.training.all():
        # A small table has no rows to spare for a third set.
        return test
    return ~sample.training
