"""One task's rows as networks see them, and the jobs that the spec makes of them."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from extractml.arrays import Bools, Floats
from extractml.config.models.network import AnnSpec
from extractml.experiment.data import settings_of
from extractml.models.network.architecture import Architecture, first_feed
from extractml.models.network.levels import Levels
from extractml.models.network.prior import Prior
from extractml.models.network.stack import Schedule, TrainingJob
from extractml.models.network.starts import OUTPUT_RANGE, nguyen_widrow
from extractml.models.problem import Problem
from extractml.models.scaling import Scaling
from extractml.stats.folds import draw_rows

# A bounded output is given the training responses in this share of its range, so that it can predict beyond them.
_USED_RANGE = 0.8
# Below this many levels, eliminating them costs more than it saves.
_MANY_LEVELS = 12
_SETTINGS_PER_TERM = 3


@dataclass(frozen=True)
class Topology:
    """All that a topology search may choose."""

    architecture: Architecture
    training: str

    @property
    def seed_text(self) -> str:
        """What seeds this topology's starting weights. Any change to the wording changes the chosen network."""
        layers = self.architecture
        shape = f"sizes={layers.sizes!r}, activations={layers.activations!r}, wiring={layers.wiring!r}"
        return f"Topology(architecture=Architecture({shape}), training={self.training!r})"


@dataclass(frozen=True)
class Sample:
    """The problem's training rows, and after them its validation rows. Masks run over both."""

    spec: AnnSpec
    problem: Problem

    @cached_property
    def inputs(self) -> Floats:
        return np.vstack([self.problem.inputs, self.problem.validation_inputs])

    @cached_property
    def responses(self) -> Floats:
        validation = self.problem.scaling.responses(self.problem.validation_targets)
        return np.concatenate([self.problem.training.y, validation])

    @cached_property
    def training(self) -> Bools:
        return np.arange(len(self.inputs)) < len(self.problem.inputs)

    @cached_property
    def settings(self) -> int:
        """How many distinct ones the training rows hold."""
        return int(settings_of(self.problem.training.x).max()) + 1

    @cached_property
    def levels(self) -> Levels | None:
        """The factor with the most levels, if they are many, and even enough that padding them wastes little."""
        owners = self.problem.scaling.owners
        columns = np.flatnonzero(owners == np.bincount(owners).argmax())
        if len(columns) < _MANY_LEVELS or self.inputs[:, columns].sum(axis=0).max() > 4 * len(self.inputs) / len(
            columns
        ):
            return None
        return Levels.of(self.inputs, columns)

    def scaling(self, architecture: Architecture) -> Scaling:
        """The problem's own, with the responses moved inside the range of a bounded output."""
        if architecture.activations[-1] not in OUTPUT_RANGE:
            return self.problem.scaling
        low, high = OUTPUT_RANGE[architecture.activations[-1]]
        y = self.problem.training.y
        scale = float(np.ptp(y)) / (_USED_RANGE * (high - low)) or 1.0
        offset = float(y.min() + y.max() - scale * (low + high)) / 2
        return replace(self.problem.scaling, y_offset=offset, y_scale=scale)

    def padded(self, masks: Bools) -> Bools:
        """Masks of the training rows, as masks of all rows."""
        return np.concatenate(
            [masks, np.zeros((*masks.shape[:-1], len(self.problem.validation_inputs)), bool)], axis=-1
        )

    def draw(self, share: float, among: Bools, rng: np.random.Generator) -> Bools:
        """Whole groups that make about `share` of the training rows `among`; none, if fewer than two would be left."""
        among, groups = among[self.training], self.problem.training.groups
        drawn = draw_rows(groups, among & self.problem.free, round(share * among.sum()), rng)
        return self.padded(drawn & (len(np.unique(groups[among & ~drawn])) >= 2))

    def stopping_share(self, training: str) -> float:
        return (0 if training == "br" else 0.15) if self.spec.early_stopping is None else self.spec.early_stopping

    def watch(self, training: str, among: Bools, rng: np.random.Generator) -> Bools:
        """The rows on which to stop early: the validation rows if there are any, else some of `among`."""
        if not (share := self.stopping_share(training)):
            return np.zeros_like(among)
        return self.draw(share, among, rng) if self.training.all() else ~self.training

    def is_smooth(self, training: str) -> bool:
        return training == "br" and self.spec.smooth

    def starts(self, topology: Topology, count: int, rng: np.random.Generator) -> Floats:
        """Near the smooth prior, unless there are settings enough to show a shape that is far from a quadratic."""
        quadratic_terms = math.comb(self.inputs.shape[1] + 2, 2)
        if self.is_smooth(topology.training) and self.settings < _SETTINGS_PER_TERM * quadratic_terms:
            return Prior.smooth(topology.architecture).draw(count, rng)
        return nguyen_widrow(topology.architecture, self.problem.inputs, count, rng)

    def job(self, topology: Topology, starts: Floats, fitted: Bools, watched: Bools) -> TrainingJob:
        """A mask is either one for all networks, or one for each. Watched rows are not fitted."""
        spec, smooth, scaling = self.spec, self.is_smooth(topology.training), self.scaling(topology.architecture)
        epochs = spec.epochs or (100 if smooth else 2000 if topology.training == "br" else 1000)
        damping = (spec.mu or (0.005 if topology.training == "br" else 0.001), spec.mu_dec, spec.mu_inc)
        data = self.problem.training
        shape = (len(starts), len(self.inputs))
        return TrainingJob(
            topology.architecture,
            Schedule(topology.training, epochs, smooth, spec.max_fail, *damping, spec.learning_rate, spec.momentum),
            first_feed(self.inputs),
            scaling.targets(self.responses),
            starts,
            np.broadcast_to(fitted & ~watched, shape),
            np.broadcast_to(watched, shape),
            spec.goal / scaling.y_scale / scaling.y_scale,
            self.levels,
            len(np.unique(data.groups)) / len(data.groups) if data.declared_groups else 1.0,
        )
