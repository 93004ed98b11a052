"""The one table from a family's name to its code."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib import import_module

from numpy.linalg import LinAlgError

from extractml.config.models.base import FamilySpec
from extractml.experiment.data import Data
from extractml.models.model import Failure, Model, Task
from extractml.models.transform import Transform


@dataclass(frozen=True)
class Family:
    module: str  # has `fit(spec, data, tasks)`; imported when first needed
    stack: int  # how many tasks of a small table gain from being fitted together


FAMILIES = {
    "mean": Family("mean", 1000),
    "linear": Family("polynomial.family", 1000),
    "stepwise": Family("polynomial.family", 1000),
    "rsm": Family("polynomial.family", 1000),
    "lssvm": Family("kernel.lssvm", 8),
    "svr": Family("kernel.svr", 4),
    "ann": Family("network.family", 32),
    "gp": Family("gp.family", 1000),
}


def fit_models(
    spec: FamilySpec, data: Data, tasks: Sequence[Task], transform: Transform | None = None
) -> list[Model | Failure]:
    """A model, or the reason why there is none, for each task."""
    transform = transform or Transform()
    family = import_module(f"extractml.models.{FAMILIES[spec.family].module}")
    try:
        fitted = family.fit(spec, transform.of(data), tasks)
    except LinAlgError:
        return [
            Failure("singular", "Its equations cannot be solved at this scale. Use `normalization: minmax`.")
        ] * len(tasks)
    return [replace(model, transform=transform) if isinstance(model, Model) else model for model in fitted]
