"""A study's confirmation runs, gathered from all its stored runs.

A set belongs to a study by the numbers of the table that it was made for, never by a name or a path. Nothing is
deleted: a set that was mended or removed only stops counting.
"""

import time
import uuid
from contextlib import suppress
from pathlib import Path, PurePosixPath

import numpy as np

from extractml.config.loading import NO_FILE
from extractml.errors import InputError, nearest
from extractml.experiment.dataset import Dataset
from extractml.files import relative_path
from extractml.findings import Finding
from extractml.storage import confirmation_files as files
from extractml.storage.confirmation_entries import Entry, entry_for, has_already, left_out_entry, supersedes
from extractml.storage.confirmation_files import StoredSet
from extractml.storage.folder import DamagedRun, write, write_if_allowed
from extractml.storage.kinship import NotComparable
from extractml.storage.manifest import read_manifest
from extractml.storage.records import to_json
from extractml.storage.run import Run
from extractml.storage.versions import UNNAMED
from extractml.text import file_stem

_TICK = 0.001  # seconds by which a new set follows the last one, whatever the clocks said


class Confirmations:
    """The sets that belong to a run's study, oldest first.

    Attributes:
        entries: All of them, including those that were replaced or removed.
    """

    def __init__(self, run: Run) -> None:
        self.run = run
        self._folders = files.neighbours(run)
        self._names = {folder: files.confirmation_files(folder) for folder in self._folders}
        self._sets: dict[str, StoredSet] = {}
        self._holders: dict[str, list[Path]] = {}
        self._unreadable: list[Path] = []
        self._read()
        self.entries = self._entries()

    @property
    def current(self) -> list[Entry]:
        """The sets that were neither replaced nor removed."""
        return [entry for entry in self.entries if not entry.removed and entry.replaced_by is None]

    def findings(self) -> list[Finding]:
        """Says what does not count, and why."""
        findings = [finding for entry in self.current for finding in entry.findings]
        for path in self._unreadable:
            message = f"The confirmation in {path} cannot be read. Run `confirm` on its table again, then delete it."
            findings.append(Finding("damaged-confirmation", message))
        return findings

    def gather(self) -> None:
        """Copies the study's sets into the run, so that it has them when it is moved or the others are deleted."""
        self._copy_into(self.run.path)

    def add(self, measured: Dataset, source: Path | None, part: str, runs_per_row: int) -> list[Finding]:
        """Keeps new measurements.

        Args:
            measured: The rows, in the run's columns.
            source: Their file, if they came from one.
            part: The sheet and the cells within it, if any were asked for.
            runs_per_row: Of how many runs each row is the mean.

        Returns:
            What this did to the earlier sets.
        """
        stored = StoredSet(
            id=uuid.uuid4().hex[: files.ID_LENGTH],
            time=max([time.time(), *(entry.stored["time"] + _TICK for entry in self.entries)]),
            name=source.name if source else UNNAMED,
            folder=self._folder_of(source),
            part=part,
            runs_per_row=runs_per_row,
            measured=measured,
            study=self.run.dataset,
            study_name=self.run.name,
            study_table=files.table_of(self.run),
        )
        before = self.current
        if any(has_already(entry, stored) for entry in before):
            self.gather()
            return []
        write(self.run.path, files.file_name(stored), to_json(stored).encode())
        self._sets[stored["id"]] = stored
        self._holders[stored["id"]] = [self.run.path]
        self.entries = self._entries()
        self._spread()
        current = {entry.stored["id"] for entry in self.current}
        findings = []
        for entry in before:
            if entry.stored["id"] not in current:
                message = (
                    f"This replaces the earlier version of {entry.name} ({entry.values}), which "
                    "`extractml confirmations STUDY` still lists. If that was another experiment, "
                    "put the rows of both in the table, and run `confirm` again."
                )
                findings.append(Finding("confirmation-replaced", message))
            elif source and (entry.stored["name"], entry.stored["part"]) == (source.name, part):
                message = (
                    f"{entry.name} held other measurements before ({entry.values}), and both sets are kept. If those "
                    f"were wrong, remove them with `extractml confirmations STUDY --remove {entry.stored['id']}`."
                )
                findings.append(Finding("confirmation-kept", message))
        return findings

    def remove(self, wanted: list[str]) -> list[Entry]:
        """Stops sets from counting in any run of the study. Each is given by its id or its name."""
        by_key = {key: entry for entry in self.current for key in (entry.name, entry.stored["id"])}
        for key in wanted:
            if key not in by_key:
                hint = nearest(key, by_key) if by_key else "It has none."
                raise InputError(f"the study has no confirmation '{key}'. {hint}", argument="remove")
        entries = [by_key[key] for key in wanted]
        for entry in entries:
            write(self.run.path, files.removal_name(entry.stored), b"")
            entry.removed = True
        if entries:
            self._spread()
        return entries

    def _read(self) -> None:
        """Reads each set once, from the first run that has a sound copy."""
        ids: dict[str, str] = {}  # by file name, where that tells the content
        failed = []
        for folder, names in self._names.items():
            for name in names:
                if not name.endswith(".json"):
                    continue
                if name in ids:
                    self._holders[ids[name]].append(folder)
                    continue
                try:
                    stored = files.read_set(folder, name, self.run)
                except (ValueError, OSError):
                    failed.append((folder, name))
                    continue
                self._holders.setdefault(stored["id"], []).append(folder)
                self._sets.setdefault(stored["id"], stored)
                if name == files.file_name(stored):
                    ids[name] = stored["id"]
                    self._sets[stored["id"]] = stored
        for folder, name in failed:
            if name in ids:
                if folder == self.run.path:
                    self._names[folder].remove(name)  # so that `gather` mends it
            elif folder == self.run.path or self._has_this_name(folder):
                self._unreadable.append(folder / name)

    def _entries(self) -> list[Entry]:
        """Picks out this study's sets, and works out which of them still stand."""
        marks = {name for names in self._names.values() for name in names}
        in_order = sorted(self._sets.values(), key=lambda stored: (stored["time"], stored["id"]))
        entries = [entry for entry in map(self._entry, in_order) if entry]
        for position, entry in enumerate(entries):
            entry.removed = files.removal_name(entry.stored) in marks
            entry.replaced_by = next((later for later in entries[position + 1 :] if supersedes(later, entry)), None)
        taken = set()
        for entry in entries:
            if entry.removed or entry.replaced_by:
                continue
            name = entry.name
            number = 1
            while entry.name in taken:
                number += 1
                entry.name = f"{name}, set {number}"
            taken.add(entry.name)
        return entries

    def _entry(self, stored: StoredSet) -> Entry | None:
        """Sets a stored set against the run's table. None if it is another study's."""
        try:
            return entry_for(stored, self.run.dataset)
        except NotComparable as reason:
            if self._seems_meant(stored):
                return left_out_entry(stored, reason)
            return None

    def _seems_meant(self, stored: StoredSet) -> bool:
        """Whether the user would expect a set here, though the numbers do not show that it belongs."""
        if self.run.path in self._holders[stored["id"]]:
            return True
        study = stored["study"]
        own = self.run.dataset
        if any(np.array_equal(old, new, equal_nan=True) for old in study.y.T for new in own.y.T):
            return True
        table = PurePosixPath(files.table_of(self.run))
        earlier_table = PurePosixPath(stored["study_table"])
        if stored["study_name"] == self.run.name:
            return table.parent == earlier_table.parent
        shared = {response.name for response in study.responses} & {response.name for response in own.responses}
        is_one_sheet = self.run.config.dataset is not None and self.run.config.dataset.sheet is None
        return table == earlier_table and str(table) != NO_FILE and bool(shared) and is_one_sheet

    def _has_this_name(self, folder: Path) -> bool:
        return folder.name.rpartition("-")[0] == file_stem(self.run.name)

    def _folder_of(self, source: Path | None) -> str | None:
        """A file's folder from that of the study's table, which stays the same when both are moved."""
        if source is None or self.run.config.dataset is None:
            return None
        return relative_path(source.resolve().parent, Path(self.run.config.dataset.path).absolute().parent)

    def _spread(self) -> None:
        """Brings the study's other runs up to date too, as any of them may be the one that is kept or handed on."""
        holders = {folder for entry in self.entries for folder in self._holders[entry.stored["id"]]}
        for folder in self._folders:
            with suppress(InputError, OSError):
                if folder in holders or read_manifest(folder)["data_hash"] == self.run.data_hash:
                    self._copy_into(folder)

    def _copy_into(self, folder: Path) -> None:
        for entry in self.entries:
            contents = {}
            if entry.rows is not None and files.file_name(entry.stored) not in self._names[folder]:
                contents[files.file_name(entry.stored)] = to_json(entry.stored).encode()
            if entry.removed and files.removal_name(entry.stored) not in self._names[folder]:
                contents[files.removal_name(entry.stored)] = b""
            for name, content in contents.items():
                with suppress(DamagedRun):
                    write_if_allowed(folder, name, content)
