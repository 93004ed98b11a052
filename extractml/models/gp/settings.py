"""Rows merged into distinct settings, and the coding of their factors."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from extractml.arrays import Bools, Floats, Ints
from extractml.experiment.data import Data, settings_of
from extractml.experiment.design_structure import NEAR_CENTRE, coding
from extractml.models.scaling import Scaling
from extractml.stats.pure_error import PureError


@dataclass(frozen=True)
class Settings:
    """The distinct settings of the training rows."""

    coded: Floats  # (settings, columns)
    counts: Ints  # rows at each
    groups: Ints  # settings of one group share an error

    @classmethod
    def of(cls, data: Data, setting_of_row: Ints, coded: Floats) -> "Settings":
        """Merges the coded rows of each setting."""
        _, first_rows, counts = np.unique(setting_of_row, return_index=True, return_counts=True)
        if data.declared_groups:
            return cls(coded[first_rows], counts, data.groups[first_rows])
        return cls(coded[first_rows], counts, np.arange(len(first_rows)))

    def __len__(self) -> int:
        return len(self.counts)

    def take(self, chosen: Ints) -> "Settings":
        return Settings(self.coded[chosen], self.counts[chosen], self.groups[chosen])

    @property
    def in_same_group(self) -> Bools:
        """Which pairs of settings share an error, (settings, settings)."""
        return self.groups[:, None] == self.groups

    @cached_property
    def may_be_outlier(self) -> Bools:
        """Which settings may be outliers. Replicates vouch for each other, and the centre carries the curvature."""
        off_centre = np.abs(self.coded).max(axis=1) > NEAR_CENTRE
        return (self.counts == 1) & off_centre


def number_settings(data: Data) -> Ints:
    """Numbers each row's setting from 0. Rows of different declared groups are not replicates of each other."""
    if data.declared_groups:
        return settings_of(np.column_stack([data.x, data.groups]))
    return settings_of(data.x)


def centred(scaling: Scaling, training: Data) -> Scaling:
    """The scaling, changed to put the design's centre at 0 and its farthest row at ±1.

    Unlike the range, this stays the same when a central composite design loses an axial point.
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
    df: float  # degrees of freedom, after the intercept and the blocks

    @classmethod
    def of(cls, targets: Floats, setting_of_row: Ints, blocks: Ints) -> "Observations":
        """Averages the replicates of each setting."""
        replicates = PureError.of(targets, setting_of_row)
        variance = (replicates.deviations**2).sum() / max(replicates.df, 1)
        setting_count = len(replicates.means)
        # Block shifts were fitted to these same rows; many small blocks must not use up everything.
        least_df = max((setting_count - 1) / 2, 1)
        df = max(setting_count - len(np.unique(blocks)), least_df)
        return cls(replicates.means, float(variance), int((replicates.counts > 1).sum()), float(df))
