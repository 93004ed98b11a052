"""Says which terms a design cannot tell apart."""

import numpy as np

from extractml.errors import listing
from extractml.experiment.terms import term_name
from extractml.models.polynomial.regression import Regression, Solution
from extractml.stats.least_squares import ALIASED, least_squares_coefficients

# A message stays readable with this many aliased terms, and this many partners for each.
_MOST_TERMS = 30
_MOST_PARTNERS = 3
# A column with less weight than this in a combination is there only by rounding.
_LEAST_WEIGHT = 1e-4


def describe_aliases(regression: Regression, solution: Solution) -> str:
    """Names each term that is a combination of the terms before it, with those terms."""
    names = _column_names(regression, solution)
    described = []
    for name, partners in _partners(solution, names).items():
        if partners:
            described.append(f"{name} (with {listing(partners, _MOST_PARTNERS)})")
        else:
            described.append(name)
    return (
        f"The runs determine only {solution.rank} of this model's {len(names)} coefficients. "
        f"Aliased terms: {listing(described, _MOST_TERMS)}. Choose a lower `order`, list the `terms`, or add runs."
    )


def _column_names(regression: Regression, solution: Solution) -> list[str]:
    """The term that each column of the model matrix belongs to."""
    names = ["block"] * solution.matrix.shape[1]
    for term, span in solution.spans.items():
        names[span] = [term_name(term, regression.names)] * solution.width(term)
    return names


def _partners(solution: Solution, names: list[str]) -> dict[str, list[str]]:
    """Finds, by Gram-Schmidt, each aliased term and the terms that it is a combination of."""
    kept: list[int] = []
    basis = solution.matrix[:, :0]
    partners: dict[str, list[str]] = {}
    # The blocks go first, so that a term is blamed and never a block.
    blocks_first = np.roll(np.arange(len(names)), -solution.first_block_column)
    for index in blocks_first.tolist():
        column = solution.matrix[:, index]
        remainder = column - basis @ (column @ basis)
        remainder -= basis @ (remainder @ basis)  # a second pass removes the rounding of the first
        length = np.linalg.norm(remainder)
        if length > 10 * ALIASED * max(float(np.linalg.norm(column)), 1):
            kept.append(index)
            basis = np.column_stack([basis, remainder / length])
        elif names[index] not in partners:
            involved = []
            if len(partners) < _MOST_TERMS:  # the rest are only counted
                weights = least_squares_coefficients(solution.matrix[:, kept], column)
                involved = [names[kept[position]] for position in np.flatnonzero(np.abs(weights) > _LEAST_WEIGHT)]
            partners[names[index]] = list(dict.fromkeys(involved))
    return partners
