"""The runs that would teach most, to download or to add to the table."""

from contextlib import suppress
from pathlib import Path

from htmltools import TagChild, tags

import extractml
from extractml.api.presenting import save
from extractml.api.result import Result
from extractml.app import tasks
from extractml.app import widgets as w
from extractml.app.opened import OpenedStudy
from extractml.app.visit import NotReady, Visit, action, choose, go
from extractml.app.work import Bench
from extractml.errors import argument_named
from extractml.text import file_stem

_COUNTS = {"": "As usual"} | {str(count): str(count) for count in (1, 2, 3, 4, 5, 6, 8, 10)}


def next_runs(visit: Visit, opened: OpenedStudy) -> TagChild:
    count = _count(visit)
    suggestion = _suggestion(visit)
    # The page has buttons for what the note on `append` explains.
    notes = [w.words(visit, note, opened.labels) for note in suggestion.notes if argument_named("append") not in note]
    sheet = None
    if len(suggestion.table):
        empty = [header for header in suggestion.table if suggestion.table[header].isna().all()]
        how_many = w.labelled(w.menu("How many", _COUNTS, w.typed(count), choose, "next count"))
        sheet = w.card(
            "The runs that would teach most",
            w.data_table(suggestion.table.drop(columns=empty), opened.labels),
            w.row(
                w.button("Add them to my table", append_runs, kind="primary"),
                w.button("Download as Excel", download_next_runs),
            ),
            aside=tags.div(how_many, class_="toolbar"),
        )
    return [
        sheet,
        w.card("Where the study stands", [tags.p(note) for note in notes]),
        w.findings_list(visit, suggestion.findings, opened.labels),
        w.command_line(["suggest", w.as_argument(opened.name), *(["-n", count] if count else [])]),
    ]


def _count(visit: Visit) -> int | None:
    return int(visit.chosen_among("next count", _COUNTS) or 0) or None


def _suggestion(visit: Visit) -> Result:
    tasks.fitted(visit)
    return visit.result("Choosing the next runs", _suggest, _count(visit))


def _suggest(bench: Bench, study: "extractml.Study", count: int | None) -> Result:
    return tasks.without_models(extractml.suggest(study, count, **bench.options()))


def _append(bench: Bench, study: "extractml.Study", count: int | None) -> Result | None:
    """Adds the runs to the table. If they cannot be, gives the rows to paste, and the reason as the first finding."""
    suggestion = extractml.suggest(study, count, append=True, **bench.options())
    if suggestion.appended:
        return None
    return tasks.without_models(suggestion)


def _download(visit: Visit, study: Path, suggestion: Result) -> None:
    path = visit.folder.inside(f"{file_stem(study.stem)}-results/next-runs.xlsx")
    save({"Runs": suggestion.table}, path, "suggest")
    visit.download = w.file_address(visit.folder.name_of(path))


@action
def download_next_runs(visit: Visit) -> None:
    with suppress(NotReady):
        _download(visit, visit.opened().path, _suggestion(visit))


@action
def append_runs(visit: Visit) -> None:
    opened = visit.opened()

    def show(refused: Result | None) -> None:
        if refused is None:
            visit.choose("typing", "yes")
            visit.message = ("done", "The runs are at the end of the table. Type in their results when you have them.")
            go(visit, "table")
            return
        reasons = [finding.message for finding in refused.findings if finding.code == "not-appended"]
        if len(refused.table):
            _download(visit, opened.path, refused)
            reasons.append("They are in the file that has just been downloaded.")
        visit.message = ("error", " ".join(reasons) or "There are no runs to add.")

    visit.start("Adding the runs", _append, opened.study, _count(visit), then=show)
