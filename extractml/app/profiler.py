"""The profiler: a curve with its band for each factor and response.

It is drawn as plain SVG, because sixteen Plotly panels cannot be redrawn as fast as a hand moves.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from htmltools import Tag, TagChild, tags

from extractml.api.explore import Explorer, Forecast, Setting
from extractml.text import interval_text, plain, with_shared_decimals

if TYPE_CHECKING:
    from extractml.app.opened import OpenedStudy

_SIZE = 1000  # of a panel's own coordinates, both ways
_TICK_STEPS = (1, 2, 2.5, 5, 10)
_MOST_TICK_GAPS = 4
_BAND_REACH = 0.5  # of the curves' own span, beyond either end; more would flatten them
_LINE_STYLES = ("first", "second")


def round_step(rough: float) -> float:
    """The next round number from `rough` up."""
    power = 10.0 ** math.floor(math.log10(rough))
    return next(step * power for step in _TICK_STEPS if step * power >= rough * (1 - 1e-9))


@dataclass(frozen=True)
class ResponseAxis:
    """The height of one response's panels. Its ends are round, so that it seldom moves during a drag."""

    low: float
    high: float
    ticks: list[float]

    @classmethod
    def around(cls, values: np.ndarray) -> "ResponseAxis":
        known = values[np.isfinite(values)]
        span = float(np.ptp(known)) or 1.0
        step = round_step(span / _MOST_TICK_GAPS)
        half = step / 2
        low = math.floor(known.min() / half) * half
        high = max(math.ceil(known.max() / half) * half, low + half)
        return cls(low, high, [step * count for count in range(math.ceil(low / step), math.floor(high / step) + 1)])

    def depth(self, values: np.ndarray | float) -> np.ndarray:
        """How far below a panel's top the values lie."""
        return np.clip((self.high - np.asarray(values)) / (self.high - self.low), 0, 1) * _SIZE


def profiler(
    opened: "OpenedStudy", explorers: Sequence[Explorer], at: Setting, control: Callable[[str], TagChild]
) -> Tag:
    """Draws the profiles through `at` of one or two choices of model. `control` makes a factor's slider."""
    profiles = [explorer.profiles(at) for explorer in explorers]
    here = [explorer.predict(at) for explorer in explorers]
    factors = list(profiles[0])
    measured = explorers[0].rows()
    cells: list[TagChild] = []
    for response in explorers[0].models:
        having = [index for index, explorer in enumerate(explorers) if response in explorer.models]
        shown = [line for index in having for line in profiles[index].values()]
        axis = ResponseAxis.around(_heights(measured[response].to_numpy(float), shown, response))
        readings = [_reading(here[index], response, explorers[index], _LINE_STYLES[index]) for index in having]
        cells.append(tags.div(tags.h3(opened.titles[response]), readings, class_="reading"))
        cells.append(_ticks(axis))
        for place, factor in enumerate(factors):
            lines = [profiles[index][factor] for index in having]
            cells.append(_panel(place, lines, factor, response, axis, at[factor], here[0].predicted[response][0]))
    feet = [tags.div(region_mark(here[0]), class_="foot corner")]
    feet += [tags.div(control(factor), class_="foot") for factor in factors]
    layout = f"--factors: {len(factors)}; --responses: {len(explorers[0].models)}"
    return tags.div(tags.div(cells, class_="curves"), tags.div(feet, class_="feet"), id="profiler", style=layout)


def _heights(measured: np.ndarray, lines: list[Forecast], response: str) -> np.ndarray:
    """What a response's axis has to hold. A band that is far wider than the rest is cut off."""
    curves = np.concatenate([measured, *(line.predicted[response] for line in lines)])
    bands = np.concatenate([ends[response] for line in lines for ends in (line.low, line.high)])
    reach = _BAND_REACH * (np.nanmax(curves) - np.nanmin(curves))
    return np.concatenate([curves, bands.clip(np.nanmin(curves) - reach, np.nanmax(curves) + reach)])


