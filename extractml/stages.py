"""Names the work that is under way, so that the command line and the app can show it. Naming a stage prints nothing."""

import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

Item = TypeVar("Item")

_SECONDS_BEFORE_NAMING = 0.3  # shorter stages would only flicker
_SECONDS_BEFORE_HIDING_A_BAR = 3.0  # the bar of the whole tells more than that of a quick step


@dataclass(eq=False)
class Stage:
    """A part of a command's work."""

    name: str  # for the researcher, such as "Reading the table"
    total: int = 0  # steps in all; 0 where they are not counted
    done: int = 0
    start: float = field(default_factory=time.monotonic)


_under_way: list[Stage] = []


@contextmanager
def stage(name: str, total: int = 0) -> Iterator[Stage]:
    """Names the work in a `with` block, or in a function that it decorates. With a `total`, add to `done`."""
    current = Stage(name, total)
    _under_way.append(current)
    try:
        yield current
    finally:
        _under_way.remove(current)


def counted(name: str, items: Collection[Item]) -> Iterator[Item]:
    """Gives the items of a loop, as a stage with a step for each."""
    with stage(name, len(items)) as current:
        for item in items:
            yield item
            current.done += 1


def stages_under_way() -> list[Stage]:
    """The stages that have begun and not ended, the outermost first."""
    return list(_under_way)


def stage_to_show() -> Stage | None:
    """The innermost stage that has lasted long enough, if any has."""
    shown = None
    for current in stages_under_way():
        enough = _SECONDS_BEFORE_NAMING
        if shown and shown.total > 1:
            enough = _SECONDS_BEFORE_HIDING_A_BAR
        if time.monotonic() - current.start >= enough:
            shown = current
    return shown
