"""A study's confirmation runs, gathered from all its stored runs.

A set belongs to a study by the numbers of the table that it was made for, never by a name or a path. Nothing is
deleted: a set that was mended or removed only stops counting.
"""

import time
import uuid
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

import numpy as np

from extractml.config.loading import NO_FILE
from extractml.errors import InputError, listing, nearest, rows_named
from extractml.experiment.dataset import Dataset
from extractml.findings import Finding
from extractml.storage import confirmation_files as files
from extractml.storage.confirmation_files import StoredSet
from extractml.storage.folder import DamagedRun, write, write_if_allowed
from extractml.storage.kinship import Kinship, NotComparable
from extractml.storage.manifest import read_manifest
from extractml.storage.records import to_json
from extractml.storage.run import Run
from extractml.storage.versions import UNNAMED, holds_all, joined, replaces
from extractml.text import file_stem, plain

_TICK = 0.001  # seconds by which a new set follows the last one, whatever the clocks said


@dataclass(frozen=True)
class NewRows(Dataset):
    """Measurements in a study's columns, each of which may be the mean of several rows."""

    runs_per_row: int = 1

    @classmethod
    def of(cls, rows: Dataset, runs_per_row: int) -> "NewRows":
        """Marks each of a table's rows as the mean of so many."""
        return cls(**vars(rows), runs_per_row=runs_per_row)


@dataclass
class Entry:
    """A stored set, as it stands to one run."""

    stored: StoredSet
    name: str  # for people; no two current sets share one
    rows: Dataset | None = None  # in the run's columns; None if they cannot be put so
    counted: NewRows | None = None  # those of them that test the run's models
    findings: tuple[Finding, ...] = ()  # about the others
    replaced_by: "Entry | None" = None
    removed: bool = False

    @property
    def values(self) -> str:
        """The first few measured values, by which people know the set."""
        y = self.stored["measured"].y
        return listing(plain(value, 6) for value in y[~np.isnan(y)])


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
        if any(_has_already(entry, stored) for entry in before):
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
            entry.replaced_by = next((later for later in entries[position + 1 :] if _replaces(later, entry)), None)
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
        name = ", ".join(filter(None, (stored["name"], stored["part"])))
        measured = stored["measured"]
        try:
            kinship = Kinship.of(stored["study"], self.run.dataset)
        except NotComparable as reason:
            if not self._seems_meant(stored):
                return None
            return Entry(stored, name, findings=(_left_out(name, "This", str(reason)),))
        findings = []
        rows = kinship.restated(measured)
        names = {response.name for response in self.run.dataset.responses}
        for position, response in enumerate(measured.responses):
            is_lost = position not in kinship.responses.values() and not np.isnan(measured.y[:, position]).all()
            if is_lost and response.name in names:
                reason_lost = f"most values of {response.name} in the study's table have changed since then"
                findings.append(_left_out(name, f"For {response.name}, this", reason_lost))
            elif is_lost and np.isnan(rows.y).all():
                findings.append(_left_out(name, "This", f"the study no longer has the response {response.name}"))
        if np.isnan(rows.y).all():
            return Entry(stored, name, findings=tuple(findings))
        out_of_reach = kinship.out_of_reach(measured)
        if out_of_reach.any():
            where = rows_named(rows.rows[out_of_reach].tolist())
            findings.append(_left_out(name, f"In {where}, this", "the study no longer has runs at that level"))
        in_table = joined(rows, kinship.restated(stored["study"]), self.run.dataset)
        if in_table.any():
            where = rows_named(rows.rows[in_table.any(axis=1)].tolist())
            message = f"{name}, {where}: now in the study's table, so no longer counted as a confirmation."
            findings.append(Finding("confirmation-joined", message))
        counted = _without(rows, in_table | out_of_reach[:, None], stored["runs_per_row"])
        return Entry(stored, name, rows, counted, tuple(findings))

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
        return files.relative(source.resolve().parent, Path(self.run.config.dataset.path).absolute().parent)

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


def _replaces(later: Entry, earlier: Entry) -> bool:
    if later.rows is None:
        return False
    if earlier.rows is None:  # confirming its file again is what the user was told to do
        return (later.stored["name"], later.stored["part"]) == (earlier.stored["name"], earlier.stored["part"])
    return replaces(later.stored, later.rows, earlier.stored, earlier.rows)


def _has_already(entry: Entry, stored: StoredSet) -> bool:
    """Whether a new set adds nothing: it is the entry again, or some of the entry's rows in another file."""
    new = stored["measured"]
    if entry.rows is None or not holds_all(entry.rows, new):
        return False
    if not holds_all(new, entry.rows):
        return not replaces(stored, new, entry.stored, entry.rows)
    return (
        (entry.stored["runs_per_row"], entry.stored["folder"]) == (stored["runs_per_row"], stored["folder"])
        and (entry.stored["name"], entry.stored["part"]) == (stored["name"], stored["part"])
        and np.array_equal(entry.rows.sd, new.sd, equal_nan=True)
        and np.array_equal(entry.rows.blocks, new.blocks)
    )


def _without(rows: Dataset, dropped: np.ndarray, runs_per_row: int) -> NewRows | None:
    """The rows without the marked values, or None if no value is left."""
    y = np.where(dropped, np.nan, rows.y)
    kept = ~np.isnan(y).all(axis=1)
    if not kept.any():
        return None
    taken = {name: getattr(rows, name)[kept] for name in ("x", "sd", "rows", "groups", "blocks")}
    return NewRows.of(replace(rows, y=y[kept], **taken), runs_per_row)


def _left_out(name: str, subject: str, reason: str) -> Finding:
    message = f"{name}: {subject} confirmation is left out, as {reason}. It is still stored."
    return Finding("confirmation-left-out", message)
