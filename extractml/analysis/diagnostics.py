"""How far each row bears on a fit, whether the residuals look normal, and which transform would suit."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.special import fdtri, ndtr, ndtri

from extractml.analysis.anova import FULL_LEVERAGE
from extractml.arrays import Floats
from extractml.models.polynomial.regression import Regression, Solution
from extractml.stats.significance import bonferroni_limit

# The sample sizes for which the approximations of Royston (1992) hold as they are used here.
_SHAPIRO_FEWEST = 6
_SHAPIRO_MOST = 5000
_SHAPIRO_LARGE = 12
# His polynomials in 1/√n, highest power first, which correct the second largest and the largest weight.
_WEIGHT_CORRECTIONS = (
    (-3.582633, 5.682633, -1.752461, -0.293762, 0.042981, 0),
    (-2.706056, 4.434685, -2.07119, -0.147981, 0.221157, 0),
)

# Box-Cox powers are sought within ± this: on a grid, and then by halving, finer than the two decimals shown.
_LARGEST_POWER = 5.0
_POWER_GRID_STEP = 0.25
_POWER_TOLERANCE = 2e-4
_INTERVAL_BISECTIONS = 14
# Keeps a logarithm finite.
_TINY = 1e-300


def influence(solution: Solution) -> dict[str, Floats]:
    """Each observation's residual, leverage, externally studentized residual, Cook's distance and DFFITS."""
    leverage = np.minimum(solution.leverage, 1)
    unexplained = np.where(leverage < FULL_LEVERAGE, 1 - leverage, np.nan)  # 1 − h
    internal = solution.residuals / np.sqrt((solution.mse or np.nan) * unexplained)
    # The MSE without an observation, over that with it, is (df − r²) / (df − 1).
    mse_ratio: Floats | float = np.nan
    if solution.df > 1:
        # Where all the other rows fit exactly, the true residual is infinite; rounding sets the limit.
        mse_ratio = np.maximum(solution.df - internal**2, 1e-12) / (solution.df - 1)
    external = internal / np.sqrt(mse_ratio)
    return {
        "residual": solution.residuals,
        "leverage": leverage,
        "studentized": external,
        "cooks_distance": internal**2 * leverage / (unexplained * solution.rank),
        "dffits": external * np.sqrt(leverage / unexplained),
    }


def outlier_limit(solution: Solution) -> float:
    """Bonferroni's limit on externally studentized residuals."""
    if solution.df <= 1:
        return np.nan
    return bonferroni_limit(len(solution.residuals), solution.df - 1)


def normal_scores(count: int) -> Floats:
    """Blom's expected values of a sorted standard normal sample."""
    return ndtri((np.arange(1, count + 1) - 0.375) / (count + 0.25))


def shapiro_wilk(values: Floats) -> tuple[float, float]:
    """Tests for normality, and returns W and its p-value. Importing scipy.stats would double the time of a fit."""
    n = len(values)
    if not _SHAPIRO_FEWEST <= n <= _SHAPIRO_MOST or not np.ptp(values):
        return np.nan, np.nan
    # W = (Σaᵢx₍ᵢ₎)² / Σ(x − x̄)², kept below 1 for the logarithm of 1 − W.
    w = float((_shapiro_weights(n) @ np.sort(values)) ** 2 / (n * values.var()))
    w = min(w, 1 - 1e-15)
    return w, _shapiro_p(w, n)


def _shapiro_weights(n: int) -> Floats:
    """The weights a: normal scores, corrected at both ends and scaled so that Σa² = 1."""
    scores = normal_scores(n)
    corrections = [np.polyval(polynomial, n**-0.5) for polynomial in _WEIGHT_CORRECTIONS]
    ends = scores[-2:] / np.linalg.norm(scores) + corrections
    middle = scores[2:-2] / np.linalg.norm(scores[2:-2]) * np.sqrt(1 - 2 * ends @ ends)
    return np.concatenate([-ends[::-1], middle, ends])


def _shapiro_p(w: float, n: int) -> float:
    """The p-value of W, through Royston's transforms of it to a normal variable."""
    if n < _SHAPIRO_LARGE:
        normal = -np.log(max(0.459 * n - 2.273 - np.log1p(-w), _TINY))
        mean = np.polyval((-0.0006714, 0.025054, -0.39978, 0.544), n)
        log_sd = np.polyval((-0.0020322, 0.062767, -0.77857, 1.3822), n)
    else:
        normal = np.log1p(-w)
        mean = np.polyval((0.0038915, -0.083751, -0.31082, -1.5861), np.log(n))
        log_sd = np.polyval((0.0030302, -0.082676, -0.4803), np.log(n))
    return float(ndtr((mean - normal) / np.exp(log_sd)))


def box_cox(regression: Regression, solution: Solution, response: Floats) -> tuple[float, float, float]:
    """Finds the power of the response that the model's terms fit best.

    Args:
        regression: The observations.
        solution: The fit, for its model matrix.
        response: Each row's response before any transform.

    Returns:
        The power λ and the two ends of its 95% interval, or NaN where there is no such power.
    """
    y = replace(regression, data=replace(regression.data, y=response)).y
    if y.min() <= 0 or solution.df < 2 or not solution.sse:
        return np.nan, np.nan, np.nan
    # Relative to the geometric mean, all powers have comparable sums of squares.
    logs = np.log(y) - np.log(y).mean()
    basis = solution.basis

    def deviance(power: float) -> float:
        """n·ln(SSE) of z = (y^λ − 1) / λ, which is ln y at λ = 0."""
        z = np.expm1(power * logs) / power if power else logs
        sse = np.square(z - basis @ (z @ basis)).sum()
        return len(y) * np.log(max(sse, _TINY))

    best = _best_power(deviance)
    # The F test of λ as one more coefficient. The large-sample χ² would reject a true λ in a third of small designs.
    df = solution.df - 1
    limit = deviance(best) + len(y) * np.log1p(fdtri(1, df, 0.95) / df)
    low = _interval_end(deviance, limit, inside=best, outside=-_LARGEST_POWER)
    high = _interval_end(deviance, limit, inside=best, outside=_LARGEST_POWER)
    return float(best), low, high


def _best_power(deviance: Callable[[float], float]) -> float:
    """The power with the least deviance."""
    grid = np.arange(-_LARGEST_POWER, _LARGEST_POWER + _POWER_GRID_STEP, _POWER_GRID_STEP)
    best = grid[np.argmin([deviance(power) for power in grid])]
    step = _POWER_GRID_STEP / 2
    while step > _POWER_TOLERANCE:
        nearby = np.clip([best, best - step, best + step], -_LARGEST_POWER, _LARGEST_POWER)
        best = min(nearby, key=deviance)
        step /= 2
    return best


def _interval_end(deviance: Callable[[float], float], limit: float, inside: float, outside: float) -> float:
    """Bisects for the power at which the deviance reaches the limit."""
    for _ in range(_INTERVAL_BISECTIONS):
        middle = (inside + outside) / 2
        if deviance(middle) < limit:
            inside = middle
        else:
            outside = middle
    return outside
