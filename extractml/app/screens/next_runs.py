"""The runs that would teach most, to download or to add to the table."""

from contextlib import suppress

from htmltools import TagChild, tags

import extractml
from extractml.api.presenting import save
from extractml.api.result import Result
from extractml.app import tasks
from extractml.app import widgets as w
from extractml.app.opened import OpenedStudy
from extractml.app.visit import NotReady, Visit, action, choose, go
from extractml.app.work import Bench
from extractml.text import file_stem

_COUNTS = {"": "As usual"} | {str(count): str(count) for count in (1, 2, 3, 4, 5, 6, 8, 10)}


def next_runs(visit: Visit, opened: OpenedStudy) -> TagChild:
    count = _count(visit)
    suggestion = _suggestion(visit)
    sheet: TagChild = None
    if len(suggestion.table):
        add = w.button("Add them to my table", append_runs, kind="primary")
        empty = [header for header in suggestion.table if suggestion.table[header].isna().all()]
        table = w.data_table(suggestion.table.drop(columns=empty), opened.labels)
        sheet = [table, w.row(add, w.button("Download as Excel", download_next_runs))]
    how_many = w.labelled(w.menu("How many", _COUNTS, w.typed(count), choose, "next count"))
    return [
        w.card(
            "The runs that would teach most",
            sheet,
            [w.hint(w.words(visit, note)) for note in suggestion.notes],
            aside=tags.div(how_many, class_="toolbar"),
        ),
        w.findings_list(visit, suggestion.findings, opened.labels),
        w.command_line(["suggest", w.as_argument(opened.name), *(["-n", count] if count else []), "--append"]),
    ]


def _count(visit: Visit) -> int | None:
    return int(visit.chosen_among("next count", _COUNTS) or 0) or None


def _suggestion(visit: Visit) -> Result:
    tasks.fitted(visit)
    return visit.result("Choosing the next runs", _suggest, _count(visit))


def _suggest(bench: Bench, study: "extractml.Study", count: int | None) -> Result:
    return extractml.suggest(study, count, **bench.options())


def _append(bench: Bench, study: "extractml.Study", count: int | None) -> bool:
    return extractml.suggest(study, count, append=True, **bench.options()).appended is not None


@action
def download_next_runs(visit: Visit) -> None:
    with suppress(NotReady):
        path = visit.folder.inside(f"{file_stem(visit.opened().path.stem)}-results/next-runs.xlsx")
        save({"Runs": _suggestion(visit).table}, path, "suggest")
        visit.download = w.file_address(visit.folder.name_of(path))


@action
def append_runs(visit: Visit) -> None:
    def show(were_added: bool) -> None:
        if were_added:
            visit.choose("typing", "yes")
            visit.message = ("done", "The runs are at the end of the table. Type in their results when you have them.")
            go(visit, "table")
        else:
            visit.message = (
                "error",
                "Your own workbook is never rewritten. Download the runs, and paste them into it.",
            )

    visit.start("Adding the runs", _append, visit.opened().study, _count(visit), then=show)
