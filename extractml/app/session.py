"""Joins a tab to its `Visit`: actions come in, and the parts of the page that they change go out."""

import traceback
from typing import Any

from shiny import Inputs, Session, reactive

from extractml.app import frame
from extractml.app.folder import StudyFolder
from extractml.app.visit import ACTIONS, Visit
from extractml.app.widgets import html_of
from extractml.app.work import FAULTS, WorkPool

_SECONDS_BETWEEN_LOOKS = 0.1  # at the files and the work; a look is a few calls of stat


def serve_tab(folder: StudyFolder, pool: WorkPool, first_study: str, inputs: Inputs, session: Session) -> None:
    """Sets up one tab's session."""
    visit = Visit(folder, pool)
    changes_seen: int | None = None  # None until the tab has said where it is
    answered = 0  # the number of the tab's last request

    async def redraw() -> None:
        nonlocal changes_seen
        changes_seen = pool.changes
        visit.finish_errands()
        visit.watched.clear()
        page = html_of(frame.render(visit))
        state = {"screen": visit.screen, "study": visit.study_name, "choices": visit.choices}
        await session.send_custom_message(
            "page", {"html": page, "download": visit.download, "answered": answered, **state}
        )
        visit.download = None

    @reactive.effect
    @reactive.event(inputs.arrival)
    async def arrive() -> None:
        nonlocal answered
        arrival = inputs.arrival()
        answered = arrival["number"]
        visit.choices = dict(arrival["choices"] or {})
        visit.study_name = arrival["study"] or first_study
        visit.screen = arrival["screen"] or ("table" if first_study else "start")
        visit.message = None
        await redraw()
        pool.warm_up()

    @reactive.effect
    @reactive.event(inputs.action)
    async def act() -> None:
        nonlocal answered
        request = inputs.action()
        answered = request["number"]
        # Leaving a field by a button sends two actions at once, and what the first has to say must still be seen.
        if request["sawMessage"]:
            visit.message = None
        name, *arguments = request["words"]
        _do(visit, name, arguments)
        await redraw()

    @reactive.effect
    @reactive.event(inputs.drag)
    async def drag() -> None:
        from extractml.app.screens.explore import dragged

        profiler = dragged(visit, *inputs.drag())
        await session.send_custom_message("dragged", {"html": profiler and html_of(profiler)})

    @reactive.effect
    async def follow_files_and_work() -> None:
        reactive.invalidate_later(_SECONDS_BETWEEN_LOOKS)
        if changes_seen is not None and (changes_seen != pool.changes or visit.files_have_changed()):
            await redraw()


def _do(visit: Visit, name: str, arguments: list[Any]) -> None:
    try:
        ACTIONS[name](visit, *arguments)
    except FAULTS as error:
        visit.complain(error)
    except Exception as error:  # which would otherwise end the session
        traceback.print_exc()
        visit.message = ("error", f"That did not work ({error!r}). The terminal has the details.")
