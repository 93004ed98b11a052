"""Fits a batch of tasks with the family that a spec names."""

from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module

from numpy.linalg import LinAlgError

from extractml.config.models.base import FamilySpec
from extractml.config.models.families import family_of
from extractml.experiment.data import Data, scales_of
from extractml.experiment.design_structure import as_modelled, blend_columns, blend_total
from extractml.experiment.response_limits import limits_of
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
        fitted = family.fit(spec, transform.of(as_modelled(data)), tasks)
    except LinAlgError:
        failure = Failure("singular", "Its equations cannot be solved at this scale. Use `normalization: minmax`.")
        return [failure] * len(tasks)

    blend = blend_columns(data.factors, data.x)
    total = blend_total(data.x, blend)
    outcomes: list[Model | Failure] = []
    for task, outcome in zip(tasks, fitted, strict=True):
        if isinstance(outcome, Model):
            outcome = replace(
                outcome,
                transform=transform,
                limits=limits_of(data, task.train),
                factor_scales=scales_of(data.factors),
                blend=tuple(blend.tolist()),
                blend_total=total,
                predicts_textbook_interval=False,
            )
        outcomes.append(outcome)
    return outcomes
