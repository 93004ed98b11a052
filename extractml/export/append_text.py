"""Adds rows to a plain CSV or TSV file. What the file holds stays byte for byte, but for a new last column."""

import csv
import io
from collections.abc import Sequence

import pandas as pd

from extractml.text import escape_formula


def text_with_rows(
    content: bytes, rows: pd.DataFrame, last_line: int, width: int, encoding: str, separator: str, decimal: str
) -> bytes | None:
    """Gives the file's new content, or None if it could not be written as it was.

    Args:
        content: A file with one line of headers, and then a line for each row.
        rows: The new rows, with a column for each of the file's. Any further one is added to the file.
        last_line: The line, counted from 1, on which the table ends. Only empty ones may follow.
        width: How many columns the file has.
        encoding: The file's encoding.
        separator: What parts its cells.
        decimal: Its decimal mark.
    """
    text = content.decode(encoding)
    lines = io.StringIO(text, newline="").readlines()
    records = list(csv.reader(lines, delimiter=separator))
    if len(records) != len(lines) or text.encode(encoding) != content:
        return None
    has_more_below = any(cell.strip() for record in records[last_line:] for cell in record)
    if has_more_below or max(map(len, records)) > width:
        return None
    lines = lines[:last_line]

    bodies = [line.rstrip("\r\n") for line in lines]
    ends = [line[len(body) :] for line, body in zip(lines, bodies, strict=True)]
    ends[-1] = ends[-1] or ends[0]
    if rows.shape[1] > width:
        bodies[0] += separator * (width - len(records[0]) + 1) + _line(list(rows.columns[width:]), separator, decimal)
        for line in range(1, len(bodies)):
            bodies[line] += separator * (rows.shape[1] - len(records[line]))
    kept = [body + end for body, end in zip(bodies, ends, strict=True)]
    added = [_line(row, separator, decimal) + ends[0] for row in rows.itertuples(index=False)]
    try:
        return "".join(kept + added).encode(encoding)
    except UnicodeEncodeError:
        return None


def _line(cells: Sequence[object], separator: str, decimal: str) -> str:
    line = io.StringIO()
    csv.writer(line, delimiter=separator, lineterminator="").writerow(_cell(cell, decimal) for cell in cells)
    return line.getvalue()


def _cell(value: object, decimal: str) -> str:
    if isinstance(value, str):
        return escape_formula(value)
    if pd.isna(value):
        return ""
    return repr(value).removesuffix(".0").replace(".", decimal)
