"""Text with italics, subscripts, superscripts and references.

A `str` is always plain text. Nothing is ever parsed out of it, so that users' text stays text.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

_SUBSCRIPTS = str.maketrans("0123456789+−", "₀₁₂₃₄₅₆₇₈₉₊₋")
_SUPERSCRIPTS = str.maketrans("0123456789+−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻")


@dataclass(frozen=True)
class Span:
    """A stretch of text in one style."""

    text: str
    italic: bool = False
    bold: bool = False
    script: Literal["", "sub", "super"] = ""

    def __str__(self) -> str:
        if self.script == "sub":
            return self.text.translate(_SUBSCRIPTS)
        if self.script == "super":
            return self.text.translate(_SUPERSCRIPTS)
        return self.text


@dataclass(frozen=True)
class Reference:
    """Stands for "Table 2", "Figure S1" or "Eq. (3)": that of the first of its keys which the document has."""

    keys: tuple[str, ...]
    before: str = ""  # these two are left out with it, if the document has none of the keys
    after: str = ""

    def __str__(self) -> str:
        return ""


@dataclass(frozen=True)
class Rich:
    """Spans in a row. It adds to a `str` on either side; `str()` gives plain Unicode, such as X₁²."""

    parts: tuple[Span | Reference, ...] = ()

    def __add__(self, other: "Text") -> "Rich":
        return rich(self, other)

    def __radd__(self, other: "Text") -> "Rich":
        return rich(other, self)

    def __bool__(self) -> bool:
        return bool(self.parts)

    def __str__(self) -> str:
        return "".join(map(str, self.parts))


Text = str | Rich


def parts_of(text: Text) -> Iterator[Span | Reference]:
    """Goes through the spans and references of any text."""
    if isinstance(text, Rich):
        yield from text.parts
    elif text:
        yield Span(text)


def rich(*texts: Text) -> Rich:
    """Joins texts, and keeps their styles, which an f-string would lose."""
    return Rich(tuple(part for text in texts for part in parts_of(text)))


def italic(text: str) -> Rich:
    """Text in italics, as for p, F or a journal's name."""
    return Rich((Span(text, italic=True),))


def bold(text: str) -> Rich:
    """Text in bold."""
    return Rich((Span(text, bold=True),))


def sub(text: str, italic: bool = False) -> Rich:
    """A subscript."""
    return Rich((Span(text, italic=italic, script="sub"),))


def sup(text: str, italic: bool = False) -> Rich:
    """A superscript."""
    return Rich((Span(text, italic=italic, script="super"),))


def ref(*keys: str) -> Rich:
    """Names a table, figure or equation by its key, as in "Table 2". The first key that the document has counts."""
    return Rich((Reference(keys),))


def see(*keys: str) -> Rich:
    """Like `ref`, but reads " (Table 2)", and vanishes if the document has none of the keys."""
    return Rich((Reference(keys, " (", ")"),))


def joined(separator: Text, texts: Iterable[Text]) -> Rich:
    """Joins the texts that are not empty, with a separator between them."""
    pieces: list[Text] = []
    for text in filter(None, texts):
        pieces += [separator, text]
    return rich(*pieces[1:])


def listed(texts: Iterable[Text]) -> Rich:
    """Joins texts as in "a, b and c"."""
    items = list(texts)
    return joined(" and ", [joined(", ", items[:-1]), *items[-1:]])


P = italic("p")
F = italic("F")
N = italic("n")
R2 = italic("R") + sup("2")
Q2 = italic("Q") + sup("2")
