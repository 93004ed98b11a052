"""Settings that are written once, above their replicates, as in merged cells."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np
import pandas as pd

from extractml.arrays import Bools, Ints
from extractml.tables.files.grid import Block, text_of
from extractml.tables.layout.data_rows import filled_cells
from extractml.tables.layout.table import RawTable
from extractml.tables.syntax.grammar import is_number

_Table = TypeVar("_Table", bound=RawTable)
_LEAST_REGULAR_SHARE = 0.7  # of the stretches that are equally long; a centre point may have more replicates
_LEAST_FULL_SHARE = 0.8  # of the first column with a value for each replicate; a few may have been lost
_MOST_DISTINCT_SHARE = 0.6  # of a factor's written values; a measurement hardly repeats


@dataclass(frozen=True)
class _FilledBlock(Block):
    written: Block
    sources: dict[int, Ints]  # by a column's place, the row from which each row takes its cell

    @cached_property
    def as_typed(self) -> pd.DataFrame:
        return _taken(self.written.as_typed, self.sources)


def filled_down(table: _Table) -> _Table:
    """Repeats the cells of the leading columns in the gaps below them, where those gaps are regular."""
    sources: dict[int, Ints] = {}
    for order, place in enumerate(table.columns):
        filled = filled_cells(table.block.cells[place])[table.positions]
        if filled.all() and order == 0:  # it may number the rows
            continue
        if sources and filled.mean() >= _LEAST_FULL_SHARE:
            block = _FilledBlock(_taken(table.block.cells, sources), table.block, sources)
            return replace(table, block=block)
        if not _has_regular_gaps(filled):
            break
        if order == 0 or _holds_levels(table.entries(place)[filled]):
            source = np.arange(len(table.block.cells))
            source[table.positions] = table.positions[filled][filled.cumsum() - 1]
            sources[place] = source
    return table


def _has_regular_gaps(filled: Bools) -> bool:
    """Whether a column is filled in the first of every so many rows."""
    if filled.sum() < 2 or not filled[0] or filled.all():
        return False
    lengths = np.diff(np.flatnonzero(filled), append=len(filled))
    usual = np.bincount(lengths).argmax()
    return bool(usual > 1 and (lengths == usual).mean() >= _LEAST_REGULAR_SHARE)


def _holds_levels(entries: np.ndarray) -> bool:
    """Whether cells are labels, repeat, or number the runs. A measurement that is written once was made only once."""
    texts = [text_of(entry) for entry in entries]
    counts_runs = set(texts) == {str(number + 1) for number in range(len(texts))}
    return counts_runs or not any(map(is_number, texts)) or len(set(texts)) <= _MOST_DISTINCT_SHARE * len(texts)


def _taken(cells: pd.DataFrame, sources: dict[int, Ints]) -> pd.DataFrame:
    taken = cells.copy()
    for place, source in sources.items():
        taken[place] = cells[place].iloc[source].set_axis(cells.index)
    return taken
