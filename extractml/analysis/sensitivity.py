"""How much each factor matters to a model."""

from dataclasses import replace
from typing import cast

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.config.models.base import MeanSpec
from extractml.config.models.families import ModelSpec, family_of
from extractml.config.models.polynomial import RsmSpec
from extractml.experiment.data import Data
from extractml.experiment.design_structure import blend_columns, coding
from extractml.models.model import Model
from extractml.search.spread import spread_points
from extractml.stats.metrics import squared

# Enough for indices and limits that are read to about two decimals.
_SOBOL_POINTS = 8192
# Each factor takes a further set of predictions, so with many factors the points are halved until all fit in this.
_MOST_PREDICTIONS = 50_000
_FEWEST_SOBOL_POINTS = 1024
_RESAMPLES = 1000
_RESAMPLES_AT_ONCE = 50  # bounds the memory on a large table
# Predictions that differ by less than this share of their size are constant but for rounding.
_ROUNDING = 1e-12


def without_factor(spec: ModelSpec, data: Data, column: int) -> tuple[ModelSpec, Data]:
    """The same problem as if a factor had not been recorded. Rows keep their groups, and so their folds."""
    if len(data.factors) == 1:
        return MeanSpec(family="mean"), data
    if family_of(spec).is_response_surface:  # its terms may be listed by the factors' names
        names = [factor.name for factor in data.factors]
        spec = cast(RsmSpec, spec).without_factor(names[column], names, data.response)
    factors = data.factors[:column] + data.factors[column + 1 :]
    return spec, replace(data, factors=factors, x=np.delete(data.x, column, axis=1))


def sensitivity_ratio(full: Floats, reduced: Floats, groups: Ints) -> dict[str, float]:
    """Computes the variable sensitivity ratio (VSR): the held-out RMSE without a factor over that with it.

    Args:
        full: The held-out errors with every factor.
        reduced: The errors on the same rows without the factor.
        groups: The group of each of those rows.

    Returns:
        The ratio, and its SD and 95% limits when the groups are redrawn.
    """
    numbers = np.unique(groups, return_inverse=True)[1]
    squares = np.column_stack([np.bincount(numbers, squared(errors)) for errors in (full, reduced)])
    rng = np.random.default_rng(0)
    sums = [squares.sum(axis=0, keepdims=True)]  # as observed, and then for each resample
    for _ in range(_RESAMPLES // _RESAMPLES_AT_ONCE):
        drawn = rng.integers(len(squares), size=(_RESAMPLES_AT_ONCE, len(squares)))
        sums.append(squares[drawn].sum(axis=1))
    totals = np.concatenate(sums) + 1e-300
    with np.errstate(over="ignore", invalid="ignore"):  # a model that fits exactly has no error to divide by
        ratios = np.sqrt(totals[:, 1] / totals[:, 0])
        resampled = ratios[1:]
        low, high = np.quantile(resampled, [0.025, 0.975])
        return {"vsr": ratios[0], "vsr_sd": resampled.std(ddof=1), "vsr_low": low, "vsr_high": high}


def sobol_indices(model: Model, data: Data) -> tuple[Floats, Floats]:
    """Each factor's first-order and total share of the variance of a model's predictions.

    The indices assume that factors vary independently, so a blend has none (NaN).
    """
    count = len(data.factors)
    undefined = np.full(count, np.nan)
    if len(blend_columns(data.factors, data.x)):
        return undefined, undefined
    # Two samples A and B, and for each factor AB: A with that factor's column from B.
    sample_a, sample_b = _sobol_samples(model, data)
    mixed = [np.where(np.arange(count) == column, sample_b, sample_a) for column in range(count)]
    predictions = np.array([model.predict(points) for points in (sample_a, sample_b, *mixed)])
    if not np.isfinite(predictions).all() or np.ptp(predictions) <= _ROUNDING * np.abs(predictions).max():
        return undefined, undefined
    predictions -= predictions[:2].mean()
    variance = predictions[:2].var()
    changes = predictions[2:] - predictions[0]  # f(AB) − f(A)
    total = (changes**2).mean(axis=1) / 2 / variance  # Jansen's estimator
    first_order = (predictions[1] * changes).mean(axis=1) / variance  # Saltelli's
    return first_order.clip(0, total), total


def _sobol_samples(model: Model, data: Data) -> tuple[Floats, Floats]:
    """Two samples of settings, with numeric factors uniform from coded −1 to +1 and levels equally likely."""
    count = len(data.factors)
    on_scales = data.on_natural_scales()
    low, high = coding(on_scales.factors, on_scales.x)
    points = _SOBOL_POINTS
    while points > _FEWEST_SOBOL_POINTS and points * (count + 2) > _MOST_PREDICTIONS:
        points //= 2
    unit = spread_points(points, 2 * count, np.random.default_rng(0)).reshape(-1, 2, count)
    x = low + unit * (high - low)
    for column, factor in enumerate(data.factors):
        x[..., column] = factor.from_scale(x[..., column])
    for column, levels in enumerate(model.scaling.seen):
        if len(levels):
            x[..., column] = levels[(unit[..., column] * len(levels)).astype(int)]
    return x[:, 0], x[:, 1]


def connection_weights(model: Model) -> dict[str, Floats]:
    """Garson's shares and Olden's signed sums per factor, averaged over a network's restarts, with their spread.

    They are NaN for a model that has no connections.
    """
    count = len(model.scaling.seen)
    columns = {name: np.full(count, np.nan) for name in ("garson", "garson_sd", "olden", "olden_sd")}
    if not hasattr(model.predictor, "connection_importance"):
        return columns
    garson_by_input, olden_by_input = model.predictor.connection_importance()
    belongs_to = model.scaling.owners[:, None] == np.arange(count)  # (inputs, factors)
    garson = garson_by_input @ belongs_to
    olden = olden_by_input @ belongs_to
    categorical = [len(levels) > 0 for levels in model.scaling.seen]
    olden[:, categorical] = np.nan  # levels have no direction
    for name, by_restart in (("garson", garson), ("olden", olden)):
        columns[name] = by_restart.mean(axis=0)
        if len(by_restart) > 1:
            columns[f"{name}_sd"] = by_restart.std(axis=0, ddof=1)
    return columns
