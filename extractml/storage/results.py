"""What later commands add to a run. The fitted files never change."""

import errno
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from extractml.experiment.dataset import Dataset
from extractml.export.text_formats import to_csv
from extractml.files import replacing
from extractml.findings import Finding
from extractml.storage.identity import digest
from extractml.storage.records import from_json, to_json
from extractml.storage.run import DamagedRun, Run
from extractml.storage.writing import runs_alike
from extractml.text import file_stem


def result_name(run: Run, model: str) -> str:
    """A file stem for one model's results under the run's present goals."""
    if file_stem(model) == model.lower() and run.changed_config is None:
        return model
    return f"{file_stem(model)}-{digest(model, run.config.model_dump_json())[:8]}"


def save_table(run: Run, name: str, table: pd.DataFrame) -> None:
    """Writes a table for the user. It can be worked out again, so a read-only run does without it."""
    _write_if_allowed(run.path / f"{name}.csv", to_csv(table))


def remember(run: Run, name: str, table: pd.DataFrame) -> None:
    """Keeps a table that was costly to work out."""
    _write_if_allowed(run.path / f"{name}.json", to_json({column: values.tolist() for column, values in table.items()}))


def recall(run: Run, name: str) -> pd.DataFrame | None:
    """The table that `remember` kept, if it can be read."""
    try:
        return pd.DataFrame(from_json((run.path / f"{name}.json").read_bytes()))
    except (OSError, ValueError):
        return None


def save_confirmation(run: Run, source: Path | None, measured: Dataset) -> None:
    """Keeps new measurements. Those from the same file replace the earlier ones, so that a typo can be mended."""
    if source is None:
        name = "measurements"
        key = digest(measured.x, measured.y)
    else:
        name = source.name
        key = digest(str(source.resolve()))
    _write(run.path / "confirmations" / f"{file_stem(name)[:24]}-{key[:10]}.json", to_json((name, measured)))


def confirmations(run: Run) -> list[tuple[str, Dataset]]:
    """Each set of measurements with its name, from any run of this study on the same data."""
    set_aside = run.path.parent.glob(f".damaged-{run.path.name}-*")
    folders = {run.path, *set_aside, *_on_the_same_data(run)}
    paths = [path for folder in folders for path in _measurements(folder)]
    latest = {path.name: path for path in sorted(paths, key=lambda path: path.stat().st_mtime)}
    sets = {}
    for path in latest.values():
        try:
            name, measured = from_json(path.read_bytes())
        except (ValueError, TypeError):
            raise DamagedRun(f"{path} is damaged. Delete it, and run `extractml confirm` again.") from None
        sets[digest(measured.x, measured.y)] = name, measured
    return list(sets.values())


def confirmations_left_behind(run: Run) -> Iterator[Finding]:
    """A finding if only runs on an earlier state of the table were confirmed."""
    namesakes = set(runs_alike(run.path.parent, file_stem(run.name), "name", run.name))
    others = namesakes - set(_on_the_same_data(run))
    if any(map(_measurements, others)) and not confirmations(run):
        message = "The table has changed since `confirm` was run, so that confirmation is left out. Run it again."
        yield Finding("confirmation-left-out", message)


def _on_the_same_data(run: Run) -> Iterator[Path]:
    return runs_alike(run.path.parent, file_stem(run.name), "data_hash", run.data_hash)


def _measurements(folder: Path) -> list[Path]:
    return list((folder / "confirmations").glob("[!.]*.json"))


def _write(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(text.encode())


def _write_if_allowed(path: Path, text: str) -> None:
    try:
        _write(path, text)
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS):
            raise
