"""Lists the tables that a file holds, each with its header and with what any table of levels says of its columns."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from extractml.errors import InputError
from extractml.tables.files.grid import HEAD_ROWS, Grid
from extractml.tables.files.rectangle import Rectangle, cropped
from extractml.tables.layout.cell_kinds import CellKinds, cell_kinds
from extractml.tables.layout.find_header import Layout, find_layout
from extractml.tables.layout.header_names import Header, HeaderIndex, key_of
from extractml.tables.layout.level_tables import FactorLevels, levels_in, levels_of_columns
from extractml.tables.layout.rectangles import find_rectangles, trimmed

_NO_END = sys.maxsize


@dataclass(frozen=True)
class Candidate:
    """A part of a file that looks like a table."""

    grid: Grid  # with only its cells
    layout: Layout
    box: Rectangle  # where it lies, as far as the sheet was searched
    body: CellKinds  # its first rows below the header
    lists_levels: bool = False
    is_whole_sheet: bool = False  # it spans all that the sheet holds, in case that was wrongly cut apart
    levels: dict[int, FactorLevels] = field(default_factory=dict)  # by the place of the column

    @property
    def where(self) -> str:
        return _where(self.grid, self.box)

    def names_found(self, wanted: Sequence[str]) -> int:
        return HeaderIndex(enumerate(self.layout.headers)).count_found(wanted)


def find_tables(
    name: str, grids: Sequence[Grid], wanted: Sequence[str], sheet: str | None, cells: Rectangle | None
) -> list[Candidate]:
    """Lists the tables of a file. Refuses a file with none.

    Args:
        name: The file's, for messages.
        grids: Its sheets, all of which are searched for tables of levels.
        wanted: The column names expected.
        sheet: The title of the only sheet whose tables count, if any.
        cells: The only rectangle that counts, if any.
    """
    candidates = []
    level_tables = []
    is_empty = True
    for grid in grids:
        kinds = cell_kinds(grid.head)
        boxes = find_rectangles(kinds)
        levels = {box: _levels_in(kinds, box, boxes) for box in boxes}
        for box, factors in levels.items():
            if factors:
                level_tables.append((grid.title, [replace(factor, where=_where(grid, box)) for factor in factors]))
        if sheet is not None and grid.title not in (sheet, None):
            continue
        whole = trimmed(kinds, cells or Rectangle(0, 0, *kinds.texts.shape))
        if whole is None:
            continue
        is_empty = False
        if cells:
            candidates += _candidate(grid, kinds, cells, cells, wanted)
            continue
        for box in boxes:
            found = _candidate(grid, kinds, box, _reach(grid, kinds, box, boxes), wanted)
            candidates += [replace(table, lists_levels=bool(levels[box])) for table in found]
        if boxes != [whole]:
            found = _candidate(grid, kinds, whole, Rectangle(0, 0, _NO_END, _NO_END), wanted)
            candidates += [replace(table, is_whole_sheet=True) for table in found]
    if is_empty and cells:
        raise InputError(f"{name} has no table that starts in the cells {cells}.", key="dataset.cells")
    if is_empty:
        raise InputError(f"{name} is empty. It needs a row of column names, and a row for each run.")
    if not candidates and cells:
        raise InputError(f"{name} has no header in {cells}. Include the row of column names.", key="dataset.cells")
    if not candidates:
        raise InputError(f"{name} has no header. Add a first row with the name of each column.")
    return [_with_levels(candidate, level_tables) for candidate in candidates]


def _levels_in(kinds: CellKinds, box: Rectangle, boxes: list[Rectangle]) -> list[FactorLevels]:
    """Reads a rectangle as a table of levels. Rows such as Low and High may rely on the header of the runs above."""
    inside = kinds.within(box)
    above = [other for other in boxes if other.bottom <= box.top and other.shares_columns(box)]
    if not above or not inside.numbers[0].any():
        return levels_in(inside.texts)
    runs = kinds.within(replace(above[-1], left=box.left, right=box.right))
    names = runs.texts[runs.words.sum(axis=1).argmax()]
    return levels_in(inside.texts) or levels_in(np.vstack([names, inside.texts]))


def _where(grid: Grid, box: Rectangle) -> str:
    if grid.title is None:
        return str(box)
    return f"{box} of sheet '{grid.title}'"


def _reach(grid: Grid, kinds: CellKinds, box: Rectangle, boxes: list[Rectangle]) -> Rectangle:
    """Widens a table's rectangle where nothing else stands, since rows that were not searched may fill that too."""
    beside = [other for other in boxes if other != box and other.shares_rows(box)]
    if not any(other.left < box.left for other in beside):
        box = replace(box, left=0)
    if not any(other.right > box.right for other in beside):
        box = replace(box, right=_NO_END)
    below = [kinds.within(other) for other in boxes if other.top >= box.bottom and other.shares_columns(box)]
    if grid.goes_on and not any(len(other.data_rows) > 1 and other.data_rows[0] > 0 for other in below):
        box = replace(box, bottom=_NO_END)
    return box


