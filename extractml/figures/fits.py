"""How well models fit: predicted against observed, residuals, the comparison, and each factor's importance."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from extractml.analysis.diagnostics import normal_scores
from extractml.figures.style import COLOURS, MARKERS, add_legend, axis_label, new_figure, shortened, thin_ticks

_SPLITS = {"train": "training", "validation": "validation", "test": "held out", "cross-validation": "cross-validated"}
_MOST_POINTS = 1500


def parity(panels: Mapping[tuple[str, str], pd.DataFrame]) -> Figure:
    """From each (response label, model)'s rows of the predictions table."""
    figure, axes = new_figure(len(panels), 4 if len(panels) > 6 else 3, 1.75 if len(panels) > 6 else 2.1)
    handles = {}
    for panel, ((label, model), rows) in zip(axes, panels.items(), strict=True):
        rows = rows[np.isfinite(rows["predicted"])]
        for index, (split, name) in enumerate(_SPLITS.items()):
            part = rows[rows["split"] == split]
            if len(part := part[:: len(part) // _MOST_POINTS + 1]):
                colour = COLOURS[(0, 2, 1, 3)[index]]
                style = {"color": colour, "markersize": 3.2 if len(rows) < 300 else 1.2, "markeredgewidth": 0.6}
                fill = "none" if split == "train" else colour
                panel.plot(
                    part["observed"],
                    part["predicted"],
                    MARKERS[index],
                    markerfacecolor=fill,
                    rasterized=len(rows) > 300,
                    **style,
                )
                handles[name] = Line2D([], [], marker=MARKERS[index], linestyle="", color=colour, markerfacecolor=fill)
        ends = [rows["observed"].min(), rows["observed"].max()]
        panel.plot(ends, ends, color="0.5", linewidth=0.6, zorder=0)
        panel.set(xlabel=axis_label(f"observed {label}", None, 26), ylabel="predicted", title=shortened(model))
        thin_ticks(panel, 4)
    add_legend(figure, handles)
    return figure


def residuals(panels: Mapping[str, pd.DataFrame], limits: Mapping[str, float], brief: bool) -> Figure:
    """From each response's diagnostics: a Q-Q plot and, unless `brief`, residuals by prediction and by row."""
    each = 1 if brief else 3
    figure, axes = new_figure(each * len(panels), 4 if brief else 3, 1.75 if brief else 1.9)
    for index, (label, rows) in enumerate(panels.items()):
        studentized = rows["studentized"].notna().any()
        name = "studentized residual" if studentized else "residual"
        rows = rows.assign(value=rows["studentized" if studentized else "residual"]).dropna(subset="value")
        quantiles, *others = axes[each * index : each * (index + 1)]
        style = {"markersize": 3 if len(rows) < 300 else 1, "rasterized": len(rows) > 300}
        scores = normal_scores(len(rows))
        quantiles.plot(scores, np.sort(rows["value"]), "o", **style)
        quantiles.plot(
            scores[[0, -1]], scores[[0, -1]] * (1 if studentized else rows["value"].std()), color="0.5", linewidth=0.6
        )
        quantiles.set(xlabel="normal quantile", ylabel=name, title=axis_label(label, None, 20))
        for panel, (column, title) in zip(
            others, (("predicted", f"predicted {label}"), ("row", "row of the table")), strict=False
        ):
            panel.plot(rows[column], rows["value"], "o", **style)
            panel.axhline(0, color="0.5", linewidth=0.6)
            # With two or three degrees of freedom the limit is so far out that it would flatten the points.
            for limit in (limits[label], -limits[label]) if limits[label] < 4 * rows["value"].abs().max() else ():
                panel.axhline(limit, color=COLOURS[1], linestyle="--", linewidth=0.7)
            panel.set(xlabel=axis_label(title), ylabel=name)
            panel.locator_params(axis="x", nbins=5, integer=column == "row")
    return figure


def comparison(panels: Mapping[str, pd.DataFrame]) -> Figure:
    """From each response's rows of the comparison."""
    most = max(map(len, panels.values()))
    figure, axes = new_figure(len(panels), height=0.75 + 0.2 * most)
    for panel, (label, rows) in zip(axes, panels.items(), strict=True):
        places, errors = np.arange(len(rows)), rows[["rmse", "train_rmse"]].replace(np.inf, np.nan)
        held_out = panel.barh(places - 0.19, errors["rmse"], 0.36, color=COLOURS[1])
        training = panel.barh(places + 0.19, errors["train_rmse"], 0.36, color=COLOURS[5])
        panel.set_yticks(places, [shortened(model, 18) for model in rows["model"]])
        panel.set(xlabel=axis_label(f"RMSE of {label}", None, 28), ylim=(len(rows) - 0.4, -0.6))
        panel.locator_params(axis="x", nbins=4)
    add_legend(figure, {"held out": held_out, "training": training})
    return figure


def importance(panels: Mapping[str, pd.DataFrame]) -> Figure:
    """From each response's rows of `explain`: the VSR with its limits, or else the total Sobol index."""
    panels = {label: rows[:12] for label, rows in panels.items()}
    figure, axes = new_figure(len(panels), 2 if len(panels) < 5 else 3, 0.75 + 0.16 * max(map(len, panels.values())))
    for panel, (label, rows) in zip(axes, panels.items(), strict=True):
        places = np.arange(len(rows))
        if rows["vsr"].lt(1e6).all():
            panel.barh(places, rows["vsr"], 0.6, color=COLOURS[5])
            panel.hlines(places, rows["vsr_low"], rows["vsr_high"].clip(upper=1e6), color="black", linewidth=0.7)
            panel.axvline(1, color="0.4", linestyle="--", linewidth=0.7)
            panel.set_xlabel("VSR")
        else:
            panel.barh(places, rows["sobol_total"].fillna(0), 0.6, color=COLOURS[5])
            panel.set_xlabel("total Sobol index")
        panel.set_yticks(places, [shortened(name) for name in rows["factor"]])
        panel.set(title=axis_label(label, None, 24), ylim=(len(rows) - 0.4, -0.6))
    return figure


def pareto(values: pd.DataFrame) -> Figure:
    """Each aim against each later one; the first row is the most desirable."""
    pairs = [(a, b) for b in range(values.shape[1]) for a in range(b)][:6]
    figure, axes = new_figure(len(pairs))
    for panel, (a, b) in zip(axes, pairs, strict=True):
        (front,) = panel.plot(values.iloc[:, a], values.iloc[:, b], "o")
        (best,) = panel.plot(values.iloc[0, a], values.iloc[0, b], "*", color=COLOURS[1], markersize=10)
        panel.set(xlabel=axis_label(values.columns[a]), ylabel=axis_label(values.columns[b]))
        thin_ticks(panel)
    add_legend(figure, {"Pareto front": front, "most desirable": best})
    return figure
