"""Tables whose times, doses or concentrations run along the header."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from extractml.lab import columns
from extractml.tables.files.grid import frame_block, text_of
from extractml.tables.layout.cell_kinds import is_monotonic
from extractml.tables.layout.table import table_of_frame
from extractml.tables.sheet import Sheet
from extractml.tables.syntax.grammar import is_number, leading_number

_FEWEST_POINTS = 4  # fewer numbered headers are replicates
_LEAST_SPREAD = 0.25  # of the largest number: replicates lie closer together
_FEWEST_BELOW_TITLE = 3  # the fewest that give a curve


def upright(table: Sheet, axis: str) -> Sheet:
    """Makes columns of the rows of such a table, and gives any other back as it is.

    Args:
        table: A table with a label at the start of each row.
        axis: What to call the header's numbers if they carry their unit, so that its first cell names the rows.
    """
    if _has_points_below_title(table):
        title = table.columns[list(table.columns)[1]]
        points = [text_of(table.entries(place)[0]) for place in list(table.columns)[1:]]
        return _turned(table.take(table.rows > table.rows[0]), title.title or title.text, points)
    corner, *points = table.headers
    if len(points) < _FEWEST_POINTS or not all(map(is_number, points)) or columns.holds_numbers(table, corner):
        return table
    numbers = np.array([leading_number(point) for point in points])
    counts_replicates = np.array_equal(numbers, np.arange(1, len(points) + 1)) and all(map(str.isdigit, points))
    if counts_replicates or not is_monotonic(numbers):
        return table
    if any(map(str.isalpha, points[-1])):
        corner = axis
    return _turned(table, corner, points)


def _has_points_below_title(table: Sheet) -> bool:
    """Whether one title, such as Concentration, spans a first row of ordered numbers that has no label of its own."""
    if len(table.columns) <= _FEWEST_BELOW_TITLE or len(table.rows) < 2:
        return False
    corner, title, *others = table.columns.values()
    label, *points = (text_of(table.entries(place)[0]).strip() for place in table.columns)
    names = {title.title or title.text}
    names |= {header.title or header.text for header in others if not re.fullmatch(r"column \d+", header.text)}
    if len(names) > 1 or label not in ("", corner.text) or not all(map(is_number, points)):
        return False
    numbers = np.array([leading_number(point) for point in points])
    is_series = is_monotonic(numbers) and np.ptp(numbers) > _LEAST_SPREAD * numbers.max()
    return is_series and not columns.holds_numbers(table, corner.text)


def _turned(table: Sheet, axis: str, points: list[str]) -> Sheet:
    """A table with the points in its first column, and a column for each of the given table's rows."""
    entries = np.array([table.entries(place) for place in list(table.columns)[1:]], object)
    names = pd.Index([axis, *columns.filled_down(table.labels(table.headers[0]))])
    turned = table_of_frame(frame_block(pd.DataFrame(np.column_stack([np.array(points, object), entries]))), names)
    return replace(table, **vars(replace(turned, name=f"{table.name} (with its rows read as columns)")))
