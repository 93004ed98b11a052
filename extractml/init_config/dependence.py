"""How far one column follows from others."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.init_config.columns import ReadColumn
from extractml.tables.study.replicate_groups import number_rows

_MOST_LABELS = 30  # further ones share an indicator, so that a long table stays quick


def settings_of_columns(columns: Sequence[ReadColumn]) -> Ints:
    """Numbers the distinct combinations of these columns' values from 0. A missing value counts as one more."""
    values = [np.nan_to_num(column.values, nan=np.inf) for column in columns]
    return number_rows(values, len(values[0]))


def determines(columns: Sequence[ReadColumn], other: ReadColumn) -> bool:
    """Whether rows that agree in these columns always agree in the other."""
    return bool(settings_of_columns([*columns, other]).max() == settings_of_columns(columns).max())


def main_effects(columns: Sequence[ReadColumn], squares: bool = True) -> Floats:
    """The centred terms of each column alone: an indicator for each label, or the number and its square."""
    terms = []
    for column in columns:
        if column.categorical:
            terms += [column.values == label for label in np.unique(column.known)[:_MOST_LABELS]]
            continue
        coded = np.nan_to_num((column.values - column.known.mean()) / (np.ptp(column.known) or 1))
        terms.append(coded)
        if squares and column.levels > 2:
            terms.append(coded**2)
    matrix = np.column_stack(terms).astype(float)
    return matrix - matrix.mean(axis=0)


def polynomials(columns: Sequence[ReadColumn]) -> list[Floats]:
    """The terms of the linear model, of that with squares, of that with interactions, and of the quadratic."""
    each = [main_effects([column], squares=False) for column in columns]
    products = [one[:, [at]] * other for one, other in combinations(each, 2) for at in range(one.shape[1])]
    curved = main_effects(columns)
    return [np.hstack(each), curved, np.hstack([*each, *products]), np.hstack([curved, *products])]


def residuals(values: Floats, terms: Floats) -> tuple[Floats, int]:
    """What least squares on a constant and the terms leaves of the values, and its degrees of freedom."""
    matrix = np.column_stack([np.ones(len(terms)), terms])
    coefficients, _, rank, _ = np.linalg.lstsq(matrix, values, rcond=1e-9)
    return values - matrix @ coefficients, len(values) - int(rank)


def explained_share(centred: Floats, terms: Floats) -> float:
    """R² of one or more centred columns on the terms."""
    left, _ = residuals(centred, terms)
    return float(1 - (left**2).sum() / ((centred**2).sum() or 1))
