"""Writes a report's files over those of an earlier report, without losing anything that the user made."""

import json
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from extractml.files import replacing
from extractml.findings import Finding
from extractml.storage.identity import digest

_LEDGER = ".written.json"  # the checksum of each file that we wrote


def write_folder(folder: Path, files: dict[str, bytes]) -> Iterator[Finding]:
    """Figures of an earlier report go. A file that we did not write as it stands is kept under another name."""
    try:
        ours = dict(json.loads((folder / _LEDGER).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        ours = {}

    def untouched(name: str) -> bool:
        return ours.get(name) == digest((folder / name).read_bytes())

    try:
        for name, content in files.items():
            path = folder / name
            if path.is_file() and not untouched(name) and path.read_bytes() != content:
                free = (path.with_stem(f"{path.stem}-edited-{number}") for number in count(1))
                kept = path.rename(next(other for other in free if not other.exists()))
                yield Finding("edited-file", f"{path} had been changed, so it is kept as {kept.name}.")
            with replacing(path) as scratch:
                scratch.write_bytes(content)
            ours[name] = digest(content)
        for path in (folder / "figures").glob("*") if any(name.startswith("figures/") for name in files) else ():
            if (name := f"figures/{path.name}") not in files and name in ours and untouched(name):
                path.unlink()
    finally:
        with replacing(folder / _LEDGER) as scratch:
            scratch.write_text(json.dumps(ours))
