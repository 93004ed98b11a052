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
    """Fits one model for each task.

    Args:
        spec: The model's family and options.
        data: All rows, with the response in its own units.
        tasks: Which rows each model trains on.
        transform: The function of the response that is fitted; none by default.

    Returns:
        For each task, a model or the reason why there is none.
    """
    transform = transform or Transform()
    family = import_module(f"extractml.models.{family_of(spec).module}")
    try:
        fitted = family.fit(spec, transform.of(data), tasks)
    except LinAlgError:
        failure = Failure("singular", "Its equations cannot be solved at this scale. Use `normalization: minmax`.")
        return [failure] * len(tasks)
    return [_with_transform(outcome, transform) for outcome in fitted]


def _with_transform(outcome: Model | Failure, transform: Transform) -> Model | Failure:
    if isinstance(outcome, Failure):
        return outcome
    return replace(outcome, transform=transform)
