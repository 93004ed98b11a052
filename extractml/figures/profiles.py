"""Predictions along one factor, with their intervals."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from extractml.arrays import Floats
from extractml.figures.slices import OPTIMUM_MARK, PlottedResponse, Slices
from extractml.figures.style import BLUE, SKY_BLUE, new_figure, shortened, thin_ticks, wrapped

_POINTS = 60  # along a numeric factor
_MANY_LEVELS = 20  # from here on, marks of full size would touch
_MOST_NAMED_LEVELS = 8  # that fit below a panel
_ROOM_FOR_LEVELS = 18  # characters; longer names are slanted


def profiles(slices: Slices, panels: Sequence[tuple[PlottedResponse, int]], columns: int) -> Figure:
    """Draws a profile for each response and factor's column. The panels of one response share their scale."""
    height = 1.7
    if any(slices.factors[column].categorical for _, column in panels):
        height += 0.3  # for slanted names
    figure, axes = new_figure(len(panels), columns, height)
    first_panels: dict[str, Any] = {}
    for panel, (response, column) in zip(axes, panels, strict=True):
        if slices.factors[column].categorical:
            _draw_levels(panel, slices, response, column)
        else:
            _draw_curve(panel, slices, response, column)
        if slices.at_optimum:
            at_optimum = response.model.predict(slices.point[None])[0]
            panel.plot(slices.point[column], at_optimum, clip_on=False, zorder=3, **OPTIMUM_MARK)
        panel.set_xlabel(slices.label(column, 24))
        first = first_panels.setdefault(response.label, panel)
        if panel is not first:
            panel.sharey(first)
        if panel is first or panel.get_subplotspec().is_first_col():
            panel.set_ylabel(wrapped(response.label, 18))
    return figure


def _draw_curve(panel: Any, slices: Slices, response: PlottedResponse, column: int) -> None:
    """Draws the prediction in its band, dotted outside the explored region."""
    x = _possible_settings(slices, column, slices.axis(column, _POINTS))
    values = x[:, column]
    predicted = response.model.predict(x)
    panel.fill_between(values, *_finite_interval(response, x), color=SKY_BLUE, alpha=0.35, linewidth=0)
    panel.plot(values, predicted, ":", color=BLUE)
    panel.plot(values, np.where(slices.explored.holds(x), predicted, np.nan), color=BLUE)
    thin_ticks(panel, 4)


def _draw_levels(panel: Any, slices: Slices, response: PlottedResponse, column: int) -> None:
    """Draws a point and its interval for each level of a categorical factor."""
    levels = slices.factors[column].levels
    x = _possible_settings(slices, column, np.arange(len(levels), dtype=float))
    places = x[:, column]
    is_crowded = len(places) >= _MANY_LEVELS
    panel.vlines(places, *_finite_interval(response, x), color=SKY_BLUE, linewidth=0.6 if is_crowded else 2)
    panel.plot(places, response.model.predict(x), "o", markersize=1 if is_crowded else 3)
    step = math.ceil(len(places) / _MOST_NAMED_LEVELS)
    names = [shortened(level, 22) for level in levels[::step]]
    if sum(map(len, names)) > _ROOM_FOR_LEVELS:
        panel.set_xticks(places[::step], names, rotation=35, ha="right")
    else:
        panel.set_xticks(places[::step], names)
    panel.set_xlim(-0.5, len(places) - 0.5)


def _possible_settings(slices: Slices, column: int, values: Floats) -> Floats:
    x, possible = slices.settings([column], [values])
    return x[possible]


def _finite_interval(response: PlottedResponse, x: Floats) -> list[Floats]:
    """Gives the low and high ends of the 95% interval, with a gap where one is infinite."""
    ends = response.model.forecast(x)
    return [np.where(np.isfinite(ends[end]), ends[end], np.nan) for end in ("low", "high")]
