"""Puts the factors in an order, and turns each in a direction, that follow from the data alone.

The prior's draws are a fixed sample, which treats no two columns quite alike. Arranging the columns first makes the
answer the same in whatever order a table lists its factors, and whichever way each of them runs.
"""

from dataclasses import dataclass

import numpy as np

from extractml.arrays import Bools, Floats, Ints

# Effects are compared to this many decimals, so that a tie is not settled by rounding errors.
_DECIMALS = 8
# Makes the fit of slopes and curvatures unique where columns are collinear, as in a mixture.
_RIDGE = 1e-3


@dataclass(frozen=True)
class Arrangement:
    """Which input column stands at each place, and its sign there."""

    columns: Ints
    signs: Floats

    @classmethod
    def of(cls, coded: Floats, y: Floats, factor_of_column: Ints, numeric: Bools) -> "Arrangement":
        """Puts the steepest factor first, and turns each so that the response grows in size along it.

        Args:
            coded: The coded training rows, (rows, columns).
            y: Their responses.
            factor_of_column: The factor that each column comes from.
            numeric: Marks the columns that are not one-hot.
        """
        largest = y[np.abs(y).argmax()] or 1.0
        slopes, curvatures = _slopes_and_curvatures(coded, y / largest, numeric)
        signs = np.where(numeric & (slopes < 0), -1.0, 1.0)
        steepness = np.bincount(factor_of_column, slopes**2)[factor_of_column]
        # The last key decides first. A categorical factor's columns tie in all but the first, and so stay together.
        columns = np.lexsort([slopes, factor_of_column, curvatures, ~numeric, -steepness])
        return cls(columns, signs[columns])

    def apply(self, coded: Floats) -> Floats:
        """The same rows, with their columns arranged."""
        return coded[:, self.columns] * self.signs


def _slopes_and_curvatures(coded: Floats, y: Floats, numeric: Bools) -> Floats:
    """Fits a parabola in each column, and gives the coefficients, (2, columns)."""
    terms = np.hstack([coded, coded**2 * numeric])
    terms -= terms.mean(axis=0)
    products = terms.T @ terms + _RIDGE * np.eye(terms.shape[1])
    coefficients = np.linalg.solve(products, terms.T @ (y - y.mean()))
    return coefficients.round(_DECIMALS).reshape(2, -1)
