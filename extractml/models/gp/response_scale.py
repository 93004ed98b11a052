"""Chooses between the response as it is and its logarithm, by the evidence of the training rows."""

from dataclasses import dataclass

import numpy as np

from extractml.arrays import Bools, Floats, Ints
from extractml.models.gp.covariance import CovarianceSystem
from extractml.models.gp.evidence import Evidence, warp_strengths, weigh
from extractml.models.gp.settings import Observations

# The largest response must be this many times the smallest. Over less, a warp bends it as a logarithm would.
_LEAST_SPAN = 5.0
# The logarithm magnifies every error at the top of the range, so it has to be this many times as likely.
_LEAST_LIKELIHOOD_RATIO = 3000.0
# Far less will do for a response that spans decades, where most rows would otherwise look alike. That is one whose
# second largest value (the largest may be mistyped) is this many times its median.
_DECADES_SKEW = 5.0
_LEAST_RATIO_FOR_DECADES = 3.0
# Keeps a prediction far outside the rows finite, and its square too.
_LARGEST_EXPONENT = 300.0


@dataclass(frozen=True)
class Logarithm:
    """scaled = (ln(response) - middle) / half_range"""

    middle: float
    half_range: float

    def responses(self, scaled: Floats) -> Floats:
        """The responses that these scaled values stand for."""
        exponents = self.middle + self.half_range * scaled
        return np.exp(exponents.clip(-_LARGEST_EXPONENT, _LARGEST_EXPONENT))


@dataclass(frozen=True)
class ScaledResponse:
    """A task's responses or their logarithms, scaled to run from -1 to +1, and what they say of each hypothesis."""

    logarithmic: bool
    middle: float
    half_range: float
    observed: Observations
    warps: Floats
    evidence: Evidence
    log_likelihood: float  # of the responses in their own units, so that scales can be compared

    @classmethod
    def of(
        cls, y: Floats, setting_of_row: Ints, system: CovarianceSystem, kept: Bools, logarithmic: bool
    ) -> "ScaledResponse":
        """Scales the training rows' responses `y`, and weighs the hypotheses. See `weigh` for `system` and `kept`."""
        values = y
        if logarithmic:
            values = np.log(y)
        middle = float(values.min() + values.max()) / 2
        half_range = float(np.ptp(values)) / 2 or 1.0
        observed = Observations.of((values - middle) / half_range, setting_of_row)
        warps = warp_strengths(middle, half_range)
        log_jacobian = -observed.df * np.log(half_range)
        if logarithmic:
            warps = np.zeros(1)
            # The flat prior of the intercept takes up one setting's share, as it does of the range.
            log_jacobian -= observed.df * (middle + half_range * observed.means.mean())
        evidence = weigh(system, kept, observed, warps)
        return cls(logarithmic, middle, half_range, observed, warps, evidence, evidence.log_total + log_jacobian)

    @property
    def logarithm(self) -> Logarithm | None:
        """The way back to the response's units, if the logarithm was taken."""
        if self.logarithmic:
            return Logarithm(self.middle, self.half_range)
        return None


def on_likeliest_scale(y: Floats, setting_of_row: Ints, system: CovarianceSystem, kept: Bools) -> ScaledResponse:
    """The responses as they are, unless they are all positive, span a wide range, and clearly favour the logarithm."""
    plain = ScaledResponse.of(y, setting_of_row, system, kept, logarithmic=False)
    if y.min() <= 0 or y.max() < _LEAST_SPAN * y.min():
        return plain
    logarithmic = ScaledResponse.of(y, setting_of_row, system, kept, logarithmic=True)
    least_ratio = _LEAST_LIKELIHOOD_RATIO
    if np.sort(y)[-2] > _DECADES_SKEW * np.median(y):
        least_ratio = _LEAST_RATIO_FOR_DECADES
    if logarithmic.log_likelihood - plain.log_likelihood > np.log(least_ratio):
        return logarithmic
    return plain
