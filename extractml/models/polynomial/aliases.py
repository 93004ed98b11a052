"""Says which terms a design cannot tell apart."""

import numpy as np

from extractml.errors import listing
from extractml.experiment.terms import term_name
from extractml.models.polynomial.regression import ALIASED, Regression, Solution


def describe_aliases(regression: Regression, solution: Solution) -> str:
    """Names each term that is a combination of the terms before it, with those terms."""
    names = ["block"] * solution.matrix.shape[1]
    for term, span in solution.spans.items():
        names[span] = [term_name(term, regression.names)] * solution.width(term)
    first_block = max(span.stop for span in solution.spans.values())
    kept: list[int] = []
    basis = solution.matrix[:, :0]
    partners: dict[str, list[str]] = {}
    for index in np.roll(np.arange(len(names)), -first_block).tolist():
        column = solution.matrix[:, index]
        rest = column - basis @ (column @ basis)
        rest -= basis @ (rest @ basis)
        if np.linalg.norm(rest) > 10 * ALIASED * max(float(np.linalg.norm(column)), 1):
            kept.append(index)
            basis = np.column_stack([basis, rest / np.linalg.norm(rest)])
        elif names[index] not in partners:
            weights = np.linalg.lstsq(solution.matrix[:, kept], column)[0] if len(partners) < 30 else np.zeros(0)
            partners[names[index]] = list(
                dict.fromkeys(names[kept[at]] for at in np.flatnonzero(np.abs(weights) > 1e-4))
            )
    described = (f"{name} (with {listing(others, 3)})" if others else name for name, others in partners.items())
    return (
        f"The runs determine only {solution.rank} of this model's {len(names)} coefficients. "
        f"Aliased terms: {listing(described, 30)}. Choose a lower `order`, list the `terms`, or add runs."
    )
