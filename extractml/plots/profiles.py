"""Predictions along one factor at a time, with their intervals."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from extractml.arrays import Floats
from extractml.experiment.dataset import factor_frame
from extractml.figures.axis import Axis
from extractml.figures.canvas import DOTTED, Ink, solid
from extractml.figures.chart import BEST, CURVE, POINT, Chart, Series, series, strokes
from extractml.figures.page import Page
from extractml.figures.palette import PALE_BLUE, SKY_BLUE
from extractml.models.model import Model
from extractml.plots.captions import figure_name, one_or_each, subject
from extractml.plots.holding import Holding, column_named
from extractml.plots.inputs import PlotInputs
from extractml.plots.plot import MOST_PANELS, NothingToPlot, Plot, Request
from extractml.plots.surfaces import varying_models
from extractml.results.model_choice import load_model
from extractml.text import unused_name

_POINTS = 41  # along a numeric factor
_MOST_IN_A_SUMMARY = 16  # panels; they are small, so four rows of four fit on a page
_MOST_IN_A_ROW = 4
_INTERVAL = "95% prediction interval"


class _Profile:
    """One model's predictions along one factor."""

    def __init__(self, holding: Holding, model: Model, response: str, label: str, column: int) -> None:
        self.holding = holding
        self.model = model
        self.response = response
        self.label = label
        self.column = column
        self.factor = holding.slices.factors[column]
        if self.factor.categorical:
            values = np.arange(len(self.factor.levels), dtype=float)
        else:
            values = holding.values(column, _POINTS)
        x, possible = holding.slices.settings([column], [values])
        self.x = x[possible]
        self.forecast = model.forecast(self.x)
        self.explored = holding.slices.explored.holds(self.x)

    def finite(self, name: str) -> Floats:
        return np.where(np.isfinite(self.forecast[name]), self.forecast[name], np.nan)

    def chart(self, title: str, upright: Axis) -> Chart:
        slices = self.holding.slices
        if self.factor.categorical:
            axis = Axis(self.holding.inputs.axis_label(self.factor.name), names=self.factor.levels)
            drawn = self._levels()
        else:
            axis = self.holding.axis(self.column)
            drawn = self._curve()
        if slices.at_optimum:
            drawn.append(series(slices.point[self.column], self.model.predict(slices.point[None]), BEST, "Optimum"))
        return Chart(title, axis, upright, tuple(drawn))

    def table(self) -> pd.DataFrame:
        table = factor_frame(self.holding.slices.factors, self.x)
        for end in ("predicted", "low", "high"):
            table[unused_name(f"{self.response}_{end}", table)] = self.forecast[end]
        for name, value in {"outside": ~self.explored, "varied": self.factor.name, "model": self.label}.items():
            table[unused_name(name, table)] = value
        return table

    def _curve(self) -> list[Series]:
        values = self.x[:, self.column]
        predicted = self.finite("predicted")
        has_ends = np.isfinite(self.finite("low") + self.finite("high"))
        around = np.append(values[has_ends], values[has_ends][::-1])
        ends = np.append(self.forecast["low"][has_ends], self.forecast["high"][has_ends][::-1])
        drawn = [series(around, ends, solid(PALE_BLUE), _INTERVAL)]
        if not self.explored.all():
            drawn.append(series(values, predicted, replace(CURVE, dashes=DOTTED), "Outside the explored region"))
        return [*drawn, series(values, np.where(self.explored, predicted, np.nan), CURVE, "Prediction")]

    def _levels(self) -> list[Series]:
        places = self.x[:, self.column]
        intervals = strokes((places, self.finite("low")), (places, self.finite("high")), Ink(SKY_BLUE, 1.5))
        return [intervals, series(places, self.finite("predicted"), POINT)]


def profiles(inputs: PlotInputs, request: Request) -> Iterator[Plot]:
    """Each response along each factor, or along the most important ones if there is no room for all."""
    holding = Holding.of(inputs, request)
    models, flat_note = varying_models(inputs, request)
    for group, cut_note in one_or_each(request, models):
        lines = []
        panels = []
        for response, label in group:
            model = load_model(inputs.run, response, label)
            columns = _columns(holding, request, response, len(group))
            own = [_Profile(holding, model, response, label, column) for column in columns]
            heights = np.concatenate([line.finite(end) for line in own for end in ("predicted", "low", "high")])
            upright = Axis(inputs.axis_label(response)).covering(heights)
            title = inputs.shown.model(label) if [name for name, _ in group].count(response) > 1 else ""
            panels += [line.chart(title, upright) for line in own]
            lines += own
        count = len(lines) // len(group)
        varied = {line.column for line in lines}
        caption = f"Predicted {subject(inputs, group, count)} along one factor at a time, with {_INTERVAL}s."
        caption += holding.sentence(varied if len(varied) == 1 else ())
        if varied & set(holding.slices.blend.tolist()):
            caption += " As one component changes, the others keep their proportions."
        page = Page(tuple(panels), count if len(group) > 1 and count > 2 else None)
        name = figure_name("profiles", inputs, request, group)
        yield Plot(name, caption + flat_note + cut_note, page, partial(_numbers, lines))


def _columns(holding: Holding, request: Request, response: str, model_count: int) -> list[int]:
    """The factors that get a panel."""
    inputs = holding.inputs
    columns = np.flatnonzero(np.ptp(holding.slices.x, axis=0) > 0).tolist()
    if request.x is not None:
        columns = [column for column in columns if column == column_named(inputs, request.x, "x")]
    if not columns:
        raise NothingToPlot("it takes a factor that varies.")
    room = MOST_PANELS
    if model_count > 1:
        room = min(_MOST_IN_A_SUMMARY // model_count, _MOST_IN_A_ROW)
    if len(columns) > room:
        columns = sorted([column for column in inputs.ranked_columns(response) if column in columns][:room])
    return columns


def _numbers(lines: list[_Profile]) -> pd.DataFrame:
    return pd.concat([line.table() for line in lines], ignore_index=True)
