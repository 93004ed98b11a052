"""Finds, by their numbers, the rows that sum up the replicates above them: a mean, an SD and the like."""

from collections.abc import Collection, Sequence

import numpy as np

from extractml.arrays import Bools, Floats, Ints
from extractml.tables.derived_columns import rounding_step

MOST_SUMMARIES = 6  # below one group: a sum, mean, SD, SE, CV and variance
_FEWEST_CELLS = 3  # that must agree; fewer may by chance
_FEWEST_CELLS_IF_NAMED = 2
_COARSEST_ROUNDING = 0.5  # of the replicates' SD: with coarser numbers, a further replicate would agree too


def group_statistics(group: Floats) -> list[float]:
    """The mean of some replicates, then their SD in both forms, SE, variance, CV and sum."""
    mean = group.mean()
    sd = group.std(ddof=1)
    return [mean, sd, group.std(), sd / np.sqrt(len(group)), sd**2, 100 * sd / (mean or np.nan), group.sum()]


def find_group_summaries(marks: Sequence[Bools], columns: Sequence[Floats], named: Collection[int]) -> list[int]:
    """Finds the rows that close each group of replicates, or the whole table, with its statistics.

    Args:
        marks: For each label in the table, the rows that bear it.
        columns: The table's columns of numbers.
        named: The positions of rows whose label is a known word for a statistic.

    Returns:
        The positions of those rows. There are none unless every group has the same ones.
    """
    for marked in marks:
        firsts = np.flatnonzero(marked & ~np.roll(marked, 1))
        if not len(firsts):
            continue
        size = len(marked) - firsts[-1]  # as many summaries close each group as close the table
        starts = np.append(0, firsts[:-1] + size)
        if size > MOST_SUMMARIES or (firsts - starts < 2).any():
            continue
        groups = [slice(start, end) for start, end in zip(starts, firsts, strict=True)]
        rows = [firsts + offset for offset in range(size)]
        are_named = [all(position in named for position in each) for each in rows]
        # A row such as Maximum goes by its name, below one that the numbers bear out.
        if _sum_up(rows[0], groups, columns, are_named[0]) and all(
            is_named or _sum_up(each, groups, columns, is_named=True)
            for each, is_named in zip(rows[1:], are_named[1:], strict=True)
        ):
            return sorted(np.concatenate(rows).tolist())
    return []


def _sum_up(rows: Ints, groups: list[slice], columns: Sequence[Floats], is_named: bool) -> bool:
    """Whether the rows hold one statistic of their groups, in most of the columns that can show it."""
    agreeing = []
    for column in columns:
        replicates = [column[group][~np.isnan(column[group])] for group in groups]
        written = column[rows]
        if np.isnan(written).any() or min(map(len, replicates)) < 2:
            continue
        scatter = np.mean([each.std(ddof=1) for each in replicates])
        if np.isclose(scatter, 0):  # a setting
            continue
        allowed = 0.51 * (rounding_step(written) + rounding_step(np.concatenate(replicates)))
        misses = np.abs(np.array([group_statistics(each) for each in replicates]).T - written)
        is_telling = is_named or allowed < _COARSEST_ROUNDING * scatter
        agreeing.append((misses <= allowed).all(axis=1) & is_telling)
    if not agreeing:
        return False
    count = np.sum(agreeing, axis=0).max()
    fewest = _FEWEST_CELLS_IF_NAMED if is_named else _FEWEST_CELLS
    return bool(count >= len(agreeing) / 2 and count * len(rows) >= fewest)
