"""Finds what keeps the columns of a text file apart."""

import csv
import re
from collections import Counter

from extractml.tables.syntax.grammar import is_number

_LINES_JUDGED = 40  # enough to reach below any title and header
_CELLS_JUDGED = 50  # of each line, so that a wide file stays quick

# The group matches what spaces do not split: quotes, brackets, an SD, a unit and significance letters.
_GAPS = re.compile(r'("[^"\n]*"|\([^()\n]{0,40}\)| ?± ?| (?=[(%°]|[a-h]{1,3}\b(?! ?[^\W\d])))| +')


def find_separator(lines: list[str]) -> str:
    """Of the separators that split a header, chooses the one that sets the most numbers free."""
    lines = [line for line in lines if line.strip()][:_LINES_JUDGED]
    scores: dict[str, tuple[int, int]] = {}
    for separator in "\t;|,":
        if not any(separator in line for line in lines):
            continue
        numbers, even_rows = _try_separator(lines, separator)
        if even_rows:
            scores[separator] = (sum(numbers), even_rows)
    # Spaces stand within cells too, so they count only if nothing else splits half of the lines.
    if all(count < len(lines) / 2 for _, count in scores.values()):
        numbers, even_rows = _try_separator(lines, " ")
        if even_rows and max(numbers) > 1:
            return " "
    return max(scores, key=scores.__getitem__, default="\t")


def _try_separator(lines: list[str], separator: str) -> tuple[list[int], int]:
    """Counts the numbers in each row, and the rows of the usual width: 0 if none of them could be a header."""
    rows = list(csv.reader((tabbed(line, separator) for line in lines), **dialect(separator)))
    numbers = [sum(map(is_number, row[:_CELLS_JUDGED])) for row in rows]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return numbers, 0
    width, even_rows = widths.most_common(1)[0]
    has_names = any(
        len(row) > 1 and count < len(row[:_CELLS_JUDGED]) / 2 for row, count in zip(rows, numbers, strict=True)
    )
    if len(rows[0]) == width or has_names:
        return numbers, even_rows
    return numbers, 0


def dialect(separator: str) -> dict:
    """The options with which `csv` and pandas read text that has been through `tabbed`."""
    return {"delimiter": separator.replace(" ", "\t"), "skipinitialspace": True}


def tabbed(text: str, separator: str) -> str:
    """Puts tabs between columns that only spaces keep apart, as in a table copied from a PDF."""
    if separator != " ":
        return text
    return "\n".join(_tabbed_line(line.strip(" ")) for line in text.split("\n"))


def _tabbed_line(line: str) -> str:
    # Where a line is aligned by wider gaps, a single space is part of a header.
    if "  " in line and not re.search(r"\d [-+]?\d", line):
        return re.sub(" {2,}", "\t", line)
    return _GAPS.sub(lambda gap: gap[1] or "\t", line)
