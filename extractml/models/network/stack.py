"""What is to be trained, and the state of many networks that are trained as one array.

No operation mixes the networks of a stack, and none changes its order of summation with the stack's height. So a
network's result is the same whichever others train beside it, and whenever they finish.
"""

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Self

import numpy as np

from extractml.arrays import Bools, Floats, Ints
from extractml.models.network.architecture import Architecture, of_networks
from extractml.models.network.levels import Levels

# Bayesian regularization starts with this weak decay, until the evidence can be judged.
_FIRST_DECAY = 0.01


class Stop(IntEnum):
    """Why training ended."""

    RUNNING = 0
    GOAL = 1
    EPOCHS = 2
    GRADIENT = 3
    VALIDATION = 4
    DAMPING = 5
    CONVERGED = 6
    DIVERGED = 7


@dataclass(frozen=True)
class Schedule:
    """How a network is trained."""

    training: str
    epochs: int
    smooth: bool = False
    max_fail: int = 6
    mu: float = 0.001
    mu_dec: float = 0.1
    mu_inc: float = 10
    learning_rate: float = 0.01
    momentum: float = 0.9


@dataclass(frozen=True)
class TrainingJob:
    """Networks of one shape on one table. Each has its own start, fitted rows and validation rows."""

    architecture: Architecture
    schedule: Schedule
    feed: Floats  # (1 + inputs, rows)
    targets: Floats  # (rows,)
    starts: Floats  # (networks, weights)
    fitted: Bools  # (networks, rows)
    validation: Bools  # (networks, rows): for early stopping
    goal: float = 0.0  # in the units of `targets`
    levels: Levels | None = None
    independent_share: float = 1.0  # how much of an independent measurement a row is: 1/3 for assays in triplicate


@dataclass
class PerNetwork:
    """Arrays whose first axis runs over networks."""

    def take(self, networks: Bools | Ints | slice) -> Self:
        """Selects some of the networks."""
        return type(self)(*(of_networks(values, networks) for values in vars(self).values()))

    @classmethod
    def join(cls, parts: list[Self]) -> Self:
        """Puts the networks of all parts one after another."""
        joined = {}
        for name in vars(parts[0]):
            joined[name] = np.concatenate([getattr(part, name) for part in parts])
        return cls(**joined)


@dataclass
class Trained(PerNetwork):
    """Networks whose training has ended, and how it went."""

    weights: Floats
    epochs: Ints
    stopped: Ints  # of `Stop`
    kept_epoch: Ints  # the epoch that `weights` come from
    errors: Floats  # (networks, 2): the MSE on fitted and on validation rows; NaN where there are none
    effective_weights: Floats  # NaN but for Bayesian regularization
    fitted_rows: Ints
    curves: np.ndarray  # of objects: each network's `errors` at every epoch from 0


@dataclass
class Stack(PerNetwork):
    """The networks that are still running."""

    number: Ints  # each one's place among those that started
    feed: Floats
    targets: Floats
    fitted: Floats  # 1 or 0
    validation: Floats  # 1 or 0
    row_counts: Floats  # (networks, 2): how many fitted rows, and how many validation rows
    independent_rows: Floats
    goal: Floats
    weights: Floats
    stopped: Ints
    damping: Floats  # μ
    decay: Floats  # α/β
    effective_weights: Floats
    velocity: Floats  # gdm's last change of the weights
    lowest_error: Floats  # so far: on the validation rows or, without any, on the fitted rows
    validation_failures: Ints  # epochs since the lowest validation error

    @classmethod
    def join(cls, parts: list[Self]) -> Self:
        """Puts stacks together. They may be of different tables, so each network gets its own first feed."""
        if len(parts) == 1:
            return parts[0]
        return super().join([replace(part, feed=part.feed.repeat(len(part.number), axis=0)) for part in parts])

    @classmethod
    def of(cls, job: TrainingJob, networks: slice) -> "Stack":
        """Sets some of a job's networks up for their first epoch."""
        fitted = job.fitted[networks]
        validation = job.validation[networks]
        weights = job.starts[networks]
        count, size = weights.shape
        return cls(
            number=np.arange(count),
            feed=job.feed[None],
            targets=np.repeat(job.targets[None], count, axis=0),
            fitted=fitted.astype(float),
            validation=validation.astype(float),
            row_counts=np.column_stack([fitted.sum(axis=1), validation.sum(axis=1)]).astype(float),
            independent_rows=job.independent_share * fitted.sum(axis=1),
            goal=np.full(count, job.goal),
            weights=weights.copy(),
            stopped=np.zeros(count, int),
            damping=np.full(count, job.schedule.mu, float),
            decay=np.full(count, _FIRST_DECAY),
            effective_weights=np.full(count, size if job.schedule.training == "br" else np.nan, float),
            velocity=np.zeros(weights.shape if job.schedule.training == "gdm" else count),
            lowest_error=np.full(count, np.inf),
            validation_failures=np.zeros(count, int),
        )
