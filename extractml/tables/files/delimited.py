"""CSV, TSV and other text files."""

import csv
import io
import locale
import re
import sys
from collections import Counter
from collections.abc import Iterator
from functools import cache, partial
from typing import IO

import numpy as np
import pandas as pd
from charset_normalizer import from_bytes

from extractml.errors import InputError
from extractml.tables.cells.grammar import is_number
from extractml.tables.files.grid import HEAD_ROWS, MOST_BYTES, MOST_CELLS, Block, Entry, Grid, check_size, is_numeric

# A table is mostly digits and signs, and judged by its few letters even plain UTF-8 passes for Cyrillic or Korean.
# So only likely encodings compete, and by whether they decode it rather than by how a sample of it looks.
_EXCEL_CODE_PAGE = locale.getencoding() if sys.platform == "win32" else "cp1252"
_best_encodings = partial(
    from_bytes, cp_isolation=["utf_8", "utf_16", "utf_32", "gb2312", _EXCEL_CODE_PAGE], steps=1, chunk_size=1
)
_PIECE = 2_000_000  # characters
_SAVE_AS_UTF8 = "Save it as 'CSV UTF-8' or .xlsx, or name its encoding in the config (`dataset.encoding: cp1250`)."
TOO_MANY_CELLS = (
    "has more cells than the header. If a number has a decimal comma or a text has the separator, "
    "put it in double quotes, or save the table as .xlsx."
)


def text_grid(name: str, file: IO[bytes], encoding: str | None) -> Grid:
    sample = file.read(_PIECE)
    if file.read(1):
        sample = sample[: sample.rfind(b"\n")]  # not within a character
    if not encoding and not (encoding := getattr(_best_encodings(sample).best(), "encoding", None)):
        raise InputError(f"{name} is not a table in a known encoding. {_SAVE_AS_UTF8}")
    file.seek(0)
    pieces = _pieces(name, io.TextIOWrapper(file, encoding))
    first = next(pieces, "").removeprefix("\ufeff")
    lines = [f"{line}\n" for line in first.split("\n", HEAD_ROWS)[:HEAD_ROWS]]
    try:
        separator = _separator(lines)
        reader = csv.reader((_tabbed(line, separator) for line in lines), **_dialect(separator))
        head, ends = zip(*((row, reader.line_num) for row in reader), strict=True)
    except csv.Error as error:
        raise InputError(f"{name} is not a table: {error}. Look for a quotation mark that is never closed.") from None
    width = max(1, *map(len, head))
    check_size(name, len(head), width)

    def blocks(start: int, as_text: bool, in_pieces: bool) -> Iterator[Block]:
        line = ends[start - 1]
        below = "".join(first.split("\n", line)[line:])
        for text in _joined(name, below, pieces, in_pieces):
            if len(text) * width > MOST_CELLS:  # short lines are padded to the full width
                check_size(name, text.count("\n"), width)
            read = partial(_read, name, _tabbed(text, separator).encode(), separator, width, line + 1)
            as_typed = cache(partial(read, object))
            cells = as_typed() if as_text else read(None)
            for index, column in cells.items():
                if column.dtype == "str":
                    cells[index] = column.fillna("").astype(object)
                elif not is_numeric(column) or np.isinf(column).any():  # pandas also reads True and inf
                    cells[index] = as_typed()[index]
            yield Block(cells, as_typed)
            line += len(cells)

    rows: list[list[Entry]] = [list(row) for row in head]
    return Grid(name, rows, blocks, separator)


def _pieces(name: str, stream: io.TextIOWrapper) -> Iterator[str]:
    """The text, cut at the ends of rows."""
    try:
        while piece := stream.read(_PIECE):
            lines = [piece, stream.readline(_PIECE)]
            quotes = sum(line.count('"') for line in lines if '"' in line)
            while quotes % 2 and lines[-1] and len(lines) < HEAD_ROWS:  # a quoted cell may hold line breaks
                lines.append(stream.readline(_PIECE))
                quotes += lines[-1].count('"')
            yield "".join(lines).replace("\0", "")
    except UnicodeError:
        raise InputError(f"{name} holds bytes that are not {stream.encoding} text. {_SAVE_AS_UTF8}") from None
    finally:
        stream.close()


