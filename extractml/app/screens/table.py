"""The runs as they were understood: their cells, the design, and results to type in."""

import math
from functools import partial

from htmltools import Tag, TagChild, tags

import extractml
from extractml.api.enter_results import takes_results
from extractml.api.presenting import save
from extractml.api.view_table import TableView
from extractml.app import edits
from extractml.app import widgets as w
from extractml.app.cell_grid import FAULTY_CELL, as_shown, cell_grid
from extractml.app.opened import OpenedStudy
from extractml.app.screens.columns import columns_card
from extractml.app.screens.plan import write_run_sheet
from extractml.app.sheet_menu import sheet_menu
from extractml.app.visit import Visit, action, choose
from extractml.errors import InputError
from extractml.files import relative_path
from extractml.text import file_stem, plain

_DECIMAL_MARKS = {"": "As the numbers show", "point": "Point (1.5)", "comma": "Comma (1,5)"}
_ROLE_WORDS = {"category": "factor", "covariate": "measured, not set", "group": "sample", "average_by": "sample"}
_UNDERSTOOD_DIGITS = 6
_FEWEST_RESULTS = 5  # with fewer, the reader may well object to a column for being short or constant


def render(visit: Visit) -> TagChild:
    opened = visit.opened()
    try:
        view = opened.view
    except InputError as error:
        return _without_cells(visit, opened, error)
    if view.pending_rows and not visit.chosen("typing"):
        visit.choose("typing", "yes")
    # This lasts beyond the last result, so that nothing moves under the user's hands.
    if view.pending_rows:
        visit.choose("runs first", "yes")
    fault = _fault_to_show(opened)
    cards = [columns_card(opened), _runs(visit, opened, fault)]
    if visit.chosen("runs first"):
        cards.reverse()
    next_step = w.next_step("Models", "models")
    if view.error:
        next_step.attrs["disabled"] = True
    return [
        w.heading("Table", _summary(view, fault), next_step),
        _fault(visit, opened, fault) if fault else None,
        cards,
        w.findings_list(visit, view.findings, opened.labels),
        _file_card(visit, opened),
        _config_text(opened),
    ]


def _fault_to_show(opened: OpenedStudy) -> InputError | None:
    """The table's error, unless it may only be that too few results are in so far."""
    view = opened.view
    error = view.error
    has_every_column = len(view.columns) == len(opened.config.factors) + len(opened.config.responses)
    if error and error.row is None and view.pending_rows and has_every_column:
        results = len(view.table) - len(view.pending_rows)
        if results < _FEWEST_RESULTS or results <= len(view.pending_rows):
            return None
    return error


def _summary(view: TableView, fault: InputError | None) -> str:
    if fault:
        return "Something in the table needs your attention first."
    if view.design is None or len(view.pending_rows) > len(view.table) / 2:
        return f"{len(view.table)} planned runs. Do them in this order, and type in each result as you get it."
    summary = f"This is {view.design.phrase}."
    if view.pending_rows:
        return f"{summary} Runs that still wait for their results: {len(view.pending_rows)}."
    return f"{summary} Check that each column has the right role, and each response the right goal."


def _without_cells(visit: Visit, opened: OpenedStudy, error: InputError) -> TagChild:
    if opened.config.design and not opened.table_path.exists():
        make = w.button("Make the run sheet", make_run_sheet, kind="primary")
        state = w.empty_state("This study has no run sheet yet", "It has a design, so the sheet can be made now.", make)
    else:
        state = w.problem(visit, error)
    return [w.heading("Table"), state, _file_card(visit, opened), _config_text(opened)]


def _fault(visit: Visit, opened: OpenedStudy, error: InputError) -> Tag:
    """An error in the table, with the ways out that the page can offer."""
    cells = opened.view.table
    ways_out = []
    if error.row in cells.index or error.column in cells.columns:
        ways_out.append(tags.button("Show me", data_show=FAULTY_CELL))
    if error.row in cells.index:
        ways_out.append(w.button(f"Leave row {error.row} out", use_row, error.row, False))
    if error.row in cells.index and error.column in opened.view.result_headers and "read_as" in str(error):
        mark = cells.loc[[error.row], error.column].to_numpy().flat[0]
        ways_out.append(w.button(f"Count “{mark}” as not measured", read_mark_as, mark, "missing"))
        ways_out.append(w.button(f"Count “{mark}” as 0", read_mark_as, mark, 0))
    return w.problem(visit, error, *ways_out)


def _runs(visit: Visit, opened: OpenedStudy, error: InputError | None) -> Tag:
    view = opened.view
    assert opened.config.dataset is not None
    left_out = opened.config.dataset.exclude_rows
    can_type = takes_results(opened.study, view)
    is_typing = can_type and visit.chosen("typing") == "yes"
    understood = _understood(opened)

    def use_box(row: int) -> Tag:
        return tags.input(w.on(use_row, row), type="checkbox", checked=row not in left_out, aria_label=f"Use row {row}")

    def content(row: int, header: str, text: str) -> TagChild:
        if is_typing and header in view.result_headers:
            return w.text_field(f"{header}, row {row}", text, enter_result, row, header)
        value = understood.get((row, header))
        if value is None or _says(text, value):
            return as_shown(text)
        return [as_shown(text), tags.small(f" → {plain(value, _UNDERSTOOD_DIGITS)}")]

    tools: list[TagChild] = []
    if view.pending_rows:
        tools += [w.button("Download as Excel", download_run_sheet), w.file_button("Upload it filled in", use_table)]
    if can_type:
        title = "Done typing" if is_typing else "Type in results"
        tools.append(w.button(title, choose, "typing", "no" if is_typing else "yes"))
    elif view.pending_rows:
        tools.append(w.button("Type into a copy", type_into_copy))
    fault = (error.row, error.column) if error else (None, None)
    grid = cell_grid(
        visit, view.table, fault=fault, roles=_roles(opened), left_out=left_out, use_box=use_box, content=content
    )
    notes = w.notes_list(visit, visit.chosen("design notes").splitlines(), "What this design can tell")
    return w.card("Runs", notes, grid, aside=w.row(tools))


