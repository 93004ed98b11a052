"""Widens a curve's limits where the errors of its yields may carry over from one time to the next."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from extractml.arrays import Floats
from extractml.errors import argument_named
from extractml.lab import columns
from extractml.lab.calibration.units import unit_in
from extractml.lab.kinetics.curves import KineticFit
from extractml.lab.kinetics.reading import TimeCourse

_CARRIED_OVER = 1.28  # standard errors of a correlation: a one-sided test at 10%, as a miss costs more than an alarm
_CLEAR_EVIDENCE = 4  # twice the log of a likelihood ratio, which running totals reach in about 1 case of 20 or fewer
_SUMMED = re.compile(r"(?i)cumul|kumul|kümül|running total|累[计积]")
_EQUIVALENTS = re.compile(r"(?i)(?:\b|_|(?<=g))(?:gae|qe|que|ce|re|te|aae|cge|c3g|eag|eq|equiv\w*)(?:\b|_)")


def possible_totals(courses: dict[int, TimeCourse]) -> dict[int, TimeCourse]:
    """The courses of single readings that may be sums of fractions.

    Such a sum never falls. So one fall shows that a response was not summed, under any of its conditions,
    unless its header says otherwise.
    """
    separate = {course.response for course in courses.values() if (np.diff(course.later_means[1]) < 0).any()}
    separate = {response for response in separate if not _SUMMED.search(response)}
    return {
        index: course
        for index, course in courses.items()
        if course.response not in separate and not _has_replicates(course)
    }


def as_running_total(course: TimeCourse, fits: Sequence[KineticFit], summed: Sequence[KineticFit]) -> list[KineticFit]:
    """Gives each curve its `summed` fit as a second reading, unless the yields are clearly separate ones.

    A short course seldom shows which it is. Then an assay of the liquid counts as separate, and all else stays open.
    """
    if not _SUMMED.search(course.response):
        for_separate = _deviance(summed) - _deviance(fits)
        if for_separate > (-_CLEAR_EVIDENCE if _is_assay(course) else _CLEAR_EVIDENCE):
            return list(fits)
    return [replace(fit, other_reading=other) for fit, other in zip(fits, summed, strict=True)]


def _is_assay(course: TimeCourse) -> bool:
    """Whether a response is read in a sample of the liquid, as an absorbance, a concentration or in equivalents."""
    is_signal = re.fullmatch(r"(abs|absorb\w+|od)( .*)?", columns.words(course.response))
    return bool(is_signal or unit_in(course.unit or "") or _EQUIVALENTS.search(course.unit or ""))


def _deviance(fits: Sequence[KineticFit]) -> float:
    """−2 ln of the restricted likelihood of the best of the simplest curves: df ln SSE + ln det JᵀJ, less a constant.

    The plain likelihood would favour separate yields, since a curve absorbs much of an error that is carried over.
    """
    fewest = min(len(fit.free) for fit in fits)
    deviances = []
    for fit in fits:
        if len(fit.free) == fewest:
            log_determinant = -2 * np.log(np.linalg.svd(fit.influence, compute_uv=False) + 1e-300).sum()
            deviances.append(fit.df * np.log(max(fit.sse, (1e-9 * fit.span) ** 2)) + log_determinant)
    return float(min(deviances))


def with_replicates_scatter(course: TimeCourse, fits: Sequence[KineticFit]) -> list[KineticFit]:
    """Gives each curve limits from the scatter of whole replicates too, if these keep their order over time.

    That is so of running totals, and of vessels that are each sampled again and again.
    """
    if not _has_replicates(course):
        return list(fits)
    time, y = course.later
    times, means = course.later_means
    time_of_point = np.searchsorted(times, time)
    departure = y - means[time_of_point]
    # The first reading at each time is taken for the first replicate, and so on.
    replicate = pd.Series(time).groupby(time).cumcount().to_numpy()
    count = int(replicate.max()) + 1
    departures = np.zeros((len(times), count))
    departures[time_of_point, replicate] = departure
    if not _keep_their_order(departures):
        return list(fits)
    widened = []
    for fit in fits:
        # The sandwich estimate for clusters: how far each replicate as a whole moves the parameters.
        shifts = np.array([np.bincount(replicate, of_parameter * departure) for of_parameter in fit.influence])
        other = replace(fit, spread=shifts * np.sqrt(count / (count - 1)), df=count - 1)
        widened.append(replace(fit, other_reading=other))
    return widened


def error_notes(fitted: Sequence[tuple[TimeCourse, list[KineticFit]]], cumulative: bool | None) -> list[str]:
    """Says what the limits assume, wherever the table left that open."""
    if cumulative:
        return ["The yields are taken as running totals, and their fractions were fitted."]
    if cumulative is not None:
        return []
    option = argument_named("cumulative")
    notes = []
    courses = {index: course for index, (course, fits) in enumerate(fitted) if fits}
    doubtful = possible_totals(courses)
    for index, course in courses.items():
        is_widened = fitted[index][1][0].other_reading is not None
        if is_widened and _has_replicates(course):
            notes.append(
                "Some replicates keep their order from time to time, as those of one vessel do. "
                "Their limits rest on the scatter of whole replicates."
            )
        elif is_widened:
            notes.append(
                "Yields that never fall may be running totals of fractions, so their limits allow for that. "
                f"Say what you have with {option}, or its opposite; separate samples get much narrower limits."
            )
        elif index in doubtful:
            notes.append(
                f"{course.response} is taken as measured anew at each time. If it sums fractions, give {option}."
            )
    return list(dict.fromkeys(notes))


def _has_replicates(course: TimeCourse) -> bool:
    time, _ = course.later
    return bool(np.median(np.unique(time, return_counts=True)[1]) >= 2)


def _keep_their_order(departures: Floats) -> bool:
    """Whether the replicates' departures from the means, as (times, replicates), correlate from time to time."""
    earlier = departures[:-1]
    pairs = earlier.size - len(earlier)  # the departures at each time sum to 0
    return columns.correlation(earlier.ravel(), departures[1:].ravel()) > _CARRIED_OVER / np.sqrt(pairs)
