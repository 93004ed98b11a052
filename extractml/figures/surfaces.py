"""Surfaces over two factors, in three dimensions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from extractml.figures.slices import BEST, RUN, Pair, PlottedResponse, Slices
from extractml.figures.style import add_legend, axis_label, new_figure


def surfaces(cuts: Slices, panels: Sequence[tuple[PlottedResponse, Pair]]) -> Figure:
    figure, axes = new_figure(len(panels), height=2.15, projection="3d")
    for panel, (response, pair) in zip(axes, panels, strict=True):
        _surface(panel, cuts, response, pair)
    add_legend(figure, cuts.legend())
    return figure


def _surface(panel: Any, cuts: Slices, response: PlottedResponse, pair: Pair) -> None:
    grids, x, possible = cuts.plane(pair, 21)
    heights = response.model.predict(x).reshape(possible.shape)
    heights = np.where(possible & np.isfinite(heights), heights, np.nan)
    low, high = float(np.nanmin(heights)), float(np.nanmax(heights))
    margin = max(0.05 * (high - low), 1e-3 * abs(high), 1e-9)
    colours = colormaps["viridis"](np.nan_to_num((heights - low) / (high - low + margin)))
    # A facet takes the colour of its first corner, and is explored if its middle is.
    cells = x.reshape(*possible.shape, -1)
    explored = cuts.hull.holds(((cells[:-1, :-1] + cells[1:, 1:]) / 2).reshape(-1, x.shape[1])).reshape(20, 20)
    colours[:-1, :-1][~explored, :3] = 0.3 * colours[:-1, :-1][~explored, :3] + 0.6
    panel.computed_zorder = False
    floor = low - 6 * margin
    runs = np.unique(cuts.runs[:, list(pair)], axis=0)[:150]
    panel.plot(*runs.T, floor, linestyle="", zorder=1, **RUN | {"markersize": 2})
    panel.plot_surface(
        *grids, heights, facecolors=colours, rstride=1, cstride=1, shade=False, linewidth=0, antialiased=False, zorder=2
    )
    if cuts.best:
        panel.plot(*cuts.point[list(pair)], response.model.predict(cuts.point[None])[0], zorder=3, **BEST)
    panel.set_zlim(floor, high + margin)
    panel.set_xlabel(cuts.label(pair[0], 22), labelpad=-6, fontsize=6)
    panel.set_ylabel(cuts.label(pair[1], 22), labelpad=-5, fontsize=6)
    panel.set_title(axis_label(response.label), y=0.95)
    panel.locator_params(nbins=3)
    panel.tick_params(pad=-3, labelsize=5.5)
    panel.tick_params(axis="z", pad=0)
    panel.view_init(24, -130)
    panel.set_box_aspect((1, 1, 0.8), zoom=0.86)
