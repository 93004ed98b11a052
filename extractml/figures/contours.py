"""Contours over two factors, or over the triangle of a three-part blend."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from extractml.arrays import Floats
from extractml.figures.slices import MOST_MARKED_SETTINGS, OPTIMUM_MARK, ROW_MARK, Pair, PlottedResponse, Slices
from extractml.figures.style import add_legend, new_figure, thin_ticks, wrapped
from extractml.optimization.landscape import Landscape
from extractml.text import plain

_POINTS = 80  # along an axis
_CORNERS = np.array([[0, 0], [1, 0], [0.5, 0.75**0.5]])  # of the triangle
_FLAT = 1e-9  # of the heights' size; a smaller range is rounding, and gets no contours
_SMALLEST_EXCESS = 1e-6  # that is shaded; a smaller one is rounding on the boundary


def contours(slices: Slices, panels: Sequence[tuple[PlottedResponse, Pair]]) -> Figure:
    """Draws contours for each response and pair of factors. The panels of one response share a colour scale."""
    figure, axes = new_figure(len(panels), height=2.15)
    planes = [_Plane(slices, pair, response.label, response.model.predict) for response, pair in panels]
    for panel, plane in zip(axes, planes, strict=True):
        plane.draw(panel, same_scale=[other for other in planes if other.title == plane.title])
    add_legend(figure, slices.legend())
    return figure


def overlay(slices: Slices, landscape: Landscape, pairs: Sequence[Pair]) -> Figure:
    """Draws the desirability over each pair of factors, greyed where a hard limit is broken."""
    goals = landscape.goals

    def desirability(x: Floats) -> Floats:
        return goals.desirability(landscape.values(x))

    figure, axes = new_figure(len(pairs), height=2.15)
    planes = [_Plane(slices, pair, "desirability", desirability) for pair in pairs]
    for panel, plane in zip(axes, planes, strict=True):
        plane.draw(panel, same_scale=planes)
        violation = goals.violation(landscape.values(plane.x))
        plane.shade(panel, violation, colors=[(0.35, 0.35, 0.35, 0.75)])
    handles = slices.legend()
    if any(goal.limited for goal in goals.goals):
        handles["breaks a limit"] = Patch(facecolor="0.45")
    add_legend(figure, handles)
    return figure


class _Plane:
    """One panel's grid of settings, with the height at each."""

    def __init__(self, slices: Slices, pair: Pair, title: str, predict: Callable[[Floats], Floats]) -> None:
        self.slices = slices
        self.pair = pair
        self.title = title
        self.is_ternary = slices.is_ternary(pair)
        _, self.x, self.possible = slices.plane(pair, _POINTS)
        self.grids = self._on_panel(self.x).T.reshape(2, *self.possible.shape)
        self.heights = self._on_grid(predict(self.x))

    def draw(self, panel: Any, same_scale: Sequence["_Plane"]) -> None:
        """Draws the contours, hatched where they were not explored, with the design's settings and the optimum."""
        title = self.title
        heights = np.concatenate([plane.heights.compressed() for plane in same_scale])
        if len(heights) and np.ptp(heights) > _FLAT * np.abs(heights).max():
            self._fill(panel, heights.min(), heights.max())
        else:
            title += ": the same throughout"
        self.shade(panel, self.slices.explored.excess(self.x), colors=[(1, 1, 1, 0.5)], hatches=["////"])
        self._mark_settings(panel)
        panel.set_title(wrapped(title))
        if self.is_ternary:
            self._name_corners(panel)
        else:
            self._label_axes(panel)

    def shade(self, panel: Any, excess: Floats, **style: Any) -> None:
        """Covers the settings whose excess over some boundary is above 0."""
        on_grid = self._on_grid(excess)
        if (on_grid > _SMALLEST_EXCESS).any():
            shaded = panel.contourf(*self.grids, on_grid, [_SMALLEST_EXCESS, 1e300], **style)
            shaded.set(edgecolor="0.5", linewidth=0)

    def _on_panel(self, x: Floats) -> Floats:
        """Turns settings into places on the panel. In a triangle, that is the corners' mean weighted by the shares."""
        if not self.is_ternary:
            return x[:, list(self.pair)]
        blend = self.slices.blend
        shares = x[:, blend] - self.slices.lowest[blend]
        return shares / shares.sum(axis=1, keepdims=True) @ _CORNERS

    def _on_grid(self, values: Floats) -> np.ma.MaskedArray:
        """Shapes values like the grid, masked where the setting cannot exist or the value is not finite."""
        finite = np.ma.masked_invalid(values.reshape(self.possible.shape))
        return np.ma.masked_where(~self.possible, finite)

    def _fill(self, panel: Any, low: float, high: float) -> None:
        levels = MaxNLocator(14).tick_values(low, high)
        filled = panel.contourf(*self.grids, self.heights, levels, cmap="viridis")
        bar_box = (1.03, 0.25, 0.05, 0.7) if self.is_ternary else (1.03, 0, 0.05, 1)
        bar = panel.figure.colorbar(filled, cax=panel.inset_axes(bar_box), ticks=MaxNLocator(5))
        bar.outline.set_visible(False)

    def _mark_settings(self, panel: Any) -> None:
        places = np.unique(self._on_panel(self.slices.x), axis=0)
        mark = ROW_MARK
        if len(places) > MOST_MARKED_SETTINGS:
            mark = ROW_MARK | {"markersize": 1, "markeredgewidth": 0}
        panel.plot(*places.T, linestyle="", clip_on=False, zorder=3, **mark)
        if self.slices.at_optimum:
            panel.plot(*self._on_panel(self.slices.point[None]).T, clip_on=False, zorder=4, **OPTIMUM_MARK)

    def _label_axes(self, panel: Any) -> None:
        across, up = self.grids
        panel.set(xlim=(across.min(), across.max()), xlabel=self.slices.label(self.pair[0]))
        panel.set(ylim=(up.min(), up.max()), ylabel=self.slices.label(self.pair[1]))
        thin_ticks(panel)

    def _name_corners(self, panel: Any) -> None:
        """Writes at each corner of the triangle its component, and how much of it there is."""
        panel.set(xlim=(-0.12, 1.12), ylim=(-0.2, 1.05), aspect="equal")
        panel.axis("off")
        for column, (across, up) in zip(self.slices.blend, _CORNERS, strict=True):
            highest = self.slices.axis(column, 2)[1]
            name = wrapped(f"{self.slices.factors[column].name} {plain(highest, 3)}", 18)
            if up > 0:
                panel.text(across, up + 0.04, name, ha="center", va="bottom")
            else:
                panel.text(across, up - 0.05, name, ha="center", va="top")
