"""A finished run, read from its directory."""

import hashlib
import io
import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from extractml.config.loading import NO_FILE, config_of, read_document
from extractml.config.study import Config
from extractml.errors import InputError, nearest
from extractml.experiment.dataset import Dataset
from extractml.findings import Finding
from extractml.models.model import Model
from extractml.pandas_versions import EXACT_FLOATS
from extractml.stats.folds import held_out_name
from extractml.storage import soundness
from extractml.storage.annotations import conforms
from extractml.storage.display import redisplayed
from extractml.storage.folder import DamagedRun, damaged, inside, stored_file
from extractml.storage.manifest import Manifest, read_manifest
from extractml.storage.records import built, from_json, parse_json
from extractml.storage.table_checks import check_table, check_table_list
from extractml.text import unescape_formula

_ADDED_FOLDERS = ("confirmations", "explain", "figures", "optimize")  # what later commands write into
# A run that lacks one of these gives it with no rows. Any other table is known from the run that holds it.
_USUAL_TABLES = (
    *("metrics", "comparison", "predictions", "effects", "level_means", "screening", "selection", "suspect_rows"),
    *("anova", "coefficients", "statistics", "diagnostics", "coding", "fit_summary", "steps", "equations"),
    *("stationary_point", "eigenvalues", "steepest_path"),
    *("tuning", "convergence", "training", "learning_curves", "topologies", "weights", "scaling"),
)


