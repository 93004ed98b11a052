"""A study: a config and its table, from files or from memory."""

import copy
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from extractml.config.loading import NO_FILE, config_of, named_file, read_document
from extractml.config.study import Config
from extractml.config.yaml_text import Document
from extractml.errors import InputError, argument_named
from extractml.experiment.dataset import Dataset
from extractml.fitting.scales_and_limits import with_scales_and_limits
from extractml.tables.sheet import Sheet
from extractml.tables.study.reading import read_study, study_sheet

_IN_MEMORY = "Study"  # what messages call a config that has no file


class Study:
    """A config and its table. Every function that takes a config or a run takes one.

    The config and a DataFrame are copied, so later changes to them do not reach the study. A table in a file is read
    when it is needed.

    Args:
        config: A mapping with the keys of a config file, a `Config`, or the path of a config file.
        table: The runs, as a DataFrame or a path. It takes the place of the config's `dataset.path`.

    Attributes:
        config: The checked config.
        source: What messages call the study: its config file, if it has one.

    Raises:
        InputError: With every fault of the config.

    Example:
        study = extractml.Study({"factors": ["time", "ethanol"], "responses": ["tpc"]}, table=frame)
        extractml.optimize(study)
    """

    def __init__(
        self,
        config: Mapping[str, Any] | Config | str | os.PathLike[str],
        table: pd.DataFrame | str | os.PathLike[str] | None = None,
    ) -> None:
        self._set_up(config, table, (), None)

    def _set_up(self, config: object, table: object, overrides: Sequence[str], seed: int | None) -> None:
        self._document, self._folder = _document_and_folder(config)
        self._frame = None
        if isinstance(table, pd.DataFrame):
            self._frame = table.copy()
            _name_the_table(self._document, NO_FILE)
        elif isinstance(table, str | os.PathLike):
            _name_the_table(self._document, _absolute(table))
        elif table is not None:
            raise InputError(f"give a DataFrame or a path, not a {type(table).__name__}.", argument="table")
        self._overrides = tuple(overrides)
        self._seed = seed
        self.source = self._document.source
        self.config = config_of(self._document, self._folder, overrides, seed)

    def __repr__(self) -> str:
        parts = [
            repr(self.config.name),
            f"factors={list(self.config.factors)}",
            f"responses={list(self.config.responses)}",
        ]
        if self._frame is not None:
            parts.append(f"table=<DataFrame of {len(self._frame)} rows>")
        elif self.config.dataset is not None:
            parts.append(f"table={self.config.dataset.path!r}")
        return f"Study({', '.join(parts)})"

    def changed(self, overrides: Sequence[str] = (), seed: int | None = None) -> "Study":
        """A copy with changes such as `"validation.scheme=kfold"`, or with another seed."""
        if not overrides and seed is None:
            return self
        study = copy.copy(self)
        study._overrides = (*self._overrides, *overrides)
        if seed is not None:
            study._seed = seed
        study.config = config_of(self._document, self._folder, study._overrides, study._seed)
        return study

    @property
    def folder(self) -> Path:
        """The folder from which the config's paths count."""
        return self._folder

    def error(self, path: tuple[str | int, ...], message: str) -> InputError:
        """An error at a key of the config, with its file and line."""
        return self._document.error(path, message)

    def read_dataset(self) -> Dataset:
        """Reads the table as the config describes it."""
        return with_scales_and_limits(read_study(self.config, self._table_in_memory()), self.config)

    def read_sheet(self) -> Sheet:
        """Finds the table, with its headers and cells as they were typed."""
        return study_sheet(self.config, self._table_in_memory())

    def _table_in_memory(self) -> pd.DataFrame | None:
        """The DataFrame, if that is the table. Refuses a study that has no table at all."""
        if self.config.dataset is None:
            advice = "Give the table's path."
            if self.source == _IN_MEMORY:
                advice = f"Give the table's path, or a DataFrame as {argument_named('table')}."
            raise self._document.error(("dataset",), f"this key is needed, but missing. {advice}")
        if self.config.dataset.path == NO_FILE:
            return self._frame
        return None


def as_study(source: Study | str | os.PathLike[str], overrides: Sequence[str] = (), seed: int | None = None) -> Study:
    """The study that a config's path or a `Study` stands for, after the changes."""
    if isinstance(overrides, str):
        overrides = [overrides]
    if isinstance(source, Study):
        return source.changed(overrides, seed)
    # The changes may mend the file, so it is not checked without them.
    study = Study.__new__(Study)
    study._set_up(source, None, overrides, seed)
    return study


def _document_and_folder(config: object) -> tuple[Document, Path]:
    """A config's values, and the folder from which its table's path counts."""
    if isinstance(config, str | os.PathLike):
        path = Path(config)
        return read_document(path), path.parent.absolute()
    if isinstance(config, Mapping | Config):
        return Document.of(config, _IN_MEMORY), Path.cwd()
    raise InputError(f"give a mapping or the path of a config file, not a {type(config).__name__}.", argument="config")


def _name_the_table(document: Document, path: str) -> None:
    """Sets `dataset.path`, and keeps the other keys of `dataset`."""
    dataset = document.value.get("dataset")
    if isinstance(dataset, dict):
        dataset["path"] = path
    elif dataset is None or isinstance(dataset, str):
        document.value["dataset"] = path


def _absolute(table: str | os.PathLike[str]) -> str:
    if table == NO_FILE:
        return NO_FILE
    return str(named_file(Path.cwd(), os.fspath(table)))
