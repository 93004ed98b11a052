"""Keeps with a run the content of files that are slow to make again."""

import hashlib

from extractml.storage.folder import inside, write_if_allowed
from extractml.storage.run import Run

_SEAL_LENGTH = hashlib.sha256().digest_size
_MOST_BYTES = 20_000_000  # a larger file is not worth its room


def keep_file(run: Run, name: str, key: bytes, content: bytes) -> None:
    """Keeps content that was made from what `key` stands for, in place of any earlier content of that name."""
    if len(content) + _SEAL_LENGTH <= _MOST_BYTES:
        write_if_allowed(run.path, name, _seal(run, key, content) + content)


def kept_file(run: Run, name: str, key: bytes) -> bytes | None:
    """The content that was kept under this name, if it has the same key and is still whole."""
    path = inside(run.path, name)
    try:
        if not path.is_file() or path.stat().st_size > _MOST_BYTES:
            return None
        stored = path.read_bytes()
    except OSError:
        return None
    content = stored[_SEAL_LENGTH:]
    if stored[:_SEAL_LENGTH] != _seal(run, key, content):
        return None
    return content


def _seal(run: Run, key: bytes, content: bytes) -> bytes:
    """Binds content to this very folder. Whoever sends a run cannot know where and when it will be unpacked."""
    manifest = (run.path / "run.json").stat()
    return hashlib.sha256(f"{manifest.st_ino} {manifest.st_ctime_ns} ".encode() + key + content).digest()
