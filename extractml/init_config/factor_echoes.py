"""Finds the columns that only restate the factors: coded copies, products, point types, and labels of settings."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from extractml.arrays import Floats
from extractml.init_config.columns import ReadColumn
from extractml.init_config.dependence import determines
from extractml.init_config.design_evidence import imbalance
from extractml.init_config.grounds import Grounds, Guess
from extractml.tables.derived_columns import MOST_COMPARED_COLUMNS, is_copy, pair_off
from extractml.tables.layout.header_names import key_of
from extractml.tables.syntax.level_words import FARTHEST_CODE

_FEWEST_PLOTS = 4  # 1, 2, 3 are more likely a factor's levels
_MOST_IMBALANCE = 0.5  # of a column that others may be derived from
_MOST_LEVELS = 7  # likewise
_MOST_SOURCES = 12  # whose pairs are tried
_ROWS_TO_SCREEN = 200
_LEAST_CORRELATION = 0.999  # between a column and its formula, before the rounding is looked at
_POINT_TYPES = 3  # centre, axial or edge, and corner


def find_echoes(candidates: Sequence[ReadColumn], certain: Sequence[ReadColumn]) -> list[Guess]:
    """The guesses for those candidates that follow from others. The `certain` ones are factors, and get none."""
    if len(candidates) > MOST_COMPARED_COLUMNS:
        return []
    guesses = []
    left = list(candidates)
    for find in (_twin, _label, _formula_among_candidates, _point_type):
        for column in sorted(left, key=lambda each: _precedence(each, certain, candidates), reverse=True):
            guess = None if column in certain else find(column, [other for other in left if other is not column])
            if guess:
                guesses.append(guess)
                left.remove(column)
    return guesses


def _precedence(column: ReadColumn, certain: Sequence[ReadColumn], candidates: Sequence[ReadColumn]) -> tuple[int, ...]:
    """Of columns that say the same, the first is kept: named, in actual units, and from the left."""
    is_signs = column.categorical and column.header.tag is not None
    return column not in certain, _is_coded(column) or is_signs, column.is_numbering, candidates.index(column)


def _is_coded(column: ReadColumn) -> bool:
    return bool(column.known.min() < 0 < column.known.max() <= FARTHEST_CODE)


def _twin(column: ReadColumn, others: Sequence[ReadColumn]) -> Guess | None:
    for other in others:
        same_rows = np.array_equal(np.isnan(column.values), np.isnan(other.values))
        if same_rows and column.levels == other.levels and pair_off(column.values, other.values):
            return Guess(column, "ignored", Grounds.TWIN, (other.name,))
    return None


def _regular(columns: Sequence[ReadColumn]) -> list[ReadColumn]:
    """The columns that are plainly laid out as factors."""
    return [column for column in columns if column.levels <= _MOST_LEVELS and imbalance(column) <= _MOST_IMBALANCE]


def _label(column: ReadColumn, others: Sequence[ReadColumn]) -> Guess | None:
    """A column that names each setting, or numbers the whole plots, holds some factors fixed."""
    if column.levels < _FEWEST_PLOTS or column.named_as_setting or not (column.is_numbering or column.categorical):
        return None
    factors = [other for other in _regular(others) if other.levels < column.levels]
    fixed = [other for other in factors if determines([column], other)]
    if len(fixed) > 1 and len(fixed) == len(factors):
        return Guess(column, "ignored", Grounds.SETTING_LABEL)
    names_samples = column.categorical and column.levels > _MOST_LEVELS
    if names_samples and any(other.categorical and determines([column], other) for other in others):
        return Guess(column, "ignored", Grounds.BOOKKEEPING)
    if fixed and len(fixed) < len(factors) and column.is_numbering:
        return Guess(column, "whole plot", Grounds.HOLDS_FACTORS, tuple(other.name for other in fixed))
    return None


def _formula_among_candidates(column: ReadColumn, others: Sequence[ReadColumn]) -> Guess | None:
    return formula_guess(column, _regular(others))


def formula_guess(column: ReadColumn, factors: Sequence[ReadColumn]) -> Guess | None:
    """The guess for a column that is a factor's square, or the product or ratio of two or three."""
    numeric = [factor for factor in factors if not factor.categorical][:_MOST_SOURCES]
    if column.categorical or not numeric:
        return None
    with np.errstate(all="ignore"):
        formulas = list(_formulas(numeric))
        screened = np.array([column.values[:_ROWS_TO_SCREEN], *(values[:_ROWS_TO_SCREEN] for values, _ in formulas)])
        screened = screened[:, ~np.isnan(screened[0])]
        centred = np.nan_to_num(screened - screened.mean(axis=1, keepdims=True), posinf=0, neginf=0)
        correlations = centred[1:] @ centred[0] / np.linalg.norm(centred[1:], axis=1) / np.linalg.norm(centred[0])
        for at in np.flatnonzero(np.abs(correlations) > _LEAST_CORRELATION):
            values, sources = formulas[at]
            if is_copy(column.values, values) and not _may_be_generated(column, sources):
                return Guess(column, "ignored", Grounds.FORMULA, tuple(source.name for source in sources))
    return None


def _formulas(factors: Sequence[ReadColumn]) -> Iterator[tuple[Floats, tuple[ReadColumn, ...]]]:
    centred = {factor: factor.values - (factor.known.min() + factor.known.max()) / 2 for factor in factors}
    for factor in factors:
        yield centred[factor] ** 2, (factor,)
    for one, other in combinations(factors, 2):
        yield centred[one] * centred[other], (one, other)
        if not _is_coded(one) and not _is_coded(other):
            yield one.values * other.values, (one, other)
            yield one.values / other.values, (one, other)
            yield other.values / one.values, (one, other)
    for one, other, third in combinations(factors, 3):
        yield centred[one] * centred[other] * centred[third], (one, other, third)


def _may_be_generated(column: ReadColumn, sources: Sequence[ReadColumn]) -> bool:
    """Whether a product of others is a factor all the same, as in a fractional factorial.

    The numbers cannot tell. It is taken for a mere product only if it is in codes, and has the header of one.
    """
    if len(sources) == 1 or column.levels > 3:
        return False
    corners = (column.known == column.known.min()) | (column.known == column.known.max())
    same_pattern = all(np.array_equal(source.counts, column.counts) for source in sources)
    if not same_pattern and (corners.mean() <= 0.5 or column.levels == 3):
        return False
    if not _is_coded(column):
        return True
    return not _spells_product(column, sources)


def _spells_product(column: ReadColumn, sources: Sequence[ReadColumn]) -> bool:
    """Whether a header is like AB, X1X2, x12 or Time*Temp."""
    if re.search(r"\w ?[*×·] ?\w|\w x \w", column.name) or re.fullmatch(r"[A-H]{2,3}|(?:[Xx]\d){2,3}", column.name):
        return True
    return key_of(column.name) == "".join(key_of(source.name) for source in sources)


def _point_type(column: ReadColumn, others: Sequence[ReadColumn]) -> Guess | None:
    """A column that only tells how many factors are away from their centre."""
    factors = [other for other in _regular(others) if not other.categorical and other.levels > 2]
    if column.levels > _POINT_TYPES or len(factors) < 2:
        return None
    moved = np.sum([factor.values != np.median(factor.known) for factor in factors], axis=0)
    if (moved == 0).any() and determines([ReadColumn(column.header, moved.astype(float))], column):
        return Guess(column, "ignored", Grounds.POINT_TYPE)
    return None
