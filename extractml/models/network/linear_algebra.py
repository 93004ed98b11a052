"""Solves (M + c·I)·x = b for stacks of positive semi-definite matrices M."""

import numpy as np

from extractml.arrays import Floats

# A damping below this share of a matrix's trace is lost in its rounding error.
_LEAST_DAMPING_SHARE = 1e-13
# Stands for ∞ in the corner of a bordered matrix, which keeps it positive definite.
_HUGE = 1e300


def diagonal(matrices: Floats) -> Floats:
    """Gives the matrices' diagonals as a view that can be written to."""
    return np.einsum("...ii->...i", matrices)


def safe_damping(damping: Floats, trace: Floats) -> Floats:
    """Raises the damping enough to mend a system that replicates or idle neurons make singular."""
    return np.maximum(damping, _LEAST_DAMPING_SHARE * trace)


def solve(matrices: Floats, damping: Floats, right: Floats) -> Floats:
    """Solves each system by LU decomposition, with its own damping c."""
    damped = matrices.copy()
    diagonal(damped)[:] += damping[:, None]
    return np.linalg.solve(damped, right[..., None])[..., 0]


def solve_many(matrices: Floats, damping: Floats, right: Floats) -> Floats:
    """Solves by Cholesky: half the work of `solve`, but with a Python loop that only a tall stack repays.

    numpy has no triangular solve. Bordering the matrix with b gives the forward substitution for nothing:

        [M + c·I  b]   [L   0] [Lᵀ  z]
        [bᵀ       ∞] = [zᵀ  ·] [0   ·]    where L·z = b; then Lᵀ·x = z.
    """
    count, size = right.shape
    bordered = np.empty((count, size + 1, size + 1))
    bordered[:, :size, :size] = matrices
    bordered[:, size, :size] = right
    bordered[:, :size, size] = right
    bordered[:, size, size] = _HUGE
    diagonal(bordered)[:, :size] += damping[:, None]
    try:
        upper = np.linalg.cholesky(bordered.mT, upper=True)
    except np.linalg.LinAlgError:
        # Only overflow gets here. The matrices that are sound must come out as they would have without it.
        if count == 1:
            return np.full_like(right, np.nan)
        return np.vstack([solve_many(matrices[[one]], damping[[one]], right[[one]]) for one in range(count)])
    return _back_substitute(upper)


def _back_substitute(upper: Floats) -> Floats:
    """Solves Lᵀ·x = z, given the bordered factors, whose last column holds z."""
    size = upper.shape[1] - 1
    factors = -1 / diagonal(upper)
    # With −1 after x, one dot product gives a row's (Lᵀ·x − z).
    solution = np.zeros((len(upper), size + 1))
    solution[:, size] = -1
    for row in reversed(range(size)):
        np.multiply(np.vecdot(upper[:, row], solution), factors[:, row], out=solution[:, row])
    return solution[:, :size]
