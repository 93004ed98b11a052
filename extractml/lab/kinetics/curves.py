"""Curves of yield against time. Each is an amplitude times a shape, and rises from 0 at time 0."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.optimize import brentq, least_squares
from scipy.special import expit, stdtrit

from extractml.arrays import Floats

_LOG_RATES = np.linspace(-4, 7, 34)  # with the last time as the unit of time
_BOUND = 12.0  # on the logarithms, so that a curve without a plateau still ends its search
_WIDEST = np.log(100)  # an interval of more than a hundredfold either way says nothing


@dataclass(frozen=True)
class KineticModel:
    """Shape parameters are free numbers: logarithms of rates and exponents, and the logit of a share."""

    shape: Callable[..., Floats]
    starts: list[tuple[float, ...]]
    levels_off: bool = True

    @property
    def size(self) -> int:
        return len(self.starts[0]) + 1


def _first_order(time: Floats, log_rate: Floats) -> Floats:
    return -np.expm1(-np.exp(log_rate) * time)


def _two_site(time: Floats, log_fast: Floats, log_slow: Floats, logit: Floats) -> Floats:
    return expit(logit) * _first_order(time, log_fast) + expit(-logit) * _first_order(time, log_slow)


_SINGLE: list[tuple[float, ...]] = [(rate,) for rate in _LOG_RATES]
MODELS = {
    "first-order": KineticModel(_first_order, _SINGLE),
    "second-order": KineticModel(lambda time, log_rate: time / (np.exp(-log_rate) + time), _SINGLE),
    "power-law": KineticModel(lambda time, log_exponent: time ** np.exp(log_exponent), _SINGLE[:16], levels_off=False),
    "two-site": KineticModel(
        _two_site, [start for start in product(_LOG_RATES, _LOG_RATES, np.linspace(-3, 3, 13)) if start[0] > start[1]]
    ),
}


@dataclass(frozen=True)
class Fit:
    """yield = start + span × exp(free[0]) × shape(time / duration, *free[1:])."""

    name: str
    free: Floats
    spread: Floats  # times its transpose, the covariance of `free`
    start: float
    span: float
    duration: float
    n: int
    sse: float

    def predict(self, time: Floats) -> Floats:
        return self.start + self.span * np.exp(self.free[0]) * MODELS[self.name].shape(
            time / self.duration, *self.free[1:]
        )

    @property
    def aicc(self) -> float:
        """The error variance counts as a parameter. NaN where the points are too few."""
        count = len(self.free) + 1
        if self.n <= count + 1:
            return np.nan
        variance = max(self.sse / self.n, (1e-9 * self.span) ** 2)
        return float(self.n * np.log(variance) + 2 * count * self.n / (self.n - count - 1))

    def interval(self, weights: list[float], link: Callable[[Floats], Floats]) -> Floats:
        """A function of a weighted sum of the free parameters, with its 95% limits; NaN if the data set none."""
        row = np.r_[weights, np.zeros(len(self.free) - len(weights))]
        margin = stdtrit(self.n - len(self.free), 0.975) * np.linalg.norm(row @ self.spread)
        if margin > _WIDEST or np.abs(self.free[row != 0]).max() > 0.99 * _BOUND:
            margin = np.nan
        return link(row @ self.free + np.array([0, -margin, margin]))

    def parameters(self) -> dict[str, Floats]:
        """(estimate, low, high) in the table's units. Intervals are taken on the log scale, to stay positive."""

        def scaled(unit: float, *weights: float) -> Floats:
            return self.interval(list(weights), lambda value: unit * np.exp(value))

        span, rate = self.span, 1 / self.duration
        if self.name == "power-law":
            exponent = np.exp(self.free[1])
            slope = exponent * np.log(rate)  # of log B against the exponent's logarithm
            return {"B": scaled(span * np.exp(slope * (1 - self.free[1])), 1, slope), "n": scaled(1, 0, 1)}
        plateau = {"plateau": self.start + scaled(span, 1)}
        if self.name == "first-order":
            return plateau | {"k": scaled(rate, 0, 1)}
        if self.name == "second-order":
            peleg = {"peleg_k1": scaled(1 / (span * rate), -1, -1), "peleg_k2": scaled(1 / span, -1)}
            return plateau | {"k": scaled(rate / span, -1, 1), "initial_rate": scaled(span * rate, 1, 1)} | peleg
        share = self.interval([0, 0, 0, 1], expit)
        return plateau | {"f": share, "k_fast": scaled(rate, 0, 1), "k_slow": scaled(rate, 0, 0, 1)}

    def plateau(self) -> Floats:
        """NaN unless the curve has one, and the data place it to within a factor of two."""
        if not MODELS[self.name].levels_off:
            return np.full(3, np.nan)
        plateau = self.parameters()["plateau"]
        return plateau if plateau[2] - self.start < 2 * (plateau[0] - self.start) else np.full(3, np.nan)

    def time_to(self, share: float) -> float:
        """When the yield reaches this share of the plateau."""
        target = share * self.plateau()[0]
        if not target > self.start:
            return np.nan if np.isnan(target) else 0.0
        return float(
            brentq(lambda time: self.predict(time) - target, 0, self.duration * 10 * np.exp(_BOUND) / (1 - share))
        )


def fit_model(name: str, time: Floats, y: Floats, start: float) -> Fit:
    """Least squares on times above 0, polished from the best points of a grid of shapes."""
    model, duration, span = MODELS[name], time.max(), np.abs(y - start).max()
    time, rise = time / duration, (y - start) / span
    grid = np.array(model.starts)
    times, where, counts = np.unique(time, return_inverse=True, return_counts=True)
    thinned = slice(None, None, len(times) // 200 + 1)  # a logged curve of many points needs no more for a start
    shapes = model.shape(times[thinned], *grid.T[..., None])
    match, size = shapes @ np.bincount(where, rise)[thinned], shapes**2 @ counts[thinned]
    amplitudes = np.clip(match / size, 1e-4, 1e4)
    best = np.argsort(amplitudes * (amplitudes * size - 2 * match))[: model.size - 1]

    def residuals(free: Floats) -> Floats:
        return np.exp(free[0]) * model.shape(time, *free[1:]) - rise

    tolerances = dict.fromkeys(("xtol", "ftol", "gtol"), 1e-12)
    tries = [
        least_squares(
            residuals, np.r_[np.log(amplitudes[at]), grid[at]], bounds=(-_BOUND, _BOUND), max_nfev=200, **tolerances
        )
        for at in best
    ]
    found = min(tries, key=lambda result: result.cost)
    free, jacobian = found.x, found.jac
    if name == "two-site" and free[1] < free[2]:  # the fast site comes first
        free, jacobian = free[[0, 2, 1, 3]] * [1, 1, 1, -1], jacobian[:, [0, 2, 1, 3]] * [1, 1, 1, -1]
    _, singular, directions = np.linalg.svd(jacobian, full_matrices=False)
    spread = directions.T / np.maximum(singular, 1e-12)
    spread *= np.sqrt(max(2 * found.cost / (len(time) - len(free)), 1e-18))
    return Fit(name, free, spread, start, float(span), float(duration), len(time), 2 * found.cost * span**2)
