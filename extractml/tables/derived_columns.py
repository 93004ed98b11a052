"""Finds, by numbers alone, the columns that hold nothing new: counters, copies, and summaries of other columns.

A column is an array with a value for each row, and NaN where one is missing.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal, TypeAlias

import numpy as np

from extractml.arrays import Bools, Floats

SummaryKind: TypeAlias = Literal["mean", "sum", "sd", "se", "variance", "cv", "signal-to-noise"]

# Comparing each column with every other would take minutes in a wider table, which an instrument wrote anyway.
MOST_COMPARED_COLUMNS = 200

_ROWS_TO_JUDGE = 200  # enough, however long the table
_FEWEST_ROWS = 3  # fewer agree by chance
_LONGEST_LIST_OF_LEVELS = 4  # 1, 2, 3, 4 may be a factor's levels; a longer count numbers the rows
_LEAST_SHARE_OF_A_COUNT = 0.8  # that is left where failed runs were struck out
_MOST_DECIMALS = 9
_MOST_REPLICATES = 12
_NEIGHBOURS = 4  # the columns most like one, among which its replicates are sought if they do not stand beside it
_MOST_COLUMNS_TO_PAIR = 60  # in a wider table, replicates must stand side by side
_LEAST_AGREEING_SHARE = 0.85  # of the rows: a value or two may have been mistyped
# Coarse rounding allows nearly anything, so the misses must also be small beside the column's own SD.
_MOST_MISS_OF_A_SUMMARY = 0.5
_MOST_MISS_OF_A_COPY = 0.03


@dataclass(frozen=True)
class Summary:
    """How a column was calculated, row by row, from others."""

    kind: SummaryKind
    sources: tuple[int, ...]  # the indices of those columns


def rounding_step(values: Floats) -> float:
    """The last digit to which a column was written: 0.01 for 1.25 and 3.5, and 1 for whole numbers."""
    known = values[np.isfinite(values)][:_ROWS_TO_JUDGE]
    for decimals in range(_MOST_DECIMALS):
        if (np.abs(known - known.round(decimals)) <= 1e-12 * np.abs(known)).all():
            return 10.0**-decimals
    return 10.0**-_MOST_DECIMALS


def is_counter(values: Floats) -> bool:
    """Whether a column numbers the rows 1, 2, 3 and so on, in any order. It may start at 0, or lack a few."""
    known = values[~np.isnan(values)]
    if len(known) <= _LONGEST_LIST_OF_LEVELS or (known % 1 != 0).any() or not 0 <= known.min() <= 2:
        return False
    nearly_complete = len(known) >= _LEAST_SHARE_OF_A_COUNT * known.max()
    return bool(nearly_complete and len(np.unique(known)) == len(known))


def is_copy(values: Floats, source: Floats) -> bool:
    """Whether a column is another one again, perhaps coded or in other units: a straight line, but for rounding."""
    both = np.flatnonzero(~np.isnan(values + source))[:_ROWS_TO_JUDGE]
    y = values[both]
    x = source[both]
    if len(both) <= _FEWEST_ROWS or np.ptp(x) == 0 or np.ptp(y) == 0:
        return False
    centred = x - x.mean()
    slope = centred @ y / (centred @ centred)
    misses = y - y.mean() - slope * centred
    if misses.std() > _MOST_MISS_OF_A_COPY * y.std():
        return False
    return bool(np.abs(misses).max() <= rounding_step(y) + abs(slope) * rounding_step(x))


def pair_off(first: Floats, second: Floats) -> bool:
    """Whether two columns' levels go together one to one, as codes and uneven actual levels do. Some must repeat."""
    both = ~np.isnan(first + second)
    pairs = len(np.unique(first[both] + 1j * second[both]))
    return bool(1 < pairs < both.sum()) and len(np.unique(first[both])) == len(np.unique(second[both])) == pairs


def find_summaries(columns: Sequence[Floats]) -> dict[int, Summary]:
    """Finds the columns that are the mean, sum, SD, SE, variance, CV or S/N ratio of two or more others.

    Args:
        columns: The numeric columns, in the table's order.

    Returns:
        How each such column was calculated, by its index. None of them is among the sources of another.
    """
    if not 3 <= len(columns) <= MOST_COMPARED_COLUMNS:
        return {}
    table = np.array([column[:_ROWS_TO_JUDGE] for column in columns], float)
    steps = np.array([rounding_step(column) for column in table])
    found: dict[int, Summary] = {}
    sources: set[int] = set()
    with np.errstate(all="ignore"):
        matches = [match for group in _groups(table) for match in _summaries_of(group, table, steps)]
    # Means come first, since a mean can pass for one more of its own replicates.
    matches.sort(key=lambda match: (match[1].kind != "mean", -len(match[1].sources)))
    for index, summary in matches:
        if index not in found and index not in sources and not found.keys() & set(summary.sources):
            found[index] = summary
            sources.update(summary.sources)
    return found


