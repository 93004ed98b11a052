"""Curves of yield against time. Each is an amplitude times a shape, and rises from 0 at time 0."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from scipy.special import expit, stdtrit

from extractml.arrays import Floats

_LOG_RATES = np.linspace(-4, 7, 34)  # with the last time as the unit of time
BOUND = 12.0  # on the logarithms, so that a curve without a plateau still ends its search
_WIDEST = np.log(100)  # an interval of more than a hundredfold either way says nothing
_AT_BOUND = 0.99 * BOUND  # a parameter that ran this far was stopped by the bound, not by the data
_ZOOMS = 4  # each narrows the search for a time a hundredfold


@dataclass(frozen=True)
class KineticModel:
    """A kind of curve. Its shape's parameters are free numbers: logarithms of rates and exponents, or a logit."""

    shape: Callable[..., Floats]
    starts: Floats  # a grid of the shape's parameters
    equation: str  # with the names of `KineticFit.parameters`, and `rise` and `slow`, in braces
    levels_off: bool = True

    @property
    def size(self) -> int:
        """The number of parameters, with the amplitude."""
        return len(self.starts.T) + 1


def _first_order(time: Floats, log_rate: Floats) -> Floats:
    """1 − exp(−kt)."""
    return -np.expm1(-np.exp(log_rate) * time)


def _second_order(time: Floats, log_rate: Floats) -> Floats:
    """t / (1/k + t), which is also Peleg's curve."""
    return time / (np.exp(-log_rate) + time)


def _power_law(time: Floats, log_exponent: Floats) -> Floats:
    """t^n."""
    return time ** np.exp(log_exponent)


def _two_site(time: Floats, log_fast: Floats, log_slow: Floats, logit: Floats) -> Floats:
    """f (1 − exp(−k_fast t)) + (1 − f) (1 − exp(−k_slow t)): washing, then diffusion."""
    return expit(logit) * _first_order(time, log_fast) + expit(-logit) * _first_order(time, log_slow)


_RATE_STARTS = _LOG_RATES[:, None]
_EXPONENT_STARTS = _RATE_STARTS[:16]  # exponents up to e
_TWO_SITE_STARTS = np.array(
    [
        (fast, slow, logit)
        for fast, slow, logit in product(_LOG_RATES, _LOG_RATES, np.linspace(-3, 3, 13))
        if fast > slow
    ]
)
MODELS = {
    "first-order": KineticModel(_first_order, _RATE_STARTS, "{rise}*(1 - exp(-{k}*t))"),
    "second-order": KineticModel(_second_order, _RATE_STARTS, "t/({peleg_k1} + {peleg_k2}*t)"),
    "power-law": KineticModel(_power_law, _EXPONENT_STARTS, "{B}*t^{n}", levels_off=False),
    "two-site": KineticModel(
        _two_site, _TWO_SITE_STARTS, "{rise}*(1 - {f}*exp(-{k_fast}*t) - {slow}*exp(-{k_slow}*t))"
    ),
}


@dataclass(frozen=True)
class KineticFit:
    """A fitted curve: yield = start + span × exp(free[0]) × shape(time / duration, *free[1:])."""

    name: str
    free: Floats
    spread: Floats  # times its transpose, the covariance of `free`
    df: int  # of that covariance
    influence: Floats  # (parameters, points): how far `free` moves for a unit of each point
    start: float
    span: float  # the farthest that a yield lies from the start
    duration: float  # the last time
    n: int
    sse: float
    other_reading: "KineticFit | None" = None  # the same curve with errors that carry over, where they may

    def predict(self, time: Floats) -> Floats:
        shape = MODELS[self.name].shape(time / self.duration, *self.free[1:])
        return self.start + self.span * np.exp(self.free[0]) * shape

    @property
    def aicc(self) -> float:
        """n ln(SSE/n) + 2kn / (n − k − 1), where k counts the error variance too. NaN where the points are too few."""
        count = len(self.free) + 1
        if self.n <= count + 1:
            return np.nan
        variance = max(self.sse / self.n, (1e-9 * self.span) ** 2)  # exact fits tie, whatever their rounding
        return float(self.n * np.log(variance) + 2 * count * self.n / (self.n - count - 1))

    def _interval(self, weights: list[float], link: Callable[[Floats], Floats]) -> Floats:
        """A function of a weighted sum of the free parameters, with its 95% limits; NaN if the data set none."""
        row = np.zeros(len(self.free))
        row[: len(weights)] = weights
        margin = stdtrit(self.df, 0.975) * np.linalg.norm(row @ self.spread)
        if margin > _WIDEST or np.abs(self.free[row != 0]).max() > _AT_BOUND:
            margin = np.nan
        return link(row @ self.free + np.array([0, -margin, margin]))

    @cached_property
    def parameters(self) -> dict[str, Floats]:
        """(estimate, low, high) in the table's units. Intervals are taken on the log scale, to stay positive."""
        parameters = self._own_parameters()
        if self.other_reading is None:
            return parameters
        for name, (_, low, high) in self.other_reading.parameters.items():
            estimate, own_low, own_high = parameters[name]
            parameters[name] = np.array([estimate, np.minimum(low, own_low), np.maximum(high, own_high)])
        return parameters

    def _own_parameters(self) -> dict[str, Floats]:
        def scaled(unit: float, *weights: float) -> Floats:
            """unit × exp(weights · free), with its limits."""
            return self._interval(list(weights), lambda value: unit * np.exp(value))

        span = self.span
        rate = 1 / self.duration
        if self.name == "power-law":
            exponent = np.exp(self.free[1])
            slope = exponent * np.log(rate)  # of log B against the exponent's logarithm
            return {"B": scaled(span * np.exp(slope * (1 - self.free[1])), 1, slope), "n": scaled(1, 0, 1)}
        plateau = self.start + scaled(span, 1)
        if self.name == "first-order":
            return {"plateau": plateau, "k": scaled(rate, 0, 1)}
        if self.name == "second-order":
            return {
                "plateau": plateau,
                "k": scaled(rate / span, -1, 1),
                "initial_rate": scaled(span * rate, 1, 1),
                "peleg_k1": scaled(1 / (span * rate), -1, -1),
                "peleg_k2": scaled(1 / span, -1),
            }
        return {
            "plateau": plateau,
            "f": self._interval([0, 0, 0, 1], expit),
            "k_fast": scaled(rate, 0, 1),
            "k_slow": scaled(rate, 0, 0, 1),
        }

    def plateau(self) -> Floats:
        """The plateau with its limits. NaN unless the curve has one, and the data place it within a factor of two."""
        if MODELS[self.name].levels_off:
            plateau = self.parameters["plateau"]
            rise, _, highest_rise = plateau - self.start
            if highest_rise < 2 * rise:
                return plateau
        return np.full(3, np.nan)

    def time_to(self, share: float) -> float:
        """When the yield reaches this share of the plateau."""
        target = share * self.plateau()[0]
        if np.isnan(target):
            return np.nan
        if target <= self.start:
            return 0.0
        latest = 10 * np.exp(BOUND) / (1 - share)  # even the slowest curve is there by then
        log_times = np.log(self.duration) + np.log([1 / latest, latest])
        for _ in range(_ZOOMS):
            log_times = np.linspace(log_times[0], log_times[1], 101)
            yields = self.predict(np.exp(log_times))
            past = np.clip(np.searchsorted(yields, target), 1, 100)
            log_times = log_times[past - 1 : past + 1]
        return float(np.exp(np.interp(target, yields[past - 1 : past + 1], log_times)))
