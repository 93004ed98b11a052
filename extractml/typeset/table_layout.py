"""Fits a table to the page: the size of its text, the widths of its columns and, if need be, its parts."""

from dataclasses import dataclass, replace

from extractml.typeset.blocks import Column, Table
from extractml.typeset.measures import column_groups, decimal_indents, longest_word, width

TEXT_WIDTH_MM = 175  # a journal's double column, which is also the width of the figures
TABLE_POINTS = 9
PAGE_POINTS = TEXT_WIDTH_MM / 25.4 * 72
CELL_MARGIN_POINTS = 2.5
_SMALL_POINTS = 8  # journals set no table in smaller type
_PADDING_POINTS = 2 * CELL_MARGIN_POINTS + 2
_WRAPS_AT = 13  # ems; a longer cell of words may wrap
_LONGEST_WORD = 20  # ems; a longer word is broken, so that it leaves room for the other columns


@dataclass(frozen=True)
class TableLayout:
    """A table, or a part of one, that fits across the page."""

    table: Table
    points: float  # the size of its text
    widths: list[float]  # of the columns, in points


def laid_out(table: Table) -> list[TableLayout]:
    """Lays a table out in the usual type, else in small type, else in parts that each repeat the stub."""
    for points in (TABLE_POINTS, _SMALL_POINTS):
        if sum(_least_widths(table, points)) <= PAGE_POINTS:
            return [_filling_the_page(table, points)]
    return [_filling_the_page(part, _SMALL_POINTS) for part in _parts(table)]


def fits_the_page(table: Table) -> bool:
    """Whether a table stands across the page in one part."""
    return sum(_least_widths(table, _SMALL_POINTS)) <= PAGE_POINTS


def _parts(table: Table) -> list[Table]:
    """Cuts a table into as few parts as fit, as evenly as can be, and between spanning headers where that will do."""
    least = _least_widths(table, _SMALL_POINTS)
    room = PAGE_POINTS - sum(least[: table.stub])
    pieces: list[list[int]] = []
    for group in column_groups(table):
        columns = [at for at in group if at >= table.stub]
        if sum(least[at] for at in columns) > room:
            pieces += [[at] for at in columns]
        elif columns:
            pieces.append(columns)

    def packed(limit: float) -> list[list[int]]:
        parts: list[list[int]] = [[]]
        for piece in pieces:
            if parts[-1] and sum(least[at] for at in [*parts[-1], *piece]) > limit:
                parts.append([])
            parts[-1] += piece
        return parts

    fewest = len(packed(room))
    tighter = (packed(room * percent / 100) for percent in range(50, 101, 5))
    parts = next((parts for parts in tighter if len(parts) <= fewest), packed(room))
    return [replace(table, columns=[table.columns[at] for at in [*range(table.stub), *part]]) for part in parts]


def _least_widths(table: Table, points: float) -> list[float]:
    """Measures each column with its header wrapped at every space, and wide enough for any header that spans it."""
    widths = [_least_ems(column) * points + _PADDING_POINTS for column in table.columns]
    for group in column_groups(table):
        needed = min(longest_word(table.columns[group[0]].group), _LONGEST_WORD) * points + _PADDING_POINTS
        lacking = max(needed - sum(widths[at] for at in group), 0)
        for at in group:
            widths[at] += lacking / len(group)
    return widths


def _least_ems(column: Column) -> float:
    header = min(longest_word(column.header), _LONGEST_WORD)
    if column.align == "decimal":
        return max(header, decimal_indents(column)[1])
    cells = [max(min(width(cell), _WRAPS_AT), min(longest_word(cell), _LONGEST_WORD)) for cell in column.cells]
    return max([header, *cells])


def _filling_the_page(table: Table, points: float) -> TableLayout:
    """Gives the spare room first to the columns whose text would wrap, and shares out the rest evenly."""
    least = _least_widths(table, points)
    spare = PAGE_POINTS - sum(least)
    wishes = []
    for column, given in zip(table.columns, least, strict=True):
        unwrapped = max(map(width, [column.header, *column.cells])) * points + _PADDING_POINTS
        wishes.append(max(unwrapped - given, 0))
    granted = min(max(spare, 0) / (sum(wishes) or 1), 1)
    each = (spare - granted * sum(wishes)) / len(least)
    widths = [given + granted * wish + each for given, wish in zip(least, wishes, strict=True)]
    return TableLayout(table, points, widths)
