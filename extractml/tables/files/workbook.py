"""Excel and OpenDocument workbooks."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from xml.etree import ElementTree

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from extractml.errors import InputError, nearest
from extractml.tables.files.grid import HEAD_ROWS, MOST_BYTES, Block, Entry, Grid, check_size, entry_of
from extractml.tables.files.percent_formats import percent_cells
from extractml.tables.syntax.grammar import is_number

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
    """Reads the named sheet, or every visible one."""
    try:
        return _read_sheets(name, data, sheet)
    except _DAMAGE as error:
        raise InputError(
            f"{name} cannot be read as a workbook ({error}). Save the table as .xlsx or CSV, without a password."
        ) from None


def _read_sheets(name: str, data: bytes, sheet: str | None) -> list[Grid]:
    archive = _archive(name, data)
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    is_ods = False
    is_xlsx = False
    hides_percents = True  # only .xlsx tells which cells are percentages
    if archive:
        parts = set(archive.namelist())
        is_ods = "content.xml" in parts
        is_xlsx = {"xl/workbook.xml", "xl/styles.xml"} <= parts
        hides_percents = b'"percentage"' in archive.read("content.xml") if is_ods else not is_xlsx

    grids: list[Grid] = []
    cells_so_far = 0
    for title in _titles(name, book, sheet):
        found = book.get_sheet_by_name(title, load_merged_cells=not is_ods)
        height, width = (last + 1 for last in found.end or (0, 0))
        cells_so_far += height * width
        check_size(name, cells_so_far // width, width)
        rows = [_entries(row) for row in found.to_python(skip_empty_area=False, preserve_errors=True)]
        if archive and is_xlsx:
            _show_percents(rows, percent_cells(archive, title))
        if not is_ods:
            for (top, left), (bottom, _) in found.merged_cell_ranges:
                _repeat_label(rows[top : bottom + 1], left)
        label = f"{name}, sheet '{title}'" if len(book.sheet_names) > 1 else name
        grids.append(_SheetGrid(name=label, head=rows[:HEAD_ROWS], hides_percents=hides_percents, rows=rows))
    return grids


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
    """The titles of the sheets to read."""
    if sheet is None:
        shown = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
        return [known.name for known in book.sheets_metadata if (known.typ, known.visible) == shown]
    if sheet in book.sheet_names:
        return [sheet]
    titles = [title for title in book.sheet_names if title.strip().casefold() == sheet.strip().casefold()]
    if not titles:
        raise InputError(f"{name} has no sheet '{sheet}'. {nearest(sheet, book.sheet_names)}", key="dataset.sheet")
    return titles


def _entries(row: list) -> list[Entry]:
    return [value.value if isinstance(value, CellError) else entry_of(value) for value in row]


def _as_numbers(column: pd.Series) -> pd.Series:
    """Stores a column as numbers if it holds nothing else."""
    if all(isinstance(entry, float) for entry in column):
        return column.astype(float)
    return column


def _show_percents(rows: list[list[Entry]], places: Iterator[tuple[int, int]]) -> None:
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
