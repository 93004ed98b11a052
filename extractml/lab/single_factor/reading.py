"""Reads a sheet of single-factor trials as groups to compare."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from extractml.arrays import Bools, Floats, Ints
from extractml.errors import InputError, argument_named, listing
from extractml.lab import columns
from extractml.lab.single_factor.columns import TrialLayout
from extractml.lab.summaries import ResponseCells, read_response
from extractml.stats.one_way import BlockedGroups, Groups
from extractml.tables.sheet import Sheet

MOST_LEVELS = 100  # more are hardly a factor's, and their letters could not be read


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
    block: str | None = None
    blocked: BlockedGroups | None = None

    @property
    def tested(self) -> Groups | BlockedGroups:
        """The means and the error that the tests use."""
        return self.blocked or self.groups


class _LevelPart(NamedTuple):
    """A mean with its SD and n, or a single replicate."""

    mean: float
    sd: float = np.nan
    n: float = 1


def read_trials(sheet: Sheet, layout: TrialLayout, n: int | None) -> list[Trial]:
    """A trial for each value of the `by` columns, each factor and each response. `n` is the size behind each mean."""
    alone = len(layout.responses) == 1
    responses = {name: read_response(sheet, headers, alone, n) for name, headers in layout.responses.items()}
    measured = np.any([cells.measured for cells in responses.values()], axis=0)
    by_labels = columns.keys(sheet, layout.by, measured)
    blocks = columns.keys(sheet, columns.as_names(layout.block), measured)
    extractions = columns.keys(sheet, layout.average_by, measured)
    if layout.average_by:  # flasks may be numbered afresh in each block
        extractions = np.column_stack([extractions, blocks])
    settings = _read_settings(sheet, layout.factors, measured)
    unused = {header: sheet.labels(header) for header in layout.unused}

    trials = []
    for key, rows in columns.split(by_labels, np.flatnonzero(measured)).items():
        by = dict(zip(layout.by, key, strict=True))
        for column, header in enumerate(layout.factors):
            factor = header
            if layout.stacked:  # there is one column of levels, and the first of `by` names its factor
                factor = by.pop(layout.by[0])
            trial_rows = _trial_rows(sheet, layout.factors, settings, column, rows)
            for response, cells in responses.items():
                kept = trial_rows[cells.measured[trial_rows]]
                if not len(kept):
                    continue
                levels, positions = _levels(sheet, header, settings[:, [column]], kept)
                level_rows = list(levels.values())
                trial = Trial(
                    factor=factor,
                    by=by,
                    response=response,
                    unit=cells.unit,
                    levels=list(levels),
                    positions=positions,
                    groups=_groups(sheet, cells, level_rows, extractions),
                    missing=len(trial_rows) - len(kept),
                    mixed=[other for other, labels in unused.items() if _varies_within(labels, level_rows)],
                    block=layout.block,
                    blocked=_blocked(sheet, layout.block, cells, level_rows, blocks, extractions),
                )
                trials.append(trial)
    if not trials:
        raise InputError(f"{sheet.name}: there are no measurements under {listing(layout.responses)}.")
    return trials


def _varies_within(labels: NDArray[np.str_], level_rows: list[Ints]) -> bool:
    return any(len(set(labels[rows])) > 1 for rows in level_rows)


def _read_settings(sheet: Sheet, factors: list[str], measured: Bools) -> NDArray[np.str_]:
    """The levels as written, as (rows, factors). With several factors, a row need not fill in all."""
    if len(factors) == 1:
        return columns.keys(sheet, factors, measured)
    settings = np.column_stack(
        [np.where(columns.filled(sheet, name), columns.one_spelling(sheet.labels(name)), "") for name in factors]
    )
    columns.require(sheet, factors[0], measured & (settings == "").all(axis=1), "no factor has a level in this row.")
    return settings


def _trial_rows(sheet: Sheet, factors: list[str], settings: NDArray[np.str_], column: int, rows: Ints) -> Ints:
    """The rows in which this factor varies while the others are empty or stand still."""
    with_level = rows[settings[rows, column] != ""]
    other_factors = np.delete(settings, column, axis=1)
    candidates = list(columns.split(other_factors, with_level).values())
    if not candidates:
        return with_level
    level_counts = [len(set(settings[candidate, column])) for candidate in candidates]
    most = max(level_counts)
    if level_counts.count(most) > 1:
        raise InputError(
            f"{sheet.name}: there is no one trial in which only '{factors[column]}' varies. If the factors are "
            f"crossed, give one as {argument_named('factor')} and the others as {argument_named('by')}; "
            "`extractml fit` models them together.",
            column=factors[column],
        )
    return candidates[level_counts.index(most)]


def _levels(sheet: Sheet, header: str, labels: NDArray[np.str_], rows: Ints) -> tuple[dict[str, Ints], Floats | None]:
    """Each level's rows, and its value. Numbers come in rising order, with 0.5 and 0.50 as one; names as they are."""
    levels = {key[0]: members for key, members in columns.split(labels, rows).items()}
    if len(levels) > MOST_LEVELS:
        raise InputError(
            f"{sheet.name}: '{header}' has {len(levels)} levels, and letters take at most {MOST_LEVELS}. "
            f"Is it the factor? Name that with {argument_named('factor')}, "
            f"or split the table with {argument_named('by')}.",
            column=header,
        )
    names = list(levels)
    opens_a_level = np.isin(np.arange(len(labels)), [members[0] for members in levels.values()])
    try:
        values = sheet.take(opens_a_level).numbers(header).values
    except InputError:  # names, perhaps among numbers, such as `control`
        return levels, None
    positions = np.unique(values)
    lettered = any(letter.isalpha() for letter in "".join(names))  # 1a and 1b are two levels
    if np.isnan(values).any() or (len(positions) < len(values) and lettered):
        return levels, None
    joined = {}
    for position in positions:
        spellings = [names[index] for index in np.flatnonzero(values == position)]
        joined[spellings[0]] = np.concatenate([levels[name] for name in spellings])
    return joined, positions


