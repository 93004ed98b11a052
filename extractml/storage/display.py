"""The labels, symbols and units of a study's columns. They are only shown, so no fit depends on them."""

from dataclasses import replace
from typing import Any

from extractml.config.study import Config
from extractml.experiment.dataset import Dataset

DISPLAY_KEYS = ("label", "symbol", "unit")


def without_display(dataset: Dataset) -> Dataset:
    """The table without anything that is only shown."""
    return replace(
        dataset,
        factors=tuple(map(_blanked, dataset.factors)),
        responses=tuple(map(_blanked, dataset.responses)),
        notations=tuple(map(_blanked, dataset.notations)),
    )


def redisplayed(dataset: Dataset, fitted: Config, changed: Config) -> Dataset:
    """The table with the labels, symbols and units that were changed after it was fitted."""
    factors = map(_changed, dataset.factors, fitted.factors.values(), changed.factors.values())
    responses = map(_changed, dataset.responses, fitted.responses.values(), changed.responses.values())
    return replace(dataset, factors=tuple(factors), responses=tuple(responses))


def _blanked(column: Any) -> Any:
    return replace(column, **{key: None for key in (*DISPLAY_KEYS, "written_unit") if hasattr(column, key)})


def _changed(column: Any, before: Any, after: Any) -> Any:
    keys = [key for key in DISPLAY_KEYS if getattr(before, key, None) != getattr(after, key, None)]
    return replace(column, **{key: getattr(after, key) for key in keys})
