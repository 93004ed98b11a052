"""Slices through the factors' space at one point, and the centre of a design, where they usually lie."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from extractml.arrays import Bools, Floats, Ints
from extractml.experiment.data import Data, Factor
from extractml.experiment.design_structure import blend_columns, blend_total, centre_rows, coding, commonest
from extractml.experiment.explored_region import ExploredRegion

Pair = tuple[int, int]  # the columns of two factors

_MOST_PLANNED_LEVELS = 5  # a factor with more was measured, or spread to fill the space


def centre_of(factors: tuple[Factor, ...], x: Floats) -> Floats:
    """The setting at the centre of a study.

    That is the design's centre point, or else the middle of each factor's levels. A measured factor is at its median,
    a categorical one at its commonest level, and a blend at the mean of its settings.
    """
    low, high = coding(factors, x)
    centres = x[centre_rows(Data.of(x, np.zeros(len(x)), factors))]
    point = np.median(x, axis=0)
    for column, factor in enumerate(factors):
        values = x[:, column]
        levels = np.unique(values)
        if factor.categorical:
            point[column] = commonest(values)
        elif factor.covariate:
            continue
        elif len(centres):
            point[column] = centres[0, column]
        elif len(levels) == 3:
            point[column] = levels[1]
        elif len(levels) <= _MOST_PLANNED_LEVELS:
            point[column] = factor.from_scale(factor.to_scale([low[column], high[column]]).mean())
    blend = blend_columns(factors, x)
    if len(blend):
        amounts = np.unique(x[:, blend], axis=0).mean(axis=0)
        point[blend] = amounts * blend_total(x, blend) / amounts.sum()
    return point


@dataclass(frozen=True)
class Slices:
    """The lines and planes through one point along which predictions are drawn.

    The factors that a slice leaves out are held at `point`, but a blend's other components make up its total.
    """

    factors: tuple[Factor, ...]
    x: Floats  # the setting of each row
    explored: ExploredRegion
    point: Floats
    at_optimum: bool  # whether `point` is an optimum, to be marked

    @cached_property
    def blend(self) -> Ints:
        """The columns of the factors that add up to a constant."""
        return blend_columns(self.factors, self.x)

    @cached_property
    def lowest(self) -> Floats:
        """The lowest value of each factor that is drawn."""
        return np.minimum(self.x.min(axis=0), self.point)

    def is_ternary(self, columns: Sequence[int]) -> bool:
        """Tells whether these factors belong to a blend of three, which is drawn as a triangle."""
        return len(self.blend) == 3 and all(column in self.blend for column in columns)

    def axis(self, column: int, count: int) -> Floats:
        """Spaces values evenly over a factor's range, or over the whole side of the triangle."""
        values = np.append(self.x[:, column], self.point[column])
        if self.is_ternary([column]):
            side = (self.point - self.lowest)[self.blend].sum()
            return values.min() + np.linspace(0, side, count)
        return np.linspace(values.min(), values.max(), count)

    def settings(self, columns: Sequence[int], values: Sequence[Floats]) -> tuple[Floats, Bools]:
        """Moves some factors to the given values. Returns the settings, and which of them can exist."""
        x = np.tile(self.point, (values[0].size, 1))
        x[:, list(columns)] = np.column_stack([grid.ravel() for grid in values])
        others = np.setdiff1d(self.blend, columns)
        if len(others):
            # They share what the blend lacks in proportion to their amounts, or evenly if those are all 0.
            shares = self.point[others] + 1e-9
            lacking = self.point[self.blend].sum() - x[:, self.blend].sum(axis=1)
            x[:, others] += lacking[:, None] * shares / shares.sum()
        above_lowest = (x - self.lowest)[:, self.blend]
        return x, above_lowest.min(axis=1, initial=0) >= -1e-9

    def plane(self, pair: Pair, count: int) -> tuple[list[Floats], Floats, Bools]:
        """Lays a square grid over two factors. Returns each one's values, the settings, and which can exist."""
        grids = list(np.meshgrid(*(self.axis(column, count) for column in pair)))
        x, possible = self.settings(pair, grids)
        return grids, x, possible.reshape(count, count)
