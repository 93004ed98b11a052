"""Tables on a terminal."""

import pandas as pd
from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from extractml.export.cells import column_parts, readable
from extractml.tables.files.grid import is_numeric
from extractml.text import printable
from extractml.typeset.frames import terminal_header

_NARROWEST_PROSE = 16  # characters; wrapped more narrowly, a sentence cannot be read
_GAP = 2  # between columns


def print_table(title: str, table: pd.DataFrame) -> None:
    """Prints a table. One that is too wide goes on below, so that no digit is cut; only its last text may wrap."""
    console = Console()
    names = [printable(terminal_header(str(name))) for name in table.columns]
    rows = readable(table)
    columns = []
    for index, name in enumerate(names):
        cells = [printable(row[index]) for row in rows]
        if is_numeric(table.iloc[:, index]):
            cells = _lined_up(cells, _width([name]))
        columns.append(cells)
    widths = [_width([name, *cells]) for name, cells in zip(names, columns, strict=True)]
    last = len(names) - 1
    ends_in_prose = not is_numeric(table.iloc[:, last])
    if ends_in_prose:
        widths[last] = min(widths[last], _NARROWEST_PROSE)
    console.print(Text(printable(title), style="bold"))
    for part in column_parts(table, [width + _GAP for width in widths], console.width + _GAP):
        grid = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, _GAP - 1, 0, 0), pad_edge=False)
        fits = sum(widths[index] + _GAP for index in part) <= console.width + _GAP
        for index in part:
            heading = Text(names[index])
            if is_numeric(table.iloc[:, index]):
                grid.add_column(heading, justify="right", no_wrap=True, overflow="fold")
            else:
                grid.add_column(heading, justify="left", no_wrap=fits and index != last, overflow="fold")
        for row in zip(*columns, strict=True):
            grid.add_row(*(Text(row[index], justify="left") for index in part))
        console.print(grid, "")


def _lined_up(numbers: list[str], least_width: int) -> list[str]:
    """Pads numbers to one width, with their decimal points below one another."""
    decimals = [len(number) - len(number.partition(".")[0]) for number in numbers]
    most = max(decimals, default=0)
    padded = [number + " " * (most - own) for number, own in zip(numbers, decimals, strict=True)]
    width = max([least_width, *map(len, padded)])
    return [number.rjust(width) for number in padded]


def _width(cells: list[str]) -> int:
    """The width of a column's longest line."""
    return max(cell_len(line) for cell in cells for line in cell.split("\n"))