def _roles(opened: OpenedStudy) -> dict[str, str]:
    names = {header: name for name, headers in opened.view.columns.items() for header in headers}
    roles = {header: edits.role_of(opened.config, names.get(header), header) for header in opened.view.table.columns}
    if opened.view.batch_header:
        roles[opened.view.batch_header] = "batch"
    return {header: _ROLE_WORDS.get(role, role) for header, role in roles.items() if role != "unused"}


def _understood(opened: OpenedStudy) -> dict[tuple[int, str], float]:
    """The number that each cell counts as, where a run has a cell of its own."""
    dataset = opened.view.dataset
    if dataset is None or (opened.config.dataset and opened.config.dataset.average_by):
        return {}
    frame = dataset.frame()
    values: dict[tuple[int, str], float] = {}
    for name, headers in opened.view.columns.items():
        if len(headers) == 1 and frame[name].dtype.kind == "f":
            values |= {(row, headers[0]): value for row, value in zip(dataset.rows.tolist(), frame[name], strict=True)}
    return {cell: value for cell, value in values.items() if not math.isnan(value)}


def _says(text: str, value: float) -> bool:
    """Whether a cell plainly shows the number that it counts as."""
    try:
        return math.isclose(float(text.replace(",", ".")), value)
    except ValueError:
        return False


def _file_card(visit: Visit, opened: OpenedStudy) -> Tag:
    spec = opened.config.dataset
    assert spec is not None
    fields = [
        w.text_field("Cells", spec.cells, set_reading, "cells", placeholder="such as A1:F18"),
        w.menu("Decimal mark", _DECIMAL_MARKS, spec.decimal or "", set_reading, "decimal"),
    ]
    return w.card(
        "The file",
        w.hint(
            tags.b(visit.folder.name_of(opened.table_path)), " in the app's folder is read again whenever you save it."
        ),
        w.row(sheet_menu(opened.table_path, spec.sheet, set_reading, "sheet"), [w.labelled(field) for field in fields]),
        aside=w.file_button("Use another file", use_table),
    )


def _config_text(opened: OpenedStudy) -> Tag:
    text = tags.pre(opened.path.read_text(encoding="utf-8-sig", errors="replace"))
    return tags.div(w.folded(f"Your choices are kept in {opened.name}, which the commands read too", text), id="config")


@action
def use_row(visit: Visit, row: int, is_used: bool) -> None:
    visit.edit(edits.exclusion_changes(visit.opened().config, row, is_used))


@action
def read_mark_as(visit: Visit, mark: str, meaning: str | float) -> None:
    visit.edit({("dataset", "read_as", mark): meaning})


@action
def set_reading(visit: Visit, key: str, text: str) -> None:
    visit.edit({("dataset", key): text.strip() or None})


@action
def use_table(visit: Visit, table: str) -> None:
    relative = relative_path(visit.folder.inside(table), visit.opened().path.parent)
    visit.edit({"dataset.path": relative, "dataset.sheet": None, "dataset.cells": None, "dataset.encoding": None})
    visit.message = ("done", f"The study now reads {table}. The earlier file is still in the folder.")


@action
def enter_result(visit: Visit, row: int, header: str, text: str) -> None:
    extractml.enter_results(visit.opened().study, {row: {header: text}})


@action
def type_into_copy(visit: Visit) -> None:
    opened = visit.opened()
    copy = visit.folder.unused(file_stem(opened.table_path.stem), ".csv")
    extractml.copy_table(opened.path, copy)
    visit.choose("typing", "yes")
    visit.message = ("done", f"The study now reads the copy {copy.name}. {opened.table_path.name} is left as it was.")


@action
def download_run_sheet(visit: Visit) -> None:
    opened = visit.opened()
    table = opened.view.table.map(_as_cell)
    path = visit.folder.inside(f"{file_stem(opened.path.stem)}-results/run-sheet.xlsx")
    save({"Runs": table}, path, "design")
    visit.download = w.file_address(visit.folder.name_of(path))


def _as_cell(text: str) -> float | str | None:
    """A number where that writes the same, so that Excel can calculate with it."""
    try:
        number = float(text)
    except ValueError:
        return text or None
    is_a_code = len(text) > 1 and text[0] == "0" and text[1].isdigit()
    return number if math.isfinite(number) and not is_a_code else text


@action
def make_run_sheet(visit: Visit) -> None:
    opened = visit.opened()
    remember = partial(visit.choose, "design notes")
    visit.start("Planning the runs", write_run_sheet, opened.study, opened.table_path, then=remember)
