"""What-if: the profiler, the surface, its contours, and the overlay of limits."""

import json
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

import numpy as np
from htmltools import Tag, TagChild, tags

from extractml.api.explore import Explorer, Setting
from extractml.api.result import Result
from extractml.app import charts, edits, tasks
from extractml.app import widgets as w
from extractml.app.opened import OpenedStudy
from extractml.app.profiler import profiler, region_mark, round_step
from extractml.app.screens.goals import group, limit_fields
from extractml.app.visit import NotReady, Visit, action, choose
from extractml.app.work import FAULTS
from extractml.errors import InputError
from extractml.text import plain

_VIEWS = {"profiler": "Profiler", "surface": "Surface", "contours": "Contours", "limits": "Limits"}
_LEADS = {
    "profiler": "Drag a factor, and every curve follows. The band holds 95% of new runs; grey was not explored.",
    "surface": "Drag the surface to turn it. Its grey parts were not explored.",
    "contours": "White dots are your runs, and the diamond is the present setting. Pale parts were not explored.",
    "limits": "The green area is predicted to meet all your limits. Pale parts were not explored.",
}
_SLIDER_STEPS = 100
_FEWEST_SLIDER_STEPS = 4  # a factor's own step is used if it leaves this many
_MOST_NAMED_LEVELS = 5  # under a panel
_GRID_POINTS = 61


def render(visit: Visit) -> TagChild:
    tasks.require_readable_table(visit)
    view = visit.chosen_among("view", _VIEWS)
    return [
        w.heading("Explore", _LEADS[view], w.next_step("Best conditions", "best")),
        w.when_ready(visit, "explore", lambda: _content(visit, view)),
    ]


def dragged(visit: Visit, factor: str, text: str) -> Tag | None:
    """The profiler alone, with a factor moved; None if it cannot be drawn just now."""
    try:
        slide(visit, factor, text)
        explorers = _explorers(visit)
        return _profiler(visit.opened(), explorers, _setting(visit, explorers[0]))
    except (NotReady, *FAULTS):
        return None


def _models(visit: Visit) -> tuple[str, str]:
    """The label of the model that is shown, and of the one beside it. Either may be empty."""
    labels = ["", *tasks.fitted(visit).labels]
    return visit.chosen_among("model", labels), visit.chosen_among("second model", labels)


def _explorers(visit: Visit) -> list[Explorer]:
    first, second = _models(visit)
    wanted = [first or None, second] if second else [first or None]
    return [visit.result("Loading the model", tasks.explore, label) for label in wanted]


def _setting(visit: Visit, explorer: Explorer) -> Setting:
    """Where the factors stand. That is the centre at first, and after a change to the study that it does not fit."""
    setting = explorer.centre | json.loads(visit.chosen("at", "{}"))
    try:
        explorer.check(setting)
    except InputError:
        return explorer.centre
    return setting


def _content(visit: Visit, view: str) -> TagChild:
    opened = visit.opened()
    explorers = _explorers(visit)
    at = _setting(visit, explorers[0])
    first, second = _models(visit)
    labels = {label: label for label in tasks.fitted(visit).labels}
    tools = w.row(
        w.labelled(w.menu("Model", {"": "Recommended"} | labels, first, choose, "model")),
        w.labelled(w.menu("Beside it", {"": "None"} | labels, second, choose, "second model")),
        w.button("Go to the centre", choose, "at", "{}"),
        w.button("Go to the best", go_to_best),
    )
    if view == "profiler":
        note = None
        if explorers[0].components:
            note = w.hint("This is a mixture: as one component moves, the others make up the total in proportion.")
        body = tags.section(_profiler(opened, explorers, at), note, class_="card", data_key="profiler")
    else:
        body = _planes(visit, opened, explorers, at, view)
    command = ["predict", w.as_argument(opened.name), *(["--model", first] if first else [])]
    for name, value in at.items():
        command += ["--at", f"{name}={value if isinstance(value, str) else plain(value, 6)}"]
    toolbar = tags.div(w.tabs("view", _VIEWS, view), tools, class_="row spread toolbar", data_key="tools")
    return [toolbar, body, w.command_line(command)]


