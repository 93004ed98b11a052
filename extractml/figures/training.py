"""How models were trained: the convergence of searches, and learning curves."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from extractml.figures.style import BLUE, VERMILION, add_legend, columns_for, new_figure, wrapped

_MOST_NETWORKS = 10  # whose curves can be told apart in one panel
_LOG_SCALE_RATIO = 30  # errors that span less would get hardly a tick on a log scale
# By the column of the learning curves: the name in the legend, the colour and the dashes.
_CURVES = {"train": ("training", BLUE, "-"), "validation": ("validation", VERMILION, "--")}


def convergence(panels: Mapping[str, tuple[pd.Series, str]]) -> Figure:
    """Draws searches, given by title as the best score after each generation and the name of that score."""
    figure, axes = new_figure(len(panels), columns_for(len(panels)), height=1.7)
    for panel, (title, (best, measure)) in zip(axes, panels.items(), strict=True):
        generations = np.arange(1, len(best) + 1)
        marker = "o" if len(best) < 3 else ""  # so few generations make no line to see
        panel.step(generations, best.replace(np.inf, np.nan), where="post", marker=marker)
        panel.set(xlabel="generation", ylabel=wrapped(measure, 24), title=wrapped(title, 26))
        panel.xaxis.set_major_locator(MaxNLocator(4, integer=True))
        panel.locator_params(axis="y", nbins=4)
    return figure


def learning_curves(panels: Mapping[str, pd.DataFrame]) -> Figure:
    """Draws the error after each epoch, from each model's rows of the learning curves, by title."""
    figure, axes = new_figure(len(panels), columns_for(len(panels)), height=1.7)
    handles = {}
    for panel, (title, curves) in zip(axes, panels.items(), strict=True):
        for _, curve in list(curves.groupby("network"))[:_MOST_NETWORKS]:
            for column, (name, colour, dashes) in _CURVES.items():
                if curve[column].notna().any():
                    errors = curve[column].clip(1e-30, 1e30)  # a log scale has no room for 0 or infinity
                    (handles[name],) = panel.plot(curve["epoch"], errors, dashes, color=colour, linewidth=0.8)
        panel.set(xlabel="epoch", ylabel="MSE", title=wrapped(title, 26))
        _scale_errors(panel)
        panel.xaxis.set_major_locator(MaxNLocator(4, integer=True))
    add_legend(figure, handles)
    return figure


def _scale_errors(panel: Any) -> None:
    """Puts the errors on a log scale, if they span enough for one."""
    panel.set_yscale("log")
    low, high = panel.get_ylim()
    if high < _LOG_SCALE_RATIO * low:
        panel.set_yscale("linear")
    # The usual log labels are math text, which is switched off so that users' names show as typed.
    panel.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    panel.yaxis.set_minor_formatter(NullFormatter())
