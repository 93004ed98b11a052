"""Goals on responses and factors, and the one score that they make together."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.config.optimize import GoalSpec
from extractml.config.study import Config
from extractml.errors import InputError
from extractml.experiment.dataset import Dataset
from extractml.optimization.region import SearchRegion

# Below this desirability its logarithm goes on as a straight line, so that a search still knows which way is up.
_FLOOR = 1e-3
UNMET = 1e9  # a loss above this means that a hard limit is broken
_LIMIT_TOLERANCE = 1e-10  # of a ramp: a limit that is missed by less is met, but for rounding
_LEEWAY = 1e-6  # of a ramp: lets a point meet the limits that were set at its own values


@dataclass(frozen=True)
class Goal:
    """What is asked of one response or factor: a ramp of desirability, hard limits, or both."""

    name: str
    direction: str  # maximize, minimize, target or none
    low: float  # the ramp
    high: float
    target: float  # NaN if there is none
    capped: bool  # whether going past the ramp's good end gains nothing
    weight: float  # the ramp's exponent
    importance: float
    at_least: float  # infinite where there is no limit
    at_most: float

    @property
    def lines(self) -> list[tuple[float, float]]:
        """Slopes and intercepts. Desirability is the lowest of these lines, raised to `weight`."""
        if self.direction == "maximize":
            top = self.high
            feet = [self.low]
        elif self.direction == "minimize":
            top = self.low
            feet = [self.high]
        else:
            top = self.target
            feet = [self.low, self.high]
        # Each line is 0 at its foot and 1 at the top.
        lines = [(1 / (top - foot), -foot / (top - foot)) for foot in feet if foot != top]
        if self.capped and len(lines) == 1:
            lines.append((0.0, 1.0))
        return lines

    @property
    def limited(self) -> bool:
        """Whether it has a hard limit."""
        return bool(self.limits_text)

    @property
    def limits_text(self) -> str:
        """The hard limits for a message, as in `≥ 5 and ≤ 8`."""
        ends = (("≥", self.at_least), ("≤", self.at_most))
        return " and ".join(f"{sign} {limit:g}" for sign, limit in ends if np.isfinite(limit))


@dataclass(frozen=True)
class Goals:
    """All the goals of a study. Methods take `values`, whose last axis has each goal's response or factor."""

    goals: tuple[Goal, ...]
    additive: bool = False  # a weighted sum, as with entropy weights, and not a geometric mean

    @classmethod
    def of(cls, config: Config, dataset: Dataset, region: SearchRegion) -> "Goals":
        """Reads the config's goals. By default, a ramp spans the observed values, and a factor's also the region."""
        observed = {response.name: y for response, y in zip(dataset.responses, dataset.y.T, strict=True)}
        observed |= {factor.name: x for factor, x in zip(dataset.factors, dataset.x.T, strict=True)}
        goals = []
        for name in dict.fromkeys([*config.responses, *config.optimize.goals]):
            spec = config.optimize.goals.get(name, GoalSpec())
            low = np.nanmin(observed[name])
            high = np.nanmax(observed[name])
            if name in config.factors and spec.ramp is None:
                column = list(config.factors).index(name)
                low = min(low, region.low[column])
                high = max(high, region.high[column])
            own_direction = config.responses[name].goal if name in config.responses else "none"
            goal = _goal(name, spec, own_direction, low, high)
            if goal.direction != "none" or goal.limited:
                goals.append(goal)
        if not goals:
            raise InputError(
                "optimize: nothing has a goal. Give a response `goal: maximize` or `goal: minimize`.", key="optimize"
            )
        if config.optimize.combine != "entropy":
            return cls(tuple(goals))
        weighted = [replace(goal, importance=_entropy_weight(goal, observed[goal.name]), weight=1) for goal in goals]
        return cls(tuple(weighted), additive=True)

    @cached_property
    def aims(self) -> list[int]:
        """The goals that ask for more than their limits."""
        return [index for index, goal in enumerate(self.goals) if goal.direction != "none"]

    @cached_property
    def shares(self) -> Floats:
        """Each aim's exponent in D = ∏ dᵢ^(rᵢ/∑r), or its weight in the sum."""
        aims = [self.goals[index] for index in self.aims]
        total = sum(aim.importance for aim in aims) or 1
        return np.array([aim.importance * aim.weight for aim in aims]) / total

    def with_importances(self, importances: Floats) -> "Goals":
        """Gives a copy with another importance for each aim."""
        changed = dict(zip(self.aims, importances, strict=True))
        goals = [replace(goal, importance=changed.get(index, 0)) for index, goal in enumerate(self.goals)]
        return replace(self, goals=tuple(goals))

    def no_worse_than(self, values: Floats) -> "Goals":
        """With hard limits that keep each aim at least as high on its ramp as it is at `values`."""
        goals = list(self.goals)
        for index, height in zip(self.aims, self.attainment(values) - _LEEWAY, strict=True):
            goal = goals[index]
            at_least = goal.at_least
            at_most = goal.at_most
            for slope, intercept in goal.lines:
                if slope > 0:
                    at_least = max(at_least, (height - intercept) / slope)
                elif slope < 0:
                    at_most = min(at_most, (height - intercept) / slope)
            goals[index] = replace(goal, at_least=at_least, at_most=at_most)
        return replace(self, goals=tuple(goals))

    def topped(self, values: Floats) -> "Goals":
        """With open ramps drawn out to the best of `values`. Nothing then ties at 1, and no ranking changes."""
        goals = list(self.goals)
        for index, goal in enumerate(goals):
            if goal.capped or self.additive:
                continue
            finite = values[np.isfinite(values[:, index]), index]
            if goal.direction == "maximize":
                goals[index] = replace(goal, high=float(finite.max(initial=goal.high)))
            elif goal.direction == "minimize":
                goals[index] = replace(goal, low=float(finite.min(initial=goal.low)))
        return replace(self, goals=tuple(goals))

    def attainment(self, values: Floats) -> Floats:
        """How far up its ramp each aim is; below 0 before the ramp starts."""
        heights = np.empty((*values.shape[:-1], len(self.aims)))
        for column, index in enumerate(self.aims):
            on_lines = [slope * values[..., index] + intercept for slope, intercept in self.goals[index].lines]
            heights[..., column] = np.min(on_lines, axis=0)
        return heights

    def merit(self, attainment: Floats) -> Floats:
        """What a search raises: log D, or the weighted sum."""
        if self.additive:
            return attainment @ self.shares
        below_floor = np.minimum(attainment / _FLOOR - 1, 0)
        return (np.log(np.maximum(attainment, _FLOOR)) + below_floor) @ self.shares

    def merit_slopes(self, attainment: Floats) -> Floats:
        """Gives the derivative of the merit by each aim's attainment."""
        if self.additive:
            return self.shares
        return self.shares / np.maximum(attainment, _FLOOR)

    def desirability(self, values: Floats) -> Floats:
        """Gives the overall desirability D, or the weighted sum."""
        attainment = self.attainment(values)
        if self.additive:
            return attainment @ self.shares
        return np.prod(np.maximum(attainment, 0) ** self.shares, axis=-1)

    @cached_property
    def limit_lines(self) -> tuple[Floats, Floats]:
        """values @ slopes + intercepts is how far inside each hard limit a point is, in ramps."""
        unit = np.eye(len(self.goals))
        slopes = []
        intercepts = []
        for index, goal in enumerate(self.goals):
            ramp = goal.high - goal.low
            for sign, limit in ((1, goal.at_least), (-1, goal.at_most)):
                if np.isfinite(limit):
                    slopes.append(sign * unit[index] / ramp)
                    intercepts.append(-sign * limit / ramp)
        return np.array(slopes).reshape(-1, len(self.goals)).T, np.array(intercepts)

    def violation(self, values: Floats) -> Floats:
        """Measures how far the hard limits are missed, in ramps; 0 where all are met."""
        slopes, intercepts = self.limit_lines
        return np.linalg.norm(np.minimum(values @ slopes + intercepts + _LIMIT_TOLERANCE, 0), axis=-1)

    def loss(self, values: Floats) -> Floats:
        """Lower is better, and any point that meets the hard limits beats any that does not."""
        violation = self.violation(values)
        within_limits = np.minimum(-self.merit(self.attainment(values)), UNMET / 2)
        return np.where(violation > 0, UNMET * (1 + violation), within_limits)


