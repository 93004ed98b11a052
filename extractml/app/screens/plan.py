"""Plans a new study: its factors, its responses and a design, to a config and a run sheet."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from htmltools import Tag, TagChild, tags

import extractml
from extractml.app import widgets as w
from extractml.app.edits import GOALS, number_in, whole_number_in
from extractml.app.visit import Changes, Visit, action, choose, go
from extractml.app.work import Bench
from extractml.config.design_types import DESIGN_TYPES
from extractml.errors import InputError
from extractml.text import file_stem

_DESIGNS = {
    "box-behnken": ("Box-Behnken", "The usual choice for 3 to 5 factors. Three levels each, and no extreme corners."),
    "central-composite": ("Central composite", "For 2 to 5 factors. Some runs may lie beyond your low and high."),
    "adaptive": ("Adaptive, in batches", "A small first batch; each next one is chosen from your results so far."),
    "definitive-screening": (
        "Definitive screening",
        "Finds the few that matter among many factors, and any curvature.",
    ),
    "plackett-burman": ("Plackett-Burman", "Ranks many factors in the fewest runs."),
    "full-factorial": ("Full factorial", "Every combination of the levels."),
    "fractional-factorial": ("Fractional factorial", "A part of all the combinations of two levels."),
    "orthogonal-array": ("Orthogonal array", "Taguchi's L9 and its relatives, analysed by level means."),
    "simplex-centroid": ("Mixture: simplex centroid", "For shares that add up. Give each from 0 to 100, or 0 to 1."),
    "simplex-lattice": ("Mixture: simplex lattice", "For shares that add up. Give each from 0 to 100, or 0 to 1."),
    "i-optimal": ("I-optimal", "Any number of runs, and categories too. Chosen for precise predictions."),
    "d-optimal": ("D-optimal", "Any number of runs, and categories too. Chosen for precise coefficients."),
    "space-filling": ("Space-filling", "Runs spread evenly, for models that assume no shape."),
}
_FIRST_LINES = {"factor": 3, "response": 1}
_FACTOR_FIELDS = {
    "name": "Name",
    "unit": "Unit",
    "low": "Low",
    "high": "High",
    "step": "Step",
    "levels": "Or its categories",
}
_FIRST_FACTOR = {"name": "Time", "unit": "min", "low": "10", "high": "30", "step": "1", "levels": "A, B, C"}
_GOALS = {goal: title for goal, title in GOALS.items() if goal != "target"}  # which needs results


@dataclass(frozen=True)
class PlannedStudy:
    """The form, as the arguments of `init` and the changes that follow it."""

    name: str
    design: str
    factors: list[str]
    responses: list[str]
    changes: Changes


def render(visit: Visit) -> TagChild:
    titles = {name: title for name, (title, _) in _DESIGNS.items() if name in DESIGN_TYPES}
    titles |= {name: name for name in DESIGN_TYPES if name not in titles}
    design = visit.chosen_among("plan.design", titles)
    sizes = [w.labelled(_field(visit, f"plan.{key}", title, "automatic")) for key, title in _sizes(design).items()]
    about = w.card(
        "The design",
        w.labelled(_field(visit, "plan.name", "Name of the study", "study")),
        w.labelled(w.menu("Kind of design", titles, design, choose, "plan.design")),
        w.hint(_DESIGNS.get(design, ("", ""))[1]),
        w.row(sizes),
    )
    make = w.button("Make the run sheet →", make_plan, kind="primary")
    return [
        w.heading("Plan a new study", "Say what you will vary and measure. Empty lines are skipped.", make),
        tags.div(about, tags.div(_factors(visit), _responses(visit), class_="stack"), class_="with-side"),
        _commands(visit),
    ]


def _commands(visit: Visit) -> TagChild:
    try:
        planned = planned_study(visit.choices)
    except InputError:
        return None
    config = w.as_argument(f"{file_stem(planned.name)}.yaml")
    init = ["init", "--design", planned.design, "-o", config]
    for option, values in (("--factor", planned.factors), ("--response", planned.responses)):
        for value in values:
            init += [option, value]
    design = ["design", config]
    for keys, setting in planned.changes.items():
        if setting is not None and keys[-1] not in ("unit", "goal"):  # which leave the runs as they are
            design += ["--set", f"{'.'.join(keys)}={w.typed(setting)}"]
    return w.command_line(init, design)


def _sizes(design: str) -> dict[str, str]:
    """The keys of `design` that the form asks for, with their titles."""
    if DESIGN_TYPES[design].is_adaptive:
        return {"runs": "Runs in all", "batch": "Runs in a batch"}
    if "runs" in DESIGN_TYPES[design].keys:
        return {"runs": "Number of runs", "blocks": "Days or batches"}
    return {"blocks": "Days or batches"}


def _field(visit: Visit, key: str, name: str, placeholder: str = "") -> Tag:
    return w.text_field(name, visit.chosen(key), choose, key, placeholder=placeholder)


def _line_numbers(choices: Mapping[str, str], kind: str) -> range:
    return range(1, int(choices.get(f"plan.{kind}s", _FIRST_LINES[kind])) + 1)


def _form(title: str, kind: str, headers: list[str], lines: list[list[Tag]]) -> Tag:
    head = tags.thead(tags.tr([tags.th(header, scope="col") for header in headers]))
    body = tags.tbody([tags.tr([tags.td(control) for control in line]) for line in lines])
    add = w.button(f"+ Add a {kind}", add_line, kind, kind="quiet")
    return w.card(title, tags.table(head, body, class_="form"), w.row(add))


def _factors(visit: Visit) -> Tag:
    lines = []
    for number in _line_numbers(visit.choices, "factor"):
        line = []
        for key, title in _FACTOR_FIELDS.items():
            example = f"e.g. {_FIRST_FACTOR[key]}" if number == 1 else ""
            line.append(_field(visit, f"plan.factor.{number}.{key}", f"Factor {number}: {title}", example))
        lines.append(line)
    return _form("What you will vary", "factor", list(_FACTOR_FIELDS.values()), lines)


def _responses(visit: Visit) -> Tag:
    lines = []
    for number in _line_numbers(visit.choices, "response"):
        key = f"plan.response.{number}"
        goal = visit.chosen_among(f"{key}.goal", _GOALS)
        lines.append(
            [
                _field(visit, f"{key}.name", f"Response {number}: Name", "e.g. Yield" if number == 1 else ""),
                _field(visit, f"{key}.unit", f"Response {number}: Unit", "e.g. mg/g" if number == 1 else ""),
                w.menu(f"Response {number}: Goal", _GOALS, goal, choose, f"{key}.goal"),
            ]
        )
    return _form("What you will measure", "response", ["Name", "Unit", "Goal"], lines)


def planned_study(choices: Mapping[str, str]) -> PlannedStudy:
    """Reads the form."""

    def typed(key: str) -> str:
        return choices.get(f"plan.{key}", "").strip()

    design = typed("design") or next(iter(_DESIGNS))
    changes: Changes = {("design", key): whole_number_in(typed(key)) for key in _sizes(design) if typed(key)}
    factors = []
    for number in _line_numbers(choices, "factor"):
        name, unit, low, high, step, levels = (typed(f"factor.{number}.{key}") for key in _FACTOR_FIELDS)
        if name or low or high or levels:
            name = name or f"Factor {number}"
            factors.append(_factor_argument(name, low, high, levels))
            changes["factors", name, "unit"] = unit or None
            changes["factors", name, "step"] = number_in(step)
    responses = []
    for number in _line_numbers(choices, "response"):
        name = typed(f"response.{number}.name")
        if name:
            responses.append(name)
            changes["responses", name, "unit"] = typed(f"response.{number}.unit") or None
            changes["responses", name, "goal"] = typed(f"response.{number}.goal") or "maximize"
    if not factors or not responses:
        raise InputError("Name at least one thing that you will vary, and one that you will measure.")
    return PlannedStudy(typed("name") or "study", design, factors, responses, changes)


def _factor_argument(name: str, low: str, high: str, levels: str) -> str:
    if "=" in name:
        raise InputError(f"A factor's name cannot hold '=', as {name} does.")
    if levels and not low and not high and "," in levels:
        return f"{name}={levels}"
    if levels or not low or not high:
        raise InputError(f"{name}: give either its low and high, or two or more categories with commas between them.")
    ends = [end if ":" in end else w.typed(number_in(end)) for end in (low, high)]
    return f"{name}={':'.join(ends)}"


@action
def add_line(visit: Visit, kind: str) -> None:
    visit.choose(f"plan.{kind}s", str(len(_line_numbers(visit.choices, kind)) + 1))


@action
def make_plan(visit: Visit) -> None:
    def show(outcome: tuple[str, str]) -> None:
        study_name, notes = outcome
        go(visit, "table", study_name)
        visit.choose("design notes", notes)

    visit.start("Planning the runs", _plan, planned_study(visit.choices), then=show)


def _plan(bench: Bench, planned: PlannedStudy) -> tuple[str, str]:
    """Writes the config and its run sheet, or neither. Gives the config's name, and what the design can do."""
    config = bench.folder.unused(file_stem(planned.name), ".yaml")
    sheet = bench.folder.unused(f"{config.stem}-runs", ".csv")
    extractml.init(design=planned.design, factors=planned.factors, responses=planned.responses, output=config)
    try:
        extractml.edit_config(config, planned.changes | {"dataset.path": sheet.name})
        return config.name, write_run_sheet(bench, extractml.Study(config), sheet)
    except InputError:
        config.unlink()
        raise


def write_run_sheet(bench: Bench, study: "extractml.Study", sheet: Path) -> str:
    """Saves a study's planned runs. Gives the notes and findings on its design, a line each."""
    from extractml.api.presenting import save

    design = extractml.design(study)
    table = design.table.copy()
    for header, column in design.table.items():
        if column.dtype.kind == "f" and (column == column.round()).all():
            table[header] = column.astype(int)  # 10, and not 10.0
    save({"Runs": table}, sheet, "design")
    return "\n".join([*map(str, design.findings), *design.notes])
