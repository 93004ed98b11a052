"""The headers that a manuscript gives to our columns."""

from collections.abc import Collection

_ABBREVIATIONS = ("ss", "ms", "f", "se", "sd", "vif", "mse", "rmse", "mae", "tic", "vsr", "dffits")
_LOWER_CASE_SYMBOLS = ("df", "p", "n", "r", "t")
_HEADERS = {
    **{name: name.upper() for name in _ABBREVIATIONS},
    **{name: name for name in _LOWER_CASE_SYMBOLS},
    "r2": "R²",
    "adjusted_r2": "Adjusted R²",
    "predicted_r2": "Predicted R²",
    "train_r2": "Training R²",
    "train_rmse": "Training RMSE",
    "lack_of_fit_p": "Lack-of-fit p",
    "actual_se": "SE (actual)",
    "actual_p": "p (actual)",
    "aicc": "AICc",
    "cooks_distance": "Cook's distance",
    "mre_pct": "MRE %",
    "sep_pct": "SEP %",
    "discrepancy_pct": "Discrepancy %",
    "validation_mse": "Validation MSE",
    "vsr_low": "VSR, low",
    "vsr_high": "VSR, high",
    "sobol_first": "Sobol, first order",
    "sobol_total": "Sobol, total",
}


def header_of(column: str, users_names: Collection[str] = ()) -> str:
    """Turns a column's name into its header, such as `train_r2` into "Training R²".

    Args:
        column: The name of the column.
        users_names: The factors and responses. A column that is one of them, or begins with one, stays as typed.
    """
    if column in users_names:
        return column
    if column in _HEADERS:
        return _HEADERS[column]
    if any(column.startswith((f"{name} ", f"{name}_")) for name in users_names):
        return column
    return column[:1].upper() + column[1:].replace("_", " ")
