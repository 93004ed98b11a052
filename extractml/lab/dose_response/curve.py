"""The four-parameter logistic curve, and the dose at which it passes 50%."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, stdtrit

from extractml.arrays import Floats, Ints
from extractml.findings import SIGNIFICANT
from extractml.lab.curve_fitting import fit_curves
from extractml.stats.one_way import Groups
from extractml.stats.significance import f_test

HALF = 50.0
FEWEST_DOSES = 3  # above 0: the simplest curve has two parameters
DOSES_FOR_PLATEAUS = 5  # four parameters, and a dose to spare
_PLAUSIBLE = (-20, 120)  # a plateau of a percentage, allowing for an error in the control
_NEAR_PLATEAU = 0.15  # of the curve's height: an outermost dose that comes so close shows the plateau
_LOG_SLOPES = (np.log(0.05), np.log(20))  # from all but flat to a step
_MIDPOINT_REACH = np.log(1e4)  # beyond the doses
_SCALES = np.array([30, 30, 1, 1])  # changes of the parameters that matter about equally
_FEWEST_DF_TO_WIDEN = 3  # with fewer, Student's t would make any limits useless


@dataclass(frozen=True)
class Logistic:
    """response = start + (end − start) / (1 + (midpoint / dose)^slope)."""

    parameters: Floats  # start, end, ln midpoint, ln slope
    held: tuple[int, ...]  # the places of the plateaus that were not fitted
    spread: Floats  # times its transpose, the covariance of the parameters
    df: int  # of that covariance
    sse: float  # of the doses' means, each weighted by its readings
    misfits: bool  # whether the means lie farther from the curve than their replicates explain

    @property
    def midpoint(self) -> float:
        return float(np.exp(self.parameters[2]))

    @property
    def slope(self) -> float:
        return float(np.exp(self.parameters[3]))

    def predict(self, dose: Floats) -> Floats:
        return _logistic(self.parameters, dose)

    def ic50(self) -> Floats:
        """The dose at 50% with its 95% limits, by the delta method on its logarithm. NaN if the curve has none."""
        start, end, log_midpoint, _ = self.parameters
        if (HALF - start) * (end - HALF) <= 0:
            return np.full(3, np.nan)
        shift = np.log((HALF - start) / (end - HALF)) / self.slope
        gradient = np.array([-1 / (HALF - start) / self.slope, -1 / (end - HALF) / self.slope, 1, -shift])
        margin = stdtrit(self.df, 0.975) * np.linalg.norm(gradient @ self.spread)
        with np.errstate(over="ignore"):
            return np.exp(log_midpoint + shift + np.array([0, -margin, margin]))


def _logistic(parameters: Floats, dose: Floats) -> Floats:
    """The response at each dose, for one set of parameters or for many."""
    start, end, log_midpoint, log_slope = np.moveaxis(parameters, -1, 0)[..., None]
    with np.errstate(divide="ignore"):  # a dose of 0 lies on the first plateau
        return start + (end - start) * expit(np.exp(log_slope) * (np.log(dose) - log_midpoint))


def fit_curve(doses: Floats, groups: Groups, rising: bool) -> tuple[Logistic, Floats]:
    """Fits the curve, holding at 0 or 100% each plateau that the data do not give. Also gives the IC50 with limits."""
    if len(doses) < DOSES_FOR_PLATEAUS:
        curve = _fit(doses, groups, rising, held=(0, 1))
        return curve, curve.ic50()
    free = _fit(doses, groups, rising, held=())
    curve = free
    while doubtful := _doubtful_plateaus(curve, doses):
        simpler = _fit(doses, groups, rising, held=(*curve.held, doubtful[0]))
        if _is_plausible(curve) and _fits_worse(simpler, curve, groups):
            break
        curve = simpler
    ic50 = curve.ic50()
    _, low, high = free.ic50()
    if curve.held and free.df >= _FEWEST_DF_TO_WIDEN and np.isfinite(high):
        # A held plateau is an assumption, which must not narrow the limits.
        ic50 = np.array([ic50[0], min(ic50[1], low), max(ic50[2], high)])
    return curve, ic50


def _doubtful_plateaus(curve: Logistic, doses: Floats) -> list[int]:
    """The fitted plateaus that no dose comes near, or that no percentage can have; the farthest first."""
    plateaus = curve.parameters[:2]
    gaps = np.abs(curve.predict(doses[[0, -1]]) - plateaus)
    doubtful = (gaps > _NEAR_PLATEAU * np.ptp(plateaus)) | (plateaus != np.clip(plateaus, *_PLAUSIBLE))
    return [int(place) for place in np.argsort(-gaps) if doubtful[place] and place not in curve.held]


def _is_plausible(curve: Logistic) -> bool:
    plateaus = curve.parameters[:2]
    return bool((plateaus == np.clip(plateaus, *_PLAUSIBLE)).all())


def _fits_worse(simpler: Logistic, curve: Logistic, groups: Groups) -> bool:
    df = int(groups.n.sum()) - 4 + len(curve.held)
    _, p = f_test(max(simpler.sse - curve.sse, 0), 1, max(curve.sse + groups.ss_within, 1e-12), df)
    return p < SIGNIFICANT


def _fit(doses: Floats, groups: Groups, rising: bool, held: tuple[int, ...]) -> Logistic:
    """Least squares on all readings, which is that on the means weighted by their numbers."""
    log_doses = np.log(doses[doses > 0])
    plateaus = [0.0, 100.0] if rising else [100.0, 0.0]
    weights = np.sqrt(groups.n)
    fitted = [place for place in range(4) if place not in held]

    def misses(parameters: Floats) -> Floats:
        return weights * (_logistic(parameters, doses) - groups.mean)

    guesses = np.array([[*plateaus, midpoint, log_slope] for midpoint in log_doses for log_slope in (-0.7, 0, 1)])
    guess = guesses[(misses(guesses) ** 2).sum(axis=1).argmin()]
    scales = _SCALES[fitted]

    def completed(free: Floats) -> Floats:
        parameters = np.tile(guess, (*free.shape[:-1], 1))
        parameters[..., fitted] = free * scales
        return parameters

    def residuals(free: Floats, _: Ints) -> Floats:
        return misses(completed(free))

    lowest = np.array([-np.inf, -np.inf, log_doses[0] - _MIDPOINT_REACH, _LOG_SLOPES[0]])
    highest = np.array([np.inf, np.inf, log_doses[-1] + _MIDPOINT_REACH, _LOG_SLOPES[1]])
    best = fit_curves(residuals, guess[None, fitted] / scales, lowest[fitted] / scales, highest[fitted] / scales)
    sse = float((best.residuals**2).sum())
    variance, df, misfits = _error(sse, len(doses) - len(fitted), groups)
    _, singular, directions = np.linalg.svd(best.jacobian[0] / scales, full_matrices=False)
    spread = np.zeros((4, len(fitted)))
    spread[fitted] = np.sqrt(variance) * directions.T / np.maximum(singular, 1e-9)
    return Logistic(completed(best.parameters[0]), held, spread, df, sse, misfits)


def _error(sse: float, df: int, groups: Groups) -> tuple[float, int, bool]:
    """The variance of a reading, its degrees of freedom, and whether the curve lacks fit.

    Wells filled from one dilution agree better than the doses do, so then only the means' scatter counts.
    """
    if groups.df_within:
        _, p = f_test(sse, df, max(groups.ss_within, 1e-12), groups.df_within)
        if p < SIGNIFICANT:
            return sse / df, df, True
    return (sse + groups.ss_within) / (df + groups.df_within), df + groups.df_within, False
