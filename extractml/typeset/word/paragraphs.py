"""Text as Word's XML."""

from dataclasses import dataclass
from html import escape
from itertools import count

from extractml.text import printable
from extractml.typeset.blocks import Place
from extractml.typeset.numbering import Number, Numbering
from extractml.typeset.spans import Span, Text

_SCRIPTS = {"sub": "subscript", "super": "superscript"}
KEEP_WITH_NEXT = "<w:keepNext/>"


@dataclass(frozen=True)
class TextWriter:
    """Writes the text of one file, whose references to its own tables and figures Word can renew."""

    numbering: Numbering
    place: Place
    bookmarks: "count[int]"

    def paragraph(self, style: str, text: Text, properties: str = "") -> str:
        """Writes a paragraph in the style with this id."""
        return paragraph_xml(style, self.runs(text), properties)

    def runs(self, text: Text, points: float | None = None) -> str:
        """Writes a text, in its style's size unless another is given."""
        runs = []
        for part in self.numbering.resolved(text):
            if isinstance(part, Span):
                runs.append(run_xml(part, points))
            elif part.place is self.place:
                runs.append(_field(rf"REF {part.anchor} \h \* CHARFORMAT", run_xml(Span(str(part)), points)))
            else:
                runs.append(run_xml(Span(str(part)), points))
        return "".join(runs)

    def caption(self, number: Number, text: Text, properties: str = "") -> str:
        """Writes the caption of a table or a figure."""
        content = self.number(number) + run_xml(Span(". ", bold=True)) + self.runs(text)
        return paragraph_xml("Caption", content, properties)

    def number(self, number: Number) -> str:
        """Writes "Table 2" or "(3)" with a field for the count, and the bookmark that references point to."""
        is_bold = number.kind != "Equation"
        before, _, after = str(number).rpartition(str(number.count))
        counter = _field(rf"SEQ {number.kind} \* ARABIC", run_xml(Span(str(number.count), bold=is_bold)), is_bold)
        content = run_xml(Span(before, bold=is_bold)) + counter + run_xml(Span(after))
        mark = next(self.bookmarks)
        return f'<w:bookmarkStart w:id="{mark}" w:name="{number.anchor}"/>{content}<w:bookmarkEnd w:id="{mark}"/>'


def paragraph_xml(style: str, content: str, properties: str = "") -> str:
    """Wraps runs in a paragraph."""
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{properties}</w:pPr>{content}</w:p>'


def run_xml(span: Span, points: float | None = None) -> str:
    """Writes one span."""
    if not span.text:
        return ""
    style = "<w:b/>" * span.bold + "<w:i/>" * span.italic
    if points:
        style += f'<w:sz w:val="{round(2 * points)}"/>'
    if span.script:
        style += f'<w:vertAlign w:val="{_SCRIPTS[span.script]}"/>'
    if style:
        style = f"<w:rPr>{style}</w:rPr>"
    return f'<w:r>{style}<w:t xml:space="preserve">{escape(printable(span.text))}</w:t></w:r>'


def _field(instruction: str, shown: str, is_bold: bool = False) -> str:
    style = "<w:rPr><w:b/></w:rPr>" * is_bold

    def mark(kind: str) -> str:
        return f'<w:r>{style}<w:fldChar w:fldCharType="{kind}"/></w:r>'

    code = f'<w:r>{style}<w:instrText xml:space="preserve"> {instruction} </w:instrText></w:r>'
    return mark("begin") + code + mark("separate") + shown + mark("end")
