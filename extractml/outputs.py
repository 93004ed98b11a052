"""The one rule for the files that users ask for, by `-o`, `--figure` or `output=`.

A file that is in the way is replaced only if it is empty, or an unedited result of the same command, or `force` is
given. An input is never replaced.

A command or function names its outputs before it starts work, and then saves them with `write` or `writing`, as
`save_tables` and `save_figure` do:

    with guarding("plot", [path], force, inputs):
        figure = draw()
        save_figure(figure, path)

The command line does the first line for every command. A result is known by its checksum, which is kept in the user's
own state folder: so the file needs no mark, nothing lies beside it, and it may be moved.
"""

import codecs
import getpass
import hashlib
import os
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from extractml.errors import InputError, argument_named
from extractml.files import replacing

FilePath = str | os.PathLike[str]

_RUN_MANIFEST = "run.json"


@dataclass(frozen=True)
class _Writer:
    """Who is writing, and whether the user has allowed any file to be replaced."""

    command: str = "extractml"
    force: bool = False


_writer: ContextVar[_Writer | None] = ContextVar("writer", default=None)


@contextmanager
def guarding(
    command: str, outputs: Iterable[FilePath | None], force: bool = False, inputs: Iterable[FilePath] = ()
) -> Iterator[None]:
    """Refuses at once an output that may not be replaced, and counts what is written inside as the command's.

    Args:
        command: The command's name, as it is typed. It may replace only its own results.
        outputs: The files that will be written. None stands for one that was not asked for.
        force: Replace any file but an input.
        inputs: The files that the command reads; `-` is standard input. Only looked at if an output exists.
    """
    paths = [Path(output) for output in outputs if output is not None]
    refuse_inputs(paths, inputs)
    token = _writer.set(_Writer(command, force))
    try:
        for path in paths:
            _check(path)
        yield
    finally:
        _writer.reset(token)


@contextmanager
def writing(path: Path) -> Iterator[Path]:
    """Gives a scratch path that takes the place of `path` on success, if the rule allows it."""
    with replacing(path) as scratch:
        yield scratch
        checksum = _checksum(scratch)
        # Checked again, as the file may have been edited during the work. The same content again loses nothing.
        if not (path.is_file() and _checksum(path) == checksum):
            _check(path)
        _remember(_current().command, checksum)


def write(path: Path, content: bytes) -> None:
    """Writes a file whole, if the rule allows it."""
    with writing(path) as scratch:
        scratch.write_bytes(content)


def refuse_inputs(outputs: Iterable[Path], inputs: Iterable[FilePath]) -> None:
    """Refuses an output that is one of the inputs, by whatever name or link."""
    existing = [path for path in map(_real, outputs) if path.is_file()]
    if not existing:
        return
    for source in inputs:
        for path in existing:
            if _is_same_file(path, source):
                raise InputError(f"{path} is part of the command's input, and would be lost. Choose another name.")


def adopt(command: str, path: Path, stored_results: Iterable[Path]) -> None:
    """Counts a file as the command's result if it equals one that a run holds, whichever version wrote it."""
    if not path.is_file():
        return
    content = None
    for stored in stored_results:
        if content is None:
            content = path.read_bytes().removeprefix(codecs.BOM_UTF8)  # either file may have the mark for Excel
        if stored.is_file() and stored.read_bytes().removeprefix(codecs.BOM_UTF8) == content:
            _remember(command, _checksum(path))
            return


def _check(path: Path) -> None:
    """Refuses a path that the current writer may not write to."""
    real = _real(path)
    if not real.exists():
        for folder in real.parents:
            if folder.is_file():
                raise InputError(f"{path} cannot be written, as {folder} is a file and not a folder.")
        return
    if not real.is_file():
        raise InputError(f"{path} is a folder or a device. Name a file.")
    writer = _current()
    if real.stat().st_size == 0 or _is_remembered(writer.command, _checksum(real)):
        return
    if (real.parent / _RUN_MANIFEST).is_file():
        raise InputError(f"{path} is part of a stored run, and would be lost. Choose another name.")
    if not writer.force:
        raise InputError(
            f"{path} exists, and is not known as an unedited result of `{writer.command}`, which never overwrites "
            f"your work unasked. Choose another name, or replace the file with {argument_named('force')}."
        )


def _current() -> _Writer:
    return _writer.get() or _Writer()


def _real(path: Path) -> Path:
    """The file that `path` will name once its folders are made: `new/../runs.csv` is `runs.csv`."""
    if ".." in path.parts:
        return path.resolve()
    return path


def _is_same_file(path: Path, source: FilePath) -> bool:
    try:
        if source == "-":
            return os.path.samestat(path.stat(), os.fstat(sys.stdin.fileno()))
        return path.samefile(source)
    except (OSError, ValueError):  # no such file
        return False


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _remember(command: str, checksum: str) -> None:
    """Notes a result as an empty file, which needs no lock. If that fails, replacing the result will need `force`."""
    for folder in _record_folders():
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"{command}-{checksum}").touch()
            return


def _is_remembered(command: str, checksum: str) -> bool:
    # Unlike Path.exists, this is False in a folder that may not be read.
    return any(os.access(folder / f"{command}-{checksum}", os.F_OK) for folder in _record_folders())


def _record_folders() -> Iterator[Path]:
    """Where results are noted. The second serves where the home folder is read-only, as in many containers."""
    import platformdirs

    state = os.environ.get("EXTRACTML_STATE") or platformdirs.user_state_dir("extractml", appauthor=False)
    yield Path(state) / "written"
    user = os.getuid() if hasattr(os, "getuid") else getpass.getuser()
    yield Path(tempfile.gettempdir()) / f"extractml-written-{user}"
