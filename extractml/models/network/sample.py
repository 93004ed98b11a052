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
# Padding the levels to one length may make the table at most this many times as long.
_MOST_PADDING = 4
# From this many settings for each term of a quadratic, the data can show a shape that is far from one.
_SETTINGS_PER_TERM = 3
# MATLAB's share of validation rows for early stopping.
_VALIDATION_SHARE = 0.15
# The usual limits and first dampings of the published methods; gdm ignores its μ.
_DEFAULT_EPOCHS = {"lm": 1000, "br": 2000, "gdm": 1000}
_DEFAULT_MU = {"lm": 0.001, "br": 0.005, "gdm": 0.001}
# With the smooth prior, training needs far fewer epochs.
_SMOOTH_EPOCHS = 100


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
        """The scaled inputs of all rows."""
        return np.vstack([self.problem.inputs, self.problem.validation_inputs])

    @cached_property
    def responses(self) -> Floats:
        """The responses of all rows, before scaling."""
        validation = self.problem.scaling.responses(self.problem.validation_targets)
        return np.concatenate([self.problem.training.y, validation])

    @cached_property
    def training(self) -> Bools:
        """The mask of the training rows."""
        return np.arange(len(self.inputs)) < len(self.problem.inputs)

    @cached_property
    def settings(self) -> int:
        """How many distinct settings the training rows hold."""
        return int(settings_of(self.problem.training.x).max()) + 1

    @cached_property
    def levels(self) -> Levels | None:
        """The factor with the most levels, if they are many, and even enough that padding them wastes little."""
        owners = self.problem.scaling.owners
        columns = np.flatnonzero(owners == np.bincount(owners).argmax())
        if len(columns) < _MANY_LEVELS:
            return None
        largest_level = self.inputs[:, columns].sum(axis=0).max()
        if largest_level > _MOST_PADDING * len(self.inputs) / len(columns):
            return None
        return Levels.of(self.inputs, columns)

    def scaling(self, architecture: Architecture) -> Scaling:
        """Gives the problem's scaling, with the responses moved inside the range of a bounded output."""
        if architecture.activations[-1] not in OUTPUT_RANGE:
            return self.problem.scaling
        low, high = OUTPUT_RANGE[architecture.activations[-1]]
        y = self.problem.training.y
        scale = float(np.ptp(y)) / (_USED_RANGE * (high - low)) or 1.0
        offset = float(y.min() + y.max() - scale * (low + high)) / 2
        return replace(self.problem.scaling, y_offset=offset, y_scale=scale)

    def padded(self, masks: Bools) -> Bools:
        """Extends masks of the training rows to masks of all rows."""
        padding = np.zeros((*masks.shape[:-1], len(self.problem.validation_inputs)), bool)
        return np.concatenate([masks, padding], axis=-1)

    def hold_out(self, share: float, among: Bools, rng: np.random.Generator) -> Bools:
        """Draws whole groups that make about `share` of the rows `among`; none, if fewer than two would be left."""
        among = among[self.training]
        groups = self.problem.training.groups
        drawn = draw_rows(groups, among & self.problem.free, round(share * among.sum()), rng)
        groups_left = len(np.unique(groups[among & ~drawn]))
        if groups_left < 2:
            return np.zeros_like(self.training)
        return self.padded(drawn)

    def validation_share(self, training: str) -> float:
        """The share of the rows that a training method sets aside for early stopping."""
        if self.spec.early_stopping is not None:
            return self.spec.early_stopping
        if training == "br":
            return 0
        return _VALIDATION_SHARE

    def validation_rows(self, training: str, among: Bools, rng: np.random.Generator) -> Bools:
        """Chooses the rows on which to stop early: the task's own validation rows, or else some of `among`."""
        share = self.validation_share(training)
        if not share:
            return np.zeros_like(among)
        if self.training.all():
            return self.hold_out(share, among, rng)
        return ~self.training

    def is_smooth(self, training: str) -> bool:
        """Whether a training method uses the smooth prior."""
        return training == "br" and self.spec.smooth

    def starts(self, topology: Topology, count: int, rng: np.random.Generator) -> Floats:
        """Draws starting weights: near the smooth prior where settings are few, and otherwise by Nguyen-Widrow."""
        quadratic_terms = math.comb(self.inputs.shape[1] + 2, 2)
        if self.is_smooth(topology.training) and self.settings < _SETTINGS_PER_TERM * quadratic_terms:
            return Prior.smooth(topology.architecture).draw(count, rng)
        return nguyen_widrow(topology.architecture, self.problem.inputs, count, rng)

    def job(self, topology: Topology, starts: Floats, fitted: Bools, validation: Bools) -> TrainingJob:
        """Makes the job of training one network from each start.

        A mask is either one for all networks, or one for each. Validation rows are never fitted.
        """
        scaling = self.scaling(topology.architecture)
        shape = (len(starts), len(self.inputs))
        return TrainingJob(
            architecture=topology.architecture,
            schedule=self._schedule(topology.training),
            feed=first_feed(self.inputs),
            targets=scaling.targets(self.responses),
            starts=starts,
            fitted=np.broadcast_to(fitted & ~validation, shape),
            validation=np.broadcast_to(validation, shape),
            goal=self.spec.goal / scaling.y_scale / scaling.y_scale,
            levels=self.levels,
            independent_share=self._independent_share(),
        )

    def _schedule(self, training: str) -> Schedule:
        """Fills in what the spec leaves open with the training method's defaults."""
        spec = self.spec
        smooth = self.is_smooth(training)
        epochs = _SMOOTH_EPOCHS if smooth else _DEFAULT_EPOCHS[training]
        return Schedule(
            training=training,
            epochs=spec.epochs or epochs,
            smooth=smooth,
            max_fail=spec.max_fail,
            mu=spec.mu or _DEFAULT_MU[training],
            mu_dec=spec.mu_dec,
            mu_inc=spec.mu_inc,
            learning_rate=spec.learning_rate,
            momentum=spec.momentum,
        )

    def _independent_share(self) -> float:
        """How much of an independent measurement a row is. A declared group counts as one measurement."""
        data = self.problem.training
        if not data.declared_groups:
            return 1.0
        return len(np.unique(data.groups)) / len(data.groups)
