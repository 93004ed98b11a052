"""Rows merged into distinct settings, and their responses."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from extractml.arrays import Bools, Floats, Ints
from extractml.experiment.data import Data, in_order_of_appearance
from extractml.experiment.design_structure import NEAR_CENTRE
from extractml.stats.pure_error import PureError


@dataclass(frozen=True)
class Settings:
    """The distinct settings of the training rows. One that was run in several blocks or groups comes once for each."""

    coded: Floats  # (settings, columns)
    counts: Ints  # rows at each
    groups: Ints  # settings of one group share an error
    blocks: Ints | None = None  # None unless there are several

    @classmethod
    def of(cls, data: Data, coded: Floats) -> tuple["Settings", Ints]:
        """Merges the coded rows. Returns the settings, sorted by their coded values, and each row's setting."""
        setting_of_row, first_rows = number_settings(data, coded)
        coded = coded[first_rows]
        if data.declared_groups:
            groups = in_order_of_appearance(data.groups[first_rows])
        else:
            groups = np.cumsum(_starts(coded)) - 1
        blocks = None
        if np.ptp(data.blocks) > 0:
            blocks = data.blocks[first_rows]
        return cls(coded, np.bincount(setting_of_row), groups, blocks), setting_of_row

    def __len__(self) -> int:
        return len(self.counts)

    def take(self, chosen: Ints) -> "Settings":
        blocks = self.blocks
        if blocks is not None:
            blocks = blocks[chosen]
        return Settings(self.coded[chosen], self.counts[chosen], self.groups[chosen], blocks)

    @property
    def in_same_group(self) -> Bools:
        """Which pairs of settings share an error, (settings, settings)."""
        return self.groups[:, None] == self.groups

    @cached_property
    def block_contrasts(self) -> Floats:
        """Each setting's block less the average block, (blocks, settings). So the intercept is the average one's."""
        if self.blocks is None:
            return np.zeros((0, len(self)))
        in_block = np.unique(self.blocks)[:, None] == self.blocks
        return in_block - 1 / len(in_block)

    @cached_property
    def may_be_outlier(self) -> Bools:
        """Which settings may be outliers. Replicates vouch for each other, and the centre carries the curvature."""
        off_centre = np.abs(self.coded).max(axis=1) > NEAR_CENTRE
        return (self.counts == 1) & off_centre


def number_settings(data: Data, x: Floats) -> tuple[Ints, Ints]:
    """Numbers each row's setting in `x` from 0, and finds each setting's first row.

    Rows of different blocks, or of different declared groups, are not replicates of each other.
    """
    keys = np.column_stack([x, data.blocks, data.groups * data.declared_groups])
    order = np.lexsort(keys.T[::-1])
    starts = _starts(keys[order])
    setting_of_row = np.empty(len(x), int)
    setting_of_row[order] = np.cumsum(starts) - 1
    return setting_of_row, order[starts]


def _starts(sorted_rows: Floats) -> Bools:
    """Marks the rows that differ from the one before."""
    return np.append(True, (sorted_rows[1:] != sorted_rows[:-1]).any(axis=1))


@dataclass(frozen=True)
class Observations:
    """A task's responses, in scaled units."""

    means: Floats  # (settings,)
    pure_error: float  # the pooled variance of replicates
    replicated: int  # how many settings have replicates
    df: float  # the means' degrees of freedom, after the intercept
    replicate_df: int = 0  # those of the pure error, if several settings have replicates

    @classmethod
    def of(cls, targets: Floats, setting_of_row: Ints) -> "Observations":
        """Averages the replicates of each setting."""
        replicates = PureError.of(targets, setting_of_row)
        replicated = int((replicates.counts > 1).sum())
        df = max(len(replicates.means) - 1, 1)
        # Replicates of the centre alone say little about the error elsewhere.
        replicate_df = replicates.df * (replicated > 1)
        return cls(replicates.means, replicates.variance, replicated, float(df), replicate_df)
