"""Fits the curves that a time course can carry, and ranks them."""

from collections.abc import Sequence

import numpy as np

from extractml.arrays import Floats
from extractml.lab.kinetics.carried_errors import as_running_total, possible_totals, with_replicates_scatter
from extractml.lab.kinetics.curves import MODELS, KineticFit
from extractml.lab.kinetics.fitting import fit_model
from extractml.lab.kinetics.reading import TimeCourse

_FEWEST_TIMES = 3  # the simplest curve has two parameters


def obstacle(course: TimeCourse) -> str | None:
    """Why no curve can be fitted to a course, if none can."""
    time, y = course.later
    count = len(np.unique(time))
    if count < _FEWEST_TIMES:
        return f"A curve needs yields at {_FEWEST_TIMES} or more times after 0, and there are {count}."
    if not y.mean() > course.start:
        return "The yield does not rise from its value at time 0, so no extraction curve fits."
    return None


def ranked_fits(
    courses: Sequence[TimeCourse], models: Sequence[str], cumulative: bool | None
) -> list[list[KineticFit]]:
    """Each course's curves by AICc. Those with too few points for it come last, the simplest and closest first.

    Every curve passes through the start, so the readings at time 0 count as no evidence for any of them.
    If `cumulative` is None, the limits also hold for errors that carry over, unless the data rule those out.
    """
    usable = {index: course for index, course in enumerate(courses) if not obstacle(course)}
    fits = _fits(usable, models, bool(cumulative))
    if cumulative is None:
        for index, summed in _fits(possible_totals(usable), models, cumulative=True).items():
            fits[index] = as_running_total(courses[index], fits[index], summed)
        fits = {index: with_replicates_scatter(courses[index], of_course) for index, of_course in fits.items()}
    return [sorted(fits.get(index, []), key=_rank) for index in range(len(courses))]


def _fits(courses: dict[int, TimeCourse], models: Sequence[str], cumulative: bool) -> dict[int, list[KineticFit]]:
    """The curves for which each course has times enough, by the course's number."""
    fits: dict[int, list[KineticFit]] = {}
    for name in models:
        able = {index: course for index, course in courses.items() if MODELS[name].size < len(course.later_means[0])}
        for index, fit in zip(able, fit_model(name, list(able.values()), cumulative), strict=True):
            fits.setdefault(index, []).append(fit)
    return fits


def _rank(fit: KineticFit) -> tuple[float, int, float]:
    return np.nan_to_num(fit.aicc, nan=np.inf), len(fit.free), fit.sse


def akaike_weights(ranked: Sequence[KineticFit]) -> Floats:
    """Each curve's share of the evidence: exp(−ΔAICc / 2), scaled to a sum of 1."""
    support = np.array([np.exp((ranked[0].aicc - fit.aicc) / 2) for fit in ranked])
    return support / (np.nansum(support) or 1)
