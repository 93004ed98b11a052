"""Writes a file whole or not at all, and names one file from another's folder."""

import os
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# On Windows, an antivirus program or a search index holds a new file for a moment. These add up to 1.5 seconds.
_SECONDS_BEFORE_RETRIES = (0.02, 0.08, 0.2, 0.4, 0.8)


def rename(source: Path, target: Path) -> Path:
    """Renames a file or folder as `Path.replace` does, but waits briefly while another program holds it."""
    for seconds in _SECONDS_BEFORE_RETRIES:
        try:
            return source.replace(target)
        except PermissionError:
            time.sleep(seconds)
    return source.replace(target)


def is_open_in_a_spreadsheet(path: Path) -> bool:
    """Whether Excel or LibreOffice has the file open, and would save its own copy over any change."""
    return any(path.with_name(lock).exists() for lock in (f"~${path.name}", f".~lock.{path.name}#"))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a scratch path that takes the place of `path` on success; an earlier file survives any failure."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield scratch
        rename(scratch, path)
    except OSError as error:
        if error.filename is not None and Path(os.fsdecode(error.filename)) != scratch:
            raise
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        scratch.unlink(missing_ok=True)


def relative_path(path: Path, folder: Path) -> str:
    """A path as a file in the folder names it, on every system. It stays absolute if they are on different drives."""
    if path.anchor != folder.anchor:
        return path.as_posix()
    written = Path(os.path.relpath(path, folder)).as_posix()
    if written.startswith("~"):  # or it would be read as a home folder
        return f"./{written}"
    return written
