"""How far predictions lie from observations."""

import numpy as np

from extractml.arrays import Floats

# A range below this share of the values' size is rounding.
_ROUNDING = 1e-12
# An error can be this large and still be squared twice without overflow.
_LARGEST_ERROR = 1e70

FORMULAS = {
    "r2": "1 − Σ(y − ŷ)² / Σ(y − ȳ)², where ȳ is the mean of the run's block if there are blocks",
    "r": "Pearson's correlation of y and ŷ",
    "mse": "Σ(y − ŷ)² / n",
    "rmse": "√MSE",
    "mae": "Σ|y − ŷ| / n",
    "max_error": "max |y − ŷ|",
    "bias": "Σ(ŷ − y) / n",
    "mre_pct": "100 · Σ|(y − ŷ) / y| / n, also called AAD or MAPE; undefined where some y is 0",
    "sep_pct": "100 · RMSE / |ȳ|",
    "tic": "RMSE / (√(Σy² / n) + √(Σŷ² / n)), Theil's U1",
}


def metrics(observed: Floats, predicted: Floats, block_means: Floats | float = 0) -> dict[str, float]:
    """Computes every measure of `FORMULAS`.

    Args:
        observed: The measured responses.
        predicted: A model's predictions of them.
        block_means: The mean of each row's block. R² leaves out the differences between blocks.

    Returns:
        Each measure by name, or NaN where it is undefined.
    """
    if not np.isfinite(predicted).all():  # as an inverse transform can give
        return dict.fromkeys(FORMULAS, np.nan) | dict.fromkeys(("mse", "rmse", "mae", "max_error"), np.inf)
    error = predicted - observed
    mse = float(np.mean(error**2))
    rmse = mse**0.5
    root_mean_squares = np.sqrt(np.mean(observed**2)) + np.sqrt(np.mean(predicted**2))
    return {
        "r2": _r_squared(mse, observed, block_means),
        "r": _correlation(observed, predicted),
        "mse": mse,
        "rmse": rmse,
        "mae": float(np.mean(np.abs(error))),
        "max_error": float(np.max(np.abs(error))),
        "bias": float(np.mean(error)),
        "mre_pct": _mean_relative_error_pct(error, observed),
        "sep_pct": _ratio(100 * rmse, abs(float(observed.mean()))),
        "tic": _ratio(rmse, float(root_mean_squares)),
    }


def squared(errors: Floats) -> Floats:
    """Squares errors, with a cap so that sums over an infinite prediction can still be compared."""
    return np.fmin(np.abs(errors), _LARGEST_ERROR) ** 2


def _r_squared(mse: float, observed: Floats, block_means: Floats | float) -> float:
    within_blocks = observed - block_means - np.mean(observed - block_means)
    if not _varies(within_blocks, beside=observed):
        return np.nan
    return 1 - mse / float(np.mean(within_blocks**2))


def _correlation(observed: Floats, predicted: Floats) -> float:
    if _varies(observed, beside=observed) and _varies(predicted, beside=predicted):
        return float(np.corrcoef(observed, predicted)[0, 1])
    return np.nan


def _mean_relative_error_pct(error: Floats, observed: Floats) -> float:
    if not observed.all():
        return np.nan
    return 100 * float(np.mean(np.abs(error / observed)))


def _varies(values: Floats, beside: Floats) -> bool:
    """Whether the values differ by more than the rounding of numbers as large as those `beside` them."""
    return bool(np.ptp(values) > _ROUNDING * np.abs(beside).max())


def _ratio(numerator: float, denominator: float) -> float:
    if not denominator:
        return np.nan
    return numerator / denominator
