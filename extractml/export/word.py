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

from extractml.export.cells import are_numeric, column_parts, readable
from extractml.text import printable

_TEXT_WIDTH_MM = 175  # a journal's double column, which is also the width of the figures
_FONT_SIZES = {"Normal": 10.5, "Caption": 9.5, "Title": 20, "Heading 1": 13}

# Widths in twips, of which an inch has 1440.
_TABLE_WIDTH = round(_TEXT_WIDTH_MM / 25.4 * 1440)
_LETTER_WIDTH = 88  # of 8.5-point text
_CELL_PADDING = 150

_WRAPS_AT = 26  # characters of a cell
_LONGEST_WORD = 44  # characters; a longer word is broken, so that it leaves room for the other columns
_KEPT_TOGETHER = 32  # a table with up to so many rows stays on one page

_TABLE_PROPERTIES = (
    f'<w:tblPr><w:tblW w:w="{_TABLE_WIDTH}" w:type="dxa"/>'
    '<w:tblBorders><w:top w:val="single" w:sz="8" w:color="000000"/>'
    '<w:bottom w:val="single" w:sz="8" w:color="000000"/></w:tblBorders>'
    '<w:tblLayout w:type="fixed"/>'
    '<w:tblCellMar><w:left w:w="60" w:type="dxa"/><w:right w:w="60" w:type="dxa"/></w:tblCellMar></w:tblPr>'
)
_HEADER_CELL_PROPERTIES = (
    '<w:tcBorders><w:bottom w:val="single" w:sz="4" w:color="000000"/></w:tcBorders><w:vAlign w:val="bottom"/>'
)


def new_document() -> Document:
    """Starts an A4 document in black Times."""
    document = docx.Document()
    page = document.sections[0]
    page.page_width = Mm(210)
    page.page_height = Mm(297)
    page.left_margin = page.right_margin = Mm((210 - _TEXT_WIDTH_MM) / 2)
    page.top_margin = page.bottom_margin = Mm(20)
    for name, size in _FONT_SIZES.items():
        style = document.styles[name]
        for fonts in style.element.findall(f".//{qn('w:rFonts')}"):  # they name the theme's fonts, which would win
            fonts.getparent().remove(fonts)
        style.font.name = "Times New Roman"
        style.font.size = Pt(size)
        style.font.color.rgb = RGBColor(0, 0, 0)
    document.styles["Caption"].font.bold = False
    document.styles["Caption"].paragraph_format.space_after = Pt(4)
    document.styles["Normal"].paragraph_format.space_after = Pt(6)
    document.core_properties.author = ""
    document.core_properties.comments = "Written by extractml"
    return document


def add_caption(document: Document, kind: str, number: int, text: str) -> None:
    """Adds the caption of a "Table" or "Figure". Its number is a field, which Word renews when things are moved."""
    caption = document.add_paragraph(style="Caption")
    caption.add_run(f"{kind} ").bold = True
    shown = f"<w:r><w:rPr><w:b/></w:rPr><w:t>{number}</w:t></w:r>"
    field = f'<w:fldSimple {nsdecls("w")} w:instr="SEQ {kind} \\* ARABIC">{shown}</w:fldSimple>'
    caption._p.append(parse_xml(field))
    caption.add_run(". ").bold = True
    caption.add_run(printable(text))
    stands_above = kind == "Table"
    caption.paragraph_format.keep_with_next = stands_above
    caption.paragraph_format.space_after = Pt(4 if stands_above else 12)


