"""Trains jobs: deals their networks into stacks of bounded size, and runs each stack until all of it has stopped."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.models.network.jacobian import Jacobian
from extractml.models.network.levels import LevelSystem
from extractml.models.network.prior import Prior
from extractml.models.network.stack import Stack, Stop, Trained, TrainingJob
from extractml.models.network.steps import Stepper
from extractml.models.network.systems import DampedSystem, RowSystem, WeightSystem

# A stack's Jacobians would hold about this many numbers if they were written out.
_STACK_NUMBERS = 1 << 20
# A mean squared error past this is on its way to overflow.
_DIVERGED_ERROR = 1e100


def train(jobs: Sequence[TrainingJob]) -> list[Trained]:
    """Trains all jobs, stacking those that are alike, and returns the networks of each."""
    alike = defaultdict(list)
    for index, job in enumerate(jobs):
        kind = (job.architecture, job.schedule, len(job.targets), job.levels)
        alike[kind].append(index)
    results = {}
    for indices in alike.values():
        group = [jobs[index] for index in indices]
        # A step that overflows is refused, and a network that overflows is stopped.
        with np.errstate(all="ignore"):
            trained = Trained.join([_train_stack(stack, group[0]) for stack in _stacks(group)])
        start = 0
        for index, job in zip(indices, group, strict=True):
            end = start + len(job.starts)
            results[index] = trained.take(slice(start, end))
            start = end
    return [results[index] for index in range(len(jobs))]


def _system_for(job: TrainingJob) -> Callable[[Jacobian], DampedSystem]:
    """Chooses the quickest way to the damped step."""
    rows = len(job.targets)
    weights = job.architecture.weight_count
    if job.levels is not None:
        partition = job.levels.partition(job.architecture)
        # Eliminating the levels pays where it at least halves the system.
        if 2 * len(partition.rest) < min(rows, weights):
            return partial(LevelSystem, partition)
    if rows < weights:
        return RowSystem
    return WeightSystem


def _stacks(jobs: list[TrainingJob]) -> Iterator[Stack]:
    """Deals the networks of like jobs, in order, into stacks of bounded size."""
    numbers_per_network = len(jobs[0].targets) * jobs[0].architecture.weight_count
    most_networks = max(_STACK_NUMBERS // numbers_per_network, 1)
    parts: list[Stack] = []
    networks = 0
    for job in jobs:
        for start in range(0, len(job.starts), most_networks):
            part = Stack.of(job, slice(start, start + most_networks))
            if networks + len(part.number) > most_networks:
                yield Stack.join(parts)
                parts = []
                networks = 0
            parts.append(part)
            networks += len(part.number)
    yield Stack.join(parts)


def _train_stack(stack: Stack, job: TrainingJob) -> Trained:
    """Trains a stack until all of it has stopped. `job` gives what its networks have in common."""
    architecture = job.architecture
    prior = Prior.smooth(architecture) if job.schedule.smooth else Prior.plain(architecture)
    stepper = Stepper(architecture, job.schedule, prior, _system_for(job))
    stack.number = np.arange(len(stack.number))
    trained = _blank_record(stack)
    history: list[tuple[Ints, Floats]] = []
    signals = architecture.forward(stack.weights, stack.feed)
    for epoch in range(job.schedule.epochs + 1):
        errors = _mean_squared_errors(stack, signals.outputs)
        history.append((stack.number, errors))
        _keep_best(stack, errors, trained, job, epoch)
        _mark_stopped(stack, errors, job, epoch)
        if stack.stopped.any():
            running = stack.stopped == Stop.RUNNING
            done = stack.number[~running]
            trained.epochs[done] = epoch
            trained.stopped[done] = stack.stopped[~running]
            if not running.any():
                break
            stack = stack.take(running)
            signals = signals.take(running)
        stepper.step(stack, signals, epoch)
    _store_curves(history, trained)
    return trained


def _blank_record(stack: Stack) -> Trained:
    """Makes the record that training fills in."""
    count = len(stack.number)
    return Trained(
        weights=stack.weights.copy(),
        epochs=np.zeros(count, int),
        stopped=np.zeros(count, int),
        kept_epoch=np.zeros(count, int),
        errors=np.full((count, 2), np.nan),
        effective_weights=np.full(count, np.nan),
        fitted_rows=stack.row_counts[:, 0].astype(int),
        curves=np.empty(count, object),
    )


def _mean_squared_errors(stack: Stack, outputs: Floats) -> Floats:
    """Computes (networks, 2): the MSE on the fitted rows, and on the validation rows."""
    squares = (stack.targets - outputs) ** 2
    sums = np.array([np.vecdot(squares, stack.fitted), np.vecdot(squares, stack.validation)])
    return sums.T / stack.row_counts


def _keep_best(stack: Stack, errors: Floats, trained: Trained, job: TrainingJob, epoch: int) -> None:
    """Records the weights that are a network's best so far, and counts the validation failures of the others."""
    has_validation = stack.row_counts[:, 1] > 0
    error = np.where(has_validation, errors[:, 1], errors[:, 0])
    better = error < stack.lowest_error
    if job.schedule.training == "br":
        # Regularization gives up training error on purpose, so its latest weights are its best.
        better |= ~has_validation
    improved = stack.number[better]
    trained.weights[improved] = stack.weights[better]
    trained.errors[improved] = errors[better]
    trained.kept_epoch[improved] = epoch
    trained.effective_weights[improved] = stack.effective_weights[better]
    stack.lowest_error = np.fmin(stack.lowest_error, error)
    stack.validation_failures = np.where(better | ~has_validation, 0, stack.validation_failures + 1)


def _mark_stopped(stack: Stack, errors: Floats, job: TrainingJob, epoch: int) -> None:
    """Stops the networks that are done. Where several reasons hold, the last one here is given."""
    training_error = errors[:, 0]
    if epoch == job.schedule.epochs:
        stack.stopped[stack.stopped == Stop.RUNNING] = Stop.EPOCHS
    stack.stopped[stack.validation_failures >= job.schedule.max_fail] = Stop.VALIDATION
    stack.stopped[training_error <= stack.goal] = Stop.GOAL
    stack.stopped[~(training_error < _DIVERGED_ERROR)] = Stop.DIVERGED  # NaN too


def _store_curves(history: list[tuple[Ints, Floats]], trained: Trained) -> None:
    """Sorts the errors of every epoch into one learning curve per network."""
    numbers = np.concatenate([running for running, _ in history])
    errors = np.concatenate([epoch_errors for _, epoch_errors in history])
    errors = errors[np.argsort(numbers, kind="stable")]
    start = 0
    for number, end in enumerate(np.cumsum(trained.epochs + 1).tolist()):
        trained.curves[number] = errors[start:end]
        start = end
