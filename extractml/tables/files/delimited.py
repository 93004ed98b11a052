"""CSV, TSV and other text files."""

import csv
import io
import locale
import math
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import IO

import numpy as np
import pandas as pd
from charset_normalizer import from_bytes

from extractml.errors import InputError
from extractml.pandas_versions import EXACT_FLOATS
from extractml.tables.files.grid import (
    HEAD_ROWS,
    MOST_BYTES,
    MOST_CELLS,
    SEARCHED_ROWS,
    TOO_MANY_CELLS,
    Block,
    Grid,
    check_size,
    is_numeric,
)
from extractml.tables.files.separators import dialect, find_separator, tabbed

_EXCEL_CODE_PAGE = locale.getencoding() if sys.platform == "win32" else "cp1252"
_ENCODINGS = ["utf_8", "utf_16", "utf_32", _EXCEL_CODE_PAGE, "gb2312"]
# A table is mostly digits and signs, which mislead the library, so it judges the top alone: down to the first line
# with an accented word, or else the first line.
_TOP_LINES = re.compile(rb"(?:[\s\S]{0,2000}?[a-z][\x80-\xff])?.{0,2000}")
_PIECE = 2_000_000  # characters
_SAVE_AS_UTF8 = "Save it as 'CSV UTF-8' or .xlsx, or name its encoding in the config (`dataset.encoding: cp1250`)."


@dataclass(frozen=True)
class _Lines:
    """Whole lines of a text file, ready for pandas."""

    name: str
    data: bytes
    separator: str
    width: int
    first_line: int  # counted from 1

    @cached_property
    def as_text(self) -> pd.DataFrame:
        """Every cell as text. This is slower than reading numbers, so it is done only on demand."""
        return _read(self, object).fillna("")


@dataclass(frozen=True)
class _TextBlock(Block):
    lines: _Lines

    @property
    def as_typed(self) -> pd.DataFrame:
        return self.lines.as_text


@dataclass(frozen=True, kw_only=True)
class _TextGrid(Grid):
    """A text file, of which only the first piece has been read so far."""

    separator: str
    width: int
    row_ends: list[int]  # the line on which each row of the head ends
    first_piece: str
    later_pieces: Iterator[str]

    def blocks(self, start: int, *, as_text: bool, in_pieces: bool) -> Iterator[Block]:
        lines_read = self.row_ends[start - 1]
        below_header = "".join(self.first_piece.split("\n", lines_read)[lines_read:])
        for text in _joined(self.name, below_header, self.later_pieces, in_pieces):
            if len(text) * self.width > MOST_CELLS:  # short lines are padded to the full width
                check_size(self.name, text.count("\n"), self.width)
            lines = _Lines(self.name, tabbed(text, self.separator).encode(), self.separator, self.width, lines_read + 1)
            cells = _cells(lines, as_text)
            yield _TextBlock(cells, lines)
            lines_read += len(cells)


def text_grid(name: str, file: IO[bytes], encoding: str | None) -> Grid:
    """Decodes a text file, finds its separator, and splits its first rows."""
    pieces = _pieces(name, _decoded(name, file, encoding))
    first = next(pieces, "").removeprefix("\ufeff")
    lines = first.split("\n", SEARCHED_ROWS)
    # So long a file was written by a program, and holds one table.
    goes_on = len(lines) > SEARCHED_ROWS or len(first) >= _PIECE
    if goes_on:
        lines = lines[:HEAD_ROWS]
    lines = [f"{line}\n" for line in lines]
    head: list[list] = []
    row_ends = []
    try:
        separator = find_separator(lines)
        reader = csv.reader((tabbed(line, separator) for line in lines), **dialect(separator))
        for row in reader:
            head.append(row)
            row_ends.append(reader.line_num)
    except csv.Error as error:
        raise InputError(f"{name} is not a table: {error}. Look for a quotation mark that is never closed.") from None
    width = max(1, *map(len, head))
    check_size(name, len(head), width)
    return _TextGrid(
        name=name,
        head=head,
        goes_on=goes_on,
        separator=separator,
        width=width,
        row_ends=row_ends,
        first_piece=first,
        later_pieces=pieces,
    )


