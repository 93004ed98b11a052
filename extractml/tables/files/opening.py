"""Opens a file or standard input, and picks the sheet that holds the table."""

import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from extractml.errors import InputError, listing, nearest
from extractml.tables.cells.grammar import is_number
from extractml.tables.files.delimited import text_grid
from extractml.tables.files.grid import MOST_BYTES, Grid, text_of
from extractml.tables.layout.find_header import Layout, find_layout

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@contextmanager
def opened(
    source: str | Path, wanted: Sequence[str], sheet: str | None, encoding: str | None
) -> Iterator[tuple[Grid, Layout]]:
    with ExitStack() as stack:
        name = "standard input" if str(source) == "-" else str(source)
        file: IO[bytes] = sys.stdin.buffer if str(source) == "-" else stack.enter_context(_open(Path(source)))
        if str(source) == "-" or not file.seekable():
            copy = stack.enter_context(tempfile.SpooledTemporaryFile(max_size=10_000_000))
            shutil.copyfileobj(file, copy)
            file = copy
        file.seek(0)
        start = file.read(4)
        file.seek(0)
        if start in _WORKBOOK_STARTS:
            from extractml.tables.files.workbook import workbook_grids

            grids = workbook_grids(name, file.read(MOST_BYTES + 1), sheet)
        elif start == b"%PDF":
            raise InputError(f"{name} is a PDF. Copy its table into a spreadsheet, and save that as .xlsx or CSV.")
        else:
            grids = [text_grid(name, file, encoding)]
        yield _choose(name, grids, wanted)


def _open(path: Path) -> IO[bytes]:
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name the table's file.")
        return path.open("rb")
    except FileNotFoundError:
        beside = [known.name for known in path.parent.glob("*.*") if known.suffix.lower() not in (".yaml", ".yml")]
        raise InputError(f"{path}: no such file. {nearest(path.name, beside) if beside else ''}".strip()) from None
    except PermissionError:
        raise InputError(f"{path} may not be read. Close it if it is open in another program.") from None
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be opened: {getattr(error, 'strerror', error)}.") from None


def _choose(name: str, grids: list[Grid], wanted: Sequence[str]) -> tuple[Grid, Layout]:
    grids = [grid for grid in grids if any(text_of(entry).strip() for row in grid.head for entry in row)]
    if not grids:
        raise InputError(f"{name} is empty. It needs a row of column names, and a row for each run.")
    tables = [(grid, layout) for grid in grids if (layout := find_layout(grid.head, wanted))]
    if not tables:
        raise InputError(f"{name} has no header. Add a first row with the name of each column.")
    if len(tables) == 1:
        return tables[0]
    scores = [(layout.hits, _has_numbers(grid, layout)) for grid, layout in tables]
    best = [table for table, score in zip(tables, scores, strict=True) if score == max(scores)]
    # If no sheet has any wanted column, the message about those columns is the more useful one.
    if len(best) > 1 and (best[0][1].hits or not wanted):
        titles = listing(grid.name.removeprefix(f"{name}, sheet ") for grid, _ in best)
        raise InputError(
            f"{name}: the sheets {titles} all fit. Name one with `dataset.sheet` in the config, or --sheet."
        )
    return best[0]


def _has_numbers(grid: Grid, layout: Layout) -> bool:
    rows = [row for row in grid.head[layout.start :] if any(is_number(text_of(entry)) for entry in row)]
    return len(rows) > (0 if layout.hits else 2)
