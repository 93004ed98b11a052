"""From a config's file or text to a checked `Config`, or to an error that says where it is wrong."""

import copy
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from extractml.config.dataset import TABLE_ENDINGS
from extractml.config.faults import model_adapter, reference_faults, report, value_faults
from extractml.config.models.families import ModelSpec
from extractml.config.overrides import apply_override
from extractml.config.study import Config
from extractml.config.yaml_text import MOST_BYTES, Document
from extractml.errors import InputError

NO_FILE = "-"  # the path of a table that comes from standard input or from memory


def load_config(path: str | Path, overrides: Sequence[str] = (), seed: int | None = None) -> Config:
    """Reads and checks a config file. Its table's path comes back absolute."""
    path = Path(path)
    return config_of(read_document(path), path.parent, overrides, seed)


def parse_config(text: str | bytes, source: str) -> Config:
    """Checks a config's text, as if it were in the file `source`. No file is read."""
    path = Path(source)
    return config_of(_parse_document(text, source, path.stem), path.parent)


def read_document(path: Path) -> Document:
    """A config file's values and lines, not yet checked."""
    if path.suffix.lower() in TABLE_ENDINGS:
        raise InputError(f"{path} is a table, not a config. Write a config for it with: extractml init {path}")
    if not path.is_file():
        raise InputError(f"{path}: there is no such config file. `extractml init TABLE` writes one.")
    with path.open("rb") as file:
        return _parse_document(file.read(MOST_BYTES + 1), str(path), path.stem)


def config_of(document: Document, folder: Path, overrides: Sequence[str] = (), seed: int | None = None) -> Config:
    """Checks a document, which stays as it is, after the changes. The table's path counts from `folder`."""
    document = copy.deepcopy(document)
    for override in overrides:
        apply_override(override, document)
    if seed is not None:
        if not str(seed).removesuffix(".0").isdecimal():
            raise InputError(f"give a whole number from 0 up, not {seed!r}.", argument="seed")
        apply_override(f"seed={seed}", document)
    try:
        config = Config.model_validate(document.value)
    except ValidationError as error:
        faults = value_faults(error, document.value)
        faults += reference_faults(document.value, faults)
        raise report(faults, document) from None
    return _with_table_settled(_with_region_settled(config), folder)


def named_file(folder: Path, written: str) -> Path:
    """The file that a config in this folder means. One that was written on Windows has to work elsewhere too."""
    written = written.replace("\\", "/")
    # A name such as ~runs.csv is nobody's home folder. Path.expanduser would also fail on an unknown user.
    if "/" in written:
        written = os.path.expanduser(written)  # noqa: PTH111
    return folder / written


def included_files(folder: Path, config: Config) -> list[Path]:
    """The tables that a config in this folder takes into its report."""
    return [named_file(folder, written) for step in config.report.include for written in step.files.values()]


def _parse_document(text: str | bytes, source: str, default_name: str) -> Document:
    document = Document.parse(text, source)
    if not isinstance(document.value, dict):
        raise document.error((), "a config needs the keys dataset, factors and responses; see `extractml init`.")
    document.value.setdefault("name", default_name)
    return document


def _with_region_settled(config: Config) -> Config:
    """Lets an adaptive study search the factors' whole ranges, as its few runs are not meant to enclose them."""
    if not config.is_adaptive or "region" in config.optimize.model_fields_set:
        return config
    return config.model_copy(update={"optimize": config.optimize.model_copy(update={"region": "range"})})


def _with_table_settled(config: Config, folder: Path) -> Config:
    """Makes the table's path absolute, and names the block column of a blocked design."""
    if config.dataset is None:
        return config
    settled = {}
    if config.dataset.path != NO_FILE:
        settled["path"] = str(named_file(folder, config.dataset.path).resolve())
    if config.design and config.design.blocks > 1:
        settled["block"] = config.dataset.block or "block"  # the run sheet's column, which a fit must not ignore
    return config.model_copy(update={"dataset": config.dataset.model_copy(update=settled)})


def load_model_spec(spec: Any) -> ModelSpec:
    """Checks one entry of a config's `models`."""
    try:
        return model_adapter().validate_python(spec)
    except ValidationError as error:
        raise report(value_faults(error, spec), Document("model", spec)) from None
