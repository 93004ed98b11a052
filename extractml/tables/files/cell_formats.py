"""What a sheet shows besides its values, which calamine does not tell: percent formats, hidden rows and formulas."""

import io
import re
from dataclasses import dataclass, field
from xml.etree import ElementTree
from zipfile import ZipFile

from extractml.tables.files.rectangle import column_index

_BUILT_IN_PERCENTS = {"9", "10"}  # the number formats 0% and 0.00%
_ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ODS_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_FEWEST_PLACEHOLDERS = 3  # formulas, all stored as 0, to show that the program which wrote them calculates nothing


@dataclass
class CellFormats:
    """Cells are given as their row and column, and rows by their number, all counted from 0."""

    percents: list[tuple[int, int]] = field(default_factory=list)  # that show 40% for 0.4
    uncalculated: list[tuple[int, int]] = field(default_factory=list)  # formulas with no stored value
    hidden_rows: list[int] = field(default_factory=list)


def xlsx_formats(archive: ZipFile, title: str) -> CellFormats:
    """Reads the formats of one sheet of an .xlsx workbook."""
    formats = CellFormats()
    styles = _percent_styles(archive)
    sheet = archive.read(_sheet_path(archive, title))
    if not styles and not re.search(rb"hidden=.(?:1|true)|[<:]f[ >/]", sheet):  # spares parsing a long sheet
        return formats
    results = {}
    row = -1
    for _, element in ElementTree.iterparse(io.BytesIO(sheet)):
        if not element.tag.endswith("}row"):
            continue
        # A row or a cell without an address follows the one before it.
        row = int(element.get("r", row + 2)) - 1
        if element.get("hidden") in ("1", "true"):
            formats.hidden_rows.append(row)
        column = -1
        for cell in element:
            letters = cell.get("r", "").rstrip("0123456789")[:3]
            column = column_index(letters) if letters else column + 1
            if cell.get("s", "0") in styles:
                formats.percents.append((row, column))
            # A formula that gives text may well give none.
            if cell.find("{*}f") is not None and cell.get("t") != "str":
                results[row, column] = cell.findtext("{*}v")
        element.clear()
    only_zeros = set(results.values()) == {"0"} and len(results) >= _FEWEST_PLACEHOLDERS
    are_placeholders = only_zeros and b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
    formats.uncalculated = [cell for cell, result in results.items() if not result or are_placeholders]
    return formats


def ods_formats(content: ElementTree.Element, title: str, height: int, width: int) -> CellFormats:
    """Reads the formats of one sheet of an .ods workbook, within the rows and columns that hold values."""
    formats = CellFormats()
    table = next(table for table in content.iter(f"{_ODS_TABLE}table") if table.get(f"{_ODS_TABLE}name") == title)
    rows = range(0)
    for element in table.iter(f"{_ODS_TABLE}table-row"):
        rows = range(rows.stop, min(height, rows.stop + int(element.get(f"{_ODS_TABLE}number-rows-repeated", 1))))
        if element.get(f"{_ODS_TABLE}visibility", "visible") != "visible":
            formats.hidden_rows += rows
        columns = range(0)
        for cell in element:
            repeats = int(cell.get(f"{_ODS_TABLE}number-columns-repeated", 1))
            columns = range(columns.stop, min(width, columns.stop + repeats))
            kind = cell.get(f"{_ODS_OFFICE}value-type")
            if kind == "percentage":
                formats.percents += [(row, column) for row in rows for column in columns]
            elif kind is None and cell.get(f"{_ODS_TABLE}formula") and not len(cell):
                formats.uncalculated += [(row, column) for row in rows for column in columns]
    return formats


def xls_formats(data: bytes) -> dict[str, CellFormats]:
    """Reads the formats of every sheet of an .xls workbook, by its title. Empty if they cannot be read."""
    import xlrd

    try:
        book = xlrd.open_workbook(file_contents=data, formatting_info=True, logfile=io.StringIO(), ragged_rows=True)
    except Exception:  # xlrd raises errors of many kinds on files whose values calamine still reads
        return {}
    percent_keys = {key for key, known in book.format_map.items() if _shows_percent(known.format_str or "")}
    styles = {index for index, style in enumerate(book.xf_list) if style.format_key in percent_keys}
    by_title = {}
    for sheet in book.sheets():
        cells = ((row, column) for row in range(sheet.nrows) for column in range(sheet.row_len(row)))
        by_title[sheet.name] = CellFormats(
            percents=[cell for cell in cells if sheet.cell_xf_index(*cell) in styles],
            hidden_rows=[row for row, known in sheet.rowinfo_map.items() if known.hidden],
        )
    return by_title


def _shows_percent(number_format: str) -> bool:
    """Whether a format shows 0.4 as 40%. A quoted or escaped % is mere decoration."""
    return "%" in re.sub(r'"[^"]*"|[\\_*].', "", number_format)


def _percent_styles(archive: ZipFile) -> set[str]:
    """The numbers of the cell styles that show a percentage."""
    if "xl/styles.xml" not in archive.namelist():
        return set()
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    formats: set[str | None] = set(_BUILT_IN_PERCENTS)
    for custom in styles.iterfind("{*}numFmts/{*}numFmt"):
        if _shows_percent(custom.get("formatCode", "")):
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
