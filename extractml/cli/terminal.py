"""Tables on a terminal."""

import pandas as pd
from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from extractml.cli.output import printable
from extractml.export.cells import is_numeric, readable

_WRAP_AT = 44  # longer text wraps; numbers never do
_GAP = 2


def print_table(title: str, table: pd.DataFrame) -> None:
    """A table wider than the terminal goes on below, with its first columns repeated, so that no digit is cut."""
    console = Console()
    names = [printable(str(name)) for name in table.columns]
    rows = [[printable(cell) for cell in row] for row in readable(table)]
    widths = [min(max(map(cell_len, column)), _WRAP_AT) for column in zip(names, *rows, strict=True)]
    keys = next((index for index in range(min(3, len(names))) if is_numeric(table.iloc[:, index])), 2) or 1
    console.print(Text(printable(title), style="bold"))
    for columns in _parts(widths, keys, console.width):
        grid = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, _GAP - 1, 0, 0), pad_edge=False)
        for index in columns:
            justify = "right" if is_numeric(table.iloc[:, index]) else "left"
            grid.add_column(Text(names[index]), justify=justify, max_width=_WRAP_AT, overflow="fold")  # type: ignore[arg-type]
        for row in rows:
            grid.add_row(*(Text(row[index]) for index in columns))
        console.print(grid, "")


def _parts(widths: list[int], keys: int, room: int) -> list[list[int]]:
    lead = list(range(min(keys, len(widths))))
    parts = [[*lead]]
    for index in range(len(lead), len(widths)):
        if parts[-1] != lead and sum(widths[column] + _GAP for column in [*parts[-1], index]) - _GAP > room:
            parts.append([*lead])
        parts[-1].append(index)
    return parts
