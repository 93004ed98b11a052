"""Picks the table with the runs among those that a file holds."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from extractml.errors import InputError, argument_named, listing
from extractml.tables.layout.cell_kinds import count_statistics
from extractml.tables.layout.find_tables import Candidate
from extractml.tables.layout.summary_rows import heads_analysis

_FEWEST_ROWS = 3  # with numbers, to tell a table from notes where no name helps
_FEWEST_RUNS = 6  # a shorter table beside a study holds its optimum or its checks
_MOST_LEVELS = 7  # of a factor in a design
_LARGEST_LEVEL_SHARE = 0.7  # of a design's runs at one level; trials of one factor at a time have more


def choose_table(
    name: str, candidates: Sequence[Candidate], wanted: Sequence[str], of_runs: bool, from_config: bool = False
) -> Candidate:
    """Picks one table, and refuses a tie.

    Args:
        name: The file's, for the message.
        candidates: Its tables.
        wanted: The column names expected. The table with the most of them wins.
        of_runs: Among those, prefer one that is laid out as a designed study.
        from_config: Whether a config names the file, so that a refusal may offer its keys.
    """
    best = fitting_tables(candidates, wanted)
    if of_runs and len(best) > 1:
        best = _likeliest_runs(best)
    # If no table has any wanted column, the message about those columns is the more useful one.
    if len(best) > 1 and (not wanted or best[0].names_found(wanted)):
        raise _tie(name, best, from_config)
    return best[0]


def fitting_tables(candidates: Sequence[Candidate], wanted: Sequence[str]) -> list[Candidate]:
    """The tables with the most wanted names; of those, the ones with data, and not levels, statistics or notes."""
    if len(candidates) == 1:
        return list(candidates)
    scores = []
    for table in candidates:
        names = table.names_found(wanted)
        rows = len(table.body.data_rows)
        is_part = not table.is_whole_sheet
        scores.append((names, is_part and rows > 0, holds_data(table), names > 0 or rows >= _FEWEST_ROWS, -is_part))
    return [table for table, score in zip(candidates, scores, strict=True) if score == max(scores)]


def holds_data(table: Candidate) -> bool:
    """Whether a table has numbers of its own, and lists neither levels nor the results of an analysis."""
    rows = table.body.data_rows
    if table.lists_levels or table.is_whole_sheet or not len(rows):
        return False
    if heads_analysis([header.text for header in table.layout.headers]):
        return False
    first_column = int(table.body.filled[rows].any(axis=0).argmax())
    return count_statistics(table.body.texts[rows, first_column]) < len(rows) / 2


def _likeliest_runs(tables: list[Candidate]) -> list[Candidate]:
    """Keeps the tables most like a designed study, without those that only repeat another's measurements."""
    columns = [_set_and_measured(table) for table in tables]
    scores = []
    for table, (factors, measured) in zip(tables, columns, strict=True):
        is_long = len(table.body.data_rows) >= _FEWEST_RUNS
        scores.append((bool(measured) and factors > 1, is_long, min(factors, 2), bool(measured)))
    best = [index for index, score in enumerate(scores) if score == max(scores)]
    kept: list[int] = []
    for index in sorted(best, key=lambda index: -len(columns[index][1])):
        factors, measured = columns[index]
        if not any(measured and measured <= columns[other][1] and factors <= columns[other][0] for other in kept):
            kept.append(index)
    return [tables[index] for index in sorted(kept)]


def _set_and_measured(table: Candidate) -> tuple[int, set[tuple[float, ...]]]:
    """Counts the columns that repeat a few levels, and gives the sorted values of each that holds measurements."""
    body = table.body
    rows = body.data_rows
    factors = 0
    measured = set()
    for column in range(body.texts.shape[1]):
        counts = Counter(body.texts[rows, column][body.filled[rows, column]])
        if len(counts) < 2:
            continue
        if len(counts) <= min(_MOST_LEVELS, counts.total() / 2):
            factors += max(counts.values()) <= _LARGEST_LEVEL_SHARE * counts.total()
            continue
        values = np.sort(body.values(rows, column))
        values = values[~np.isnan(values)]
        counts_runs = (np.diff(values) == 1).all()
        if not counts_runs:
            measured.add(tuple(values.tolist()))
    return factors, measured


def _tie(name: str, tables: list[Candidate], from_config: bool) -> InputError:
    """The error that names the tables which fit equally, and the option that picks one."""
    titles = [table.grid.title for table in tables]
    if len(set(titles)) == len(titles):
        in_config = "`dataset.sheet` in the config, or " if from_config else ""
        return InputError(
            f"{name}: the sheets {listing(map(repr, titles))} all fit. "
            f"Name one with {in_config}{argument_named('sheet')}.",
            key="dataset.sheet",
        )
    described = []
    for table in tables:
        headers = listing((header.text for header in table.layout.headers if header.text), most=4)
        described.append(f"{table.where} ({headers})")
    also_sheet = " Name its sheet too." if len(set(titles)) > 1 else ""
    in_config = "or in the config, " if from_config else ""
    example = f"`dataset.cells: {tables[0].box}`" if from_config else tables[0].box
    return InputError(
        f"{name} holds several tables that fit: {listing(described)}. Pick one with {argument_named('cells')}, "
        f"{in_config}as in {example}.{also_sheet}",
        key="dataset.cells",
    )
