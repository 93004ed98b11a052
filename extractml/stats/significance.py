"""Tests that response surfaces and the lab's statistics share."""

import numpy as np
from scipy.special import fdtrc, stdtrit


def f_test(ss: float, df: int, error_ss: float, error_df: float) -> tuple[float, float]:
    """Tests a sum of squares against an error: F = (SS / df) / (error SS / error df).

    Returns:
        F and its p-value, both NaN where there is no error to test against.
    """
    if df <= 0 or error_df <= 0 or not error_ss > 0:
        return np.nan, np.nan
    f = max(ss, 0) / df / (error_ss / error_df)
    return f, float(fdtrc(df, error_df, f))


def bonferroni_limit(count: int, df: int) -> float:
    """The 5% limit on the largest of `count` externally studentized residuals."""
    return float(stdtrit(df, 1 - 0.025 / count))
