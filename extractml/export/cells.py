"""A table's cells as people read them."""

import re

import numpy as np
import pandas as pd

from extractml.arrays import Floats
from extractml.tables.files.grid import is_numeric
from extractml.text import p_value, significant
from extractml.typeset.numbers import typed_decimals

_P_COLUMN = re.compile(r"p|.*_p")
_MOST_TYPED_DECIMALS = 3  # a number with more was computed, not typed
# These have no unit and are read against 1, so their small values need no further decimals.
_SHARE_COLUMN = re.compile(r"(?s)(.*_)?[rq]2|(.*\s)?[RQ]²|cooks_distance")
_SHARE_DECIMALS = 4
_LARGEST_TYPED = 1e9  # a larger number was computed, as a sum of squares is, however whole it looks
_MOST_NAMING_COLUMNS = 3  # more would leave little room in each part of a wide table


def readable(table: pd.DataFrame, digits: int = 4) -> list[list[str]]:
    """Writes the rows as text: significant digits, whole numbers as such, `< 0.0001` for small p, and "" for none."""
    columns = [_column_text(str(name), column, digits) for name, column in table.items()]
    return [list(row) for row in zip(*columns, strict=True)]


def are_numeric(table: pd.DataFrame) -> list[bool]:
    """Tells for each column whether it holds numbers, which are aligned to the right."""
    return [is_numeric(column) for _, column in table.items()]


def column_parts(table: pd.DataFrame, widths: list[float], room: float) -> list[list[int]]:
    """Cuts a table that is wider than its room into parts, each led by the columns that name the rows."""
    count = len(widths)
    naming = list(range(min(_count_naming_columns(table, count), count)))
    parts = [naming.copy()]
    for index in range(len(naming), count):
        width = sum(widths[column] for column in [*parts[-1], index])
        if width > room and parts[-1] != naming:
            parts.append(naming.copy())
        parts[-1].append(index)
    return parts


def _count_naming_columns(table: pd.DataFrame, count: int) -> int:
    """Counts the columns before the first numeric one; two if no number comes soon, and always at least one."""
    for index in range(min(_MOST_NAMING_COLUMNS + 1, count)):
        if is_numeric(table.iloc[:, index]):
            return max(index, 1)
    return max(min(2, count - 1), 1)


def _column_text(name: str, column: pd.Series, digits: int) -> list[str]:
    """Writes one column, with all its numbers in the same style."""
    if not is_numeric(column):
        return [_cell_text(value, digits) for value in column]
    values = column.to_numpy(float, na_value=np.nan)
    known = values[~np.isnan(values)]
    if _holds_p_values(name, known):
        return [p_value(value) for value in values]
    decimals = typed_decimals(known[np.abs(known) < _LARGEST_TYPED], _MOST_TYPED_DECIMALS)
    if decimals is None and _SHARE_COLUMN.fullmatch(name):
        return [_share_text(value, digits) for value in values]
    if decimals is None:
        return [significant(value, digits) for value in values]
    return [_typed_text(value, decimals, digits) for value in values]


def _share_text(value: float, digits: int) -> str:
    if abs(value) < 1:
        return _typed_text(round(value, _SHARE_DECIMALS), _SHARE_DECIMALS, digits)
    return significant(value, digits)


def _typed_text(value: float, decimals: int, digits: int) -> str:
    if abs(value) < _LARGEST_TYPED:
        return f"{value + 0.0:.{decimals}f}"  # adding 0.0 turns −0 into 0
    return significant(value, digits)


def _holds_p_values(name: str, known: Floats) -> bool:
    """Tells our p-values from a user's column that is also called `p`, whose values were typed."""
    if not _P_COLUMN.fullmatch(name):
        return False
    are_probabilities = ((known >= 0) & (known <= 1)).all()
    are_computed = (known != known.round(_MOST_TYPED_DECIMALS)).any()
    return bool(are_probabilities and are_computed)


def _cell_text(value: object, digits: int) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, float):
        return significant(value, digits)
    return str(value)
