"""A table as CSV, JSON, Markdown or LaTeX."""

import json
import re

import numpy as np
import pandas as pd

from extractml.export.cells import is_numeric, readable
from extractml.text import escape_formula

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
    """At full precision, with no cell that a spreadsheet would run as a formula."""
    safe = pd.DataFrame({index: _safe(table.iloc[:, index]) for index in range(table.shape[1])})
    names = [escape_formula(str(name)) for name in table.columns]
    return safe.to_csv(index=False, header=names if header else False, lineterminator="\n")


def _safe(column: pd.Series) -> pd.Series:
    if column.dtype.kind == "b":
        return column.map({True: "true", False: "false"})
    if is_numeric(column):
        return column
    escaped = {cell: escape_formula(cell) for cell in column.unique() if isinstance(cell, str)}
    return column.replace({cell: safe for cell, safe in escaped.items() if cell != safe})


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
