"""The batches that our run sheets name, so that a shift between them is allowed for with no change to the config.

An adaptive study numbers its batches. Any other table may have a `batch` column with a meaning of its own, so there
only labels such as `follow-up 1` count, and all other rows are the first batch.
"""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from extractml.arrays import Ints
from extractml.config.study import Config
from extractml.tables.column_roles import FOLLOW_UP
from extractml.tables.layout.header_names import key_of
from extractml.tables.sheet import Sheet
from extractml.tables.study.column_names import wanted_names

WHY_BATCHES = "it lets every model allow for a shift between these runs and the earlier ones."

_HEADER = "batch"
_SPARE_HEADER = "run batch"  # where the config reads a column `batch` for something else
_FIRST = "1"
_NO_HEADER = re.compile(r"(?i)column \d+|unnamed.*")  # rows may be pasted without their new header


def batch_header(config: Config) -> str:
    """The header under which a run sheet says to which block or batch a row belongs."""
    spec = config.dataset
    names = wanted_names(config)
    if spec:
        if spec.block:
            return spec.block
        names += [spec.whole_plot or "", *(spec.average_by or ())]
        if isinstance(spec.group, tuple):
            names += spec.group
    if _HEADER in map(key_of, names):
        return _SPARE_HEADER
    return _HEADER


def new_labels(config: Config, taken: tuple[str, ...], count: int) -> list[int] | list[str]:
    """Labels for more batches, which go on from those that the table has."""
    is_numbered = config.is_adaptive or bool(config.dataset and config.dataset.block)
    if is_numbered and all(label.isdecimal() for label in taken):
        last = max(map(int, taken), default=1)
        return list(range(last + 1, last + 1 + count))
    last = max((int(label.split()[1]) for label in taken if FOLLOW_UP.fullmatch(label)), default=0)
    return [f"follow-up {number}" for number in range(last + 1, last + 1 + count)]


def batch_labels(table: Sheet, config: Config) -> NDArray[np.str_] | None:
    """Each row's batch, or None if the table names none."""
    wanted = key_of(batch_header(config))
    batches = None  # made only on demand: in a long table, that takes a while
    for place, header in table.columns.items():
        has_our_header = key_of(header.text) == wanted
        if not has_our_header and not _NO_HEADER.fullmatch(header.text):
            continue
        if config.is_adaptive and has_our_header:
            labels = table.labels(header.text)
            named = labels != ""
        elif not table.holds_only_numbers(place):
            labels = np.array([str(entry).strip().casefold() for entry in table.entries(place)])
            named = np.array([bool(FOLLOW_UP.fullmatch(label)) for label in labels.tolist()], bool)
        else:
            continue
        if named.any():
            batches = np.where(named, labels, _FIRST if batches is None else batches)
    return batches


def number_batches(table: Sheet, config: Config) -> tuple[Ints, tuple[str, ...]]:
    """Numbers and names the batches. A lone one counts as none, as do batches of one row, whose shifts are noise."""
    labels = batch_labels(table, config)
    if labels is not None:
        batches, names = pd.factorize(labels)
        if 1 < len(names) < len(labels):
            return batches, tuple(names.tolist())
    return np.zeros(len(table.rows), int), ()
