"""Goals on responses and factors, and the one score that they make together."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from extractml.arrays import Floats
from extractml.config.optimize import GoalSpec
from extractml.config.study import Config
from extractml.errors import InputError
from extractml.experiment.dataset import Dataset
from extractml.optimization.region import SearchRegion

# Below this desirability its logarithm goes on as a straight line, so that a search still knows which way is up.
_FLOOR = 1e-3
UNMET = 1e9  # a loss above this means that a hard limit is broken


@dataclass(frozen=True)
class Goal:
    name: str
    direction: str  # maximize, minimize, target or none
    low: float  # the ramp
    high: float
    target: float
    capped: bool  # whether going past the ramp's good end gains nothing
    weight: float
    importance: float
    at_least: float
    at_most: float

    @property
    def lines(self) -> list[tuple[float, float]]:
        """Slopes and intercepts. Desirability is the lowest of these lines, raised to `weight`."""
        top = {"maximize": self.high, "minimize": self.low}.get(self.direction, self.target)
        feet = {"maximize": [self.low], "minimize": [self.high], "target": [self.low, self.high]}[self.direction]
        lines = [(1 / (top - foot), -foot / (top - foot)) for foot in feet if foot != top]
        return [*lines, (0.0, 1.0)] if self.capped and len(lines) == 1 else lines

    @property
    def limited(self) -> bool:
        return bool(self.limits_text)

    @property
    def limits_text(self) -> str:
        ends = (("≥", self.at_least), ("≤", self.at_most))
        return " and ".join(f"{sign} {limit:g}" for sign, limit in ends if np.isfinite(limit))


@dataclass(frozen=True)
class Goals:
    """Methods take `values`, whose last axis has each goal's response or factor."""

    goals: tuple[Goal, ...]
    additive: bool = False  # a weighted sum, as with entropy weights, and not a geometric mean

    @classmethod
    def of(cls, config: Config, dataset: Dataset, region: SearchRegion) -> "Goals":
        observed = {response.name: y for response, y in zip(dataset.responses, dataset.y.T, strict=True)}
        observed |= {factor.name: x for factor, x in zip(dataset.factors, dataset.x.T, strict=True)}
        goals = []
        for name in dict.fromkeys([*config.responses, *config.optimize.goals]):
            ends = [np.nanmin(observed[name]), np.nanmax(observed[name])]
            spec = config.optimize.goals.get(name, GoalSpec())
            if name in config.factors and spec.ramp is None:
                column = list(config.factors).index(name)
                ends = [min(ends[0], region.low[column]), max(ends[1], region.high[column])]
            goal = _goal(name, spec, config.responses[name].goal if name in config.responses else "none", *ends)
            if goal.direction != "none" or goal.limited:
                goals.append(goal)
        if not goals:
            raise InputError("optimize: nothing has a goal. Give a response `goal: maximize` or `goal: minimize`.")
        if config.optimize.combine != "entropy":
            return cls(tuple(goals))
        weights = [0 if goal.direction == "none" else _entropy_weight(goal, observed[goal.name]) for goal in goals]
        return cls(tuple(replace(goal, importance=w, weight=1) for goal, w in zip(goals, weights, strict=True)), True)

    @cached_property
    def aims(self) -> list[int]:
        """The goals that ask for more than their limits."""
        return [index for index, goal in enumerate(self.goals) if goal.direction != "none"]

    @cached_property
    def shares(self) -> Floats:
        """Each aim's exponent in D = ∏ dᵢ^(rᵢ/∑r), or its weight in the sum."""
        aims = [self.goals[index] for index in self.aims]
        return np.array([aim.importance * aim.weight for aim in aims]) / (sum(aim.importance for aim in aims) or 1)

    def with_importances(self, importances: Floats) -> "Goals":
        changed = dict(zip(self.aims, importances, strict=True))
        return replace(
            self, goals=tuple(replace(goal, importance=changed.get(i, 0)) for i, goal in enumerate(self.goals))
        )

    def no_worse_than(self, values: Floats) -> "Goals":
        """With hard limits that keep each aim at least as high on its ramp as it is at `values`."""
        goals = list(self.goals)
        for index, height in zip(self.aims, self.attainment(values) - 1e-6, strict=True):
            goal = goals[index]
            at_least = max([goal.at_least, *((height - at) / slope for slope, at in goal.lines if slope > 0)])
            at_most = min([goal.at_most, *((height - at) / slope for slope, at in goal.lines if slope < 0)])
            goals[index] = replace(goal, at_least=at_least, at_most=at_most)
        return replace(self, goals=tuple(goals))

    def topped(self, values: Floats) -> "Goals":
        """With open ramps drawn out to the best of `values`. Nothing then ties at 1, and no ranking changes."""
        goals = list(self.goals)
        for index, goal in enumerate(goals):
            finite = values[np.isfinite(values[:, index]), index]
            if not goal.capped and not self.additive and goal.direction == "maximize":
                goals[index] = replace(goal, high=float(finite.max(initial=goal.high)))
            elif not goal.capped and not self.additive and goal.direction == "minimize":
                goals[index] = replace(goal, low=float(finite.min(initial=goal.low)))
        return replace(self, goals=tuple(goals))

    def attainment(self, values: Floats) -> Floats:
        """How far up its ramp each aim is; below 0 before the ramp starts."""
        heights = np.empty((*values.shape[:-1], len(self.aims)))
        for column, index in enumerate(self.aims):
            heights[..., column] = np.min(
                [slope * values[..., index] + at for slope, at in self.goals[index].lines], axis=0
            )
        return heights

    def merit(self, attainment: Floats) -> Floats:
        """What a search raises: log D, or the weighted sum."""
        if self.additive:
            return attainment @ self.shares
        return (np.log(np.maximum(attainment, _FLOOR)) + np.minimum(attainment / _FLOOR - 1, 0)) @ self.shares

    def merit_slopes(self, attainment: Floats) -> Floats:
        return self.shares if self.additive else self.shares / np.maximum(attainment, _FLOOR)

    def desirability(self, values: Floats) -> Floats:
        attainment = self.attainment(values)
        return attainment @ self.shares if self.additive else np.prod(np.maximum(attainment, 0) ** self.shares, axis=-1)

    @cached_property
    def limit_lines(self) -> tuple[Floats, Floats]:
        """values @ slopes + intercepts is how far inside each hard limit a point is, in ramps."""
        lines = [
            (sign * np.eye(len(self.goals))[index] / (goal.high - goal.low), -sign * limit / (goal.high - goal.low))
            for index, goal in enumerate(self.goals)
            for sign, limit in ((1, goal.at_least), (-1, goal.at_most))
            if np.isfinite(limit)
        ]
        return np.array([line[0] for line in lines]).reshape(-1, len(self.goals)).T, np.array(
            [line[1] for line in lines]
        )

    def violation(self, values: Floats) -> Floats:
        """0 where every hard limit is met, but for rounding."""
        slopes, intercepts = self.limit_lines
        return np.linalg.norm(np.minimum(values @ slopes + intercepts + 1e-10, 0), axis=-1)

    def loss(self, values: Floats) -> Floats:
        """Lower is better, and any point that meets the hard limits beats any that does not."""
        violation = self.violation(values)
        return np.where(
            violation > 0, UNMET * (1 + violation), np.minimum(-self.merit(self.attainment(values)), UNMET / 2)
        )


