"""One browser tab: where it is, what it has chosen to look at, and what it waits for.

All that is worth keeping is in the folder's files. A screen is drawn from those, and an action changes them.
"""

import uuid
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, Literal, TypeVar

import extractml
from extractml.app.folder import Stamp, StudyFolder, stamp_of
from extractml.app.work import FAULTS, Bench, Work, WorkPool
from extractml.errors import InputError

if TYPE_CHECKING:
    from extractml.api.result import Result
    from extractml.app.opened import OpenedStudy

Outcome = TypeVar("Outcome")
Action = TypeVar("Action", bound=Callable[..., None])
Changes = dict[str | tuple[str, ...], Any]  # as `edit_config` takes them

ACTIONS: dict[str, Callable[..., None]] = {}


def action(function: Action) -> Action:
    """Lets the page call a function, with the visit, the arguments that its control was given, and its value."""
    assert function.__name__ not in ACTIONS, "the page knows an action by its name alone"
    ACTIONS[function.__name__] = function
    return function


class NotReady(Exception):
    """A part of a screen needs work that is still going on, or that has failed or was cancelled."""

    def __init__(self, work: Work) -> None:
        self.work = work


@dataclass
class Visit:
    """The state of one tab."""

    folder: StudyFolder
    pool: WorkPool
    screen: str = "start"
    study_name: str = ""
    choices: dict[str, str] = field(default_factory=dict)  # the browser keeps them over a reload
    message: tuple[Literal["done", "error"], str] | None = None
    download: str | None = None  # a file that the browser should fetch now
    watched: dict[Path, Stamp] = field(default_factory=dict)  # the files that the screen was drawn from
    confirmed: dict[str, "Result"] = field(default_factory=dict)  # the last check of new runs, by study
    _errands: list[tuple[Work, Callable[[Any], None]]] = field(default_factory=list)

    def opened(self) -> "OpenedStudy":
        """The open study, as it is on disk now."""
        from extractml.app.opened import config_path, open_in  # the start screen comes sooner without

        self.watch(config_path(self.folder, self.study_name))
        opened = open_in(self.folder, self.study_name)
        self.watched[opened.table_path] = opened.stamps[1]
        return opened

    def watch(self, path: Path) -> Stamp:
        """Has the screen drawn again when a file changes."""
        self.watched[path] = stamp_of(path)
        return self.watched[path]

    def files_have_changed(self) -> bool:
        return any(stamp_of(path) != stamp for path, stamp in self.watched.items())

    def chosen(self, key: str, default: str = "") -> str:
        """What was chosen or typed in a control that changes no file. Each study has its own."""
        return self.choices.get(self._scoped(key), default)

    def chosen_among(self, key: str, options: Mapping[str, Any] | list[str], default: str | None = None) -> str:
        """Like `chosen`, but the default or the first option if the choice is no longer offered."""
        for candidate in (self.choices.get(self._scoped(key)), default):
            if candidate is not None and candidate in options:
                return candidate
        return next(iter(options))

    def choose(self, key: str, value: str) -> None:
        self.choices[self._scoped(key)] = value

    def forget(self, prefix: str) -> None:
        """Drops the choices whose keys begin so."""
        self.choices = {key: value for key, value in self.choices.items() if not key.startswith(self._scoped(prefix))}

    def edit(self, changes: Changes) -> None:
        """Changes the config on disk, at once."""
        path = self.opened().path
        try:
            extractml.edit_config(path, changes)
        except InputError as error:
            raise InputError(f"That was not changed. {without_key(error.faults[0])}") from None

    def result(self, label: str, task: Callable[Concatenate[Bench, ...], Outcome], *arguments: Hashable) -> Outcome:
        """What a task makes of the open study as it is now. Raises `NotReady` until that is known."""
        opened = self.opened()
        slot = (opened.name, task, arguments)
        return result_of(self.pool.want(slot, opened.stamps, label, task, opened.study, *arguments))

    def start(
        self,
        label: str,
        task: Callable[Concatenate[Bench, ...], Outcome],
        *arguments: Any,
        then: Callable[[Outcome], None],
    ) -> None:
        """Begins a task that the user asked for. A second click while it goes on does nothing."""
        if not self.is_busy_with(label):
            self._errands.append((self.pool.want(uuid.uuid4(), None, label, task, *arguments), then))

    def is_busy_with(self, label: str) -> bool:
        return any(work.label == label for work in self.pool.running())

    def finish_errands(self) -> None:
        """Acts on the tasks from `start` that have ended."""
        for errand in list(self._errands):
            work, then = errand
            if work.state == "running":
                continue
            self._errands.remove(errand)
            if work.error:
                self.complain(work.error)
            elif work.state == "done":
                try:
                    then(work.result)
                except FAULTS as error:
                    self.complain(error)

    def complain(self, error: Exception) -> None:
        self.message = ("error", str(error))

    def _scoped(self, key: str) -> str:
        if key.startswith(("start.", "plan.", "lab.")):  # these screens need no study
            return key
        return f"{self.study_name}/{key}"


def without_key(error: InputError) -> str:
    """An error's message without the config's file, line and key, which mean nothing to someone filling in a form."""
    message = str(error)
    _, found, rest = message.partition(f"{error.key}: ")
    if error.key and found:
        return rest[:1].upper() + rest[1:]
    return message


def result_of(work: Work) -> Any:
    """The result of finished work. Raises `NotReady` for any other."""
    if work.state != "done":
        raise NotReady(work)
    return work.result


@action
def go(visit: Visit, screen: str, study_name: str | None = None) -> None:
    visit.screen = screen
    if study_name is not None:
        visit.study_name = study_name


@action
def choose(visit: Visit, key: str, value: str) -> None:
    visit.choose(key, str(value))


@action
def say(visit: Visit, error: str) -> None:
    """Shows why the browser could not upload a file."""
    visit.message = ("error", error)


@action
def dismiss(visit: Visit) -> None:
    visit.message = None


@action
def cancel(visit: Visit, number: int) -> None:
    for work in visit.pool.running():
        if work.number == number:
            visit.pool.cancel(work)


@action
def try_again(visit: Visit, number: int) -> None:
    visit.pool.forget(number)
