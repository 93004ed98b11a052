"""Finds the tables that a file holds, and picks the one with the runs."""

from collections.abc import Sequence
from dataclasses import dataclass

from extractml.errors import InputError, argument_named, listing
from extractml.tables.files.grid import Grid, text_of
from extractml.tables.layout.find_header import Layout, find_layout
from extractml.tables.syntax.grammar import is_number

_FEWEST_ROWS = 3  # with numbers, to tell a table from a sheet of notes where no name helps


@dataclass(frozen=True)
class Candidate:
    """A part of a file that looks like a table."""

    grid: Grid
    layout: Layout


def find_tables(name: str, grids: Sequence[Grid], wanted: Sequence[str]) -> list[Candidate]:
    """Lists the tables of a file, one for each sheet that has a header. Refuses a file with none."""
    grids = [grid for grid in grids if any(text_of(entry).strip() for row in grid.head for entry in row)]
    if not grids:
        raise InputError(f"{name} is empty. It needs a row of column names, and a row for each run.")
    candidates = []
    for grid in grids:
        layout = find_layout(grid.head, wanted)
        if layout:
            candidates.append(Candidate(grid, layout))
    if not candidates:
        raise InputError(f"{name} has no header. Add a first row with the name of each column.")
    return candidates


def choose_table(name: str, candidates: Sequence[Candidate], wanted: Sequence[str]) -> Candidate:
    """Picks the table with the most wanted names, and then the one with numbers. Refuses a tie."""
    if len(candidates) == 1:
        return candidates[0]
    scores = [(candidate.layout.names_found, _has_numbers(candidate)) for candidate in candidates]
    best = [candidate for candidate, score in zip(candidates, scores, strict=True) if score == max(scores)]
    # If no sheet has any wanted column, the message about those columns is the more useful one.
    if len(best) > 1 and (best[0].layout.names_found or not wanted):
        titles = listing(candidate.grid.name.removeprefix(f"{name}, sheet ") for candidate in best)
        raise InputError(
            f"{name}: the sheets {titles} all fit. "
            f"Name one with `dataset.sheet` in the config, or {argument_named('sheet')}.",
            key="dataset.sheet",
        )
    return best[0]


def _has_numbers(candidate: Candidate) -> bool:
    body = candidate.grid.head[candidate.layout.start :]
    rows_with_numbers = sum(any(is_number(text_of(entry)) for entry in row) for row in body)
    if candidate.layout.names_found:
        return rows_with_numbers > 0
    return rows_with_numbers >= _FEWEST_ROWS
