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
    """Networks of one shape on one table. Each has its own start, and fits and watches its own rows."""

    architecture: Architecture
    schedule: Schedule
    feed: Floats  # (1 + inputs, rows)
    targets: Floats  # (rows,)
    starts: Floats  # (networks, weights)
    fitted: Bools  # (networks, rows)
    watched: Bools  # (networks, rows): for early stopping
    goal: float = 0.0  # in the units of `targets`
    levels: Levels | None = None
    independent: float = 1.0  # how much of an independent measurement a row is: 1/3 for assays in triplicate


@dataclass
class PerNetwork:
    """Arrays whose first axis runs over networks."""

    def take(self, networks: Bools | Ints | slice) -> Self:
        return type(self)(*(of_networks(values, networks) for values in vars(self).values()))

    @classmethod
    def join(cls, parts: list[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


@dataclass
class Trained(PerNetwork):
    weights: Floats
    epochs: Ints
    stopped: Ints  # of `Stop`
    kept_epoch: Ints  # the epoch that `weights` come from
    errors: Floats  # (networks, 2): the MSE on fitted and on watched rows; NaN where none are watched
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
    watched: Floats
    rows: Floats  # (networks, 2): how many are fitted, and watched
    independent_rows: Floats
    goal: Floats
    weights: Floats
    stopped: Ints
    damping: Floats  # μ
    decay: Floats  # α/β
    effective_weights: Floats
    velocity: Floats
    lowest: Floats  # the error by which weights are kept
    fails: Ints

    @classmethod
    def join(cls, parts: list[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        return super().join([replace(part, feed=part.feed.repeat(len(part.number), axis=0)) for part in parts])

    @classmethod
    def of(cls, job: TrainingJob, networks: slice) -> "Stack":
        fitted, watched, weights = job.fitted[networks], job.watched[networks], job.starts[networks]
        count, size = weights.shape
        return cls(
            number=np.arange(count),
            feed=job.feed[None],
            targets=np.repeat(job.targets[None], count, axis=0),
            fitted=fitted.astype(float),
            watched=watched.astype(float),
            rows=np.column_stack([fitted.sum(axis=1), watched.sum(axis=1)]).astype(float),
            independent_rows=job.independent * fitted.sum(axis=1),
            goal=np.full(count, job.goal),
            weights=weights.copy(),
            stopped=np.zeros(count, int),
            damping=np.full(count, job.schedule.mu, float),
            decay=np.full(count, 0.01),
            effective_weights=np.full(count, size if job.schedule.training == "br" else np.nan, float),
            velocity=np.zeros(weights.shape if job.schedule.training == "gdm" else count),
            lowest=np.full(count, np.inf),
            fails=np.zeros(count, int),
        )
