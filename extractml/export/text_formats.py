"""A table as CSV, JSON, Markdown or LaTeX."""

import json
import re
from itertools import groupby

import numpy as np
import pandas as pd
import pydantic_core

from extractml.export.cells import are_numeric, readable
from extractml.export.latex import latex_text, with_definitions
from extractml.text import escape_formula

_NEEDS_QUOTES = re.compile(r'[,;\t"\r\n]')  # some locales' Excel splits at semicolons, which could expose a formula
# An underscore inside a word is no emphasis, so it is left alone.
_MARKDOWN_MARK = re.compile(r"[\\`*\[\]<>|$&~]|(?<!\w)_|_(?!\w)")


def to_csv(table: pd.DataFrame, header: bool = True) -> str:
    """Writes CSV at full precision, with no cell that a spreadsheet would run as a formula.

    pandas' own writer takes five times as long over the digits, which is most of the time of a large `predict`.
    """
    lines = []
    if header:
        lines.append(",".join(_csv_text(str(name)) for name in table.columns))
    pieces = []  # of each row
    for dtype, neighbours in groupby((column for _, column in table.items()), key=lambda column: column.dtype):
        if len(table) and isinstance(dtype, np.dtype) and dtype.kind in "fiub":
            pieces.append(_csv_numbers(np.column_stack(list(neighbours))))
        else:
            pieces += map(_csv_cells, neighbours)
    lines.extend(map(",".join, zip(*pieces, strict=True)))
    return "\n".join([*lines, ""])


def _csv_numbers(numbers: np.ndarray) -> list[str]:
    """Writes each row of some columns of numbers; a missing value is empty."""
    # A JSON list of numbers, without its brackets, is their shortest exact digits with commas between.
    written = pydantic_core.to_json(numbers.ravel().tolist())[1:-1]
    if not np.isfinite(numbers).all():
        written = written.replace(b"NaN", b"").replace(b"Infinity", b"inf")
    characters = np.frombuffer(written, np.uint8).copy()
    commas = np.flatnonzero(characters == ord(","))
    width = numbers.shape[1]
    characters[commas[width - 1 :: width]] = ord("\n")
    return characters.tobytes().decode().split("\n")


def _csv_cells(column: pd.Series) -> list[str]:
    """Writes one column's cells; a missing value is empty."""
    # Each distinct value is written once. A missing one has the code −1, and so picks the empty text at the end.
    codes, distinct = pd.factorize(column)
    texts = [_csv_value(value) for value in distinct]
    return np.array([*texts, ""], object)[codes].tolist()


def _csv_value(value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    return _csv_text(str(value))


def _csv_text(text: str) -> str:
    text = escape_formula(text)
    if _NEEDS_QUOTES.search(text):
        return '"' + text.replace('"', '""') + '"'
    return text


def to_json(table: pd.DataFrame) -> str:
    """Writes a JSON list with an object for each row. Missing and infinite values are null."""
    known = table.notna() & ~table.isin([np.inf, -np.inf])
    records = table.astype(object).where(known, None).to_dict("records")
    return json.dumps(records, ensure_ascii=False, indent=1, allow_nan=False) + "\n"


def to_markdown(table: pd.DataFrame) -> str:
    """Writes a Markdown table, rounded for reading."""
    head = _markdown_line([str(name) for name in table.columns])
    rule = "".join("|--:" if numeric else "|---" for numeric in are_numeric(table)) + "|\n"
    body = "".join(_markdown_line(row) for row in readable(table))
    return head + rule + body


def _markdown_line(cells: list[str]) -> str:
    on_one_line = [" ".join(cell.split()) for cell in cells]
    escaped = [_MARKDOWN_MARK.sub(r"\\\g<0>", cell) for cell in on_one_line]
    return f"| {' | '.join(escaped)} |\n"


def to_latex(table: pd.DataFrame) -> str:
    """Writes a LaTeX `tabular`, rounded for reading."""
    alignment = "".join("r" if numeric else "l" for numeric in are_numeric(table))
    head = _latex_line([str(name) for name in table.columns])
    body = "".join(_latex_line(row) for row in readable(table))
    tabular = f"\\begin{{tabular}}{{{alignment}}}\n\\hline\n{head}\\hline\n{body}\\hline\n\\end{{tabular}}\n"
    return with_definitions(tabular)


def _latex_line(cells: list[str]) -> str:
    return " & ".join(map(latex_text, cells)) + " \\\\\n"


TEXT_FORMATS = {"csv": to_csv, "json": to_json, "markdown": to_markdown, "latex": to_latex}
