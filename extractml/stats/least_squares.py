"""Ordinary least squares, y ≈ Xb, on a model matrix X with one row for each observation."""

from dataclasses import dataclass

import numpy as np

from extractml.arrays import Floats, Ints

# Singular values below this share of the largest are rounding, as of ⅓ to 0.333333: the columns are aliased.
ALIASED = 1e-7
# Residuals or effects below this share of the largest response are the rounding of 0.
_EXACT_FIT = 1e-12
# Past this many numbers in the model matrix, the normal equations are tried first: they take a tenth of the time.
_LARGE_MATRIX = 200_000
# They square the condition number. While trace(XᵀX)·trace((XᵀX)⁻¹) is below this, enough digits are left.
_WELL_CONDITIONED = 1e9


@dataclass(frozen=True)
class LeastSquares:
    """A fit that also tells whether its columns are aliased, and how precise its coefficients are."""

    matrix: Floats
    coefficients: Floats
    root: Floats  # root @ root.T = (XᵀX)⁻¹
    residuals: Floats
    sse: float
    rank: int

    @property
    def estimable(self) -> bool:
        """Whether the observations determine every coefficient."""
        return self.rank == self.matrix.shape[1]

    @property
    def df(self) -> int:
        """The residual degrees of freedom."""
        return len(self.residuals) - self.rank

    @property
    def mse(self) -> float:
        """The residual mean square, or NaN where no degree of freedom is left."""
        if not self.df:
            return np.nan
        return self.sse / self.df

    @property
    def basis(self) -> Floats:
        """Orthonormal columns that span the same space as the model matrix."""
        return self.matrix @ self.root

    @property
    def leverage(self) -> Floats:
        """The diagonal of the hat matrix, X(XᵀX)⁻¹Xᵀ."""
        return np.square(self.basis).sum(axis=1)

    def added_ss(self, columns: slice | Ints) -> float:
        """What the residual sum of squares would gain without these columns: bᵀC⁻¹b, with C their block of (XᵀX)⁻¹."""
        coefficients = self.coefficients[columns]
        root = self.root[columns]
        if len(coefficients) == 1:  # the usual case, which selection asks for many thousand times
            return float(coefficients[0] ** 2 / (root[0] @ root[0]))
        return float(coefficients @ np.linalg.solve(root @ root.T, coefficients))

    def added_basis(self, columns: slice | Ints) -> Floats:
        """Orthonormal columns that span what these columns add to all the others."""
        return np.linalg.qr(self.basis @ self.root[columns].T)[0]


def least_squares(matrix: Floats, y: Floats) -> LeastSquares:
    """Fits by the singular value decomposition X = USVᵀ, which gives b = VS⁻¹Uᵀy.

    A large matrix that is far from aliased is fitted by the normal equations instead.

    Args:
        matrix: The model matrix. Its columns may be aliased.
        y: The observations.

    Returns:
        The fit. Where columns are aliased, its coefficients are the smallest of those that fit equally well.
    """
    root = _root_by_cholesky(matrix)
    if root is None:
        left, singular, right = np.linalg.svd(matrix, full_matrices=False)
        kept = singular > ALIASED * singular[0]
        root = right[kept].T / singular[kept]
        projection = y @ left[:, kept]
        residuals = y - left[:, kept] @ projection
        coefficients = root @ projection
        size = singular[0]
    else:
        coefficients = root @ (y @ matrix @ root)
        # Fitting the residuals once more wins back the digits that the normal equations lose.
        coefficients += root @ ((y - matrix @ coefficients) @ matrix @ root)
        residuals = y - matrix @ coefficients
        size = np.linalg.norm(matrix)
    rounding = _EXACT_FIT * np.abs(y).max()
    residuals[np.abs(residuals) <= rounding] = 0
    coefficients[np.abs(coefficients) * size <= rounding] = 0
    return LeastSquares(matrix, coefficients, root, residuals, float(residuals @ residuals), root.shape[1])


def _root_by_cholesky(matrix: Floats) -> Floats | None:
    """L⁻ᵀ, where XᵀX = LLᵀ. None for a small matrix, or one whose columns are anywhere near aliased."""
    rows, columns = matrix.shape
    if matrix.size <= _LARGE_MATRIX or rows < columns:
        return None
    products = matrix.T @ matrix
    try:
        root = np.linalg.inv(np.linalg.cholesky(products).T)
    except np.linalg.LinAlgError:
        return None
    if np.trace(products) * np.square(root).sum() < _WELL_CONDITIONED:
        return root
    return None
