"""How well models fit: predicted against observed, residuals, the comparison, and each factor's importance."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from extractml.analysis.diagnostics import normal_scores
from extractml.figures.style import (
    BLUE,
    GREEN,
    PURPLE,
    SKY_BLUE,
    VERMILION,
    add_legend,
    columns_for,
    new_figure,
    shortened,
    thin_ticks,
    wrapped,
)

# By split: the name in the legend, the marker, its colour and its fill.
_SPLIT_MARKS = {
    "train": ("training", "o", BLUE, "none"),
    "validation": ("validation", "s", GREEN, GREEN),
    "test": ("held out", "^", VERMILION, VERMILION),
    "cross-validation": ("cross-validated", "D", PURPLE, PURPLE),
}
_MOST_POINTS = 1500  # of one split; more are thinned, as they would only cover each other
_MANY_POINTS = 300  # from here on marks are small, and an SVG holds them as one image
# With two or three degrees of freedom the outlier limit is so far out that it would flatten the points.
_FARTHEST_LIMIT = 4  # times the largest residual
_MOST_FACTORS = 12  # in a panel of importance
_LARGEST_VSR = 1e6  # a larger ratio comes from a model with next to no error, and says nothing
_MOST_PARETO_PANELS = 6  # two rows


def parity(panels: Mapping[tuple[str, str], pd.DataFrame]) -> Figure:
    """Draws predicted against observed values, from the rows of the predictions by response's label and model."""
    columns = columns_for(len(panels))
    figure, axes = new_figure(len(panels), columns, height=1.75 if columns == 4 else 2.1)
    handles: dict[str, Line2D] = {}
    for panel, ((label, model), rows) in zip(axes, panels.items(), strict=True):
        rows = rows[np.isfinite(rows["predicted"])]
        handles |= _mark_splits(panel, rows)
        ends = [rows["observed"].min(), rows["observed"].max()]
        panel.plot(ends, ends, color="0.5", linewidth=0.6, zorder=0)
        panel.set(xlabel=wrapped(f"observed {label}", 26), ylabel="predicted", title=shortened(model))
        thin_ticks(panel, 4)
    add_legend(figure, handles)
    return figure


