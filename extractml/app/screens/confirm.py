"""Confirmation runs, typed in or uploaded, against the predictions."""

from contextlib import suppress
from pathlib import Path

import pandas as pd
from htmltools import Tag, TagChild, tags

import extractml
from extractml.api.presenting import save
from extractml.api.result import Result
from extractml.app import edits, tasks
from extractml.app import widgets as w
from extractml.app.opened import OpenedStudy
from extractml.app.visit import NotReady, Visit, action, choose
from extractml.app.work import Bench
from extractml.errors import InputError
from extractml.text import file_stem

_FIRST_LINES = 3  # papers confirm in triplicate


def confirmation(visit: Visit, opened: OpenedStudy) -> TagChild:
    kept = extractml.confirmations(_run(visit))
    form = w.card(
        "Your confirmation runs",
        w.hint("Run the best conditions, change any setting that you ran otherwise, and type in what you measured."),
        tags.div(_form(visit, opened), class_="scroll"),
        w.row(
            w.button("Check against the prediction", confirm_typed, kind="primary"),
            w.file_button("Or upload a table", confirm_table),
            w.button("+ Add a run", choose, "confirm.lines", str(len(_lines(visit)) + 1), kind="quiet"),
        ),
    )
    table = visit.chosen("confirmed table", "confirmation.csv")
    return [
        _outcome(visit, opened, visit.confirmed.get(opened.name)),
        form,
        _kept(kept),
        w.command_line(["confirm", w.as_argument(opened.name), w.as_argument(table)]),
    ]


def _run(visit: Visit) -> Path:
    return visit.folder.sealed(tasks.fitted(visit).run_path)


def _lines(visit: Visit) -> range:
    return range(1, int(visit.chosen("confirm.lines", str(_FIRST_LINES))) + 1)


def _entries(visit: Visit, opened: OpenedStudy) -> dict[int, dict[str, str]]:
    """What stands in each line of the form: what was typed, or else the best conditions."""
    proposed = {}
    try:
        optimum = tasks.best_conditions(visit)
        if tasks.is_optimum(optimum):
            conditions = next(iter(optimum.details.values()))
            proposed = dict(zip(conditions["factor"], conditions["setting"], strict=True))
    except NotReady as waiting:  # runs can be confirmed even where there is no optimum
        if waiting.work.state == "running":
            raise
    return {
        line: {name: visit.chosen(f"confirm.{line}.{name}", proposed.get(name, "")) for name in opened.labels}
        for line in _lines(visit)
    }


def _form(visit: Visit, opened: OpenedStudy) -> Tag:
    head = [tags.th(opened.titles[name], scope="col") for name in opened.labels]
    body = []
    for line, entries in _entries(visit, opened).items():
        fields = [
            w.text_field(f"{opened.labels[name]}, run {line}", text, type_confirmation, line, name)
            for name, text in entries.items()
        ]
        body.append(tags.tr([tags.td(field, class_="entry") for field in fields]))
    return tags.table(tags.thead(tags.tr(head)), tags.tbody(body), class_="form")


def _outcome(visit: Visit, opened: OpenedStudy, checked: Result | None) -> TagChild:
    if checked is None:
        return None
    summary = w.data_table(next(iter(checked.details.values())), opened.labels)
    verdict = None
    if checked.table["inside"].eq(True).all():
        verdict = tags.p("Every measurement lies inside the 95% interval of its prediction.", class_="region")
    return [
        w.card("Measured against predicted", verdict, summary, w.notes_list(visit, checked.notes, names=opened.labels)),
        w.findings_list(visit, checked.findings, opened.labels),
    ]


def _kept(kept: Result) -> TagChild:
    lines = []
    for entry in kept.table.itertuples():
        text = tags.span(tags.b(entry.name), f" · measured: {entry.values}")
        again = w.button("Remove", remove_confirmation, entry.id, kind="quiet")
        lines.append(tags.div(text, again, class_="row spread"))
    return w.card("Kept for the report", lines) if lines else None


@action
def type_confirmation(visit: Visit, line: int, name: str, text: str) -> None:
    # The line's settings are fixed with its first entry, so that new goals cannot move what has been measured.
    with suppress(NotReady):
        for known, shown in _entries(visit, visit.opened())[line].items():
            visit.choose(f"confirm.{line}.{known}", shown)
    visit.choose(f"confirm.{line}.{name}", text)


@action
def confirm_typed(visit: Visit) -> None:
    opened = visit.opened()
    with suppress(NotReady):
        lines = _entries(visit, opened).values()
        measured = [line for line in lines if any(line[name].strip() for name in opened.config.responses)]
        if not measured:
            raise InputError("Type in at least one measurement first.")
        table = pd.DataFrame([{name: _cell(text) for name, text in line.items()} for line in measured])
        path = visit.folder.unused(f"{file_stem(opened.path.stem)}-confirmation", ".csv")
        _start(visit, path, table)


def _cell(text: str) -> str:
    """An entry for the table: a number with a decimal point, or else the text for the reader to judge."""
    try:
        return w.typed(edits.number_in(text))
    except InputError:
        return text.strip()


@action
def confirm_table(visit: Visit, table: str) -> None:
    _start(visit, visit.folder.inside(table), None)


def _start(visit: Visit, path: Path, typed: pd.DataFrame | None) -> None:
    opened = visit.opened()

    def show(checked: Result) -> None:
        visit.confirmed[opened.name] = checked
        visit.choose("confirmed table", visit.folder.name_of(path))
        if typed is not None:
            visit.forget("confirm.")

    visit.start("Checking the new runs", _confirm, opened.study, path, typed, then=show)


def _confirm(bench: Bench, study: "extractml.Study", path: Path, typed: pd.DataFrame | None) -> Result:
    if typed is not None:
        save({"Runs": typed}, path, "typed-runs")
    try:
        return tasks.without_models(extractml.confirm(study, path, **bench.options()))
    except InputError:
        if typed is not None:
            path.unlink()  # the form still has them
        raise


@action
def remove_confirmation(visit: Visit, key: str) -> None:
    with suppress(NotReady):
        extractml.confirmations(_run(visit), remove=key)
        visit.confirmed.pop(visit.study_name, None)
