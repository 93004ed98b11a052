"""LS-SVM's leave-one-out errors in closed form, for a whole swarm of (γ, σ²) at once.

Centring K's rows and columns removes the bias. With λ and V its eigenvalues and eigenvectors, but for the constant one:

    A = V·diag(1 / (λ + 1/γ))·Vᵀ,   α = A·y,   and leaving out the rows g gives the errors A_gg⁻¹·α_g.

So one eigendecomposition per σ² serves every γ, and it is remembered.
"""

import numpy as np

from extractml.arrays import Bools, Floats, Ints
from extractml.models.kernel.machine import gram, pairs

_MOST_REMEMBERED = 5_000_000  # numbers, 40 MB
_MOST_WIDTHS = 512  # more than the values of σ² that a search usually meets
# Candidates are scored all at once while a copy of the eigenvectors for each stays within this many numbers.
_MOST_COPIED = 1_000_000


class LeaveOneOut:
    """Scores candidates on one table, and keeps the eigendecomposition of each width σ² in a slot."""

    def __init__(self, kernel: str, degree: int, inputs: Floats, targets: Floats, groups: Ints, free: Bools) -> None:
        """Each group leaves as a whole; only `free` rows are scored."""
        self.kernel = kernel
        self.degree = degree
        _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
        size_of_row = np.where(free, sizes[group], len(groups) + 1)
        order = np.lexsort((group, size_of_row))  # scored rows come first, and groups of one size lie together
        self.group_sizes, self.rows_per_size = np.unique(size_of_row[free], return_counts=True)
        self.scored_rows = int(free.sum())
        self.targets = targets[order]
        self.paired = pairs(kernel, inputs[order], inputs[order])
        rows = len(order)
        self.capacity = min(max(_MOST_REMEMBERED // rows**2, 1), _MOST_WIDTHS)
        self.slots: dict[float, int] = {}
        self.eigenvalues = np.empty((self.capacity, rows - 1))  # λ
        self.projections = np.empty((self.capacity, rows - 1))  # Vᵀy
        self.vectors = np.empty((self.capacity, self.scored_rows, rows - 1))  # the scored rows of V

    def rmse(self, candidates: Floats) -> Floats:
        """Computes the leave-one-out RMSE for each row of (γ, σ²)."""
        gammas = candidates[:, 0]
        widths, width_index = np.unique(candidates[:, 1], return_inverse=True)
        all_at_once = len(candidates) * self.vectors[0].size <= _MOST_COPIED
        scores = np.empty(len(candidates))
        for start in range(0, len(widths), self.capacity):
            slots = self._slots_of(widths[start : start + self.capacity])
            if all_at_once:
                chosen = (width_index >= start) & (width_index < start + len(slots))
                scores[chosen] = self._rmse(gammas[chosen], slots[width_index[chosen] - start])
            else:
                for offset in range(len(slots)):
                    chosen = width_index == start + offset
                    scores[chosen] = self._rmse(gammas[chosen], slots[[offset]])
        return scores

    def _slots_of(self, widths: Floats) -> Ints:
        """Finds each width's slot, and decomposes the new ones. If they do not fit, all slots are cleared first."""
        wanted = widths.tolist()
        new = [width for width in wanted if width not in self.slots]
        if len(self.slots) + len(new) > self.capacity:
            self.slots = {}
            new = wanted
        if new:
            self._decompose(new)
        return np.array([self.slots[width] for width in wanted])

    def _decompose(self, widths: list[float]) -> None:
        """Puts the widths' eigendecompositions into the next free slots."""
        place = slice(len(self.slots), len(self.slots) + len(widths))
        kernels = gram(self.kernel, self.paired[None], np.array(widths)[:, None, None], self.degree)
        centred = kernels - kernels.mean(axis=1, keepdims=True)
        centred -= centred.mean(axis=2, keepdims=True)
        # This gives the constant vector the one negative eigenvalue, so that it comes first and can be dropped.
        centred -= (1 + kernels.max(axis=(1, 2), keepdims=True)) / len(self.targets)
        eigenvalues, eigenvectors = np.linalg.eigh(centred)
        vectors = eigenvectors[:, :, 1:]
        self.eigenvalues[place] = np.maximum(eigenvalues[:, 1:], 0)
        self.projections[place] = self.targets @ vectors
        self.vectors[place] = vectors[:, : self.scored_rows]
        self.slots.update(zip(widths, range(place.start, place.stop), strict=True))

    def _rmse(self, gammas: Floats, slots: Ints) -> Floats:
        """Computes the RMSE for each γ. `slots` has one for each γ, or one for them all."""
        shrinkage = 1 / (self.eigenvalues[slots] + 1 / gammas[:, None])  # (candidates, n - 1)
        vectors = self.vectors[slots]  # (candidates, scored rows, n - 1)
        alphas = vectors @ (shrinkage * self.projections[slots])[:, :, None]
        squares = np.zeros(len(gammas))
        start = 0
        for size, count in zip(self.group_sizes.tolist(), self.rows_per_size.tolist(), strict=True):
            rows = slice(start, start + count)
            errors = _left_out_errors(vectors[:, rows], shrinkage, alphas[:, rows], size)
            squares += np.square(errors).reshape(len(gammas), -1).sum(axis=1)
            start += count
        return np.sqrt(squares / self.scored_rows)


def _left_out_errors(vectors: Floats, shrinkage: Floats, alphas: Floats, group_size: int) -> Floats:
    """Computes A_gg⁻¹·α_g for consecutive groups g of one size."""
    if group_size == 1:
        return alphas / (np.square(vectors) @ shrinkage[:, :, None])
    slots, rows, _ = vectors.shape
    grouped = vectors.reshape(slots, rows // group_size, group_size, -1)
    blocks = (grouped * shrinkage[:, None, None]) @ grouped.swapaxes(2, 3)
    return np.linalg.solve(blocks, alphas.reshape(len(alphas), -1, group_size, 1))
