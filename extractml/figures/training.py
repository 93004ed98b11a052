"""How models were trained: searches, learning curves, and the shape of a network."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from extractml.figures.style import COLOURS, add_legend, axis_label, new_figure, shortened

_MOST_CURVES = 10
_MOST_NODES = 14  # in a layer; the rest are counted


def convergence(panels: Mapping[str, tuple[pd.Series, str]]) -> Figure:
    """By title: the best score after each generation, and what that score is."""
    figure, axes = new_figure(len(panels), 4 if len(panels) > 6 else 3, 1.7)
    for panel, (title, (best, measure)) in zip(axes, panels.items(), strict=True):
        panel.step(
            np.arange(1, len(best) + 1), best.replace(np.inf, np.nan), where="post", marker="o" if len(best) < 3 else ""
        )
        panel.set(xlabel="generation", ylabel=axis_label(measure, None, 24), title=axis_label(title, None, 26))
        panel.xaxis.set_major_locator(MaxNLocator(4, integer=True))
        panel.locator_params(axis="y", nbins=4)
    return figure


def learning_curves(panels: Mapping[str, pd.DataFrame]) -> Figure:
    figure, axes = new_figure(len(panels), 4 if len(panels) > 6 else 3, 1.7)
    handles = {}
    for panel, (title, curves) in zip(axes, panels.items(), strict=True):
        for _, curve in list(curves.groupby("network"))[:_MOST_CURVES]:
            for column, name, colour, dashes in (("train", "training", 0, "-"), ("validation", "validation", 1, "--")):
                if curve[column].notna().any():
                    errors = curve[column].clip(1e-30, 1e30)
                    (handles[name],) = panel.plot(curve["epoch"], errors, dashes, color=COLOURS[colour], linewidth=0.8)
        panel.set(xlabel="epoch", ylabel="MSE", title=axis_label(title, None, 26), yscale="log")
        panel.xaxis.set_major_locator(MaxNLocator(4, integer=True))
        # The usual log labels are math text, which is switched off so that users' names show as typed.
        low, high = panel.get_ylim()
        if high < 30 * low:
            panel.set_yscale("linear")
        panel.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        panel.yaxis.set_minor_formatter(NullFormatter())
    add_legend(figure, handles)
    return figure


def networks(panels: Mapping[str, tuple[Sequence[str], Sequence[int], Sequence[str], bool, str]]) -> Figure:
    """By title: the inputs' names, the later layers' sizes and activations, whether it is a cascade, and the output."""
    figure, axes = new_figure(len(panels), 2, 2.2)
    for panel, (title, (inputs, sizes, activations, cascade, output)) in zip(axes, panels.items(), strict=True):
        counts = [len(inputs), *sizes]
        shown = [min(count, _MOST_NODES) for count in counts]
        gap = 1 / max(*shown, 4)
        layers = [
            [(depth, ((count - 1) / 2 - node) * gap) for node in range(count)] for depth, count in enumerate(shown)
        ]
        for depth, layer in enumerate(layers[1:], 1):
            for source in range(0 if cascade else depth - 1, depth):
                colour = "0.7" if source == depth - 1 else COLOURS[4]
                lines = [(start, end) for start in layers[source] for end in layer]
                panel.add_collection(LineCollection(lines, colors=colour, linewidths=0.35, zorder=1))
        for depth, (layer, count, name) in enumerate(zip(layers, counts, ["input", *activations], strict=True)):
            colour = COLOURS[0 if depth == 0 else 1 if depth == len(sizes) else 2]
            panel.plot(*np.transpose(layer), "o", color=colour, markersize=6.5, markeredgecolor="white", zorder=2)
            panel.text(depth, -0.56, f"{name}\n{count if depth else ''}", ha="center", va="top", fontsize=6)
        for place, name in [*zip(layers[0], inputs, strict=False), (layers[-1][0], output)]:
            side = {"ha": "left", "xytext": (6, 0)} if place[0] else {"ha": "right", "xytext": (-6, 0)}
            panel.annotate(shortened(name), place, textcoords="offset points", va="center", fontsize=6, **side)
        panel.set(xlim=(-0.1, len(sizes) + 0.1), ylim=(-0.72, 0.52), title=axis_label(title, None, 40))
        panel.axis("off")
    return figure
