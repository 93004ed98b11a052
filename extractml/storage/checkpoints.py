"""Keeps the finished batches of a long fit, so that an interrupted one goes on from there."""

import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from extractml.files import replacing
from extractml.storage.folder import is_link, stored_file
from extractml.storage.records import from_json, to_json
from extractml.validation.batches import Outcome

_WORTH_KEEPING = 0.05  # seconds; a quicker batch is fitted again about as fast as it is saved and read


@dataclass(frozen=True)
class Checkpoints:
    """The folder in which an unfinished fit keeps its batches."""

    folder: Path

    @classmethod
    def open(cls, runs_dir: Path, fit_key: str) -> "Checkpoints":
        """Makes the folder. This fails now, and not after the fit, where the runs directory cannot be written to."""
        folder = runs_dir / f".unfinished-{fit_key}"
        try:
            if is_link(folder):  # it leads to files that are not ours
                folder.unlink()
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(runs_dir)) from error
        return cls(folder)

    def load(self) -> dict[int, Outcome]:
        """The outcomes so far, by the index of their batch."""
        outcomes = {}
        for path in self.folder.glob("[0-9]*.json"):
            with suppress(OSError, ValueError):  # what cannot be read is fitted again
                outcomes[int(path.stem)] = from_json(stored_file(self.folder, path.name).read_bytes(), Outcome)
        return outcomes

    def save(self, index: int, outcome: Outcome) -> None:
        """Keeps a batch's outcome, if it took long enough."""
        if outcome.seconds >= _WORTH_KEEPING:
            # An identical fit that finishes first takes the folder away.
            with suppress(FileNotFoundError), replacing(self.folder / f"{index}.json") as scratch:
                scratch.write_bytes(to_json(outcome).encode())

    def clear(self) -> None:
        """Removes the folder, once the run is written."""
        shutil.rmtree(self.folder, ignore_errors=True)
