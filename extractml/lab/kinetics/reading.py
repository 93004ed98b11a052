"""A kinetics table as time courses, each with its ranked curves."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from extractml.arrays import Floats
from extractml.errors import InputError, listing
from extractml.findings import Finding
from extractml.lab.kinetics.curves import MODELS, Fit, fit_model
from extractml.tables import column_roles as columns
from extractml.tables.sheet import Sheet

_MOST_COURSES = 200
_TIMES = r"(.* )?(time|duration|minutes|hours)( .*)?|t|t (s|sec|min|h|hr|d)|min"


@dataclass(frozen=True)
class Course:
    """One response against time, under one condition."""

    response: str
    unit: str | None
    condition: dict[str, str]
    time_name: str
    time_unit: str | None
    time: Floats
    y: Floats

    @property
    def name(self) -> str:
        return ", ".join([self.response, *(f"{header} {value}" for header, value in self.condition.items())])

    @property
    def start(self) -> float:
        """The yield at time 0: as measured, or else nothing."""
        return float(self.y[self.time == 0].mean()) if (self.time == 0).any() else 0.0


def read_courses(sheet: Sheet, time: str | None, response: Sequence[str], by: Sequence[str]) -> list[Course]:
    responses, conditions = ([sheet.header(name) for name in names] for names in (response, by))
    free = columns.free_headers(sheet, [*responses, *conditions])
    if not time:
        found = columns.named(sheet, _TIMES, [*responses, *conditions])
        time = columns.only(
            sheet, found or (free[:1] if len(free) + len(responses) == 2 else free), "the time", "--time"
        )
    time = sheet.header(time)
    columns.distinct(sheet, [time], responses, conditions)
    clock = sheet.numbers(time)
    columns.require(sheet, time, clock.values < 0, "a time cannot be negative.")
    free = [header for header in free if header != time]
    settings = [header for header in free if columns.looks_set(sheet, header)] if len(free) + len(responses) > 1 else []
    if not conditions:  # with each time once, there is one condition, and a column that repeats is on its plateau
        repeated = len(set(clock.values.tolist())) < len(clock.values)
        conditions = settings = [header for header in settings if repeated or not columns.holds_numbers(sheet, header)]
    responses = responses or [name for name in free if name not in settings and columns.holds_numbers(sheet, name)]
    if not responses:
        columns.only(sheet, (), "the yield", "--response")
    courses = []
    for name, headers in columns.replicates(responses, numbered=False).items():
        measured = [sheet.numbers(header) for header in headers]
        y = np.column_stack([column.values for column in measured])
        known = np.any(~np.isnan(y), axis=1)
        columns.require(sheet, time, known & np.isnan(clock.values), "this is empty, but the row holds a yield.")
        for key, rows in columns.split(columns.keys(sheet, conditions, known), np.flatnonzero(known)).items():
            condition = dict(zip(conditions, key, strict=True))
            at, replicate = np.nonzero(~np.isnan(y[rows]))
            points = clock.values[rows[at]], y[rows[at], replicate]
            courses.append(Course(name, measured[0].unit, condition, time, clock.unit, *points))
    if not 0 < len(courses) <= _MOST_COURSES:
        raise InputError(
            f"{sheet.name}: {listing([*responses, *conditions])} make {len(courses)} time courses; the limit is "
            f"1 to {_MOST_COURSES}. Name the yield with --response, and the condition with --by."
        )
    return courses


def obstacle(course: Course) -> str | None:
    if (count := len(np.unique(course.time[course.time > 0]))) < 3:
        return f"A curve needs yields at 3 or more times after 0, and there are {count}."
    if not course.y[course.time > 0].mean() > course.start:
        return "The yield does not rise from its value at time 0, so no extraction curve fits."
    return None


def ranked_fits(course: Course, models: Sequence[str]) -> list[Fit]:
    """By AICc; fits that have too few points for it come last, the simplest and closest first.

    Every curve passes through the start, so the readings at time 0 count as no evidence for any of them.
    """
    if obstacle(course):
        return []
    time, y = course.time[course.time > 0], course.y[course.time > 0]
    fits = [fit_model(name, time, y, course.start) for name in models if MODELS[name].size < len(np.unique(time))]
    return sorted(fits, key=lambda fit: (np.nan_to_num(fit.aicc, nan=np.inf), len(fit.free), fit.sse))


def findings_of(course: Course, fits: list[Fit], models: Sequence[str]) -> list[Finding]:
    if problem := obstacle(course):
        return [Finding("not-fitted", problem, course.name)]
    messages = {}
    if skipped := [name for name in models if name not in [fit.name for fit in fits]]:
        messages["too-few-points"] = f"There are too few times to fit the {listing(skipped)} curve."
    elif unranked := [fit.name for fit in fits if np.isnan(fit.aicc)]:
        messages["too-few-points"] = f"There are too few points to rank by AICc: {listing(unranked)}."
    if fits:
        messages |= _about_best(course, fits)
    return [Finding(code, message, course.name) for code, message in messages.items()]


def _about_best(course: Course, fits: list[Fit]) -> dict[str, str]:
    best, messages = fits[0], {}
    if rivals := [fit.name for fit in fits[1:] if fit.aicc - best.aicc < 2]:
        messages["close-models"] = f"The data hardly tell {best.name} from {listing(rivals)} (AICc within 2)."
    if loose := [name for name, limits in best.parameters().items() if np.isnan(limits[1])]:
        messages["undetermined-parameters"] = f"The data do not pin down {listing(loose)} of the {best.name} curve."
    if np.isnan(reached := best.time_to(0.95)):
        messages["no-plateau"] = f"The best curve, {best.name}, shows no plateau. Sample for longer to find one."
    elif reached > best.duration:
        messages["plateau-not-reached"] = (
            f"By the {best.name} curve, 95% of the plateau takes until {reached:.4g}, past the last sample at "
            f"{best.duration:g}. Both are extrapolations."
        )
    times, where = np.unique(course.time, return_inverse=True)
    means = np.bincount(where, course.y) / np.bincount(where)
    if means.max() - means[-1] > max(0.05 * best.span, 2 * np.sqrt(best.sse / best.n)):
        messages["yield-falls"] = (
            f"The yield peaks at time {times[means.argmax()]:g} and then falls, which none of these curves can follow. "
            "The compound may be degrading."
        )
    return messages
