"""The report's files."""

from collections.abc import Mapping

import pandas as pd

from extractml.plots.rendering import Image
from extractml.reporting.contents import Report
from extractml.stages import stage
from extractml.text import unused_name
from extractml.typeset.blocks import NumberSheet, Place

Images = Mapping[str, Image]  # by the figure's name

# The files of each format, the main one first.
FILES = {"html": ("report.html",), "docx": ("report.docx", "supplement.docx"), "xlsx": ("report.xlsx",)}


def file_contents(ending: str, report: Report, images: Images) -> dict[str, bytes]:
    """Makes the files of one format, by name. Each format's library is slow to import."""
    write = {"html": _to_html, "docx": _to_word, "xlsx": _to_excel}[ending]
    with stage(f"Writing {FILES[ending][0]}"):
        return dict(zip(FILES[ending], write(report, images), strict=True))


def _to_html(report: Report, images: Images) -> list[bytes]:
    from extractml.reporting.page import html_page

    return [html_page(report, images).encode()]


def _to_word(report: Report, images: Images) -> list[bytes]:
    from extractml.typeset.word import Picture, word_file

    pictures = {name: Picture(image.files["png"], image.inches) for name, image in images.items()}
    return [
        word_file(report.blocks, report.title, Place.PAPER, pictures),
        word_file(report.blocks, f"Supplementary material: {report.title}", Place.SUPPLEMENT, pictures),
    ]


def _to_excel(report: Report, images: Images) -> list[bytes]:
    from extractml.export.excel import workbook

    sheets: dict[str, list[pd.DataFrame]] = {}
    for block in report.blocks:
        if isinstance(block, NumberSheet):
            sheets.setdefault(block.name, []).append(_sheet_rows(block))
    return [workbook({name: pd.concat(tables, ignore_index=True) for name, tables in sheets.items()})]


def _sheet_rows(sheet: NumberSheet) -> pd.DataFrame:
    """Gives a table's numbers, led by the keys that tell it from the others on its sheet."""
    # Stacking needs distinct names, and a factor may be called `distance`, as a column of ours is.
    names: list[str] = []
    for name in sheet.rows.columns:
        names.append(unused_name(str(name), names))
    table = sheet.rows.set_axis(names, axis=1)
    for position, (key, value) in enumerate(sheet.keys.items()):
        table.insert(position, unused_name(key, names), value)
    return table
