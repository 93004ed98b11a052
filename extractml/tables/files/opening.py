"""Opens a file or standard input as grids of raw cells."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from extractml.errors import InputError, nearest
from extractml.tables.files.delimited import text_grid
from extractml.tables.files.grid import MOST_BYTES, Grid

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_MOST_IN_MEMORY = 10_000_000  # bytes of a pipe; more go to a temporary file


def source_name(source: str | Path) -> str:
    """What messages call a file."""
    if str(source) == "-":
        return "standard input"
    return str(source)


@contextmanager
def opened(source: str | Path, sheet: str | None, encoding: str | None) -> Iterator[list[Grid]]:
    """Gives a grid for each sheet that may hold the table. The file stays open for their later rows."""
    name = source_name(source)
    with _seekable(source) as file:
        file.seek(0)
        start = file.read(4)
        file.seek(0)
        if start == b"%PDF":
            raise InputError(f"{name} is a PDF. Copy its table into a spreadsheet, and save that as .xlsx or CSV.")
        if start in _WORKBOOK_STARTS:
            from extractml.tables.files.workbook import workbook_grids

            yield workbook_grids(name, file.read(MOST_BYTES + 1), sheet)
        else:
            yield [text_grid(name, file, encoding)]


def sheet_titles(path: Path) -> list[str]:
    """The titles of a workbook's visible sheets. Any other file has none."""
    with _open(path) as file:
        start = file.read(4)
        if start not in _WORKBOOK_STARTS:
            return []
        from extractml.tables.files.workbook import visible_titles

        return visible_titles(str(path), start + file.read(MOST_BYTES))


@contextmanager
def _seekable(source: str | Path) -> Iterator[IO[bytes]]:
    """Opens a file so that it can be read twice, which for a pipe takes a copy."""
    with ExitStack() as stack:
        is_stdin = str(source) == "-"
        file: IO[bytes] = sys.stdin.buffer if is_stdin else stack.enter_context(_open(Path(source)))
        if is_stdin or not file.seekable():
            copy = stack.enter_context(tempfile.SpooledTemporaryFile(max_size=_MOST_IN_MEMORY))
            shutil.copyfileobj(file, copy)
            file = copy
        yield file


def _open(path: Path) -> IO[bytes]:
    """Opens a file, or says in plain words why it cannot be."""
    try:
        if not path.is_dir():
            return path.open("rb")
        message = f"{path} is a folder. Name the table's file."
    except FileNotFoundError:
        message = f"{path}: no such file."
        beside = [known.name for known in path.parent.glob("*.*") if known.suffix.lower() not in (".yaml", ".yml")]
        if beside:
            message += f" {nearest(path.name, beside)}"
    except PermissionError:
        message = f"{path} may not be read. Close it if it is open in another program."
    except (OSError, ValueError) as error:
        message = f"{path} cannot be opened: {getattr(error, 'strerror', error)}."
    raise InputError(message, key="dataset.path")
