"""The report as one HTML page that needs nothing else, and holds no script."""

import base64
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from importlib.resources import files

import jinja2
from markupsafe import Markup, escape

from extractml.plots.rendering import Image
from extractml.reporting.contents import Report
from extractml.typeset.blocks import Block, Column, Fraction, Heading, Maths, Place, Root, Sum, Table
from extractml.typeset.maths import Atom, Node, nodes_of
from extractml.typeset.measures import column_groups, decimal_indents
from extractml.typeset.numbering import Number, Numbering, shown_in
from extractml.typeset.spans import Span, Text

_MOST_ROWS = 200  # of a table; Excel has them all
_SCRIPT_TAGS = {"sub": "sub", "super": "sup"}
_MATHS_TAGS = {"variable": "mi", "number": "mn", "operator": "mo", "word": "mtext"}


def html_page(report: Report, images: Mapping[str, Image]) -> str:
    """Writes every block, whichever Word file it belongs to. The supplement's are folded away."""
    numbering = Numbering(report.blocks)
    source = files("extractml.reporting").joinpath("report.html").read_text(encoding="utf-8")
    template = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(source)
    return template.render(
        report=report,
        sections=list(_sections(shown_in(report.blocks, list(Place)))),
        number=numbering.of,
        kind=lambda block: type(block).__name__,
        text=lambda text: _text(text, numbering),
        maths=_piece,
        groups=column_groups,
        indents=_indents,
        most_rows=_MOST_ROWS,
        images=images,
        encoded=lambda image: base64.b64encode(image.files["png"]).decode(),
    )


def _sections(blocks: Sequence[Block]) -> Iterator[tuple[Heading, list[Block], list[Block]]]:
    """Gives each heading with the blocks that stand open below it, and those that are folded away."""
    starts = [index for index, block in enumerate(blocks) if isinstance(block, Heading)]
    for start, end in zip(starts, [*starts[1:], len(blocks)], strict=True):
        heading = blocks[start]
        assert isinstance(heading, Heading)
        below = blocks[start + 1 : end]
        folded: list[Block] = list(filter(_is_folded, below))
        folded_ids = set(map(id, folded))
        yield heading, [block for block in below if id(block) not in folded_ids], folded


def _is_folded(block: Block) -> bool:
    return isinstance(block, Table) and (block.folded or block.place is Place.SUPPLEMENT)


def _indents(column: Column) -> list[float]:
    """The room after each cell, in ems, that lines up a column's decimal points."""
    column = replace(column, cells=column.cells[:_MOST_ROWS])
    if column.align != "decimal":
        return [0] * len(column.cells)
    return [round(indent, 2) for indent in decimal_indents(column)[0]]


def _text(text: Text, numbering: Numbering) -> Markup:
    if isinstance(text, str):
        return escape(text)
    return Markup().join(map(_span, numbering.resolved(text)))


def _span(span: Span | Number) -> Markup:
    if isinstance(span, Number):
        return Markup('<a href="#{}">{}</a>').format(span.anchor, str(span))
    html = escape(span.text)
    for tag in ("i" * span.italic, "b" * span.bold, _SCRIPT_TAGS.get(span.script)):
        if tag:
            html = _element(tag, html)
    return html


def _element(tag: str, *content: str) -> Markup:
    return Markup(f"<{tag}>{''.join(map(escape, content))}</{tag}>")


def _piece(maths: Maths) -> Markup:
    """Writes a piece of an equation as MathML. A leading sign joins it to the piece before, and is spaced so."""
    nodes = nodes_of(maths)
    first = nodes[0] if nodes else None
    if isinstance(first, Atom) and first.kind == "operator":
        return Markup('<mo form="infix" lspace="0">{}</mo>').format(first.text) + _row(nodes[1:])
    return _row(nodes)


def _maths(maths: Maths) -> Markup:
    return _row(nodes_of(maths))


def _row(nodes: Sequence[Node]) -> Markup:
    return _element("mrow", *map(_node, nodes))


def _node(node: Node) -> Markup:
    match node:
        case Atom():
            return _atom(node)
        case Fraction():
            return _element("mfrac", _maths(node.above), _maths(node.below))
        case Root():
            return _element("msqrt", _maths(node.of))
        case Sum():
            sign = _element("munderover", _element("mo", node.sign), _maths(node.start), _maths(node.end))
            return sign + _maths(node.of)


def _atom(atom: Atom) -> Markup:
    if atom.kind == "brackets":
        base = _element("mrow", _element("mo", "("), _row(atom.inside), _element("mo", ")"))
    else:
        base = _element(_MATHS_TAGS[atom.kind], atom.text)
    scripts = [_row(script) for script in (atom.sub, atom.sup) if script]
    if not scripts:
        return base
    return _element("m" + "sub" * bool(atom.sub) + "sup" * bool(atom.sup), base, *scripts)
