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
    plain = file_stem(model) == model.lower() and run.changed_config is None
    return model if plain else f"{file_stem(model)}-{digest(model, run.config.model_dump_json())[:8]}"


def save_table(run: Run, name: str, table: pd.DataFrame) -> None:
    """A record for the user. It can be worked out again, so a read-only run does without it."""
    _write_if_allowed(run.path / f"{name}.csv", to_csv(table))


def remember(run: Run, name: str, table: pd.DataFrame) -> None:
    """Keeps a table that was costly to work out."""
    _write_if_allowed(run.path / f"{name}.json", to_json({column: values.tolist() for column, values in table.items()}))


def recall(run: Run, name: str) -> pd.DataFrame | None:
    try:
        return pd.DataFrame(from_json((run.path / f"{name}.json").read_bytes()))
    except (OSError, ValueError):
        return None


def save_confirmation(run: Run, source: Path | None, measured: Dataset) -> None:
    """Confirming from the same file again replaces its earlier measurements, so that a typo can be mended."""
    name = source.name if source else "measurements"
    key = digest(str(source.resolve())) if source else digest(measured.x, measured.y)
    _write(run.path / "confirmations" / f"{file_stem(name)[:24]}-{key[:10]}.json", to_json((name, measured)))


def confirmations(run: Run) -> list[tuple[str, Dataset]]:
    """Each set of measurements with its name, from any run of this study on the same data."""
    folders = {run.path, *run.path.parent.glob(f".damaged-{run.path.name}-*"), *_alike(run, "data_hash")}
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
    others = set(_alike(run, "name")) - set(_alike(run, "data_hash"))
    if any(map(_measurements, others)) and not confirmations(run):
        message = "The table has changed since `confirm` was run, so that confirmation is left out. Run it again."
        yield Finding("confirmation-left-out", message)


def _alike(run: Run, key: str) -> Iterator[Path]:
    return runs_alike(run.path.parent, file_stem(run.manifest["name"]), key, run.manifest[key])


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
