"""What to expect at some conditions: intervals, the chance of meeting the limits, the leeway, and the edge."""

import numpy as np

from extractml.arrays import Columns, Floats
from extractml.findings import Finding
from extractml.models.model import Model
from extractml.models.polynomial.family import Polynomial
from extractml.optimization.goals import UNMET, Goal
from extractml.optimization.landscape import Landscape

NEAR_THE_BEST = 0.95  # of a point's desirability
_PROBABILITIES = np.concatenate([[0.0005, 0.002], np.linspace(0.005, 0.995, 100), [0.998, 0.9995]])
_WINDOW_POINTS = 200  # each way
_PROBE = 0.02  # of a factor's range: the move that tests whether the result improves past the edge
_LEAST_GAIN = 1e-9  # less is rounding error
_WORTH_NAMING = 0.25  # a factor's gain, as a share of the largest


def intervals(model: Model, x: Floats, runs: int = 1) -> Columns:
    """Gives `low` and `high` at 95%. A polynomial's textbook interval is often too narrow, so the wider one leads."""
    low, high = model.interval(x, runs=runs)
    if not isinstance(model.predictor, Polynomial):
        return {"low": low, "high": high}
    cv_low, cv_high = model.interval(x, runs=runs, cross_validated=True)
    return {
        "low": np.fmin(low, cv_low),
        "high": np.fmax(high, cv_high),
        "textbook_low": low,
        "textbook_high": high,
        "cv_low": cv_low,
        "cv_high": cv_high,
    }


def chance_of_limits(landscape: Landscape, x: Floats) -> Floats:
    """Gives the chance that one new row meets every hard limit, with independent errors. NaN with no limits."""
    limited = [goal for goal in landscape.goals.goals if goal.limited]
    chance = np.full(len(x), 1.0 if limited else np.nan)
    for goal in limited:
        if goal.name in landscape.models:
            chance *= _chance_of_limit(goal, landscape.models[goal.name], x)
    return chance


def _chance_of_limit(goal: Goal, model: Model, x: Floats) -> Floats:
    """Gives F(at_most) - F(at_least), where F is the predictive distribution at each point."""
    quantiles = model.quantiles(x, _PROBABILITIES)
    if isinstance(model.predictor, Polynomial):  # the wider one leads, as in `intervals`
        cross_validated = model.quantiles(x, _PROBABILITIES, cross_validated=True)
        wider = (np.ptp(cross_validated, axis=1) > np.ptp(quantiles, axis=1)) | np.isnan(quantiles[:, 0])
        quantiles = np.where(wider[:, None], cross_validated, quantiles)
    margin = 1e-9 * (goal.high - goal.low)  # an exact prediction on the limit meets it
    ends = [goal.at_least - margin, goal.at_most + margin]
    chances = []
    for at_point in quantiles:
        below_lower, below_upper = np.interp(ends, at_point, _PROBABILITIES, 0, 1)
        chances.append(below_upper - below_lower)
    return np.where(np.isnan(quantiles[:, 0]), np.nan, chances)


def windows(landscape: Landscape, x: Floats) -> Floats:
    """(2, points, factors): how far each numeric factor may move alone while the result stays near the point's own.

    In a blend the other components make way.
    """
    region = landscape.region
    goals = landscape.goals
    ends = np.where(region.categorical, np.nan, np.stack([x, x]))
    basis = region.directions(region.movable)
    along = np.linspace(0, 1, _WINDOW_POINTS + 1)[1:] ** 2  # finest near the point
    floor = goals.desirability(landscape.values(x))
    floor -= (1 - NEAR_THE_BEST) * np.abs(floor)
    can_move = np.abs(basis / region.span).max(axis=0, initial=0) > 1e-9
    for column in np.flatnonzero(can_move):
        direction = basis[:, column] @ basis / (basis[:, column] @ basis[:, column])
        reach = np.stack([region.low[column] - x[:, column], region.high[column] - x[:, column]])
        lines = x[:, None] + (reach[..., None] * along)[..., None] * direction  # (2, points, along, factors)
        flat = lines.reshape(-1, x.shape[1])
        values = landscape.values(flat)
        allowed = (region.holds(flat) & (goals.loss(values) < UNMET)).reshape(lines.shape[:-1])
        near = goals.desirability(values).reshape(allowed.shape) >= floor[:, None]
        unbroken = (allowed & near).cumprod(axis=-1).sum(axis=-1)  # points before the first that fails
        ends[..., column] += reach * np.append(0, along)[unbroken]
    return ends


def edge_finding(landscape: Landscape, point: Floats) -> Finding | None:
    """Says so where only the region's edge holds the best point back, and which way the result still improves."""
    region = landscape.region
    basis = region.directions(region.movable)
    if not len(basis) or not landscape.goals.aims:
        return None
    # Each factor is probed up and down alone, and then all are moved together the way that they gain.
    singles = np.diag(1 / region.span) @ basis.T @ basis
    probes = point + _PROBE * np.vstack([singles, -singles])
    gains = _gains(landscape, point, probes).reshape(2, -1)
    slopes = np.where(gains[0] >= gains[1], 1, -1) * gains.max(axis=0).clip(0)
    steepest = np.abs(slopes).max()
    if steepest <= _LEAST_GAIN:
        return None
    beyond = point + _PROBE * slopes @ singles / steepest
    if region.holds(np.vstack([beyond, probes[gains.argmax()]])).all():
        return None
    leading = [column for column in np.argsort(-np.abs(slopes)) if abs(slopes[column]) >= _WORTH_NAMING * steepest]
    ways = [f"{'higher' if slopes[column] > 0 else 'lower'} {region.factors[column].name}" for column in leading]
    return Finding(
        "on-edge",
        f"The best point lies on the edge of the region, and the model expects better beyond it. "
        f"Explore {' and '.join(ways)} with new runs before you trust that.",
    )


def _gains(landscape: Landscape, point: Floats, probes: Floats) -> Floats:
    """Gives each probe's gain over the point; 0 where physical limits or the user's constraints forbid it."""
    region = landscape.region
    possible = ((probes >= region.limits[0]) & (probes <= region.limits[1])).all(axis=1)
    # Without being told: an amount that was 0 cannot be lower, nor a percentage that was 100 higher.
    percent = np.array([(factor.unit or "").startswith("%") for factor in region.factors])
    negative = (probes < 0) & (region.low >= 0)
    over_100 = (probes > 100) & (region.high <= 100) & percent
    possible &= ~(negative | over_100).any(axis=1)
    constraints = slice(region.hull_faces, None)
    possible &= (probes @ region.normals[constraints].T <= region.offsets[constraints] + 1e-9).all(axis=1)
    return np.where(possible, landscape.loss(point[None]) - landscape.loss(probes), 0)
