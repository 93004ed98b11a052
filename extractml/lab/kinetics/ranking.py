"""Fits the curves that a time course can carry, and ranks them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from extractml.arrays import Floats
from extractml.lab.columns import correlation
from extractml.lab.kinetics.curves import MODELS, KineticFit, fit_model
from extractml.lab.kinetics.reading import TimeCourse

_FEWEST_TIMES = 3  # the simplest curve has two parameters
_CARRIED_OVER = 0.3  # the correlation of a replicate's successive departures from the mean
_CLEARLY_SEPARATE = 6  # twice the log of a likelihood ratio of 20


def obstacle(course: TimeCourse) -> str | None:
    """Why no curve can be fitted to a course, if none can."""
    later = course.time > 0
    count = len(np.unique(course.time[later]))
    if count < _FEWEST_TIMES:
        return f"A curve needs yields at {_FEWEST_TIMES} or more times after 0, and there are {count}."
    if not course.y[later].mean() > course.start:
        return "The yield does not rise from its value at time 0, so no extraction curve fits."
    return None


def ranked_fits(course: TimeCourse, models: Sequence[str], cumulative: bool | None) -> list[KineticFit]:
    """The fitted curves by AICc. Those with too few points for it come last, the simplest and closest first.

    Every curve passes through the start, so the readings at time 0 count as no evidence for any of them.
    If `cumulative` is None and the yields may be running totals, the limits hold for both readings.
    """
    if obstacle(course):
        return []
    later = course.time > 0
    time = course.time[later]
    carried = [name for name in models if MODELS[name].size < len(np.unique(time))]
    fits = [fit_model(name, time, course.y[later], course.start, bool(cumulative)) for name in carried]
    if cumulative is None and fits and _may_be_summed(course):
        summed = [fit_model(name, time, course.y[later], course.start, cumulative=True) for name in carried]
        if not _clearly_separate(course, fits, summed):
            fits = [replace(fit, other_reading=other) for fit, other in zip(fits, summed, strict=True)]
    return sorted(fits, key=lambda fit: (np.nan_to_num(fit.aicc, nan=np.inf), len(fit.free), fit.sse))


def _may_be_summed(course: TimeCourse) -> bool:
    """Whether errors may carry over from one time to the next. Replicates show it by keeping their order."""
    readings = pd.DataFrame({"time": course.time, "y": course.y})[course.time > 0]
    at_time = readings.groupby("time")
    readings = readings.assign(replicate=at_time.cumcount(), departure=readings.y - at_time.y.transform("mean"))
    if at_time.size().median() < 2:
        return True
    departures = readings.pivot(index="time", columns="replicate", values="departure").to_numpy()
    return correlation(departures[1:].ravel(), departures[:-1].ravel()) > _CARRIED_OVER


def _clearly_separate(course: TimeCourse, fits: list[KineticFit], summed: list[KineticFit]) -> bool:
    """Whether single yields fall somewhere, as a total cannot, and fit far better as separate readings."""
    if fits[0].n != summed[0].n or (np.diff(course.y[np.argsort(course.time)]) >= 0).all():
        return False
    ratio = min(fit.sse for fit in summed) / max(min(fit.sse for fit in fits), 1e-300)
    return bool(ratio > np.exp(_CLEARLY_SEPARATE / fits[0].n))


def akaike_weights(ranked: Sequence[KineticFit]) -> Floats:
    """Each curve's share of the evidence: exp(−ΔAICc / 2), scaled to a sum of 1."""
    support = np.array([np.exp((ranked[0].aicc - fit.aicc) / 2) for fit in ranked])
    return support / (np.nansum(support) or 1)
