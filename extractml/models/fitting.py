"""Fits a batch of tasks with the family that a spec names."""

from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module

import numpy as np
from numpy.linalg import LinAlgError

from extractml.config.models.base import FamilySpec
from extractml.config.models.families import family_of
from extractml.experiment.data import Data, scales_of
from extractml.experiment.design_structure import as_modelled, blend_columns, blend_total
from extractml.experiment.response_limits import limits_of
from extractml.findings import Finding
from extractml.models.model import Failure, Model, Task
from extractml.models.transform import Transform


def fit_models(
    spec: FamilySpec, data: Data, tasks: Sequence[Task], transform: Transform | None = None
) -> list[Model | Failure]:
    """Fits one model for each task.

    Args:
        spec: The model's family and options.
        data: All rows, with the factors in actual units and the response in its own.
        tasks: Which rows each model trains on.
        transform: The function of the response that is fitted; none by default. An automatic one is chosen for each
            task, from the rows that it may see.

    Returns:
        For each task, a model or the reason why there is none.
    """
    asked = transform or Transform()
    transforms = [_transform_for(spec, asked, data, task) for task in tasks]
    outcomes: dict[int, Model | Failure] = {}
    for chosen in dict.fromkeys(transforms):
        places = [place for place, its_own in enumerate(transforms) if its_own == chosen]
        fitted = _fit_alike(spec, data, [tasks[place] for place in places], chosen)
        for place, outcome in zip(places, fitted, strict=True):
            if isinstance(outcome, Model) and chosen != asked and tasks[place].details:
                outcome = replace(outcome, findings=(*outcome.findings, _logarithm_taken(data)))
            outcomes[place] = outcome
    return [outcomes[place] for place in range(len(tasks))]


def _transform_for(spec: FamilySpec, asked: Transform, data: Data, task: Task) -> Transform:
    """Settles an automatic transform. A posterior weighs the scales itself, and the baseline stays the plain mean."""
    family = family_of(spec)
    if family.has_posterior or family.is_baseline:
        return replace(asked, automatic=False)
    seen = task.train
    if task.validation is not None:
        seen = seen | task.validation
    return asked.chosen_for(data.y[seen])


def _fit_alike(spec: FamilySpec, data: Data, tasks: Sequence[Task], transform: Transform) -> list[Model | Failure]:
    """Fits tasks that share a transform, and gives each model what it needs to answer in actual units."""
    family = import_module(f"extractml.models.{family_of(spec).module}")
    # Only a row that none of these tasks sees can have a value that the transform does not take.
    transformable = replace(data, y=np.where(transform.allows(data.y), data.y, 1.0))
    try:
        fitted = family.fit(spec, transform.of(as_modelled(transformable)), tasks)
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


def _logarithm_taken(data: Data) -> Finding:
    message = (
        f"The values run from {data.y.min():g} to {data.y.max():g}, so it is fitted to ln({data.response}). "
        "Its predictions are in the response's own units. To fit the values as typed, set `transform: none`."
    )
    return Finding("response-scale", message)