def _mark_splits(panel: Any, rows: pd.DataFrame) -> dict[str, Line2D]:
    """Plots each split's predictions with a mark of its own, and returns those marks for the legend."""
    size = 3.2 if len(rows) < _MANY_POINTS else 1.2
    handles = {}
    for split, (name, marker, colour, fill) in _SPLIT_MARKS.items():
        points = rows[rows["split"] == split]
        if points.empty:
            continue
        points = points[:: len(points) // _MOST_POINTS + 1]
        panel.plot(
            points["observed"],
            points["predicted"],
            marker,
            color=colour,
            markerfacecolor=fill,
            markersize=size,
            markeredgewidth=0.6,
            rasterized=len(rows) > _MANY_POINTS,
        )
        handles[name] = Line2D([], [], marker=marker, linestyle="", color=colour, markerfacecolor=fill)
    return handles


def residuals(panels: Mapping[str, pd.DataFrame], limits: Mapping[str, float], brief: bool) -> Figure:
    """Draws each response's residuals: a Q-Q plot and, unless `brief`, against the prediction and the row.

    Args:
        panels: The diagnostics, by the response's label.
        limits: The outlier limit, by the same.
        brief: Whether there is room for only one panel a response.
    """
    if brief:
        figure, axes = new_figure(len(panels), columns=4, height=1.75)
    else:
        figure, axes = new_figure(3 * len(panels), columns=3, height=1.9)
    free_panels = iter(axes)
    for label, rows in panels.items():
        is_studentized = bool(rows["studentized"].notna().any())
        column = "studentized" if is_studentized else "residual"
        name = "studentized residual" if is_studentized else "residual"
        rows = rows.dropna(subset=column)
        panel = next(free_panels)
        _draw_quantiles(panel, rows[column], is_studentized)
        panel.set(xlabel="normal quantile", ylabel=name, title=wrapped(label, 20))
        if brief:
            continue
        for against, title in {"predicted": f"predicted {label}", "row": "row of the table"}.items():
            panel = next(free_panels)
            _draw_residuals(panel, rows[against], rows[column], limits[label])
            panel.set(xlabel=wrapped(title), ylabel=name)
            panel.locator_params(axis="x", nbins=5, integer=against == "row")
    return figure


def _draw_quantiles(panel: Any, values: pd.Series, is_studentized: bool) -> None:
    """Draws a normal Q-Q plot, with the line that normal residuals would follow."""
    scores = normal_scores(len(values))
    panel.plot(scores, np.sort(values), "o", **_residual_mark(len(values)))
    sd = 1 if is_studentized else values.std()
    ends = scores[[0, -1]]
    panel.plot(ends, ends * sd, color="0.5", linewidth=0.6)


def _draw_residuals(panel: Any, against: pd.Series, values: pd.Series, limit: float) -> None:
    panel.plot(against, values, "o", **_residual_mark(len(values)))
    panel.axhline(0, color="0.5", linewidth=0.6)
    if limit < _FARTHEST_LIMIT * values.abs().max():
        for height in (limit, -limit):
            panel.axhline(height, color=VERMILION, linestyle="--", linewidth=0.7)


def _residual_mark(count: int) -> dict[str, Any]:
    return {"markersize": 3 if count < _MANY_POINTS else 1, "rasterized": count > _MANY_POINTS}


def comparison(panels: Mapping[str, pd.DataFrame]) -> Figure:
    """Draws each model's held-out and training RMSE as bars, from the rows of the comparison by response's label."""
    most_models = max(map(len, panels.values()))
    figure, axes = new_figure(len(panels), height=0.75 + 0.2 * most_models)
    for panel, (label, rows) in zip(axes, panels.items(), strict=True):
        places = np.arange(len(rows))
        errors = rows[["rmse", "train_rmse"]].replace(np.inf, np.nan)
        held_out = panel.barh(places - 0.19, errors["rmse"], 0.36, color=VERMILION)
        training = panel.barh(places + 0.19, errors["train_rmse"], 0.36, color=SKY_BLUE)
        panel.set_yticks(places, [shortened(model, 18) for model in rows["model"]])
        panel.set(xlabel=wrapped(f"RMSE of {label}", 28), ylim=(len(rows) - 0.4, -0.6))
        panel.locator_params(axis="x", nbins=4)
    add_legend(figure, {"held out": held_out, "training": training})
    return figure


def importance(panels: Mapping[str, pd.DataFrame]) -> Figure:
    """Draws each factor's VSR with its limits, or else its total Sobol index, from each response's importance."""
    panels = {label: rows[:_MOST_FACTORS] for label, rows in panels.items()}
    most_factors = max(map(len, panels.values()))
    columns = 2 if len(panels) < 5 else 3
    figure, axes = new_figure(len(panels), columns, height=0.75 + 0.16 * most_factors)
    for panel, (label, rows) in zip(axes, panels.items(), strict=True):
        places = np.arange(len(rows))
        if rows["vsr"].lt(_LARGEST_VSR).all():
            panel.barh(places, rows["vsr"], 0.6, color=SKY_BLUE)
            high = rows["vsr_high"].clip(upper=_LARGEST_VSR)
            panel.hlines(places, rows["vsr_low"], high, color="black", linewidth=0.7)
            panel.axvline(1, color="0.4", linestyle="--", linewidth=0.7)
            panel.set_xlabel("VSR")
        else:
            panel.barh(places, rows["sobol_total"].fillna(0), 0.6, color=SKY_BLUE)
            panel.set_xlabel("total Sobol index")
        panel.set_yticks(places, [shortened(name) for name in rows["factor"]])
        panel.set(title=wrapped(label, 24), ylim=(len(rows) - 0.4, -0.6))
    return figure


def pareto(values: pd.DataFrame) -> Figure:
    """Draws a Pareto front for each pair of aims. Each aim is a column, and the first row is the most desirable."""
    pairs = [(across, up) for up in range(values.shape[1]) for across in range(up)][:_MOST_PARETO_PANELS]
    figure, axes = new_figure(len(pairs))
    for panel, (across, up) in zip(axes, pairs, strict=True):
        (front,) = panel.plot(values.iloc[:, across], values.iloc[:, up], "o")
        (best,) = panel.plot(values.iloc[0, across], values.iloc[0, up], "*", color=VERMILION, markersize=10)
        panel.set(xlabel=wrapped(values.columns[across]), ylabel=wrapped(values.columns[up]))
        thin_ticks(panel)
    add_legend(figure, {"Pareto front": front, "most desirable": best})
    return figure