def _goal(name: str, spec: GoalSpec, default: str, low: float, high: float) -> Goal:
    direction = spec.goal or ("target" if spec.target is not None else default)
    at_least, at_most = spec.at_least, spec.at_most
    span = (high - low) or abs(high) or 1.0
    if low == high:
        low, high = low - span, high + span
    if isinstance(spec.ramp, tuple):
        low, high = spec.ramp
    if spec.target is not None and not isinstance(spec.ramp, tuple):
        low, high = low if low < spec.target else spec.target - span, high if high > spec.target else spec.target + span
    if direction == "range" and (at_least, at_most) == (None, None):
        at_least, at_most = low, high
    return Goal(
        name,
        "none" if direction == "range" else direction,
        float(low),
        float(high),
        np.nan if spec.target is None else spec.target,
        spec.ramp is not None,
        spec.weight,
        spec.importance,
        -np.inf if at_least is None else at_least,
        np.inf if at_most is None else at_most,
    )


def _entropy_weight(goal: Goal, observed: Floats) -> float:
    """1 - the normalized entropy of the runs' direction-aware min-max values."""
    observed = observed[~np.isnan(observed)]
    merit = {"maximize": observed, "minimize": -observed, "target": -np.abs(observed - goal.target)}[goal.direction]
    if not np.ptp(merit):
        return 0.0
    shares = (merit - merit.min()) / (merit - merit.min()).sum()
    return 1 + float(shares[shares > 0] @ np.log(shares[shares > 0])) / np.log(len(shares))
