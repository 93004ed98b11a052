"""Reads a response with its SD and n, and tells measurements from the summaries that were calculated from them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from extractml.arrays import Bools, Floats
from extractml.errors import InputError
from extractml.lab import columns
from extractml.tables.derived_columns import find_summaries, rounding_step
from extractml.tables.group_summaries import group_statistics
from extractml.tables.sheet import Sheet
from extractml.tables.worked_out import find_readings, is_reading

_MOST_ROWS = 500  # enough to judge by, however long the table


@dataclass(frozen=True)
class ResponseCells:
    """What the sheet holds for one response."""

    header: str  # of its first column
    values: Floats  # (rows, replicate columns)
    sd: Floats  # (rows,)
    n: Floats  # (rows,)
    unit: str | None

    @property
    def measured(self) -> Bools:
        return np.any(~np.isnan(self.values), axis=1)


def read_response(sheet: Sheet, headers: list[str], alone: bool, n: int | None) -> ResponseCells:
    """Reads a response's columns, with any SD or SE and n that stand in its cells or beside it."""
    first = headers[0]
    replicates = [sheet.numbers(header) for header in headers]
    sizes = _read_sizes(sheet, first, n)
    se_to_sd = np.sqrt(np.where(np.isnan(sizes), 1, sizes))  # a missing n is reported where it is needed
    sd = replicates[0].sd
    if re.search(r"(?i)± ?s\.?e", first):
        sd = sd * se_to_sd
    for kind, to_sd in (("se", se_to_sd), ("sd", 1)):
        header = columns.companion(sheet, first, kind, alone)
        if header:
            sd = sheet.numbers(header).values * to_sd
            columns.require(sheet, header, sd < 0, f"an {kind.upper()} cannot be negative.")
    if len(headers) > 1:  # the replicates themselves give the SD
        sd = np.full(len(sd), np.nan)
    values = np.column_stack([column.values for column in replicates])
    return ResponseCells(first, values, sd, sizes, replicates[0].unit)


def _read_sizes(sheet: Sheet, response: str, n: int | None) -> Floats:
    """The number of replicates behind each row's mean, or NaN."""
    if n is not None:
        if n < 1:
            raise InputError("give the number of replicates, such as 3.", argument="n")
        return np.full(len(sheet.rows), n, float)
    header = columns.companion(sheet, response, "n", alone=True)
    if not header:
        return np.full(len(sheet.rows), np.nan)
    sizes = sheet.numbers(header).values
    columns.require(sheet, header, (sizes < 1) | (sizes % 1 > 0), "n counts replicates, so it is 1, 2, 3 or so.")
    return sizes


def without_summaries(sheet: Sheet, headers: Sequence[str]) -> list[str]:
    """The columns of numbers, without those that sum up others: row by row, or for each group of rows."""
    values = [columns.values(sheet, header)[:_MOST_ROWS] for header in headers]
    # The middle one of three replicates or temperatures may well be the mean of the other two.
    stems = [re.sub(r"\d+", "", header) for header in headers]
    summaries = {
        index
        for index, summary in find_summaries(values).items()
        if stems.count(stems[index]) == 1 and not min(summary.sources) < index < max(summary.sources)
    }
    kept = []
    for index, header in enumerate(headers):
        others = values[:index] + values[index + 1 :]
        if index not in summaries and not any(_sums_up_groups(values[index], other) for other in others):
            kept.append(header)
    return kept


def without_workings(sheet: Sheet, headers: Sequence[str]) -> list[str]:
    """The columns of numbers, without the absorbances and masses from which a later one was worked out."""
    described = [sheet.columns[sheet.find(header)] for header in headers]
    values = [columns.values(sheet, header)[:_MOST_ROWS] for header in headers]
    found = find_readings(described, values, [re.sub(r"\d+", "", header) for header in headers])
    signals = columns.named(sheet, columns.SIGNAL)
    workings = []
    for reading, result in found.items():
        # Two curves of one quantity may run all but parallel.
        is_other_quantity = described[reading].unit != described[result].unit or headers[reading] in signals
        if is_other_quantity and not is_reading(described[result]):
            workings.append(headers[reading])
    return [header for header in headers if header not in workings]


def _sums_up_groups(summary: Floats, source: Floats) -> bool:
    """Whether a column holds a mean, SD, SE or CV of each run of rows: written once, or in each of its rows."""
    source_rows = np.flatnonzero(~np.isnan(source))
    summary = summary[source_rows]
    source = source[source_rows]
    written = np.flatnonzero(~np.isnan(summary))
    if len(written) == len(summary):
        written = np.flatnonzero(np.diff(summary, prepend=np.nan) != 0)
    if not 2 <= len(written) <= len(source) / 2:
        return False
    # It stands in the first, the last or the middle row of its group.
    middles = (written[:-1] + written[1:] + 1) // 2
    for starts in (written[1:], written[:-1] + 1, middles):
        groups = np.split(source, starts)
        if min(map(len, groups)) < 2:
            continue
        misses = np.abs(np.array([group_statistics(group) for group in groups]).T - summary[written])
        allowed = 0.51 * (rounding_step(summary) + rounding_step(source))
        if ((misses <= allowed) & (misses <= np.abs(summary[written]) / 2)).all(axis=1).any():
            return True
    return False
