"""Puts a document's blocks into a Word file."""

import io
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import count

from docx.document import Document
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Emu, Inches, Mm

from extractml.text import printable
from extractml.typeset.blocks import Block, Bullets, Equation, Figure, Heading, Paragraph, Place, Table
from extractml.typeset.numbering import Numbering, shown_in
from extractml.typeset.table_layout import TEXT_WIDTH_MM
from extractml.typeset.word.equations import equation_xml
from extractml.typeset.word.paragraphs import KEEP_WITH_NEXT, TextWriter, paragraph_xml
from extractml.typeset.word.styles import new_document
from extractml.typeset.word.tables import table_xml

_TALLEST_MM = 220  # of a figure, so that its caption fits on the same page
_TAB = "<w:r><w:tab/></w:r>"
_BELOW_A_FIGURE = '<w:spacing w:before="80" w:after="240"/>'


@dataclass(frozen=True)
class Picture:
    """A figure that has been drawn."""

    png: bytes
    inches: float  # its width


def word_file(
    blocks: Sequence[Block], title: str = "", place: Place = Place.PAPER, pictures: Mapping[str, Picture] | None = None
) -> bytes:
    """Makes a Word file.

    Args:
        blocks: The whole document, so that one file can refer to what is in the other.
        title: What stands at its head, if anything.
        place: Whose blocks this file holds: the paper's or the supplement's.
        pictures: Each figure as drawn, by its name.

    Returns:
        The content of the .docx file.
    """
    document = new_document()
    text = TextWriter(Numbering(blocks), place, count(1))
    if title:
        document.core_properties.title = printable(title)[:255]  # the most that the format allows
        _append(document, text.paragraph("Title", title))
    shown = shown_in(blocks, [place])
    for block, following in zip(shown, [*shown[1:], None], strict=False):
        if isinstance(block, Figure):
            _add_picture(document, (pictures or {})[block.name], str(block.caption))
        _append(document, "".join(_block_xml(block, following, text)))
    stream = io.BytesIO()
    document.save(stream)
    return stream.getvalue()


def _block_xml(block: Block, following: Block | None, text: TextWriter) -> Iterator[str]:
    number = text.numbering.of(block)
    match block:
        case Heading() if text.place is Place.PAPER:
            yield text.paragraph(f"Heading{block.level}", block.text)
        case Heading() if block.level == 2 or not isinstance(following, Heading):  # a supplement has one level
            yield text.paragraph("Heading1", block.text)
        case Paragraph(style="reference"):
            yield text.paragraph("Bibliography", block.text)
        case Paragraph():
            yield text.paragraph("Normal", block.text, KEEP_WITH_NEXT * isinstance(following, Equation))
        case Bullets():
            yield from (text.paragraph("ListBullet", item) for item in block.items)
        case Table() if number:
            yield from table_xml(block, number, text)
        case Figure() if number:
            yield text.caption(number, block.caption, _BELOW_A_FIGURE)
        case Equation() if number:
            content = _TAB + equation_xml(block) + _TAB + text.number(number)
            yield paragraph_xml("Equation", content, KEEP_WITH_NEXT * isinstance(following, Paragraph))


def _append(document: Document, xml: str) -> None:
    """Adds paragraphs and tables at the end of the text, which is before the page's settings."""
    page_settings = document.element.body[-1]
    for element in parse_xml(f"<w:body {nsdecls('w', 'm')}>{xml}</w:body>"):
        # A copy declares its own namespaces. Without that, lxml takes quadratic time to move a long table.
        page_settings.addprevious(deepcopy(element))


def _add_picture(document: Document, picture: Picture, description: str) -> None:
    """Adds a picture on a line of its own, made smaller if it is too large for the page."""
    paragraph = document.add_paragraph(style="Figure")
    shape = paragraph.add_run().add_picture(io.BytesIO(picture.png), Inches(picture.inches))
    shrink = min(Mm(_TALLEST_MM) / shape.height, Mm(TEXT_WIDTH_MM) / shape.width, 1)
    shape.width = Emu(int(shape.width * shrink))
    shape.height = Emu(int(shape.height * shrink))
    shape._inline.docPr.set("descr", printable(description))
