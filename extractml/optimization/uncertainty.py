"""What to expect at some conditions: intervals, the chance of meeting the limits, the leeway, and the edge."""

import numpy as np

from extractml.arrays import Columns, Floats
from extractml.findings import Finding
from extractml.models.model import Model
from extractml.models.polynomial.family import Polynomial
from extractml.optimization.goals import UNMET
from extractml.optimization.landscape import Landscape

NEAR_THE_BEST = 0.95  # of a point's desirability
_PROBABILITIES = np.concatenate([[0.0005, 0.002], np.linspace(0.005, 0.995, 100), [0.998, 0.9995]])
_WINDOW_POINTS = 200  # each way


def intervals(model: Model, x: Floats, runs: int = 1) -> Columns:
    """`low` and `high` at 95%. A polynomial's textbook interval is often too narrow, so the wider of two leads."""
    low, high = model.interval(x, runs=runs)
    if not isinstance(model.predictor, Polynomial):
        return {"low": low, "high": high}
    cv_low, cv_high = model.interval(x, runs=runs, cross_validated=True)
    return {
        **{"low": np.fmin(low, cv_low), "high": np.fmax(high, cv_high)},
        **{"textbook_low": low, "textbook_high": high, "cv_low": cv_low, "cv_high": cv_high},
    }


def chance_of_limits(landscape: Landscape, x: Floats) -> Floats:
    """That one new run meets every hard limit, taking the responses' errors as independent. NaN with no limits."""
    limited = [goal for goal in landscape.goals.goals if goal.limited]
    chance = np.full(len(x), 1.0 if limited else np.nan)
    for goal in limited:
        if model := landscape.models.get(goal.name):
            quantiles = model.quantiles(x, _PROBABILITIES)
            if isinstance(model.predictor, Polynomial):
                others = model.quantiles(x, _PROBABILITIES, cross_validated=True)
                wider = (np.ptp(others, axis=1) > np.ptp(quantiles, axis=1)) | np.isnan(quantiles[:, 0])
                quantiles = np.where(wider[:, None], others, quantiles)
            ends = [goal.at_least - 1e-9 * (goal.high - goal.low), goal.at_most + 1e-9 * (goal.high - goal.low)]
            shares = [np.diff(np.interp(ends, row, _PROBABILITIES, 0, 1))[0] for row in quantiles]
            chance *= np.where(np.isnan(quantiles[:, 0]), np.nan, shares)
    return chance


def windows(landscape: Landscape, x: Floats) -> Floats:
    """(2, points, factors): how far each numeric factor may move alone while the result stays near the point's own.

    In a blend the other components make way.
    """
    region, goals = landscape.region, landscape.goals
    ends = np.where(region.categorical, np.nan, np.stack([x, x]))
    basis = region.directions(region.movable)
    along = np.linspace(0, 1, _WINDOW_POINTS + 1)[1:] ** 2  # finest near the point
    floor = goals.desirability(landscape.values(x))
    floor -= (1 - NEAR_THE_BEST) * np.abs(floor)
    for column in np.flatnonzero(np.abs(basis / region.span).max(axis=0, initial=0) > 1e-9):
        direction = basis[:, column] @ basis / (basis[:, column] @ basis[:, column])
        reach = np.stack([region.low[column] - x[:, column], region.high[column] - x[:, column]])
        lines = x[:, None] + (reach[..., None] * along)[..., None] * direction  # (2, points, along, factors)
        flat = lines.reshape(-1, x.shape[1])
        values = landscape.values(flat)
        allowed = (region.holds(flat) & (goals.loss(values) < UNMET)).reshape(lines.shape[:-1])
        near = goals.desirability(values).reshape(allowed.shape) >= floor[:, None]
        ends[..., column] += reach * np.append(0, along)[(allowed & near).cumprod(axis=-1).sum(axis=-1)]
    return ends


def edge_finding(landscape: Landscape, point: Floats) -> Finding | None:
    """Says so where only the region's edge holds the best point back, and which way the result still improves."""
    region = landscape.region
    basis = region.directions(region.movable)
    if not len(basis) or not landscape.goals.aims:
        return None
    # Trial moves, of each factor alone and of all together, that physical limits and the user's constraints allow.
    singles = np.diag(1 / region.span) @ basis.T @ basis
    trials = point + 0.02 * np.vstack([singles, -singles])
    gains = _gains(landscape, point, trials).reshape(2, -1)
    slopes = np.where(gains[0] >= gains[1], 1, -1) * gains.max(axis=0).clip(0)
    if np.abs(slopes).max() <= 1e-9:
        return None
    beyond = point + 0.02 * slopes @ singles / np.abs(slopes).max()
    if region.holds(np.vstack([beyond, trials[gains.argmax()]])).all():
        return None
    leading = [column for column in np.argsort(-np.abs(slopes)) if abs(slopes[column]) >= 0.25 * np.abs(slopes).max()]
    ways = [f"{'higher' if slopes[column] > 0 else 'lower'} {region.factors[column].name}" for column in leading]
    return Finding(
        "on-edge",
        f"The best point lies on the edge of the region, and the model expects better beyond it. "
        f"Explore {' and '.join(ways)} with new runs before you trust that.",
    )


def _gains(landscape: Landscape, point: Floats, trials: Floats) -> Floats:
    region = landscape.region
    possible = ((trials >= region.limits[0]) & (trials <= region.limits[1])).all(axis=1)
    # Without being told: an amount that was 0 cannot be lower, nor a percentage that was 100 higher.
    percent = np.array([(factor.unit or "").startswith("%") for factor in region.factors])
    possible &= ~(((trials < 0) & (region.low >= 0)) | ((trials > 100) & (region.high <= 100) & percent)).any(axis=1)
    own = slice(region.hull_faces, None)
    possible &= (trials @ region.normals[own].T <= region.offsets[own] + 1e-9).all(axis=1)
    return np.where(possible, landscape.loss(point[None]) - landscape.loss(trials), 0)
