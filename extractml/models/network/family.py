"""The `ann` family: each task settles its topology, and then the networks of all tasks train together."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from extractml.arrays import Columns, Ints
from extractml.config.models.network import AnnSpec
from extractml.experiment.data import Data
from extractml.models.model import Failure, Model, Task
from extractml.models.network.keeping import best_networks, cut_short
from extractml.models.network.predictor import Networks
from extractml.models.network.sample import Sample, Topology
from extractml.models.network.space import TopologySpace
from extractml.models.network.stack import Trained, TrainingJob
from extractml.models.network.tables import network_findings, network_tables, tuning_table
from extractml.models.network.topology_search import Scoreboard, evolve, grow, topologies_table, with_size
from extractml.models.network.training import train
from extractml.models.network.weight_search import evolve_weights
from extractml.models.problem import Problem

# The default networks take about a minute on so many.
MOST_ROWS = 250_000
# An lm or br step takes time with the cube of the weights; gdm is bounded by memory only.
MOST_WEIGHTS = {"lm": 5_000, "br": 5_000, "gdm": 1_000_000}
# The weights of all of a task's networks are held together: 160 MB at this limit.
MOST_WEIGHTS_AT_ONCE = 20_000_000
# With fewer settings than this, inner folds leave too little to train on.
_LEAST_SETTINGS_TO_SEARCH = 4
# With the smooth prior the model is an average of this many networks, which steadies it.
_SMOOTH_RESTARTS = 10
# So many settings steady it themselves, and make each network dear.
_MANY_SETTINGS = 10_000
_SMOOTH_RESTARTS_ON_MANY = 2
# Averaged networks take turns among this many draws of the rows on which they stop early.
_MOST_DRAWS = 10
# How many more starts are tried when early stopping has cut every network of a task short.
_SPARE_STARTS = 20


@dataclass
class _NetworkPlan:
    """A task's topology, with the tables of the searches that chose it."""

    sample: Sample
    topology: Topology
    details: bool
    tables: dict[str, Columns] = field(default_factory=dict)

    @property
    def variance(self) -> float:
        """The variance of the training responses, in the units in which the networks are trained."""
        scaling = self.sample.scaling(self.topology.architecture)
        return float(scaling.targets(self.sample.problem.training.y).var())


def fit(spec: AnnSpec, data: Data, tasks: Sequence[Task]) -> list[Model | Failure]:
    """Fits networks to each task's rows, and returns a model or a failure for each."""
    if len(data.y) > MOST_ROWS:
        message = f"ann takes at most {MOST_ROWS:,} rows, not {len(data.y):,}. Use rsm, or fewer rows."
        return [Failure("too-large", message)] * len(tasks)
    # The smooth prior speaks of weights on data in [-1, 1].
    normalization = "minmax" if spec.smooth else spec.normalization
    outcomes = []
    for task in tasks:
        sample = Sample(spec, Problem.of(data, task, normalization))
        outcomes.append(_plan(sample, task.details))

    plans = [outcome for outcome in outcomes if isinstance(outcome, _NetworkPlan)]
    if plans and spec.searches_topology and not spec.tuner.each_size:
        _search_topologies(spec, plans)
    if spec.tuner.target == "weights":
        trained = iter([_train_by_weight_search(plan) for plan in plans])
    else:
        trained = iter(_train_until_learned(plans))

    models: list[Model | Failure] = []
    for outcome in outcomes:
        if isinstance(outcome, Failure):
            models.append(outcome)
        else:
            models.append(_model(outcome, next(trained)))
    return models


def _plan(sample: Sample, details: bool) -> _NetworkPlan | Failure:
    """Gives a task the first topology that the spec allows, or says why it cannot be fitted."""
    space = TopologySpace(sample.spec, sample.inputs.shape[1])
    return _too_large(space) or _too_few_rows(sample) or _NetworkPlan(sample, space.first, details)


def _search_topologies(spec: AnnSpec, plans: list[_NetworkPlan]) -> None:
    """Gives each plan the best topology for its own rows, and the search's tables."""
    boards = [Scoreboard(plan.sample) for plan in plans]
    if spec.tuner.method == "ga" and spec.tuner.target == "topology":
        for plan, board in zip(plans, boards, strict=True):
            plan.tables["convergence"] = evolve(board).convergence()
    else:
        grow(spec, boards)
    for plan, board in zip(plans, boards, strict=True):
        plan.topology = board.best(board.scored)
        plan.tables["topologies"] = board.table()
        plan.tables["tuning"] = tuning_table(plan.topology)


