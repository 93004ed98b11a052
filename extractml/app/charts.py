"""Plotly figures, as the plain mappings that plotly.js takes."""

import html
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from extractml.api.explore import Forecast

PlotlyFigure = dict[str, Any]

_TEAL = "#17766b"
_ORANGE = "#c2571a"
_GREY = "#8a9492"
_RULE = "#e6eae9"
_OTHER_LINES = ("#3b62b5", _ORANGE, "#8a4fa3", "#7a6a12", "#b03a5b")
_ON_THE_EDGE = 1e-3  # of a range; a whole plane may lie on a face of the region, but for rounding
_DIGITS = 7  # more than a screen can show, and half the text of a full float


@dataclass(frozen=True)
class DrawnPlane:
    """Predictions over two factors, with what a figure of them marks."""

    grid: Forecast
    x: str
    y: str
    titles: Mapping[str, str]  # of the factors and responses
    rows: pd.DataFrame
    at: Mapping[str, float | str]

    @property
    def side(self) -> int:
        return math.isqrt(len(self.grid.outside))

    def square(self, values: ArrayLike) -> np.ndarray:
        return np.asarray(values, float).reshape(self.side, self.side)

    def axes(self) -> dict[str, Any]:
        across = self.square(self.grid.settings[self.x])[0]
        up = self.square(self.grid.settings[self.y])[:, 0]
        return {"x": _numbers(across), "y": _numbers(up)}


def observed_against_predicted(held_out: pd.DataFrame, title: str) -> PlotlyFigure:
    """Each run's measurement against what a model predicted without it."""
    both = held_out[["observed", "predicted"]].to_numpy(float)
    ends = _numbers([np.nanmin(both), np.nanmax(both)])
    diagonal = {"x": ends, "y": ends, "mode": "lines", "line": {"color": _GREY, "width": 1}, "hoverinfo": "skip"}
    points = {
        "x": _numbers(held_out["observed"]),
        "y": _numbers(held_out["predicted"]),
        "text": [f"Run {row}" for row in held_out["row"]],
        "mode": "markers",
        "marker": {"color": _TEAL, "size": 8, "opacity": 0.85},
        "hovertemplate": "%{text}: observed %{x:.4g}, predicted %{y:.4g}<extra></extra>",
    }
    return {"data": [diagonal, points], "layout": _layout(f"Observed {title}", "Predicted without that run")}


def trade_off(across: ArrayLike, up: ArrayLike, titles: tuple[str, str]) -> PlotlyFigure:
    """The conditions of a Pareto front, by two of their outcomes."""
    points = {
        "x": _numbers(across),
        "y": _numbers(up),
        "text": [f"Rank {rank}" for rank in range(1, np.size(across) + 1)],
        "mode": "markers",
        "marker": {"color": [_ORANGE] + [_TEAL] * (np.size(across) - 1), "size": 10},
        "hovertemplate": "%{text}: %{x:.4g} and %{y:.4g}<extra></extra>",
    }
    return {"data": [points], "layout": _layout(*titles)}


def surface(plane: DrawnPlane, response: str, ends: tuple[float, float], is_narrow: bool) -> PlotlyFigure:
    """A response's surface, grey where it was not explored. Its colours run between the `ends`."""
    heights = plane.square(plane.grid.predicted[response])
    outside = plane.square(plane.grid.outside) > 0
    # A facet needs all four corners, so the grey part reaches one point into the coloured one.
    near_outside = np.lib.stride_tricks.sliding_window_view(np.pad(outside, 1), (3, 3)).any(axis=(2, 3))
    shared = {
        "type": "surface",
        **plane.axes(),
        "showscale": False,
        "hovertemplate": "%{x:.4g}, %{y:.4g}: <b>%{z:.4g}</b><extra></extra>",
        "lighting": {"ambient": 0.9, "diffuse": 0.3, "specular": 0},
    }
    colours = {"colorscale": "Viridis", "cmin": ends[0], "cmax": ends[1]}
    traces = [shared | colours | {"z": _numbers(np.where(outside, np.nan, heights))}]
    if outside.any():
        greys = [[0, "#c9cfce"], [1, "#e4e8e7"]]
        traces.append(shared | {"z": _numbers(np.where(near_outside, heights, np.nan)), "colorscale": greys})
    distance = 2.1 if is_narrow else 1.35
    scene = {
        "xaxis": _axis(plane.titles[plane.x]) | {"nticks": 5},
        "yaxis": _axis(plane.titles[plane.y]) | {"nticks": 5},
        "zaxis": _axis(plane.titles[response]) | {"nticks": 5, "range": list(ends)},
        "aspectratio": {"x": 1, "y": 1, "z": 0.7},
        "camera": {
            "eye": {"x": -distance, "y": -distance, "z": distance * 0.55},
            "center": {"x": 0, "y": 0, "z": -0.15},
        },
    }
    layout = _layout("", "") | {"scene": scene, "margin": dict.fromkeys("lrtb", 0), "uirevision": distance}
    return {"data": traces, "layout": {key: value for key, value in layout.items() if not key.endswith("axis")}}


