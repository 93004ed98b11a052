"""Finds the rectangles that a sheet's tables fill: cuts the sheet into parts, then joins those that are one table."""

from dataclasses import replace

import numpy as np

from extractml.tables.files.rectangle import Rectangle
from extractml.tables.layout.cell_kinds import CellKinds
from extractml.tables.layout.level_tables import levels_in
from extractml.tables.layout.side_tables import are_one_table, start_of_side_table
from extractml.tables.layout.stacked_tables import stacked_tables

_MOST_PARTS = 300  # the largest are kept, so that a sheet of scattered cells stays quick


def find_rectangles(cells: CellKinds) -> list[Rectangle]:
    """Lists the rectangles of a sheet's tables and notes, from the top down."""
    parts = []
    uncut = [Rectangle(0, 0, *cells.texts.shape)]
    while uncut:
        box = trimmed(cells, uncut.pop())
        if box is None:
            continue
        pieces = _cut(cells, box)
        if pieces == [box]:
            parts.append(box)
        else:
            uncut += pieces
    parts.sort(key=lambda box: -cells.within(box).filled.sum())
    return sorted(_joined(cells, parts[:_MOST_PARTS]))


def trimmed(cells: CellKinds, box: Rectangle) -> Rectangle | None:
    """A rectangle without the empty rows and columns at its edges. None if it is all empty."""
    filled = cells.within(box).filled
    rows = (box.top + np.flatnonzero(filled.any(axis=1))).tolist()
    columns = (box.left + np.flatnonzero(filled.any(axis=0))).tolist()
    if not rows:
        return None
    return Rectangle(rows[0], columns[0], rows[-1] + 1, columns[-1] + 1)


def _cut(cells: CellKinds, box: Rectangle) -> list[Rectangle]:
    """Cuts a rectangle in the surest way that applies. Gives it back alone if none does."""
    inside = cells.within(box)
    used = box.left + np.flatnonzero(inside.filled.any(axis=0))
    strips = np.split(used, np.flatnonzero(np.diff(used) > 1) + 1)
    if len(strips) > 1:
        return [replace(box, left=int(strip[0]), right=int(strip[-1]) + 1) for strip in strips]
    stacked = [replace(box, top=box.top + top, bottom=box.top + bottom) for top, bottom in stacked_tables(inside)]
    if stacked != [box]:
        return stacked
    side = start_of_side_table(inside)
    if side is None:
        return [box]
    return [replace(box, right=box.left + side), replace(box, left=box.left + side)]


def _joined(cells: CellKinds, parts: list[Rectangle]) -> list[Rectangle]:
    """Joins each part to its neighbour on the left, where only empty columns keep one table apart."""
    tables: list[Rectangle] = []
    for part in sorted(parts, key=lambda box: box.left):
        on_left = [table for table in tables if table.shares_rows(part) and table.right <= part.left]
        nearest = max(on_left, key=lambda table: (table.right, table.bottom - table.top), default=None)
        if nearest is None or not _belong_together(cells, nearest, part):
            tables.append(part)
            continue
        with_numbers = [box for box in (nearest, part) if cells.within(box).numbers.any()] or [nearest, part]
        top = min(box.top for box in with_numbers)
        bottom = max(box.bottom for box in with_numbers)
        tables[tables.index(nearest)] = Rectangle(top, nearest.left, bottom, part.right)
    return tables


def _belong_together(cells: CellKinds, left: Rectangle, right: Rectangle) -> bool:
    if left.right == right.left:  # they were cut for a reason
        return False
    top = min(left.top, right.top)
    bottom = max(left.bottom, right.bottom)
    if not are_one_table(_alone(cells, left, top, bottom), _alone(cells, right, top, bottom)):
        return False
    return not any(levels_in(cells.within(box).texts) for box in (left, right))


def _alone(cells: CellKinds, box: Rectangle, top: int, bottom: int) -> CellKinds:
    """A rectangle's cells, with empty rows added so that they reach from `top` to `bottom`."""
    inside = cells.within(box)
    margins = ((box.top - top, bottom - box.bottom), (0, 0))
    return CellKinds(
        np.pad(inside.texts, margins, constant_values=""),
        np.pad(inside.filled, margins),
        np.pad(inside.numbers, margins),
        np.pad(inside.words, margins),
        cells.widths[top:bottom],
    )
