"""Works with M + c·I for stacks of positive semi-definite matrices M, by Cholesky decomposition.

numpy's stacked routines have neither a Cholesky solve nor a triangular inverse. Calling LAPACK for one matrix after
another is twice as fast as their LU decomposition, and no matrix can affect another's result.
"""

import numpy as np
from scipy.linalg.lapack import dposv, dpotrf, dtrtri

from extractml.arrays import Floats, Ints

# A damping below this share of a matrix's trace is lost in its rounding error.
_LEAST_DAMPING_SHARE = 1e-13
# LAPACK's switches. They are passed by position, since keywords take as long as a small decomposition.
_LOWER = True
_IN_PLACE = True
_CLEAR_UPPER = True
_UNIT_DIAGONAL = False


def diagonal(matrices: Floats) -> Floats:
    """Gives the matrices' diagonals as a view that can be written to."""
    return np.einsum("...ii->...i", matrices)


def safe_damping(damping: Floats, trace: Floats) -> Floats:
    """Raises the damping enough to mend a system that replicates or idle neurons make singular."""
    return np.maximum(damping, _LEAST_DAMPING_SHARE * trace)


def damped(matrices: Floats, chosen: Ints | slice, damping: Floats) -> Floats:
    """Copies the chosen matrices, and adds to each its own c·I."""
    copies = matrices[chosen]
    if isinstance(chosen, slice):
        copies = copies.copy()
    diagonals = diagonal(copies)
    diagonals += damping[:, None]
    return copies


def solve(matrices: Floats, right: Floats) -> Floats:
    """Solves each system, and uses up `matrices`. One that is not positive definite gives NaN."""
    solutions = right.copy()
    for matrix, solution in zip(_column_major(matrices), solutions, strict=True):
        _, _, failed = dposv(matrix, solution, _LOWER, _IN_PLACE, _IN_PLACE)
        if failed:
            solution[:] = np.nan
    return solutions


def inverse_factors(matrices: Floats) -> Floats:
    """Computes L⁻¹ for each L·Lᵀ, and uses up `matrices`. One that is not positive definite gives NaN."""
    factors = _column_major(matrices)
    for factor in factors:
        _, failed = dpotrf(factor, _LOWER, _CLEAR_UPPER, _IN_PLACE)
        dtrtri(factor, _LOWER, _UNIT_DIAGONAL, _IN_PLACE)
        if failed:
            factor[:] = np.nan
    return factors


def inverse_traces(matrices: Floats) -> Floats:
    """Computes tr (L·Lᵀ)⁻¹ = |L⁻¹|², and uses up `matrices`."""
    entries = inverse_factors(matrices).mT.reshape(len(matrices), -1)
    return np.vecdot(entries, entries)


def _column_major(matrices: Floats) -> Floats:
    """Views symmetric matrices in the order in which LAPACK can overwrite them."""
    return np.ascontiguousarray(matrices).mT
