"""Scales factors and the response. It is learned on training rows, and travels with the model."""

from dataclasses import dataclass

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.config.models.base import Normalization
from extractml.experiment.data import Data, Factor
from extractml.experiment.design_structure import coding


@dataclass(frozen=True)
class Scaling:
    """scaled = (actual - offset) / scale. A categorical factor becomes a 0/1 column for each level seen."""

    offset: Floats  # (factors,)
    scale: Floats
    seen: tuple[Ints, ...]  # per factor: its levels in the training rows; empty where it is numeric
    y_offset: float = 0.0
    y_scale: float = 1.0

    @classmethod
    def learn(cls, training: Data, normalization: Normalization) -> "Scaling":
        offset, scale = _offset_and_scale(training.x, normalization)
        if normalization == "coded":
            offset, scale = _offset_and_scale(np.array(coding(training.factors, training.x)), "minmax")
        (y_offset,), (y_scale,) = _offset_and_scale(training.y[:, None], normalization)
        seen = tuple(
            np.unique(column).astype(int) if factor.categorical else np.empty(0, int)
            for factor, column in zip(training.factors, training.x.T, strict=True)
        )
        return cls(offset, scale, seen, float(y_offset), float(y_scale))

    @property
    def owners(self) -> Ints:
        """For each column of `inputs`, the factor that it comes from."""
        return np.repeat(np.arange(len(self.seen)), [max(len(levels), 1) for levels in self.seen])

    def input_names(self, factors: tuple[Factor, ...]) -> list[str]:
        return [
            name
            for factor, levels in zip(factors, self.seen, strict=True)
            for name in [f"{factor.name}[{factor.levels[level]}]" for level in levels] or [factor.name]
        ]

    def inputs(self, x: Floats) -> Floats:
        """What a predictor sees. A level that training never saw is an even mix of those that it did."""
        scaled = (x - self.offset) / self.scale
        if not any(map(len, self.seen)):
            return scaled
        parts = []
        for column, levels in enumerate(self.seen):
            hot = x[:, column, None] == levels
            mixed = np.where(hot.any(axis=1, keepdims=True), hot, 1 / max(len(levels), 1))
            parts.append(mixed if len(levels) else scaled[:, column, None])
        return np.hstack(parts)

    def targets(self, y: Floats) -> Floats:
        return (y - self.y_offset) / self.y_scale

    def responses(self, targets: Floats) -> Floats:
        return targets * self.y_scale + self.y_offset


def sum_contrasts(labels: Ints) -> Floats:
    """A column for each label but the last, whose effect is minus the sum of the others'."""
    hot = (labels[:, None] == np.unique(labels)).astype(float)
    return hot[:, :-1] - hot[:, -1:]


def _offset_and_scale(values: Floats, normalization: Normalization) -> tuple[Floats, Floats]:
    low, span = values.min(axis=0), np.ptp(values, axis=0)
    match normalization:
        case "none":
            return np.zeros_like(low), np.ones_like(low)
        case "zscore":
            offset, scale = values.mean(axis=0), values.std(axis=0, ddof=int(len(values) > 1))
        case "minmax-01":
            offset, scale = low, span
        case _:
            offset, scale = low + span / 2, span / 2
    return offset, np.where(span > 0, scale, 1.0)
