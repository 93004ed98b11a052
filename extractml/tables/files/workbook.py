"""Excel and OpenDocument workbooks."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from xml.etree import ElementTree

import pandas as pd
from pandas.api.types import infer_dtype
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from extractml.errors import InputError, nearest
from extractml.tables.files.cell_formats import CellFormats, ods_formats, xls_formats, xlsx_formats
from extractml.tables.files.grid import (
    MOST_BYTES,
    UNCALCULATED,
    Block,
    Entry,
    Grid,
    check_size,
    entry_of,
    rows_to_search,
)
from extractml.tables.syntax.grammar import is_number

_LARGEST_OTHER_SHEET = 100_000  # cells; a larger sheet than this is not searched for the levels of a named one
_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, ElementTree.ParseError, KeyError, NotImplementedError)


@dataclass(frozen=True)
class _SheetBlock(Block):
    entries: pd.DataFrame  # before any column was made one of numbers

    @property
    def as_typed(self) -> pd.DataFrame:
        return self.entries


@dataclass(frozen=True, kw_only=True)
class _SheetGrid(Grid):
    """One sheet of a workbook, which is always read whole."""

    rows: list[list[Entry]]

    def blocks(self, start: int, *, as_text: bool, in_pieces: bool) -> Iterator[Block]:
        lines = range(start + 1, len(self.rows) + 1)
        entries = pd.DataFrame(self.rows[start:], lines, range(len(self.rows[0])), dtype=object)
        if as_text:
            yield Block(entries)
        else:
            yield _SheetBlock(entries.apply(_as_numbers), entries)


def workbook_grids(name: str, data: bytes, sheet: str | None) -> list[Grid]:
    """Reads every visible sheet, with the named one first. The others may hold its levels."""
    try:
        return _read_sheets(name, data, sheet)
    except _DAMAGE as error:
        raise InputError(
            f"{name} cannot be read as a workbook ({error}). Save the table as .xlsx or CSV, without a password."
        ) from None


def visible_titles(name: str, data: bytes) -> list[str]:
    """The titles of the visible sheets, without reading their cells. Empty if the workbook is damaged."""
    try:
        _archive(name, data)  # refuses one that is too large
        return _titles(name, CalamineWorkbook.from_filelike(io.BytesIO(data)), None)
    except _DAMAGE:
        return []


def _read_sheets(name: str, data: bytes, sheet: str | None) -> list[Grid]:
    archive = _archive(name, data)
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    parts = archive.namelist() if archive else []
    ods_content = None
    if archive and "content.xml" in parts:
        ods_content = ElementTree.fromstring(archive.read("content.xml"))
    formats_in_xls = {} if archive else xls_formats(data)

    grids: list[Grid] = []
    cells_so_far = 0
    for title in _titles(name, book, sheet):
        found = book.get_sheet_by_name(title, load_merged_cells=ods_content is None)
        height, width = (last + 1 for last in found.end or (0, 0))
        if sheet is not None and grids and height * width > _LARGEST_OTHER_SHEET:
            continue
        cells_so_far += height * width
        check_size(name, cells_so_far // width, width)
        rows = [_entries(row) for row in found.to_python(skip_empty_area=False, preserve_errors=True)]
        formats = formats_in_xls.get(title)
        if ods_content is not None:
            formats = ods_formats(ods_content, title, height, width + 1)
        else:
            for (top, left), (bottom, _) in found.merged_cell_ranges:
                _repeat_label(rows[top : bottom + 1], left)
        if archive and "xl/workbook.xml" in parts:
            formats = xlsx_formats(archive, title)
        grids.append(_grid(name, title if len(book.sheet_names) > 1 else None, rows, formats))
    return grids


def _grid(name: str, title: str | None, rows: list[list[Entry]], formats: CellFormats | None) -> Grid:
    """Makes the grid of a sheet's values as it shows them. `formats` is None where the workbook does not tell them."""
    known = formats or CellFormats()
    _show_percents(rows, known.percents)
    for row, column in known.uncalculated:
        if row < len(rows) and column < len(rows[row]):
            rows[row][column] = UNCALCULATED
    searched = rows_to_search(len(rows[0]) if rows else 0)
    return _SheetGrid(
        name=name if title is None else f"{name}, sheet '{title}'",
        head=rows[:searched],
        goes_on=len(rows) > searched,
        title=title,
        hides_percents=formats is None,
        hidden_lines=frozenset(row + 1 for row in known.hidden_rows),
        rows=rows,
    )


def _archive(name: str, data: bytes) -> zipfile.ZipFile | None:
    """Opens a workbook that is a zip file, as all but .xls are. Refuses one that is too large."""
    archive = None
    size = len(data)
    if data.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(data))
        size = max(size, sum(part.file_size for part in archive.infolist()))
    if size > MOST_BYTES:
        raise InputError(f"{name} unpacks to more than the limit of {MOST_BYTES // 10**6} MB. Save the table as CSV.")
    return archive


def _titles(name: str, book: CalamineWorkbook, sheet: str | None) -> list[str]:
    """The titles of the sheets to read, with the named one first."""
    shown = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
    visible = [known.name for known in book.sheets_metadata if (known.typ, known.visible) == shown]
    if sheet is None:
        return visible
    alike = [title for title in book.sheet_names if title.strip().casefold() == sheet.strip().casefold()]
    if not alike:
        raise InputError(f"{name} has no sheet '{sheet}'. {nearest(sheet, book.sheet_names)}", key="dataset.sheet")
    named = sheet if sheet in alike else alike[0]
    return [named, *(title for title in visible if title != named)]


def _entries(row: list) -> list[Entry]:
    return [value.value if isinstance(value, CellError) else entry_of(value) for value in row]


def _as_numbers(column: pd.Series) -> pd.Series:
    """Stores a column as numbers if it holds nothing else."""
    if infer_dtype(column, skipna=False) in ("floating", "empty"):
        return column.astype(float)
    return column


def _show_percents(rows: list[list[Entry]], places: list[tuple[int, int]]) -> None:
    """Rewrites 0.4 as 40% in these places."""
    for row, column in places:
        if row >= len(rows) or column >= len(rows[row]):
            continue
        value = rows[row][column]
        if isinstance(value, float):
            rows[row][column] = f"{Decimal(repr(value)).scaleb(2):e}%"


def _repeat_label(rows: list[list[Entry]], column: int) -> None:
    """Gives a merged label to each of its rows. A merged measurement was still made only once."""
    if not rows or column >= len(rows[0]):
        return
    label = rows[0][column]
    if isinstance(label, str) and not is_number(label):
        for row in rows:
            row[column] = label
