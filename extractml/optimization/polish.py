"""Takes a good point to the nearest exact optimum, with SLSQP."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.optimize import minimize

from extractml.arrays import Bools, Floats
from extractml.optimization.goals import UNMET
from extractml.optimization.landscape import TRACE, Landscape
from extractml.optimization.polytope import Polytope

_MARGIN = 1e-8  # inside a hard limit, so that the solver's last digits cannot break it
_ENTRY_MARGIN = 1e-5  # the same, for a point that comes from outside the limits
_LEAST_GAIN = 1e-9  # of the loss; less is rounding error
_MOST_ITERATIONS = 60
_EXACT = 1e-12  # of the loss; the solver stops when a step gains less


def climb(landscape: Landscape, point: Floats) -> Floats:
    """Polishes the numeric factors and tries each other level in turn, until neither gains."""
    region = landscape.region
    while True:
        point = polish(landscape, point, region.movable)
        if not region.categorical.any():
            return point
        neighbours = np.vstack([point, region.at_other_levels(point)])
        losses = landscape.loss(neighbours)
        if losses.min() >= losses[0] - _LEAST_GAIN * max(abs(losses[0]), 1):
            return point
        point = neighbours[losses.argmin()]


def polish(landscape: Landscape, start: Floats, moving: Bools, tolerance: float = _EXACT) -> Floats:
    """Moves only the `moving` factors, and never gives a worse point. Hard limits come first, and then the aims."""
    region = landscape.region
    polytope = region.polytope_around(start)
    scaled_start = region.scaled(start[None])[0]
    if not np.isfinite(scaled_start).all():  # a step took it off its scale
        return start
    problem = _LocalProblem(landscape, polytope, scaled_start, polytope.directions(moving))
    if not len(problem.directions):
        return start
    move: Floats = np.zeros(len(problem.directions))
    if problem.loss(move) >= UNMET:
        move = min(move, problem.towards_limits(move), key=problem.loss)
    if problem.loss(move) < UNMET and landscape.goals.aims:
        move = min(move, problem.towards_aims(move, tolerance), key=problem.loss)
    end = region.actual(problem.point(move)[None])[0]
    return np.where(moving, region.tidy(end).clip(region.low, region.high), start)


class _LocalProblem:
    """The landscape as the solver sees it. A `move` is a step from the scaled start along each of the directions."""

    def __init__(self, landscape: Landscape, polytope: Polytope, start: Floats, directions: Floats) -> None:
        self.landscape = landscape
        self.polytope = polytope
        self.goals = landscape.goals
        self.start = start
        self.directions = directions
        # The region, as normals·move ≤ room, without the faces that no move comes nearer to.
        normals, offsets = polytope.faces
        move_normals = normals @ directions.T
        reachable = np.abs(move_normals).max(axis=1, initial=0) > 1e-12
        self.normals = move_normals[reachable]
        self.room = (offsets - normals @ start)[reachable]
        # The solver asks for the loss, the slack and their slopes at the same move.
        self._free = lru_cache(4)(lambda move: landscape.free_values_and_slopes(self.point(np.array(move)), directions))

    def point(self, move: Floats) -> Floats:
        return self.start + move @ self.directions

    def values(self, move: Floats) -> Floats:
        """Gives each goal's value after a move."""
        free, _ = self._free(tuple(move))
        return self.landscape.held(free, ranking=True)

    def jacobian(self, move: Floats) -> Floats:
        """Gives the slopes of those values, as (goals, directions)."""
        free, slopes = self._free(tuple(move))
        low, high = self.landscape.limits
        return slopes * np.where((free < low) | (free > high), TRACE, 1.0)[:, None]

    def loss(self, move: Floats) -> float:
        """Scores a move; one that leaves the region is infinitely bad."""
        if not np.isfinite(move).all() or not self.polytope.holds(self.point(move)[None])[0]:
            return np.inf
        return float(self.goals.loss(self.values(move)))

    def towards_limits(self, move: Floats) -> Floats:
        """Minimizes the squared shortfall from the hard limits."""
        slopes, intercepts = self.goals.limit_lines

        def shortfall(move: Floats) -> tuple[float, Floats]:
            short = np.minimum(self.values(move) @ slopes + intercepts - _ENTRY_MARGIN, 0)
            return float(short @ short), 2 * short @ slopes.T @ self.jacobian(move)

        return _solve(shortfall, move, lambda move: self.room - self.normals @ move, lambda move: -self.normals, _EXACT)

    def towards_aims(self, move: Floats, tolerance: float) -> Floats:
        """Maximizes the merit within the hard limits.

        Each aim gets a height that must lie below all its lines, which takes the kinks out of the ramps and out of the
        responses' limits. The solver's `state` is the move and then the heights.
        """
        goals = self.goals
        count = len(move)
        by_free_value, by_value, by_height, constants = self._inequalities()

        def loss(state: Floats) -> tuple[float, Floats]:
            heights = state[count:]
            return -float(goals.merit(heights)), np.append(np.zeros(count), -goals.merit_slopes(heights))

        def slack(state: Floats) -> Floats:
            move = state[:count]
            free, _ = self._free(tuple(move))
            parts = np.concatenate([by_free_value @ free, by_value @ self.values(move), -self.normals @ move])
            return parts + by_height @ state[count:] + constants

        def slack_slopes(state: Floats) -> Floats:
            move = state[:count]
            _, free_slopes = self._free(tuple(move))
            by_move = np.vstack([by_free_value @ free_slopes, by_value @ self.jacobian(move), -self.normals])
            return np.hstack([by_move, by_height])

        start = np.append(move, goals.attainment(self.values(move)))
        return _solve(loss, start, slack, slack_slopes, tolerance)[:count]

    def _inequalities(self) -> tuple[Floats, Floats, Floats, Floats]:
        """Gives the weights of the free values, the values and the heights, and the constants, in sums that are ≥ 0.

        The ramps' lines come first and weigh the free values, then the hard limits, and last the region's faces.
        """
        goals = self.goals
        unit = np.eye(len(goals.goals))
        line_aims = []
        line_slopes = []
        line_intercepts = []
        for aim, index in enumerate(goals.aims):
            for slope, intercept in self._lines(index):
                line_aims.append(aim)
                line_slopes.append(slope * unit[index])
                line_intercepts.append(intercept)
        limit_slopes, limit_intercepts = goals.limit_lines
        constants = np.concatenate([line_intercepts, limit_intercepts - _MARGIN, self.room])
        by_height = np.zeros((len(constants), len(goals.aims)))
        by_height[np.arange(len(line_aims)), line_aims] = -1
        return np.array(line_slopes), limit_slopes.T, by_height, constants

    def _lines(self, index: int) -> Iterator[tuple[float, float]]:
        """A goal's lines, each with the nearly level one that it turns into at the response's limit."""
        low, high = self.landscape.limits[:, index]
        for slope, intercept in self.goals.goals[index].lines:
            yield slope, intercept
            limit = high if slope > 0 else low
            if slope and np.isfinite(limit):
                yield TRACE * slope, intercept + (1 - TRACE) * slope * limit


def _solve(
    loss: Callable[..., Any],
    start: Floats,
    slack: Callable[..., Floats],
    slopes: Callable[..., Floats],
    tolerance: float,
) -> Floats:
    """Minimizes `loss`, which also gives its gradient, while `slack` stays at or above 0."""
    constraint = {"type": "ineq", "fun": slack, "jac": slopes}
    options = {"maxiter": _MOST_ITERATIONS, "ftol": tolerance}
    with np.errstate(all="ignore"):  # a wild trial step is thrown away afterwards
        return minimize(loss, start, jac=True, method="SLSQP", constraints=constraint, options=options).x
