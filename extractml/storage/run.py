"""A finished run, read from its directory."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from extractml.config.loading import load_config
from extractml.config.study import Config
from extractml.errors import InputError
from extractml.experiment.dataset import Dataset
from extractml.findings import Finding
from extractml.models.model import Model
from extractml.stats.folds import held_out_name
from extractml.storage.identity import digest
from extractml.storage.records import from_json
from extractml.text import unescape_formula

FORMAT = 1


class DamagedRun(InputError):
    pass


def _damaged(path: Path, fault: str) -> DamagedRun:
    return DamagedRun(f"{path}: this run is damaged ({fault}). Fit its config again to replace it.")


def read_manifest(path: Path) -> dict[str, Any]:
    if not (path / "run.json").exists() and not (path / "models").exists():
        raise DamagedRun(
            f"{path} is not a run: it has no run.json. Give a config file, or a folder that `fit` printed."
        )
    try:
        manifest = json.loads((path / "run.json").read_bytes())
        newer = manifest["format"] > FORMAT
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        raise _damaged(path, "run.json cannot be read") from None
    if newer:
        formats = f"it has format {manifest['format']}, and this version reads up to {FORMAT}"
        raise InputError(f"{path} was written by a newer extractml: {formats}. Upgrade extractml to open it.")
    if (
        not {"files", "fit_key", "data_hash", "name", "created", "models", "text_columns", "validation", "timings"}
        <= manifest.keys()
    ):
        raise _damaged(path, "run.json is incomplete")
    return manifest


@dataclass(frozen=True)
class Run:
    """Works as a path wherever one is taken."""

    path: Path
    manifest: dict[str, Any]
    changed_config: Config | None = None  # the stored one with other goals
    notices: tuple[Finding, ...] = ()  # about opening it this time

    @classmethod
    def open(cls, path: Path) -> "Run":
        manifest = read_manifest(path)
        for name, checksum in manifest["files"].items():
            if not (path / name).is_file():
                raise _damaged(path, f"{name} is missing")
            if digest((path / name).read_bytes()) != checksum:
                raise _damaged(path, f"{name} has changed since it was written")
        return cls(path, manifest)

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r})"

    @cached_property
    def config(self) -> Config:
        return self.changed_config or load_config(self.path / "config.yaml")

    @cached_property
    def dataset(self) -> Dataset:
        return from_json((self.path / "dataset.json").read_bytes())

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        stored = json.loads((self.path / "findings.json").read_bytes())
        return (*self.notices, *(Finding(**finding) for finding in stored))

    def findings_on(self, models: Collection[tuple[str, str]]) -> tuple[Finding, ...]:
        """Those on the table, and on these pairs of response and label."""
        responses = {None, *(response for response, _ in models)}
        return tuple(
            finding
            for finding in self.findings
            if (finding.response, finding.model) in models or (finding.model is None and finding.response in responses)
        )

    def labels(self, response: str) -> list[str]:
        """The models that could be fitted to a response."""
        return list(self.manifest["models"].get(response, ()))

    def model(self, response: str, label: str) -> Model:
        return from_json((self.path / self.manifest["models"][response][label]).read_bytes())

    def table(self, name: str) -> pd.DataFrame:
        """One of the run's CSV tables, such as `metrics`; with no rows if no model gave it."""
        if name not in self._tables:
            self._tables[name] = self._read(name)
        return self._tables[name].copy(deep=False)

    def rows_of(self, name: str, response: str, label: str | None = None) -> pd.DataFrame:
        """A table's rows for one response or one of its models, without the columns that say so."""
        table = self.table(name)
        chosen = (table["response"] == response) & (True if label is None else table["model"] == label)
        keys = ["response"] if label is None else ["response", "model"]
        return table[chosen].drop(columns=keys).reset_index(drop=True)

    def held_out(self, response: str) -> pd.DataFrame:
        """The predictions by which a response's models are judged."""
        predictions = self.rows_of("predictions", response)
        return predictions[predictions["split"] == held_out_name(set(predictions["split"]))]

    @cached_property
    def loaded(self) -> dict[tuple[str, str], Model]:
        """The models that `load_model` has made ready, by response and label."""
        return {}

    @cached_property
    def _tables(self) -> dict[str, pd.DataFrame]:
        return {}

    def _read(self, name: str) -> pd.DataFrame:
        if name not in self.manifest["text_columns"]:
            return pd.DataFrame(columns=["response", "model"])
        text = self.manifest["text_columns"][name]
        content = self.path / f"{name}.csv"
        table = pd.read_csv(content, dtype=dict.fromkeys(text, str), keep_default_na=False, na_values=[""])
        for column in text:
            table[column] = table[column].fillna("").map(unescape_formula)
        return table
