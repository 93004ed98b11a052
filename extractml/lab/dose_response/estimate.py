"""Each sample's IC50, or the reason why it has none."""

from dataclasses import dataclass, field

import numpy as np

from extractml.arrays import Floats
from extractml.lab.dose_response.curve import FEWEST_DOSES, HALF, Logistic, fit_curve
from extractml.lab.dose_response.reading import DoseSeries


@dataclass(frozen=True)
class Potency:
    """A sample with its curve and IC50."""

    sample: DoseSeries
    curve: Logistic | None = None
    ic50: Floats = field(default_factory=lambda: np.full(3, np.nan))  # estimate, low, high
    bound: str = ""  # such as `> 200`, where the IC50 lies beyond the doses
    reason: str = ""  # why there is no IC50

    @property
    def r2(self) -> float:
        groups = self.sample.groups
        if self.curve is None:
            return np.nan
        return 1 - (self.curve.sse + groups.ss_within) / (groups.ss_between + groups.ss_within)


def estimate(sample: DoseSeries) -> Potency:
    """Fits a sample's curve. An IC50 is given only between doses whose responses lie on both sides of 50%."""
    doses = sample.doses[sample.doses > 0]
    means = sample.groups.mean[sample.doses > 0]
    if len(doses) < FEWEST_DOSES:
        reason = f"A curve needs {FEWEST_DOSES} or more doses above 0, and there are {len(doses)}."
        return Potency(sample, reason=reason)
    if not means.min() <= HALF <= means.max():
        return _beyond_the_doses(sample, doses, means)
    if np.ptp(means) and sample.rising is not None:
        curve, ic50 = fit_curve(sample.doses, sample.groups, sample.rising)
        if doses[0] <= ic50[0] <= doses[-1]:
            return Potency(sample, curve, ic50)
    return Potency(sample, reason="The response touches 50%, but no curve through the data passes it within the doses.")


def _beyond_the_doses(sample: DoseSeries, doses: Floats, means: Floats) -> Potency:
    below = bool(means.max() < HALF)
    side = "below" if below else "above"
    seen = f"The response stays {side} 50% at every dose ({means.min():.3g} to {means.max():.3g}%)"
    if sample.rising is None:
        return Potency(sample, reason=f"{seen}, and hardly changes.")
    if sample.rising == below:
        reason = f"{seen}, so it does not reach 50%: any IC50 lies above the highest dose, {doses[-1]:g}."
        return Potency(sample, bound=f"> {doses[-1]:g}", reason=reason)
    reason = f"{seen}, so it is past 50% from the start: the IC50 lies below the lowest dose, {doses[0]:g}."
    return Potency(sample, bound=f"< {doses[0]:g}", reason=reason)
