"""Predictions along one factor, with their intervals."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from extractml.figures.slices import BEST, PlottedResponse, Slices
from extractml.figures.style import COLOURS, axis_label, new_figure, shortened, thin_ticks
from extractml.optimization.uncertainty import intervals


def profiles(cuts: Slices, panels: Sequence[tuple[PlottedResponse, int]], columns: int) -> Figure:
    figure, axes = new_figure(len(panels), columns, 1.7 + 0.3 * any(cuts.factors[at].categorical for _, at in panels))
    first: dict[str, Any] = {}
    for panel, (response, column) in zip(axes, panels, strict=True):
        factor = cuts.factors[column]
        values = np.arange(len(factor.levels), dtype=float) if factor.categorical else cuts.axis(column, 60)
        x, possible = cuts.settings([column], [values])
        x, values = x[possible], values[possible]
        ends, predicted = intervals(response.model, x), response.model.predict(x)
        low, high = (np.where(np.isfinite(ends[end]), ends[end], np.nan) for end in ("low", "high"))
        if factor.categorical:
            panel.vlines(values, low, high, color=COLOURS[5], linewidth=2 if len(values) < 20 else 0.6)
            panel.plot(values, predicted, "o", markersize=3 if len(values) < 20 else 1)
            shown = slice(None, None, -(-len(values) // 8))
            names = [shortened(level, 22) for level in factor.levels[shown]]
            slant = {"rotation": 35, "ha": "right"} if sum(map(len, names)) > 18 else {}
            panel.set_xticks(values[shown], names, **slant)
            panel.set_xlim(-0.5, len(values) - 0.5)
        else:
            panel.fill_between(values, low, high, color=COLOURS[5], alpha=0.35, linewidth=0)
            panel.plot(values, predicted, ":", color=COLOURS[0])
            panel.plot(values, np.where(cuts.hull.holds(x), predicted, np.nan), color=COLOURS[0])
            thin_ticks(panel, 4)
        if cuts.best:
            panel.plot(cuts.point[column], response.model.predict(cuts.point[None])[0], clip_on=False, zorder=3, **BEST)
        panel.set_xlabel(cuts.label(column, 24))
        if first.setdefault(response.label, panel) is not panel:
            panel.sharey(first[response.label])
        if first[response.label] is panel or panel.get_subplotspec().is_first_col():
            panel.set_ylabel(axis_label(response.label, None, 18))
    return figure
