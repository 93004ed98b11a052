"""Solves (M + c·I)·x = b for stacks of positive semi-definite matrices M."""

import numpy as np

from extractml.arrays import Floats


def diagonal(matrices: Floats) -> Floats:
    """A view that can be written to."""
    return np.einsum("...ii->...i", matrices)


def safe_damping(damping: Floats, trace: Floats) -> Floats:
    """Replicates and idle neurons make a system singular, and a damping below its rounding error would not mend it."""
    return np.maximum(damping, 1e-13 * trace)


def solve(matrices: Floats, damping: Floats, right: Floats) -> Floats:
    damped = matrices.copy()
    diagonal(damped)[:] += damping[:, None]
    return np.linalg.solve(damped, right[..., None])[..., 0]


def solve_many(matrices: Floats, damping: Floats, right: Floats) -> Floats:
    """The same by Cholesky: half the work for each matrix, but with a Python loop that only a tall stack repays.

    numpy has no triangular solve. Bordering the matrix with b gives the forward substitution for nothing:

        [M + c·I  b]   [L   0] [Lᵀ  z]
        [bᵀ       ∞] = [zᵀ  ·] [0   ·]    where L·z = b; then Lᵀ·x = z.
    """
    count, size = right.shape
    bordered = np.empty((count, size + 1, size + 1))
    bordered[:, :size, :size], bordered[:, size, size] = matrices, 1e300
    bordered[:, size, :size] = bordered[:, :size, size] = right
    diagonal(bordered)[:, :size] += damping[:, None]
    try:
        upper = np.linalg.cholesky(bordered.mT, upper=True)
    except np.linalg.LinAlgError:
        # Only overflow gets here. The matrices that are sound must come out as they would have without it.
        if count == 1:
            return np.full_like(right, np.nan)
        return np.vstack([solve_many(*(part[[one]] for part in (matrices, damping, right))) for one in range(count)])
    solution, factors = np.zeros((count, size + 1)), -1 / diagonal(upper)
    solution[:, size] = -1
    for row in range(size - 1, -1, -1):
        np.multiply(np.vecdot(upper[:, row], solution), factors[:, row], out=solution[:, row])
    return solution[:, :size]
