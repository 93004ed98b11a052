"""Contours over two factors, or over the triangle of a three-part blend."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from extractml.arrays import Floats
from extractml.figures.slices import BEST, RUN, Pair, PlottedResponse, Slices
from extractml.figures.style import add_legend, axis_label, new_figure, thin_ticks
from extractml.optimization.landscape import Landscape
from extractml.text import plain

_POINTS = 80  # along an axis
_CORNERS = np.array([[0, 0], [1, 0], [0.5, 0.75**0.5]])


def contours(cuts: Slices, panels: Sequence[tuple[PlottedResponse, Pair]]) -> Figure:
    """The panels of one response share a colour scale."""
    figure, axes = new_figure(len(panels), height=2.15)
    planes = [_Plane(cuts, pair, response.model.predict) for response, pair in panels]
    for panel, plane, (response, _) in zip(axes, planes, panels, strict=True):
        alike = [other for other, (owner, _) in zip(planes, panels, strict=True) if owner.label == response.label]
        plane.draw(panel, response.label, alike)
    add_legend(figure, cuts.legend())
    return figure


def overlay(cuts: Slices, landscape: Landscape, pairs: Sequence[Pair]) -> Figure:
    """Desirability, greyed where a hard limit is broken."""
    figure, axes = new_figure(len(pairs), height=2.15)
    goals = landscape.goals
    planes = [_Plane(cuts, pair, lambda x: goals.desirability(landscape.values(x))) for pair in pairs]
    for panel, plane in zip(axes, planes, strict=True):
        plane.draw(panel, "desirability", planes)
        plane.shade(panel, goals.violation(landscape.values(plane.x)), colors=[(0.35, 0.35, 0.35, 0.75)])
    limits = {"breaks a limit": Patch(facecolor="0.45")} if any(goal.limited for goal in goals.goals) else {}
    add_legend(figure, cuts.legend() | limits)
    return figure


class _Plane:
    def __init__(self, cuts: Slices, pair: Pair, predict: Callable[[Floats], Floats]) -> None:
        self.cuts, self.pair = cuts, pair
        self.ternary = len(cuts.blend) == 3 and set(pair) < set(cuts.blend.tolist())
        _, self.x, self.possible = cuts.plane(pair, _POINTS)
        self.grids = self.place(self.x).T.reshape(2, *self.possible.shape)
        self.heights = self.masked(predict(self.x))

    def place(self, x: Floats) -> Floats:
        if not self.ternary:
            return x[:, list(self.pair)]
        shares = x[:, self.cuts.blend] - self.cuts.floor[self.cuts.blend]
        return shares / shares.sum(axis=1, keepdims=True) @ _CORNERS

    def masked(self, values: Floats) -> np.ma.MaskedArray:
        return np.ma.masked_where(~self.possible, np.ma.masked_invalid(values.reshape(self.possible.shape)))

    def shade(self, panel: Any, excess: Floats, **style: Any) -> None:
        if (self.masked(excess) > 1e-6).any():
            panel.contourf(*self.grids, self.masked(excess), [1e-6, 1e300], **style).set(edgecolor="0.5", linewidth=0)

    def draw(self, panel: Any, title: str, alike: Sequence["_Plane"]) -> None:
        heights = np.concatenate([plane.heights.compressed() for plane in alike])
        if len(heights) and np.ptp(heights) > 1e-9 * np.abs(heights).max():
            levels = MaxNLocator(14).tick_values(heights.min(), heights.max())
            filled = panel.contourf(*self.grids, self.heights, levels, cmap="viridis")
            bar = panel.figure.colorbar(
                filled,
                cax=panel.inset_axes((1.03, 0.25, 0.05, 0.7) if self.ternary else (1.03, 0, 0.05, 1)),
                ticks=MaxNLocator(5),
            )
            bar.outline.set_visible(False)
        else:
            title = f"{title}: the same throughout"
        self.shade(panel, self.cuts.hull.excess(self.x), colors=[(1, 1, 1, 0.5)], hatches=["////"])
        runs = np.unique(self.place(self.cuts.runs), axis=0)
        marks = RUN if len(runs) <= 150 else RUN | {"markersize": 1, "markeredgewidth": 0}
        panel.plot(*runs.T, linestyle="", clip_on=False, zorder=3, **marks)
        if self.cuts.best:
            panel.plot(*self.place(self.cuts.point[None]).T, clip_on=False, zorder=4, **BEST)
        panel.set_title(axis_label(title))
        if self.ternary:
            self._name_corners(panel)
            return
        across, up = self.grids
        panel.set(xlim=(across.min(), across.max()), xlabel=self.cuts.label(self.pair[0]))
        panel.set(ylim=(up.min(), up.max()), ylabel=self.cuts.label(self.pair[1]))
        thin_ticks(panel)

    def _name_corners(self, panel: Any) -> None:
        panel.set(xlim=(-0.12, 1.12), ylim=(-0.2, 1.05), aspect="equal")
        panel.axis("off")
        for column, (across, up) in zip(self.cuts.blend, _CORNERS, strict=True):
            name = axis_label(f"{self.cuts.factors[column].name} {plain(self.cuts.axis(column, 2)[1], 3)}", None, 18)
            panel.text(across, up + (0.04 if up else -0.05), name, ha="center", va="bottom" if up else "top")
