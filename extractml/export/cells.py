"""A table's cells as people read them."""

import re

import numpy as np
import pandas as pd

from extractml.tables.files.grid import is_numeric
from extractml.text import p_value, significant

_P_COLUMN = re.compile(r"p|.*_p")


def readable(table: pd.DataFrame, digits: int = 4) -> list[list[str]]:
    """The rows as text: significant digits, whole numbers as such, `< 0.0001` for small p, nothing for no value."""
    columns = [_column(str(name), table.iloc[:, index], digits) for index, name in enumerate(table.columns)]
    return [list(row) for row in zip(*columns, strict=True)]


def column_parts(table: pd.DataFrame, widths: list[float], room: float) -> list[list[int]]:
    """Cuts a table that is wider than its room into parts, each led by the columns that name the rows."""
    count = len(widths)
    keys = next((index for index in range(min(4, count)) if is_numeric(table.iloc[:, index])), min(2, count - 1)) or 1
    lead = list(range(min(keys, count)))
    parts = [[*lead]]
    for index in range(len(lead), count):
        if parts[-1] != lead and sum(widths[column] for column in [*parts[-1], index]) > room:
            parts.append([*lead])
        parts[-1].append(index)
    return parts


def _column(name: str, column: pd.Series, digits: int) -> list[str]:
    if not is_numeric(column):
        return [_cell(value, digits) for value in column]
    values = column.to_numpy(float, na_value=np.nan)
    known = values[~np.isnan(values)]
    if _P_COLUMN.fullmatch(name) and ((known >= 0) & (known <= 1)).all() and (known != known.round(3)).any():
        return [p_value(value) for value in values]
    values = np.where(np.abs(values) < 1e-14 * np.abs(known[np.isfinite(known)]).max(initial=0), 0, values)  # rounding
    # Settings and measurements that were typed with few decimals are shown as typed.
    for decimals in range(4):
        if np.allclose(known, known.round(decimals), rtol=1e-12, atol=0) and (np.abs(known) < 1e15).all():
            return ["" if np.isnan(value) else f"{value + 0.0:.{decimals}f}" for value in values]
    return [significant(value, digits) for value in values]


def _cell(value: object, digits: int) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    return significant(value, digits) if isinstance(value, float) else str(value)
