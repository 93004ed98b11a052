"""Figures of the goals: the overlay of limits, the desirability, the Pareto front and the search."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import cycle

import numpy as np
import pandas as pd

from extractml.arrays import Floats, seed_of
from extractml.config.figures import Hold
from extractml.errors import InputError
from extractml.experiment.dataset import factor_frame
from extractml.figures.axis import Axis
from extractml.figures.canvas import Ink
from extractml.figures.chart import BEST, POINT, Chart, series
from extractml.figures.maps import Boundary, ContourMap, OverlayMap
from extractml.figures.page import Page
from extractml.figures.palette import BLACK, BLUE, GREEN, PURPLE, VERMILION
from extractml.optimization.goals import Goal, Goals
from extractml.optimization.pareto import pareto_front
from extractml.optimization.region import SearchRegion
from extractml.plots.captions import in_words, lettered
from extractml.plots.holding import Holding
from extractml.plots.inputs import PlotInputs
from extractml.plots.planes import Plane, factor_groups, notes_on, numbers_of, refuse_screening
from extractml.plots.plot import MOST_PANELS, NothingToPlot, Plot, Request
from extractml.plots.training import progress_chart
from extractml.results.model_choice import with_best_for_missing
from extractml.results.optimum import Recommendation

_MOST_MAPS = 3  # one row of panels
_MOST_PARETO_AIMS = 5  # with more, nearly every point is on the front
_FRONT_POINTS = 25  # enough to show the front's shape
_LINE_INKS = [
    Ink(colour, 1, dashes=dashes)
    for dashes in ((), (5, 1.5), (1, 1.2))
    for colour in (BLUE, VERMILION, GREEN, PURPLE, BLACK)
]


def overlay(inputs: PlotInputs, request: Request) -> Iterator[Plot]:
    """The lines of all hard limits, around the area that meets them."""
    goals = _limited_goals(inputs)
    names = [goal.name for goal in goals]
    responses = [name for name in names if name in inputs.run.config.responses]
    labels = with_best_for_missing(inputs.run, inputs.choice, responses).labels
    holding, planes = _planes(inputs, request)
    factor_names = list(inputs.run.config.factors)
    panels = []
    numbers = []
    for plane in planes:
        predicted = {response: plane.predicted(response, labels[response]) for response in responses}
        values = {name: plane.on_grid(column) for name, column in zip(factor_names, plane.x.T, strict=True)} | predicted
        boundaries: list[Boundary] = []
        for goal, ink in zip(goals, cycle(_LINE_INKS)):
            boundaries += _boundaries(inputs, goal, values[goal.name], ink)
        panels.append(OverlayMap("", plane.ground, tuple(boundaries)))
        columns = {f"{response}_predicted": heights for response, heights in predicted.items()}
        columns["meets_limits"] = np.all([boundary.margin >= 0 for boundary in boundaries], axis=0)
        numbers.append((plane, columns))
    limits = [
        f"{inputs.shown.in_sentence(goal.name)} {inputs.shown.quantity(goal.name, _signed(goal.limits_text))}"
        for goal in goals
    ]
    caption = f"Overlay plot of the limits{_by_models(inputs, {name: labels[name] for name in responses})}: "
    if any(columns["meets_limits"].any() for _, columns in numbers):
        caption += f"the yellow area has {in_words(limits)}."
    else:
        caption += f"no setting that is shown has {in_words(limits)}."
    yield Plot("overlay", caption + notes_on(holding, planes), Page(tuple(panels)), partial(numbers_of, numbers))


def desirability(inputs: PlotInputs, request: Request) -> Iterator[Plot]:
    """The overall desirability, where it says more than the contours of one response do."""
    found = _optimum(inputs)
    goals = found.landscape.goals
    if len(goals.aims) < 2 and not any(goals.goals[index].direction == "target" for index in goals.aims):
        raise NothingToPlot("it takes a target, or two goals or more. Try `contour`.")
    holding, planes = _planes(inputs, request)
    grids = [plane.on_grid(goals.desirability(found.landscape.values(plane.x))) for plane in planes]
    colour_range = (float(np.nanmin(grids)), float(np.nanmax(grids)))
    pairs = list(zip(planes, grids, strict=True))
    panels = tuple(ContourMap("Desirability", plane.ground, grid, colour_range) for plane, grid in pairs)
    caption = f"Contours of the overall desirability{_by_models(inputs, _aimed_models(found))}."
    if any(goal.limited for goal in goals.goals):
        caption += " The hard limits are not shown."
    numbers = [(plane, {"desirability": grid}) for plane, grid in pairs]
    yield Plot("desirability", caption + notes_on(holding, planes), Page(panels), partial(numbers_of, numbers))


def trade_offs(inputs: PlotInputs, request: Request) -> Iterator[Plot]:
    """The Pareto front, for each pair of aims."""
    found = _optimum(inputs)
    aims = _aims(found)
    if not 1 < len(aims) <= _MOST_PARETO_AIMS:
        raise NothingToPlot(f"it takes 2 to {_MOST_PARETO_AIMS} goals, and this study has {len(aims)}.")
    config = inputs.run.config
    front = found.x
    if config.optimize.combine != "pareto":
        rng = np.random.default_rng(seed_of(config.seed, "front"))
        front = pareto_front(found.landscape, replace(found.best, points=found.x), _FRONT_POINTS, rng)
    if len(front) < 2:
        raise NothingToPlot("the goals do not conflict: one setting is the best for all of them.")
    values = found.landscape.values(front)[:, found.landscape.goals.aims]
    axes = [Axis(inputs.axis_label(name)) for name in aims]
    panels = []
    for up in range(len(aims)):
        for across in range(up):
            points = series(values[:, across], values[:, up], POINT, "Pareto front")
            best = series(values[0, across], values[0, up], BEST, "Most desirable")
            panels.append(Chart("", axes[across], axes[up], (points, best)))
    table = factor_frame(inputs.run.dataset.factors, front)
    for name, column in zip(aims, values.T, strict=True):
        if name in config.responses:
            table[f"{name}_predicted"] = column
    caption = f"The Pareto front{_by_models(inputs, _aimed_models(found))}: no goal can gain without another losing."
    yield Plot("pareto-front", caption, Page(tuple(panels)), table.copy)


def optimum_search(inputs: PlotInputs, request: Request) -> Iterator[Plot]:
    """The convergence of each model's search for the optimum, if that went by generations."""
    found = _optimum(inputs)
    if not len(found.convergence):
        raise NothingToPlot("the search for the optimum has no generations. Set `optimize.method: ga`.")
    searched = [optimum for optimum in inputs.rival_optima or [found] if len(optimum.convergence)][:MOST_PANELS]
    aims = _aims(found)
    column = "desirability"
    measure = "Desirability"
    if len(aims) == 1:
        column = f"{aims[0]}_predicted"
        measure = inputs.axis_label(aims[0])
    names = [in_words(list(map(inputs.shown.model, dict.fromkeys(each.choice.labels.values())))) for each in searched]
    panels = [
        progress_chart(name, each.convergence[column], measure) for name, each in zip(names, searched, strict=True)
    ]
    method = inputs.run.config.optimize.method.upper()
    caption = f"The best point after each generation of the {method} search for the optimum, with {lettered(names)}."
    table = pd.concat([each.convergence.assign(model=each.choice.name) for each in searched], ignore_index=True)
    yield Plot("optimum-search", caption, Page(tuple(panels)), table.copy)


