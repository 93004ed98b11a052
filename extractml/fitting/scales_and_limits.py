"""Settles each factor's scale and each response's limits, from the config and the table."""

from dataclasses import replace

import numpy as np

from extractml.arrays import Floats
from extractml.config.dataset import ResponseSpec
from extractml.config.study import Config
from extractml.errors import InputError, rows_named
from extractml.experiment.data import Factor
from extractml.experiment.dataset import Dataset, Response
from extractml.experiment.factor_scale import LINEAR
from extractml.experiment.impossible_settings import refuse_values_off_scale
from extractml.experiment.level_spacing import natural_scales, scale_found
from extractml.experiment.response_limits import WHOLE, is_share, limits_of
from extractml.findings import Finding

_WHOLE_WITHIN_REACH = 25  # below this, no model nears 100%
_LEAST_TRAINING_SHARE = 0.5  # of the rows; with fewer within 100, every usual fit has seen a value above it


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

    responses = []
    for response in dataset.responses:
        spec = config.responses[response.name]
        limited = replace(response, limits=spec.limits, share=counts_as_share(dataset, response, spec))
        if limited.share != counts_as_share(dataset, response, spec.model_copy(update={"unit": None})):
            findings.append(_unit_sets_limit(limited))
        responses.append(limited)
    dataset = replace(
        dataset, factors=tuple(factors), responses=tuple(responses), findings=(*dataset.findings, *findings)
    )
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


def counts_as_share(dataset: Dataset, response: Response, spec: ResponseSpec) -> bool:
    """Whether a response is fitted as a percentage of a whole.

    The config's `unit` has a say only where the limit of 100 could come to bear. Elsewhere it is only wording, and
    changing it refits nothing.
    """
    unit = response.written_unit
    if spec.unit and spec.limits is None and _is_whole_within_reach(dataset.data(response.name).y):
        unit = spec.unit
    return is_share([response.name, *(spec.column or ())], unit)


def _is_whole_within_reach(y: Floats) -> bool:
    # A few values above 100 do not settle it: a fit that holds them out must not learn from them.
    return bool((y > _WHOLE_WITHIN_REACH).any() and (y <= WHOLE).mean() >= _LEAST_TRAINING_SHARE)


def _unit_sets_limit(response: Response) -> Finding:
    effect = "is no percentage of a whole, so its models are fitted without an upper limit of 100"
    if response.share:
        effect = "is a percentage of a whole, so a model whose runs stay within 100 never predicts more"
    message = (
        f"By the unit that you gave, it {effect}. Changing that refits the models. "
        f"To choose the limits yourself, set `responses.{response.name}.limits`."
    )
    return Finding("unit-sets-limit", message, response.name)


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