def _candidate(
    grid: Grid, kinds: CellKinds, box: Rectangle, reach: Rectangle, wanted: Sequence[str]
) -> list[Candidate]:
    """The table in a rectangle, or nothing if that has no header."""
    part = cropped(grid, reach)
    layout = find_layout(part.head[box.top : box.top + HEAD_ROWS], wanted)
    if layout is None:
        return []
    top = layout.start + box.top
    level_rows, levels = _levels_under_header(layout, kinds.within(replace(reach, top=top)))
    where = _where(grid, replace(box, top=top, bottom=top + level_rows))
    levels = {place: replace(factor, where=where) for place, factor in levels.items()}
    layout = replace(layout, start=top + level_rows)
    return [Candidate(part, layout, box, kinds.within(replace(reach, top=layout.start)), levels=levels)]


def _levels_under_header(layout: Layout, body: CellKinds) -> tuple[int, dict[int, FactorLevels]]:
    """Counts rows such as Low and High between the header and the runs, and gives their levels by column."""
    if not body.filled[:1].any():
        return 0, {}
    column = int(body.filled[0].argmax())
    count = int(body.words[:, column].argmin())
    if count < 2 or body.words[count:, column].sum() > body.numbers[count:, column].sum():
        return 0, {}
    # A row with every response is a run, whatever it is called.
    if (body.numbers[:count].sum(axis=1) >= body.numbers[count:, column + 1 :].sum(axis=1).max()).any():
        return 0, {}
    names = [header.text for header in layout.headers[: body.texts.shape[1]]]
    factors = levels_in(np.vstack([np.array(names, object), body.texts[:count, : len(names)]]))
    if not factors or any(len(factor.cells) < count for factor in factors):
        return 0, {}
    return count, levels_of_columns(layout.headers, factors)


def _with_levels(table: Candidate, level_tables: list[tuple[str | None, list[FactorLevels]]]) -> Candidate:
    """Adds the table of levels that describes the most columns, by preference on the same sheet.

    Where two fit equally and disagree, neither is used.
    """
    if table.lists_levels or table.levels:
        return table
    headers = table.layout.headers
    fits = [(title, levels_of_columns(headers, factors)) for title, factors in level_tables]
    scores = [(len(levels), title == table.grid.title) for title, levels in fits]
    best = [levels for (_, levels), score in zip(fits, scores, strict=True) if score == max(scores)]
    if not best or any(_cells_of(levels) != _cells_of(best[0]) for levels in best):
        return table
    named = tuple(_named(header, best[0].get(place)) for place, header in enumerate(headers))
    return replace(table, layout=replace(table.layout, headers=named), levels=best[0])


def _cells_of(levels: dict[int, FactorLevels]) -> dict[int, dict[float, str]]:
    return {place: factor.cells for place, factor in levels.items()}


def _named(header: Header, factor: FactorLevels | None) -> Header:
    """Lets a column such as X1 answer to its factor's name too."""
    if factor is None or key_of(factor.label) == key_of(header.stem):
        return header
    return replace(header, parts=(*header.parts, factor.label))
