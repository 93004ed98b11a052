"""Chooses a topology, by growing or by a genetic algorithm, on folds of the training rows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import product

import numpy as np

from extractml.arrays import Bools, Columns, Floats, seed_of
from extractml.config.models.network import AnnSpec
from extractml.models.network.predictor import Networks
from extractml.models.network.sample import Sample, Topology
from extractml.models.network.space import TopologySpace
from extractml.models.network.stack import Trained, TrainingJob
from extractml.models.network.training import train
from extractml.search import SearchResult, minimize
from extractml.stats.folds import deal_folds
from extractml.stats.metrics import metrics

# A GA meets the same individuals again and again; this many are kept decoded.
_MOST_DECODED = 10_000


class Scoreboard:
    """Scores topologies on the same inner folds, and each only once."""

    def __init__(self, sample: Sample) -> None:
        tuner = sample.spec.tuner
        problem = sample.problem
        self.sample = sample
        self.space = TopologySpace(sample.spec, sample.inputs.shape[1])
        self.seed = int(problem.rng.integers(2**62))
        if tuner.folds == 1:
            self.held_out: Bools = sample.hold_out(tuner.test_size, sample.training, problem.rng)[None]
        else:
            self.held_out = sample.padded(deal_folds(problem.training.groups, problem.free, tuner.folds, problem.rng))
        self.fitted = sample.training & ~self.held_out
        self.validation: dict[str, Bools] = {
            training: np.array([sample.validation_rows(training, rows, problem.rng) for rows in self.fitted])
            for training in sample.spec.trainings
        }
        self.scored: dict[Topology, dict[str, float]] = {}

    def scores(self, topologies: Iterable[Topology]) -> list[float]:
        """Gives each topology's held-out MSE."""
        wanted = list(topologies)
        _score_together({self: wanted})
        return [self.scored[topology]["mse"] for topology in wanted]

    def job(self, topology: Topology) -> TrainingJob:
        """Makes the job of training one network for each fold."""
        # Seeded by what it is, so that its score does not depend on when the search came to it.
        rng = np.random.default_rng(seed_of(self.seed, topology.seed_text))
        starts = self.sample.starts(topology, len(self.fitted), rng)
        return self.sample.job(topology, starts, self.fitted, self.validation[topology.training])

    def best(self, topologies: Iterable[Topology]) -> Topology:
        """Picks the topology with the lowest held-out MSE; of equals, the first."""
        rivals = list(topologies)
        return rivals[int(np.argmin(self.scores(rivals)))]

    def table(self) -> Columns:
        """Lists every topology that was scored, the best first."""
        ranked = sorted(self.scored, key=lambda topology: self.scored[topology]["mse"])
        return topologies_table({topology: self.scored[topology] for topology in ranked})


def _score_together(wanted: Mapping[Scoreboard, Sequence[Topology]]) -> None:
    """Scores the topologies that are new to each board. They train as one batch, so like ones share their steps."""
    new = []
    for board, topologies in wanted.items():
        new += [(board, topology) for topology in dict.fromkeys(topologies) if topology not in board.scored]
    results = train([board.job(topology) for board, topology in new])
    for (board, topology), trained in zip(new, results, strict=True):
        board.scored[topology] = measures_of(board.sample, topology, trained, board.fitted, board.held_out)


def measures_of(
    sample: Sample, topology: Topology, trained: Trained, fitted: Bools, held_out: Bools
) -> dict[str, float]:
    """Measures networks on their held-out rows and on their fitted ones, pooled. The masks are (networks, rows)."""
    scaling = sample.scaling(topology.architecture)
    outputs = Networks.of(topology.architecture, trained.weights).outputs(sample.inputs)
    observed = np.broadcast_to(sample.responses, outputs.shape)
    unseen = metrics(observed[held_out], scaling.responses(outputs[held_out]))
    seen = metrics(observed[fitted], scaling.responses(outputs[fitted]))
    return {
        "epochs": round(trained.epochs.mean()),
        "r2": unseen["r2"],
        "mse": unseen["mse"],
        "max_error": unseen["max_error"],
        "train_mse": float(trained.errors[:, 0].mean()) * scaling.y_scale**2,
        "r": unseen["r"],
        "train_r": seen["r"],
        "train_max_error": seen["max_error"],
    }


