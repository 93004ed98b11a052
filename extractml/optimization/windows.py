"""How far each factor may move alone before the model expects a worse result."""

from dataclasses import dataclass

import numpy as np

from extractml.arrays import Bools, Floats
from extractml.experiment.hull import TOLERANCE
from extractml.optimization.goals import UNMET
from extractml.optimization.landscape import Landscape
from extractml.optimization.polytope import Polytope

NEAR_THE_BEST = 0.95  # of a point's desirability
# On a ramp from 0.5 to 500, even 20 keeps 95%. So past this span, the value itself has to stay near the best too.
_DECADES = 30
_NO_MOVE = 1e-9  # of a range
_ALONG = np.linspace(0, 1, 201) ** 2  # shares of the way to the range's end, finest near the point


@dataclass(frozen=True)
class Windows:
    """Each array is (2, points, factors): the lower ends, and then the upper ones."""

    ends: Floats  # NaN for a categorical factor
    at_edge: Bools  # whether the region sets the end, while the model would go on

    @classmethod
    def of(cls, landscape: Landscape, x: Floats) -> "Windows":
        """Finds the windows around some points. In a blend the other components make way.

        A window runs over its factor's range and not only inside the hull, at whose corners nothing can move alone.
        """
        ends = np.where(landscape.region.categorical, np.nan, np.stack([x, x]))
        at_edge = np.zeros(ends.shape, bool)
        for index, point in enumerate(x):
            ends[:, index], at_edge[:, index] = _around(landscape, point, ends[:, index])
        return cls(ends, at_edge)


def _around(landscape: Landscape, point: Floats, ends: Floats) -> tuple[Floats, Bools]:
    """Widens one point's `ends`, (2, factors), and tells which of them the region sets."""
    region = landscape.region
    polytope = region.polytope_around(point)
    start = region.scaled(point[None])[0]
    basis = polytope.directions(region.movable)
    columns = np.flatnonzero(np.abs(basis / polytope.span).max(axis=0, initial=0) > _NO_MOVE).tolist()
    at_edge = np.zeros(ends.shape, bool)
    if not columns:
        return ends, at_edge

    directions = np.array(
        [[_way(polytope, start, region.movable, column, sign) for column in columns] for sign in (-1, 1)]
    )
    reach = (np.stack([polytope.low, polytope.high]) - start)[:, columns]
    lines = start + (reach[..., None] * _ALONG)[..., None] * directions[:, :, None]  # (2, columns, along, factors)
    scaled = lines.reshape(-1, len(point))
    margin = TOLERANCE * polytope.span
    in_ranges = ((scaled >= polytope.low - margin) & (scaled <= polytope.high + margin)).all(axis=1)
    allowed = in_ranges & polytope.meets_constraints(scaled)
    actual = region.actual(scaled.clip(polytope.low, polytope.high))
    passes = allowed & _nearly_as_good(landscape, actual, point)

    shape = lines.shape[:-1]
    last = passes.reshape(shape)[..., 1:].cumprod(axis=-1).sum(axis=-1)  # the last point before one fails
    sides, lanes = np.indices(last.shape)
    reached = region.tidy(actual).reshape(lines.shape)[sides, lanes, last, columns]
    ends[:, columns] = np.where(last > 0, reached, point[columns])
    stopped = ~allowed.reshape(shape)[sides, lanes, np.minimum(last + 1, len(_ALONG) - 1)]
    at_edge[:, columns] = stopped | (last == len(_ALONG) - 1)
    return ends, at_edge


def _way(polytope: Polytope, start: Floats, moving: Bools, column: int, sign: int) -> Floats:
    """Each factor's move for one unit of the factor in `column`, which goes up or down as `sign` says.

    In a blend, a component that is absent, or has no room to rise, leaves it to the others to make way.
    """
    basis = polytope.directions(moving)
    way = basis[:, column] @ basis / np.square(basis[:, column]).sum()
    margin = TOLERANCE * polytope.span
    moves = np.abs(way) > _NO_MOVE * polytope.span
    is_absent = start <= polytope.low + margin
    cannot_rise = (sign * way > 0) & (start >= polytope.high - margin)
    stuck = moves & (is_absent | cannot_rise)
    stuck[column] = False
    if not stuck.any():
        return way
    others = moving & ~stuck
    if np.abs(polytope.directions(others)[:, column]).max(initial=0) <= _NO_MOVE * polytope.span[column]:
        return way
    return _way(polytope, start, others, column, sign)


def _nearly_as_good(landscape: Landscape, x: Floats, point: Floats) -> Bools:
    """Tells which points meet the hard limits, and keep nearly all of `point`'s desirability."""
    goals = landscape.goals
    values = landscape.values(np.vstack([point, x]))
    desirability = goals.desirability(values)
    floor = desirability[0] - (1 - NEAR_THE_BEST) * abs(desirability[0])
    passes = (desirability >= floor) & (goals.loss(values) < UNMET)
    for goal, predicted in zip(goals.goals, values.T, strict=True):
        if goal.direction == "minimize" and goal.name in landscape.models and 0 < _DECADES * goal.low < goal.high:
            passes &= NEAR_THE_BEST * predicted <= predicted[0]
    return passes[1:]
