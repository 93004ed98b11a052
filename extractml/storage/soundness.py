"""Checks that a run's parts fit together. Each check raises ValueError with the fault, as checksums can be forged."""

from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
import pandas as pd

from extractml.config.study import Config
from extractml.experiment.dataset import Dataset
from extractml.models.model import Model
from extractml.storage.manifest import Manifest

_LARGEST_VALUE = 1e150  # the square of anything larger overflows
_SMALL_COUNT = 1000  # of levels or neurons, say; it takes little memory even when squared
_TRIAL_ROWS = 3
_SPLITS = ("train", "validation", "test", "all", "cross-validation")

# The columns on which commands rely, beside `response`: first those of text, then those of numbers.
_NEEDED_COLUMNS = {
    "metrics": ("model split status", "n rmse mse r2"),
    "comparison": ("model verdict remark", "rank rmse r2 train_rmse train_r2 p"),
    "predictions": ("model split", "repeat fold row observed predicted"),
}


def check_dataset(dataset: Dataset) -> None:
    """Checks that a table's arrays agree in shape, and that every index in them points at something."""
    rows = dataset.rows.size
    factors = len(dataset.factors)
    responses = len(dataset.responses)
    names = {column.name for column in dataset.factors} | {column.name for column in dataset.responses}
    _require(rows and factors and responses, "it is empty")
    _require(len(names) == factors + responses, "two columns share a name")
    _require(dataset.x.shape == (rows, factors) and dataset.pending.shape[1:] == (factors,), "settings are missing")
    _require(dataset.y.shape == dataset.sd.shape == (rows, responses), "responses are missing")
    _require(len(dataset.notations) in (0, factors), "notations are missing")
    for numbers in (dataset.rows, dataset.groups, dataset.blocks, dataset.whole_plots):
        _require(numbers is None or (numbers.shape == (rows,) and numbers.min() >= 0), "rows are misnumbered")
    for numbers in (dataset.groups, dataset.whole_plots):
        _require(numbers is None or numbers.max() < rows + _SMALL_COUNT, "groups are misnumbered")
    _require(len(np.unique(dataset.rows)) == rows, "rows are misnumbered")
    _require(dataset.blocks.max() < max(len(dataset.block_names), 1), "blocks are misnumbered")
    settings = np.vstack([dataset.x, dataset.pending])
    _require((np.abs(settings) < _LARGEST_VALUE).all(), "a setting is no number")
    _require(not np.isinf(dataset.y).any(), "a response is infinite")
    for factor, values in zip(dataset.factors, settings.T, strict=True):
        if factor.categorical:
            _require(np.isin(values, range(len(factor.levels))).all(), f"{factor.name} has an unknown level")
        if factor.low is not None or factor.high is not None:
            ends = np.array([factor.low, factor.high], float)
            _require(np.isfinite(ends).all() and ends[0] < ends[1], f"{factor.name} has no range")


def check_study(dataset: Dataset, config: Config, manifest: Manifest) -> None:
    """Checks that a run's table is the one that its config and its manifest describe."""
    check_dataset(dataset)
    kinds = [(name, spec.type == "categorical") for name, spec in config.factors.items()]
    _require([(factor.name, factor.categorical) for factor in dataset.factors] == kinds, "it has other factors")
    _require([response.name for response in dataset.responses] == list(config.responses), "it has other responses")
    _require(len(dataset.rows) == manifest["rows"], "run.json counts other rows")
    _require(np.ptp(dataset.x, axis=0).all(), "a factor never varies")
    _require(not np.isnan(dataset.y).all(axis=0).any(), "a response has no values")


def check_config(config: Config, manifest: Manifest) -> None:
    """Checks that a config has the responses and the models that the manifest lists."""
    _require(manifest["validation"].keys() == config.responses.keys(), "run.json lists other responses")
    for response, labels in manifest["models"].items():
        _require(labels.keys() <= config.models_of(response).keys(), "run.json lists other models")


def check_model(model: Model, dataset: Dataset) -> None:
    """Tries a model on a few of the study's settings, which shows whether its arrays fit each other and the table."""
    arrays = list(_arrays_in(model))
    # Whole numbers count or index what the run holds, and memory is set aside by them.
    most = max(_SMALL_COUNT, len(dataset.rows), *(array.size for array in arrays))
    for array in arrays:
        if array.dtype.kind in "iu":
            _require(((-most <= array) & (array <= most)).all(), "it counts more than it holds")
    _require(model.block_effects.ndim == 1, "its blocks are misshapen")
    _require(model.scaling.offset.shape == (len(dataset.factors),), "it has other factors")
    x = dataset.x[:_TRIAL_ROWS]
    try:
        with np.errstate(all="ignore"):
            predicted = model.transformed(x, dataset.blocks[:_TRIAL_ROWS])
            model.predict(x)
            low, _ = model.interval(x)
    except Exception as error:  # arrays that do not fit can fail in any way
        raise ValueError("it cannot predict") from error
    _require(predicted.shape == low.shape == (len(x),) and np.isfinite(predicted).all(), "it cannot predict")


def check_table(name: str, table: pd.DataFrame, manifest: Manifest, dataset: Dataset) -> None:
    """Checks that a table has its columns, and speaks of the run's own responses, models and rows."""
    text = {"response", *_NEEDED_COLUMNS.get(name, ("", ""))[0].split()}
    numbers = _NEEDED_COLUMNS.get(name, ("", ""))[1].split()
    _require(text <= set(manifest["text_columns"][name]), "a column of text is missing")
    for column in numbers:
        _require(column in table and table[column].dtype.kind in "fi", f"its column {column} holds no numbers")
    _require(table["response"].isin(manifest["validation"]).all(), "it names an unknown response")
    if name not in _NEEDED_COLUMNS:
        return
    fitted = {(response, label) for response, labels in manifest["models"].items() for label in labels}
    _require(fitted <= _pairs_in(table), "a model is missing")
    if name == "comparison":
        _require(_pairs_in(table[table["rank"].notna()]) <= fitted, "it ranks an unknown model")
        _require(len(_pairs_in(table)) == len(table), "it lists a model twice")
        _require(table["rank"].dropna().isin(range(len(table) + 1)).all(), "a rank is out of place")
    else:
        _require(table["split"].isin(_SPLITS).all(), "it names an unknown split")
    if name == "predictions":
        _require(_pairs_in(table) == fitted == _pairs_in(table[table["split"] == "train"]), "it has other models")
        for response, rows in table.groupby("response")["row"]:
            _require(rows.isin(dataset.data(str(response)).rows).all(), "it names an unknown row")


def _pairs_in(table: pd.DataFrame) -> set[tuple[str, str]]:
    return set(zip(table["response"].tolist(), table["model"].tolist(), strict=True))


def _arrays_in(value: Any) -> Iterator[np.ndarray]:
    """Every array within a record, and every whole number that stands in a tuple."""
    if isinstance(value, np.ndarray):
        yield value
    elif is_dataclass(value):
        for field in fields(value):
            yield from _arrays_in(getattr(value, field.name))
    elif isinstance(value, tuple):
        yield np.array([item for item in value if isinstance(item, int)], np.int64)
        for item in value:
            yield from _arrays_in(item)


def _require(holds: object, fault: str) -> None:
    if not holds:
        raise ValueError(fault)
