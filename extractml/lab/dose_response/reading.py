"""Knows the columns of a dose-response table, and sums up each sample's readings by dose."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from extractml.arrays import Floats
from extractml.errors import InputError
from extractml.lab import columns
from extractml.lab.calibration.units import unit_in
from extractml.lab.series import MeasuredSeries, SeriesAxis
from extractml.stats.one_way import Groups
from extractml.tables.sheet import Sheet

_DOSES = rf"{columns.CONCENTRATION}|(.* )?(doses?|dosis|dosage)( .*)?|.*剂量.*|c|c .*"
_MOLAR = re.compile(r"(?<![^\W_])(?:[nµμum]M|[nµμum]?mol ?/ ?L)(?![^\W_])")
_PERCENT = re.compile(r"(?i)%|pct|percent")
_RISING = re.compile(r"(?i)inhib|inibi|scaveng|mortal|抑制|清除")
_FALLING = re.compile(r"(?i)viab|surviv|remain|residual|存活")
_HIGHEST_ABSORBANCE = 4
_PERCENT_RANGE = (-100, 200)  # readings beyond it are on another scale
_CLEAR_CHANGE = 15  # percentage points; less may be scatter


@dataclass(frozen=True)
class DoseSeries:
    """One sample's response in percent, at each dose."""

    sample: str
    series: MeasuredSeries
    doses: Floats  # rising, from 0 if that was measured
    groups: Groups
    shown_sd: Floats  # also where its n is unknown
    rising: bool | None  # None where nothing tells which way the response would run


def dose_series(all_series: Sequence[MeasuredSeries], source: str) -> list[DoseSeries]:
    """Sums up each series. One that hardly changes is taken to run the way that the others do."""
    _require_percent(all_series, source)
    several_responses = len({series.response for series in all_series}) > 1
    summaries = [_by_dose(series) for series in all_series]
    directions = [_direction(doses, groups.mean) for doses, groups, _ in summaries]
    shared = set(directions) - {None}
    samples = []
    for series, (doses, groups, shown_sd), rising in zip(all_series, summaries, directions, strict=True):
        if rising is None:
            rising = _named_direction(series.response)
        if rising is None and len(shared) == 1:
            (rising,) = shared
        names = list(series.condition.values())
        if several_responses or not names:
            names.append(series.response)
        samples.append(DoseSeries(", ".join(names), series, doses, groups, shown_sd, rising))
    return samples


def _by_dose(series: MeasuredSeries) -> tuple[Floats, Groups, Floats]:
    """The doses, their readings, and the SDs to draw. A mean counts as one reading unless its SD and n are known."""
    doses, first, dose_of_reading = np.unique(series.x, return_index=True, return_inverse=True)
    sizes = np.where(np.isnan(series.sd) | np.isnan(series.n), 1, series.n).astype(int)
    groups = Groups.pooled(dose_of_reading, series.y, series.sd, sizes)
    return doses, groups, np.where(groups.n > 1, groups.sd, series.sd[first])


def _direction(doses: Floats, means: Floats) -> bool | None:
    """Whether the response rises with the dose, if the numbers show it."""
    if np.ptp(means) >= _CLEAR_CHANGE:
        return columns.correlation(np.arange(len(means), dtype=float), means) > 0
    if doses[0] == 0:
        return bool(means[0] < 50)
    return None


def _named_direction(response: str) -> bool | None:
    if _RISING.search(response):
        return True
    if _FALLING.search(response):
        return False
    return None


def _require_percent(all_series: Sequence[MeasuredSeries], source: str) -> None:
    """Refuses absorbances, fractions and counts, in which 50 is not half."""
    lowest, highest = _PERCENT_RANGE
    all_small = max(series.y.max() for series in all_series) <= _HIGHEST_ABSORBANCE
    for series in all_series:
        says_percent = _PERCENT.search(f"{series.response} {series.unit}")
        other_unit = series.unit and "/" in series.unit and not says_percent
        if all_small or other_unit or not lowest <= np.median(series.y) <= highest:
            raise InputError(
                f"{source}: '{series.response}' runs from {series.y.min():g} to {series.y.max():g}, and does not look "
                "like a percentage. Give inhibition or viability in percent of the control, with 50 for a half.",
                column=series.response,
            )


def _has_dose_unit(header: str) -> bool:
    return bool(unit_in(header) or _MOLAR.search(header))


def _percentages(sheet: Sheet, headers: list[str], dose: Floats) -> list[str]:
    """Passes over the absorbances from which the percentages were worked out."""
    signals = columns.named(sheet, columns.SIGNAL)
    some_say_percent = any(map(_PERCENT.search, headers))
    kept = []
    for header in headers:
        is_small = np.nanmax(sheet.numbers(header).values) <= _HIGHEST_ABSORBANCE
        if _PERCENT.search(header) or not (is_small and (some_say_percent or header in signals)):
            kept.append(header)
    return kept or headers


DOSE = SeriesAxis("dose", "response", "sample", _DOSES, _has_dose_unit, _percentages)
