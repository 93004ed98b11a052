"""Cuts through a model at one point, and the marks that figures of them share."""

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
from extractml.figures.style import COLOURS, axis_label
from extractml.models.model import Model

Pair = tuple[int, int]

RUN = {"marker": "o", "markersize": 3, "markerfacecolor": "white", "markeredgecolor": "black", "markeredgewidth": 0.5}
BEST = {
    "marker": "*",
    "markersize": 10,
    "markerfacecolor": COLOURS[1],
    "markeredgecolor": "white",
    "markeredgewidth": 0.5,
}
_LEGEND = {
    "runs (projected)": Line2D([], [], linestyle="", **RUN),  # type: ignore[arg-type]
    "best conditions": Line2D([], [], linestyle="", **BEST),  # type: ignore[arg-type]
    "not explored": Patch(facecolor="0.85", edgecolor="0.5", hatch="////", linewidth=0),
}


@dataclass(frozen=True)
class Slices:
    """The factors that a cut leaves out are held at `point`; a blend's other components make up its total."""

    factors: tuple[Factor, ...]
    runs: Floats
    hull: ExploredRegion
    point: Floats
    best: bool  # whether `point` is an optimum, to be marked

    def axis(self, column: int, count: int) -> Floats:
        values = np.append(self.runs[:, column], self.point[column])
        if len(self.blend) == 3 and column in self.blend:  # the whole triangle
            return values.min() + np.linspace(0, (self.point - self.floor)[self.blend].sum(), count)
        return np.linspace(values.min(), values.max(), count)

    @cached_property
    def blend(self) -> Ints:
        return blend_columns(self.factors, self.runs)

    @cached_property
    def floor(self) -> Floats:
        return np.minimum(self.runs.min(axis=0), self.point)

    def legend(self) -> dict[str, Any]:
        return {name: handle for name, handle in _LEGEND.items() if self.best or name != "best conditions"}

    def label(self, column: int, width: int = 30) -> str:
        return axis_label(self.factors[column].name, self.factors[column].unit, width)

    def settings(self, columns: Sequence[int], values: Sequence[Floats]) -> tuple[Floats, Bools]:
        """The points, and which of them can exist."""
        x = np.tile(self.point, (values[0].size, 1))
        x[:, list(columns)] = np.column_stack([grid.ravel() for grid in values])
        blend = self.blend
        if len(rest := np.setdiff1d(blend, columns)):
            shares = self.point[rest] + 1e-9
            x[:, rest] += (self.point[blend].sum() - x[:, blend].sum(axis=1))[:, None] * shares / shares.sum()
        return x, (x - self.floor)[:, blend].min(axis=1, initial=0) >= -1e-9

    def plane(self, pair: Pair, count: int) -> tuple[list[Floats], Floats, Bools]:
        grids = list(np.meshgrid(*(self.axis(column, count) for column in pair)))
        x, possible = self.settings(pair, grids)
        return grids, x, possible.reshape(count, count)


@dataclass(frozen=True)
class PlottedResponse:
    label: str
    model: Model