def rank_within_limits(losses: Floats) -> Ints:
    """Gives the indices of the points that meet the hard limits, best first."""
    return np.argsort(losses, kind="stable")[: (losses < UNMET).sum()]


def _goal(name: str, spec: GoalSpec, own_direction: str, low: float, high: float) -> Goal:
    """Settles a goal's direction, ramp and limits. `low` and `high` are the ends of what was observed."""
    direction = spec.goal or own_direction
    if spec.target is not None:
        direction = "target"
    low, high = _ramp(spec, low, high)
    at_least = -np.inf if spec.at_least is None else spec.at_least
    at_most = np.inf if spec.at_most is None else spec.at_most
    if direction == "range":
        direction = "none"
        if spec.at_least is None and spec.at_most is None:
            at_least = low
            at_most = high
    return Goal(
        name=name,
        direction=direction,
        low=float(low),
        high=float(high),
        target=np.nan if spec.target is None else spec.target,
        capped=spec.ramp is not None,
        weight=spec.weight,
        importance=spec.importance,
        at_least=at_least,
        at_most=at_most,
    )


def _ramp(spec: GoalSpec, low: float, high: float) -> tuple[float, float]:
    """Gives the spec's own ramp, or else the observed range, widened where it is empty or misses the target."""
    if isinstance(spec.ramp, tuple):
        return spec.ramp
    span = (high - low) or abs(high) or 1.0
    if low == high:
        low -= span
        high += span
    if spec.target is not None:
        if low >= spec.target:
            low = spec.target - span
        if high <= spec.target:
            high = spec.target + span
    return low, high


def _entropy_weight(goal: Goal, observed: Floats) -> float:
    """Weighs a goal by 1 + ∑ p·ln p / ln n, where p is each row's share of the gains over the worst row."""
    if goal.direction == "none":
        return 0
    observed = observed[~np.isnan(observed)]
    merit = {"maximize": observed, "minimize": -observed, "target": -np.abs(observed - goal.target)}[goal.direction]
    if not np.ptp(merit):
        return 0.0
    gains = merit - merit.min()
    shares = gains / gains.sum()
    positive = shares[shares > 0]
    return 1 + float(positive @ np.log(positive)) / np.log(len(shares))
