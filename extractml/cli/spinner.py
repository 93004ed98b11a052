"""Shows on a terminal that a command is at work: a spinner, the stage, a bar where it has a count, and the time.

The line is plain text. To import Rich for it, from a second thread and beside busy work, would take seconds.
"""

import functools
import itertools
import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import IO, Any

from extractml.stages import Stage, stage_to_show

_SECONDS_BEFORE_SHOWING = 1.0  # since the start, or since anything was last printed
_SECONDS_BETWEEN_FRAMES = 0.15
_BAR_WIDTH = 20


def with_spinner(command: Callable[..., None]) -> Callable[..., None]:
    """Makes a command show its progress on a terminal, unless it is told to be quiet."""

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        table_is_typed = arguments.get("table") == "-" and sys.stdin.isatty()
        # A command without --quiet, such as `app`, has no progress to show.
        if arguments.get("quiet", True) or table_is_typed or not sys.stderr.isatty():
            command(**arguments)
            return
        with _spinning():
            command(**arguments)

    return run


@contextmanager
def _spinning() -> Iterator[None]:
    line = _Line(sys.stderr)
    ended = threading.Event()
    threading.Thread(target=_spin, args=(line, ended), daemon=True).start()
    try:
        with redirect_stdout(_Stream(sys.stdout, line)), redirect_stderr(_Stream(sys.stderr, line)):
            yield
    finally:
        with line.out_of_the_way():
            ended.set()


def _spin(line: "_Line", ended: threading.Event) -> None:
    start = time.monotonic()
    for spoke in itertools.cycle("|/-\\"):
        if ended.wait(_SECONDS_BETWEEN_FRAMES):
            return
        minutes, seconds = divmod(int(time.monotonic() - start), 60)
        line.show(f"{spoke} {minutes}:{seconds:02} {_stage_text(stage_to_show() or Stage('Working'))}")


def _stage_text(stage: Stage) -> str:
    if stage.total < 2:
        return stage.name
    share = min(stage.done / stage.total, 1)
    bar = "█" * int(share * _BAR_WIDTH)
    return f"{stage.name} {bar:░<{_BAR_WIDTH}} {int(100 * share)}%"


class _Line:
    """The terminal's last line, which is written over again and again."""

    def __init__(self, terminal: IO[str]) -> None:
        self._terminal = terminal
        self._lock = threading.RLock()
        self._width = 0
        self._last_printed = time.monotonic()

    def show(self, text: str) -> None:
        """Puts the text on the line, once nothing has been printed for a while."""
        with self._lock:
            if time.monotonic() - self._last_printed >= _SECONDS_BEFORE_SHOWING:
                # A line that wraps could not be written over.
                self._write(text[: shutil.get_terminal_size().columns - 1])

    @contextmanager
    def out_of_the_way(self) -> Iterator[None]:
        """Keeps the line blank while something is printed."""
        with self._lock:
            if self._width:
                self._write("")
            yield
            self._last_printed = time.monotonic()

    def _write(self, text: str) -> None:
        with suppress(OSError):  # the work goes on if the terminal has been closed
            self._terminal.write(f"\r{text:{self._width}}\r")
            self._terminal.flush()
        self._width = len(text)


class _Stream:
    """Stands in for standard output or error, so that nothing that is printed meets the line."""

    def __init__(self, stream: Any, line: _Line) -> None:
        self._stream = stream
        self._line = line

    def write(self, content: Any) -> int:
        with self._line.out_of_the_way():
            count: int = self._stream.write(content)
            self._stream.flush()
        return count

    def flush(self) -> None:
        self._stream.flush()

    @property
    def buffer(self) -> "_Stream":
        return _Stream(self._stream.buffer, self._line)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
