"""Where the best conditions are sought: a convex polytope of numeric settings, at any levels of the other factors."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from extractml.arrays import Bools, Floats
from extractml.config.optimize import OptimizeSpec
from extractml.config.study import Config
from extractml.errors import InputError, nearest
from extractml.experiment.constraints import LinearConstraint
from extractml.experiment.data import Factor
from extractml.experiment.design_structure import blend_columns, coding
from extractml.experiment.explored_region import TOLERANCE, ExploredRegion, overshoot, spans
from extractml.experiment.steps import steps_of
from extractml.search.spread import spread_points

_WELL_INSIDE = 0.05  # in spans from every face
_STRETCH = 1.5  # of half a sample, so that a third of its values fall on the box's faces


@dataclass(frozen=True)
class SearchRegion:
    """low ≤ x ≤ high, normals·x ≤ offsets and planes·x = levels, in actual units."""

    factors: tuple[Factor, ...]
    low: Floats  # of a categorical factor: its first level
    high: Floats
    span: Floats  # the table's range, which is the unit of distance
    normals: Floats
    offsets: Floats
    planes: Floats
    levels: Floats
    steps: Floats  # 0 where any value can be set
    limits: Floats  # (2, factors): what is physically possible
    runs: Floats  # the table's rows
    hull_faces: int  # the first so many `normals` come from the rows, and the rest from the user

    @classmethod
    def of(cls, config: Config, factors: tuple[Factor, ...], x: Floats, kind: str) -> "SearchRegion":
        """Builds the region for the rows `x`. `kind` is `explored`, `factorial` or `range`, as in the config."""
        names = list(config.factors)
        span = spans(x)
        fixed = _fixed_values(config.optimize, dict(zip(names, factors, strict=True)))
        limits = _physical_limits(config, factors, x)

        low, high = _box(factors, x, kind)
        for name, bounds in config.optimize.bounds.items():
            low[names.index(name)], high[names.index(name)] = bounds
        for name, value in fixed.items():
            low[names.index(name)] = high[names.index(name)] = value
        low = np.maximum(low, limits[0])
        high = np.minimum(high, limits[1])
        if (low > high).any():
            raise InputError(
                f"optimize: {names[int(np.argmax(low > high))]} would have to lie past its limits.", key="optimize"
            )

        # Where the user asks for more than the rows cover, the hull can only hold the other factors.
        free = np.flatnonzero((low < x.min(axis=0)) | (high > x.max(axis=0)) | (kind != "explored"))
        explored = ExploredRegion.of(factors, x, without=free)
        constraints = [LinearConstraint.of(rule, names) for rule in config.optimize.constraints]
        sides, planes = _sides_and_planes(explored, constraints, span)
        steps = steps_of(config.factors)
        steps[[names.index(name) for name in fixed]] = 0
        return cls(
            factors=factors,
            low=low,
            high=high,
            span=span,
            normals=sides[:, :-1],
            offsets=sides[:, -1],
            planes=planes[:, :-1],
            levels=planes[:, -1],
            steps=steps,
            limits=limits,
            runs=x,
            hull_faces=len(explored.normals),
        )

    @cached_property
    def categorical(self) -> Bools:
        return np.array([factor.categorical for factor in self.factors])

    @cached_property
    def movable(self) -> Bools:
        """Which factors are numeric and not fixed."""
        return ~self.categorical & (self.high > self.low)

    def holds(self, x: Floats) -> Bools:
        """Tells which points lie in the region."""
        boxed = ((x >= self.low - TOLERANCE * self.span) & (x <= self.high + TOLERANCE * self.span)).all(axis=1)
        flat = (np.abs(x @ self.planes.T - self.levels) <= TOLERANCE).all(axis=1)
        return boxed & flat & (overshoot(x, self.normals, self.offsets) <= TOLERANCE)

    def directions(self, moving: Bools) -> Floats:
        """An orthonormal basis, in spans, of the moves of these factors that keep every equality."""
        _, singular, axes = np.linalg.svd((self.planes * self.span)[:, moving])
        return axes[(singular > 1e-9).sum() :] @ np.diag(self.span)[moving]

    def onto_planes(self, x: Floats, moving: Bools) -> Floats:
        """Makes the smallest change of the `moving` factors that meets every equality."""
        if not len(self.planes):
            return x
        correction = np.linalg.pinv(self.planes * self.span * moving, rcond=1e-9).T * self.span
        return x - (x @ self.planes.T - self.levels) @ correction

    @cached_property
    def faces(self) -> tuple[Floats, Floats]:
        """All the inequalities, the box's too."""
        box = np.diag(1 / self.span)[self.movable]
        return np.vstack([self.normals, box, -box]), np.concatenate([self.offsets, box @ self.high, -box @ self.low])

    @cached_property
    def centre(self) -> Floats:
        """A point well inside."""
        middle = np.where(self.movable, self.runs.mean(axis=0), self.low)
        middle = self.onto_planes(middle[None], self.movable)
        if self.holds(middle)[0] and overshoot(middle, *self.faces)[0] < -_WELL_INSIDE:
            return middle[0]
        return self._centre_of_largest_ball()

    def _centre_of_largest_ball(self) -> Floats:
        """Finds the Chebyshev centre. The unknowns are the point, in spans from `low`, and then the radius."""
        from scipy.optimize import linprog

        normals, offsets = self.faces
        reach = np.linalg.norm(normals @ self.directions(self.movable).T, axis=1)
        widths = (self.high - self.low) * self.movable / self.span
        ball = linprog(
            c=np.append(np.zeros(len(widths)), -1),
            A_ub=np.column_stack([normals * self.span, reach]),
            b_ub=offsets - normals @ self.low + TOLERANCE / 10,
            A_eq=np.column_stack([self.planes * self.span, np.zeros(len(self.planes))]),
            b_eq=self.levels - self.planes @ self.low,
            bounds=[*((0, width) for width in widths), (0, 1)],
        )
        if not ball.success:
            raise InputError(
                "optimize: no settings meet `fixed`, `bounds`, `constraints` and the factors' limits in the region. "
                "Loosen one of them or, to go beyond the runs, set `region: range`.",
                key="optimize",
            )
        return self.low + ball.x[:-1] * self.span

    def place(self, unit: Floats) -> Floats:
        """Maps the unit cube onto the region. A point that falls outside is drawn in towards the centre."""
        x: Floats = self.low + unit * (self.high - self.low + self.categorical)
        x = np.where(self.categorical, np.minimum(np.floor(x), self.high), x)
        x = self.onto_planes(x, self.movable)
        normals, offsets = self.faces
        room = np.maximum(offsets - normals @ self.centre, TOLERANCE / 10)
        moves = np.where(self.movable, x - self.centre, 0)
        stretch = np.maximum(overshoot(moves, normals / room[:, None], np.zeros(len(room))), 1)
        return np.where(self.movable, self.centre + moves / stretch[:, None], x).clip(self.low, self.high)

    def sample(self, count: int, rng: np.random.Generator) -> Floats:
        """Points all over the region, with plenty on its faces, edges and corners, where optima tend to lie."""
        unit = spread_points(count, len(self.low), rng)
        unit[::2] = np.where(self.categorical, unit[::2], (unit[::2] - 0.5) * _STRETCH + 0.5).clip(0, 1)
        settings = np.unique(self.runs, axis=0)
        tried = settings[rng.permutation(len(settings))[:count]]
        return self.place(np.vstack([unit, self.unit(tried)]))

    def unit(self, x: Floats) -> Floats:
        """The reverse of `place`."""
        width = np.where(self.high > self.low, self.high - self.low + self.categorical, 1)
        return ((x - self.low + self.categorical / 2) / width).clip(0, 1)

    def written(self, point: Floats) -> list[str]:
        """Writes each factor's value for a message. A stepped or fixed value is written in full."""
        scales = np.where((self.steps > 0) | ~self.movable, self.span * 1e-6, self.span)
        return [factor.written(value, scale) for factor, value, scale in zip(self.factors, point, scales, strict=True)]

    def tidy(self, x: Floats) -> Floats:
        """Removes such traces of arithmetic as 1e-17 for 0, and 59.99999999999999 for 60."""
        digits = 10.0 ** (10 - np.floor(np.log10(self.span)))
        return np.rint(x * digits) / digits + 0.0

    def distances(self, x: Floats, point: Floats) -> Floats:
        """The largest difference in any factor, in spans; another level is a whole span away."""
        return np.where(self.categorical, x != point, np.abs(x - point) / self.span).max(axis=1)


