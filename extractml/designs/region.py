"""The settings that the ranges and the linear constraints allow: candidates for runs, and an even sample."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from extractml.arrays import Bools, Floats
from extractml.config.design import DesignSpec
from extractml.designs.space import DesignSpace
from extractml.errors import InputError
from extractml.experiment.constraints import LinearConstraint

_MOST_CANDIDATES = 7000
_MOST_GRID_POINTS = 3 * _MOST_CANDIDATES  # a larger grid is sampled
_FEW_CANDIDATES = 100  # with fewer, a small region has slipped through the grid
_MOST_FACES = 300
_MOST_SIDES_MEETING = 3  # of the inequalities, at one candidate
_WALK_STEPS_PER_FACTOR = 25  # for a walk to forget where it began
_INWARD_SHARES = (0.001, 0.003, 0.01, 0.03, 0.1, 0.2, 0.4, 0.7)  # of the way to the centre


@dataclass(frozen=True)
class FeasibleRegion:
    """lowest <= weights @ x <= highest, within the factors' ranges."""

    space: DesignSpace
    weights: Floats  # (constraints, factors)
    lowest: Floats
    highest: Floats

    @classmethod
    def of(cls, space: DesignSpace, spec: DesignSpec) -> "FeasibleRegion":
        """Collects the design's constraints, and a mixture's total."""
        names = [factor.name for factor in space.factors]
        constraints = [LinearConstraint.of(rule, names) for rule in spec.constraints]
        if space.blend.size:
            in_blend = np.isin(np.arange(len(names)), space.blend)
            constraints.append(LinearConstraint.equality(in_blend.astype(float), space.total))
        return cls(
            space,
            weights=np.reshape([constraint.weights for constraint in constraints], (-1, len(names))),
            lowest=np.array([constraint.lowest for constraint in constraints]),
            highest=np.array([constraint.highest for constraint in constraints]),
        )

    @property
    def constrained(self) -> bool:
        return len(self.weights) > 0

    @property
    def equalities(self) -> Bools:
        return self.lowest == self.highest

    def allows(self, x: Floats) -> Bools:
        """Tells which points lie within the ranges and meet every constraint."""
        space = self.space
        sums = x @ self.weights.T
        # An equality cannot always be met exactly by settings with few digits.
        slack = np.abs(self.weights) @ space.grid * 1e-6
        slack += self.equalities * (np.abs(self.weights) @ (space.grid * (space.steps == 0))) / 2
        inside = (x >= space.low - 1e-6 * space.grid) & (x <= space.high + 1e-6 * space.grid)
        return np.all(np.hstack([inside, sums >= self.lowest - slack, sums <= self.highest + slack]), axis=1)

    def settle(self, x: Floats, centre: Floats) -> Floats:
        """Settings that can be made and are allowed: where rounding crosses a boundary, a little further in."""
        settled = self.space.snap(x)
        for share in _INWARD_SHARES:
            out = ~self.allows(settled)
            inward = centre - x[out]
            inward[:, self.space.categorical] = 0
            settled[out] = self.space.snap(x[out] + share * inward)
        return _refuse_none(settled[self.allows(settled)])

    def candidates(self, levels: list[Floats], generator: np.random.Generator) -> Floats:
        """The allowed points of a grid, and the points where its lines meet the constraints."""
        if math.prod(map(len, levels)) <= _MOST_GRID_POINTS:
            grid = np.array(list(product(*levels)))
        else:
            grid = np.column_stack([generator.choice(values, _MOST_GRID_POINTS) for values in levels])
        if self.constrained:
            points = _refuse_none(np.vstack([grid[self.allows(grid)], *self._boundary(grid, generator)]))
            points = self._outermost(points, generator)
            centre = points.mean(axis=0)
            if len(points) < _FEW_CANDIDATES:
                first, second = np.triu_indices(len(points), 1)
                halfway = np.vstack([points[first] + points[second], points + centre, 2 * centre]) / 2
                halfway[:, self.space.categorical] = halfway[:, self.space.categorical].round()
                points = np.vstack([points, halfway])
            grid = self.settle(points, centre)
        return self._outermost(grid, generator)

    def _faces(self) -> Iterator[list[tuple[np.intp, float]]]:
        """Yields each set of constraints that can hold exactly at once, as (constraint, bound) pairs."""
        always = [(index, self.lowest[index]) for index in np.flatnonzero(self.equalities)]
        sides = []
        for index in np.flatnonzero(~self.equalities):
            for bound in (self.lowest[index], self.highest[index]):
                if np.isfinite(bound):
                    sides.append((index, bound))
        for size in range(_MOST_SIDES_MEETING + 1):
            for chosen in combinations(sides, size):
                if always or chosen:
                    yield [*always, *chosen]

    def _boundary(self, grid: Floats, generator: np.random.Generator) -> list[Floats]:
        """Moves the grid onto each face, by solving its equations for as many factors."""
        systems = []
        for face in self._faces():
            weights = self.weights[[index for index, _ in face]]
            bounds = np.array([bound for _, bound in face])
            involved = np.flatnonzero(weights.any(axis=0))
            for free in map(list, combinations(involved, len(face))):
                if np.linalg.matrix_rank(weights[:, free]) == len(face):
                    systems.append((weights, bounds, free))
            if len(systems) > 10 * _MOST_FACES:
                break
        found = []
        for index in generator.permutation(len(systems))[:_MOST_FACES]:
            weights, bounds, free = systems[index]
            points = grid.copy()
            points[:, free] += np.linalg.solve(weights[:, free], (bounds - grid @ weights.T).T).T
            found.append(generator.permutation(points[self.allows(points)])[:_MOST_CANDIDATES])
        return found

    def _outermost(self, points: Floats, generator: np.random.Generator) -> Floats:
        """The distinct points. Of too many, half are those most at their bounds, which an optimal design needs."""
        _, distinct = np.unique(self.space.coded(points).round(8), axis=0, return_index=True)
        points = generator.permutation(points[distinct])
        factors_at_bounds = np.isclose(np.abs(self.space.coded(points)), 1).sum(axis=1)
        order = np.argsort(-factors_at_bounds, kind="stable")
        half = _MOST_CANDIDATES // 2
        return points[np.r_[order[:half], np.sort(order[half:])[:half]]]

    def sample(self, inner: Floats, count: int, generator: np.random.Generator) -> Floats:
        """Points spread evenly over the region, by hit-and-run walks from a point inside it."""
        space = self.space
        span = np.zeros(len(space.factors))
        span[space.numeric] = (space.high - space.low)[space.numeric]
        fixed = self.weights[self.equalities] * span
        along = np.eye(len(span)) - np.linalg.pinv(fixed) @ fixed  # projects onto the moves that keep each equality
        walls = np.vstack([np.eye(len(span))[space.numeric], self.weights[~self.equalities]])
        lowest = np.r_[space.low[space.numeric], self.lowest[~self.equalities]]
        highest = np.r_[space.high[space.numeric], self.highest[~self.equalities]]
        x = np.tile(inner, (count, 1))
        for _ in range(_WALK_STEPS_PER_FACTOR * len(space.numeric)):
            direction = generator.normal(size=x.shape) @ along * span
            speed = direction @ walls.T
            speed[speed == 0] = 1e-30
            # Each walk jumps to a random point on the chord that its direction cuts through the region.
            position = x @ walls.T
            to_lowest = (lowest - position) / speed
            to_highest = (highest - position) / speed
            back = np.minimum(to_lowest, to_highest).max(axis=1)
            ahead = np.maximum(to_lowest, to_highest).min(axis=1)
            x += direction * (back + np.maximum(ahead - back, 0) * generator.random(count))[:, None]
        for column in space.categorical:
            x[:, column] = generator.permutation(count) % len(space.factors[column].levels)
        # A factor that no constraint ties is spread evenly on its own scale.
        respaced = space.curved & ~self.weights.any(axis=0)
        return np.where(respaced, space.exact(2 * (x - space.low) / (space.high - space.low) - 1), x)


def _refuse_none(points: Floats) -> Floats:
    if not len(points):
        raise InputError(
            "design.constraints: no setting meets them all within the factors' ranges and steps. Loosen one of them.",
            key="design.constraints",
        )
    return points
