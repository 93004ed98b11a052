"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from decimal import Decimal
from functools import partial
from xml.etree import ElementTree

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from extractml.errors import InputError, nearest
from extractml.tables.cells.grammar import is_number
from extractml.tables.files.grid import HEAD_ROWS, MOST_BYTES, Block, Entry, Grid, check_size, entry_of

_BUILT_IN_PERCENTS = {"9", "10"}


def workbook_grids(name: str, data: bytes, sheet: str | None) -> list[Grid]:
    """The named sheet, or every visible one."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
        unpacked = sum(part.file_size for part in archive.infolist()) if archive else 0
        if max(len(data), unpacked) > MOST_BYTES:
            raise InputError(
                f"{name} unpacks to more than the limit of {MOST_BYTES // 10**6} MB. Save the table as CSV."
            )
        parts = archive.namelist() if archive else []
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        is_ods = archive is not None and "content.xml" in parts
        is_xlsx = archive is not None and {"xl/workbook.xml", "xl/styles.xml"} <= set(parts)
        hides_percents = b'"percentage"' in archive.read("content.xml") if archive and is_ods else not is_xlsx
        grids, cells = [], 0
        for title in _titles(name, book, sheet):
            found = book.get_sheet_by_name(title, load_merged_cells=not is_ods)
            height, width = (size + 1 for size in found.end or (0, 0))
            cells += height * width
            check_size(name, cells // width, width)
            rows = [
                [value.value if isinstance(value, CellError) else entry_of(value) for value in row]
                for row in found.to_python(skip_empty_area=False, preserve_errors=True)
            ]
            for row, column in _percent_cells(archive, title) if archive and is_xlsx else ():
                if row < len(rows) and column < width and isinstance(value := rows[row][column], float):
                    rows[row][column] = f"{Decimal(repr(value)).scaleb(2):e}%"
            for (top, left), (bottom, _) in [] if is_ods else found.merged_cell_ranges:
                _repeat_label(rows[top : bottom + 1], left)
            label = f"{name}, sheet '{title}'" if len(book.sheet_names) > 1 else name
            grids.append(Grid(label, rows[:HEAD_ROWS], partial(_blocks, rows), None, hides_percents))
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        ElementTree.ParseError,
        KeyError,
        NotImplementedError,
    ) as error:
        raise InputError(
            f"{name} cannot be read as a workbook ({error}). Save the table as .xlsx or CSV, without a password."
        ) from None
    return grids


def _titles(name: str, book: CalamineWorkbook, sheet: str | None) -> list[str]:
    if sheet is None:
        shown = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
        return [known.name for known in book.sheets_metadata if (known.typ, known.visible) == shown]
    titles = [title for title in book.sheet_names if title.strip().casefold() == sheet.strip().casefold()]
    if not titles:
        raise InputError(f"{name} has no sheet '{sheet}'. {nearest(sheet, book.sheet_names)}")
    return [sheet] if sheet in titles else titles


def _blocks(rows: list[list[Entry]], start: int, as_text: bool, in_pieces: bool) -> Iterator[Block]:
    cells = pd.DataFrame(rows[start:], range(start + 1, len(rows) + 1), range(len(rows[0])), dtype=object)
    yield Block(cells if as_text else cells.apply(_typed), lambda: cells)


def _typed(column: pd.Series) -> pd.Series:
    return column.astype(float) if all(isinstance(entry, float) for entry in column) else column


def _repeat_label(rows: list[list[Entry]], column: int) -> None:
    """A label merged down several rows belongs to each. A merged measurement was still made only once."""
    if rows and column < len(rows[0]) and isinstance(label := rows[0][column], str) and not is_number(label):
        for row in rows:
            row[column] = label


def _percent_cells(archive: zipfile.ZipFile, title: str) -> Iterator[tuple[int, int]]:
    """Where an .xlsx sheet shows 40% for 0.4, which calamine does not tell."""
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    formats = _BUILT_IN_PERCENTS | {
        known.get("numFmtId")
        for known in styles.iterfind("{*}numFmts/{*}numFmt")
        # A quoted or escaped % is mere decoration.
        if "%" in re.sub(r'"[^"]*"|[\\_*].', "", known.get("formatCode", ""))
    }
    percents = {
        str(index)
        for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        if style.get("numFmtId") in formats
    }
    if not percents:
        return
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet")
    link = {sheet.get("name"): value for sheet in sheets for key, value in sheet.items() if key.endswith("}id")}[title]
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = {known.get("Id"): known.get("Target", "") for known in links}[link]
    row = -1
    for _, element in ElementTree.iterparse(archive.open(target[1:] if target.startswith("/") else f"xl/{target}")):
        if element.tag.endswith("}row"):
            row, column = int(element.get("r", row + 2)) - 1, -1
            for cell in element:
                letters = cell.get("r", "").rstrip("0123456789")[:3]
                column = (
                    sum((ord(c) - 64) * 26**at for at, c in enumerate(letters[::-1])) - 1 if letters else column + 1
                )
                if cell.get("s", "0") in percents:
                    yield row, column
            element.clear()
