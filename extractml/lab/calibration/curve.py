"""A straight standard curve, its limits, and concentrations read from it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import fdtrc, fdtri, stdtrit

from extractml.arrays import Bools, Floats, Ints
from extractml.findings import SIGNIFICANT
from extractml.stats.significance import bonferroni_limit

Weighting = Literal["none", "1/x", "1/x2"]
_POWERS = {"none": 0, "1/x": 1, "1/x2": 2}
_VISIBLE_BEND = 0.01  # of the signal's span: precise readings make even a harmless bend significant
_FEWEST_BLANKS = 3  # fewer give no usable SD
# ICH Q2's multiples of σ / slope, for the limits of detection and of quantitation.
LOD_FACTOR = 3.3
LOQ_FACTOR = 10


@dataclass(frozen=True)
class DetectionLimits:
    """The limits of detection and of quantitation, as concentrations."""

    lod: float
    loq: float
    basis: str  # where σ came from, in words


@dataclass(frozen=True)
class Curve:
    """A line: signal = intercept + slope × concentration, with a variance of sd² × concentration^power."""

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
        """Student's t for 95% limits."""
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
        """The variance of the fitted signal: var(a) + 2x cov(a, b) + x² var(b)."""
        return self.covariance[0, 0] + 2 * x * self.covariance[0, 1] + x**2 * self.covariance[1, 1]

    def sample_error(self, x: Floats, readings: Ints, sd: Floats, blanks: Floats) -> tuple[Floats, Floats, Bools]:
        """The errors of samples' concentrations, Student's t for each, and whose readings disagree.

        Readings that scatter significantly more than the standards bring their own SD, and Satterthwaite's degrees of
        freedom. `blanks` counts the readings of a blank that was subtracted, and is NaN without one.
        """
        of_standards = self.sd**2 * np.maximum(x, self.x.min()) ** self.power
        own_df = np.maximum(readings - 1, 1)
        disagree = np.nan_to_num(sd) ** 2 > of_standards * fdtri(own_df, self.df, 1 - SIGNIFICANT)
        own = np.where(disagree, sd**2 / readings, 0)
        of_curve = self.line_variance(x) + of_standards * (~disagree / readings + np.nan_to_num(1 / blanks))
        own_share = own / np.maximum(own + of_curve, 1e-300)
        df = 1 / (own_share**2 / own_df + (1 - own_share) ** 2 / self.df)
        return np.sqrt(own + of_curve) / abs(self.slope), stdtrit(df, 0.975), disagree

    def limits(self, blanks: Floats) -> DetectionLimits:
        """LOD and LOQ, from the scatter of the blanks' signals if there are enough, or else from the curve."""
        if len(blanks) >= _FEWEST_BLANKS and np.ptp(blanks) > 0:
            sigma = float(blanks.std(ddof=1))
            basis = "the SD of the blanks"
        elif self.power:
            sigma = np.sqrt(self.covariance[0, 0])
            basis = "the standard error of the intercept"
        else:
            sigma = self.sd
            basis = "the residual SD"
        return DetectionLimits(LOD_FACTOR * sigma / abs(self.slope), LOQ_FACTOR * sigma / abs(self.slope), basis)


def fit_curve(x: Floats, y: Floats, weighting: Weighting) -> Curve:
    """Fits a line to the signals `y` at the concentrations `x`, by weighted least squares."""
    power = _POWERS[weighting]
    weights = 1 / x**power
    mean_x = np.average(x, weights=weights)
    mean_y = np.average(y, weights=weights)
    ss_x = weights @ (x - mean_x) ** 2
    slope = weights @ ((x - mean_x) * (y - mean_y)) / ss_x
    intercept = mean_y - slope * mean_x
    variance = weights @ (y - mean_y - slope * (x - mean_x)) ** 2 / (len(x) - 2)
    covariance = variance / ss_x * np.array([[ss_x / weights.sum() + mean_x**2, -mean_x], [-mean_x, 1]])
    return Curve(x, y, power, float(slope), float(intercept), float(np.sqrt(variance)), covariance)


def _polynomial(curve: Curve, degree: int) -> tuple[Floats, Floats]:
    """The weighted residuals and the leverages of a polynomial through the standards."""
    root_weights = np.sqrt(curve.weights)
    powers = np.vander(curve.x / curve.x.max(), degree + 1)
    basis, _ = np.linalg.qr(powers * root_weights[:, None])
    y = root_weights * curve.y
    return y - basis @ (basis.T @ y), (basis**2).sum(axis=1)


def _is_visible(curve: Curve, weighted_residuals: Floats) -> Bools:
    """Which departures from the curve are large enough to matter."""
    return np.abs(weighted_residuals) / np.sqrt(curve.weights) > _VISIBLE_BEND * np.ptp(curve.y)


def mandel_p(curve: Curve) -> float:
    """Mandel's test of whether a parabola fits better: F = (SSE_line − SSE_parabola) / (SSE_parabola / (n − 3))."""
    if curve.df < 2 or curve.r2 > 1 - 1e-12:  # an exact line leaves only rounding to test
        return np.nan
    line_sse = float((_polynomial(curve, 1)[0] ** 2).sum())
    parabola_sse = float((_polynomial(curve, 2)[0] ** 2).sum())
    df = curve.df - 1
    f = max(line_sse - parabola_sse, 0) / max(parabola_sse, 1e-16 * line_sse) * df
    return float(fdtrc(1, df, f))


def is_bent(curve: Curve) -> bool:
    """Whether the standards bend away from the line, both significantly and visibly."""
    bend = _polynomial(curve, 1)[0] - _polynomial(curve, 2)[0]
    return bool(mandel_p(curve) < SIGNIFICANT and _is_visible(curve, bend).any())


def outliers(curve: Curve) -> Bools:
    """Which standards have an externally studentized residual past the Bonferroni limit. A bend is no outlier."""
    degree = 2 if is_bent(curve) else 1
    residuals, leverage = _polynomial(curve, degree)
    df = len(curve.x) - degree - 2
    if df < 2:
        return np.zeros(len(curve.x), bool)
    # Leaving a standard out lowers the SSE by e² / (1 − h), and t² = that share / (the SSE that is left / df).
    own_sse = residuals**2 / np.maximum(1 - leverage, 1e-9)
    other_sse = residuals @ residuals - own_sse
    significant = own_sse * df > bonferroni_limit(len(own_sse), df) ** 2 * other_sse
    return significant & _is_visible(curve, residuals)
