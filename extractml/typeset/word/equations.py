"""Equations as Word's own maths (OMML), which an author can edit."""

from collections.abc import Sequence
from html import escape

from extractml.text import printable
from extractml.typeset.blocks import Equation, Fraction, Maths, Root, Sum
from extractml.typeset.maths import Atom, Node, lines_of, nodes_of

# Of the page's 45 ems, the rest is for the equation's number, and as much on the other side.
_LINE_EMS = 40
_MATHS_FONT = '<w:rPr><w:rFonts w:ascii="Cambria Math" w:hAnsi="Cambria Math"/></w:rPr>'


def equation_xml(equation: Equation) -> str:
    """Writes one equation. Its lines are broken here, as LibreOffice would let a long one run off the page."""
    lines = [_maths(line) for line in lines_of(equation.pieces, _LINE_EMS)]
    if len(lines) == 1:
        return f"<m:oMath>{lines[0]}</m:oMath>"
    rows = "".join(f"<m:e>{line}</m:e>" for line in lines)
    return f"<m:oMath><m:eqArr>{rows}</m:eqArr></m:oMath>"


def _maths(maths: Maths) -> str:
    return _row(nodes_of(maths))


def _row(nodes: Sequence[Node]) -> str:
    return "".join(map(_node, nodes))


def _node(node: Node) -> str:
    match node:
        case Atom():
            return _scripted(node)
        case Fraction():
            return f"<m:f><m:num>{_maths(node.above)}</m:num><m:den>{_maths(node.below)}</m:den></m:f>"
        case Root():
            return f'<m:rad><m:radPr><m:degHide m:val="1"/></m:radPr><m:deg/><m:e>{_maths(node.of)}</m:e></m:rad>'
        case Sum():
            hidden = '<m:subHide m:val="1"/>' * (not node.start) + '<m:supHide m:val="1"/>' * (not node.end)
            return (
                f'<m:nary><m:naryPr><m:chr m:val="{node.sign}"/><m:limLoc m:val="undOvr"/>{hidden}</m:naryPr>'
                f"<m:sub>{_maths(node.start)}</m:sub><m:sup>{_maths(node.end)}</m:sup>"
                f"<m:e>{_maths(node.of)}</m:e></m:nary>"
            )


def _scripted(atom: Atom) -> str:
    base = _run(atom)
    if atom.kind == "brackets":
        base = f"<m:d><m:e>{_row(atom.inside)}</m:e></m:d>"
    below = f"<m:sub>{_row(atom.sub)}</m:sub>"
    above = f"<m:sup>{_row(atom.sup)}</m:sup>"
    if atom.sub and atom.sup:
        return f"<m:sSubSup><m:e>{base}</m:e>{below}{above}</m:sSubSup>"
    if atom.sub:
        return f"<m:sSub><m:e>{base}</m:e>{below}</m:sSub>"
    if atom.sup:
        return f"<m:sSup><m:e>{base}</m:e>{above}</m:sSup>"
    return base


def _run(atom: Atom) -> str:
    """Writes an atom. All but single letters are marked as ordinary text, which no program reads as a command."""
    text = f'<m:t xml:space="preserve">{escape(printable(atom.text))}</m:t>'
    if atom.kind == "word":
        return f"<m:r><m:rPr><m:nor/></m:rPr>{text}</m:r>"
    if atom.kind == "variable" and not (len(atom.text) == 1 and atom.text.isalpha()):
        return f"<m:r><m:rPr><m:nor/></m:rPr><w:rPr><w:i/></w:rPr>{text}</m:r>"
    return f"<m:r>{_MATHS_FONT}{text}</m:r>"