def region_mark(here: Forecast) -> Tag:
    """Says whether a setting lies where the runs can speak for it."""
    if here.outside[0]:
        return tags.span("Outside the explored region: a guess", class_="region outside", role="status")
    return tags.span("Inside the explored region", class_="region", role="status")


def _reading(here: Forecast, response: str, explorer: Explorer, style: str) -> Tag:
    predicted, low, high = with_shared_decimals(end[response][0] for end in (here.predicted, here.low, here.high))
    return tags.p(
        tags.b(predicted),
        tags.small(explorer.choice.labels[response]),
        tags.span(interval_text(low, high)),
        class_=style,
    )


def _ticks(axis: ResponseAxis) -> Tag:
    marks = [tags.span(plain(tick), style=f"top: {100 * axis.depth(tick) / _SIZE:.1f}%") for tick in axis.ticks]
    return tags.div(marks, class_="ticks", aria_hidden="true")


def _panel(
    place: int, lines: list[Forecast], factor: str, response: str, axis: ResponseAxis, value: float | str, now: float
) -> Tag:
    values = np.asarray(lines[0].settings[factor])
    if isinstance(value, str):
        across = (np.arange(len(values)) + 0.5) / len(values) * _SIZE
        cursor = across[list(values).index(value)]
    else:
        across = np.linspace(0, _SIZE, len(values))
        cursor = np.interp(value, values, across)
    shapes = [
        _path("outside", _shading(across, lines[0].outside)),
        _path("grid", "".join(f"M0 {depth:.0f}H{_SIZE}" for depth in axis.depth(np.array(axis.ticks)))),
    ]
    draw = _levels if isinstance(value, str) else _curve
    for line, style in zip(lines, _LINE_STYLES, strict=False):
        depths = [axis.depth(ends[response]) for ends in (line.predicted, line.low, line.high)]
        shapes += draw(style, across, *depths)
    shapes.append(_path("cursor", f"M{cursor:.0f} 0V{_SIZE}"))
    shapes.append(_path("now", f"M{cursor:.0f} {axis.depth(now):.0f}h0"))
    picture = Tag("svg", shapes, viewBox=f"0 0 {_SIZE} {_SIZE}", preserveAspectRatio="none", aria_hidden="true")
    return tags.div(picture, class_="panel", data_factor=place)


def _curve(style: str, across: np.ndarray, predicted: np.ndarray, low: np.ndarray, high: np.ndarray) -> list[Tag]:
    band = _line(np.concatenate([across, across[::-1]]), np.concatenate([high, low[::-1]]))
    return [_path(f"band {style}", band), _path(f"curve {style}", _line(across, predicted))]


def _levels(style: str, across: np.ndarray, predicted: np.ndarray, low: np.ndarray, high: np.ndarray) -> list[Tag]:
    if style != _LINE_STYLES[0]:
        across = across + _SIZE / len(across) / 4  # beside the first model's
    bars = [f"M{x:.0f} {top:.0f}V{foot:.0f}" for x, top, foot in zip(across, high, low, strict=True) if top == top]
    dots = [f"M{x:.0f} {y:.0f}h0" for x, y in zip(across, predicted, strict=True)]
    return [_path(f"bars {style}", "".join(bars)), _path(f"dots {style}", "".join(dots))]


def _line(across: np.ndarray, depths: np.ndarray) -> str:
    points = [f"{x:.0f} {y:.1f}" for x, y in zip(across.tolist(), depths.tolist(), strict=True) if math.isfinite(y)]
    return "M" + "L".join(points) if points else ""


def _shading(across: np.ndarray, outside: np.ndarray) -> str:
    """Covers each stretch of points that lie outside the explored region."""
    borders = np.concatenate([[0], (across[1:] + across[:-1]) / 2, [_SIZE]])
    changes = np.flatnonzero(np.diff(np.concatenate([[False], outside, [False]])))
    return "".join(f"M{left:.0f} 0H{right:.0f}V{_SIZE}H{left:.0f}Z" for left, right in borders[changes].reshape(-1, 2))


def _path(style: str, outline: str) -> Tag:
    return Tag("path", class_=style, d=outline)
