"""How wide text is in Times, from which tables are laid out and their decimal points lined up."""

import re
import unicodedata
from functools import lru_cache
from itertools import groupby

from extractml.typeset.blocks import Column, Table
from extractml.typeset.spans import Span, Text, parts_of

# In ems, from the font's metrics. Letters that are not listed count as their class does.
_WIDTHS = {
    **dict.fromkeys(" \u00a0.,", 0.25),
    **dict.fromkeys("ijlt/:;", 0.28),
    **dict.fromkeys("frI-()[]", 0.34),
    **dict.fromkeys("acesz°", 0.45),
    **dict.fromkeys("−+±×<>=", 0.564),
    **dict.fromkeys("mw%", 0.8),
    **dict.fromkeys("MW", 0.92),
}
_CAPITAL = 0.7
_USUAL = 0.5  # each digit is exactly this wide
_SCRIPT = 0.65  # the size of a subscript or superscript
_WHOLE_PART = re.compile(r"[<>−+]?\d+")


def width(text: Text) -> float:
    """Measures a text on one line, in ems."""
    if isinstance(text, str):
        return _plain_width(text)
    spans = [part for part in parts_of(text) if isinstance(part, Span)]
    return sum(_plain_width(span.text) * (_SCRIPT if span.script else 1) for span in spans)


def longest_word(text: Text) -> float:
    """Measures the widest piece at which a text cannot wrap, in ems."""
    return max(map(_plain_width, str(text).split(" ")))


def decimal_indents(column: Column) -> tuple[list[float], float]:
    """Lines up the decimal points of cells that are aligned to the right.

    A decimal tab would not do, as Word takes its decimal mark from the reader's computer.

    Returns:
        The room to leave after each cell, and the width of the whole column's text, in ems.
    """
    tails = []
    for cell in column.cells:
        whole_part = _WHOLE_PART.match(str(cell))
        tails.append(width(cell) - _plain_width(whole_part[0]) if whole_part else None)
    longest = max((tail for tail in tails if tail is not None), default=0)
    indents = [0 if tail is None else longest - tail for tail in tails]
    widths = [width(cell) + indent for cell, indent in zip(column.cells, indents, strict=True)]
    return indents, max(widths, default=0)


def column_groups(table: Table) -> list[list[int]]:
    """Gathers the positions of the columns below each spanning header. Any other column stands alone."""
    positions = range(len(table.columns))
    return [list(group) for _, group in groupby(positions, lambda at: str(table.columns[at].group) or at)]


@lru_cache(maxsize=4096)
def _plain_width(text: str) -> float:
    return sum(map(_letter_width, text))


def _letter_width(letter: str) -> float:
    if letter in _WIDTHS:
        return _WIDTHS[letter]
    if unicodedata.east_asian_width(letter) in "WF":
        return 1
    return _CAPITAL if letter.isupper() else _USUAL
