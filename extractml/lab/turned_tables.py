"""Tables whose times, doses or concentrations run along the header."""

from dataclasses import replace

import numpy as np
import pandas as pd

from extractml.lab import columns
from extractml.tables.files.grid import frame_block
from extractml.tables.layout.cell_kinds import is_monotonic
from extractml.tables.layout.table import table_of_frame
from extractml.tables.sheet import Sheet
from extractml.tables.syntax.grammar import is_number, leading_number

_FEWEST_POINTS = 4  # fewer numbered headers are replicates


def upright(table: Sheet, axis: str) -> Sheet:
    """Makes columns of the rows of such a table, and gives any other back as it is.

    Args:
        table: A table with a label at the start of each row.
        axis: What to call the header's numbers if they carry their unit, so that its first cell names the rows.
    """
    corner, *points = table.headers
    if len(points) < _FEWEST_POINTS or not all(map(is_number, points)) or columns.holds_numbers(table, corner):
        return table
    numbers = np.array([leading_number(point) for point in points])
    counts_replicates = np.array_equal(numbers, np.arange(1, len(points) + 1)) and all(map(str.isdigit, points))
    if counts_replicates or not is_monotonic(numbers):
        return table
    if any(map(str.isalpha, points[-1])):
        corner = axis
    entries = np.array([table.entries(place) for place in list(table.columns)[1:]], object)
    names = pd.Index([corner, *columns.filled_down(table.labels(table.headers[0]))])
    turned = table_of_frame(frame_block(pd.DataFrame(np.column_stack([np.array(points, object), entries]))), names)
    return replace(table, **vars(replace(turned, name=f"{table.name} (with its rows read as columns)")))
