"""A straight standard curve, its limits, and concentrations read from it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import fdtrc, stdtrit

from extractml.arrays import Bools, Floats, Ints
from extractml.findings import SIGNIFICANT
from extractml.stats.significance import bonferroni_limit

Weighting = Literal["none", "1/x", "1/x2"]
_POWERS = {"none": 0, "1/x": 1, "1/x2": 2}
_VISIBLE_BEND = 0.01  # of the signal's span: precise readings make even a harmless bend significant


@dataclass(frozen=True)
class Curve:
    """signal = intercept + slope × concentration, with a variance of sd² × concentration^power."""

    x: Floats
    y: Floats
    power: int
    slope: float
    intercept: float
    sd: float
    covariance: Floats  # of (intercept, slope)

    @property
    def df(self) -> int:
        return len(self.x) - 2

    @property
    def t(self) -> float:
        return float(stdtrit(self.df, 0.975))

    @property
    def weights(self) -> Floats:
        return 1 / self.x**self.power

    @property
    def r2(self) -> float:
        total = self.weights @ (self.y - np.average(self.y, weights=self.weights)) ** 2
        return float(1 - self.sd**2 * self.df / total)

    def signal(self, x: Floats) -> Floats:
        return self.intercept + self.slope * x

    def concentration(self, signal: Floats) -> Floats:
        return (signal - self.intercept) / self.slope

    def line_variance(self, x: Floats) -> Floats:
        return self.covariance[0, 0] + 2 * x * self.covariance[0, 1] + x**2 * self.covariance[1, 1]

    def standard_error(self, x: Floats, readings: Ints) -> Floats:
        """Of a concentration read from the mean of so many readings: their scatter, and the line's own error."""
        scatter = self.sd**2 * np.maximum(x, self.x.min()) ** self.power / readings
        return np.sqrt(scatter + self.line_variance(x)) / abs(self.slope)

    def limits(self, blanks: Floats) -> tuple[float, float, str]:
        """LOD and LOQ as 3.3 and 10 σ / slope (ICH Q2), and where σ came from."""
        if len(blanks) >= 3 and np.ptp(blanks) > 0:
            sigma, basis = float(blanks.std(ddof=1)), "the SD of the blanks"
        elif self.power:
            sigma, basis = np.sqrt(self.covariance[0, 0]), "the standard error of the intercept"
        else:
            sigma, basis = self.sd, "the residual SD"
        return 3.3 * sigma / abs(self.slope), 10 * sigma / abs(self.slope), basis


def fit_curve(x: Floats, y: Floats, weighting: Weighting) -> Curve:
    power = _POWERS[weighting]
    weights = 1 / x**power
    mean_x, mean_y = np.average(x, weights=weights), np.average(y, weights=weights)
    spread = weights @ (x - mean_x) ** 2
    slope = weights @ ((x - mean_x) * (y - mean_y)) / spread
    variance = weights @ (y - mean_y - slope * (x - mean_x)) ** 2 / (len(x) - 2)
    covariance = variance / spread * np.array([[spread / weights.sum() + mean_x**2, -mean_x], [-mean_x, 1]])
    return Curve(x, y, power, float(slope), float(mean_y - slope * mean_x), float(np.sqrt(variance)), covariance)


def _polynomial(curve: Curve, degree: int) -> tuple[Floats, Floats]:
    """The weighted residuals and the leverages of a polynomial through the standards."""
    root = np.sqrt(curve.weights)
    basis = np.linalg.qr(np.vander(curve.x / curve.x.max(), degree + 1) * root[:, None])[0]
    return root * curve.y - basis @ (basis.T @ (root * curve.y)), (basis**2).sum(axis=1)


def mandel_p(curve: Curve) -> float:
    """Mandel's test: whether a parabola fits better than the line."""
    if curve.df < 2 or curve.r2 > 1 - 1e-12:
        return np.nan
    line, parabola = (float((_polynomial(curve, degree)[0] ** 2).sum()) for degree in (1, 2))
    return float(fdtrc(1, curve.df - 1, max(line - parabola, 0) / max(parabola, 1e-16 * line) * (curve.df - 1)))


def is_bent(curve: Curve) -> bool:
    bend = (_polynomial(curve, 1)[0] - _polynomial(curve, 2)[0]) / np.sqrt(curve.weights)
    return bool(mandel_p(curve) < SIGNIFICANT and np.abs(bend).max() > _VISIBLE_BEND * np.ptp(curve.y))


def outliers(curve: Curve) -> Bools:
    """Standards whose externally studentized residual passes the Bonferroni limit. A bend is no outlier."""
    degree = 2 if is_bent(curve) else 1
    residuals, leverage = _polynomial(curve, degree)
    df = len(curve.x) - degree - 2
    if df < 2:
        return np.zeros(len(curve.x), bool)
    own = residuals**2 / np.maximum(1 - leverage, 1e-9)
    visible = np.abs(residuals) / np.sqrt(curve.weights) > _VISIBLE_BEND * np.ptp(curve.y)
    return visible & (own * df > bonferroni_limit(len(own), df) ** 2 * (residuals @ residuals - own))
