"""Surfaces and contours of the responses."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from extractml.arrays import Floats
from extractml.figures.maps import ContourMap
from extractml.figures.page import Page, Panel
from extractml.figures.relief import Relief
from extractml.plots.captions import Models, figure_name, in_words, lettered, one_or_each, subject
from extractml.plots.holding import Holding
from extractml.plots.inputs import PlotInputs
from extractml.plots.planes import Plane, factor_groups, notes_on, numbers_of, refuse_screening
from extractml.plots.plot import MOST_PANELS, NothingToPlot, Plot, Request
from extractml.results.model_choice import load_model

_MOST_PAIRS = 15  # of one response
_PAIRS_IN_A_SUMMARY = 3  # of each response, where there is room: one row


@dataclass(frozen=True)
class _Slice:
    """One model's predictions over one plane."""

    response: str
    label: str
    plane: Plane

    @property
    def heights(self) -> Floats:
        return self.plane.predicted(self.response, self.label)


def surfaces(inputs: PlotInputs, request: Request) -> Iterator[Plot]:
    """Each response over pairs of factors, in three dimensions."""
    return _figures("surface", inputs, request)


def contours(inputs: PlotInputs, request: Request) -> Iterator[Plot]:
    """Each response's contours over pairs of factors."""
    return _figures("contour", inputs, request)


def varying_models(inputs: PlotInputs, request: Request) -> tuple[Models, str]:
    """The asked models but for the baselines, which have no shape, and a sentence on those for a summary."""
    asked = inputs.chosen_for(request)
    models = [(response, label) for response, label in asked if not inputs.family(label).is_baseline]
    flat = [inputs.shown.in_sentence(response) for response, label in asked if (response, label) not in models]
    if not models:
        raise NothingToPlot(f"the model of {in_words(flat)} is the mean, the same at every setting. Name another.")
    if flat and request.summary:
        return models, f" Not shown, as the model is only the mean: {in_words(flat)}."
    return models, ""


def _figures(kind: str, inputs: PlotInputs, request: Request) -> Iterator[Plot]:
    refuse_screening(inputs)
    holding = Holding.of(inputs, request)
    models, flat_note = varying_models(inputs, request)
    for group, cut_note in one_or_each(request, models):
        room = _pairs_for_each(len(group))
        slices = []
        for response, label in group:
            for columns in factor_groups(holding, request, response, room):
                slices.append(_Slice(response, label, Plane.of(holding, columns)))
        if not all(np.isfinite(each.heights).any() for each in slices):
            raise NothingToPlot("the model has no finite prediction at the held values.")
        panels = tuple(_panel(kind, inputs, request, each, slices) for each in slices)
        page = Page(panels, 3 if len(panels) <= MOST_PANELS else 4)
        planes = [each.plane for each in slices]
        caption = _opening(kind, inputs, group, planes) + notes_on(holding, planes) + flat_note + cut_note
        values = [(each.plane, {_column_name(each, group): each.heights}) for each in slices]
        yield Plot(figure_name(kind, inputs, request, group), caption, page, partial(numbers_of, values))


def _pairs_for_each(model_count: int) -> int:
    if model_count == 1:
        return _MOST_PAIRS
    if model_count * _PAIRS_IN_A_SUMMARY <= MOST_PANELS:
        return _PAIRS_IN_A_SUMMARY
    return 1


def _opening(kind: str, inputs: PlotInputs, models: Models, planes: list[Plane]) -> str:
    what = {"surface": "Response surface", "contour": "Contour plot"}[kind]
    if len(planes) > 1:
        what += "s"
    text = f"{what} of {subject(inputs, models, len(planes) // len(models))}"
    if len({plane.columns for plane in planes}) == 1:
        return f"{text} against {planes[0].name}."
    if len(models) == 1 and len(planes) <= _PAIRS_IN_A_SUMMARY:
        return f"{text} against {lettered([plane.name for plane in planes]).replace(' and (', ', and (')}."
    return f"{text} against pairs of factors."


def _column_name(each: _Slice, models: Models) -> str:
    """As `predict` names it, but with the label where one response has several models."""
    if [response for response, _ in models].count(each.response) > 1:
        return f"{each.response}_{each.label}_predicted"
    return f"{each.response}_predicted"


def _panel(kind: str, inputs: PlotInputs, request: Request, one: _Slice, slices: list[_Slice]) -> Panel:
    siblings = [each for each in slices if each.response == one.response]
    heights = np.array([each.heights for each in siblings])
    colour_range = (float(np.nanmin(heights)), float(np.nanmax(heights)))
    label = inputs.axis_label(one.response)
    title = [label] if kind == "contour" else []
    if len({each.label for each in siblings}) > 1:
        title.append(inputs.shown.model(one.label))
    floor = ContourMap(", ".join(title), one.plane.ground, one.heights, colour_range)
    if kind == "contour":
        return floor
    (held_height,) = load_model(inputs.run, one.response, one.label).predict(one.plane.holding.slices.point[None])
    return Relief(floor, label, float(held_height), request.view or inputs.figure_spec.view)
