"""A run's copies of the tables that `report.include` names. With them, its report needs no file outside it."""

from contextlib import suppress
from pathlib import Path, PureWindowsPath

from extractml.config.loading import named_file
from extractml.storage.folder import inside, write_if_allowed
from extractml.storage.identity import digest
from extractml.storage.run import Run

_MOST_BYTES = 20_000_000  # a larger file is no lab table


def keep_included_tables(run: Run, folder: Path) -> None:
    """Brings the copies up to date. A file that cannot be read is left to `report`, which alone needs it."""
    for step in run.config.report.include:
        for written in step.files.values():
            original = named_file(folder, written)
            copy = included_copy(run, written)
            with suppress(OSError):
                if not original.is_file() or original.stat().st_size > _MOST_BYTES:
                    continue
                content = original.read_bytes()
                if not copy.is_file() or copy.stat().st_size != len(content) or copy.read_bytes() != content:
                    write_if_allowed(run.path, _stored_name(written), content)


def included_copy(run: Run, written: str) -> Path:
    """Where the run keeps its copy of a table. The written path only gives it its name, and is never followed."""
    return inside(run.path, _stored_name(written))


def _stored_name(written: str) -> str:
    return f"included/{digest(written)[:16]}{PureWindowsPath(written).suffix.lower()}"
