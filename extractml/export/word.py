"""Tables in Word, editable, and ruled as journals print them."""

import io
from collections.abc import Mapping, Sequence
from xml.sax.saxutils import escape

import docx
import pandas as pd
from docx.document import Document
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Mm, Pt, RGBColor

from extractml.export.cells import column_parts, readable
from extractml.tables.files.grid import is_numeric
from extractml.text import printable

TEXT_WIDTH_MM = 175
_TWIPS = round(TEXT_WIDTH_MM / 25.4 * 1440)
_LETTER, _PADDING = 88, 150  # twips: a character of 8.5-point text, and a cell's margins
_WRAPS_AT = 26  # characters
_KEPT_TOGETHER = 32  # rows of a table that stay on one page


def new_document() -> Document:
    """A4, in black Times."""
    document = docx.Document()
    page = document.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = Mm((210 - TEXT_WIDTH_MM) / 2)
    page.top_margin = page.bottom_margin = Mm(20)
    for name, size in {"Normal": 10.5, "Caption": 9.5, "Title": 20, "Heading 1": 13}.items():
        style = document.styles[name]
        for fonts in style.element.findall(f".//{qn('w:rFonts')}"):  # they name the theme's fonts, which would win
            fonts.getparent().remove(fonts)
        style.font.name, style.font.size, style.font.color.rgb = "Times New Roman", Pt(size), RGBColor(0, 0, 0)
    document.styles["Caption"].font.bold = False
    document.styles["Caption"].paragraph_format.space_after = Pt(4)
    document.styles["Normal"].paragraph_format.space_after = Pt(6)
    document.core_properties.author, document.core_properties.comments = "", "Written by extractml"
    return document


def add_caption(document: Document, kind: str, number: int, text: str) -> None:
    """Its number is a field, which Word renews when tables or figures are moved."""
    caption = document.add_paragraph(style="Caption")
    caption.add_run(f"{kind} ").bold = True
    shown = f"<w:r><w:rPr><w:b/></w:rPr><w:t>{number}</w:t></w:r>"
    field = f'<w:fldSimple {nsdecls("w")} w:instr="SEQ {kind} \\* ARABIC">{shown}</w:fldSimple>'
    caption._p.append(parse_xml(field))
    caption.add_run(". ").bold = True
    caption.add_run(printable(text))
    caption.paragraph_format.keep_with_next = kind == "Table"
    caption.paragraph_format.space_after = Pt(4 if kind == "Table" else 12)


def add_table(document: Document, table: pd.DataFrame, headers: Sequence[str] | None = None) -> None:
    """Written as XML, because python-docx takes minutes over the cells of a long table."""
    rows = [list(headers or map(str, table.columns)), *readable(table)]
    numeric = [is_numeric(column) for _, column in table.items()]
    columns = list(zip(*rows, strict=True))
    needed = [_width(column) for column in columns]
    wanted = [max(map(len, column[1:] or column)) * _LETTER + _PADDING for column in columns]
    for part in column_parts(table, list(needed), _TWIPS):
        extra = [max(wanted[index] - needed[index], 0) + _LETTER for index in part]
        spare = _TWIPS - sum(needed[index] for index in part)
        widths = [int(needed[index] + spare * more / sum(extra)) for index, more in zip(part, extra, strict=True)]
        body = "".join(
            _row(
                [(row[index], numeric[index], width) for index, width in zip(part, widths, strict=True)],
                number,
                len(rows),
            )
            for number, row in enumerate(rows)
        )
        grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
        rules = "".join(f'<w:{side} w:val="single" w:sz="8" w:color="000000"/>' for side in ("top", "bottom"))
        margins = "".join(f'<w:{side} w:w="60" w:type="dxa"/>' for side in ("left", "right"))
        properties = (
            f'<w:tblW w:w="{_TWIPS}" w:type="dxa"/><w:tblBorders>{rules}</w:tblBorders>'
            f'<w:tblLayout w:type="fixed"/><w:tblCellMar>{margins}</w:tblCellMar>'
        )
        xml = f"<w:tbl {nsdecls('w')}><w:tblPr>{properties}</w:tblPr><w:tblGrid>{grid}</w:tblGrid>{body}</w:tbl>"
        gap = document.add_paragraph()
        gap.paragraph_format.space_after = Pt(0)
        gap._p.addprevious(parse_xml(xml))


def _width(column: Sequence[str]) -> int:
    """Room for the longest word of the header, and for each cell up to the length at which text wraps."""
    words = [word for cell in column for word in cell.split()]
    letters = max([*(min(len(word), 44) for word in words), *(min(len(cell), _WRAPS_AT) for cell in column[1:]), 2])
    return letters * _LETTER + _PADDING


def _row(cells: list[tuple[str, bool, int]], number: int, count: int) -> str:
    header = number == 0
    rule = '<w:tcBorders><w:bottom w:val="single" w:sz="4" w:color="000000"/></w:tcBorders><w:vAlign w:val="bottom"/>'
    keep = "<w:keepNext/>" if header or (count <= _KEPT_TOGETHER and number < count - 1) else ""
    written = "".join(
        f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{rule * header}</w:tcPr><w:p><w:pPr>{keep}'
        f'<w:spacing w:before="15" w:after="15" w:line="240" w:lineRule="auto"/>'
        f'<w:jc w:val="{"right" if numeric else "left"}"/></w:pPr>'
        f'<w:r><w:rPr>{"<w:b/>" * header}<w:sz w:val="17"/></w:rPr>'
        f'<w:t xml:space="preserve">{escape(printable(text))}</w:t></w:r></w:p></w:tc>'
        for text, numeric, width in cells
    )
    return f"<w:tr><w:trPr><w:cantSplit/>{'<w:tblHeader/>' * header}</w:trPr>{written}</w:tr>"


def to_bytes(document: Document) -> bytes:
    stream = io.BytesIO()
    document.save(stream)
    return stream.getvalue()


def document_of(tables: Mapping[str, pd.DataFrame]) -> bytes:
    document = new_document()
    for number, (title, table) in enumerate(tables.items(), 1):
        add_caption(document, "Table", number, title)
        add_table(document, table)
    return to_bytes(document)
