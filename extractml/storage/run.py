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
from extractml.errors import InputError, nearest
from extractml.experiment.dataset import Dataset
from extractml.findings import Finding
from extractml.models.model import Model
from extractml.stats.folds import held_out_name
from extractml.storage.identity import digest
from extractml.storage.records import from_json
from extractml.text import unescape_formula

FORMAT = 1

_MANIFEST_KEYS = {"files", "fit_key", "data_hash", "name", "created", "models", "text_columns", "validation", "timings"}
# A run that lacks one of these gives it with no rows. Any other table is known from the run that holds it.
_USUAL_TABLES = (
    *("metrics", "comparison", "predictions", "effects", "level_means"),
    *("anova", "coefficients", "statistics", "diagnostics", "coding", "fit_summary", "steps", "equations"),
    *("stationary_point", "eigenvalues", "steepest_path"),
    *("tuning", "convergence", "training", "learning_curves", "topologies", "weights", "scaling"),
)


class DamagedRun(InputError):
    """A folder that is no run, or whose files are not as they were written."""


def _damaged(path: Path, fault: str) -> DamagedRun:
    return DamagedRun(f"{path}: this run is damaged ({fault}). Fit its config again to replace it.")


def read_manifest(path: Path) -> dict[str, Any]:
    """A run's run.json, if this version can read it."""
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
    if not _MANIFEST_KEYS.issubset(manifest):
        raise _damaged(path, "run.json is incomplete")
    return manifest


@dataclass(frozen=True)
class Run:
    """A stored fit. It works as a path wherever one is taken.

    Attributes:
        path: Its folder.
        manifest: What its run.json holds.
    """

    path: Path
    manifest: dict[str, Any]
    changed_config: Config | None = None  # the stored one with other goals
    notices: tuple[Finding, ...] = ()  # about opening it this time

    @classmethod
    def open(cls, path: Path) -> "Run":
        """Opens a run, after checking that none of its files has changed."""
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

    @property
    def name(self) -> str:
        """The study's name."""
        return self.manifest["name"]

    @property
    def created(self) -> str:
        """When the run was written, in ISO 8601."""
        return self.manifest["created"]

    @property
    def row_count(self) -> int:
        """How many rows were fitted."""
        return self.manifest["rows"]

    @property
    def data_hash(self) -> str:
        """Equal for runs on the same rows."""
        return self.manifest["data_hash"]

    @property
    def files(self) -> list[str]:
        """The files that fitting wrote, relative to the folder."""
        return list(self.manifest["files"])

    @property
    def versions(self) -> dict[str, str]:
        """Of extractml, Python and the libraries, when the models were fitted."""
        return dict(self.manifest["versions"])

    @property
    def validation(self) -> dict[str, str]:
        """Each response's validation scheme, in words."""
        return dict(self.manifest["validation"])

    @property
    def fitted_responses(self) -> list[str]:
        """The responses to which a model could be fitted."""
        return list(self.manifest["models"])

    def seconds_per_fit(self, response: str) -> dict[str, float]:
        """How long one fit took, tuning included, by label."""
        return dict(self.manifest["timings"]["seconds_per_fit"][response])

    @cached_property
    def config(self) -> Config:
        """The config, with any changed goals."""
        return self.changed_config or load_config(self.path / "config.yaml")

    @cached_property
    def dataset(self) -> Dataset:
        """The table, as it was understood."""
        return from_json((self.path / "dataset.json").read_bytes())

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """What fitting pointed out, after any notice about opening the run."""
        stored = json.loads((self.path / "findings.json").read_bytes())
        return (*self.notices, *(Finding(**finding) for finding in stored))

    def findings_on(self, models: Collection[tuple[str, str]]) -> tuple[Finding, ...]:
        """The findings on the table, and on these pairs of response and label."""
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
        """Reads a fitted model."""
        return from_json((self.path / self.manifest["models"][response][label]).read_bytes())

    def table(self, name: str) -> pd.DataFrame:
        """One of the run's tables.

        Args:
            name: The stem of its CSV file, such as `metrics`, `anova` or `data`.

        Returns:
            The table; with no rows if none of this run's models gives it.

        Raises:
            InputError: If runs have no such table.
        """
        if name not in self._tables:
            self._tables[name] = self._read(name)
        return self._tables[name].copy(deep=False)

    def rows_of(self, name: str, response: str, label: str | None = None) -> pd.DataFrame:
        """A table's rows for one response or one of its models, without the columns that say so."""
        table = self.table(name)
        chosen = table["response"] == response
        keys = ["response"]
        if label is not None:
            chosen &= table["model"] == label
            keys.append("model")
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
        if name == "data":
            return self.dataset.frame()
        text_columns = self.manifest["text_columns"]  # for each stored table
        if name in text_columns:
            return _read_table(self.path / f"{name}.csv", text_columns[name])
        if name in _USUAL_TABLES:
            return pd.DataFrame(columns=["response", "model"])
        names = ["data", *text_columns, *_USUAL_TABLES]
        raise InputError(f"{self.path}: a run has no table '{name}'. {nearest(str(name), names)}")


def _read_table(path: Path, text_columns: list[str]) -> pd.DataFrame:
    """Reads a stored table, in which text such as `NA` or `1` stays text."""
    table = pd.read_csv(path, dtype=dict.fromkeys(text_columns, str), keep_default_na=False, na_values=[""])
    for column in text_columns:
        table[column] = table[column].fillna("").map(unescape_formula)
    return table
