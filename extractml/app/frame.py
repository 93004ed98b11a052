"""What surrounds every screen: the steps, the work that is going on, and the last message."""

import traceback
from importlib import import_module

from htmltools import Tag, TagChild, tags

from extractml.app.visit import Visit, cancel, dismiss, go
from extractml.app.widgets import button, empty_state, heading, hint, on, problem, words
from extractml.app.work import FAULTS, Work

_STUDY_SCREENS = {
    "table": "Table",
    "models": "Models",
    "explore": "Explore",
    "best": "Best conditions",
    "report": "Report",
}
_SCREENS = ("start", "plan", "lab", *_STUDY_SCREENS)


def render(visit: Visit) -> Tag:
    """The whole page."""
    if visit.screen not in _SCREENS or (visit.screen in _STUDY_SCREENS and not visit.study_name):
        visit.screen = "start"
    screen = tags.div(_screen(visit), id=f"screen-{visit.screen}", class_="screen")
    return tags.div(_steps(visit), tags.main(screen), _status(visit), id="page")


def _screen(visit: Visit) -> TagChild:
    try:
        return import_module(f"extractml.app.screens.{visit.screen}").render(visit)
    except FAULTS as error:
        if visit.screen in _STUDY_SCREENS and visit.screen != "table" and _config_is_sound(visit):
            back = button("Go to the table", go, "table", kind="primary")
            return [
                heading(_STUDY_SCREENS[visit.screen]),
                empty_state("The table comes first", words(visit, error), back),
            ]
        advice = "This page follows the files, and carries on as soon as they are mended."
        return [
            heading("This study cannot be opened", advice),
            problem(visit, error, button("Back to the start", go, "start")),
        ]
    except Exception as error:  # which would otherwise end the session
        traceback.print_exc()
        return [heading("This screen cannot be drawn", "The terminal has the details."), problem(visit, repr(error))]


def _config_is_sound(visit: Visit) -> bool:
    try:
        visit.opened()
    except FAULTS:
        return False
    return True


def _steps(visit: Visit) -> Tag:
    def step(screen: str, title: str, number: int | None = None) -> Tag:
        is_here = screen == visit.screen or (screen, visit.screen) == ("start", "plan")
        return tags.button(
            number and tags.span(number, class_="number", aria_hidden="true"),
            title,
            on(go, screen),
            aria_current="page" if is_here else None,
            disabled=screen in _STUDY_SCREENS and not visit.study_name,
        )

    study = visit.study_name.rpartition("/")[2].rpartition(".")[0]
    return tags.nav(
        tags.div(tags.img(src="static/icon.svg", alt=""), "extractml", class_="brand"),
        step("start", "Start"),
        step("lab", "Lab steps"),
        tags.p(study or "No study is open", class_="study", title=visit.study_name),
        [step(screen, title, number) for number, (screen, title) in enumerate(_STUDY_SCREENS.items(), 1)],
        tags.p(
            "Changes are saved at once, in ",
            tags.b(visit.folder.root.name),
            class_="saved",
            title=str(visit.folder.root),
        ),
        aria_label="Steps",
    )


def _work_note(work: Work) -> Tag:
    """Says what is being done, and how far its present stage has come."""
    stage = work.stage
    detail = None
    if stage and not work.label.startswith(stage.name):
        detail = hint(stage.name)
    bar = tags.progress(aria_label=work.label)
    if stage and 0 < stage.done < stage.total:
        bar = tags.progress(value=stage.done, max=stage.total, aria_label=work.label)
    stop = button("Cancel", cancel, work.number)
    return tags.div(tags.div(f"{work.label}…", detail), bar, stop, class_="toast work", id=f"work-{work.number}")


def _status(visit: Visit) -> Tag:
    notes = [_work_note(work) for work in visit.pool.running()]
    if visit.message:
        kind, text = visit.message
        role = "alert" if kind == "error" else None
        close = button("Close", dismiss)
        notes.append(tags.div(tags.span(words(visit, text)), close, class_=f"toast {kind}", role=role, id="message"))
    return tags.div(notes, id="status", role="status")