def _optimum(inputs: PlotInputs) -> Recommendation:
    if not inputs.optimum:
        raise NothingToPlot(inputs.why_no_optimum)
    return inputs.optimum


def _limited_goals(inputs: PlotInputs) -> list[Goal]:
    """The goals with hard limits. They are known without a search, which fails if the limits cannot be met."""
    config = inputs.run.config
    dataset = inputs.run.dataset
    limited = []
    if config.optimize.goals:
        region = SearchRegion.of(config, dataset.factors, dataset.x, config.optimize.region)
        limited = [goal for goal in Goals.of(config, dataset, region).goals if goal.limited]
    if not limited:
        raise NothingToPlot("there are no limits to draw. Give `at_least` or `at_most` under `optimize.goals`.")
    return limited


def _planes(inputs: PlotInputs, request: Request) -> tuple[Holding, list[Plane]]:
    """Slices through the optimum unless told otherwise, as one through the centre may well miss every good setting."""
    refuse_screening(inputs)
    is_configured = not isinstance(inputs.figure_spec.hold, str)
    usual: Hold | None = None
    if not request.hold and not is_configured and _has_optimum(inputs):
        usual = "optimum"
    holding = Holding.of(inputs, request, usual)
    return holding, [Plane.of(holding, columns) for columns in factor_groups(holding, request, None, _MOST_MAPS)]


def _has_optimum(inputs: PlotInputs) -> bool:
    try:
        return inputs.optimum is not None
    except InputError:  # the limits cannot be met, and the overlay shows why
        return False


def _boundaries(inputs: PlotInputs, goal: Goal, values: Floats, ink: Ink) -> Iterator[Boundary]:
    name = f"{inputs.shown.name(goal.name)} {inputs.shown.quantity(goal.name, _signed(goal.limits_text))}"
    for sign, limit in ((1, goal.at_least), (-1, goal.at_most)):
        if np.isfinite(limit):
            yield Boundary(name, _signed(f"{limit:g}"), sign * (values - limit), ink)


def _signed(text: str) -> str:
    return text.replace("-", "−")


def _aims(found: Recommendation) -> list[str]:
    """What is to be raised, lowered or brought to a target, and not just kept within limits."""
    goals = found.landscape.goals
    return [goals.goals[index].name for index in goals.aims]


def _aimed_models(found: Recommendation) -> dict[str, str]:
    return {response: label for response, label in found.choice.labels.items() if response in _aims(found)}


def _by_models(inputs: PlotInputs, labels: dict[str, str]) -> str:
    """Names the responses' models in brackets."""
    shown = inputs.shown
    names = {shown.model(label) for label in labels.values()}
    if len(names) < 2:
        return "".join(f" ({name} model)" for name in names)
    parts = [f"{shown.model(label)} for {shown.in_sentence(response)}" for response, label in labels.items()]
    return f" (models: {in_words(parts)})"
