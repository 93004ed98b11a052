"""Slices through a model at one point, and the marks that figures of them share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from extractml.arrays import Bools, Floats, Ints
from extractml.experiment.data import Factor
from extractml.experiment.design_structure import blend_columns
from extractml.experiment.explored_region import ExploredRegion
from extractml.figures.style import VERMILION, axis_label
from extractml.models.model import Model

Pair = tuple[int, int]  # the columns of two factors

MOST_MARKED_SETTINGS = 150  # more marks of full size would hide the surface
ROW_MARK = {
    "marker": "o",
    "markersize": 3,
    "markerfacecolor": "white",
    "markeredgecolor": "black",
    "markeredgewidth": 0.5,
}
OPTIMUM_MARK = {
    "marker": "*",
    "markersize": 10,
    "markerfacecolor": VERMILION,
    "markeredgecolor": "white",
    "markeredgewidth": 0.5,
}
_LEGEND = {
    "runs (projected)": Line2D([], [], linestyle="", **ROW_MARK),  # type: ignore[arg-type]
    "best conditions": Line2D([], [], linestyle="", **OPTIMUM_MARK),  # type: ignore[arg-type]
    "not explored": Patch(facecolor="0.85", edgecolor="0.5", hatch="////", linewidth=0),
}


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

    def legend(self) -> dict[str, Any]:
        handles = dict(_LEGEND)
        if not self.at_optimum:
            del handles["best conditions"]
        return handles

    def label(self, column: int, width: int = 30) -> str:
        return axis_label(self.factors[column].name, self.factors[column].unit, width)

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


@dataclass(frozen=True)
class PlottedResponse:
    """A response's label, with its unit, and the model that is drawn for it."""

    label: str
    model: Model