@dataclass(frozen=True)
class Run:
    """A stored fit, as in `extractml.fit(config).runs[0]`. It works as a path wherever one is taken.

    Attributes:
        path: Its folder.
        manifest: What its run.json holds.
    """

    path: Path
    manifest: Manifest
    changed_config: Config | None = None  # the stored one with other goals or display names
    notices: tuple[Finding, ...] = ()  # about opening it this time

    @classmethod
    def open(cls, path: Path) -> "Run":
        """Opens a run, after checking that none of its files has changed."""
        manifest = read_manifest(path)
        for name, checksum in manifest["files"].items():
            with stored_file(path, name).open("rb") as file:
                if hashlib.file_digest(file, "sha256").hexdigest() != checksum:
                    raise damaged(path, f"{name} has changed since it was written")
        for name in _ADDED_FOLDERS:
            inside(path, f"{name}/any")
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
        """A checksum of the table, which is equal for runs on the same rows."""
        return self.manifest["data_hash"]

    @property
    def files(self) -> list[str]:
        """The files that fitting wrote, relative to the folder."""
        return list(self.manifest["files"])

    @property
    def versions(self) -> dict[str, str]:
        """The versions of extractml, Python and the libraries when the models were fitted."""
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
        return self.changed_config or self._fitted_config

    def config_with(self, overrides: Sequence[str] = (), seed: int | None = None) -> Config:
        """The stored config after some changes. Its table's path is only a name: nothing there is looked at."""
        document = read_document(stored_file(self.path, "config.yaml"))
        table = document.value.get("dataset")
        if not isinstance(table, dict) or not isinstance(table.get("path"), str):
            raise damaged(self.path, "config.yaml names no table")
        written = table["path"]
        table["path"] = NO_FILE
        config = config_of(document, self.path, overrides, seed)
        if config.dataset is None or config.dataset.path != NO_FILE:
            return config
        named = config.dataset.model_copy(update={"path": _table_path(self.path, written)})
        return config.model_copy(update={"dataset": named})

    @cached_property
    def dataset(self) -> Dataset:
        """The table, as it was understood."""
        with self._reading("dataset.json") as content:
            dataset = from_json(content, Dataset)
            soundness.check_study(dataset, self._fitted_config, self.manifest)
        if self.changed_config is None:
            return dataset
        return redisplayed(dataset, self._fitted_config, self.changed_config)

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """What fitting pointed out, after any notice about opening the run."""
        with self._reading("findings.json") as content:
            stored = parse_json(content)
            if not conforms(stored, list[dict[str, Any]]):
                raise ValueError("it is no list of findings")
            return (*self.notices, *(built(Finding, finding) for finding in stored))

    def check_all(self) -> None:
        """Reads every part now. Otherwise each is checked when a command first needs it."""
        self.findings_on(())
        for name in ("data", *self.manifest["text_columns"]):
            self.table(name)
        for response in self.fitted_responses:
            for label in self.labels(response):
                self.model(response, label)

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
        """A fitted model. It is read and checked only once."""
        if (response, label) not in self._models:
            with self._reading(self.manifest["models"][response][label]) as content:
                model = from_json(content, Model)
                soundness.check_model(model, self.dataset)
            self._models[response, label] = model
        return self._models[response, label]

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
        # A report asks hundreds of times, so each answer is kept.
        if (name, response, label) not in self._rows:
            table = self.table(name)
            chosen = table.pop("response").to_numpy() == response
            if label is not None:
                chosen &= table.pop("model").to_numpy() == label
            rows = table.take(chosen.nonzero()[0])
            rows.index = pd.RangeIndex(len(rows))
            self._rows[name, response, label] = rows
        return self._rows[name, response, label].copy()

    def held_out(self, response: str) -> pd.DataFrame:
        """The predictions by which a response's models are judged."""
        predictions = self.rows_of("predictions", response)
        return predictions[predictions["split"] == held_out_name(set(predictions["split"]))]

    @cached_property
    def loaded(self) -> dict[tuple[str, str], Model]:
        """The models that `load_model` has cross-validated for their intervals, by response and label."""
        return {}

    @cached_property
    def _models(self) -> dict[tuple[str, str], Model]:
        return {}

    @cached_property
    def _rows(self) -> dict[tuple[str, str, str | None], pd.DataFrame]:
        return {}

    @cached_property
    def _tables(self) -> dict[str, pd.DataFrame]:
        return {}

    @cached_property
    def _fitted_config(self) -> Config:
        with self._reading("config.yaml"):
            config = self.config_with()
            soundness.check_config(config, self.manifest)
            check_table_list(self.manifest, config)
        return config

    @contextmanager
    def _reading(self, name: str) -> Iterator[bytes]:
        """Gives a file's bytes, and reports any fault that is found in them as damage to that file."""
        try:
            yield stored_file(self.path, name).read_bytes()
        except DamagedRun:
            raise
        except ValueError as error:
            raise damaged(self.path, f"{name}: {str(error).strip().rstrip('.')}") from error

    def _read(self, name: str) -> pd.DataFrame:
        if name == "data":
            return self.dataset.frame()
        text_columns = self.manifest["text_columns"]  # for each stored table
        if name in text_columns:
            with self._reading(f"{name}.csv") as content:
                table = _read_table(content, text_columns[name])
                check_table(name, table, self.manifest, self._fitted_config, self.dataset)
            if name == "comparison" and "q2" not in table:  # as version 0.1 stored it
                table["q2"] = table["r2"]
            return table
        if name in _USUAL_TABLES:
            return pd.DataFrame(columns=["response", "model"])
        names = ["data", *text_columns, *_USUAL_TABLES]
        raise InputError(f"{self.path}: a run has no table '{name}'. {nearest(str(name), names)}")


def _table_path(folder: Path, written: str) -> str:
    """Where a run says that its table was, worked out from the text alone."""
    if written == NO_FILE:
        return written
    written = written.replace("\\", "/").replace("\0", "")
    if written.startswith(("//", "/??/")):  # Windows would contact that machine merely to compare two paths
        written = written.rpartition("/")[2]
    return os.path.normpath(folder.resolve() / written)


def _read_table(content: bytes, text_columns: list[str]) -> pd.DataFrame:
    """Reads a stored table, in which text such as `NA` or `1` stays text."""
    table = pd.read_csv(
        io.BytesIO(content),
        dtype=dict.fromkeys(text_columns, str),
        keep_default_na=False,
        na_values=[""],
        **EXACT_FLOATS,
    )
    for column in text_columns:
        if column not in table:
            raise ValueError(f"it has no column {column!r}")
        table[column] = table[column].fillna("").map(unescape_formula)
    return table