def _box(factors: tuple[Factor, ...], x: Floats, kind: str) -> tuple[Floats, Floats]:
    """Gives each factor's low and high in a kind of region, before the user's bounds."""
    low = x.min(axis=0)
    high = x.max(axis=0)
    if kind == "explored":
        return low, high
    box_low, box_high = coding(factors, x)
    if kind == "range":
        box_low = np.minimum(low, box_low)
        box_high = np.maximum(high, box_high)
    categorical = [factor.categorical for factor in factors]
    return np.where(categorical, low, box_low), np.where(categorical, high, box_high)


def _physical_limits(config: Config, factors: tuple[Factor, ...], x: Floats) -> Floats:
    """Gives the factors' `limits` as (2, factors). No component of a blend can be negative."""
    limits = np.array([factor.limits or (-np.inf, np.inf) for factor in config.factors.values()], float).T
    blend = blend_columns(factors, x)
    limits[0, blend] = limits[0, blend].clip(0)
    return limits


def _sides_and_planes(
    explored: ExploredRegion, constraints: list[LinearConstraint], span: Floats
) -> tuple[Floats, Floats]:
    """Stacks the inequalities (≤) and the equalities. Each has its weights and then its bound, scaled to spans."""
    sides = [np.column_stack([explored.normals, explored.offsets])]
    planes = [np.column_stack([explored.planes, explored.levels])]
    for constraint in constraints:
        size = np.linalg.norm(constraint.weights * span)
        if constraint.is_equality:
            planes.append(np.append(constraint.weights, constraint.lowest) / size)
            continue
        if np.isfinite(constraint.lowest):
            sides.append(-np.append(constraint.weights, constraint.lowest) / size)
        if np.isfinite(constraint.highest):
            sides.append(np.append(constraint.weights, constraint.highest) / size)
    return np.vstack(sides), np.vstack(planes)


