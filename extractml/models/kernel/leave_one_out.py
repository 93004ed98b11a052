"""LS-SVM's leave-one-out errors in closed form, for a whole swarm of (γ, σ²) at once.

With Q a basis of the vectors that sum to 0 (which removes the bias) and QᵀKQ = U·diag(λ)·Uᵀ, V = QU:

    A = V·diag(1 / (λ + 1/γ))·Vᵀ,   α = A·y,   and leaving out the rows g gives the errors A_gg⁻¹·α_g.

So one eigendecomposition per σ² serves every γ, and it is remembered.
"""

import numpy as np

from extractml.arrays import Bools, Floats, Ints
from extractml.models.kernel.machine import gram, pairs

_MOST_REMEMBERED = 5_000_000  # numbers, 40 MB


class LeaveOneOut:
    def __init__(self, kernel: str, degree: int, inputs: Floats, targets: Floats, groups: Ints, free: Bools) -> None:
        """Each group leaves as a whole; only `free` rows are scored."""
        self.kernel, self.degree = kernel, degree
        _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
        size_of_row = np.where(free, sizes[group], len(groups) + 1)
        order = np.lexsort((group, size_of_row))  # scored rows come first, and groups of one size lie together
        self.sizes, self.counts = np.unique(size_of_row[free], return_counts=True)
        self.scored, self.targets = int(free.sum()), targets[order]
        self.paired = pairs(kernel, inputs[order], inputs[order])
        self.basis = np.linalg.qr(np.ones((len(order), 1)), mode="complete")[0][:, 1:]
        rows = len(order)
        self.capacity = min(max(_MOST_REMEMBERED // rows**2, 1), 512)
        self.slots: dict[float, int] = {}
        self.values = np.empty((self.capacity, rows - 1))
        self.projections = np.empty((self.capacity, rows - 1))
        self.vectors = np.empty((self.capacity, self.scored, rows - 1))

    def rmse(self, candidates: Floats) -> Floats:
        """For rows of (γ, σ²)."""
        widths, which = np.unique(candidates[:, 1], return_inverse=True)
        scores = np.empty(len(candidates))
        for start in range(0, len(widths), self.capacity):
            slots = self._slots(widths[start : start + self.capacity])
            inside = (which == start + index for index in range(len(slots)))
            # Small problems are scored all at once; a large one by width, so that its vectors are never copied.
            together = len(candidates) * self.vectors[0].size <= _MOST_REMEMBERED / 5
            for chosen in [(which >= start) & (which < start + len(slots))] if together else inside:
                own = slots[which[chosen] - start]
                scores[chosen] = self._rmse(candidates[chosen, 0], own if together else own[:1])
        return scores

    def _slots(self, widths: Floats) -> Ints:
        wanted = widths.tolist()
        new = [width for width in wanted if width not in self.slots]
        if len(self.slots) + len(new) > self.capacity:
            self.slots, new = {}, wanted
        if new:
            place = slice(len(self.slots), len(self.slots) + len(new))
            kernels = gram(self.kernel, self.paired[None], np.array(new)[:, None, None], self.degree)
            values, vectors = np.linalg.eigh(self.basis.T @ kernels @ self.basis)
            vectors = self.basis @ vectors
            self.values[place], self.projections[place] = np.maximum(values, 0), self.targets @ vectors
            self.vectors[place] = vectors[:, : self.scored]
            self.slots.update(zip(new, range(place.start, place.stop), strict=True))
        return np.array([self.slots[width] for width in wanted])

    def _rmse(self, gammas: Floats, slots: Ints) -> Floats:
        """`slots` has one for each γ, or one for them all."""
        errors: Floats
        shrink = 1 / (self.values[slots] + 1 / gammas[:, None])  # (candidates, n - 1)
        vectors = self.vectors[slots]  # (candidates, scored, n - 1)
        alphas = vectors @ (shrink * self.projections[slots])[:, :, None]
        squares, start = np.zeros(len(gammas)), 0
        for size, count in zip(self.sizes.tolist(), self.counts.tolist(), strict=True):
            rows, start = slice(start, start + count), start + count
            if size == 1:
                errors = alphas[:, rows] / (np.square(vectors[:, rows]) @ shrink[:, :, None])
            else:
                grouped = vectors[:, rows].reshape(len(slots), count // size, size, -1)
                blocks = (grouped * shrink[:, None, None]) @ grouped.swapaxes(2, 3)
                errors = np.linalg.solve(blocks, alphas[:, rows].reshape(len(gammas), -1, size, 1))
            squares += np.square(errors).reshape(len(gammas), -1).sum(axis=1)
        return np.sqrt(squares / self.scored)
