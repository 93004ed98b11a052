"""The files in a run's `confirmations/`.

Each is written once and never changed: a set of measurements (.json), or the mark that one was removed (.removed).
So the files of several runs can be merged in any order, and every run can hold a full copy.
"""

import os
import re
import shutil
from contextlib import suppress
from pathlib import Path
from typing import TypedDict

from extractml.config.loading import NO_FILE
from extractml.experiment.dataset import Dataset
from extractml.files import relative_path
from extractml.storage.annotations import conforms
from extractml.storage.folder import DamagedRun, inside, is_link, stored_file
from extractml.storage.identity import digest
from extractml.storage.manifest import read_manifest
from extractml.storage.records import from_json
from extractml.storage.run import Run
from extractml.storage.soundness import check_dataset
from extractml.text import file_stem

FOLDER = "confirmations"
ID_LENGTH = 10
MOST_RUNS_PER_ROW = 10_000

_LATEST_TIME = 2**33  # seconds since 1970: the year 2242


class StoredSet(TypedDict):
    """One table that was given to `confirm`, with all that it takes to tell later which study it belongs to."""

    id: str
    time: float  # seconds since 1970
    name: str  # the file's, without its folder
    folder: str | None  # the file's, from the study's table; None if that is not known
    part: str  # the sheet and the cells, if any were asked for
    runs_per_row: int
    measured: Dataset
    study: Dataset  # the study's table at the time
    study_name: str
    study_table: str  # from the runs directory


def file_name(stored: StoredSet) -> str:
    """The name of a set's file, which is the same in every run."""
    return f"{FOLDER}/{file_stem(stored['name'])[:24]}-{stored['id']}.json"


def removal_name(stored: StoredSet) -> str:
    """The name of the file which says that a set was removed."""
    return f"{FOLDER}/{stored['id']}.removed"


def neighbours(run: Run) -> list[Path]:
    """The run's own folder and those beside it, damaged ones included."""
    own = run.path.resolve()
    try:
        with os.scandir(own.parent) as entries:
            names = [entry.name for entry in entries if entry.is_dir(follow_symlinks=False)]
    except OSError:
        names = []
    others = [own.parent / name for name in sorted(names) if name != own.name]
    return [run.path, *(folder for folder in others if not is_link(folder))]


def confirmation_files(folder: Path) -> list[str]:
    """The names of a run's sets and marks, from the run's folder."""
    try:
        names = [path.name for path in inside(folder, FOLDER).iterdir()]
    except (DamagedRun, OSError):
        return []
    return [f"{FOLDER}/{name}" for name in sorted(names) if name.endswith((".json", ".removed")) and name[0] != "."]


def copy_confirmation_files(source: Path, target: Path) -> None:
    """Copies a damaged run's sets and marks, as they are, into the run that takes its place."""
    for name in confirmation_files(source):
        with suppress(DamagedRun):
            path = stored_file(source, name)
            (target / FOLDER).mkdir(exist_ok=True)
            shutil.copy2(path, target / name)


def read_set(folder: Path, name: str, run: Run) -> StoredSet:
    """Reads a set from the folder of `run` or of a neighbour. Raises ValueError or OSError if that cannot be done."""
    path = stored_file(folder, name)
    content = path.read_bytes()
    stored = from_json(content, StoredSet | tuple[str, Dataset])
    if not conforms(stored, StoredSet):
        source, measured = stored
        stored = _of_version_0_1(path, content, source, measured, run)
    check_dataset(stored["measured"])
    check_dataset(stored["study"])
    is_sound = (
        _columns(stored["measured"]) == _columns(stored["study"])
        and re.fullmatch(f"[0-9a-f]{{{ID_LENGTH}}}", stored["id"])
        and 0 <= stored["time"] < _LATEST_TIME
        and 1 <= stored["runs_per_row"] <= MOST_RUNS_PER_ROW
    )
    if not is_sound:
        raise ValueError("its parts do not fit together")
    return stored


def table_of(run: Run) -> str:
    """The path of a run's table from the runs directory, which stays the same when both are moved."""
    assert run.config.dataset is not None
    if run.config.dataset.path == NO_FILE:
        return NO_FILE
    return relative_path(Path(run.config.dataset.path), run.path.resolve().parent)


def _of_version_0_1(path: Path, content: bytes, name: str, measured: Dataset, run: Run) -> StoredSet:
    """Completes a set that holds only its name and its rows, from the run in which it lies."""
    folder = path.parents[1]
    try:
        study = from_json(stored_file(folder, "dataset.json").read_bytes(), Dataset)
    except ValueError:
        if read_manifest(folder)["data_hash"] != run.data_hash:
            raise
        study = run.dataset
    study_name = ""
    study_table = ""
    with suppress(ValueError):
        holder = Run(folder, read_manifest(folder))
        study_name = holder.name
        study_table = table_of(holder)
    return StoredSet(
        id=digest(content)[:ID_LENGTH],
        time=path.stat().st_mtime,
        name=name,
        folder=None,
        part="",
        runs_per_row=1,
        measured=measured,
        study=study,
        study_name=study_name,
        study_table=study_table,
    )


def _columns(dataset: Dataset) -> list[object]:
    return [*((factor.name, factor.levels) for factor in dataset.factors), *(one.name for one in dataset.responses)]