def _groups(sheet: Sheet, cells: ResponseCells, level_rows: list[Ints], extractions: NDArray[np.str_]) -> Groups:
    """The size, mean and SD of each level, from summaries or from replicates."""
    all_rows = np.concatenate(level_rows)
    # Where every level has several rows, they are the replicates, and an SD beside them is only that of their assays.
    if min(map(len, level_rows)) == 1 and not np.isnan(cells.sd[all_rows]).all():
        _check_summaries(sheet, cells, all_rows)
        parts = [_summaries(cells, rows) for rows in level_rows]
    else:
        parts = [_replicates(cells, rows, extractions) for rows in level_rows]
    level = np.repeat(np.arange(len(parts)), [len(of_level) for of_level in parts])
    mean, sd, n = np.concatenate(parts).T
    return Groups.pooled(level, mean, sd, n.astype(int))


def _blocked(
    sheet: Sheet,
    block: str | None,
    cells: ResponseCells,
    level_rows: list[Ints],
    blocks: NDArray[np.str_],
    extractions: NDArray[np.str_],
) -> BlockedGroups | None:
    """The levels with the blocks' differences taken out, if there are blocks."""
    if block is None:
        return None
    readings = []
    for level, rows in enumerate(level_rows):
        for (name,), members in columns.split(blocks, rows).items():
            readings += [(level, name, part.mean) for part in _replicates(cells, members, extractions)]
    levels, names, y = map(np.array, zip(*readings, strict=True))
    blocked = BlockedGroups.fitted(levels, np.unique(names, return_inverse=True)[1], y)
    if blocked is None or not blocked.df_within:
        raise sheet.column_error(block, ": blocks must each hold several levels, and share levels with each other.")
    return blocked


def _check_summaries(sheet: Sheet, cells: ResponseCells, rows: Ints) -> None:
    """Refuses a mean that lacks its n or its SD."""
    used = np.isin(np.arange(len(cells.sd)), rows)
    no_n = f"this is a mean of how many replicates? Give {argument_named('n')}, or fill in a column named n."
    columns.require(sheet, cells.header, used & np.isnan(cells.n), no_n)
    columns.require(sheet, cells.header, used & np.isnan(cells.sd) & (cells.n > 1), "this mean has no SD. Fill it in.")


def _summaries(cells: ResponseCells, rows: Ints) -> list[_LevelPart]:
    """A level's distinct summaries: the standard conditions are often printed again with each factor's trial."""
    return sorted({_LevelPart(cells.values[row, 0], cells.sd[row], cells.n[row]) for row in rows})


def _replicates(cells: ResponseCells, rows: Ints, extractions: NDArray[np.str_]) -> list[_LevelPart]:
    """A level's replicates: the mean of each extraction's assays where extractions are named, or else each value."""
    if extractions.shape[1]:
        assays = columns.split(extractions, rows).values()
        return [_LevelPart(float(np.nanmean(cells.values[members]))) for members in assays]
    return [_LevelPart(float(value)) for value in cells.values[rows].ravel() if not np.isnan(value)]
