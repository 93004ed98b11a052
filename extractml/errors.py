"""The errors that users see as one message, and the phrases that such messages share."""

import copy
from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches
from typing import Self


class InputError(ValueError):
    """Bad usage, config or data. The command line exits with status 2.

    The message names the file, the place and what to do. The place is also given as fields, each None where it does
    not apply.

    Attributes:
        key: The config key, with dots, such as `factors.time.low`.
        line: The line of the config file, or the line or sheet row of the table file, counted from 1.
        row: The data row of the table, counted from 1 as `dataset.exclude_rows` counts.
        column: The header of the table's column.
        argument: The Python argument at fault. The message then begins with it.
        faults: Every fault that was found, where there are several. The other fields are those of the first.
    """

    def __init__(
        self,
        message: str,
        *,
        key: str | None = None,
        line: int | None = None,
        row: int | None = None,
        column: str | None = None,
        argument: str | None = None,
    ) -> None:
        super().__init__(message if argument is None else f"{argument_named(argument)}: {message}")
        self.key = key
        self.line = line
        self.row = row
        self.column = column
        self.argument = argument
        self._faults: tuple[InputError, ...] = ()

    @classmethod
    def of_all(cls, faults: Sequence["InputError"]) -> "InputError":
        """One error that reports each of the faults on a line of its own."""
        combined = faults[0].reworded("\n".join(map(str, faults)))
        combined._faults = tuple(faults)
        return combined

    @property
    def faults(self) -> tuple["InputError", ...]:
        return self._faults or (self,)

    def reworded(self, message: str) -> Self:
        """The same fault in the same place, with another message."""
        error = copy.copy(self)
        error.args = (message,)
        return error

    def within(self, source: object) -> Self:
        """The same fault, with the file or other source that it belongs to in front of the message."""
        return self.reworded(f"{source}: {self}")


class SystemFault(RuntimeError):
    """The input is fine, but the machine or the cluster failed. The command line exits with status 1."""


def argument_named(name: str) -> str:
    """How a message refers to a Python argument. The command line prints its own option in that place."""
    return f"`{name}=`"


def nearest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the closest of `choices`, or lists them."""
    known = {choice.casefold(): choice for choice in choices}
    close = get_close_matches(word.casefold(), known, n=1)
    if close:
        return f"Did you mean '{known[close[0]]}'?"
    return f"Choose from: {listing(known.values(), most=20)}."


def listing(items: Iterable[object], most: int = 8) -> str:
    """Items joined for a message, cut short when there are many."""
    words = [str(item) for item in items]
    shown = ", ".join(words[:most])
    if len(words) > most:
        return f"{shown} and {len(words) - most} more"
    return shown


def rows_named(rows: Collection[object], most: int = 8) -> str:
    """Row numbers for a message, as in "row 3" or "rows 3, 7"."""
    noun = "rows" if len(rows) > 1 else "row"
    return f"{noun} {listing(rows, most)}"
