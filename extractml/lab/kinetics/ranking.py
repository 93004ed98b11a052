"""Fits the curves that a time course can carry, and ranks them."""

from collections.abc import Sequence

import numpy as np

from extractml.arrays import Floats
from extractml.lab.kinetics.curves import MODELS, KineticFit, fit_model
from extractml.lab.kinetics.reading import TimeCourse

_FEWEST_TIMES = 3  # the simplest curve has two parameters


def obstacle(course: TimeCourse) -> str | None:
    """Why no curve can be fitted to a course, if none can."""
    later = course.time > 0
    count = len(np.unique(course.time[later]))
    if count < _FEWEST_TIMES:
        return f"A curve needs yields at {_FEWEST_TIMES} or more times after 0, and there are {count}."
    if not course.y[later].mean() > course.start:
        return "The yield does not rise from its value at time 0, so no extraction curve fits."
    return None


def ranked_fits(course: TimeCourse, models: Sequence[str]) -> list[KineticFit]:
    """The fitted curves by AICc. Those with too few points for it come last, the simplest and closest first.

    Every curve passes through the start, so the readings at time 0 count as no evidence for any of them.
    """
    if obstacle(course):
        return []
    later = course.time > 0
    time = course.time[later]
    carried = [name for name in models if MODELS[name].size < len(np.unique(time))]
    fits = [fit_model(name, time, course.y[later], course.start) for name in carried]
    return sorted(fits, key=lambda fit: (np.nan_to_num(fit.aicc, nan=np.inf), len(fit.free), fit.sse))


def akaike_weights(ranked: Sequence[KineticFit]) -> Floats:
    """Each curve's share of the evidence: exp(−ΔAICc / 2), scaled to a sum of 1."""
    support = np.array([np.exp((ranked[0].aicc - fit.aicc) / 2) for fit in ranked])
    return support / (np.nansum(support) or 1)