def topologies_table(scored: dict[Topology, dict[str, float]]) -> Columns:
    """Lists topologies with their measures. They are given in the order of their rank."""
    ranked = list(scored)
    table: Columns = {
        "rank": np.arange(1, len(ranked) + 1),
        "wiring": np.array([topology.architecture.wiring for topology in ranked]),
        "training": np.array([topology.training for topology in ranked]),
        "topology": np.array([str(topology.architecture) for topology in ranked]),
        "functions": np.array([topology.architecture.functions for topology in ranked]),
        "weights": np.array([topology.architecture.weight_count for topology in ranked]),
    }
    for measure in scored[ranked[0]]:
        table[measure] = np.array([scored[topology][measure] for topology in ranked])
    return table


def evolve(board: Scoreboard) -> SearchResult:
    """Scores the topologies that a genetic algorithm proposes. A gene's whole part is its choice."""
    space = board.space
    genes = space.genes
    decode = lru_cache(_MOST_DECODED)(space.decode)

    def objective(population: Floats) -> Floats:
        choices = np.minimum(population.astype(int), genes - 1).tolist()
        return np.array(board.scores(decode(tuple(individual)) for individual in choices))

    return minimize(space.spec.tuner, objective, np.zeros(len(genes)), genes.astype(float), board.sample.problem.rng)


def grow(spec: AnnSpec, boards: Sequence[Scoreboard]) -> None:
    """Grows the layers in turn and then tries their other activations, for each wiring, training and depth.

    Each board has a search of its own. They keep in step only so that their networks train together.
    """
    for wiring, training, depth in product(spec.wiring, spec.trainings, spec.depths):
        leaders = {board: board.space.smallest(wiring, training, depth) for board in boards}
        for layer in range(depth):
            leaders = _grow_layer(spec, leaders, layer)
        for layer in range(depth + 1):
            rivals = {}
            for board, leader in leaders.items():
                names = board.space.activations(depth)[layer]
                rivals[board] = [_with_activation(leader, layer, name) for name in names]
            leaders = _best_of_each(rivals)


def _grow_layer(spec: AnnSpec, leaders: dict[Scoreboard, Topology], layer: int) -> dict[Scoreboard, Topology]:
    """Adds neurons to a hidden layer until `patience` sizes in a row bring no gain, and returns the new leaders."""
    leaders = dict(leaders)
    failures = dict.fromkeys(leaders, 0)
    sizes = next(iter(leaders)).space.sizes(layer)
    for size in sizes[1:]:
        growing = [board for board in leaders if failures[board] < spec.tuner.patience]
        rivals = {board: [leaders[board], with_size(leaders[board], layer, size)] for board in growing}
        for board, winner in _best_of_each(rivals).items():
            if winner == leaders[board]:
                failures[board] += 1
            else:
                failures[board] = 0
            leaders[board] = winner
    return leaders


def _best_of_each(rivals: dict[Scoreboard, list[Topology]]) -> dict[Scoreboard, Topology]:
    _score_together(rivals)
    return {board: board.best(topologies) for board, topologies in rivals.items()}


def with_size(topology: Topology, layer: int, size: int) -> Topology:
    """The same topology, with another number of neurons in one hidden layer."""
    sizes = list(topology.architecture.sizes)
    sizes[1 + layer] = size  # the inputs come first
    return replace(topology, architecture=replace(topology.architecture, sizes=tuple(sizes)))


def _with_activation(topology: Topology, layer: int, activation: str) -> Topology:
    activations = list(topology.architecture.activations)
    activations[layer] = activation
    return replace(topology, architecture=replace(topology.architecture, activations=tuple(activations)))
