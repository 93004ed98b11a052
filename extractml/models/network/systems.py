"""Three ways to the same damped step, (JᵀJ + c·I)⁻¹·Jᵀr. A system is set up once an epoch, and solved for each c."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.models.network.jacobian import Jacobian, outer_products

# The Jacobian is written out this many rows at a time, so that memory does not grow with the table.
ROWS_AT_ONCE = 2048


class System(Protocol):
    def step(self, networks: Ints | slice, residuals: Floats, damping: Floats) -> Floats:
        """(JᵀJ + damping·I)⁻¹·Jᵀr for some of the networks: (networks, weights)."""

    def effective_weights(self, decay: Floats) -> Floats:
        """γ = tr JᵀJ·(JᵀJ + decay·I)⁻¹ for all of them."""


def diagonal(matrices: Floats) -> Floats:
    """A view that can be written to."""
    return np.einsum("...ii->...i", matrices)


def safe_damping(damping: Floats, trace: Floats) -> Floats:
    """Replicates and idle neurons make a system singular, and a damping below its rounding error would not mend it."""
    return np.maximum(damping, 1e-13 * trace)


@dataclass(frozen=True)
class _Square:
    jacobian: Jacobian
    matrix: Floats  # JᵀJ or JJᵀ, which have the same eigenvalues but for zeros

    def _damped(self, networks: Ints | slice, damping: Floats) -> tuple[Floats, Floats]:
        matrix = self.matrix[networks].copy() if isinstance(networks, slice) else self.matrix[networks]
        entries = diagonal(matrix)
        damping = safe_damping(damping, entries.sum(axis=1))
        entries += damping[:, None]
        # It is symmetric, and LAPACK reads the transpose without reordering it.
        return matrix.mT, damping

    def _solve(self, networks: Ints | slice, damping: Floats, right: Floats) -> Floats:
        return np.linalg.solve(self._damped(networks, damping)[0], right[..., None])[..., 0]

    def effective_weights(self, decay: Floats) -> Floats:
        matrix, decay = self._damped(slice(None), decay)
        return matrix.shape[1] - decay * diagonal(np.linalg.inv(matrix)).sum(axis=1)


class WeightSystem(_Square):
    """The plain normal equations, weights × weights."""

    def __init__(self, jacobian: Jacobian) -> None:
        def part(rows: slice) -> Floats:
            block = outer_products([d[..., rows] for d in jacobian.deltas], [f[..., rows] for f in jacobian.feeds])
            return block @ block.mT

        matrix = part(slice(ROWS_AT_ONCE))
        for start in range(ROWS_AT_ONCE, jacobian.feeds[0].shape[2], ROWS_AT_ONCE):
            matrix += part(slice(start, start + ROWS_AT_ONCE))
        super().__init__(jacobian, matrix)

    def step(self, networks: Ints | slice, residuals: Floats, damping: Floats) -> Floats:
        return self._solve(networks, damping, self.jacobian.take(networks).transposed_times(residuals))


class RowSystem(_Square):
    """For fewer rows than weights: the step is Jᵀ·(JJᵀ + c·I)⁻¹·r, where JJᵀ = ∑ over layers of (δᵀδ) ∘ (feedᵀfeed)."""

    def __init__(self, jacobian: Jacobian) -> None:
        matrix, *others = map(_row_products, jacobian.deltas, jacobian.feeds)
        for other in others:
            matrix += other
        super().__init__(jacobian, matrix)

    def step(self, networks: Ints | slice, residuals: Floats, damping: Floats) -> Floats:
        return self.jacobian.take(networks).transposed_times(self._solve(networks, damping, residuals))


def _row_products(delta: Floats, feed: Floats) -> Floats:
    if delta.shape[1] == 1:
        feed = feed * delta
    products = feed.mT @ feed
    if delta.shape[1] > 1:
        products *= delta.mT @ delta
    return products
