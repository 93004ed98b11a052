"""How far predictions lie from observations."""

import numpy as np

from extractml.arrays import Floats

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
    """Every measure of `FORMULAS`; NaN where one is undefined. R² leaves out the differences between blocks."""
    if not np.isfinite(predicted).all():  # as an inverse transform can give
        return dict.fromkeys(FORMULAS, np.nan) | dict.fromkeys(("mse", "rmse", "mae", "max_error"), np.inf)
    error = predicted - observed
    mse = float(np.mean(error**2))
    rmse = mse**0.5
    within = observed - block_means - np.mean(observed - block_means)
    return {
        "r2": 1 - mse / float(np.mean(within**2)) if _varies(within, observed) else np.nan,
        "r": float(np.corrcoef(observed, predicted)[0, 1]) if _varies(observed) and _varies(predicted) else np.nan,
        "mse": mse,
        "rmse": rmse,
        "mae": float(np.mean(np.abs(error))),
        "max_error": float(np.max(np.abs(error))),
        "bias": float(np.mean(error)),
        "mre_pct": 100 * float(np.mean(np.abs(error / observed))) if observed.all() else np.nan,
        "sep_pct": _ratio(100 * rmse, abs(float(observed.mean()))),
        "tic": _ratio(rmse, float(np.sqrt(np.mean(observed**2)) + np.sqrt(np.mean(predicted**2)))),
    }


def squared(errors: Floats) -> Floats:
    """Capped, so that sums over an infinite prediction can still be compared."""
    return np.fmin(np.abs(errors), 1e70) ** 2


def _varies(values: Floats, scale: Floats | None = None) -> bool:
    return bool(np.ptp(values) > 1e-12 * np.abs(values if scale is None else scale).max())


def _ratio(above: float, below: float) -> float:
    return above / below if below else np.nan
