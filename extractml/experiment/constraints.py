"""Linear constraints on the factors, as designs and searches both read them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from extractml.arrays import Floats
from extractml.config.optimize import Constraint


@dataclass(frozen=True)
class LinearConstraint:
    """lowest ≤ weights·x ≤ highest, in actual units. An open side is infinite."""

    weights: Floats  # one per factor
    lowest: float
    highest: float
    is_equality: bool = False  # it was written with `equals`

    @classmethod
    def of(cls, spec: Constraint, factor_names: Sequence[str]) -> "LinearConstraint":
        """Turns a config's constraint into numbers, with the weights in the order of `factor_names`."""
        weights = np.array([spec.terms.get(name, 0.0) for name in factor_names])
        if spec.equals is not None:
            return cls.equality(weights, spec.equals)
        lowest = -np.inf if spec.at_least is None else spec.at_least
        highest = np.inf if spec.at_most is None else spec.at_most
        return cls(weights, lowest, highest)

    @classmethod
    def equality(cls, weights: Floats, total: float) -> "LinearConstraint":
        """weights·x = total."""
        return cls(weights, total, total, is_equality=True)
