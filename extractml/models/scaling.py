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
        """Learns the offsets, the scales and the categorical levels from the training rows."""
        if normalization == "coded":
            coded_ends = np.array(coding(training.factors, training.x))
            offset, scale = _offset_and_scale(coded_ends, "minmax")
        else:
            offset, scale = _offset_and_scale(training.x, normalization)
        y_offset, y_scale = _offset_and_scale(training.y[:, None], normalization)
        seen = tuple(map(_levels_seen, training.factors, training.x.T))
        return cls(offset, scale, seen, float(y_offset[0]), float(y_scale[0]))

    @property
    def owners(self) -> Ints:
        """For each column of `inputs`, the factor that it comes from."""
        column_counts = [max(len(levels), 1) for levels in self.seen]
        return np.repeat(np.arange(len(self.seen)), column_counts)

    def input_names(self, factors: tuple[Factor, ...]) -> list[str]:
        """Names each column of `inputs`, as `time` or `solvent[water]`."""
        names: list[str] = []
        for factor, levels in zip(factors, self.seen, strict=True):
            if len(levels):
                names.extend(f"{factor.name}[{factor.levels[level]}]" for level in levels)
            else:
                names.append(factor.name_on_scale())
        return names

    def inputs(self, x: Floats) -> Floats:
        """Turns settings, with each factor on its scale, into what a predictor sees, (rows, columns)."""
        scaled = (x - self.offset) / self.scale
        all_numeric = not any(map(len, self.seen))
        if all_numeric:
            return scaled
        columns = []
        for factor, levels in enumerate(self.seen):
            if len(levels):
                columns.append(_one_hot(x[:, factor], levels))
            else:
                columns.append(scaled[:, factor, None])
        return np.hstack(columns)

    def targets(self, y: Floats) -> Floats:
        """Scales responses."""
        return (y - self.y_offset) / self.y_scale

    def responses(self, targets: Floats) -> Floats:
        """Undoes `targets`."""
        return targets * self.y_scale + self.y_offset


def sum_contrasts(labels: Ints) -> Floats:
    """Codes labels with a column for each but the last, whose effect is minus the sum of the others'."""
    one_hot = (labels[:, None] == np.unique(labels)).astype(float)
    return one_hot[:, :-1] - one_hot[:, -1:]


def _levels_seen(factor: Factor, column: Floats) -> Ints:
    if factor.categorical:
        return np.unique(column).astype(int)
    return np.empty(0, int)


def _one_hot(column: Floats, levels: Ints) -> Floats:
    """A 0/1 column for each level. A level that training never saw is an even mix of those that it did."""
    matches = column[:, None] == levels
    known = matches.any(axis=1, keepdims=True)
    return np.where(known, matches, 1 / len(levels))


def _offset_and_scale(values: Floats, normalization: Normalization) -> tuple[Floats, Floats]:
    """Each column's offset and scale. A constant column gets the scale 1."""
    low = values.min(axis=0)
    span = np.ptp(values, axis=0)
    match normalization:
        case "none":
            return np.zeros_like(low), np.ones_like(low)
        case "zscore":
            offset = values.mean(axis=0)
            scale = values.std(axis=0, ddof=int(len(values) > 1))
        case "minmax-01":
            offset = low
            scale = span
        case _:  # from -1 to +1
            offset = low + span / 2
            scale = span / 2
    return offset, np.where(span > 0, scale, 1.0)