def _joined(name: str, first: str, rest: Iterator[str], in_pieces: bool) -> Iterator[str]:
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


def _separator(lines: list[str]) -> str:
    """Of those that split a header and most rows, the one that sets the most numbers free."""
    lines = [line for line in lines if line.strip()][:40]
    scores: dict[str, tuple[int, int]] = {}
    for separator in "\t;|, ":
        rows = list(csv.reader((_tabbed(line, separator) for line in lines), **_dialect(separator)))
        numbers = [sum(map(is_number, row[:50])) for row in rows]
        width, count = (Counter(len(row) for row in rows if len(row) > 1).most_common(1) or [(0, 0)])[0]
        named = (len(row) > 1 and found < len(row[:50]) / 2 for row, found in zip(rows, numbers, strict=True))
        headed = width > 0 and (len(rows[0]) == width or any(named))
        if separator == " ":
            if not any(count >= len(lines) / 2 for _, count in scores.values()) and headed and max(numbers) > 1:
                return separator
        elif headed:
            scores[separator] = (sum(numbers), count)
    return max(scores, key=scores.__getitem__, default="\t")


def _dialect(separator: str) -> dict:
    return {"delimiter": separator.replace(" ", "\t"), "skipinitialspace": True}


def _tabbed(text: str, separator: str) -> str:
    """Puts tabs between columns that only spaces keep apart, as in a table copied from a PDF."""
    if separator != " ":
        return text
    # Where a line is aligned by wider gaps, a single space is part of a header.
    lines = (line.strip(" ") for line in text.split("\n"))
    gaps = r'("[^"\n]*"|\([^()\n]{0,40}\)| ?± ?| (?=[(%°]|[a-h]{1,3}\b(?! ?[^\W\d])))| +'
    return "\n".join(
        re.sub(" {2,}", "\t", line)
        if "  " in line and not re.search(r"\d [-+]?\d", line)
        else re.sub(gaps, lambda gap: gap[1] or "\t", line)
        for line in lines
    )


def _read(name: str, data: bytes, separator: str, width: int, line: int, dtype: type | None) -> pd.DataFrame:
    dialect = _dialect(separator)
    dialect["skipinitialspace"] = b" " in data  # it slows pandas down
    # A first row of full width stops pandas from cutting a longer row short, or making an index of it.
    ruler = dialect["delimiter"].join("0" * width).encode() + b"\n"
    try:
        cells = pd.read_csv(
            io.BytesIO(ruler + data),
            header=None,
            dtype=dtype,
            keep_default_na=False,
            na_values=[] if dtype else [""],
            skip_blank_lines=False,
            low_memory=False,
            **dialect,
        ).iloc[1:]
    except pd.errors.ParserError as error:
        if found := re.search(r"in line (\d+)", str(error)):
            raise InputError(f"{name}, line {line + int(found[1]) - 2} {TOO_MANY_CELLS}") from None
        raise InputError(f'{name}: a quotation mark (") is never closed. Remove it.') from None
    cells.index = pd.RangeIndex(line, line + len(cells))
    if b'"' in data and len(cells) < data.count(b"\n") + (not data.endswith(b"\n")):
        _refuse_swallowed_rows(name, cells, dialect["delimiter"])
    return cells.fillna("") if dtype else cells


def _refuse_swallowed_rows(name: str, cells: pd.DataFrame, separator: str) -> None:
    """Two stray quotation marks, such as ditto marks, make one cell of all that lies between them."""
    for _, column in cells.select_dtypes(exclude="number").items():
        for line, cell in column.items():
            if isinstance(cell, str) and "\n" in cell and cell.count(separator) >= max(2, cells.shape[1] - 1):
                raise InputError(f'{name}, line {line}: a quotation mark (") runs on into the next row. Remove it.')