def _profiler(opened: OpenedStudy, explorers: list[Explorer], at: Setting) -> Tag:
    return profiler(opened, explorers, at, lambda factor: _control(opened, explorers[0], at, factor))


def _slider_step(opened: OpenedStudy, name: str, low: float, high: float) -> float:
    step = opened.config.factors[name].step
    if step and step * _FEWEST_SLIDER_STEPS <= high - low:
        return step
    return round_step((high - low or 1) / _SLIDER_STEPS)


def _control(opened: OpenedStudy, explorer: Explorer, at: Setting, name: str) -> Tag:
    """A factor's slider and number, or its list of levels."""
    title = opened.titles[name]
    value = at[name]
    if isinstance(value, str):
        factor = next(factor for factor in explorer.factors if factor.name == name)
        levels = w.menu(title, {level: level for level in factor.levels}, value, set_factor, name)
        names = None
        if len(factor.levels) <= _MOST_NAMED_LEVELS:
            names = tags.div([tags.span(level) for level in factor.levels], class_="levels", aria_hidden="true")
        return tags.div(tags.h3(title), names or tags.div(class_="levels"), levels, class_="setting", data_key=name)
    low, high = explorer.ranges[name]
    low = min(low, value)
    high = max(high, value)
    step = _slider_step(opened, name, *explorer.ranges[name])
    slider = tags.input(
        w.on(slide, name),
        type="range",
        min=w.typed(float(np.floor(round(low / step, 6)) * step)),
        max=w.typed(float(np.ceil(round(high / step, 6)) * step)),
        step=w.typed(float(step)),
        value=w.typed(value),
        aria_label=title,
        data_factor=name,
    )
    number = w.text_field(f"{title}, exactly", plain(value, 5), set_factor, name)
    ends = [tags.span(plain(low)), number, tags.span(plain(high))]
    return tags.div(tags.h3(title), slider, ends, class_="setting", data_key=name)


def _planes(visit: Visit, opened: OpenedStudy, explorers: list[Explorer], at: Setting, view: str) -> Tag:
    explorer = explorers[0]
    numeric = {name: opened.labels[name] for name, (low, high) in explorer.ranges.items() if low < high}
    if len(explorer.components) == 2:
        del numeric[explorer.components[1]]
    if len(numeric) < 2:
        return w.empty_state("This view needs two numeric factors", "The profiler shows all that this study has.")
    x = visit.chosen_among("x", numeric)
    others = {name: label for name, label in numeric.items() if name != x}
    y = visit.chosen_among("y", others)
    responses = {name: opened.labels[name] for name in explorer.models}
    response = visit.chosen_among("response", responses)
    menus = [w.menu("Across", numeric, x, choose, "x"), w.menu("Against", others, y, choose, "y")]
    if view != "limits":
        menus.insert(0, w.menu("Show", responses, response, choose, "response"))
        explorers = [one for one in explorers if response in one.models]
    drawn = _response_limits(opened) if view == "limits" else [response]
    explorers = [_predicting_only(one, drawn) for one in explorers]

    titles = opened.titles
    planes = [charts.DrawnPlane(one.grid(x, y, at, _GRID_POINTS), x, y, titles, one.rows(), at) for one in explorers]
    pictures = []
    for index, figure in enumerate(_figures(opened, planes, view, response)):
        labels = explorers[index].choice.labels
        model = labels[response] if view != "limits" else ", ".join(dict.fromkeys(labels.values()))
        description = f"{_VIEWS[view]} over {titles[x]} and {titles[y]}"
        pictures.append(tags.div(tags.h3(f"Model: {model}"), w.chart(f"{view}-{index}", figure, description)))
    picture = tags.section(
        tags.div(w.row([w.labelled(menu) for menu in menus]), class_="toolbar"),
        tags.div(pictures, class_="planes"),
        class_="card",
    )
    side = tags.div(
        _limits(opened, planes[0]) if view == "limits" else None, _held(opened, explorer, at, x, y), class_="stack"
    )
    return tags.div(picture, side, class_="with-right", data_key="planes")


