"""Chooses a topology, by growing or by a genetic algorithm, on folds of the training rows."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np

from extractml.arrays import Bools, Columns, Floats, seed_of
from extractml.models.network.predictor import Networks
from extractml.models.network.sample import Sample, Topology
from extractml.models.network.space import TopologySpace
from extractml.models.network.training import train
from extractml.search import Found, minimize
from extractml.stats.folds import deal_folds
from extractml.stats.metrics import metrics


class Scoreboard:
    """Scores topologies on the same inner folds, and each only once."""

    def __init__(self, sample: Sample) -> None:
        tuner, problem = sample.spec.tuner, sample.problem
        self.sample = sample
        self.seed = int(problem.rng.integers(2**62))
        if tuner.folds == 1:
            self.held_out: Bools = sample.draw(tuner.test_size, sample.training, problem.rng)[None]
        else:
            self.held_out = sample.padded(deal_folds(problem.training.groups, problem.free, tuner.folds, problem.rng))
        self.fitted = sample.training & ~self.held_out
        self.watched: dict[str, Bools] = {
            training: np.array([sample.watch(training, rows, problem.rng) for rows in self.fitted])
            for training in sample.spec.trainings
        }
        self.scored: dict[Topology, dict[str, float]] = {}

    def scores(self, topologies: Iterable[Topology]) -> list[float]:
        """Held-out MSEs. The topologies that are new are trained as one batch."""
        sample, wanted = self.sample, list(topologies)
        new = [topology for topology in dict.fromkeys(wanted) if topology not in self.scored]
        jobs = []
        for topology in new:
            # Seeded by what it is, so that its score does not depend on when the search came to it.
            starts = sample.starts(
                topology, len(self.fitted), np.random.default_rng(seed_of(self.seed, topology.seed_text))
            )
            jobs.append(sample.job(topology, starts, self.fitted, self.watched[topology.training]))
        for topology, trained in zip(new, train(jobs), strict=True):
            outputs = Networks.of(topology.architecture, trained.weights).outputs(sample.inputs)
            scaling = sample.scaling(topology.architecture)
            observed = np.broadcast_to(sample.responses, outputs.shape)[self.held_out]
            measures = metrics(observed, scaling.responses(outputs[self.held_out]))
            self.scored[topology] = {
                "epochs": round(trained.epochs.mean()),
                **{name: measures[name] for name in ("r2", "mse", "max_error")},
                "train_mse": float(trained.errors[:, 0].mean()) * scaling.y_scale**2,
            }
        return [self.scored[topology]["mse"] for topology in wanted]

    def best(self, topologies: Iterable[Topology]) -> Topology:
        rivals = list(topologies)
        return rivals[int(np.argmin(self.scores(rivals)))]

    def table(self) -> Columns:
        ranked = sorted(self.scored, key=lambda topology: self.scored[topology]["mse"])
        return {
            "rank": np.arange(1, len(ranked) + 1),
            "wiring": np.array([topology.architecture.wiring for topology in ranked]),
            "training": np.array([topology.training for topology in ranked]),
            "topology": np.array([str(topology.architecture) for topology in ranked]),
            "functions": np.array(["-".join(topology.architecture.activations) for topology in ranked]),
            "weights": np.array([topology.architecture.weight_count for topology in ranked]),
            **{name: np.array([self.scored[topology][name] for topology in ranked]) for name in self.scored[ranked[0]]},
        }


def evolve(space: TopologySpace, board: Scoreboard) -> Found:
    genes, decode = space.genes, lru_cache(10_000)(space.decode)

    def objective(population: Floats) -> Floats:
        choices = np.minimum(population.astype(int), genes - 1).tolist()
        return np.array(board.scores(decode(tuple(individual)) for individual in choices))

    return minimize(space.spec.tuner, objective, np.zeros(len(genes)), genes.astype(float), board.sample.problem.rng)


def grow(space: TopologySpace, board: Scoreboard) -> None:
    """For each wiring, training and depth: grows the layers in turn, then tries each layer's other activations."""
    for wiring, training, depth in product(space.spec.wiring, space.spec.trainings, space.spec.depths):
        leader = board.best([space.smallest(wiring, training, depth)])
        for layer in range(depth):
            failures = 0
            for size in space.sizes(layer)[1:]:
                larger = _changed(leader, "sizes", layer + 1, size)
                leader = board.best([leader, larger])
                failures = 0 if leader == larger else failures + 1
                if failures == space.spec.tuner.patience:
                    break
        for layer, names in enumerate(space.activations(depth)):
            leader = board.best([_changed(leader, "activations", layer, name) for name in names])


def _changed(topology: Topology, field: str, place: int, value: int | str) -> Topology:
    values = list(getattr(topology.architecture, field))
    values[place] = value
    changes: dict[str, Any] = {field: tuple(values)}
    return replace(topology, architecture=replace(topology.architecture, **changes))
