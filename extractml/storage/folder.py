"""Keeps reading and writing within a run's folder, whatever names and links someone has put there."""

import errno
import re
from pathlib import Path

from extractml.errors import InputError
from extractml.files import replacing

# No drive, backslash, stream or leading dot, so that it means the same on every system.
_PLAIN_NAME = re.compile(r"[\w-][\w.-]{0,200}(/[\w-][\w.-]{0,200})?")


class DamagedRun(InputError):
    """A folder that is no run, or whose files are not as they were written."""


def damaged(folder: Path, fault: str) -> DamagedRun:
    """The error that names a run and what is wrong with it."""
    return DamagedRun(f"{folder}: this run is damaged ({fault}). Fit its config again to replace it.")


def inside(folder: Path, name: str) -> Path:
    """The path of a run's file or subfolder, which need not exist yet. One that leads elsewhere is refused."""
    if not _PLAIN_NAME.fullmatch(name):
        raise damaged(folder, f"{name!r} is not the name of a file within it")
    path = folder
    for part in name.split("/"):
        if path != folder and path.exists() and not path.is_dir():
            raise damaged(folder, f"{path.name} is not a folder")
        path = path / part
        if is_link(path):
            raise damaged(folder, f"{part} is a link to somewhere else")
    return path


def stored_file(folder: Path, name: str) -> Path:
    """The path of a file that a run must have. A pipe or a device, which could be read for ever, is none."""
    path = inside(folder, name)
    if not path.is_file():
        raise damaged(folder, f"{name} is missing")
    return path


def write(folder: Path, name: str, content: bytes) -> None:
    """Adds a file to a run, whole or not at all."""
    path = inside(folder, name)
    if path.is_dir():
        raise damaged(folder, f"{name} is a folder")
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def write_if_allowed(folder: Path, name: str, content: bytes) -> None:
    """Adds a file that a read-only run can do without."""
    try:
        write(folder, name, content)
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS):
            raise


def is_link(path: Path) -> bool:
    """Whether a path is a symbolic link or, on Windows, a junction."""
    try:
        path.readlink()
    except (OSError, ValueError):
        return False
    return True