def add_table(document: Document, table: pd.DataFrame, headers: Sequence[str] | None = None) -> None:
    """Adds a table, in several parts if it is wider than the page.

    It is written as XML, because python-docx takes minutes over the cells of a long table.
    """
    rows = [list(headers or map(str, table.columns)), *readable(table)]
    numeric = are_numeric(table)
    columns = list(zip(*rows, strict=True))
    least_widths = [_least_width(column) for column in columns]
    for part in column_parts(table, list(least_widths), _TABLE_WIDTH):
        widths = _fill_page([columns[index] for index in part], [least_widths[index] for index in part])
        part_rows = [[row[index] for index in part] for row in rows]
        xml = _table_xml(part_rows, [numeric[index] for index in part], widths)
        gap = document.add_paragraph()
        gap.paragraph_format.space_after = Pt(0)
        gap._p.addprevious(parse_xml(xml))


def _least_width(column: Sequence[str]) -> int:
    """Measures the room for a column's longest word, and for each cell up to the length at which text wraps."""
    word_lengths = [min(len(word), _LONGEST_WORD) for cell in column for word in cell.split()]
    cell_lengths = [min(len(cell), _WRAPS_AT) for cell in column[1:]]
    return max([*word_lengths, *cell_lengths, 2]) * _LETTER_WIDTH + _CELL_PADDING


def _fill_page(columns: Sequence[Sequence[str]], least_widths: Sequence[int]) -> list[int]:
    """Widens the columns to fill the page. Those whose text would wrap get most of the spare room."""
    claims = []
    for column, least in zip(columns, least_widths, strict=True):
        cells = column[1:] or column  # the header counts only in a table without rows
        unwrapped = max(map(len, cells)) * _LETTER_WIDTH + _CELL_PADDING
        claims.append(max(unwrapped - least, 0) + _LETTER_WIDTH)
    spare = _TABLE_WIDTH - sum(least_widths)
    return [int(least + spare * claim / sum(claims)) for least, claim in zip(least_widths, claims, strict=True)]


def _table_xml(rows: list[list[str]], numeric: list[bool], widths: list[int]) -> str:
    """Writes a table whose first row is its header, which Word repeats on each page."""
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    is_short = len(rows) <= _KEPT_TOGETHER
    body = []
    for number, row in enumerate(rows):
        is_header = number == 0
        keep_with_next = is_header or (is_short and number < len(rows) - 1)
        cells = "".join(
            _cell_xml(text, is_number, width, is_header, keep_with_next)
            for text, is_number, width in zip(row, numeric, widths, strict=True)
        )
        repeat = "<w:tblHeader/>" if is_header else ""
        body.append(f"<w:tr><w:trPr><w:cantSplit/>{repeat}</w:trPr>{cells}</w:tr>")
    return f"<w:tbl {nsdecls('w')}>{_TABLE_PROPERTIES}<w:tblGrid>{grid}</w:tblGrid>{''.join(body)}</w:tbl>"


def _cell_xml(text: str, is_number: bool, width: int, is_header: bool, keep_with_next: bool) -> str:
    rule = ""
    bold = ""
    if is_header:
        rule = _HEADER_CELL_PROPERTIES
        bold = "<w:b/>"
    keep = "<w:keepNext/>" if keep_with_next else ""
    alignment = "right" if is_number else "left"
    return (
        f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{rule}</w:tcPr><w:p><w:pPr>{keep}'
        '<w:spacing w:before="15" w:after="15" w:line="240" w:lineRule="auto"/>'
        f'<w:jc w:val="{alignment}"/></w:pPr>'
        f'<w:r><w:rPr>{bold}<w:sz w:val="17"/></w:rPr>'
        f'<w:t xml:space="preserve">{escape(printable(text))}</w:t></w:r></w:p></w:tc>'
    )


def to_bytes(document: Document) -> bytes:
    """The content of the document's .docx file."""
    stream = io.BytesIO()
    document.save(stream)
    return stream.getvalue()


def document_of(tables: Mapping[str, pd.DataFrame]) -> bytes:
    """Makes a Word file of the tables, each captioned with its title."""
    document = new_document()
    for number, (title, table) in enumerate(tables.items(), 1):
        add_caption(document, "Table", number, title)
        add_table(document, table)
    return to_bytes(document)
