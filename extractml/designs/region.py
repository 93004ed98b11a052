"""The settings that the ranges and the linear constraints allow: candidates for runs, and an even sample."""

import math
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from extractml.arrays import Bools, Floats
from extractml.config.design import DesignSpec
from extractml.designs.space import DesignSpace
from extractml.errors import InputError

_MOST_CANDIDATES = 7000
_MOST_FACES = 300


@dataclass(frozen=True)
class FeasibleRegion:
    """lowest <= weights @ x <= highest, within the factors' ranges."""

    space: DesignSpace
    weights: Floats  # (constraints, factors)
    lowest: Floats
    highest: Floats

    @classmethod
    def of(cls, space: DesignSpace, spec: DesignSpec) -> "FeasibleRegion":
        rows, bounds = [], []
        for rule in spec.constraints:
            rows.append([rule.terms.get(factor.name, 0.0) for factor in space.factors])
            lowest, highest = (rule.at_least, rule.at_most) if rule.equals is None else (rule.equals, rule.equals)
            bounds.append((-np.inf if lowest is None else lowest, np.inf if highest is None else highest))
        if space.blend.size:
            rows.append([float(column in space.blend) for column in range(len(space.factors))])
            bounds.append((space.total, space.total))
        return cls(space, np.reshape(rows, (-1, len(space.factors))), *np.reshape(bounds, (-1, 2)).T)

    @property
    def constrained(self) -> bool:
        return len(self.weights) > 0

    @property
    def equalities(self) -> Bools:
        return self.lowest == self.highest

    def allows(self, x: Floats) -> Bools:
        space, sums = self.space, x @ self.weights.T
        # An equality cannot always be met exactly by settings with few digits.
        slack = np.abs(self.weights) @ space.grid * 1e-6
        slack += self.equalities * (np.abs(self.weights) @ (space.grid * (space.steps == 0))) / 2
        inside = (x >= space.low - 1e-6 * space.grid) & (x <= space.high + 1e-6 * space.grid)
        return np.all(np.hstack([inside, sums >= self.lowest - slack, sums <= self.highest + slack]), axis=1)

    def settle(self, x: Floats, centre: Floats) -> Floats:
        """Settings that can be made and are allowed: where rounding crosses a boundary, a little further in."""
        settled = self.space.snap(x)
        for share in (0.001, 0.003, 0.01, 0.03, 0.1, 0.2, 0.4, 0.7):
            out = ~self.allows(settled)
            inward = centre - x[out]
            inward[:, self.space.categorical] = 0
            settled[out] = self.space.snap(x[out] + share * inward)
        return _some(settled[self.allows(settled)])

    def candidates(self, levels: list[Floats], generator: np.random.Generator) -> Floats:
        """The allowed points of a grid, and the points where its lines meet the constraints."""
        if math.prod(map(len, levels)) <= 3 * _MOST_CANDIDATES:
            grid = np.array(list(product(*levels)))
        else:
            grid = np.column_stack([generator.choice(values, 3 * _MOST_CANDIDATES) for values in levels])
        if self.constrained:
            points = _some(np.vstack([grid[self.allows(grid)], *self._boundary(grid, generator)]))
            points = self._outermost(points, generator)
            centre = points.mean(axis=0)
            if len(points) < 100:  # a small region slips through the grid
                first, second = np.triu_indices(len(points), 1)
                halfway = np.vstack([points[first] + points[second], points + centre, 2 * centre]) / 2
                halfway[:, self.space.categorical] = halfway[:, self.space.categorical].round()
                points = np.vstack([points, halfway])
            grid = self.settle(points, centre)
        return self._outermost(grid, generator)

    def _boundary(self, grid: Floats, generator: np.random.Generator) -> list[Floats]:
        """For each set of constraints that hold exactly, the grid with as many factors solved from them."""
        always = [(row, self.lowest[row]) for row in np.flatnonzero(self.equalities)]
        sides = [
            (row, bound)
            for row in np.flatnonzero(~self.equalities)
            for bound in (self.lowest[row], self.highest[row])
            if np.isfinite(bound)
        ]
        faces = (face for size in range(4) for chosen in combinations(sides, size) if (face := always + list(chosen)))
        systems = []
        for face in faces:
            weights, bounds = self.weights[[row for row, _ in face]], np.array([bound for _, bound in face])
            for free in map(list, combinations(np.flatnonzero(weights.any(axis=0)), len(face))):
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
        points = generator.permutation(
            points[np.unique(self.space.coded(points).round(8), axis=0, return_index=True)[1]]
        )
        order = np.argsort(-np.isclose(np.abs(self.space.coded(points)), 1).sum(axis=1), kind="stable")
        half = _MOST_CANDIDATES // 2
        return points[np.r_[order[:half], np.sort(order[half:])[:half]]]

    def sample(self, inner: Floats, count: int, generator: np.random.Generator) -> Floats:
        """Points spread evenly over the region, by hit-and-run walks from a point inside it."""
        space = self.space
        span = np.zeros(len(space.factors))
        span[space.numeric] = (space.high - space.low)[space.numeric]
        fixed = self.weights[self.equalities] * span
        along = np.eye(len(span)) - np.linalg.pinv(fixed) @ fixed
        walls = np.vstack([np.eye(len(span))[space.numeric], self.weights[~self.equalities]])
        lowest = np.r_[space.low[space.numeric], self.lowest[~self.equalities]]
        highest = np.r_[space.high[space.numeric], self.highest[~self.equalities]]
        x = np.tile(inner, (count, 1))
        for _ in range(25 * len(space.numeric)):
            direction = generator.normal(size=x.shape) @ along * span
            speed = direction @ walls.T
            speed[speed == 0] = 1e-30
            ends = (lowest - x @ walls.T) / speed, (highest - x @ walls.T) / speed
            back, ahead = np.minimum(*ends).max(axis=1), np.maximum(*ends).min(axis=1)
            x += direction * (back + np.maximum(ahead - back, 0) * generator.random(count))[:, None]
        for column in space.categorical:
            x[:, column] = generator.permutation(count) % len(space.factors[column].levels)
        return x


def _some(points: Floats) -> Floats:
    if not len(points):
        raise InputError(
            "design.constraints: no setting meets them all within the factors' ranges and steps. Loosen one of them."
        )
    return points
