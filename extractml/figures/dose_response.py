"""The figure of dose-response curves."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from extractml.figures.lab import check_panels, header_label, title_panel
from extractml.figures.style import COLOURS, new_figure, shortened, styled

if TYPE_CHECKING:
    from extractml.lab.dose_response.estimate import Potency

_MARKERS = "os^Dv"  # so that the samples differ in black and white too; more would crowd a panel
_FEW_DECADES = 2.5  # which leave room to label 2 and 5 as well


def dose_response_figure(potencies: Sequence["Potency"]) -> Figure:
    """Draws a few samples to a panel. A dose of 0 has no place on the log scale."""
    by_axis: dict[str, list[Potency]] = {}
    for potency in potencies:
        if potency.sample.doses.any():
            by_axis.setdefault(potency.sample.series.x_name, []).append(potency)
    size = len(_MARKERS)
    groups = [same[start : start + size] for same in by_axis.values() for start in range(0, len(same), size)]
    check_panels([group[0].sample.series.response for group in groups])
    with styled():
        figure, panels = new_figure(len(groups), columns=2, height=2.6)
        for index, (axes, group) in enumerate(zip(panels, groups, strict=True)):
            _draw_panel(axes, group)
            title_panel(axes, index, len(panels), "")
        return figure


def _draw_panel(axes: Axes, potencies: list["Potency"]) -> None:
    axes.set_xscale("log")
    axes.axhline(50, color=COLOURS[-1], linewidth=0.6, linestyle=":")
    handles = [_draw_sample(axes, potency, COLOURS[index], _MARKERS[index]) for index, potency in enumerate(potencies)]
    low, high = axes.get_xlim()
    if np.log10(high / low) < _FEW_DECADES:
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    bottom, top = axes.get_ylim()
    axes.set_ylim(min(bottom, 0), max(top, 100))
    series = potencies[0].sample.series
    response = "Response (%)"
    if len({potency.sample.series.response for potency in potencies}) == 1 and (series.condition or series.unit):
        response = header_label(series.response, series.unit or "%")
    axes.set(xlabel=header_label(series.x_name, series.x_unit), ylabel=response)
    names = [shortened(potency.sample.sample) for potency in potencies]
    axes.legend(handles, names, loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=2)


def _draw_sample(axes: Axes, potency: "Potency", colour: str, marker: str) -> Artist:
    """Draws the means with their SDs, the curve, and the IC50's limits along 50%. Gives the legend's mark."""
    sample = potency.sample
    shown = sample.doses > 0
    doses = sample.doses[shown]
    means = sample.groups.mean[shown]
    sd = np.nan_to_num(sample.shown_sd[shown])
    axes.errorbar(doses, means, sd, fmt="none", ecolor=colour, elinewidth=0.6, capsize=1.5, capthick=0.6)
    (points,) = axes.plot(doses, means, marker, color=colour, markersize=3)
    if potency.curve:
        dense = np.geomspace(doses[0], doses[-1], 200)
        axes.plot(dense, potency.curve.predict(dense), color=colour)
        limits = np.clip(potency.ic50[1:], doses[0], doses[-1])
        axes.plot(limits, [50, 50], color=colour, linewidth=3, alpha=0.4, solid_capstyle="butt")
    return points
