"""The best conditions for the goals, the trade-offs between them, and the way to the next runs."""

from htmltools import Tag, TagChild, tags

from extractml.api.result import Result
from extractml.app import charts, edits, tasks
from extractml.app import widgets as w
from extractml.app.opened import OpenedStudy
from extractml.app.screens.confirm import confirmation
from extractml.app.screens.goals import goals_form
from extractml.app.screens.next_runs import next_runs
from extractml.app.visit import Visit, choose

_PARTS = {"answer": "The answer", "trade-offs": "Trade-offs", "next": "Next runs", "confirm": "Confirm in the lab"}


def render(visit: Visit) -> TagChild:
    tasks.require_readable_table(visit)
    opened = visit.opened()
    part = visit.chosen_among("part", _PARTS)
    draw = {"answer": _answer, "trade-offs": _trade_offs, "next": next_runs, "confirm": confirmation}[part]
    result = w.when_ready(visit, f"best-{part}", lambda: draw(visit, opened), opened.labels)
    if part != "confirm":  # whose tables need the whole width
        result = tags.div(goals_form(opened, list(opened.view.models or ())), result, class_="with-side", id="goals")
    return [
        w.heading("Best conditions", "Say what you want, and the answer follows.", w.next_step("Report", "report")),
        w.tabs("part", _PARTS, part),
        result,
    ]


def _tile(title: str, value: str, unit: str) -> Tag:
    return tags.div(tags.h3(title), tags.b(value), " ", tags.span(unit), class_="tile")


def _answer(visit: Visit, opened: OpenedStudy) -> TagChild:
    optimum = tasks.best_conditions(visit)
    if not tasks.is_optimum(optimum):
        return _best_measured(visit, opened, optimum)
    conditions, expected, alternatives = optimum.details.values()
    settings = []
    held = []
    for name, setting in zip(conditions["factor"], conditions["setting"], strict=True):
        if opened.config.factors[name].role == "covariate":
            held.append(f"{opened.titles[name]} at {setting}")
        else:
            settings.append(_tile(opened.labels[name], setting, opened.units[name]))
    leeway = conditions.drop(columns="unit", errors="ignore")
    others = w.data_table(alternatives, opened.labels, turned=len(alternatives) < len(alternatives.columns))
    return [
        w.card(
            "Set these",
            tags.div(settings, class_="tiles"),
            w.hint(f"What is measured and not set is held: {', '.join(held)}.") if held else None,
            w.folded("How far each may move", w.data_table(leeway, opened.titles)),
        ),
        w.card(
            "Expect this",
            w.data_table(expected, opened.labels),
            w.notes_list(visit, optimum.notes, names=opened.labels),
        ),
        w.findings_list(visit, optimum.findings, opened.labels),
        w.card("Other good conditions", others) if len(alternatives) > 1 else None,
        w.command_line(["optimize", w.as_argument(opened.name)]),
    ]


def _best_measured(visit: Visit, opened: OpenedStudy, found: Result) -> TagChild:
    (run,) = found.details.values()
    notes = [tags.p(w.words(visit, note, opened.labels)) for note in found.notes]
    return [
        w.card(found.title, notes, w.data_table(run.replace({"name": opened.labels}), {})),
        w.findings_list(visit, found.findings, opened.labels),
    ]


def _trade_offs(visit: Visit, opened: OpenedStudy) -> TagChild:
    config = opened.config
    aims = [name for name in config.responses if edits.goal_of(config, name) != "none"]
    for name, goal in config.optimize.goals.items():
        if name in config.factors and (goal.goal in ("maximize", "minimize") or goal.target is not None):
            aims.append(name)
    if len(aims) < 2:
        advice = "Give a second response a goal, or ask for a factor to be as low as possible, such as the time."
        return w.empty_state("A trade-off takes two goals", advice)
    tasks.fitted(visit)
    front = visit.result("Working out the trade-offs", tasks.trade_offs)
    if not tasks.is_optimum(front):
        return _best_measured(visit, opened, front)
    *_, listed = front.details.values()
    titles = {name: opened.labels[name] for name in aims}
    x = visit.chosen_among("trade x", titles)
    others = {name: title for name, title in titles.items() if name != x}
    y = visit.chosen_among("trade y", others)
    across, up = (front.table[name if name in config.factors else f"{name}_predicted"] for name in (x, y))
    menus = [w.menu("Across", titles, x, choose, "trade x"), w.menu("Against", others, y, choose, "trade y")]
    return [
        w.card(
            "What one goal costs another",
            w.chart("front", charts.trade_off(across, up, (opened.titles[x], opened.titles[y])), "Trade-offs"),
            w.hint("At each point, no goal can gain unless another loses. The orange one ranks first."),
            aside=tags.div(w.row([w.labelled(menu) for menu in menus]), class_="toolbar"),
        ),
        w.card("The conditions behind the points", w.data_table(listed, opened.labels)),
        w.command_line(["optimize", w.as_argument(opened.name), "--set", "optimize.combine=pareto"]),
    ]