def _predicting_only(explorer: Explorer, responses: Collection[str]) -> Explorer:
    """An explorer without the other responses, each of which would cost a whole grid."""
    return replace(explorer, models={name: model for name, model in explorer.models.items() if name in responses})


def _figures(
    opened: OpenedStudy, planes: list[charts.DrawnPlane], view: str, response: str
) -> list[charts.PlotlyFigure]:
    if view == "limits":
        limits = _response_limits(opened)
        return [
            charts.overlay(plane, {name: limits[name] for name in limits if name in plane.grid.predicted})
            for plane in planes
        ]
    heights = np.concatenate([plane.grid.predicted[response] for plane in planes])
    low = float(np.nanmin(heights))
    high = float(np.nanmax(heights))
    ends = (low, high) if low < high else (low - 1, high + 1)
    if view == "surface":
        return [charts.surface(plane, response, ends, is_narrow=len(planes) > 1) for plane in planes]
    return [charts.contours(plane, response, ends) for plane in planes]


def _response_limits(opened: OpenedStudy) -> dict[str, list[tuple[str, float]]]:
    limits = {}
    for name, goal in opened.config.optimize.goals.items():
        bounds = [(sign, value) for sign, value in (("≥", goal.at_least), ("≤", goal.at_most)) if value is not None]
        if bounds and name in opened.config.responses:
            limits[name] = bounds
    return limits


def _limits(opened: OpenedStudy, plane: charts.DrawnPlane) -> Tag:
    note = "They are the same limits as under Best conditions."
    if not _response_limits(opened):
        note = "There is no limit yet, so everything is green."
    elif not (plane.grid.margin >= 0).any():
        note = "Nothing in this plane meets them all. Ease one, or move a held factor."
    groups = [group(opened, name, limit_fields(opened, name)) for name in opened.config.responses]
    return w.card("Limits", w.hint(note), groups)


def _held(opened: OpenedStudy, explorer: Explorer, at: Setting, x: str, y: str) -> Tag:
    following = []
    if {x, y} & set(explorer.components):
        following = [name for name in explorer.components if name not in (x, y)]
    controls = [_control(opened, explorer, at, name) for name in at if name not in (x, y, *following)]
    note = None
    if following:
        note = w.hint(f"The rest of the blend is {' and '.join(opened.labels[name] for name in following)}.")
    elif not controls:
        note = w.hint("None: the figure shows every factor.")
    return w.card("The other factors", controls, note, region_mark(explorer.predict(at)))


def _move(visit: Visit, explorer: Explorer, name: str, value: float | str) -> None:
    visit.choose("at", json.dumps(explorer.moved(_setting(visit, explorer), name, value)))


@action
def slide(visit: Visit, name: str, text: str) -> None:
    # A blend may have no room to move that far; the slider then springs back.
    with suppress(NotReady, InputError):
        explorer = _explorers(visit)[0]
        # A slider's ends are round numbers, which may lie just past the runs. It never leaves their range by that.
        known = [*explorer.ranges[name], float(_setting(visit, explorer)[name])]
        _move(visit, explorer, name, min(max(float(text), min(known)), max(known)))


@action
def set_factor(visit: Visit, name: str, text: str) -> None:
    with suppress(NotReady):
        explorer = _explorers(visit)[0]
        value = edits.number_in(text) if name in explorer.ranges else text
        if value is not None:
            _move(visit, explorer, name, value)


@action
def go_to_best(visit: Visit) -> None:
    opened = visit.opened()

    def move(optimum: Result) -> None:
        if not tasks.is_optimum(optimum):
            raise InputError(optimum.notes[0])
        visit.choose("at", json.dumps(optimum.table[list(opened.config.factors)].to_dict("records")[0]))

    with suppress(NotReady):
        model = _models(visit)[0] or None
        visit.start("Searching for the best conditions", tasks.optimize, opened.study, model, then=move)