def contours(plane: DrawnPlane, response: str, ends: tuple[float, float]) -> PlotlyFigure:
    """A response's contours. Their colours run between the `ends`."""
    filled = {
        "type": "contour",
        **plane.axes(),
        "z": _numbers(plane.square(plane.grid.predicted[response])),
        "colorscale": "Viridis",
        "zmin": ends[0],
        "zmax": ends[1],
        "contours": {"showlabels": True, "labelfont": {"color": "white", "size": 11}},
        "line": {"width": 0.5, "color": "rgba(255,255,255,0.6)"},
        "colorbar": {"thickness": 12, "outlinewidth": 0},
        "hovertemplate": "%{x:.4g}, %{y:.4g}: <b>%{z:.4g}</b><extra></extra>",
    }
    return _map(plane, [filled])


def overlay(plane: DrawnPlane, limits: Mapping[str, list[tuple[str, float]]]) -> PlotlyFigure:
    """Where every limit is met, with a line for each limit. `limits` has each response's signs and values."""
    traces = [_region(plane, plane.grid.margin, "rgba(23,118,107,0.28)")]
    for index, (response, bounds) in enumerate(limits.items()):
        colour = _OTHER_LINES[index % len(_OTHER_LINES)]
        for sign, value in bounds:
            traces.append(
                {
                    "type": "contour",
                    **plane.axes(),
                    "z": _numbers(plane.square(plane.grid.predicted[response])),
                    "contours": {"type": "constraint", "operation": "=", "value": value},
                    "line": {"color": colour, "width": 2},
                    "name": _text(f"{plane.titles[response]} {sign} {value:g}"),
                    "showlegend": True,
                    "hoverinfo": "skip",
                }
            )
    figure = _map(plane, traces)
    figure["layout"] |= {"showlegend": True, "legend": {"orientation": "h", "y": 1.02, "yanchor": "bottom"}}
    return figure


def _map(plane: DrawnPlane, traces: list[dict[str, Any]]) -> PlotlyFigure:
    """Lays over some traces the unexplored region, the runs and the present setting."""
    settings = plane.rows[[plane.x, plane.y]].drop_duplicates()
    mark = {"mode": "markers", "showlegend": False, "cliponaxis": False, "hoverinfo": "skip"}
    dot = {"color": "white", "size": 7, "line": {"color": "#222", "width": 1}}
    diamond = {"color": _ORANGE, "size": 13, "symbol": "diamond", "line": {"color": "white", "width": 1.5}}
    marks = [
        _region(plane, plane.grid.excess - _ON_THE_EDGE, "rgba(238,241,240,0.72)"),
        mark | {"x": _numbers(settings[plane.x]), "y": _numbers(settings[plane.y]), "marker": dot},
        mark | {"x": [plane.at[plane.x]], "y": [plane.at[plane.y]], "marker": diamond},
    ]
    layout = _layout(plane.titles[plane.x], plane.titles[plane.y])
    for name, values in plane.axes().items():
        layout[f"{name}axis"] |= {"range": [values[0], values[-1]], "showgrid": False, "mirror": True}
    return {"data": [*traces, *marks], "layout": layout}


def _region(plane: DrawnPlane, values: np.ndarray, colour: str) -> dict[str, Any]:
    """Fills the part of a plane where some values are above 0."""
    signs = np.sign(values[~np.isnan(values)])
    has_border = len(set(signs)) > 1
    return {
        "type": "contour" if has_border else "heatmap",
        **plane.axes(),
        "z": _numbers(plane.square(values if has_border else np.sign(values))),
        "zmin": -1,
        "zmax": 1,
        "contours": {"start": 0, "end": 0, "size": 1, "coloring": "fill", "showlines": False},
        "colorscale": [[0, "rgba(255,255,255,0)"], [1, colour]],
        "showscale": False,
        "hoverinfo": "skip",
    }


def _layout(across: str, up: str) -> dict[str, Any]:
    flat = {"fixedrange": True, "showline": True, "linecolor": "#c5cccb", "automargin": True}
    return {
        "xaxis": _axis(across) | flat,
        "yaxis": _axis(up) | flat,
        "font": {"family": "system-ui, 'Segoe UI', 'Liberation Sans', sans-serif", "size": 12, "color": "#33403e"},
        "margin": {"l": 56, "r": 16, "t": 12, "b": 44},
        "showlegend": False,
        "hovermode": "closest",
    }


def _axis(title: str) -> dict[str, Any]:
    return {"title": {"text": _text(title), "font": {"size": 12}}, "gridcolor": _RULE, "zeroline": False}


def _text(text: str) -> str:
    """Plotly reads tags such as links in its text, so a user's are escaped."""
    return html.escape(text, quote=False)


def _numbers(values: ArrayLike) -> list[Any]:
    """An array as JSON takes it, with null for what is missing."""
    array = np.asarray(values, float)
    if array.ndim > 1:
        return [_numbers(line) for line in array]
    return [float(f"{value:.{_DIGITS}g}") if math.isfinite(value) else None for value in array.tolist()]
