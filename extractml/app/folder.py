"""The folder that the app was opened on. Every path that it reads or writes is checked here."""

import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path

from extractml.errors import InputError

CONFIG_ENDINGS = (".yaml", ".yml")
RUNS = "runs"

# The app may be opened on a whole home folder, and its first page must still come at once.
_DEEPEST_LISTED = 2
_MOST_FOLDERS_LISTED = 200
_CONFIG_HEAD_BYTES = 100_000

Stamp = tuple[int, int, int] | None


def stamp_of(path: Path) -> Stamp:
    """Something that changes whenever the file does; None if there is no file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


@dataclass(frozen=True)
class StudyFolder:
    """A folder, and the rule that nothing outside it is touched."""

    root: Path  # with its links resolved

    def inside(self, path: str | Path) -> Path:
        """The real path of a name, counted from the folder. One that leads out of it, even by a link, is refused."""
        try:
            # Judged by its text first, as Windows would contact another machine merely to resolve its name.
            if Path(os.path.normpath(self.root / path)).is_relative_to(self.root):
                real = (self.root / path).resolve()
                if real.is_relative_to(self.root):
                    return real
        except (OSError, ValueError, RuntimeError):  # a name that no file can have, or a loop of links
            pass
        raise InputError(
            f"{path} lies outside the app's folder, and the app opens nothing there. "
            "Copy it into the folder, or start the app on a folder that holds it too."
        )

    def sealed(self, path: str | Path) -> Path:
        """Like `inside`, for a folder in which other code will read and write: no link in it may lead out either."""
        top = self.inside(path)
        waiting = [top]
        seen = {top}
        while waiting:
            for parent, folders, files in os.walk(waiting.pop()):
                for name in files:
                    if Path(parent, name).is_symlink():
                        self.inside(Path(parent, name))
                for name in folders:
                    real = self.inside(Path(parent, name))
                    if real != Path(parent, name) and real not in seen:
                        seen.add(real)
                        waiting.append(real)
        return top

    def name_of(self, path: Path) -> str:
        """A path as it is typed in the folder."""
        return path.relative_to(self.root).as_posix()

    def unused(self, stem: str, ending: str) -> Path:
        """A path at which there is nothing yet, not even a broken link."""
        for number in count(1):
            path = self.root / f"{stem}{ending}"
            if number > 1:
                path = self.root / f"{stem}-{number}{ending}"
            if not os.path.lexists(path):
                break
        return self.inside(path)

    def without_root(self, message: str) -> str:
        """A message with the folder's own path cut from the files that it names."""
        return message.replace(f"{self.root}{os.sep}", "")

    def studies(self) -> list[str]:
        """The configs, the last changed first."""
        configs = []
        for path in self._files(CONFIG_ENDINGS):
            try:
                with path.open("rb") as file:
                    if b"factors" in file.read(_CONFIG_HEAD_BYTES):
                        configs.append(path)
            except OSError:
                continue
        return [self.name_of(path) for path in sorted(configs, key=lambda path: stamp_of(path) or (), reverse=True)]

    def tables(self, endings: Collection[str]) -> list[str]:
        """The tables, by name."""
        return sorted(self.name_of(path) for path in self._files(endings))

    def _files(self, endings: Collection[str]) -> Iterator[Path]:
        for parent, folders, files in islice(os.walk(self.root), _MOST_FOLDERS_LISTED):
            folders[:] = sorted(name for name in folders if _may_hold_inputs(name))
            if len(Path(parent).relative_to(self.root).parts) >= _DEEPEST_LISTED:
                folders.clear()
            for name in files:
                path = Path(parent, name)
                is_hidden = name.startswith((".", "~$"))  # the latter is Excel's lock file
                if path.suffix.lower() in endings and not is_hidden and self._holds(path):
                    yield path

    def _holds(self, path: Path) -> bool:
        try:
            return self.inside(path).is_file()
        except InputError:
            return False


def _may_hold_inputs(folder_name: str) -> bool:
    return folder_name != RUNS and not folder_name.startswith(".") and not folder_name.endswith(("-report", "-results"))
