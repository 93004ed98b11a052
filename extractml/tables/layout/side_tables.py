"""Tells tables that stand beside each other from one table with an empty column in it."""

import numpy as np

from extractml.arrays import Bools, Floats
from extractml.tables.layout.cell_kinds import CellKinds, count_statistics, is_monotonic
from extractml.tables.layout.header_names import Header, key_of
from extractml.tables.layout.level_tables import levels_in

_MOST_ROWS_BELOW = 3  # such as a mean and an SD, below a part of the table that stands apart


def start_of_side_table(cells: CellKinds) -> int | None:
    """Finds the first column of another table that no wholly empty column keeps apart. None if there is none."""
    data = cells.data_rows
    if not len(data):
        return None
    below_header = slice(max(data[0] - 1, 0), None)
    with_numbers = np.flatnonzero(cells.numbers.any(axis=0))
    for column in range(with_numbers[0] + 1, cells.texts.shape[1]):
        if not cells.filled[below_header, column].any():  # only a title crosses the gap
            if column < with_numbers[-1]:
                return column
        elif cells.words[data[0] :, column].any() and _labels_side_table(cells, column):
            return column
    return _end_of_table_on_left(cells) or _start_of_next_trial(cells)


def _end_of_table_on_left(cells: CellKinds) -> int | None:
    """Finds the first column of the runs, where a shorter table touches them on the left."""
    data = cells.data_rows
    column = int(cells.filled[data[-1]].argmax())
    beside = cells.filled[data, :column].sum(axis=1)
    height = int((beside > 0).sum())
    if height < 2 or (beside[:height] < 2).any() or not cells.filled[data, column].all():
        return None
    # Factors that are empty for a second method look alike, so something more must show the edge.
    counts_runs = sorted(cells.values(data, column)) == list(range(1, len(data) + 1))
    if counts_runs or levels_in(cells.texts[: data[height - 1] + 1, :column]):
        return column
    return None


def _labels_side_table(cells: CellKinds, column: int) -> bool:
    """Whether a column with words in it holds the labels of a summary, and is no column of the table on its left."""
    numeric = cells.numbers[:, :column].any(axis=0)
    body = cells.numbers[:, :column].sum(axis=1) > max(1, numeric.sum() / 2)
    if body.sum() < 2 or body[0]:
        return False
    top = int(body.argmax())
    if cells.widths[:top].max() <= column:  # a line of text with too many cells must be refused
        return False
    labels = cells.words[top:, column]
    body = body[top:]
    beside = cells.numbers[top:, column + 1 : column + 2].any(axis=1)
    is_named = cells.words[:top, column].any()
    next_is_named = cells.words[:top, column + 1 : column + 2].any()
    if not labels.any() or (is_named and labels.sum() < cells.numbers[top:, column].sum()):
        return False
    if next_is_named and (beside & ~labels).sum() > body.sum() / 2:  # the table goes on
        return False

    has_other_rows = (cells.filled[top:, column] != body).any()
    if not is_named or (beside.any() and not next_is_named):
        # A word beside the last rows, with no number of its own, says what those rows are.
        marks_last_rows = labels[np.flatnonzero(body)[-1]] and not cells.numbers[top:, column:].any()
        mostly_numbers = cells.numbers[top:, column].sum() > body.sum() / 2
        if has_other_rows and not marks_last_rows and not mostly_numbers:
            return True
    texts = cells.texts[top:, column][labels]
    if not beside.any() or len(set(texts)) < len(texts) / 2:
        return False
    headers = {key_of(Header(text).stem) for text in cells.texts[:top, :column].ravel() if text}
    names_columns = sum(key_of(Header(text).stem) in headers for text in texts) > 1
    beside_runs = cells.texts[top:, column][labels & body][:-2]  # the last may be the table's own Mean and SD
    is_summary = count_statistics(beside_runs) > 0 or (has_other_rows and count_statistics(texts) > len(texts) / 2)
    return bool(names_columns or is_summary)


