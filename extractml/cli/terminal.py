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

_NARROWEST_PROSE = 16
_GAP = 2


def print_table(title: str, table: pd.DataFrame) -> None:
    """A table wider than the terminal goes on below, so that no digit is cut. Only its last text may wrap."""
    console = Console()
    names = [printable(str(name)) for name in table.columns]
    rows = [[printable(cell) for cell in row] for row in readable(table)]
    columns = list(zip(names, *rows, strict=True))
    widths = [max(cell_len(line) for cell in column for line in cell.split("\n")) for column in columns]
    last = len(names) - 1
    if prose := not is_numeric(table.iloc[:, last]):
        widths[last] = min(widths[last], _NARROWEST_PROSE)
    console.print(Text(printable(title), style="bold"))
    for part in column_parts(table, [width + _GAP for width in widths], console.width + _GAP):
        grid = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, _GAP - 1, 0, 0), pad_edge=False)
        fits = sum(widths[index] + _GAP for index in part) <= console.width + _GAP
        for index in part:
            number = is_numeric(table.iloc[:, index])
            whole = number or (fits and not (prose and index == last))
            grid.add_column(Text(names[index]), justify="right" if number else "left", no_wrap=whole, overflow="fold")
        for row in rows:
            grid.add_row(*(Text(row[index]) for index in part))
        console.print(grid, "")
