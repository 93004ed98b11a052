"""A table as CSV, JSON, Markdown or LaTeX."""

import json
import re

import numpy as np
import pandas as pd
import pydantic_core

from extractml.export.cells import readable
from extractml.tables.files.grid import is_numeric
from extractml.text import escape_formula

_NEEDS_QUOTES = re.compile(r'[,;\t"\r\n]')  # some locales' Excel splits at semicolons, which could expose a formula
_LATEX = {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "\n": " ",
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    # At the start of a row these would be read as arguments of the line break before it.
    **{mark: f"{{{mark}}}" for mark in "[]*"},
}


def to_csv(table: pd.DataFrame, header: bool = True) -> str:
    """At full precision, with no cell that a spreadsheet would run as a formula.

    pandas' own writer takes five times as long over the digits, which is most of the time of a large `predict`.
    """
    lines = [",".join(_csv_text(str(name)) for name in table.columns)] if header else []
    lines += map(",".join, zip(*(_csv_cells(column) for _, column in table.items()), strict=True))
    return "\n".join([*lines, ""])


def _csv_cells(column: pd.Series) -> list[str]:
    if len(column) and isinstance(column.dtype, np.dtype) and column.dtype.kind in "fiub":
        written = pydantic_core.to_json(column.tolist())[1:-1].decode()
        return written.replace("NaN", "").replace("Infinity", "inf").split(",")
    codes, cells = pd.factorize(column)
    texts = [str(cell).lower() if isinstance(cell, bool | np.bool_) else _csv_text(str(cell)) for cell in cells]
    return np.array([*texts, ""], object)[codes].tolist()


def _csv_text(text: str) -> str:
    text = escape_formula(text)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def to_json(table: pd.DataFrame) -> str:
    known = table.notna() & ~table.isin([np.inf, -np.inf])
    records = table.astype(object).where(known, None).to_dict("records")
    return json.dumps(records, ensure_ascii=False, indent=1, allow_nan=False) + "\n"


def to_markdown(table: pd.DataFrame) -> str:
    def line(cells: list[str]) -> str:
        escaped = (re.sub(r"[\\`*\[\]<>|$&~]|(?<!\w)_|_(?!\w)", r"\\\g<0>", " ".join(cell.split())) for cell in cells)
        return f"| {' | '.join(escaped)} |\n"

    rule = "".join("|--:" if is_numeric(column) else "|---" for _, column in table.items()) + "|\n"
    return line([str(name) for name in table.columns]) + rule + "".join(map(line, readable(table)))


def to_latex(table: pd.DataFrame) -> str:
    def line(cells: list[str]) -> str:
        return " & ".join(cell.translate(str.maketrans(_LATEX)) for cell in cells) + " \\\\\n"

    alignment = "".join("r" if is_numeric(column) else "l" for _, column in table.items())
    head, body = line([str(name) for name in table.columns]), "".join(map(line, readable(table)))
    return f"\\begin{{tabular}}{{{alignment}}}\n\\hline\n{head}\\hline\n{body}\\hline\n\\end{{tabular}}\n"


TEXT_FORMATS = {"csv": to_csv, "json": to_json, "markdown": to_markdown, "latex": to_latex}
