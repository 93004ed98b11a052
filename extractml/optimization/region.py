"""Where the best conditions are sought: a convex polytope of numeric settings, at any levels of the other factors."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from extractml.arrays import Bools, Floats
from extractml.config.study import Config
from extractml.errors import InputError, nearest
from extractml.experiment.data import Factor
from extractml.experiment.design_structure import blend_columns, coding
from extractml.experiment.explored_region import TOLERANCE, ExploredRegion, overshoot, spans
from extractml.search.spread import spread_points


@dataclass(frozen=True)
class SearchRegion:
    """low ≤ x ≤ high, normals·x ≤ offsets and planes·x = levels, in actual units."""

    factors: tuple[Factor, ...]
    low: Floats  # of a categorical factor: its first level
    high: Floats
    span: Floats  # the runs' range, which is the unit of distance
    normals: Floats
    offsets: Floats
    planes: Floats
    levels: Floats
    steps: Floats  # 0 where any value can be set
    limits: Floats  # (2, factors): what is physically possible
    runs: Floats
    hull_faces: int  # the first so many `normals` come from the runs, and the rest from the user

    @classmethod
    def of(cls, config: Config, factors: tuple[Factor, ...], x: Floats, kind: str) -> "SearchRegion":
        spec, names, span = config.optimize, list(config.factors), spans(x)
        low, high = x.min(axis=0), x.max(axis=0)
        numeric = np.array([not factor.categorical for factor in factors])
        if kind != "explored":
            coded = coding(factors, x)
            whole = (np.minimum(low, coded[0]), np.maximum(high, coded[1]))
            low, high = np.where(numeric, coded if kind == "factorial" else whole, (low, high))
        fixed = {name: _fixed_value(factors[names.index(name)], value) for name, value in spec.fixed.items()}
        for name in fixed.keys() & spec.bounds.keys():
            if not spec.bounds[name][0] <= fixed[name] <= spec.bounds[name][1]:
                raise InputError(
                    f"optimize.fixed.{name}: {fixed[name]:g} lies outside its `bounds`. Change one of them."
                )
        for name, ends in (spec.bounds | {name: (value, value) for name, value in fixed.items()}).items():
            low[names.index(name)], high[names.index(name)] = ends
        limits = np.array([factor.limits or (-np.inf, np.inf) for factor in config.factors.values()], float).T
        blend = blend_columns(factors, x)
        limits[0, blend] = limits[0, blend].clip(0)
        low, high = np.maximum(low, limits[0]), np.minimum(high, limits[1])
        if (low > high).any():
            raise InputError(f"optimize: {names[int(np.argmax(low > high))]} would have to lie past its limits.")
        # Where the user asks for more than the runs cover, the hull can only hold the other factors.
        free = np.flatnonzero((low < x.min(axis=0)) | (high > x.max(axis=0)) | (kind != "explored"))
        hull = ExploredRegion.of(factors, x, without=free)
        sides, planes = [np.column_stack([hull.normals, hull.offsets])], [np.column_stack([hull.planes, hull.levels])]
        for constraint in spec.constraints:
            weights = np.array([constraint.terms.get(name, 0.0) for name in names])
            size = np.linalg.norm(weights * span)
            for rows, sign, value in (
                (planes, 1, constraint.equals),
                (sides, -1, constraint.at_least),
                (sides, 1, constraint.at_most),
            ):
                if value is not None:
                    rows.append(sign * np.append(weights, value)[None] / size)
        side, plane = np.vstack(sides), np.vstack(planes)
        steps = np.array([0.0 if name in fixed else factor.step or 0.0 for name, factor in config.factors.items()])
        return cls(
            factors,
            low,
            high,
            span,
            side[:, :-1],
            side[:, -1],
            plane[:, :-1],
            plane[:, -1],
            steps,
            limits,
            x,
            len(hull.normals),
        )

    @cached_property
    def categorical(self) -> Bools:
        return np.array([factor.categorical for factor in self.factors])

    @cached_property
    def movable(self) -> Bools:
        return ~self.categorical & (self.high > self.low)

    def holds(self, x: Floats) -> Bools:
        boxed = ((x >= self.low - TOLERANCE * self.span) & (x <= self.high + TOLERANCE * self.span)).all(axis=1)
        flat = (np.abs(x @ self.planes.T - self.levels) <= TOLERANCE).all(axis=1)
        return boxed & flat & (overshoot(x, self.normals, self.offsets) <= TOLERANCE)

    def directions(self, moving: Bools) -> Floats:
        """An orthonormal basis, in spans, of the moves of these factors that keep every equality."""
        _, singular, axes = np.linalg.svd((self.planes * self.span)[:, moving])
        return axes[(singular > 1e-9).sum() :] @ np.diag(self.span)[moving]

    def onto_planes(self, x: Floats, moving: Bools) -> Floats:
        if not len(self.planes):
            return x
        mend = np.linalg.pinv(self.planes * self.span * moving, rcond=1e-9).T * self.span
        return x - (x @ self.planes.T - self.levels) @ mend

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
        if self.holds(middle)[0] and overshoot(middle, *self.faces)[0] < -0.05:
            return middle[0]
        from scipy.optimize import linprog

        # The centre of the largest ball that fits, in spans from `low`.
        (normals, offsets), count = self.faces, len(self.low)
        reach = np.linalg.norm(normals @ self.directions(self.movable).T, axis=1)
        ball = linprog(
            np.append(np.zeros(count), -1),
            np.column_stack([normals * self.span, reach]),
            offsets - normals @ self.low + TOLERANCE / 10,
            np.column_stack([self.planes * self.span, np.zeros(len(self.planes))]),
            self.levels - self.planes @ self.low,
            [*((0, width) for width in (self.high - self.low) * self.movable / self.span), (0, 1)],
        )
        if not ball.success:
            raise InputError(
                "optimize: no settings meet `fixed`, `bounds`, `constraints` and the factors' limits in the region. "
                "Loosen one of them or, to go beyond the runs, set `region: range`."
            )
        return self.low + ball.x[:-1] * self.span

    def place(self, unit: Floats) -> Floats:
        """Maps the unit cube onto the region. A point that falls outside is drawn in towards the centre."""
        x: Floats = self.low + unit * (self.high - self.low + self.categorical)
        x = self.onto_planes(np.where(self.categorical, np.minimum(np.floor(x), self.high), x), self.movable)
        normals, offsets = self.faces
        room = np.maximum(offsets - normals @ self.centre, TOLERANCE / 10)
        moves = np.where(self.movable, x - self.centre, 0)
        stretch = np.maximum(overshoot(moves, normals / room[:, None], np.zeros(len(room))), 1)
        return np.where(self.movable, self.centre + moves / stretch[:, None], x).clip(self.low, self.high)

    def sample(self, count: int, rng: np.random.Generator) -> Floats:
        """Points all over the region, with plenty on its faces, edges and corners, where optima tend to lie."""
        unit = spread_points(count, len(self.low), rng)
        unit[::2] = np.where(self.categorical, unit[::2], (unit[::2] - 0.5) * 1.5 + 0.5).clip(0, 1)
        runs = np.unique(self.runs, axis=0)
        return self.place(np.vstack([unit, self.unit(runs[rng.permutation(len(runs))[:count]])]))

    def unit(self, x: Floats) -> Floats:
        """The reverse of `place`."""
        width = np.where(self.high > self.low, self.high - self.low + self.categorical, 1)
        return ((x - self.low + self.categorical / 2) / width).clip(0, 1)

    def written(self, point: Floats) -> list[str]:
        """A stepped or fixed value is written in full."""
        spans = np.where((self.steps > 0) | ~self.movable, self.span * 1e-6, self.span)
        return [factor.written(*at) for factor, *at in zip(self.factors, point, spans, strict=True)]

    def tidy(self, x: Floats) -> Floats:
        """Without such traces of arithmetic as 1e-17 for 0, and 59.99999999999999 for 60."""
        digits = 10.0 ** (10 - np.floor(np.log10(self.span)))
        return np.rint(x * digits) / digits + 0.0

    def distances(self, x: Floats, point: Floats) -> Floats:
        """The largest difference in any factor, in spans; another level is a whole span away."""
        return np.where(self.categorical, x != point, np.abs(x - point) / self.span).max(axis=1)


def _fixed_value(factor: Factor, value: float | str) -> float:
    if not factor.categorical:
        return float(value)
    # YAML has made a number of a level such as 0.50.
    spelled = (known for known in factor.levels if known.replace(".", "", 1).isdigit() and float(known) == value)
    level = value if isinstance(value, str) else next(spelled, f"{value:g}")
    if level not in factor.levels:
        raise InputError(f"optimize.fixed.{factor.name}: there is no level '{level}'. {nearest(level, factor.levels)}")
    return factor.levels.index(level)
