"""A sheet of single-factor trials as groups to compare."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from extractml.arrays import Bools, Floats, Ints
from extractml.errors import InputError, listing
from extractml.lab import columns
from extractml.lab.one_way import Groups
from extractml.lab.trial_layout import TrialLayout
from extractml.tables.sheet import Sheet

MOST_LEVELS = 100


@dataclass(frozen=True)
class Trial:
    """One response at the levels of one factor."""

    factor: str
    by: dict[str, str]
    response: str
    unit: str | None
    levels: list[str]
    positions: Floats | None  # the levels as numbers, where they are
    groups: Groups
    missing: int  # rows that lack this response


@dataclass(frozen=True)
class _Readings:
    values: Floats  # (rows, replicate columns)
    sd: Floats  # (rows,)
    n: Floats
    unit: str | None


def read_trials(sheet: Sheet, layout: TrialLayout, n: int | None) -> list[Trial]:
    readings = {
        name: _readings(sheet, headers, len(layout.responses) == 1, n) for name, headers in layout.responses.items()
    }
    measured = np.any([~np.isnan(found.values).all(axis=1) for found in readings.values()], axis=0)
    by, extractions = (columns.keys(sheet, headers, measured) for headers in (layout.by, layout.average_by))
    settings = _settings(sheet, layout.factors, measured)
    trials = []
    for key, rows in columns.split(by, np.flatnonzero(measured)).items():
        for column, header in enumerate(layout.factors):
            members = _trial_rows(sheet, layout.factors, settings, column, rows)
            name, labels = (
                (key[0] if layout.stacked else header),
                dict(list(zip(layout.by, key, strict=True))[layout.stacked :]),
            )
            numbers = columns.values_or_none(sheet, header)
            for response, found in readings.items():
                kept = members[~np.isnan(found.values[members]).all(axis=1)]
                levels, positions = _levels(settings[:, [column]], kept, numbers)
                if len(levels) > MOST_LEVELS:
                    raise InputError(
                        f"{sheet.name}: '{header}' has {len(levels)} levels, and letters take at most {MOST_LEVELS}. "
                        "Is it the factor? Name that with --factor, or split the table with --by."
                    )
                if levels:
                    parts = _parts(sheet, layout.responses[response][0], found, list(levels.values()), extractions)
                    level, mean, sd, size = np.array(list(parts)).T
                    groups = Groups.pooled(level.astype(int), mean, sd, size.astype(int))
                    trials.append(
                        Trial(
                            name,
                            labels,
                            response,
                            found.unit,
                            list(levels),
                            positions,
                            groups,
                            len(members) - len(kept),
                        )
                    )
    if not trials:
        raise InputError(f"{sheet.name}: there are no measurements under {listing(layout.responses)}.")
    return trials


def _readings(sheet: Sheet, headers: list[str], alone: bool, n: int | None) -> _Readings:
    found = [sheet.numbers(header) for header in headers]
    sd, sizes = found[0].sd, np.full(len(found[0].sd), np.nan if n is None else n, float)
    if header := columns.companion(sheet, headers[0], "sd", alone):
        sd = sheet.numbers(header).values
        columns.require(sheet, header, sd < 0, "an SD cannot be negative.")
    if n is None and (header := columns.companion(sheet, headers[0], "n", alone=True)):
        sizes = sheet.numbers(header).values
        columns.require(
            sheet, header, (sizes < 1) | (sizes % 1 > 0), "n is the number of replicates: 1, 2, 3 and so on."
        )
    if len(headers) > 1:
        sd = np.full(len(sd), np.nan)
    return _Readings(np.column_stack([column.values for column in found]), sd, sizes, found[0].unit)


def _settings(sheet: Sheet, factors: list[str], measured: Bools) -> NDArray[np.str_]:
    if len(factors) == 1:
        return columns.keys(sheet, factors, measured)
    settings = np.column_stack([np.where(columns.filled(sheet, name), sheet.labels(name), "") for name in factors])
    columns.require(sheet, factors[0], measured & (settings == "").all(axis=1), "no factor has a level in this row.")
    return settings


def _trial_rows(sheet: Sheet, factors: list[str], settings: NDArray[np.str_], column: int, rows: Ints) -> Ints:
    """The rows in which this factor varies while the others are empty or stand still."""
    held = columns.split(np.delete(settings, column, axis=1), rows[settings[rows, column] != ""]).values()
    ranked = sorted(((len(set(settings[group, column])), group) for group in held), key=lambda pair: -pair[0])
    if len(ranked) > 1 and ranked[1][0] == ranked[0][0]:
        raise InputError(
            f"{sheet.name}: there is no one trial in which only '{factors[column]}' varies. If the factors are "
            "crossed, give one as --factor and the others as --by; `extractml fit` models them together."
        )
    return ranked[0][1] if ranked else rows[:0]


def _levels(labels: NDArray[np.str_], rows: Ints, numbers: Floats | None) -> tuple[dict[str, Ints], Floats | None]:
    """Numbers in rising order, with 30 and 30.0 as one level; names as they come."""
    levels = {key[0]: members for key, members in columns.split(labels, rows).items()}
    if numbers is None or np.isnan(values := np.array([numbers[members[0]] for members in levels.values()])).any():
        return levels, None
    positions, first = np.unique(values, return_index=True)
    names, members = list(levels), list(levels.values())
    joined = [np.concatenate([members[index] for index in np.flatnonzero(values == value)]) for value in positions]
    return {names[index]: rows for index, rows in zip(first, joined, strict=True)}, positions


def _parts(
    sheet: Sheet, header: str, found: _Readings, levels: list[Ints], extractions: NDArray[np.str_]
) -> Iterator[tuple[int, float, float, float]]:
    """(level, mean, SD, n) of each row of summaries, or of each replicate."""
    # Where every level has several rows, they are the replicates, and an SD beside them is only that of their assays.
    every = np.concatenate(levels)
    summaries = min(map(len, levels)) == 1 and not np.isnan(found.sd[every]).all()
    if summaries:
        used = np.isin(np.arange(len(found.sd)), every)
        problem = "this is a mean of how many replicates? Give --n, or fill in a column named n."
        columns.require(sheet, header, used & np.isnan(found.n), problem)
        columns.require(sheet, header, used & np.isnan(found.sd) & (found.n > 1), "this mean has no SD. Fill it in.")
    for level, rows in enumerate(levels):
        if summaries:  # the standard conditions are often printed again with each factor's trial
            yield from (
                (level, *row) for row in sorted({(found.values[at, 0], found.sd[at], found.n[at]) for at in rows})
            )
        elif extractions.shape[1]:
            for assays in columns.split(extractions, rows).values():
                yield level, float(np.nanmean(found.values[assays])), np.nan, 1
        else:
            yield from ((level, float(value), np.nan, 1) for value in found.values[rows].ravel() if not np.isnan(value))
