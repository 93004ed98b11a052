"""Whether only the region's edge holds the best point back."""

import numpy as np

from extractml.arrays import Floats
from extractml.findings import Finding
from extractml.optimization.landscape import Landscape
from extractml.optimization.region import SearchRegion
from extractml.typeset.spans import listed

_PROBE = 0.02  # of a factor's range: the move that tests whether the result improves past the edge
_LEAST_GAIN = 1e-9  # less is rounding error
_WORTH_NAMING = 0.25  # a factor's gain, as a share of the largest


def edge_finding(landscape: Landscape, point: Floats) -> Finding | None:
    """Says so where only the region's edge holds the best point back, and which way the result still improves."""
    region = landscape.region
    polytope = region.polytope_around(point)
    basis = polytope.directions(region.movable)
    if not len(basis) or not landscape.goals.aims:
        return None
    # Each factor is probed up and down alone, and then all are moved together the way that they gain.
    start = region.scaled(point[None])[0]
    singles = np.diag(1 / polytope.span) @ basis.T @ basis
    probes = start + _PROBE * np.vstack([singles, -singles])
    gains = _gains(landscape, point, probes).reshape(2, -1)
    slopes = np.where(gains[0] >= gains[1], 1, -1) * gains.max(axis=0).clip(0)
    steepest = np.abs(slopes).max()
    if steepest <= _LEAST_GAIN:
        return None
    beyond = start + _PROBE * slopes @ singles / steepest
    if polytope.holds(np.vstack([beyond, probes[gains.argmax()]])).all():
        return None
    leading = [column for column in np.argsort(-np.abs(slopes)) if abs(slopes[column]) >= _WORTH_NAMING * steepest]
    ways = [f"{'higher' if slopes[column] > 0 else 'lower'} {region.factors[column].name}" for column in leading]
    return Finding(
        "on-edge",
        f"The best point lies on the edge of the region, and the model expects better beyond it. "
        f"Explore {listed(ways)} with new runs before you trust that.",
    )


def is_at_edge(region: SearchRegion, point: Floats, column: int) -> bool:
    """Whether the region ends just above or below a point's value of the factor in this column."""
    polytope = region.polytope_around(point)
    basis = polytope.directions(region.movable)
    probe = _PROBE * (basis.T @ basis)[column] / polytope.span[column]
    return not polytope.holds(region.scaled(point[None]) + np.stack([probe, -probe])).all()


def _gains(landscape: Landscape, point: Floats, scaled_probes: Floats) -> Floats:
    """Gives each probe's gain over the point; 0 where physical limits or the user's constraints forbid it."""
    region = landscape.region
    probes = np.where(region.movable, region.actual(scaled_probes), point)
    possible = ((probes >= region.limits[0]) & (probes <= region.limits[1])).all(axis=1)
    # Without being told: an amount that was 0 cannot be lower, nor a percentage that was 100 higher.
    percent = np.array([(factor.unit or "").startswith("%") for factor in region.factors])
    negative = (probes < 0) & (region.low >= 0)
    over_100 = (probes > 100) & (region.high <= 100) & percent
    possible &= ~(negative | over_100).any(axis=1)
    possible &= region.polytope_around(point).meets_constraints(scaled_probes)
    # A gain past what the response can be is none.
    losses = landscape.goals.loss(landscape.values(np.vstack([point, np.where(possible[:, None], probes, point)])))
    return np.where(possible, losses[0] - losses[1:], 0)