def _too_large(space: TopologySpace) -> Failure | None:
    """Refuses networks that would take too long or too much memory."""
    spec = space.spec
    weights = space.most_weights
    training = min(spec.trainings, key=MOST_WEIGHTS.__getitem__)
    if weights > MOST_WEIGHTS[training]:
        message = (
            f"A network on {space.inputs} inputs would have {weights:,} weights, and the limit for {training} is "
            f"{MOST_WEIGHTS[training]:,}. Lower `hidden`, or use fewer factors or levels."
        )
        return Failure("too-many-weights", message)
    networks = spec.restarts or 1
    if spec.tuner.target == "weights":
        networks = spec.tuner.population
    if networks * weights > MOST_WEIGHTS_AT_ONCE:
        message = (
            f"{networks:,} networks of {weights:,} weights are past the limit of {MOST_WEIGHTS_AT_ONCE:,} weights in "
            "all. Lower `hidden`, `restarts` or the tuner's `population`."
        )
        return Failure("too-many-weights", message)
    return None


def _too_few_rows(sample: Sample) -> Failure | None:
    """Refuses a topology search that has too few settings to hold out."""
    if not sample.spec.searches_topology:
        return None
    free_groups = np.unique(sample.problem.training.groups[sample.problem.free])
    if len(free_groups) >= _LEAST_SETTINGS_TO_SEARCH:
        return None
    message = (
        f"A topology search needs at least {_LEAST_SETTINGS_TO_SEARCH} settings (or groups) to hold out "
        "among its training rows. "
        "Give one value each for `hidden`, `activations`, `wiring` and `training`."
    )
    return Failure("too-few-runs", message)


def _restarts(plan: _NetworkPlan) -> int:
    """How many networks a task trains."""
    if plan.sample.spec.restarts:
        return plan.sample.spec.restarts
    if not plan.sample.is_smooth(plan.topology.training):
        return 1
    if plan.sample.settings > _MANY_SETTINGS:
        return _SMOOTH_RESTARTS_ON_MANY
    return _SMOOTH_RESTARTS


def _train_until_learned(plans: list[_NetworkPlan]) -> list[Trained]:
    """Trains each task's networks, and then spare ones for each task whose networks were all cut short."""
    jobs = [_job(plan) for plan in plans]
    results = train(jobs)
    unlucky = [index for index, trained in enumerate(results) if cut_short(trained, plans[index].variance).all()]
    spare_jobs = [_spare_job(plans[index], jobs[index]) for index in unlucky]
    for index, spares in zip(unlucky, train(spare_jobs), strict=True):
        results[index] = Trained.join([results[index], spares])
    return results


def _spare_job(plan: _NetworkPlan, first: TrainingJob) -> TrainingJob:
    """More starts, on the rows of the first network, so that all are judged alike."""
    starts = plan.sample.starts(plan.topology, _SPARE_STARTS, plan.sample.problem.rng)
    return plan.sample.job(plan.topology, starts, plan.sample.training, first.validation[0])


def _job(plan: _NetworkPlan) -> TrainingJob:
    """Draws the starting weights and the validation rows of a task's networks."""
    sample = plan.sample
    rng = sample.problem.rng
    count = _restarts(plan)
    starts = sample.starts(plan.topology, count, rng)
    # To pick the best network, all must be judged on the same rows.
    draws = min(count, _MOST_DRAWS) if sample.spec.combine == "average" else 1
    validation = np.array([sample.validation_rows(plan.topology.training, sample.training, rng) for _ in range(draws)])
    return sample.job(plan.topology, starts, sample.training, validation[np.arange(count) % draws])


def _train_by_weight_search(plan: _NetworkPlan) -> Trained:
    """Trains by GA-BPNN, and gives the plan the fittest topology and the search's tables."""
    spec = plan.sample.spec
    topologies = [plan.topology]
    if spec.tuner.each_size:
        space = TopologySpace(spec, plan.sample.inputs.shape[1])
        topologies = [with_size(plan.topology, 0, size) for size in space.sizes(0)]
    evolved = evolve_weights(plan.sample, topologies, _restarts(plan))
    best = evolved[0]
    plan.topology = best.topology
    plan.tables |= {"convergence": best.search.convergence(), "tuning": tuning_table(best.topology)}
    if spec.tuner.each_size:
        plan.tables["topologies"] = topologies_table({found.topology: found.measures for found in evolved})
    return best.fittest


def _kept(plan: _NetworkPlan, trained: Trained) -> Ints:
    """Picks the networks that make the predictions: as many as were asked for, or the best."""
    spec = plan.sample.spec
    count = _restarts(plan) if spec.combine == "average" else 1
    if spec.tuner.target == "weights":
        # The weight search puts its fittest networks first.
        return np.arange(len(trained.weights))[:count]
    return best_networks(trained, plan.variance, count)


def _model(plan: _NetworkPlan, trained: Trained) -> Model:
    """Makes a task's model of its trained networks, with tables and findings if it asks for details."""
    sample = plan.sample
    topology = plan.topology
    kept = _kept(plan, trained)
    problem = replace(sample.problem, scaling=sample.scaling(topology.architecture))
    predictor = Networks.of(topology.architecture, trained.weights[kept])
    if not plan.details:
        return problem.model(predictor)
    tables = network_tables(sample, topology, trained, kept) | plan.tables
    return problem.model(predictor, tables, network_findings(sample, topology, trained.take(kept)))
