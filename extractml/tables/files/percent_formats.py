"""Finds the cells of an .xlsx sheet that show 40% for 0.4, which calamine does not tell."""

import re
from collections.abc import Iterator
from xml.etree import ElementTree
from zipfile import ZipFile

_BUILT_IN_PERCENTS = {"9", "10"}  # the number formats 0% and 0.00%


def percent_cells(archive: ZipFile, title: str) -> Iterator[tuple[int, int]]:
    """Gives the row and the column, counted from 0, of each cell that is formatted as a percentage."""
    styles = _percent_styles(archive)
    if not styles:
        return
    row = -1
    for _, element in ElementTree.iterparse(archive.open(_sheet_path(archive, title))):
        if not element.tag.endswith("}row"):
            continue
        # A row or a cell without an address follows the one before it.
        row = int(element.get("r", row + 2)) - 1
        column = -1
        for cell in element:
            letters = cell.get("r", "").rstrip("0123456789")[:3]
            column = _column_index(letters) if letters else column + 1
            if cell.get("s", "0") in styles:
                yield row, column
        element.clear()


def _percent_styles(archive: ZipFile) -> set[str]:
    """The numbers of the cell styles that show a percentage."""
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    formats: set[str | None] = set(_BUILT_IN_PERCENTS)
    for custom in styles.iterfind("{*}numFmts/{*}numFmt"):
        # A quoted or escaped % is mere decoration.
        if "%" in re.sub(r'"[^"]*"|[\\_*].', "", custom.get("formatCode", "")):
            formats.add(custom.get("numFmtId"))
    cell_styles = styles.iterfind("{*}cellXfs/{*}xf")
    return {str(index) for index, style in enumerate(cell_styles) if style.get("numFmtId") in formats}


def _sheet_path(archive: ZipFile, title: str) -> str:
    """Where the archive keeps the sheet of this title."""
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet")
    link_ids = {sheet.get("name"): value for sheet in sheets for key, value in sheet.items() if key.endswith("}id")}
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    target = targets[link_ids[title]]
    if target.startswith("/"):
        return target[1:]
    return f"xl/{target}"


def _column_index(letters: str) -> int:
    """0 for A, and 26 for AA."""
    number = 0
    for letter in letters:
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1
