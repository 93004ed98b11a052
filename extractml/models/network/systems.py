"""Ways to the same damped step, (JᵀJ + c·I)⁻¹·(Jᵀr − s). A system is set up once an epoch, and solved for each c."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from extractml.arrays import Floats, Ints
from extractml.models.network.jacobian import Jacobian, outer_products
from extractml.models.stacked_matrices import damped, diagonal, inverse_traces, safe_damping, solve

# The Jacobian is written out this many rows at a time, so that memory does not grow with the table.
ROWS_AT_ONCE = 2048


@dataclass(frozen=True)
class Gradient:
    """The right-hand side of a step."""

    jacobian: Jacobian
    residuals: Floats  # r: (networks, rows)
    shrinkage: Floats | None = None  # s: (networks, weights), the prior's part of the gradient

    @cached_property
    def total(self) -> Floats:
        """Jᵀr − s, which is minus half the objective's gradient."""
        from_residuals = self.jacobian.transposed_times(self.residuals)
        if self.shrinkage is None:
            return from_residuals
        return from_residuals - self.shrinkage

    @cached_property
    def shrinkage_in_rows(self) -> Floats:
        """J·s: (networks, rows)."""
        assert self.shrinkage is not None
        return self.jacobian.times(self.shrinkage)


class DampedSystem(Protocol):
    """The normal equations of a stack at its present weights."""

    def step(self, networks: Ints | slice, gradient: Gradient, damping: Floats) -> Floats:
        """Solves for the step (networks, weights) of some networks, each with its own damping."""

    def effective_weights(self, decay: Floats) -> Floats:
        """Computes MacKay's γ = tr JᵀJ·(JᵀJ + decay·I)⁻¹ for every network."""


class _DenseSystem:
    """A system that holds JᵀJ or JJᵀ whole. The two have the same eigenvalues but for zeros, and so the same γ."""

    def __init__(self, matrix: Floats) -> None:
        self.matrix = matrix
        self.trace = diagonal(matrix).sum(axis=1)

    def effective_weights(self, decay: Floats) -> Floats:
        """Computes γ = size − decay·tr (matrix + decay·I)⁻¹."""
        decay = safe_damping(decay, self.trace)
        size = self.matrix.shape[1]
        return size - decay * inverse_traces(damped(self.matrix, slice(None), decay))


class WeightSystem(_DenseSystem):
    """The plain normal equations, weights × weights."""

    def __init__(self, jacobian: Jacobian) -> None:
        row_count = jacobian.feeds[0].shape[2]
        matrix = _weight_products(jacobian, slice(ROWS_AT_ONCE))
        for start in range(ROWS_AT_ONCE, row_count, ROWS_AT_ONCE):
            matrix += _weight_products(jacobian, slice(start, start + ROWS_AT_ONCE))
        super().__init__(matrix)

    def step(self, networks: Ints | slice, gradient: Gradient, damping: Floats) -> Floats:
        damping = safe_damping(damping, self.trace[networks])
        return solve(damped(self.matrix, networks, damping), gradient.total[networks])


class RowSystem(_DenseSystem):
    """For fewer rows than weights: the step is Jᵀ·(JJᵀ + c·I)⁻¹·(r + J·s/c) − s/c.

    J is never written out, since JJᵀ = ∑ over layers of (δᵀδ) ∘ (feedᵀfeed).
    """

    def __init__(self, jacobian: Jacobian) -> None:
        matrix, *others = map(_row_products, jacobian.deltas, jacobian.feeds)
        for other in others:
            matrix += other
        super().__init__(matrix)

    def step(self, networks: Ints | slice, gradient: Gradient, damping: Floats) -> Floats:
        damping = safe_damping(damping, self.trace[networks])
        right = gradient.residuals[networks]
        if gradient.shrinkage is not None:
            right = right + gradient.shrinkage_in_rows[networks] / damping[:, None]
        solution = solve(damped(self.matrix, networks, damping), right)
        step = gradient.jacobian.take(networks).transposed_times(solution)
        if gradient.shrinkage is None:
            return step
        return step - gradient.shrinkage[networks] / damping[:, None]


def _weight_products(jacobian: Jacobian, rows: slice) -> Floats:
    """Computes the part of JᵀJ that comes from some rows."""
    deltas = [delta[..., rows] for delta in jacobian.deltas]
    feeds = [feed[..., rows] for feed in jacobian.feeds]
    transposed = outer_products(deltas, feeds)
    return transposed @ transposed.mT


def _row_products(delta: Floats, feed: Floats) -> Floats:
    """Computes the part of JJᵀ that comes from one layer."""
    # With a copy for one factor numpy calls BLAS's general product, which at these sizes beats the symmetric one.
    if delta.shape[1] == 1:
        transposed = feed * delta
        return transposed.mT @ transposed.copy()
    products = delta.mT @ delta.copy()
    products *= feed.mT @ feed.copy()
    return products
