"""How much each factor matters to a model."""

from dataclasses import replace

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.config.models.base import MeanSpec
from extractml.config.models.families import ModelSpec
from extractml.config.models.polynomial import RsmSpec, parse_term
from extractml.experiment.data import Data
from extractml.experiment.design_structure import blend_columns, coding
from extractml.models.model import Model
from extractml.search.spread import spread_points
from extractml.stats.metrics import squared

_SOBOL_POINTS = 8192
_RESAMPLES = 1000


def without_factor(spec: ModelSpec, data: Data, column: int) -> tuple[ModelSpec, Data]:
    """The same problem as if a factor had not been recorded. Rows keep their groups, and so their folds."""
    if len(data.factors) == 1:
        return MeanSpec(family="mean"), data
    if isinstance(spec, RsmSpec) and (listed := spec.terms_for(data.response)) is not None:
        names = [factor.name for factor in data.factors]
        spec = spec.model_copy(
            update={"terms": tuple(text for text in listed if column not in parse_term(text, names))}
        )
    return spec, replace(
        data, factors=data.factors[:column] + data.factors[column + 1 :], x=np.delete(data.x, column, axis=1)
    )


def sensitivity_ratio(full: Floats, reduced: Floats, groups: Ints) -> dict[str, float]:
    """The VSR from held-out errors with and without a factor, and its spread when the held-out settings are redrawn."""
    group = np.unique(groups, return_inverse=True)[1]
    squares = np.column_stack([np.bincount(group, squared(errors)) for errors in (full, reduced)])
    rng = np.random.default_rng(0)
    drawn = np.array([squares[rng.integers(len(squares), size=len(squares))].sum(axis=0) for _ in range(_RESAMPLES)])
    totals = np.vstack([squares.sum(axis=0), drawn]) + 1e-300
    with np.errstate(over="ignore", invalid="ignore"):  # a model that fits exactly has no error to divide by
        ratios = np.sqrt(totals[:, 1] / totals[:, 0])
        low, high = np.quantile(ratios[1:], [0.025, 0.975])
        return {"vsr": ratios[0], "vsr_sd": ratios[1:].std(ddof=1), "vsr_low": low, "vsr_high": high}


def sobol_indices(model: Model, data: Data) -> tuple[Floats, Floats]:
    """First-order and total indices, with numeric factors uniform from coded -1 to +1 and levels equally likely.

    They assume that factors vary independently, so a blend has none.
    """
    count = len(data.factors)
    nothing = np.full(count, np.nan)
    if len(blend_columns(data.factors, data.x)):
        return nothing, nothing
    low, high = coding(data.factors, data.x)
    unit = spread_points(_SOBOL_POINTS, 2 * count, np.random.default_rng(0)).reshape(-1, 2, count)
    x = low + unit * (high - low)
    for column, levels in enumerate(model.scaling.seen):
        if len(levels):
            x[..., column] = levels[(unit[..., column] * len(levels)).astype(int)]
    first, second = x[:, 0], x[:, 1]
    mixed = [np.where(np.arange(count) == column, second, first) for column in range(count)]
    predictions = np.array([model.predict(points) for points in (first, second, *mixed)])
    if not np.isfinite(predictions).all() or np.ptp(predictions) <= 1e-12 * np.abs(predictions).max():
        return nothing, nothing
    predictions -= predictions[:2].mean()
    changes, variance = predictions[2:] - predictions[0], predictions[:2].var()
    total = (changes**2).mean(axis=1) / 2 / variance  # Jansen's estimator; the first order is Saltelli's
    return ((predictions[1] * changes).mean(axis=1) / variance).clip(0, total), total


def connection_weights(model: Model) -> dict[str, Floats]:
    """Garson's shares and Olden's signed sums per factor, averaged over a network's restarts, with their spread."""
    count = len(model.scaling.seen)
    if not hasattr(model.predictor, "connection_importance"):
        return {name: np.full(count, np.nan) for name in ("garson", "garson_sd", "olden", "olden_sd")}
    owned = model.scaling.owners[:, None] == np.arange(count)
    garson, olden = (weights @ owned for weights in model.predictor.connection_importance())
    olden[:, [len(levels) > 0 for levels in model.scaling.seen]] = np.nan  # levels have no direction
    columns = {}
    for name, values in (("garson", garson), ("olden", olden)):
        columns[name] = values.mean(axis=0)
        columns[f"{name}_sd"] = values.std(axis=0, ddof=1) if len(values) > 1 else np.full(count, np.nan)
    return columns
