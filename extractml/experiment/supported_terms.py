"""The richest polynomial, up to the quadratic, that a set of rows can carry. No response enters the choice."""

import math
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress

import numpy as np

from extractml.arrays import Bools, Floats
from extractml.config.models.polynomial import Term
from extractml.experiment.data import Factor
from extractml.experiment.terms import is_square, pair_count, terms_of

# Singular values below this share of the largest are rounding, as of ⅓ to 0.333333: the columns are aliased.
_ALIASED = 1e-7
# A column with less weight than this in an alias is there only by rounding.
_LEAST_WEIGHT = 1e-4
_ROWS_PER_COLUMN = 10
# No squared singular value below this share of their sum puts all of them far above `_ALIASED`.
_PLAINLY_NOT_ALIASED = 1e-11
# Beyond this many coefficients, a fit on every fold takes too long.
MOST_COLUMNS = 2000
_MOST_CELLS = 30_000_000  # of a model matrix, of which a fit holds several copies
# With fewer degrees of freedom for the error, the F test of a main effect misses even large ones. Squares may leave
# one less, as in an L9 with three factors: without them, a peak at the middle level would go unseen.
_ERROR_DF_BESIDE_INTERACTIONS = 3
_ERROR_DF_BESIDE_SQUARES = 2


def supported_terms(
    factors: Sequence[Factor],
    blend: Collection[int],
    curved: Collection[int],
    columns: Callable[[Sequence[Term]], list[Floats]],
    block_contrasts: Floats,
    testable: bool = True,
) -> tuple[Term, ...]:
    """Chooses the terms of the default response surface.

    It is the whole quadratic where that can be estimated. Otherwise it has the main effects, the second-order terms
    that are aliased with no other, and the squares, as far as these leave enough runs to test the terms.

    Args:
        factors: The study's factors.
        blend: The factors that add up to a constant.
        curved: The factors that have enough levels for a square.
        columns: Gives each term's columns of the model matrix.
        block_contrasts: The model matrix's columns for the blocks.
        testable: If false, a single degree of freedom for the error is enough.
    """
    linear = terms_of("linear", factors, blend)
    if pair_count(factors) > MOST_COLUMNS:
        return linear
    whole = terms_of("quadratic", factors, blend)
    quadratic = tuple(term for term in whole if not is_square(term) or term[0] in curved)
    factor_df = [max(len(factor.levels) - 1, 1) for factor in factors]
    width = sum(math.prod(factor_df[index] for index in term) for term in quadratic)
    if width > MOST_COLUMNS or width * len(block_contrasts) > _MOST_CELLS:
        return linear

    def aliased(terms: Sequence[Term]) -> tuple[set[Term], int]:
        """The terms that take part in an alias, and the residual degrees of freedom."""
        parts = columns(terms)
        matrix = np.hstack([*parts, block_contrasts])
        # In a large table, a few of the rows usually show that nothing is aliased.
        step = len(matrix) // (_ROWS_PER_COLUMN * matrix.shape[1]) or 1
        in_alias = _aliased_columns(matrix[::step])
        if step > 1 and in_alias.any():
            in_alias = _aliased_columns(matrix)
        owners = [term for term, part in zip(terms, parts, strict=True) for _ in range(part.shape[1])]
        involved = {term for term, is_aliased in zip(owners, in_alias, strict=False) if is_aliased}
        return involved, len(matrix) - matrix.shape[1]

    def leaves_enough(terms: Sequence[Term], error_df: int) -> bool:
        if testable:
            return _can_be_tested(terms, error_df)
        return error_df > 0

    unclear, error_df = aliased(quadratic)
    is_whole_surface = quadratic == whole and (len(curved) > 0 or len(blend) > 0)
    if not unclear and (is_whole_surface or leaves_enough(quadratic, error_df)):
        return quadratic
    clear = {term for term in quadratic if term not in unclear}
    squares = {term for term in quadratic if is_square(term)}
    for added in (clear | squares, squares, clear, clear - squares):
        terms = (*linear, *(term for term in quadratic if term in added and term not in linear))
        involved, error_df = aliased(terms)
        if not involved and leaves_enough(terms, error_df):
            return terms
    return linear


def _can_be_tested(terms: Sequence[Term], error_df: int) -> bool:
    """Whether a model that is no whole response surface leaves enough degrees of freedom for the error."""
    if any(len(set(term)) > 1 for term in terms):
        return error_df >= _ERROR_DF_BESIDE_INTERACTIONS
    return error_df >= _ERROR_DF_BESIDE_SQUARES


def _aliased_columns(matrix: Floats) -> Bools:
    """Marks the columns whose coefficients the rows do not determine: those that reach outside the row space."""
    if len(matrix) > matrix.shape[1]:
        gram = matrix.T @ matrix
        with suppress(np.linalg.LinAlgError):  # a Cholesky factor costs a fraction of the singular values
            np.linalg.cholesky(gram - _PLAINLY_NOT_ALIASED * np.trace(gram) * np.eye(len(gram)))
            return np.zeros(len(gram), bool)
        matrix = np.asarray(np.linalg.qr(matrix, mode="r"))  # it has the same row space, and is far smaller
    _, singular, right = np.linalg.svd(matrix, full_matrices=False)
    row_space = right[singular > _ALIASED * singular[0]]
    return 1 - np.square(row_space).sum(axis=0) > _LEAST_WEIGHT**2
