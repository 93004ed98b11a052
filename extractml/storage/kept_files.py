"""Keeps with a run the content of files that are slow to make again."""

import hashlib
from contextlib import suppress
from pathlib import Path

from extractml.storage.folder import DamagedRun, stored_file, write_if_allowed
from extractml.storage.run import Run
from extractml.storage.writing import with_the_same_fit

_SEAL_LENGTH = hashlib.sha256().digest_size
_MOST_BYTES = 20_000_000  # a larger file is not worth its room


class KeptFiles:
    """The files that a run keeps, and those of the runs that have the same models under other goals.

    Each is kept under a name, with a key that stands for everything that it was made from.
    """

    def __init__(self, run: Run) -> None:
        self.folders = with_the_same_fit(run)

    def keep(self, name: str, key: bytes, content: bytes) -> None:
        """Keeps content in place of any that the run had under this name."""
        own = self.folders[0]
        if len(content) + _SEAL_LENGTH <= _MOST_BYTES:
            write_if_allowed(own, name, _seal(own, key, content) + content)

    def find(self, name: str, key: bytes) -> bytes | None:
        """The content that was kept under this name and key, if it is still whole."""
        for folder in self.folders:
            with suppress(DamagedRun, OSError), stored_file(folder, name).open("rb") as file:
                seal = file.read(_SEAL_LENGTH)
                content = file.read(_MOST_BYTES)
                if seal == _seal(folder, key, content):
                    return content
        return None


def _seal(folder: Path, key: bytes, content: bytes) -> bytes:
    """Binds content to this very folder. Whoever sends a run cannot know where and when it will be unpacked."""
    manifest = (folder / "run.json").stat()
    return hashlib.sha256(f"{manifest.st_ino} {manifest.st_ctime_ns} ".encode() + key + content).digest()
