"""Breaks an equation into the symbols that Word's maths and MathML are both made of."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from extractml.typeset.blocks import Fraction, Maths, Root, Sum
from extractml.typeset.spans import Span, parts_of

# A name in square brackets is a factor's level, and stays one word whatever it holds.
_TOKEN = re.compile(
    r"(?P<word>\[.*\]|[^\W\d][\w ]*)|(?P<number>\d+(?:\.\d+)?)|(?P<operator>[-−+×=<>≤≥/(),·±])|(?P<other>\S)", re.DOTALL
)
# Widths in ems of Cambria Math. An operator has room on either side.
_LETTER = 0.58
_OPERATOR = 1.25
_SCRIPT = 0.75


@dataclass
class Atom:
    """One variable, number, operator, word or pair of brackets, with its subscript and superscript."""

    kind: Literal["variable", "number", "operator", "word", "brackets"]
    text: str
    inside: list["Node"] = field(default_factory=list)  # of brackets
    sub: list["Atom"] = field(default_factory=list)
    sup: list["Atom"] = field(default_factory=list)


Node = Atom | Fraction | Root | Sum

_OPENING = Atom("operator", "(")
_CLOSING = Atom("operator", ")")


def nodes_of(maths: Maths) -> list[Node]:
    """Lists what stands side by side in a piece of an equation."""
    nodes: list[Node] = []
    for part in _flattened(maths):
        last = nodes[-1] if nodes else None
        if not isinstance(part, Span):
            nodes.append(part)
        elif part.script == "sub" and isinstance(last, Atom):
            last.sub += _atoms(part)
        elif part.script == "super" and isinstance(last, Atom):
            last.sup += _atoms(part)
        else:
            for atom in _atoms(part):
                _append(nodes, atom)
    return nodes


def _append(nodes: list[Node], atom: Atom) -> None:
    """Adds an atom. A closing bracket gathers all since its opening one, so that a power applies to the whole."""
    if atom != _CLOSING or _OPENING not in nodes:
        nodes.append(atom)
        return
    start = max(index for index, node in enumerate(nodes) if node == _OPENING)
    nodes[start:] = [Atom("brackets", "()", nodes[start + 1 :])]


def lines_of(pieces: Sequence[Maths], room: float) -> list[tuple[Maths, ...]]:
    """Breaks an equation into as few lines as are at most `room` ems wide, and makes them about equally long."""
    widths = [_width(nodes_of(piece)) for piece in pieces]

    def broken(limit: float) -> list[tuple[Maths, ...]]:
        lines: list[tuple[Maths, ...]] = [()]
        used = 0.0
        for piece, width in zip(pieces, widths, strict=True):
            if lines[-1] and used + width > limit:
                lines.append(())
                used = 0
            lines[-1] += (piece,)
            used += width
        return lines

    fewest = len(broken(room))
    tighter = (broken(room * (percent / 100)) for percent in range(50, 101, 2))
    return next(lines for lines in tighter if len(lines) <= fewest)


def _flattened(maths: Maths) -> Iterator[Span | Fraction | Root | Sum]:
    if isinstance(maths, tuple):
        for member in maths:
            yield from _flattened(member)
    elif isinstance(maths, Fraction | Root | Sum):
        yield maths
    else:
        yield from (part for part in parts_of(maths) if isinstance(part, Span))


def _atoms(span: Span) -> Iterator[Atom]:
    if span.italic:
        yield Atom("variable", span.text)
        return
    for token in _TOKEN.finditer(span.text):
        if token["number"]:
            yield Atom("number", token[0])
        elif token["operator"]:
            yield Atom("operator", token[0])
        else:
            yield Atom("word", token[0])


def _width(nodes: Sequence[Node]) -> float:
    total = 0.0
    for node in nodes:
        match node:
            case Atom(kind="operator") if node.text not in "()/,":
                total += _OPERATOR
            case Atom():
                total += _LETTER * len(node.text) + _SCRIPT * max(_width(node.sub), _width(node.sup))
                total += _width(node.inside)
            case Fraction():
                total += max(_width(nodes_of(node.above)), _width(nodes_of(node.below)))
            case Root() | Sum():
                total += 2 * _OPERATOR + _width(nodes_of(node.of))
    return total
