"""Settles each factor's scale and each response's limits, from the config and the table."""

from dataclasses import replace

import numpy as np

from extractml.config.study import Config
from extractml.errors import InputError, rows_named
from extractml.experiment.data import Factor
from extractml.experiment.dataset import Dataset, Response
from extractml.experiment.factor_scale import LINEAR
from extractml.experiment.impossible_settings import refuse_values_off_scale
from extractml.experiment.level_spacing import natural_scales, scale_found
from extractml.experiment.response_limits import is_share, limits_of

# Below this, no model nears 100%. The config's `unit` is then only wording, and changing it refits nothing.
_WHOLE_WITHIN_REACH = 25


def with_scales_and_limits(dataset: Dataset, config: Config) -> Dataset:
    """Gives the factors their scales and the responses their limits, and refuses rows that contradict them."""
    factors = []
    findings = []
    for column, natural in enumerate(natural_scales(_as_in_the_table(dataset, config), dataset.x)):
        factor = dataset.factors[column]
        declared = config.factors[factor.name].scale
        if declared != "auto":
            factor = replace(factor, scale=declared)
        elif natural != LINEAR and not _is_linear_by_config(factor, config):
            factor = replace(factor, scale=natural)
            findings.append(scale_found(factor, dataset.x, column, f"set `factors.{factor.name}.scale: linear`"))
        factors.append(factor)
    refuse_values_off_scale(tuple(factors), dataset.x, dataset.rows)

    responses = tuple(_with_limits(dataset, response, config) for response in dataset.responses)
    dataset = replace(dataset, factors=tuple(factors), responses=responses, findings=(*dataset.findings, *findings))
    for response in responses:
        _refuse_values_beyond_limits(dataset, response.name)
    return dataset


def _as_in_the_table(dataset: Dataset, config: Config) -> tuple[Factor, ...]:
    """The factors without the config's labels and units, which are for display and so must not change a fit."""
    return tuple(
        replace(factor, label=config.factors[factor.name].column, unit=notation.unit)
        for factor, notation in zip(dataset.factors, dataset.notations, strict=True)
    )


def _is_linear_by_config(factor: Factor, config: Config) -> bool:
    """Whether `low` and `high` rule out another scale.

    A design that was planned from them is even as typed, though a coarse `step` can make its levels 1, 2 and 4.
    """
    if factor.low is None:
        return False
    return config.design is not None or factor.low <= 0


def _with_limits(dataset: Dataset, response: Response, config: Config) -> Response:
    """Adds the declared limits, and whether the response is a share of a whole."""
    spec = config.responses[response.name]
    unit = response.written_unit
    if spec.unit and (dataset.data(response.name).y > _WHOLE_WITHIN_REACH).any():
        unit = spec.unit
    return replace(response, limits=spec.limits, share=is_share([response.name, *(spec.column or ())], unit))


def _refuse_values_beyond_limits(dataset: Dataset, response: str) -> None:
    data = dataset.data(response)
    low, high = limits_of(data)
    beyond = np.flatnonzero((data.y < low) | (data.y > high))
    if len(beyond):
        key = f"responses.{response}.limits"
        raise InputError(
            f"{key}: the table has {data.y[beyond[0]]:g}, which is not between {low:g} and {high:g} "
            f"({rows_named(data.rows[beyond])}). Correct the value, or widen the limits.",
            key=key,
            row=int(data.rows[beyond[0]]),
        )
