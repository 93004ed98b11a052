"""Says which terms a design cannot tell apart."""

from difflib import get_close_matches

import numpy as np

from extractml.errors import listing, rows_named
from extractml.experiment.data import Data
from extractml.experiment.terms import term_name
from extractml.models.polynomial.regression import Regression, Solution
from extractml.stats.least_squares import ALIASED, least_squares

# A message stays readable with this many aliased terms, and this many partners for each.
_MOST_TERMS = 30
_MOST_PARTNERS = 3
# A column with less weight than this in a combination is there only by rounding.
_LEAST_WEIGHT = 1e-4
# Levels whose names are this alike, such as `water` and `watr`, may be one level with a typing error.
_LEAST_LIKENESS = 0.8


def describe_aliases(regression: Regression, solution: Solution) -> str:
    """Names each term that is a combination of the terms before it, with those terms."""
    names = _column_names(regression, solution)
    described = []
    for name, partners in _partners(solution, names).items():
        if partners:
            described.append(f"{name} (with {listing(partners, _MOST_PARTNERS)})")
        else:
            described.append(name)
    advice = _near_duplicate_level(regression.data) or "Choose a lower `order`, list the `terms`, or add runs."
    return (
        f"The runs determine only {solution.rank} of this model's {len(names)} coefficients. "
        f"Aliased terms: {listing(described, _MOST_TERMS)}. {advice}"
    )


def _near_duplicate_level(data: Data) -> str | None:
    """Names a rare level that is spelled almost as a commoner one, if there is any."""
    for factor, column in zip(data.factors, data.x.T, strict=True):
        if not factor.categorical:
            continue
        counts = np.bincount(column.astype(int), minlength=len(factor.levels))
        rarest = np.where(counts > 0, counts, len(column)).argmin()
        commoner = {name.casefold(): name for name, n in zip(factor.levels, counts, strict=True) if n > counts[rarest]}
        alike = get_close_matches(factor.levels[rarest].casefold(), commoner, n=1, cutoff=_LEAST_LIKENESS)
        if alike:
            return (
                f"{factor.name} is '{factor.levels[rarest]}' only in {rows_named(data.rows[column == rarest])}. "
                f"If that is a slip for '{commoner[alike[0]]}', mend it; otherwise choose a lower `order`."
            )
    return None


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
                weights = least_squares(solution.matrix[:, kept], column).coefficients
                involved = [names[kept[position]] for position in np.flatnonzero(np.abs(weights) > _LEAST_WEIGHT)]
            partners[names[index]] = list(dict.fromkeys(involved))
    return partners
