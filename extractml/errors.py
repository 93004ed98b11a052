"""The errors that users see as one message."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad usage, config or data (exit status 2). The message names the file, the place and the mend."""


class SystemFault(RuntimeError):
    """The input is fine, but the machine or the cluster let us down (exit status 1)."""


def nearest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the closest of `choices`, or lists them."""
    known = {choice.casefold(): choice for choice in choices}
    if close := get_close_matches(word.casefold(), known, n=1):
        return f"Did you mean '{known[close[0]]}'?"
    return f"Choose from: {listing(known.values(), most=20)}."


def listing(items: Iterable[object], most: int = 8) -> str:
    """Items joined for a message, cut short when there are many."""
    words = [str(item) for item in items]
    return ", ".join(words[:most]) + (f" and {len(words) - most} more" if len(words) > most else "")


def rows_named(rows: Collection[object], most: int = 8) -> str:
    return f"row{'s' * (len(rows) > 1)} {listing(rows, most)}"