def _start_of_next_trial(cells: CellKinds) -> int | None:
    """Finds where the columns start over with another factor, as in `Ethanol, TPC, Time, TPC`."""
    data = cells.data_rows
    if data[0] == 0:
        return None
    names = cells.texts[data[0] - 1].tolist()
    if len(names) < 4 or not names[1] or names[1] not in names[3:]:
        return None
    start = names.index(names[1], 3) - 1
    levels = [cells.values(cells.numbers[:, column], column) for column in (0, start)]
    repeats = names[1:start] == names[start + 1 : 2 * start]
    # In `Dose, R1, R2, R3, R1, R2, R3`, the first R3 only closes its own group.
    closes_group = names[start] == names[-1] and len(names) % start == 1
    if (
        repeats
        and not closes_group
        and names[start]
        and all(map(is_monotonic, levels))
        and not any(map(_are_codes, levels))
    ):
        return start
    return None


def are_one_table(left: CellKinds, right: CellKinds) -> bool:
    """Whether two parts with an empty column between them are one table. Both are given over the same rows."""
    tops = [part.data_rows[0] for part in (left, right) if len(part.data_rows)]
    if not tops:
        return True
    top = tops[0]
    left_rows = left.filled[top:].any(axis=1)
    right_rows = right.filled[top:].any(axis=1)
    if len(tops) == 1:  # one is all words: a column of categories, or notes
        numeric, worded = (left, right) if len(left.data_rows) else (right, left)
        covers = worded.filled[numeric.data_rows].any(axis=1).all()
        return bool(covers and worded.words[:top].any() and not count_statistics(worded.texts[top:].ravel()))

    starts_level = tops[1] == top or (tops[1] > top and not right.words[top : tops[1]].any())
    if not starts_level or count_statistics(right.texts[top:, 0][left_rows]) > 1:
        return False
    left_rows &= left.numbers[top:].any(axis=1)
    right_rows &= right.numbers[top:].any(axis=1)
    share = (left_rows & right_rows).sum() / left_rows.sum()
    extra_rows = (right_rows & ~left_rows).sum()
    if not right.words[:top].any():
        return bool(share == 1 and not extra_rows and not right.words[top:, 0].any())
    lacks_responses = all(_looks_set(left, top, column) for column in range(left.texts.shape[1]))
    if right.texts.shape[1] > 1 and _looks_set(right, top, 0):
        has_same_rows = share == 1 or (lacks_responses and share > 0.5 and not right.words[top:, 0].any())
        return bool(has_same_rows and not extra_rows and not _measure_alike(left, right, top))
    return bool(extra_rows <= _MOST_ROWS_BELOW and (share > 0.5 or lacks_responses))


def _looks_set(cells: CellKinds, top: int, column: int) -> bool:
    """Whether a column holds labels, levels or the runs' numbers, and no measurements."""
    rows = top + np.flatnonzero(cells.filled[top:, column])
    values = cells.values(rows, column)
    if cells.words[rows, column].sum() > len(rows) / 2 or is_monotonic(values):
        return True
    counts_runs = sorted(values) == list(range(1, len(rows) + 1))
    return counts_runs or len(set(cells.texts[rows, column])) <= len(rows) / 2


def _measure_alike(left: CellKinds, right: CellKinds, top: int) -> bool:
    """Whether both parts have a column of one name with other values, as two trials or two methods do."""
    if top == 0:
        return False
    rows: Bools = np.arange(len(left.texts)) >= top
    for one, name in enumerate(left.texts[top - 1]):
        for other in np.flatnonzero((right.texts[top - 1] == name) & right.words[top - 1]):
            values = (left.values(rows, one), right.values(rows, int(other)))
            if not np.array_equal(*values, equal_nan=True) and not any(map(_are_codes, values)):
                return True
    return False


def _are_codes(values: Floats) -> bool:
    return -1 in values and 1 in values
