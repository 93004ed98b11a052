"""A run's run.json: what it holds, and the checks on it."""

import json
from datetime import datetime
from pathlib import Path
from typing import Any, TypedDict, cast

from extractml.errors import InputError
from extractml.storage.annotations import conforms, faulty_key
from extractml.storage.folder import DamagedRun, damaged, inside, stored_file
from extractml.storage.records import parse_json

FORMAT = 1

_ALWAYS_WRITTEN = ("config.yaml", "dataset.json", "findings.json", "metrics.csv", "comparison.csv", "predictions.csv")


class Timings(TypedDict):
    """How long fitting took."""

    total_seconds: float
    seconds_per_fit: dict[str, dict[str, float]]  # by response and label


class Manifest(TypedDict):
    """The keys of run.json."""

    format: int
    name: str
    created: str  # in ISO 8601
    fingerprint: str
    fit_key: str
    data_hash: str
    rows: int
    versions: dict[str, str]
    validation: dict[str, str]  # per response, the scheme in words
    timings: Timings
    models: dict[str, dict[str, str]]  # each model's file, by response and label
    text_columns: dict[str, list[str]]  # for each stored table
    files: dict[str, str]  # each file's checksum


def read_manifest(path: Path) -> Manifest:
    """A run's run.json, if it is whole and this version can read it."""
    if not inside(path, "run.json").exists() and not inside(path, "models").exists():
        raise DamagedRun(
            f"{path} is not a run: it has no run.json. Give a config file, or a folder that `fit` printed."
        )
    content = stored_file(path, "run.json").read_bytes()
    try:
        stored = parse_json(content)
    except ValueError:
        raise damaged(path, "run.json cannot be read") from None
    if not isinstance(stored, dict) or not conforms(stored.get("format"), int):
        raise damaged(path, "run.json gives no format")
    if stored["format"] > FORMAT:
        formats = f"it has format {stored['format']}, and this version reads up to {FORMAT}"
        raise InputError(f"{path} was written by a newer extractml: {formats}. Upgrade extractml to open it.")
    key = faulty_key(stored, Manifest) or _inconsistent_key(cast(Manifest, stored))
    if key:
        raise damaged(path, f"'{key}' in run.json is missing or wrong")
    for name in stored["files"]:
        inside(path, name)
    return cast(Manifest, stored)


def indented_json(value: Any) -> bytes:
    """JSON for the files that people read too."""
    return json.dumps(value, ensure_ascii=False, indent=1).encode()


def _inconsistent_key(manifest: Manifest) -> str | None:
    """The first key that lacks what the other keys lead one to expect of it."""
    models = manifest["models"]
    model_files = {name for by_label in models.values() for name in by_label.values()}
    table_files = {f"{name}.csv" for name in manifest["text_columns"]}
    if not models or not all(models.values()):
        return "models"
    if not {*_ALWAYS_WRITTEN, *model_files, *table_files} <= manifest["files"].keys():
        return "files"
    if not {name for name in manifest["files"] if name.endswith(".csv")} <= {"data.csv", *table_files}:
        return "text_columns"
    if not models.keys() <= manifest["validation"].keys():
        return "validation"
    if not manifest["validation"].keys() <= manifest["timings"]["seconds_per_fit"].keys():
        return "timings"
    if not {"extractml", "python"} <= manifest["versions"].keys():
        return "versions"
    try:
        datetime.fromisoformat(manifest["created"])
    except ValueError:
        return "created"
    return None
