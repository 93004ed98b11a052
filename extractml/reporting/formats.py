"""Draws a report as HTML, Word or Excel."""

import base64
import io
from collections.abc import Mapping
from importlib.resources import files
from typing import TYPE_CHECKING

import pandas as pd

from extractml.export.cells import are_numeric, readable
from extractml.export.joining import join_columns
from extractml.reporting.blocks import Bullets, Figure, Image, Paragraph, Report, Table
from extractml.text import printable, unused_name

if TYPE_CHECKING:
    from docx.document import Document

_MOST_ROWS = 200  # of a table in HTML; Excel has them all
_TALLEST_MM = 225  # of a figure in Word, so that its caption fits on the same page


def to_html(report: Report, images: Mapping[str, Image]) -> bytes:
    """Makes one page that needs nothing else, and holds no script."""
    import jinja2

    source = files("extractml.reporting").joinpath("report.html").read_text(encoding="utf-8")
    template = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(source)
    return template.render(
        report=report,
        numbers=report.numbers(),
        id=id,
        kind=lambda block: type(block).__name__,
        cells=lambda table: readable(table[:_MOST_ROWS]),
        numeric=are_numeric,
        most_rows=_MOST_ROWS,
        images=images,
        encoded=lambda image: base64.b64encode(image.png).decode(),
    ).encode()


def to_word(report: Report, images: Mapping[str, Image]) -> bytes:
    """Makes a document with editable tables, and without those of the appendix."""
    from extractml.export import word

    document = word.new_document()
    numbers = report.numbers()
    document.add_heading(printable(report.title), 0)
    document.add_paragraph(printable(f"{report.subtitle}. Longer tables are in the Excel report."))
    for title, blocks in report.sections.items():
        main_blocks = [block for block in blocks if not (isinstance(block, Table) and block.appendix)]
        if main_blocks:
            document.add_heading(title, 1)
        for block in main_blocks:
            match block:
                case Paragraph():
                    document.add_paragraph().add_run(printable(block.text)).bold = block.lead
                case Bullets():
                    for item in block.items:
                        document.add_paragraph(printable(item), "List Bullet")
                case Table():
                    word.add_caption(document, "Table", numbers[id(block)], block.caption)
                    word.add_table(document, block.shown, report.headers(block.shown))
                case Figure():
                    _add_picture(document, images[block.name])
                    word.add_caption(document, "Figure", numbers[id(block)], block.caption)
    return word.to_bytes(document)


def _add_picture(document: "Document", image: Image) -> None:
    """Adds an image in the middle of the line, made smaller if it is too tall for the page."""
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.shared import Emu, Inches, Mm

    paragraph = document.add_paragraph()
    paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
    paragraph.paragraph_format.keep_with_next = True
    picture = paragraph.add_run().add_picture(io.BytesIO(image.png), Inches(image.inches))
    shrink = min(Mm(_TALLEST_MM) / picture.height, 1)
    picture.width = Emu(int(picture.width * shrink))
    picture.height = Emu(int(picture.height * shrink))


def to_excel(report: Report, images: Mapping[str, Image]) -> bytes:
    """Makes a workbook of every table at full precision, with no figures."""
    from extractml.export.excel import workbook

    sheets: dict[str, list[pd.DataFrame]] = {}
    for block in report.blocks:
        if isinstance(block, Table):
            sheets.setdefault(block.sheet, []).append(_sheet_rows(block))
    return workbook({name: pd.concat(tables, ignore_index=True) for name, tables in sheets.items()})


def _sheet_rows(block: Table) -> pd.DataFrame:
    """Gives a table's numbers, led by the keys that tell it from the others on its sheet."""
    table = block.shown if block.numbers is None else block.numbers
    keys = {key: [value] * len(table) for key, value in block.keys.items()}
    table = join_columns(table.reset_index(drop=True), dict(keys))
    # Stacking needs distinct names, and a factor may be called `distance`, as a column of ours is.
    names: list[str] = []
    for name in table.columns:
        names.append(unused_name(str(name), names))
    return table.set_axis(names, axis=1)


FORMATS = {"docx": to_word, "xlsx": to_excel, "html": to_html}
