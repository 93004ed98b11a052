import numpy as np
import pytest

from extractml.stats.least_squares import least_squares
from extractml.stats.pure_error import PureError


def test_a_line_through_three_points():
    matrix = np.array([[1.0, 0], [1, 1], [1, 2]])
    y = np.array([1.0, 2, 6])
    fit = least_squares(matrix, y)
    assert fit.coefficients == pytest.approx([0.5, 2.5])
    assert fit.mse == pytest.approx(1.5)
    assert fit.leverage == pytest.approx([5 / 6, 1 / 3, 5 / 6])


def test_a_partial_sum_of_squares_is_what_a_refit_loses():
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(12, 5))
    y = rng.normal(size=12)
    lost = least_squares(matrix[:, :3], y).sse - least_squares(matrix, y).sse
    assert least_squares(matrix, y).added_ss(slice(3, 5)) == pytest.approx(lost)


def test_pure_error_pools_the_replicates():
    pure_error = PureError.of(np.array([1.0, 10, 3, 7, 14]), np.array([2, 9, 2, 5, 9]))
    assert pure_error.means.tolist() == [2, 7, 12]
    assert (pure_error.ss, pure_error.df, pure_error.variance) == (10, 2, 5)
