"""Writes a report's files over those of an earlier report, without losing anything that the user made."""

import json
from collections.abc import Collection, Iterator
from pathlib import Path

from extractml.files import rename, replacing
from extractml.findings import Finding
from extractml.storage.identity import digest

_LEDGER = ".written.json"  # the checksum of each file that we wrote


def write_folder(folder: Path, files: dict[str, bytes], force: bool = False) -> Iterator[Finding]:
    """Writes the files, and removes the figures that only an earlier report had.

    Yields:
        A finding for each file that was in the way and is not as we wrote it. It is kept under another name,
        unless `force` is given.
    """
    checksums = _read_ledger(folder)
    try:
        for name, content in files.items():
            path = folder / name
            if not force and _holds_users_work(path, content, checksums.get(name)):
                kept = _set_aside(path)
                yield Finding("edited-file", f"{path} had been changed, so it is kept as {kept.name}.")
            with replacing(path) as scratch:
                scratch.write_bytes(content)
            checksums[name] = digest(content)
        if any(name.startswith("figures/") for name in files):
            _remove_old_figures(folder, files, checksums)
    finally:
        with replacing(folder / _LEDGER) as scratch:
            scratch.write_text(json.dumps(checksums))


def _read_ledger(folder: Path) -> dict[str, str]:
    """Reads the checksums. Without a readable ledger, every file counts as the user's."""
    try:
        return dict(json.loads((folder / _LEDGER).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}


def _holds_users_work(path: Path, new_content: bytes, checksum: str | None) -> bool:
    if not path.is_file() or _is_as_written(path, checksum):
        return False
    return path.read_bytes() not in (b"", new_content)


def _is_as_written(path: Path, checksum: str | None) -> bool:
    return checksum is not None and checksum == digest(path.read_bytes())


def _set_aside(path: Path) -> Path:
    """Renames a file to the first free NAME-edited-N."""
    number = 1
    while True:
        kept = path.with_stem(f"{path.stem}-edited-{number}")
        if not kept.exists():
            return rename(path, kept)
        number += 1


def _remove_old_figures(folder: Path, current: Collection[str], checksums: dict[str, str]) -> None:
    for path in (folder / "figures").glob("*"):
        name = f"figures/{path.name}"
        if name not in current and _is_as_written(path, checksums.get(name)):
            path.unlink()