def _fixed_values(spec: OptimizeSpec, factors: dict[str, Factor]) -> dict[str, float]:
    """Gives the value of each fixed factor, and refuses one outside its bounds."""
    fixed = {name: _fixed_value(factors[name], value) for name, value in spec.fixed.items()}
    for name, (low, high) in spec.bounds.items():
        if name in fixed and not low <= fixed[name] <= high:
            raise InputError(
                f"optimize.fixed.{name}: {fixed[name]:g} lies outside its `bounds`. Change one of them.",
                key=f"optimize.fixed.{name}",
            )
    return fixed


def _fixed_value(factor: Factor, value: float | str) -> float:
    """Gives a numeric factor's value, or the index of a categorical one's level."""
    if not factor.categorical:
        return float(value)
    level = value if isinstance(value, str) else _level_spelled(value, factor.levels)
    if level not in factor.levels:
        raise InputError(
            f"optimize.fixed.{factor.name}: there is no level '{level}'. {nearest(level, factor.levels)}",
            key=f"optimize.fixed.{factor.name}",
        )
    return factor.levels.index(level)


def _level_spelled(number: float, levels: tuple[str, ...]) -> str:
    """Finds the level, such as 0.50, that YAML has made a number of."""
    for level in levels:
        if level.replace(".", "", 1).isdigit() and float(level) == number:
            return level
    return f"{number:g}"
