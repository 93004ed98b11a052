"""Knows the columns of a kinetics table, and makes time courses of its series."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from extractml.arrays import Floats
from extractml.lab import columns
from extractml.lab.series import MeasuredSeries, SeriesAxis
from extractml.lab.summaries import without_workings
from extractml.tables.column_roles import OUTCOME
from extractml.tables.derived_columns import is_copy
from extractml.tables.layout.header_names import Header
from extractml.tables.sheet import Sheet
from extractml.tables.syntax.units import known_unit

_TIMES = r"(.* )?(time|duration|minutes|hours|tiempo|tempo|minutos|horas)( .*)?|.*时间.*|t|t (s|sec|min|h|hr|d)|min"
_RATE = re.compile(r"(?i)/ ?(s|min|h)\b|\b(s|min|h) ?[-−⁻][1¹]")
_MODEL = re.compile(r"(?i)\b(modelo?|predich[oa]|predit[oa]|ajustad[oa]|calculad[oa])\b|拟合|预测")
_STEADY_RISE = 0.8  # the rank correlation with time
_EARLY_SHARE = 0.75  # of its peak: a yield that is lower at first has risen, even if it falls later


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
    name: str

    @classmethod
    def of(cls, series: MeasuredSeries) -> "TimeCourse":
        return cls(
            series.response,
            series.unit,
            series.condition,
            series.x_name,
            series.x_unit,
            series.x,
            series.y,
            series.name,
        )

    @cached_property
    def later(self) -> tuple[Floats, Floats]:
        """The times after 0, and their yields."""
        return self.time[self.time > 0], self.y[self.time > 0]

    @cached_property
    def later_means(self) -> tuple[Floats, Floats]:
        """The distinct times after 0 in rising order, and the mean yield at each."""
        time, y = self.later
        times, time_of_point = np.unique(time, return_inverse=True)
        return times, np.bincount(time_of_point, y) / np.bincount(time_of_point)

    @cached_property
    def start(self) -> float:
        """The yield at time 0: as measured, or else nothing."""
        at_start = self.y[self.time == 0]
        if not len(at_start):
            return 0.0
        return float(at_start.mean())


def _has_time_unit(header: str) -> bool:
    return known_unit(Header(header).unit or "") in ("s", "min", "h", "d")


def _yields(sheet: Sheet, headers: list[str], time: Floats) -> list[str]:
    """Passes over what was only logged, such as a flow or a pressure: it does not rise as a yield does."""
    headers = without_workings(sheet, headers)
    amounts = [header for header in headers if not _RATE.search(header)] or headers
    amounts = [header for header in amounts if not _is_worked_out(sheet, header, headers, time)] or amounts
    rising = [header for header in amounts if _rises(time, columns.values(sheet, header))]
    if not rising:
        return amounts
    # A replicate, or the same yield under another condition, is kept however it runs.
    stems = {_stem(sheet, header) for header in rising}
    return [header for header in amounts if _stem(sheet, header) in stems or OUTCOME.search(header)]


def _is_worked_out(sheet: Sheet, header: str, headers: list[str], time: Floats) -> bool:
    """Whether a column is a model's curve, or an earlier column made straight, as t/C is."""
    if _MODEL.search(header):
        return True
    values = columns.values(sheet, header)
    for earlier in headers[: headers.index(header)]:
        y = columns.values(sheet, earlier)
        y = np.where(y > 0, y, np.nan)
        if is_copy(values, time / y):
            return True
    return False


def _stem(sheet: Sheet, header: str) -> str:
    return re.sub(r"\d+", "", sheet.columns[sheet.find(header)].stem)


def _rises(time: Floats, y: Floats) -> bool:
    later = (time > 0) & ~np.isnan(y)
    means = pd.Series(y[later]).groupby(time[later]).mean()
    if len(means) < 2:
        return False
    steady = columns.correlation(means.rank().to_numpy(), np.arange(len(means), dtype=float)) > _STEADY_RISE
    return steady or means.iloc[0] < min(_EARLY_SHARE * means.max(), means.iloc[1])


TIME = SeriesAxis("time", "yield", "by", _TIMES, _has_time_unit, _yields)
