"""Turns a DataFrame into a table's columns, for the tables that need no layout of their own."""

import re

import numpy as np
import pandas as pd

from extractml.typeset.blocks import Column
from extractml.typeset.labels import Labels, mid_sentence
from extractml.typeset.numbers import MINUS, aligned, fixed, number, p_text, typed_decimals
from extractml.typeset.spans import Q2, R2, F, N, P, Text, italic

_P_COLUMN = re.compile(r"p|.*_p")
_SHARE_COLUMN = re.compile(r"(.*_)?r2|r|tic|sobol_.*|desirability|leverage|cooks_distance")
_SHARE_DECIMALS = 4
_EVEN_SIZES = 300  # a column whose numbers differ by a larger factor cannot share its decimals
_TERM_COLUMNS = ("term", "source")
_GROUPING_COLUMNS = ("response", "factor")  # at the head of a table, these name each group of rows once
_ABBREVIATIONS = ("se", "sd", "vif", "mse", "rmse", "mae", "tic", "vsr", "dffits")
_HEADERS: dict[str, Text] = {
    **{name: name.upper() for name in _ABBREVIATIONS},
    "ss": "Sum of squares",
    "ms": "Mean square",
    "df": "df",
    "f": F + "-value",
    "p": P + "-value",
    "n": N,
    "r": italic("r"),
    "t": italic("t"),
    "row": "Run",
    "(bias)": "Bias",
    "r2": R2,
    "q2": Q2,
    "adjusted_r2": "Adjusted " + R2,
    "predicted_r2": "Predicted " + R2,
    "train_r2": "Training " + R2,
    "train_rmse": "Training RMSE",
    "train_mse": "Training MSE",
    "train_r": "Training " + italic("r"),
    "train_max_error": "Training maximum error",
    "lack_of_fit_p": "Lack-of-fit " + P,
    "actual_se": "SE (actual)",
    "actual_p": P + " (actual)",
    "aicc": "AICc",
    "cooks_distance": "Cook’s distance",
    "max_error": "Maximum error",
    "mre_pct": "MRE (%)",
    "sep_pct": "SEP (%)",
    "contribution_pct": "Contribution (%)",
    "discrepancy_pct": "Discrepancy (%)",
    "detectable_miss": "Detectable miss",
    "coded_as": "Coded as",
    "validation_mse": "Validation MSE",
    "vsr_low": "VSR, low",
    "vsr_high": "VSR, high",
    "sobol_first": "Sobol, first order",
    "sobol_total": "Sobol, total",
}


def columns_of(frame: pd.DataFrame, labels: Labels | None = None, with_units: bool = True) -> list[Column]:
    """Writes each column under a manuscript's header, and leaves out those that are empty.

    Args:
        frame: The table, with the column names of our own tables.
        labels: If given, the names of factors, responses, terms and models become their labels and symbols.
        with_units: Whether a factor's column holds its actual values. If not, its symbol heads it.
    """
    columns: list[Column] = []
    for key, values in frame.items():
        name = str(key)
        is_users = labels is not None and labels.has(name)
        header = header_text(name)
        if labels and is_users:
            header = labels.with_unit(name) if with_units else labels.symbol(name)
        if values.dtype.kind in "iuf":
            column = Column(header, number_cells(values.to_numpy(float, na_value=np.nan), "" if is_users else name))
        else:
            cells = [_cell_text(value) for value in values]
            if labels and not is_users:
                cells = [_labelled(name, cell, labels) for cell in cells]
                if name in _GROUPING_COLUMNS and not columns:
                    cells = _without_repeats(cells)
            column = Column(header, cells, "left")
        if any(column.cells) or not len(frame):
            columns.append(column)
    return columns


def header_text(name: str) -> Text:
    """Turns the name of a column of ours into its header, such as `train_r2` into "Training R²"."""
    if name in _HEADERS:
        return _HEADERS[name]
    if re.fullmatch(r"[a-z_ ]+", name):
        return name.replace("_", " ").strip().capitalize()
    return name


def terminal_header(name: str) -> str:
    """Puts a column of ours such as `train_r2` into words. Any name that a user may have chosen stays as it is."""
    if name not in _HEADERS or name.isalpha():
        return name
    header = str(_HEADERS[name])
    if header.startswith(("Cook", "Sobol")):
        return header
    return mid_sentence(header)


def number_cells(values: np.ndarray, name: str = "") -> list[Text]:
    """Writes a column of numbers: as they were typed, or else with the digits that suit the column of this name."""
    known = values[np.isfinite(values)]
    if _P_COLUMN.fullmatch(name) and ((known >= 0) & (known <= 1)).all():
        return [p_text(value) for value in values]
    decimals = typed_decimals(known)
    if name == "f":
        decimals = 2
    if _SHARE_COLUMN.fullmatch(name):
        decimals = _SHARE_DECIMALS
    if decimals is not None:
        return [fixed(value, decimals) for value in values]
    sizes = np.abs(known[known != 0])
    if sizes.max() > _EVEN_SIZES * np.median(sizes):
        return [number(value) for value in values]
    return aligned(values, 4)


def _without_repeats(cells: list[Text]) -> list[Text]:
    return ["" if cell == above else cell for cell, above in zip(cells, [None, *cells], strict=False)]


def _cell_text(value: object) -> Text:
    if pd.isna(value):
        return ""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, float):
        return number(value)
    if isinstance(value, int) and value < 0:
        return f"{MINUS}{-value}"
    return str(value)


def _labelled(name: str, cell: Text, labels: Labels) -> Text:
    """Shows a cell that names a part of the study by its label."""
    if not isinstance(cell, str):
        return cell
    if name in ("response", "factor", "variable") and labels.has(cell):
        return labels.name(cell)
    if name == "model" and cell in labels.config.models:
        return labels.model(cell)
    if name in _TERM_COLUMNS:
        return labels.term(cell)
    return cell
