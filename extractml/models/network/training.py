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
_MANY_NETWORKS, _SMALL_SYSTEM = 64, 64


def train(jobs: Sequence[TrainingJob]) -> list[Trained]:
    """The trained networks of each job."""
    alike = defaultdict(list)
    for index, job in enumerate(jobs):
        alike[job.architecture, job.schedule, len(job.targets), job.levels, _has_many(job)].append(index)
    results = {}
    for indices in alike.values():
        group = [jobs[index] for index in indices]
        # A step that overflows is refused, and a network that overflows is stopped.
        with np.errstate(all="ignore"):
            trained = Trained.join([_run(stack, group[0]) for stack in _stacks(group)])
        start = 0
        for index, job in zip(indices, group, strict=True):
            results[index] = trained.take(slice(start, start := start + len(job.starts)))
    return [results[index] for index in range(len(jobs))]


def _has_many(job: TrainingJob) -> bool:
    """Asked of the job and not of its stack, so that its arithmetic does not depend on other jobs."""
    return len(job.starts) >= _MANY_NETWORKS and min(len(job.targets), job.architecture.weight_count) <= _SMALL_SYSTEM


def system_for(job: TrainingJob) -> Callable[[Jacobian], DampedSystem]:
    """The quickest way to the step."""
    architecture, rows = job.architecture, len(job.targets)
    if job.levels is not None:
        split = job.levels.split(architecture)
        if 2 * len(split.rest) < min(rows, architecture.weight_count):
            return partial(LevelSystem, split)
    return partial(RowSystem if rows < architecture.weight_count else WeightSystem, many=_has_many(job))


def _stacks(jobs: list[TrainingJob]) -> Iterator[Stack]:
    height = max(_STACK_NUMBERS // (len(jobs[0].targets) * jobs[0].architecture.weight_count), 1)
    parts: list[Stack] = []
    for job in jobs:
        for start in range(0, len(job.starts), height):
            part = Stack.of(job, slice(start, start + height))
            if sum(len(other.number) for other in [*parts, part]) > height:
                yield Stack.join(parts)
                parts = []
            parts.append(part)
    yield Stack.join(parts)


def _run(stack: Stack, job: TrainingJob) -> Trained:
    """`job` gives what all networks of the stack have in common."""
    architecture, schedule, count = job.architecture, job.schedule, len(stack.number)
    prior = Prior.smooth(architecture) if schedule.smooth else Prior.plain(architecture)
    stepper = Stepper(architecture, schedule, prior, system_for(job))
    stack.number = np.arange(count)
    trained = Trained(
        weights=stack.weights.copy(),
        epochs=np.zeros(count, int),
        stopped=np.zeros(count, int),
        kept_epoch=np.zeros(count, int),
        errors=np.full((count, 2), np.nan),
        effective_weights=np.full(count, np.nan),
        fitted_rows=stack.rows[:, 0].astype(int),
        curves=np.empty(count, object),
    )
    history: list[tuple[Ints, Floats]] = []
    signals = architecture.forward(stack.weights, stack.feed)
    for epoch in range(schedule.epochs + 1):
        squares = (stack.targets - signals.outputs) ** 2
        errors = np.array([np.vecdot(squares, stack.fitted), np.vecdot(squares, stack.watched)]).T / stack.rows
        history.append((stack.number, errors))
        _judge(stack, errors, trained, job, epoch)
        if stack.stopped.any():
            running = stack.stopped == Stop.RUNNING
            done = stack.number[~running]
            trained.epochs[done], trained.stopped[done] = epoch, stack.stopped[~running]
            if not running.any():
                break
            stack, signals = stack.take(running), signals.take(running)
        stepper.step(stack, signals, epoch)
    _store_curves(history, trained)
    return trained


def _judge(stack: Stack, errors: Floats, trained: Trained, job: TrainingJob, epoch: int) -> None:
    """Keeps each network's best weights so far, and stops those that are done."""
    watching = stack.rows[:, 1] > 0
    error = np.where(watching, errors[:, 1], errors[:, 0])
    # Regularization gives up training error on purpose, so its latest weights are its best.
    better = (error < stack.lowest) | (~watching & (job.schedule.training == "br"))
    kept = stack.number[better]
    trained.weights[kept], trained.errors[kept], trained.kept_epoch[kept] = stack.weights[better], errors[better], epoch
    trained.effective_weights[kept] = stack.effective_weights[better]
    stack.lowest = np.fmin(stack.lowest, error)
    stack.fails = np.where(better | ~watching, 0, stack.fails + 1)
    if epoch == job.schedule.epochs:
        stack.stopped[stack.stopped == Stop.RUNNING] = Stop.EPOCHS
    stack.stopped[stack.fails >= job.schedule.max_fail] = Stop.VALIDATION
    stack.stopped[errors[:, 0] <= stack.goal] = Stop.GOAL
    stack.stopped[~(errors[:, 0] < 1e100)] = Stop.DIVERGED


def _store_curves(history: list[tuple[Ints, Floats]], trained: Trained) -> None:
    numbers, errors = map(np.concatenate, zip(*history, strict=True))
    errors = errors[np.argsort(numbers, kind="stable")]
    start = 0
    for number, end in enumerate(np.cumsum(trained.epochs + 1).tolist()):
        trained.curves[number], start = errors[start:end], end
