"""The `ann` family: each task settles its topology, and then the networks of all tasks train together."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from extractml.arrays import Columns, Ints
from extractml.config.models.network import AnnSpec
from extractml.experiment.data import Data
from extractml.models.model import Failure, Model, Task
from extractml.models.network.predictor import Networks
from extractml.models.network.sample import Sample, Topology
from extractml.models.network.space import TopologySpace
from extractml.models.network.stack import Trained, TrainingJob
from extractml.models.network.tables import network_findings, network_tables, tuning_table
from extractml.models.network.topology_search import Scoreboard, evolve, grow
from extractml.models.network.training import train
from extractml.models.network.weight_search import evolve_weights
from extractml.models.problem import Problem

# An lm or br step takes time with the cube of the weights; gdm is bounded by memory only.
MOST_WEIGHTS = {"lm": 5_000, "br": 5_000, "gdm": 1_000_000}
MOST_WEIGHTS_AT_ONCE = 20_000_000
_SMOOTH_RESTARTS = 10
# Averaged networks take turns among this many draws of the rows on which they stop early.
_MOST_DRAWS = 10


@dataclass
class _Plan:
    sample: Sample
    topology: Topology
    details: bool
    tables: dict[str, Columns] = field(default_factory=dict)


def fit(spec: AnnSpec, data: Data, tasks: Sequence[Task]) -> list[Model | Failure]:
    # The smooth prior speaks of weights on data in [-1, 1].
    normalization = "minmax" if spec.smooth else spec.normalization
    outcomes = [_plan(Sample(spec, Problem.of(data, task, normalization)), task.details) for task in tasks]
    plans = [plan for plan in outcomes if isinstance(plan, _Plan)]
    trained = map(_evolved, plans) if spec.tuner.target == "weights" else iter(train(list(map(_job, plans))))
    return [plan if isinstance(plan, Failure) else _model(plan, next(trained)) for plan in outcomes]


def _plan(sample: Sample, details: bool) -> _Plan | Failure:
    spec = sample.spec
    space = TopologySpace(spec, sample.inputs.shape[1])
    if refusal := _too_large(space) or _too_few_rows(sample):
        return refusal
    if not spec.searches_topology:
        return _Plan(sample, space.first, details)
    board, tables = Scoreboard(sample), {}
    if spec.tuner.method == "ga" and spec.tuner.target == "topology":
        tables["convergence"] = evolve(space, board).convergence()
    else:
        grow(space, board)
    topology = board.best(board.scored)
    return _Plan(sample, topology, details, tables | {"topologies": board.table(), "tuning": tuning_table(topology)})


def _too_large(space: TopologySpace) -> Failure | None:
    spec, weights = space.spec, space.most_weights
    training = min(spec.trainings, key=MOST_WEIGHTS.__getitem__)
    if weights > MOST_WEIGHTS[training]:
        message = (
            f"A network on {space.inputs} inputs would have {weights:,} weights, and the limit for {training} is "
            f"{MOST_WEIGHTS[training]:,}. Lower `hidden`, or use fewer factors or levels."
        )
        return Failure("too-many-weights", message)
    networks = spec.tuner.population if spec.tuner.target == "weights" else spec.restarts or 1
    if networks * weights > MOST_WEIGHTS_AT_ONCE:
        message = (
            f"{networks:,} networks of {weights:,} weights are past the limit of {MOST_WEIGHTS_AT_ONCE:,} weights in "
            "all. Lower `hidden`, `restarts` or the tuner's `population`."
        )
        return Failure("too-many-weights", message)
    return None


def _too_few_rows(sample: Sample) -> Failure | None:
    if not sample.spec.searches_topology or len(np.unique(sample.problem.training.groups[sample.problem.free])) >= 4:
        return None
    message = (
        "A topology search needs at least 4 settings (or groups) to hold out among its training rows. "
        "Give one value each for `hidden`, `activations`, `wiring` and `training`."
    )
    return Failure("too-few-runs", message)


def _restarts(plan: _Plan) -> int:
    return plan.sample.spec.restarts or (_SMOOTH_RESTARTS if plan.sample.is_smooth(plan.topology.training) else 1)


def _job(plan: _Plan) -> TrainingJob:
    sample, count, rng = plan.sample, _restarts(plan), plan.sample.problem.rng
    starts = sample.starts(plan.topology, count, rng)
    # To pick the best network, all must be judged on the same rows.
    draws = min(count, _MOST_DRAWS) if sample.spec.combine == "average" else 1
    watched = np.array([sample.watch(plan.topology.training, sample.training, rng) for _ in range(draws)])
    return sample.job(plan.topology, starts, sample.training, watched[np.arange(count) % draws])


def _evolved(plan: _Plan) -> Trained:
    trained, found = evolve_weights(plan.sample, plan.topology, _restarts(plan))
    plan.tables |= {"convergence": found.convergence(), "tuning": tuning_table(plan.topology)}
    return trained


def _kept(spec: AnnSpec, trained: Trained) -> Ints:
    if spec.combine == "average":
        return np.arange(len(trained.weights))
    if spec.tuner.target == "weights":
        return np.zeros(1, int)
    fitted, watched = trained.errors.T
    return np.argsort(np.where(np.isnan(watched), fitted, watched), kind="stable")[:1]


def _model(plan: _Plan, trained: Trained) -> Model:
    sample, topology, kept = plan.sample, plan.topology, _kept(plan.sample.spec, trained)
    problem = replace(sample.problem, scaling=sample.scaling(topology.architecture))
    predictor = Networks.of(topology.architecture, trained.weights[kept])
    if not plan.details:
        return problem.model(predictor)
    tables = network_tables(sample, topology, trained, kept) | plan.tables
    return problem.model(predictor, tables, network_findings(sample, topology, trained.take(kept)))
