"""Reads a kinetics table as time courses."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from extractml.arrays import Floats
from extractml.errors import InputError, argument_named, listing
from extractml.lab import columns
from extractml.tables.sheet import Sheet

_MOST_COURSES = 200  # more means that a measurement was taken for a condition
_TIMES = r"(.* )?(time|duration|minutes|hours)( .*)?|t|t (s|sec|min|h|hr|d)|min"


@dataclass(frozen=True)
class TimeCourse:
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
        at_start = self.y[self.time == 0]
        if not len(at_start):
            return 0.0
        return float(at_start.mean())


def read_courses(sheet: Sheet, time: str | None, response: Sequence[str], by: Sequence[str]) -> list[TimeCourse]:
    """A time course for each response and condition. Columns that are not named are guessed."""
    responses = [sheet.header(name) for name in response]
    conditions = [sheet.header(name) for name in by]
    free = columns.free_headers(sheet, [*responses, *conditions])
    time = sheet.header(time or _guess_time(sheet, free, responses, conditions))
    columns.distinct(sheet, [time], responses, conditions)
    clock = sheet.numbers(time)
    columns.require(sheet, time, clock.values < 0, "a time cannot be negative.")
    free = [header for header in free if header != time]
    responses, conditions = _guess_other_columns(sheet, free, responses, conditions, clock.values)

    courses = []
    for name, headers in columns.replicates(responses, numbered=False).items():
        replicates = [sheet.numbers(header) for header in headers]
        y = np.column_stack([column.values for column in replicates])
        measured = np.any(~np.isnan(y), axis=1)
        columns.require(sheet, time, measured & np.isnan(clock.values), "this is empty, but the row holds a yield.")
        labels = columns.keys(sheet, conditions, measured)
        for key, rows in columns.split(labels, np.flatnonzero(measured)).items():
            position, replicate = np.nonzero(~np.isnan(y[rows]))
            course = TimeCourse(
                response=name,
                unit=replicates[0].unit,
                condition=dict(zip(conditions, key, strict=True)),
                time_name=time,
                time_unit=clock.unit,
                time=clock.values[rows[position]],
                y=y[rows[position], replicate],
            )
            courses.append(course)
    if not 0 < len(courses) <= _MOST_COURSES:
        raise InputError(
            f"{sheet.name}: {listing([*responses, *conditions])} make {len(courses)} time courses; the limit is "
            f"1 to {_MOST_COURSES}. Name the yield with {argument_named('response')}, "
            f"and the condition with {argument_named('by')}."
        )
    return courses


def _guess_time(sheet: Sheet, free: list[str], responses: list[str], conditions: list[str]) -> str:
    """The column that is named like a time, or else the first of two."""
    candidates = columns.named(sheet, _TIMES, [*responses, *conditions])
    if not candidates and len(free) + len(responses) == 2:
        candidates = free[:1]
    return columns.only(sheet, candidates or free, "the time", "time")


def _guess_other_columns(
    sheet: Sheet, free: list[str], responses: list[str], conditions: list[str], times: Floats
) -> tuple[list[str], list[str]]:
    """The responses and the conditions: as given, or else from the free columns."""
    settings = []
    if len(free) + len(responses) > 1:
        settings = [header for header in free if columns.looks_set(sheet, header)]
    if not conditions:
        # With each time once there is one condition, and numbers that repeat are a yield on its plateau.
        if len(set(times.tolist())) == len(times):
            settings = [header for header in settings if not columns.holds_numbers(sheet, header)]
        conditions = settings
    if not responses:
        responses = [header for header in free if header not in settings and columns.holds_numbers(sheet, header)]
    if not responses:
        raise columns.which_column(sheet, sheet.headers, "the yield", "response")
    return responses, conditions
