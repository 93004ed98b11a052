"""Checks that a run's parts fit together. Each check raises ValueError with the fault, as checksums can be forged."""

from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from extractml.config.study import Config
from extractml.experiment.dataset import Dataset
from extractml.models.model import Model
from extractml.storage.manifest import Manifest

_LARGEST_VALUE = 1e150  # the square of anything larger overflows
_SMALL_COUNT = 1000  # of levels or neurons, say; it takes little memory even when squared
_TRIAL_ROWS = 3


def check_dataset(dataset: Dataset) -> None:
    """Checks that a table's arrays agree in shape, and that every index in them points at something."""
    rows = dataset.rows.size
    factors = len(dataset.factors)
    responses = len(dataset.responses)
    names = {column.name for column in dataset.factors} | {column.name for column in dataset.responses}
    require(rows and factors and responses, "it is empty")
    require(len(names) == factors + responses, "two columns share a name")
    require(dataset.x.shape == (rows, factors) and dataset.pending.shape[1:] == (factors,), "settings are missing")
    require(dataset.y.shape == dataset.sd.shape == (rows, responses), "responses are missing")
    require(len(dataset.notations) in (0, factors), "notations are missing")
    for numbers in (dataset.rows, dataset.groups, dataset.blocks, dataset.whole_plots):
        require(numbers is None or (numbers.shape == (rows,) and numbers.min() >= 0), "rows are misnumbered")
    for numbers in (dataset.groups, dataset.whole_plots):
        require(numbers is None or numbers.max() < rows + _SMALL_COUNT, "groups are misnumbered")
    require(len(np.unique(dataset.rows)) == rows, "rows are misnumbered")
    require(dataset.blocks.max() < max(len(dataset.block_names), 1), "blocks are misnumbered")
    settings = np.vstack([dataset.x, dataset.pending])
    require((np.abs(settings) < _LARGEST_VALUE).all(), "a setting is no number")
    require(not np.isinf(dataset.y).any(), "a response is infinite")
    for factor, values in zip(dataset.factors, settings.T, strict=True):
        if factor.categorical:
            require(np.isin(values, range(len(factor.levels))).all(), f"{factor.name} has an unknown level")
        if factor.low is not None or factor.high is not None:
            ends = np.array([factor.low, factor.high], float)
            require(np.isfinite(ends).all() and ends[0] < ends[1], f"{factor.name} has no range")


def check_study(dataset: Dataset, config: Config, manifest: Manifest) -> None:
    """Checks that a run's table is the one that its config and its manifest describe."""
    check_dataset(dataset)
    kinds = [(name, spec.type == "categorical") for name, spec in config.factors.items()]
    require([(factor.name, factor.categorical) for factor in dataset.factors] == kinds, "it has other factors")
    require([response.name for response in dataset.responses] == list(config.responses), "it has other responses")
    require(len(dataset.rows) == manifest["rows"], "run.json counts other rows")
    require(np.ptp(dataset.x, axis=0).all(), "a factor never varies")
    require(not np.isnan(dataset.y).all(axis=0).any(), "a response has no values")


def check_config(config: Config, manifest: Manifest) -> None:
    """Checks that a config has the responses and the models that the manifest lists."""
    require(manifest["validation"].keys() == config.responses.keys(), "run.json lists other responses")
    for response, labels in manifest["models"].items():
        require(labels.keys() <= config.models_of(response).keys(), "run.json lists other models")


def check_model(model: Model, dataset: Dataset) -> None:
    """Tries a model on a few of the study's settings, which shows whether its arrays fit each other and the table."""
    arrays = list(_arrays_in(model))
    # Whole numbers count or index what the run holds, and memory is set aside by them.
    most = max(_SMALL_COUNT, len(dataset.rows), *(array.size for array in arrays))
    for array in arrays:
        if array.dtype.kind in "iu":
            require(((-most <= array) & (array <= most)).all(), "it counts more than it holds")
    require(model.block_effects.ndim == 1, "its blocks are misshapen")
    require(model.scaling.offset.shape == (len(dataset.factors),), "it has other factors")
    x = dataset.x[:_TRIAL_ROWS]
    try:
        with np.errstate(all="ignore"):
            predicted = model.transformed(x, dataset.blocks[:_TRIAL_ROWS])
            model.predict(x)
            low, _ = model.interval(x)
    except Exception as error:  # arrays that do not fit can fail in any way
        raise ValueError("it cannot predict") from error
    require(predicted.shape == low.shape == (len(x),) and np.isfinite(predicted).all(), "it cannot predict")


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


def require(holds: object, fault: str) -> None:
    """Raises ValueError with the fault, unless the condition holds."""
    if not holds:
        raise ValueError(fault)
