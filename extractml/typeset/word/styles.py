"""The page and the styles of a Word file. An author restyles the whole file by changing these."""

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_TAB_ALIGNMENT
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Mm, Pt, RGBColor

from extractml.typeset.table_layout import TABLE_POINTS, TEXT_WIDTH_MM

BODY_POINTS = 11

# Each style's size, and the space before and after its paragraphs, in points.
_STYLES = {
    "Normal": (BODY_POINTS, 0, 6),
    "Title": (16, 0, 12),
    "Heading 1": (13, 16, 6),
    "Heading 2": (BODY_POINTS, 12, 4),
    "Caption": (10, 10, 4),
    "Table Text": (TABLE_POINTS, 1, 1),
    "Table Note": (TABLE_POINTS, 3, 12),
    "Figure": (BODY_POINTS, 10, 0),
    "Equation": (BODY_POINTS, 2, 8),
    "Bibliography": (10, 0, 3),
}
THICK_RULE = 'w:val="single" w:sz="8" w:space="0" w:color="000000"'
_TABLE_STYLE = (
    f'<w:style {nsdecls("w")} w:type="table" w:customStyle="1" w:styleId="ThreeLineTable">'
    '<w:name w:val="Three Line Table"/><w:basedOn w:val="TableNormal"/>'
    f"<w:tblPr><w:tblBorders><w:top {THICK_RULE}/><w:bottom {THICK_RULE}/></w:tblBorders></w:tblPr></w:style>"
)
_PAGE_NUMBER = f'<w:fldSimple {nsdecls("w")} w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>'


def new_document() -> Document:
    """Starts an A4 document in black Times, with numbered pages."""
    document = docx.Document()
    page = document.sections[0]
    page.page_width = Mm(210)
    page.page_height = Mm(297)
    page.left_margin = page.right_margin = Mm((210 - TEXT_WIDTH_MM) / 2)
    page.top_margin = page.bottom_margin = Mm(20)
    page.footer_distance = Mm(10)
    footer = page.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    footer._p.append(parse_xml(_PAGE_NUMBER))
    _set_styles(document)
    document.core_properties.author = ""
    document.core_properties.comments = "Written by extractml"
    return document


def _set_styles(document: Document) -> None:
    styles = document.styles
    for name, (size, before, after) in _STYLES.items():
        if name not in styles:
            styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
        style = styles[name]
        # The template's fonts are the theme's, which would win, and its title has a blue rule.
        for tag in ("w:rFonts", "w:pBdr"):
            for element in style.element.findall(f".//{qn(tag)}"):
                element.getparent().remove(element)
        style.font.name = "Times New Roman"
        style.font.size = Pt(size)
        style.font.color.rgb = RGBColor(0, 0, 0)
        style.paragraph_format.space_before = Pt(before)
        style.paragraph_format.space_after = Pt(after)
        style.paragraph_format.line_spacing = 1.15 if name == "Normal" else 1.0
    styles["Normal"].paragraph_format.widow_control = True
    styles["Title"].font.bold = True
    styles["Caption"].font.bold = False
    styles["Caption"].paragraph_format.keep_together = True
    styles["Table Note"].paragraph_format.keep_together = True
    styles["Figure"].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER
    styles["Figure"].paragraph_format.keep_with_next = True
    styles["Bibliography"].paragraph_format.left_indent = Mm(7)
    styles["Bibliography"].paragraph_format.first_line_indent = Mm(-7)
    tabs = styles["Equation"].paragraph_format.tab_stops
    tabs.add_tab_stop(Mm(TEXT_WIDTH_MM / 2), WD_TAB_ALIGNMENT.CENTER)
    tabs.add_tab_stop(Mm(TEXT_WIDTH_MM), WD_TAB_ALIGNMENT.RIGHT)
    styles.element.append(parse_xml(_TABLE_STYLE))