def _groups(table: Floats) -> list[tuple[int, ...]]:
    """The sets of columns that may have been summarized: those side by side, and then those with like values."""
    count = len(table)
    groups = []
    for size in range(2, min(_MOST_REPLICATES, count - 1) + 1):
        groups += [tuple(range(first, first + size)) for first in range(count - size + 1)]
    if count <= _MOST_COLUMNS_TO_PAIR:
        for index, column in enumerate(table):
            distances = np.nan_to_num(_mean_of_known(np.abs(table - column)), nan=np.inf)
            nearest = [other for other in np.argsort(distances).tolist() if other != index][:_NEIGHBOURS]
            for size in range(1, len(nearest) + 1):
                groups += [tuple(sorted((index, *others))) for others in combinations(nearest, size)]
    return list(dict.fromkeys(groups))


def _summaries_of(group: tuple[int, ...], table: Floats, steps: Floats) -> Iterator[tuple[int, Summary]]:
    """The other columns that hold a summary of this group."""
    kinds, values, slack = zip(*_statistics(table[list(group)], steps[list(group)].max()), strict=True)
    misses = np.abs(table - np.array(values)[:, None])  # (statistics, columns, rows)
    allowed = np.array(slack)[:, None] + 0.51 * steps[:, None]
    for statistic, index in np.argwhere(_agree(misses, allowed, table)).tolist():
        if index not in group:
            yield index, Summary(kinds[statistic], group)


def _statistics(members: Floats, step: float) -> Iterator[tuple[SummaryKind, Floats, Floats]]:
    """Each statistic of the members, row by row, and how far their rounding can have moved it."""
    count = (~np.isnan(members)).sum(axis=0)
    mean = _mean_of_known(members.T)
    slack = np.full(len(mean), step / 2)
    yield "mean", mean, slack
    yield "sum", mean * count, slack * count
    squares = np.nansum((members - mean) ** 2, axis=0)
    for divisor in (count - 1, count):  # spreadsheets offer both
        sd = np.sqrt(squares / divisor)
        sd_slack = slack * np.sqrt(count / divisor)
        yield "sd", sd, sd_slack
        yield "se", sd / np.sqrt(count), sd_slack / np.sqrt(count)
        yield "variance", sd**2, sd_slack * (2 * sd + sd_slack)
        for whole in (1, 100):
            yield "cv", whole * sd / mean, whole * sd_slack / np.abs(mean)
    decibel_slack = 10 * step / np.abs(mean)
    yield "signal-to-noise", -10 * np.log10(_mean_of_known(members.T**-2.0)), decibel_slack  # larger is better
    yield "signal-to-noise", -10 * np.log10(_mean_of_known(members.T**2)), decibel_slack  # smaller is better
    sd = np.sqrt(squares / (count - 1))
    yield "signal-to-noise", 20 * np.log10(mean / sd), 10 * step / sd  # nominal is best


def _agree(misses: Floats, allowed: Floats, table: Floats) -> Bools:
    """Which statistics, by which columns, miss by no more than rounding."""
    compared = np.isfinite(misses).sum(axis=-1)
    close = misses <= allowed
    agreeing = close.sum(axis=-1)
    agree = agreeing >= np.maximum(_FEWEST_ROWS, _LEAST_AGREEING_SHARE * compared)
    if not agree.any():
        return agree
    variance = _mean_of_known((table - _mean_of_known(table)[:, None]) ** 2)
    mean_square = np.where(close, misses**2, 0).sum(axis=-1) / agreeing
    varies = np.fmax.reduce(table, axis=1) > np.fmin.reduce(table, axis=1)
    return agree & varies & (mean_square < _MOST_MISS_OF_A_SUMMARY**2 * variance)


def _mean_of_known(values: Floats) -> Floats:
    """The mean along the last axis. Unlike `nanmean`, it gives NaN for nothing without a warning."""
    return np.nansum(values, axis=-1) / (~np.isnan(values)).sum(axis=-1)
