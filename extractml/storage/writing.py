"""Writes a run, which appears whole or not at all."""

import os
import platform
import shutil
import sys
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pandas as pd

from extractml.config.study import Config
from extractml.config.yaml_text import dump
from extractml.errors import InputError
from extractml.experiment.dataset import Dataset
from extractml.export.text_formats import to_csv
from extractml.files import relative_path, rename
from extractml.findings import Finding
from extractml.models.model import Model
from extractml.storage.confirmation_files import copy_confirmation_files
from extractml.storage.folder import DamagedRun, stored_file
from extractml.storage.identity import Identity, digest
from extractml.storage.manifest import FORMAT, indented_json, read_manifest
from extractml.storage.records import to_json
from extractml.storage.run import Run
from extractml.text import file_stem
from extractml.version import __version__

EXCEL_ENCODING = "utf-8-sig"  # without the byte-order mark, Excel garbles °C

_LONGEST_STEM = 24  # characters of a name in a file's name, because Windows limits a path's length


@dataclass(frozen=True)
class Contents:
    """What fitting gives a run."""

    models: dict[str, dict[str, Model]]  # by response and label
    tables: dict[str, pd.DataFrame]
    findings: list[Finding]
    validation: dict[str, str]  # per response, the scheme in words
    timings: dict[str, Any]


def write_run(runs_dir: Path, identity: Identity, config: Config, dataset: Dataset, contents: Contents) -> Run:
    """Writes a new fit's tables, findings and models, and opens the run."""
    tables = {"data": dataset.frame(), **contents.tables}
    files = {f"{name}.csv": to_csv(table).encode(EXCEL_ENCODING) for name, table in tables.items()}
    files["findings.json"] = indented_json([asdict(finding) for finding in contents.findings])
    model_files: dict[str, dict[str, str]] = {}
    for response_number, (response, models) in enumerate(contents.models.items(), 1):
        for model_number, (label, model) in enumerate(models.items(), 1):
            name = f"models/{_numbered(response_number, response)}.{_numbered(model_number, label)}.json"
            model_files.setdefault(response, {})[label] = name
            files[name] = to_json(replace(model, tables={}, findings=())).encode()
    fitted = {
        "versions": _versions(),
        "validation": contents.validation,
        "timings": contents.timings,
        "models": model_files,
        "text_columns": {name: _text_columns(table) for name, table in contents.tables.items()},
    }
    return _publish(runs_dir, identity, config, dataset, fitted, files)


def _numbered(number: int, name: str) -> str:
    """A part of a file's name. It is numbered because different names can share a stem."""
    return f"{number}-{file_stem(name)[:_LONGEST_STEM]}"


def _versions() -> dict[str, str]:
    """The versions of what the fit has used."""
    versions = {"extractml": __version__, "python": platform.python_version()}
    for library in ("numpy", "scipy", "pandas"):
        if library in sys.modules:
            versions[library] = sys.modules[library].__version__
    return versions


def _text_columns(table: pd.DataFrame) -> list[str]:
    return [str(column) for column, values in table.items() if pd.api.types.infer_dtype(values) == "string"]


def reuse_run(earlier: Run, identity: Identity, config: Config, dataset: Dataset) -> Run:
    """A run for other goals or display names, with the fitted models of an earlier one."""
    files = {name: stored_file(earlier.path, name).read_bytes() for name in earlier.files}
    return _publish(earlier.path.parent, identity, config, dataset, earlier.manifest, files)


def runs_with_the_same_fit(runs_dir: Path, identity: Identity) -> Iterator[Path]:
    """The other runs of this name that hold the same fitted models."""
    for path in sorted(runs_dir.glob(f"{identity.stem}-*")):
        with suppress(InputError, OSError):
            if path.name != identity.folder and read_manifest(path)["fit_key"] == identity.fit_key:
                yield path


def with_the_same_fit(run: Run) -> list[Path]:
    """A run's folder, and then those of the runs that differ from it only in their goals or display names."""
    manifest = run.manifest
    identity = Identity(file_stem(run.name), manifest["fingerprint"], manifest["fit_key"], run.data_hash)
    return [run.path, *runs_with_the_same_fit(run.path.parent, identity)]


def _publish(
    runs_dir: Path,
    identity: Identity,
    config: Config,
    dataset: Dataset,
    fitted: Mapping[str, Any],
    files: dict[str, bytes],
) -> Run:
    """Adds the config, the table and the manifest to the files, and writes them."""
    path = runs_dir / identity.folder
    files = files | {"config.yaml": _resolved(config, path).encode(), "dataset.json": to_json(dataset).encode()}
    manifest = {"format": FORMAT, **fitted} | {
        "name": config.name,
        "fingerprint": identity.fingerprint,
        "fit_key": identity.fit_key,
        "data_hash": identity.data_hash,
        "seed": config.seed,
        "rows": len(dataset.rows),
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "files": {name: digest(content) for name, content in files.items()},
    }
    notices: tuple[Finding, ...] = ()
    with _staged(path) as stage:
        for name, content in (files | {"run.json": indented_json(manifest)}).items():
            (stage / name).parent.mkdir(exist_ok=True)
            (stage / name).write_bytes(content)
        if _is_damaged(path):
            # Only now, and after the copy: a folder that is set aside may be deleted.
            copy_confirmation_files(path, stage)
            aside = path.with_name(f".damaged-{path.name}-{uuid.uuid4().hex[:6]}")
            rename(path, aside)
            message = f"The stored run was damaged, so it was made again. The old one is in {aside}."
            notices = (Finding("damaged-run", message),)
    return replace(Run.open(path), notices=notices)


def _is_damaged(path: Path) -> bool:
    """Whether something that is not a sound run stands where one should."""
    if not os.path.lexists(path):
        return False
    try:
        Run.open(path).check_all()
    except DamagedRun:
        return True
    return False


@contextmanager
def _staged(path: Path) -> Iterator[Path]:
    """A hidden folder to write into, which becomes `path` once it is complete."""
    stage = path.with_name(f".writing-{uuid.uuid4().hex[:12]}")
    try:
        stage.mkdir(parents=True)
        yield stage
        rename(stage, path)
    except OSError as error:
        if not (path / "run.json").exists() or _is_damaged(path):  # else an identical fit got there first
            raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        shutil.rmtree(stage, ignore_errors=True)


def _resolved(config: Config, run: Path) -> str:
    """The config as YAML, with its table's path relative to the run, so that both can move together."""
    settings = config.model_dump(mode="json", exclude_none=True)
    settings["dataset"]["path"] = relative_path(Path(settings["dataset"]["path"]), run.resolve())
    return dump(settings)
