"""Draws a report as HTML, Word or Excel."""

import base64
import io
from collections.abc import Mapping
from importlib.resources import files

import pandas as pd

from extractml.export.cells import readable
from extractml.export.joining import join_columns
from extractml.reporting.blocks import Bullets, Figure, Image, Paragraph, Report, Table
from extractml.tables.files.grid import is_numeric
from extractml.text import printable

_MOST_ROWS = 200  # of a table in HTML; Excel has them all
_TALLEST_MM = 225


def to_html(report: Report, images: Mapping[str, Image]) -> bytes:
    """One file that needs nothing else, and holds no script."""
    import jinja2

    source = files("extractml.reporting").joinpath("report.html").read_text(encoding="utf-8")
    template = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(source)
    return template.render(
        report=report,
        numbers=report.numbers(),
        id=id,
        kind=lambda block: type(block).__name__,
        cells=lambda table: readable(table[:_MOST_ROWS]),
        numeric=lambda table: [is_numeric(column) for _, column in table.items()],
        most_rows=_MOST_ROWS,
        images=images,
        encoded=lambda image: base64.b64encode(image.png).decode(),
    ).encode()


def to_word(report: Report, images: Mapping[str, Image]) -> bytes:
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.shared import Emu, Inches, Mm

    from extractml.export import word

    document, numbers = word.new_document(), report.numbers()
    document.add_heading(printable(report.title), 0)
    document.add_paragraph(printable(f"{report.subtitle}. Longer tables are in the Excel report."))
    for title, blocks in report.sections.items():
        if blocks := [block for block in blocks if not (isinstance(block, Table) and block.appendix)]:
            document.add_heading(title, 1)
        for block in blocks:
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
                    holder = document.add_paragraph()
                    holder.alignment, holder.paragraph_format.keep_with_next = WD_ALIGN_PARAGRAPH.CENTER, True
                    image = images[block.name]
                    picture = holder.add_run().add_picture(io.BytesIO(image.png), Inches(image.inches))
                    shrink = min(Mm(_TALLEST_MM) / picture.height, 1)
                    picture.width, picture.height = (
                        Emu(int(side * shrink)) for side in (picture.width, picture.height)
                    )
                    word.add_caption(document, "Figure", numbers[id(block)], block.caption)
    return word.to_bytes(document)


def to_excel(report: Report, images: Mapping[str, Image]) -> bytes:
    from extractml.export.excel import workbook

    sheets: dict[str, list[pd.DataFrame]] = {}
    for block in report.blocks:
        if isinstance(block, Table):
            table = (block.shown if block.numbers is None else block.numbers).reset_index(drop=True)
            table = join_columns(table, {key: [value] * len(table) for key, value in block.keys.items()})
            sheets.setdefault(block.sheet, []).append(table.set_axis(_distinct(table.columns), axis=1))
    return workbook({name: pd.concat(tables, ignore_index=True) for name, tables in sheets.items()})


def _distinct(names: pd.Index) -> list[str]:
    """A factor may be called `distance`, as a column of ours is."""
    return [str(name) + "_" * list(names[:place]).count(name) for place, name in enumerate(names)]


FORMATS = {"docx": to_word, "xlsx": to_excel, "html": to_html}
