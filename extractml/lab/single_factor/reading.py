"""A sheet of single-factor trials as groups to compare."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from extractml.arrays import Bools, Floats, Ints
from extractml.errors import InputError, listing
from extractml.lab.single_factor.columns import TrialLayout
from extractml.stats.one_way import Groups
from extractml.tables import column_roles as columns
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
    mixed: list[str]  # other settings that vary within a level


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
    unused = {header: sheet.labels(header) for header in layout.unused}
    trials = []
    for key, rows in columns.split(by, np.flatnonzero(measured)).items():
        labels = dict(list(zip(layout.by, key, strict=True))[layout.stacked :])
        for column, header in enumerate(layout.factors):
            factor, members = (
                key[0] if layout.stacked else header,
                _trial_rows(sheet, layout.factors, settings, column, rows),
            )
            for name, found in readings.items():
                kept = members[~np.isnan(found.values[members]).all(axis=1)]
                if not len(kept):
                    continue
                levels, positions = _levels(sheet, header, settings[:, [column]], kept)
                parts = _parts(sheet, layout.responses[name][0], found, list(levels.values()), extractions)
                level, mean, sd, size = np.array(list(parts)).T
                groups = Groups.pooled(level.astype(int), mean, sd, size.astype(int))
                mixed = [
                    other for other, cells in unused.items() if any(len(set(cells[at])) > 1 for at in levels.values())
                ]
                missing = len(members) - len(kept)
                trials.append(Trial(factor, labels, name, found.unit, list(levels), positions, groups, missing, mixed))
    if not trials:
        raise InputError(f"{sheet.name}: there are no measurements under {listing(layout.responses)}.")
    return trials


def _readings(sheet: Sheet, headers: list[str], alone: bool, n: int | None) -> _Readings:
    found = [sheet.numbers(header) for header in headers]
    sizes = np.full(len(sheet.rows), np.nan if n is None else n, float)
    if n is None and (header := columns.companion(sheet, headers[0], "n", alone=True)):
        sizes = sheet.numbers(header).values
        columns.require(sheet, header, (sizes < 1) | (sizes % 1 > 0), "n counts replicates, so it is 1, 2, 3 or so.")
    from_se = np.sqrt(np.where(np.isnan(sizes), 1, sizes))  # a missing n is reported where it is needed
    sd = found[0].sd * (from_se if re.search(r"(?i)± ?s\.?e", headers[0]) else 1)
    for kind, scale in (("se", from_se), ("sd", 1)):
        if header := columns.companion(sheet, headers[0], kind, alone):
            sd = sheet.numbers(header).values * scale
            columns.require(sheet, header, sd < 0, f"an {kind.upper()} cannot be negative.")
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


def _levels(sheet: Sheet, header: str, labels: NDArray[np.str_], rows: Ints) -> tuple[dict[str, Ints], Floats | None]:
    """Each level's rows, and its value. Numbers come in rising order, with 0.5 and 0.50 as one; names as they are."""
    levels = {key[0]: members for key, members in columns.split(labels, rows).items()}
    if len(levels) > MOST_LEVELS:
        raise InputError(
            f"{sheet.name}: '{header}' has {len(levels)} levels, and letters take at most {MOST_LEVELS}. "
            "Is it the factor? Name that with --factor, or split the table with --by."
        )
    names, members = list(levels), list(levels.values())
    try:
        values = sheet.take(np.isin(np.arange(len(labels)), [at[0] for at in members])).numbers(header).values
    except InputError:  # names, perhaps among numbers, such as `control`
        return levels, None
    positions, first = np.unique(values, return_index=True)
    lettered = any(letter.isalpha() for letter in "".join(names))  # 1a and 1b are two levels
    if np.isnan(values).any() or (len(positions) < len(values) and lettered):
        return levels, None
    joined = [np.concatenate([members[index] for index in np.flatnonzero(values == value)]) for value in positions]
    return {names[index]: at for index, at in zip(first, joined, strict=True)}, positions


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
