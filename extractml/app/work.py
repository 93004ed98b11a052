"""Long work is done in other processes, so that the page stays alive and a cancel really stops it."""

import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from importlib import import_module
from itertools import count
from multiprocessing.connection import Connection, wait
from typing import Any, Literal

from extractml.app.folder import RUNS, StudyFolder
from extractml.errors import InputError, SystemFault
from extractml.stages import Stage, stage_to_show

FAULTS = (InputError, SystemFault, OSError)  # those that the page shows as a message

_MOST_IDLE_PROCESSES = 2  # each holds about 150 MB, and saves the next piece of work a second of imports
_MOST_KEPT_RESULTS = 60
_SECONDS_BETWEEN_REPORTS = 0.5  # of a task's progress; each has the page drawn again


@dataclass(frozen=True)
class Bench:
    """What a task gets first: the folder that it works in."""

    folder: StudyFolder

    def options(self) -> dict[str, Any]:
        """The keywords for any function on a study."""
        return {"runs_dir": self.folder.sealed(RUNS)}


@dataclass
class Work:
    """One task, and how far it has come."""

    number: int
    label: str  # what the page says meanwhile
    inputs: Hashable  # the state of the files that it began with
    state: Literal["running", "done", "failed", "cancelled"] = "running"
    stage: Stage | None = None  # the part of it that is under way
    result: Any = None
    error: Exception | None = None
    helper: "HelperProcess | None" = field(default=None, repr=False)


class HelperProcess:
    """A process that does one task after another."""

    def __init__(self, folder: StudyFolder) -> None:
        context = multiprocessing.get_context("spawn")  # a fork of a server with threads may hang
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs, folder))
        self.process.start()
        theirs.close()

    def receive(self) -> tuple[Any, Any]:
        """Waits for its next message, and raises EOFError if it has ended."""
        # On Windows, the pipe stays open if the process ends before it has taken over its end.
        if self.connection not in wait([self.connection, self.process.sentinel]):
            raise EOFError
        return self.connection.recv()

    def kill(self) -> None:
        """Ends it at once. Any workers of its own end with it, and every file is written whole or not at all."""
        self.process.kill()
        self.process.join()


class WorkPool:
    """All the work of one server. It belongs to no tab, so a reload finds it still going."""

    def __init__(self, folder: StudyFolder) -> None:
        self._folder = folder
        self._works: dict[Hashable, Work] = {}
        self._idle: list[HelperProcess] = []
        self._numbers = count(1)
        self._lock = threading.RLock()
        self.changes = 0  # goes up whenever any work has moved on

    def want(self, slot: Hashable, inputs: Hashable, label: str, task: Callable[..., Any], *arguments: Any) -> Work:
        """The work in a slot. It is begun anew, and any earlier is stopped, if its `inputs` have changed."""
        with self._lock:
            work = self._works.pop(slot, None)
            if work is None or work.inputs != inputs:
                if work:
                    self.cancel(work)
                work = Work(next(self._numbers), label, inputs, helper=self._free_helper())
                threading.Thread(target=self._follow, args=(work, task, arguments), daemon=True).start()
                self.changes += 1
            self._works[slot] = work
            finished = [known for known, kept in self._works.items() if kept.state != "running"]
            for oldest in finished[:-_MOST_KEPT_RESULTS]:
                del self._works[oldest]
            return work

    def running(self) -> list[Work]:
        """The work that is going on."""
        with self._lock:
            return sorted((work for work in self._works.values() if work.state == "running"), key=_number)

    def cancel(self, work: Work) -> None:
        """Stops the work, if it is still going on."""
        with self._lock:
            if work.state == "running" and work.helper:
                work.state = "cancelled"
                work.helper.kill()
                self.changes += 1

    def forget(self, number: int) -> None:
        """Drops finished work, so that it is begun again when it is next wanted."""
        with self._lock:
            for slot, work in list(self._works.items()):
                if work.number == number and work.state != "running":
                    del self._works[slot]

    def warm_up(self) -> None:
        """Starts a process ahead of need, while the user reads the first page."""
        with self._lock:
            if not self._idle and not self._works:
                self._idle.append(HelperProcess(self._folder))

    def close(self) -> None:
        """Ends every process."""
        with self._lock:
            for work in self.running():
                self.cancel(work)
            while self._idle:
                self._idle.pop().kill()

    def _free_helper(self) -> HelperProcess:
        while self._idle:
            helper = self._idle.pop()
            if helper.process.is_alive():
                return helper
        return HelperProcess(self._folder)

    def _follow(self, work: Work, task: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
        """Hands a task to its process, and listens until it has ended."""
        helper = work.helper
        assert helper is not None
        try:
            helper.connection.send((task, arguments))
            kind, content = helper.receive()
            while kind == "stage":
                work.stage = content
                self.changes += 1
                kind, content = helper.receive()
        except (EOFError, OSError):
            kind = "failed"
            content = SystemFault("The work was ended from outside, perhaps for lack of memory.")
        with self._lock:
            if work.state == "cancelled":
                return
            if kind == "done":
                work.result = content
            else:
                work.error = content
            work.state = kind
            self.changes += 1
            if len(self._idle) < _MOST_IDLE_PROCESSES:
                self._idle.append(helper)
            else:
                helper.kill()


def _number(work: Work) -> int:
    return work.number


def _serve(connection: Connection, folder: StudyFolder) -> None:
    """The life of a helper process."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which then ends its helpers
    threading.Thread(target=_exit_with_server, daemon=True).start()
    os.chdir(folder.root)
    # After a cancel, joblib's own process clears up behind this one, and would list in the terminal what it found.
    os.environ["PYTHONWARNINGS"] = "ignore:resource_tracker"
    import_module("extractml.api.compare")  # most of what any task needs
    bench = Bench(folder)
    with suppress(EOFError, OSError):
        while True:
            task, arguments = connection.recv()
            try:
                with _telling_stages(connection):
                    result = task(bench, *arguments)
                connection.send(("done", result))
            except FAULTS as error:
                connection.send(("failed", error))
            except Exception as error:
                traceback.print_exc()
                message = f"extractml met a fault of its own ({error!r}). The terminal has the details."
                connection.send(("failed", SystemFault(message)))


@contextmanager
def _telling_stages(connection: Connection) -> Iterator[None]:
    """Sends the stage that is under way whenever it has moved on. Nothing else may be sent meanwhile."""
    ended = threading.Event()

    def tell() -> None:
        told = None
        while not ended.wait(_SECONDS_BETWEEN_REPORTS):
            current = stage_to_show()
            if current and (current, current.done) != told:
                told = (current, current.done)
                connection.send(("stage", current))

    teller = threading.Thread(target=tell, daemon=True)
    teller.start()
    try:
        yield
    finally:
        ended.set()
        teller.join()


def _exit_with_server() -> None:
    server = multiprocessing.parent_process()
    assert server is not None
    server.join()
    os._exit(1)
