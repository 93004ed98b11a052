"""Surfaces over two factors, in three dimensions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from extractml.arrays import Bools, Floats
from extractml.figures.slices import MOST_MARKED_SETTINGS, OPTIMUM_MARK, ROW_MARK, Pair, PlottedResponse, Slices
from extractml.figures.style import add_legend, new_figure, wrapped

_POINTS = 21  # along an axis; each facet is a shape of its own in the SVG


def surfaces(slices: Slices, panels: Sequence[tuple[PlottedResponse, Pair]]) -> Figure:
    """Draws a surface for each response and pair of factors."""
    figure, axes = new_figure(len(panels), height=2.15, projection="3d")
    for panel, (response, pair) in zip(axes, panels, strict=True):
        _draw_surface(panel, slices, response, pair)
    add_legend(figure, slices.legend())
    return figure


def _draw_surface(panel: Any, slices: Slices, response: PlottedResponse, pair: Pair) -> None:
    """Draws one surface, pale where it was not explored, above a floor that marks the design's settings."""
    grids, x, possible = slices.plane(pair, _POINTS)
    heights = response.model.predict(x).reshape(possible.shape)
    heights = np.where(possible & np.isfinite(heights), heights, np.nan)
    low = float(np.nanmin(heights))
    high = float(np.nanmax(heights))
    margin = max(0.05 * (high - low), 1e-3 * abs(high), 1e-9)  # above 0 even for a flat surface
    floor = low - 6 * margin

    colours = colormaps["viridis"](np.nan_to_num((heights - low) / (high - low + margin)))
    facet_colours = colours[:-1, :-1]  # a view: a facet takes the colour of its first corner
    unexplored = ~_explored_facets(slices, x)
    facet_colours[unexplored, :3] = 0.3 * facet_colours[unexplored, :3] + 0.6

    panel.computed_zorder = False
    settings = np.unique(slices.x[:, list(pair)], axis=0)[:MOST_MARKED_SETTINGS]
    panel.plot(*settings.T, floor, linestyle="", zorder=1, **ROW_MARK | {"markersize": 2})
    panel.plot_surface(
        *grids, heights, facecolors=colours, rstride=1, cstride=1, shade=False, linewidth=0, antialiased=False, zorder=2
    )
    if slices.at_optimum:
        at_optimum = response.model.predict(slices.point[None])[0]
        panel.plot(*slices.point[list(pair)], at_optimum, zorder=3, **OPTIMUM_MARK)
    panel.set_zlim(floor, high + margin)
    _label_axes(panel, slices, response, pair)


def _explored_facets(slices: Slices, x: Floats) -> Bools:
    """Tells for each facet of the grid whether its middle lies in the explored region."""
    corners = x.reshape(_POINTS, _POINTS, -1)
    middles = (corners[:-1, :-1] + corners[1:, 1:]) / 2
    return slices.explored.holds(middles.reshape(-1, x.shape[1])).reshape(_POINTS - 1, _POINTS - 1)


def _label_axes(panel: Any, slices: Slices, response: PlottedResponse, pair: Pair) -> None:
    """Labels the axes and sets the view, tightly enough for three panels in a row."""
    panel.set_xlabel(slices.label(pair[0], 22), labelpad=-6, fontsize=6)
    panel.set_ylabel(slices.label(pair[1], 22), labelpad=-5, fontsize=6)
    panel.set_title(wrapped(response.label), y=0.95)
    panel.locator_params(nbins=3)
    panel.tick_params(pad=-3, labelsize=5.5)
    panel.tick_params(axis="z", pad=0)
    panel.view_init(24, -130)
    panel.set_box_aspect((1, 1, 0.8), zoom=0.86)
