"""Fits a batch of tasks with the family that a spec names."""

from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module

from numpy.linalg import LinAlgError

from extractml.config.models.base import FamilySpec
from extractml.config.models.families import family_of
from extractml.experiment.data import Data
from extractml.models.model import Failure, Model, Task
from extractml.models.transform import Transform


def fit_models(
    spec: FamilySpec, data: Data, tasks: Sequence[Task], transform: Transform | None = None
) -> list[Model | Failure]:
    """A model, or the reason why there is none, for each task."""
    transform = transform or Transform()
    family = import_module(f"extractml.models.{family_of(spec).module}")
    try:
        fitted = family.fit(spec, transform.of(data), tasks)
    except LinAlgError:
        return [
            Failure("singular", "Its equations cannot be solved at this scale. Use `normalization: minmax`.")
        ] * len(tasks)
    return [replace(model, transform=transform) if isinstance(model, Model) else model for model in fitted]
