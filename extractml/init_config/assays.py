"""Finds the columns that are repeated assays of one response."""

import re
from collections.abc import Sequence

import numpy as np

from extractml.arrays import Floats
from extractml.init_config.columns import ReadColumn
from extractml.init_config.grounds import Grounds, Guess
from extractml.tables.column_roles import NUMBERED_REPLICATE_WORDS
from extractml.tables.derived_columns import MOST_COMPARED_COLUMNS
from extractml.tables.layout.header_names import Header

_ASSAY_ENDING = re.compile(rf"(?i)[ _.(-]*(?<![a-z])(?:{NUMBERED_REPLICATE_WORDS})[ ._#-]*\d\d?\)?")
_NUMBER_ENDING = re.compile(r"(?:(?:^|[ _.-]+)(?:[Rr]?\d|I{1,3}|IV|V|[a-eA-E])|(?<=[^\W\d])\d)$")
# Assays of one response scatter little against the values themselves, and against the differences between rows.
_MOST_SCATTER_OF_MEAN = 0.15
_MOST_SCATTER_OF_SPREAD = 0.4
_MOST_SCATTER_IF_UNNAMED = 0.2
_MOST_SCATTER_IF_LEVEL = 1.0
_MOST_OFFSET = 3  # in standard errors: no assay runs higher than another throughout
_FEWEST_UNNAMED = 3  # two like columns under different names may well be two methods


def shared_stem(header: Header) -> str:
    """What the assays of one response share: the header without its number."""
    if _ASSAY_ENDING.search(header.stem):
        return _ASSAY_ENDING.sub("", header.stem)
    return _NUMBER_ENDING.sub("", header.stem)


def find_assays(measured: Sequence[ReadColumn]) -> list[list[ReadColumn]]:
    """The sets of columns that share a numbered header and agree, or that agree closely under any headers."""
    by_stem: dict[tuple[str, str | None], list[ReadColumn]] = {}
    for column in measured:
        by_stem.setdefault((shared_stem(column.header), column.unit), []).append(column)
    found = [members for members in by_stem.values() if len(members) > 1 and _agree_as_named(members)]
    if len(measured) > MOST_COMPARED_COLUMNS:
        return found

    left = [column for column in measured if not any(column in members for members in found)]
    while left:
        first = left.pop(0)
        members = [first, *(other for other in left if _agree_unnamed(first, other))]
        if len(members) >= _FEWEST_UNNAMED:
            found.append(members)
            left = [column for column in left if column not in members]
    return found


def as_assays(members: Sequence[ReadColumn]) -> list[Guess]:
    """The guesses that make these columns one response."""
    names = tuple(column.name for column in members)
    return [Guess(column, "response", Grounds.ASSAY, names) for column in members]


def share_a_level(members: Sequence[ReadColumn]) -> bool:
    """Whether columns have one unit, and none runs higher than the others by more than their scatter explains."""
    y = _complete(members)
    if y.shape[1] < 2 or len({column.unit for column in members}) > 1:
        return False
    deviations = y - y.mean(axis=0)
    errors = deviations.std(axis=1, ddof=1) / np.sqrt(y.shape[1])
    return bool((np.abs(deviations.mean(axis=1)) <= _MOST_OFFSET * errors).all())


def scatter_little(members: Sequence[ReadColumn], most_of_spread: float = _MOST_SCATTER_OF_SPREAD) -> bool:
    """Whether columns differ within a row as little as assays do."""
    y = _complete(members)
    if not y.size:
        return False
    scatter = y.std(axis=0, ddof=1).mean()
    return bool(scatter < min(most_of_spread * y.mean(axis=0).std(), _MOST_SCATTER_OF_MEAN * np.abs(y).mean()))


def _complete(members: Sequence[ReadColumn]) -> Floats:
    y = np.array([column.values for column in members])
    return y[:, ~np.isnan(y).any(axis=0)]


def _agree_as_named(members: Sequence[ReadColumn]) -> bool:
    """`TPC rep 1` and `TPC rep 2` are assays. `Peak 1` and `Peak 2` are only if their numbers say so."""
    if all(_ASSAY_ENDING.search(column.header.stem) for column in members):
        return True
    return share_a_level(members) and scatter_little(members, _MOST_SCATTER_IF_LEVEL)


def _agree_unnamed(one: ReadColumn, other: ReadColumn) -> bool:
    if one.named_as_outcome and other.named_as_outcome and shared_stem(one.header) != shared_stem(other.header):
        return False  # such as DPPH and ABTS
    return scatter_little([one, other], _MOST_SCATTER_IF_UNNAMED) and share_a_level([one, other])
