"""Adds rows to a run sheet in a workbook.

A library that loads and saves a workbook drops what it does not know, such as charts and the results of formulas. So
only the sheet's own XML gains cells, and every other part of the file is copied as it is.
"""

import io
import posixpath
import zipfile
from typing import Any

import pandas as pd
from lxml import etree
from xlsxwriter.utility import xl_cell_to_rowcol, xl_rowcol_to_cell

_MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
# New cells could fall foul of these.
_OBSTACLES = ("mergeCells", "sheetProtection", "tableParts", "autoFilter")


def workbook_with_rows(content: bytes, title: str, rows: pd.DataFrame, width: int, last_line: int) -> bytes | None:
    """Gives the workbook's new content, or None if its first sheet is not a plain run sheet.

    Args:
        content: An .xlsx file whose table starts in A1.
        title: The title that the first sheet must have.
        rows: The new rows, with a column for each of the table's. Any further one is added to the table.
        width: How many columns the table has.
        last_line: The sheet's row, counted from 1, in which the table ends.
    """
    with zipfile.ZipFile(io.BytesIO(content)) as book:
        part = _first_sheet(book, title)
        if part is None:
            return None
        sheet = _parsed(book, part)
        cells = {(0, place): header for place, header in enumerate(rows.columns) if place >= width}
        for line, row in enumerate(rows.itertuples(index=False), last_line):
            cells |= {(line, place): value for place, value in enumerate(row) if pd.notna(value)}
        if not _has_room(sheet, last_line, width):
            return None
        for (line, place), value in cells.items():
            _set_cell(sheet.find(f"{_MAIN}sheetData"), line, place, value)
        for dimension in sheet.iter(f"{_MAIN}dimension"):
            dimension.set("ref", f"A1:{xl_rowcol_to_cell(last_line + len(rows) - 1, rows.shape[1] - 1)}")

        stream = io.BytesIO()
        with zipfile.ZipFile(stream, "w") as copy:
            for entry in book.infolist():
                if entry.filename == part:
                    copy.writestr(entry, etree.tostring(sheet, xml_declaration=True, encoding="UTF-8", standalone=True))
                else:
                    copy.writestr(entry, book.read(entry))
    return stream.getvalue()


def _parsed(book: zipfile.ZipFile, part: str) -> Any:
    return etree.fromstring(book.read(part), etree.XMLParser(resolve_entities=False))


def _first_sheet(book: zipfile.ZipFile, title: str) -> str | None:
    """The name of the first sheet's part, if that sheet has this title."""
    if "xl/workbook.xml" not in book.namelist():
        return None
    first = _parsed(book, "xl/workbook.xml").find(f"{_MAIN}sheets/{_MAIN}sheet")
    if first is None or first.get("name") != title:
        return None
    targets = {relation.get("Id"): relation.get("Target") for relation in _parsed(book, "xl/_rels/workbook.xml.rels")}
    return posixpath.join("/xl", targets[first.get(_RELATION)]).lstrip("/")


def _has_room(sheet: Any, last_line: int, width: int) -> bool:
    """Whether the sheet holds nothing below or beside its table, and says where each of its cells is."""
    if any(sheet.find(_MAIN + name) is not None for name in _OBSTACLES):
        return False
    if not all(element.get("r") for element in sheet.iter(f"{_MAIN}row", f"{_MAIN}c")):
        return False
    filled = [xl_cell_to_rowcol(cell.get("r")) for cell in sheet.iter(f"{_MAIN}c") if len(cell)]
    return all(line < last_line and place < width for line, place in filled)


def _set_cell(sheet_data: Any, line: int, place: int, value: object) -> None:
    """Fills an empty cell, which keeps any format that it has. Text stays text, whatever it starts with."""
    row = _child(sheet_data, "row", str(line + 1), [int(row.get("r")) - 1 for row in sheet_data], line)
    row.attrib.pop("spans", None)  # only a hint of the row's width
    cell = _child(row, "c", xl_rowcol_to_cell(line, place), [xl_cell_to_rowcol(c.get("r"))[1] for c in row], place)
    if isinstance(value, str):
        cell.set("t", "inlineStr")
        etree.SubElement(etree.SubElement(cell, f"{_MAIN}is"), f"{_MAIN}t").text = value
    else:
        cell.attrib.pop("t", None)
        etree.SubElement(cell, f"{_MAIN}v").text = repr(value)


def _child(parent: Any, tag: str, reference: str, positions: list[int], position: int) -> Any:
    """The row or cell at a position, which is made if need be. Excel wants them in order."""
    if position in positions:
        return parent[positions.index(position)]
    child = etree.Element(_MAIN + tag, r=reference)
    parent.insert(sum(known < position for known in positions), child)
    return child
