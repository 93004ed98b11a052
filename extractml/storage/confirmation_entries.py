"""How one stored set of confirmation runs stands to a run's table, and to the other sets."""

from dataclasses import dataclass, replace

import numpy as np

from extractml.errors import listing, rows_named
from extractml.experiment.dataset import Dataset
from extractml.findings import Finding
from extractml.storage.confirmation_files import StoredSet
from extractml.storage.kinship import Kinship, NotComparable
from extractml.storage.versions import holds_all, joined, replaces
from extractml.text import plain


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


def entry_for(stored: StoredSet, table: Dataset) -> Entry:
    """Sets a stored set against a run's table. Raises NotComparable if the numbers do not show that it belongs."""
    name = _name_of(stored)
    measured = stored["measured"]
    kinship = Kinship.of(stored["study"], table)
    findings = []
    rows = kinship.restated(measured)
    names = {response.name for response in table.responses}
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
    in_table = joined(rows, kinship.restated(stored["study"]), table)
    if in_table.any():
        where = rows_named(rows.rows[in_table.any(axis=1)].tolist())
        message = f"{name}, {where}: now in the study's table, so no longer counted as a confirmation."
        findings.append(Finding("confirmation-joined", message))
    counted = _without(rows, in_table | out_of_reach[:, None], stored["runs_per_row"])
    return Entry(stored, name, rows, counted, tuple(findings))


def left_out_entry(stored: StoredSet, reason: NotComparable) -> Entry:
    """The entry of a set that cannot be set against the run's table at all."""
    name = _name_of(stored)
    return Entry(stored, name, findings=(_left_out(name, "This", str(reason)),))


def supersedes(later: Entry, earlier: Entry) -> bool:
    """Whether an entry is a new version of an earlier one."""
    if later.rows is None:
        return False
    if earlier.rows is None:  # confirming its file again is what the user was told to do
        return (later.stored["name"], later.stored["part"]) == (earlier.stored["name"], earlier.stored["part"])
    return replaces(later.stored, later.rows, earlier.stored, earlier.rows)


def has_already(entry: Entry, stored: StoredSet) -> bool:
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


def _name_of(stored: StoredSet) -> str:
    return ", ".join(filter(None, (stored["name"], stored["part"])))
