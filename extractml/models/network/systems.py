"""Ways to the same damped step, (JᵀJ + c·I)⁻¹·(Jᵀr − s). A system is set up once an epoch, and solved for each c."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.models.network.jacobian import Jacobian, outer_products
from extractml.models.network.linear_algebra import diagonal, safe_damping, solve, solve_many

# The Jacobian is written out this many rows at a time, so that memory does not grow with the table.
ROWS_AT_ONCE = 2048


@dataclass(frozen=True)
class Gradient:
    """The right-hand side of a step."""

    jacobian: Jacobian
    residuals: Floats  # r: (networks, rows)
    shrinkage: Floats | None = None  # s: (networks, weights), the pull of a prior

    @cached_property
    def total(self) -> Floats:
        """Jᵀr − s, which is minus half the objective's gradient."""
        pull = self.jacobian.transposed_times(self.residuals)
        return pull if self.shrinkage is None else pull - self.shrinkage

    @cached_property
    def shrinkage_in_rows(self) -> Floats:
        assert self.shrinkage is not None
        return self.jacobian.times(self.shrinkage)


class DampedSystem(Protocol):
    def step(self, networks: Ints | slice, pull: Gradient, damping: Floats) -> Floats:
        """(networks, weights), for some of the networks, each with its damping."""

    def effective_weights(self, decay: Floats) -> Floats:
        """γ = tr JᵀJ·(JᵀJ + decay·I)⁻¹ for all of them."""


class _Square:
    def __init__(self, matrix: Floats, many: bool) -> None:
        """`matrix` is JᵀJ or JJᵀ, which have the same eigenvalues but for zeros."""
        self.matrix, self.trace = matrix, diagonal(matrix).sum(axis=1)
        self.solve = solve_many if many else solve

    def effective_weights(self, decay: Floats) -> Floats:
        decay, size = safe_damping(decay, self.trace), self.matrix.shape[1]
        return size - decay * diagonal(np.linalg.inv(self.matrix + decay[:, None, None] * np.eye(size))).sum(axis=1)


class WeightSystem(_Square):
    """The plain normal equations, weights × weights."""

    def __init__(self, jacobian: Jacobian, many: bool = False) -> None:
        def part(rows: slice) -> Floats:
            block = outer_products([d[..., rows] for d in jacobian.deltas], [f[..., rows] for f in jacobian.feeds])
            return block @ block.mT

        matrix = part(slice(ROWS_AT_ONCE))
        for start in range(ROWS_AT_ONCE, jacobian.feeds[0].shape[2], ROWS_AT_ONCE):
            matrix += part(slice(start, start + ROWS_AT_ONCE))
        super().__init__(matrix, many)

    def step(self, networks: Ints | slice, pull: Gradient, damping: Floats) -> Floats:
        return self.solve(self.matrix[networks], safe_damping(damping, self.trace[networks]), pull.total[networks])


class RowSystem(_Square):
    """For fewer rows than weights: the step is Jᵀ·(JJᵀ + c·I)⁻¹·(r + J·s/c) − s/c.

    J is never written out, since JJᵀ = ∑ over layers of (δᵀδ) ∘ (feedᵀfeed).
    """

    def __init__(self, jacobian: Jacobian, many: bool = False) -> None:
        matrix, *others = map(_row_products, jacobian.deltas, jacobian.feeds)
        for other in others:
            matrix += other
        super().__init__(matrix, many)

    def step(self, networks: Ints | slice, pull: Gradient, damping: Floats) -> Floats:
        damping, right = safe_damping(damping, self.trace[networks]), pull.residuals[networks]
        if pull.shrinkage is not None:
            right = right + pull.shrinkage_in_rows[networks] / damping[:, None]
        step = pull.jacobian.take(networks).transposed_times(self.solve(self.matrix[networks], damping, right))
        return step if pull.shrinkage is None else step - pull.shrinkage[networks] / damping[:, None]


def _row_products(delta: Floats, feed: Floats) -> Floats:
    # With a copy for one factor numpy calls BLAS's general product, which at these sizes beats the symmetric one.
    if delta.shape[1] == 1:
        return (feed * delta).mT @ (feed * delta)
    products = delta.mT @ delta.copy()
    products *= feed.mT @ feed.copy()
    return products
