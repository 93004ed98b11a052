"""How far each run bears on a fit, whether the residuals look normal, and which transform would suit."""

from dataclasses import replace

import numpy as np
from scipy.special import chdtri, ndtr, ndtri

from extractml.analysis.anova import FULL_LEVERAGE
from extractml.arrays import Floats
from extractml.models.polynomial.regression import Regression, Solution
from extractml.stats.significance import bonferroni_limit


def influence(solution: Solution) -> dict[str, Floats]:
    leverage = np.minimum(solution.leverage, 1)
    room = np.where(leverage < FULL_LEVERAGE, 1 - leverage, np.nan)
    internal = solution.residuals / np.sqrt((solution.mse or np.nan) * room)
    # Where all the other runs fit exactly, the true value is infinite; rounding sets the limit.
    rest = np.maximum(solution.df - internal**2, 1e-12) / (solution.df - 1) if solution.df > 1 else np.nan
    external = internal / np.sqrt(rest)
    return {
        "residual": solution.residuals,
        "leverage": leverage,
        "studentized": external,
        "cooks_distance": internal**2 * leverage / (room * solution.rank),
        "dffits": external * np.sqrt(leverage / room),
    }


def outlier_limit(solution: Solution) -> float:
    """Bonferroni's limit on externally studentized residuals."""
    return bonferroni_limit(len(solution.residuals), solution.df - 1) if solution.df > 1 else np.nan


def normal_scores(count: int) -> Floats:
    return ndtri((np.arange(1, count + 1) - 0.375) / (count + 0.25))


def shapiro_wilk(values: Floats) -> tuple[float, float]:
    """W and its p-value by Royston's (1992) approximations; importing scipy.stats would double the time of a fit."""
    n = len(values)
    if not 6 <= n <= 5000 or not np.ptp(values):
        return np.nan, np.nan
    scores = normal_scores(n)
    corrections = [
        (-3.582633, 5.682633, -1.752461, -0.293762, 0.042981, 0),
        (-2.706056, 4.434685, -2.07119, -0.147981, 0.221157, 0),
    ]
    ends = scores[-2:] / np.linalg.norm(scores) + [np.polyval(terms, n**-0.5) for terms in corrections]
    middle = scores[2:-2] / np.linalg.norm(scores[2:-2]) * np.sqrt(1 - 2 * ends @ ends)
    w = min(float((np.concatenate([-ends[::-1], middle, ends]) @ np.sort(values)) ** 2 / (n * values.var())), 1 - 1e-15)
    if n < 12:
        normal = -np.log(max(0.459 * n - 2.273 - np.log1p(-w), 1e-300))
        mean, log_sd = (
            np.polyval((-0.0006714, 0.025054, -0.39978, 0.544), n),
            np.polyval((-0.0020322, 0.062767, -0.77857, 1.3822), n),
        )
    else:
        normal = np.log1p(-w)
        mean = np.polyval((0.0038915, -0.083751, -0.31082, -1.5861), np.log(n))
        log_sd = np.polyval((0.0030302, -0.082676, -0.4803), np.log(n))
    return w, float(ndtr((mean - normal) / np.exp(log_sd)))


def box_cox(regression: Regression, solution: Solution, response: Floats) -> tuple[float, float, float]:
    """The power of the untransformed response that fits best, and its 95% interval, sought within ±5."""
    y = replace(regression, data=replace(regression.data, y=response)).y
    if y.min() <= 0 or solution.df < 2 or not solution.sse:
        return np.nan, np.nan, np.nan
    logs, basis = np.log(y) - np.log(y).mean(), solution.matrix @ solution.root

    def deviance(power: float) -> float:
        z = np.expm1(power * logs) / power if power else logs
        return len(y) * np.log(max(np.square(z - basis @ (z @ basis)).sum(), 1e-300))

    powers = np.arange(-20, 21) / 4
    deviances = np.array([deviance(power) for power in powers])
    best, step = powers[deviances.argmin()], 0.125
    while step > 2e-4:
        best, step = min(np.clip([best, best - step, best + step], -5, 5), key=deviance), step / 2
    limit = deviance(best) + chdtri(1, 0.05)

    def end(outside: float) -> float:
        inside = best
        for _ in range(14):
            middle = (inside + outside) / 2
            inside, outside = (middle, outside) if deviance(middle) < limit else (inside, middle)
        return outside

    return float(best), end(-5.0), end(5.0)