def likeliest_encoding(name: str, file: IO[bytes]) -> str:
    """Judges a text file's encoding by its start."""
    sample = file.read(_PIECE)
    if file.read(1):
        sample = sample[: sample.rfind(b"\n")]  # not within a character
    top = next(_TOP_LINES.finditer(sample[:4000])).end()
    matches = from_bytes(sample, cp_isolation=_ENCODINGS, steps=1, chunk_size=top or 1, threshold=math.inf)
    best = min(matches, key=lambda match: match.encoding != "utf_8", default=None)  # UTF-8 is not valid by chance
    if best is None:
        raise InputError(f"{name} is not a table in a known encoding. {_SAVE_AS_UTF8}", key="dataset.encoding")
    return best.encoding


def _decoded(name: str, file: IO[bytes], encoding: str | None) -> io.TextIOWrapper:
    """Opens the file as text, in the given encoding or else the likeliest."""
    encoding = encoding or likeliest_encoding(name, file)
    file.seek(0)
    return io.TextIOWrapper(file, encoding)


def _pieces(name: str, stream: io.TextIOWrapper) -> Iterator[str]:
    """Reads the text in pieces, cut at the ends of rows."""
    try:
        while piece := stream.read(_PIECE):
            lines = [piece, stream.readline(_PIECE)]
            quotes = sum(line.count('"') for line in lines if '"' in line)
            while quotes % 2 and lines[-1] and len(lines) < HEAD_ROWS:  # a quoted cell may hold line breaks
                lines.append(stream.readline(_PIECE))
                quotes += lines[-1].count('"')
            yield "".join(lines).replace("\0", "")
    except UnicodeError:
        raise InputError(
            f"{name} holds bytes that are not {stream.encoding} text. {_SAVE_AS_UTF8}", key="dataset.encoding"
        ) from None
    finally:
        stream.close()


def _joined(name: str, first: str, rest: Iterator[str], in_pieces: bool) -> Iterator[str]:
    """Gives the pieces one by one, or else as one text, up to the limit of size."""
    if in_pieces:
        yield first
        yield from rest
        return
    pieces = [first]
    for piece in rest:
        pieces.append(piece)
        if len(pieces) * _PIECE > MOST_BYTES:
            raise InputError(f"{name} is past the limit of {MOST_BYTES // 10**6} MB. Keep only the rows that you need.")
    yield "".join(pieces)


def _cells(lines: _Lines, as_text: bool) -> pd.DataFrame:
    """Splits lines into columns of finite numbers, and columns of text."""
    if as_text:
        return lines.as_text
    cells = _read(lines, None)
    for place, column in cells.items():
        if column.dtype == "str":
            cells[place] = column.fillna("").astype(object)
        elif not is_numeric(column) or np.isinf(column).any():  # pandas also reads True and inf
            cells[place] = lines.as_text[place]
    return cells


def _read(lines: _Lines, dtype: type | None) -> pd.DataFrame:
    """Has pandas split the lines, and indexes the rows by their line in the file."""
    data = lines.data
    options = dialect(lines.separator)
    options["skipinitialspace"] = b" " in data  # it slows pandas down
    # A first row of full width stops pandas from cutting a longer row short, or making an index of it.
    full_row = options["delimiter"].join("0" * lines.width).encode() + b"\n"
    try:
        cells = pd.read_csv(
            io.BytesIO(full_row + data),
            header=None,
            dtype=dtype,
            keep_default_na=False,
            na_values=[] if dtype else [""],
            skip_blank_lines=False,
            low_memory=False,
            **EXACT_FLOATS,
            **options,
        ).iloc[1:]
    except pd.errors.ParserError as error:
        found = re.search(r"in line (\d+)", str(error))
        if found:
            line = lines.first_line + int(found[1]) - 2  # pandas counts from 1, and counts the added row
            raise InputError(f"{lines.name}, line {line} {TOO_MANY_CELLS}", line=line) from None
        raise InputError(f'{lines.name}: a quotation mark (") is never closed. Remove it.') from None
    cells.index = pd.RangeIndex(lines.first_line, lines.first_line + len(cells))
    if b'"' in data and len(cells) < data.count(b"\n") + (not data.endswith(b"\n")):
        _refuse_swallowed_rows(lines.name, cells, options["delimiter"])
    return cells


def _refuse_swallowed_rows(name: str, cells: pd.DataFrame, separator: str) -> None:
    """Refuses a cell that holds whole rows, as all does that lies between two stray quotation marks."""
    row_separators = max(2, cells.shape[1] - 1)
    for _, column in cells.select_dtypes(exclude="number").items():
        for line, cell in zip(cells.index.tolist(), column, strict=True):
            if isinstance(cell, str) and "\n" in cell and cell.count(separator) >= row_separators:
                raise InputError(
                    f'{name}, line {line}: a quotation mark (") runs on into the next row. Remove it.', line=line
                )
