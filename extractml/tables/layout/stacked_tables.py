"""Tells tables that stand above each other from one table with empty rows in it."""

import re
from dataclasses import dataclass

import numpy as np

from extractml.arrays import Ints
from extractml.tables.layout.cell_kinds import CellKinds, count_statistics
from extractml.tables.syntax.level_words import code_of, plain_word

_LEADING_COLUMNS = 3  # a row that fills these is a run, however many of its responses are still empty
_FEWEST_ARRAY_RUNS = 4
_LEVEL_TOTAL = re.compile(r"(?:k|均值|mean|media)_?1[ij]?")


@dataclass
class _Section:
    top: int
    header: int | None  # the row that names the most columns
    body: Ints  # its rows with numbers


def stacked_tables(cells: CellKinds) -> list[tuple[int, int]]:
    """Gives the first row of each table among these cells, and the first row below it.

    Rows go on the table above them unless they have a header of their own or plainly are no runs, since a run that is
    wrongly left out would go unnoticed.
    """
    data = cells.data_rows
    if not len(data):
        return [(0, len(cells.texts))]
    first, *later = np.split(data, np.flatnonzero(np.diff(data) > 1) + 1)
    header = _header_among(cells, range(first[0]), first)
    table = _Section(0 if header is None else _top_of_paragraph(cells, header, 0), header, first)
    sections = [table]
    for rows in later:
        between = range(sections[-1].body[-1] + 1, rows[0])
        header = _header_among(cells, between, rows)
        has_gap = not cells.filled[between].any(axis=1).all()
        if header is not None and _starts_table(cells, table, header, between, rows):
            table = _Section(_top_of_paragraph(cells, header, between.start), header, rows)
            sections.append(table)
        elif (not has_gap and sections[-1] is table) or _are_runs(cells, table.body, rows):
            while sections[-1] is not table:
                sections.pop()
            table.body = np.r_[table.body, rows]
        else:
            sections.append(_Section(_top_of_paragraph(cells, rows[0], between.start), None, rows))
            if len(rows) > len(table.body) and table.header is None:
                table = sections[-1]
    limits = [section.top for section in sections[1:]] + [len(cells.texts)]
    return [(section.top, _bottom(cells, section.body, limit)) for section, limit in zip(sections, limits, strict=True)]


def _header_among(cells: CellKinds, rows: range, body: Ints) -> int | None:
    """Finds the row that names the most of a body's columns, the lowest of equals. It must name over half."""
    used = cells.filled[body].mean(axis=0) >= 0.5
    counts = {row: int((cells.words[row] & used).sum()) for row in reversed(rows)}
    best = max(counts, key=counts.__getitem__, default=None)
    if best is None:
        return None
    # The names may be spread over the rows next to it, or stand above several replicates.
    named = cells.words[max(best - 1, rows.start) : min(best + 2, rows.stop)].any(axis=0) & used
    if named.sum() > used.sum() / 2 or counts[best] >= _LEADING_COLUMNS:
        return best
    return None


def _starts_table(cells: CellKinds, table: _Section, header: int, between: range, rows: Ints) -> bool:
    """Whether a row of words heads a new table, and is neither a run, a subheading nor the same header again."""
    has_gap = not cells.filled[between].any(axis=1).all()
    names = cells.texts[header]
    if table.header is not None and (names == cells.texts[table.header]).all():
        # The same header below a title of its own is another study, unless its runs are numbered on.
        own_rows = {tuple(row) for row in cells.texts[table.top : table.body[0]]}
        has_title = any(cells.words[row].any() and tuple(cells.texts[row]) not in own_rows for row in between)
        last, following = cells.values(np.array([table.body[-1], rows[0]]), int(cells.filled[header].argmax()))
        return has_title and following != last + 1
    repeats_labels = (cells.texts[table.body] == names).any(axis=0) & cells.words[header]
    if repeats_labels.sum() >= cells.words[header].sum() / 2:
        return False
    if has_gap:
        return cells.words[header].sum() > 1 or not _are_runs(cells, table.body, rows)
    # A lone row of numbers directly above a header belongs to it, as the temperatures of several curves do.
    return len(table.body) > 1 and len(set(names[cells.words[header] & cells.numbers[rows[0]]])) > 1


def _are_runs(cells: CellKinds, body: Ints, rows: Ints) -> bool:
    """Whether any of some rows without a header is filled in as the body is, and is not called a statistic or level."""
    used = np.flatnonzero(cells.filled[body].mean(axis=0) > 0.5)
    numeric = cells.numbers[body].mean(axis=0) > 0.5
    for row in rows:
        own_words = [text for text in cells.texts[row, cells.words[row]] if text not in cells.texts[body]]
        filled = cells.filled[row, used]
        # A word that labels several rows is a kind of sample, as Total is beside Free and Bound.
        own_words = [text for text in own_words if (cells.texts[rows] == text).sum() == 1]
        if count_statistics(own_words) or (not filled.all() and any(code_of(word) is not None for word in own_words)):
            continue
        if numeric.any() and not (cells.numbers[row] & numeric).any():
            continue
        if (cells.words[row] & numeric).any() and _misses_every_level(cells, body, row):
            continue
        if filled.sum() > len(used) / 2 or filled[:_LEADING_COLUMNS].all():
            return True
    return False


def _misses_every_level(cells: CellKinds, body: Ints, row: int) -> bool:
    """Whether a row lies outside the range of every column that repeats its levels, as a coefficient's line does."""
    misses = []
    for column in np.flatnonzero(cells.numbers[body].all(axis=0) & cells.numbers[row]).tolist():
        levels = cells.values(body, column)
        if len(set(levels)) <= len(body) / 2:
            misses.append(not levels.min() <= cells.values(np.array([row]), column)[0] <= levels.max())
    return len(misses) > 1 and all(misses)


def _start_of_range_analysis(cells: CellKinds, body: Ints) -> int | None:
    """Finds the rows K1, K2, K3 that sum up an orthogonal array directly below its numbered runs."""
    column = int(cells.filled[body[0]].argmax())
    labels = [plain_word(text) for text in cells.texts[body, column]]
    for index in range(_FEWEST_ARRAY_RUNS, len(body) - 1):
        first = _LEVEL_TOTAL.fullmatch(labels[index])
        if first and labels[index + 1] == labels[index].replace("1", "2") and cells.numbers[body[:index], column].all():
            return int(body[index])
    return None


def _top_of_paragraph(cells: CellKinds, row: int, highest: int) -> int:
    """The first of the filled rows that lead down to this one."""
    while row > highest and cells.filled[row - 1].any():
        row -= 1
    return int(row)


def _bottom(cells: CellKinds, body: Ints, limit: int) -> int:
    """The first row below a table. Rows of words still count if they adjoin it, or repeat its labels."""
    range_analysis = _start_of_range_analysis(cells, body)
    if range_analysis:
        return range_analysis
    bottom = int(body[-1]) + 1
    for row in range(bottom, limit):
        repeats_labels = ((cells.texts[body] == cells.texts[row]).any(axis=0) & cells.words[row]).any()
        if repeats_labels or (row == bottom and cells.filled[row].any()):
            bottom = row + 1
    return bottom
