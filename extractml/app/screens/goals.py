"""The form of goals and limits, of which the table's screen and the overlay show parts too."""

from htmltools import Tag, TagChild, tags

from extractml.app import edits
from extractml.app import widgets as w
from extractml.app.opened import OpenedStudy
from extractml.app.visit import Changes, Visit, action
from extractml.config.optimize import GoalSpec
from extractml.errors import InputError
from extractml.text import plain

_IMPORTANCE = {"1": "Least", "2": "Less", "3": "Usual", "4": "More", "5": "Most"}
_FACTOR_GOALS = {"": edits.GOALS["none"]} | {goal: edits.GOALS[goal] for goal in ("minimize", "maximize")}
_REGIONS = {
    "explored": "Where my runs explored",
    "factorial": "Between the levels −1 and +1",
    "range": "In each factor's whole range",
}


def goals_form(opened: OpenedStudy, labels: list[str]) -> Tag:
    """All that `optimize` is asked. `labels` are the models to choose from."""
    spec = opened.config.optimize
    models = {"best": "The one that predicts best"} | {label: label for label in labels}
    model = spec.model
    if isinstance(model, dict):
        model = ""
        models[model] = "One for each response"
    return w.card(
        "Your goals",
        [_response_goal(opened, name) for name in opened.config.responses],
        w.folded("Hold or limit a factor", [_factor_goal(opened, name) for name in opened.config.factors]),
        w.folded(
            "Where to search, and by which model",
            w.labelled(w.menu("Search", _REGIONS, spec.region, set_search, "region")),
            w.labelled(w.menu("Model", models, model, set_search, "model")),
        ),
    )


def goal_menu(opened: OpenedStudy, response: str, name: str) -> Tag:
    return w.menu(name, edits.GOALS, edits.goal_of(opened.config, response), set_goal, response)


def limit_fields(opened: OpenedStudy, name: str) -> Tag:
    goal = opened.config.optimize.goals.get(name, GoalSpec())
    fields = [_number_field("At least", name, "at_least", goal), _number_field("At most", name, "at_most", goal)]
    return w.row(fields)


def group(opened: OpenedStudy, name: str, *content: TagChild) -> Tag:
    """The controls of one response or factor, under its name."""
    title = opened.titles[name]
    return tags.div(tags.h3(title), *content, class_="goal", role="group", aria_label=title, data_key=name)


def _number_field(title: str, name: str, key: str, goal: GoalSpec) -> Tag:
    return w.labelled(w.text_field(title, getattr(goal, key), set_goal_number, name, key))


def _response_goal(opened: OpenedStudy, name: str) -> Tag:
    goal = opened.config.optimize.goals.get(name, GoalSpec())
    numbers = limit_fields(opened, name)
    if goal.target is not None:
        numbers.insert(0, _number_field("Target", name, "target", goal))
    if len(opened.config.responses) > 1 and edits.goal_of(opened.config, name) != "none":
        importance = w.typed(float(goal.importance))
        options = {importance: importance} | _IMPORTANCE if importance not in _IMPORTANCE else _IMPORTANCE
        numbers.append(w.labelled(w.menu("Importance", options, importance, set_goal_number, name, "importance")))
    return group(opened, name, goal_menu(opened, name, "Goal"), numbers)


def _factor_goal(opened: OpenedStudy, name: str) -> Tag:
    spec = opened.config.optimize
    dataset = opened.view.dataset
    assert dataset is not None
    factor = next(factor for factor in dataset.factors if factor.name == name)
    held = spec.fixed.get(name)
    if factor.categorical:
        levels = {"": "Any"} | {level: level for level in factor.levels}
        return group(opened, name, w.labelled(w.menu("Hold at", levels, w.typed(held), hold_factor, name)))
    hold = w.labelled(w.text_field("Hold at", held, hold_factor, name))
    if factor.covariate or held is not None:
        return group(opened, name, w.row(hold))
    numbers = limit_fields(opened, name)
    numbers.insert(0, hold)
    direction = spec.goals.get(name, GoalSpec()).goal or ""
    options = _FACTOR_GOALS if direction in _FACTOR_GOALS else _FACTOR_GOALS | {direction: direction}
    return group(opened, name, numbers, w.menu("Goal", options, direction, set_factor_goal, name))


def _goal_key_changes(opened: OpenedStudy, name: str, key: str, value: float | str | None) -> Changes:
    """Sets one key of a goal. A factor's goal goes altogether once nothing is asked of it."""
    asked = opened.config.optimize.goals.get(name, GoalSpec()).model_dump() | {key: value}
    if name in opened.config.factors and not any(
        asked[part] is not None for part in ("goal", "target", "at_least", "at_most")
    ):
        return {("optimize", "goals", name): None}
    changes: Changes = {("optimize", "goals", name, key): value}
    if key == "target":
        changes["optimize", "goals", name, "goal"] = None
    return changes


@action
def set_goal(visit: Visit, response: str, goal: str) -> None:
    opened = visit.opened()
    edits.section_of(opened.config, response)
    target = None
    if goal == "target":
        if opened.view.dataset is None:
            raise InputError("A target can be set once the table has results.")
        target = float(plain(opened.view.dataset.frame()[response].median(), 3))
        visit.message = ("done", f"The target is {plain(target)} for now. Type your own under Best conditions.")
    visit.edit(edits.goal_changes(response, goal, target))


@action
def set_goal_number(visit: Visit, name: str, key: str, text: str) -> None:
    visit.edit(_goal_key_changes(visit.opened(), name, key, edits.number_in(text)))


@action
def set_factor_goal(visit: Visit, name: str, goal: str) -> None:
    visit.edit(_goal_key_changes(visit.opened(), name, "goal", goal or None))


@action
def hold_factor(visit: Visit, name: str, text: str) -> None:
    factor = visit.opened().config.factors.get(name)
    value = (text or None) if factor and factor.type == "categorical" else edits.number_in(text)
    changes: Changes = {("optimize", "fixed", name): value}
    if value is not None:
        changes["optimize", "goals", name] = None
    visit.edit(changes)


@action
def set_search(visit: Visit, key: str, value: str) -> None:
    if value:
        visit.edit({("optimize", key): value})
