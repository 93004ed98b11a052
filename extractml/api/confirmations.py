"""`confirmations`: lists and removes the measurements that `confirm` has kept."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Unpack

import pandas as pd

from extractml.api.result import Result
from extractml.export.joining import join_columns
from extractml.fitting.open_study import StudyOptions, StudySource, open_study
from extractml.storage.confirmation_entries import Entry
from extractml.storage.confirmations import Confirmations

_COLUMNS = ["id", "name", "confirmed", "runs", "counted", "values"]


def confirmations(study: StudySource, remove: str | Sequence[str] = (), **options: Unpack[StudyOptions]) -> Result:
    """Lists a study's confirmation runs, after removing any that are named.

    Args:
        study: A config file, a `Study`, or a run or its folder. It is fitted first if it has no run yet.
        remove: The ids or names of sets that should no longer count, in any run of the study.
        **options: `runs_dir`, `overrides` (such as `["validation.scheme=kfold"]`), `seed`, `jobs`, `scheduler`
            and `progress`.

    Returns:
        A `Result` whose `table` has a row for each set: how many `runs` it has, and how many are `counted` in the
        report. Its `details` have every measurement, and the versions that were replaced.
    """
    run = open_study(study, **options)
    sets = Confirmations(run)
    if isinstance(remove, str):
        remove = [remove]
    notes = [f"Removed {entry.name} ({entry.values})." for entry in sets.remove(list(remove))]
    details = {}
    replaced = [entry for entry in sets.entries if entry.replaced_by and not entry.removed]
    for title, entries in (("Measurements", sets.current), ("Replaced versions", replaced)):
        if entries:
            details[title] = pd.concat(map(_measurements, entries), ignore_index=True)
    return Result(
        title="Confirmations",
        table=pd.DataFrame(map(_row, sets.current), columns=_COLUMNS),
        details=details,
        notes=tuple(notes),
        findings=tuple(sets.findings()),
    )


def _row(entry: Entry) -> tuple[object, ...]:
    stored = entry.stored
    confirmed = datetime.fromtimestamp(stored["time"], UTC).isoformat(timespec="seconds")
    runs = len(stored["measured"].rows) * stored["runs_per_row"]
    counted = 0
    if entry.counted:
        counted = len(entry.counted.rows) * stored["runs_per_row"]
    return stored["id"], entry.name, confirmed, runs, counted, entry.values


def _measurements(entry: Entry) -> pd.DataFrame:
    """A set's rows, under the names that their columns had when they were confirmed."""
    rows = entry.stored["measured"].frame()
    return join_columns(rows, {"id": [entry.stored["id"]] * len(rows)})
