"""Takes a good point to the nearest exact optimum, with SLSQP."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.optimize import minimize

from extractml.arrays import Bools, Floats
from extractml.optimization.goals import UNMET
from extractml.optimization.landscape import Landscape

_MARGIN = 1e-8  # inside a hard limit, so that the solver's last digits cannot break it
_OPTIONS = {"maxiter": 60, "ftol": 1e-12}


def polish(landscape: Landscape, start: Floats, moving: Bools) -> Floats:
    """Moves only the `moving` factors, and never gives a worse point. Hard limits come first, and then the aims."""
    walk = _Walk(landscape, start, landscape.region.directions(moving))
    if not len(walk.directions):
        return start
    move: Floats = np.zeros(len(walk.directions))
    if walk.loss(move) >= UNMET:
        move = min(move, walk.towards_limits(move), key=walk.loss)
    if walk.loss(move) < UNMET and landscape.goals.aims:
        move = min(move, walk.towards_aims(move), key=walk.loss)
    region = landscape.region
    return np.where(moving, region.tidy(walk.point(move)).clip(region.low, region.high), start)


class _Walk:
    """A `move` is a step from the start along each of the directions."""

    def __init__(self, landscape: Landscape, start: Floats, directions: Floats) -> None:
        self.landscape, self.goals, self.start, self.directions = landscape, landscape.goals, start, directions
        normals, offsets = landscape.region.faces
        self.normals, self.room = normals @ directions.T, offsets - normals @ start
        matters = np.abs(self.normals).max(axis=1, initial=0) > 1e-12
        self.normals, self.room = self.normals[matters], self.room[matters]
        self._evaluate = lru_cache(4)(lambda move: landscape.values_and_slopes(self.point(np.array(move)), directions))

    def point(self, move: Floats) -> Floats:
        return self.start + move @ self.directions

    def at(self, move: Floats) -> tuple[Floats, Floats]:
        return self._evaluate(tuple(move))

    def loss(self, move: Floats) -> float:
        inside = np.isfinite(move).all() and self.landscape.region.holds(self.point(move)[None])[0]
        return float(self.goals.loss(self.at(move)[0])) if inside else np.inf

    def towards_limits(self, move: Floats) -> Floats:
        slopes, intercepts = self.goals.limit_lines

        def shortfall(move: Floats) -> tuple[float, Floats]:
            values, jacobian = self.at(move)
            short = np.minimum(values @ slopes + intercepts - 1e-5, 0)
            return float(short @ short), 2 * short @ slopes.T @ jacobian

        return _solve(shortfall, move, lambda move: self.room - self.normals @ move, lambda move: -self.normals)

    def towards_aims(self, move: Floats) -> Floats:
        """Each aim gets a variable that lies below all its lines, which takes the kinks out of the ramps."""
        goals, count = self.goals, len(move)
        lines = [(aim, index, *line) for aim, index in enumerate(goals.aims) for line in goals.goals[index].lines]
        limit_slopes, limit_intercepts = goals.limit_lines
        by_value = np.vstack(
            [*(slope * np.eye(len(goals.goals))[index] for _, index, slope, _ in lines), limit_slopes.T]
        )
        by_height = np.zeros((len(by_value) + len(self.room), len(goals.aims)))
        by_height[np.arange(len(lines)), [line[0] for line in lines]] = -1
        constants = np.concatenate([[line[3] for line in lines], limit_intercepts - _MARGIN, self.room])

        def loss(state: Floats) -> tuple[float, Floats]:
            heights = state[count:]
            return -float(goals.merit(heights)), np.append(np.zeros(count), -goals.merit_slopes(heights))

        def slack(state: Floats) -> Floats:
            parts = np.concatenate([by_value @ self.at(state[:count])[0], -self.normals @ state[:count]])
            return parts + by_height @ state[count:] + constants

        def slack_slopes(state: Floats) -> Floats:
            return np.hstack([np.vstack([by_value @ self.at(state[:count])[1], -self.normals]), by_height])

        return _solve(loss, np.append(move, goals.attainment(self.at(move)[0])), slack, slack_slopes)[:count]


def _solve(
    loss: Callable[..., Any], start: Floats, slack: Callable[..., Floats], slopes: Callable[..., Floats]
) -> Floats:
    constraint = {"type": "ineq", "fun": slack, "jac": slopes}
    with np.errstate(all="ignore"):  # a wild trial step is thrown away afterwards
        return minimize(loss, start, jac=True, method="SLSQP", constraints=constraint, options=_OPTIONS).x
