"""Tells factors from responses by the structure of the design: a factor reuses a few levels, in a balanced way."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from extractml.arrays import Ints
from extractml.experiment.data import Factor
from extractml.experiment.design_structure import blend_columns
from extractml.init_config.columns import Column
from extractml.tables.cells.ratios_and_brackets import FARTHEST_CODE
from extractml.tables.study.replicate_groups import number_rows

# The most levels per row. Text, or a setting's name, speaks for a factor already, so fewer repeats are asked of it.
_LEVEL_SHARE_IF_LIKELY = 0.7
_LEVEL_SHARE = 0.6
_COMPOSITE_LEVELS = 5  # those of a central composite design
_DOEHLERT_LEVELS = 7  # the most that a standard design gives a factor
_FEWEST_ROWS = 8  # fewer say nothing of balance or correlation
_ROWS_TO_JUDGE = 2000  # enough, however long the table
_FEWEST_CENTRAL_ROWS = 3  # so that a pair of axial rows cannot set the median
_MOST_CORRELATION = 0.3  # planned factors are all but uncorrelated, even with a row or two lost


def looks_planned(column: Column) -> bool:
    """Whether a column reuses its levels as a factor does."""
    rows = len(column.known)
    levels = column.levels
    repeats = levels <= _LEVEL_SHARE_IF_LIKELY * rows
    if column.categorical:
        return repeats
    if column.named_as_outcome and not column.named_as_setting:
        return False
    if column.named_as_setting and not column.named_as_outcome and repeats:
        return True
    _, counts = np.unique(column.known, return_counts=True)
    if _is_mostly_absent(counts) or levels > max(3, rows * _LEVEL_SHARE):
        return False
    if _is_balanced(counts) and levels <= _COMPOSITE_LEVELS:
        return True
    return bool(levels <= min(rows / 3, _DOEHLERT_LEVELS) or counts.min() >= 2)


def _is_mostly_absent(counts: Ints) -> bool:
    """Whether the lowest value is common and most others occur once, as for a compound that is seldom found."""
    lowest_is_common = counts.argmax() == 0 and counts[0] > counts.sum() / 3
    singles = (counts == 1).sum()
    return bool(lowest_is_common and singles > max(2, len(counts) / 2))


def _is_balanced(counts: Ints) -> bool:
    """Whether the low levels are used about as often as the high ones that mirror them."""
    return bool(np.abs(counts - counts[::-1]).sum() <= counts.sum() / 4)


def twin_of(index: int, planned: dict[int, Column], factors: dict[int, Column]) -> Column | None:
    """The column with the actual levels, if this one holds the same factor coded, or once more."""

    def precedence(place: int) -> tuple[bool, bool, int]:
        """Named columns come before guessed ones, actual levels before coded ones, and left before right."""
        known = factors[place].known
        coded = bool(known.min() < 0 < known.max() <= FARTHEST_CODE)
        return place in planned, coded, place

    for place in sorted(factors, key=precedence):
        if place == index:
            break
        if _change_together(factors[place], planned[index]):
            return factors[place]
    return None


def _change_together(first: Column, second: Column) -> bool:
    """Whether the levels of two columns pair off one to one, and not just because each row has its own."""
    pair = [np.nan_to_num(first.values), np.nan_to_num(second.values)]
    rows = len(first.values)
    combinations = number_rows(pair, rows).max() + 1
    return bool(combinations < rows) and all(len(pd.unique(values)) == combinations for values in pair)


def breaks_design(column: Column, others: Sequence[Column]) -> bool:
    """Whether a column that looks planned is rather a score: neither balanced nor independent of the factors."""
    numeric = [other for other in others if not other.categorical]
    if column.categorical or len(numeric) < 2 or column.named_as_setting:
        return False
    x = np.column_stack([each.values for each in (column, *numeric)])
    x = x[~np.isnan(x).any(axis=1)][:_ROWS_TO_JUDGE]
    if len(x) < _FEWEST_ROWS or (np.ptp(x, axis=0) == 0).any():
        return False
    factors = tuple(Factor(str(index)) for index in range(x.shape[1]))
    if 0 in blend_columns(factors, x):  # the parts of a blend depend on each other by design
        return False
    own = x[:, 0]
    _, counts = np.unique(own, return_counts=True)
    if _is_balanced(counts) or len(counts) < max(other.levels for other in numeric):
        return False
    # At the centre of the other factors, a factor is at its own centre or at a pair of axial rows.
    central = own[(x[:, 1:] == np.median(x[:, 1:], axis=0)).all(axis=1)]
    if len(central) >= _FEWEST_CENTRAL_ROWS and np.median(central) != np.median(own):
        return True
    correlations = pd.DataFrame(x).corr("spearman").to_numpy()[0, 1:]
    return bool(np.abs(correlations).max() > _MOST_CORRELATION)
