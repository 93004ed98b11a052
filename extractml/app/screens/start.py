"""The first screen: a table of one's own, a study in the folder, an example, or a new plan."""

from functools import cache
from pathlib import Path

from htmltools import Tag, TagChild, tags

import extractml
from extractml.app import widgets as w
from extractml.app.cell_grid import cell_grid
from extractml.app.sheet_menu import sheet_menu
from extractml.app.visit import Visit, action, choose, go
from extractml.app.work import Bench
from extractml.config.dataset import TABLE_ENDINGS
from extractml.errors import InputError, argument_named
from extractml.text import file_stem

_FIRST_EXAMPLES = ("citrus-pomace", "ethanol-phenolics", "pomelo-peel", "grapevine-30-rows")
_MOST_LISTED = 6
_SORTED_ROLES = {"": "Not used", "factors": "Varied", "responses": "Measured"}


def render(visit: Visit) -> TagChild:
    visit.watch(visit.folder.root)
    if visit.chosen("start.table"):
        return _sort_columns(visit, visit.chosen("start.table"))
    own_table = w.card(
        "I have a table of runs",
        w.drop_zone("Drop your spreadsheet here", open_table),
        w.hint("One row for each run, with what you varied and what you measured. Your own file is not changed."),
        _tables_here(visit),
    )
    plan = w.card(
        "I have not run anything yet",
        w.hint("Name your factors and their ranges, and get the sheet of runs to take to the lab."),
        w.row(w.button("Plan a new study", go, "plan")),
    )
    return [
        w.heading("Start", "From a table of runs to the best conditions, and a report for your paper."),
        tags.div(
            tags.div(own_table, plan, class_="stack"),
            tags.div(_studies(visit), _examples(), class_="stack"),
            class_="halves",
        ),
        w.command_line(["init", "runs.xlsx"], ["example", _FIRST_EXAMPLES[0]]),
    ]


def _choices(entries: list[Tag], title_of_rest: str) -> TagChild:
    rest = entries[_MOST_LISTED:]
    return [tags.div(entries[:_MOST_LISTED], class_="choices"), _folded_choices(title_of_rest, rest)]


def _folded_choices(title: str, entries: list[Tag]) -> TagChild:
    return w.folded(title, tags.div(entries, class_="choices")) if entries else None


def _studies(visit: Visit) -> TagChild:
    entries = [tags.button(tags.b(name.rpartition(".")[0]), w.on(go, "table", name)) for name in visit.folder.studies()]
    if not entries:
        return None
    return w.card("Carry on with a study", _choices(entries, "Older studies"))


def _tables_here(visit: Visit) -> TagChild:
    entries = [tags.button(tags.b(name), w.on(open_table, name)) for name in visit.folder.tables(TABLE_ENDINGS)]
    return _folded_choices("Or take a table from this folder", entries)


def _examples() -> Tag:
    entries = {
        name: tags.button(tags.b(name), tags.span(about), w.on(open_example, name))
        for name, about in _bundled_studies().items()
    }
    first = [entries.pop(name) for name in _FIRST_EXAMPLES if name in entries]
    rest = _folded_choices("More, with the methods of published papers", list(entries.values()))
    return w.card("Try an example", tags.div(first, class_="choices"), rest)


@cache
def _bundled_studies() -> dict[str, str]:
    listed = extractml.example().table
    return {name: about for name, about in listed.to_numpy() if not about.startswith("A table only")}


def _sort_columns(visit: Visit, table: str) -> TagChild:
    """For a table of which no study could be made unaided: the reason, its cells, and a role for each column."""
    path = visit.folder.inside(table)
    visit.watch(path)
    back = w.button("Choose another table", choose, "start.table", "")
    sheet = sheet_menu(path, visit.chosen("start.sheet"), use_sheet)
    if sheet:
        sheet = tags.div(sheet, class_="toolbar", data_key="sheet")
    try:
        cells = extractml.view_table(path, visit.chosen("start.sheet") or None).table
    except InputError as error:
        title = f"{table} cannot be read"
        if argument_named("sheet") in str(error):
            title = "Which sheet holds the runs?"
        return [w.heading(title, None, back), w.problem(visit, error), sheet]
    roles = [
        w.labelled(w.menu(header, _SORTED_ROLES, visit.chosen(key), choose, key))
        for header, key in _role_keys(list(cells.columns)).items()
    ]
    fault = (visit.chosen("start.row"), visit.chosen("start.column"))
    return [
        w.heading("Which column is which?", table, back, w.button("Make the study", open_sorted, kind="primary")),
        w.problem(visit, visit.chosen("start.why")),
        sheet,
        w.card("The columns", w.row(roles)),
        w.card("The table", cell_grid(visit, cells, fault=(int(fault[0] or 0), fault[1]))),
    ]


def _role_keys(headers: list[str]) -> dict[str, str]:
    return {header: f"start.role.{header}" for header in headers}


@action
def open_example(visit: Visit, name: str) -> None:
    config = visit.folder.inside(f"{file_stem(name)}.yaml")
    if not config.exists():  # else it is the one from last time, with the user's changes
        for example in extractml.example().table["name"]:
            visit.folder.inside(f"{example}.csv")  # any of these may be its table
        extractml.example(name, visit.folder.root)
    go(visit, "table", config.name)


@action
def open_table(visit: Visit, table: str) -> None:
    visit.forget("start.")
    _make_study(visit, table, [], [])


@action
def use_sheet(visit: Visit, sheet: str) -> None:
    visit.choose("start.sheet", sheet.strip())
    _make_study(visit, visit.chosen("start.table"), [], [])


@action
def open_sorted(visit: Visit) -> None:
    table = visit.chosen("start.table")
    cells = extractml.view_table(visit.folder.inside(table), visit.chosen("start.sheet") or None).table
    keys = _role_keys(list(cells.columns))
    factors = [header for header, key in keys.items() if visit.chosen(key) == "factors"]
    responses = [header for header, key in keys.items() if visit.chosen(key) == "responses"]
    if not factors or not responses:
        raise InputError("Mark at least one column as varied, and one as measured.")
    _make_study(visit, table, factors, responses)


def _make_study(visit: Visit, table: str, factors: list[str], responses: list[str]) -> None:
    def show(outcome: str | InputError) -> None:
        if isinstance(outcome, InputError):
            visit.choose("start.table", table)
            visit.choose("start.why", str(outcome))
            visit.choose("start.row", str(outcome.row or ""))
            visit.choose("start.column", outcome.column or "")
            go(visit, "start")
        else:
            visit.forget("start.")
            go(visit, "table", outcome)

    sheet = visit.chosen("start.sheet") or None
    visit.start("Reading the table", _first_config, visit.folder.inside(table), sheet, factors, responses, then=show)


def _first_config(
    bench: Bench, table: Path, sheet: str | None, factors: list[str], responses: list[str]
) -> str | InputError:
    config = bench.folder.unused(file_stem(table.stem), ".yaml")
    try:
        extractml.init(table, factors=factors, responses=responses, sheet=sheet, output=config)
    except InputError as error:
        return error
    return config.name
