"""Runs merged into distinct settings, and the coding of their factors."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from extractml.arrays import Bools, Floats, Ints
from extractml.experiment.data import Data, settings_of
from extractml.experiment.design_structure import NEAR_CENTRE, coding
from extractml.models.scaling import Scaling


@dataclass(frozen=True)
class Settings:
    coded: Floats  # (settings, columns)
    counts: Ints  # runs at each
    groups: Ints  # settings of one group share an error

    @cached_property
    def doubtable(self) -> Bools:
        """Which may be stray. Replicates vouch for each other, and to doubt the centre is to deny the curvature."""
        return (self.counts == 1) & (np.abs(self.coded).max(axis=1) > NEAR_CENTRE)


def number_settings(data: Data) -> Ints:
    """Each row's setting, from 0. Runs of different declared groups are not replicates of each other."""
    return settings_of(np.column_stack([data.x, data.groups]) if data.declared_groups else data.x)


def merge(data: Data, numbers: Ints, coded: Floats) -> Settings:
    _, first, counts = np.unique(numbers, return_index=True, return_counts=True)
    return Settings(coded[first], counts, data.groups[first] if data.declared_groups else np.arange(len(first)))


def centred(scaling: Scaling, training: Data) -> Scaling:
    """Puts the design's centre at 0 and its farthest run at ±1.

    Unlike the range, this stays the same when a central composite design loses an axial run.
    """
    undeclared = tuple(replace(factor, low=None, high=None) for factor in training.factors)
    centre = np.mean(coding(undeclared, training.x), axis=0)
    reach = np.abs(training.x - centre).max(axis=0)
    return replace(scaling, offset=centre, scale=np.where(reach > 0, reach, 1.0))


@dataclass(frozen=True)
class Observations:
    """A task's responses, in scaled units."""

    means: Floats  # (settings,)
    pure_error: float  # the pooled variance of replicates
    replicated: int  # how many settings have replicates
    degrees: float  # of freedom, after the intercept and the blocks

    @classmethod
    def of(cls, targets: Floats, numbers: Ints, blocks: Ints) -> "Observations":
        _, numbers, counts = np.unique(numbers, return_inverse=True, return_counts=True)
        means = np.bincount(numbers, targets) / counts
        pure_error = ((targets - means[numbers]) ** 2).sum() / max(len(targets) - len(means), 1)
        # Block shifts were fitted to these same runs; many small blocks must not use up everything.
        degrees = max(len(means) - len(np.unique(blocks)), (len(means) - 1) / 2, 1)
        return cls(means, float(pure_error), int((counts > 1).sum()), float(degrees))
