"""Where the best conditions are sought: a polytope of numeric settings for each combination of levels."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from extractml.arrays import Bools, Floats, Ints
from extractml.config.study import Config
from extractml.errors import InputError, listing
from extractml.experiment.constraints import LinearConstraint
from extractml.experiment.data import Factor
from extractml.experiment.design_structure import blend_columns
from extractml.experiment.explored_region import ExploredRegion, as_typed
from extractml.experiment.factor_scale import LINEAR
from extractml.experiment.hull import Hull, spans
from extractml.experiment.level_designs import LevelDesign
from extractml.experiment.steps import steps_of
from extractml.optimization.box import box_ends, box_of, physical_limits
from extractml.optimization.held import held_values
from extractml.optimization.polytope import Polytope
from extractml.search.spread import spread_points

_STRETCH = 1.5  # of half a sample, so that a third of its values fall on the box's faces


@dataclass(frozen=True)
class SearchRegion:
    """The conditions that may be recommended. Its points are in actual units; a `Polytope`'s are scaled."""

    factors: tuple[Factor, ...]
    low: Floats  # over all levels; of a categorical factor, its first level
    high: Floats
    steps: Floats  # 0 where any value can be set
    limits: Floats  # (2, factors): what is physically possible
    runs: Floats  # the table's rows
    explored: ExploredRegion  # with the scales on which the search works
    constraints: tuple[LinearConstraint, ...]
    by_level: bool  # whether each level keeps to its own ranges
    _polytopes: dict[bytes, Polytope | None] = field(default_factory=dict, init=False)

    @classmethod
    def of(
        cls, config: Config, factors: tuple[Factor, ...], x: Floats, kind: str, by_level: bool = False
    ) -> "SearchRegion":
        """Builds the region for a study's rows.

        Args:
            config: Gives the bounds, fixed values, steps, limits and constraints.
            factors: The study's factors.
            x: Its rows, in actual units.
            kind: `explored`, `factorial` or `range`, as in the config.
            by_level: Whether levels keep to their own ranges in the last two kinds, as they do in the first.

        Raises:
            InputError: If it holds no point, or every factor is a covariate.
        """
        if all(factor.covariate for factor in factors):
            raise InputError(
                f"There are no conditions to choose: every factor ({listing(config.factors)}) is a covariate, which "
                "is measured and not set. Use `predict`, or remove `role: covariate` from a factor that you can set.",
                key="factors",
            )
        held = held_values(config.optimize, factors, x)
        limits = physical_limits(config, factors, x)
        low, high = box_ends(config, factors, box_of(config, factors, x, kind), held, limits)
        steps = steps_of(config.factors)
        steps[list(held)] = 0

        rules = [*config.optimize.constraints, *(config.design.constraints if config.design else ())]
        constraints = tuple(LinearConstraint.of(rule, list(config.factors)) for rule in rules)
        if config.is_adaptive and config.components and not len(blend_columns(factors, x)):
            # So few rows do not yet show that they are blends.
            in_blend = np.isin(list(config.factors), config.components)
            constraints += (LinearConstraint.equality(in_blend.astype(float), config.mixture_total),)
        # Where the user asks for more than the rows cover, the hull can only hold the other factors.
        free = np.flatnonzero((low < x.min(axis=0)) | (high > x.max(axis=0)) | (kind != "explored"))
        constrained = np.flatnonzero(sum(np.abs(constraint.weights) for constraint in constraints))
        explored = ExploredRegion.of(as_typed(factors, constrained), x, without=free)
        region = cls(factors, low, high, steps, limits, x, explored, constraints, by_level or kind == "explored")
        if region.by_level and not len(region._open_levels):
            # The user asks for what no level was run at. That is allowed, and is flagged as outside.
            region = replace(region, by_level=False)
        if not len(region._open_levels):
            raise InputError(
                "optimize: no settings meet `fixed`, `bounds`, `constraints` and the factors' limits in the region. "
                "Loosen one of them or, to go beyond the runs, set `region: range`.",
                key="optimize",
            )
        return region

    @cached_property
    def span(self) -> Floats:
        """The table's range of each factor, in actual units."""
        return spans(self.runs)

    @cached_property
    def categorical(self) -> Bools:
        return np.array([factor.categorical for factor in self.factors])

    @cached_property
    def movable(self) -> Bools:
        """Which factors are numeric and not held."""
        return ~self.categorical & (self.high > self.low)

    @cached_property
    def tied(self) -> Bools:
        """Which factors take part in a blend or another equality."""
        return np.abs(self.polytope_around(self._open_levels[0]).planes).sum(axis=0) > 0

    def scaled(self, x: Floats) -> Floats:
        """Puts points on the scales on which the search works."""
        return self.explored.scaled(x)

    def actual(self, scaled: Floats) -> Floats:
        """The reverse of `scaled`."""
        return self.explored.actual(scaled)

    def polytope_at(self, point: Floats) -> Polytope | None:
        """Finds the numeric settings that are allowed at a point's levels; None if there are none."""
        key = point[self.explored.designs.deciding].tobytes() if self.by_level else b""
        if key not in self._polytopes:
            self._polytopes[key] = self._polytope(point)
        return self._polytopes[key]

    def polytope_around(self, point: Floats) -> Polytope:
        """Finds the polytope of a point that is known to be at allowed levels."""
        polytope = self.polytope_at(point)
        assert polytope is not None
        return polytope

    def holds(self, x: Floats) -> Bools:
        """Tells which points lie in the region."""
        inside = np.zeros(len(x), bool)
        for polytope, rows in self._by_polytope(x):
            inside[rows] = polytope.holds(self.scaled(x[rows]))
        return inside

    def was_explored(self, x: Floats) -> Bools:
        """Tells which points lie in the region that the rows explored, whatever the user asked for."""
        explored = self.explored
        if len(explored.without):
            explored = replace(explored, without=explored.without[:0])
        return explored.holds(x)

    def onto_planes(self, x: Floats, moving: Bools) -> Floats:
        """Makes the smallest change of the `moving` factors that meets every equality."""
        x = x.copy()
        for polytope, rows in self._by_polytope(x):
            if len(polytope.planes):
                moved = self.actual(polytope.onto_planes(self.scaled(x[rows]), moving))
                x[rows] = np.where(moving, moved, x[rows])
        return x

    def place(self, unit: Floats) -> Floats:
        """Maps the unit cube onto the region. A point that falls outside is drawn in towards the centre."""
        levels = np.minimum(np.floor(self.low + unit * (self.high - self.low + 1)), self.high)
        x = np.where(self.categorical, levels, self.low)
        for rows in self.explored.same_levels(x):
            if self.polytope_at(x[rows[0]]) is None:
                x[np.ix_(rows, self.explored.designs.deciding)] = self._nearest_open_levels(x[rows[0]])
        for polytope, rows in self._by_polytope(x):
            in_box = np.where(self.categorical, x[rows], polytope.low + unit[rows] * (polytope.high - polytope.low))
            x[rows] = self.actual(polytope.drawn_in(in_box)).clip(self.low, self.high)
        return x

    def sample(self, count: int, rng: np.random.Generator) -> Floats:
        """Points all over the region, with plenty on its faces, edges and corners, where optima tend to lie."""
        unit = spread_points(count, len(self.low), rng)
        unit[::2] = np.where(self.categorical, unit[::2], (unit[::2] - 0.5) * _STRETCH + 0.5).clip(0, 1)
        settings = np.unique(self.runs, axis=0)
        tried = settings[rng.permutation(len(settings))[:count]]
        return self.place(np.vstack([unit, self.unit(tried)]))

    def unit(self, x: Floats) -> Floats:
        """The reverse of `place`."""
        unit = (x - self.low + 0.5) / (self.high - self.low + 1)
        for polytope, rows in self._by_polytope(x):
            width = np.where(polytope.movable, polytope.high - polytope.low, 1)
            unit[rows] = np.where(self.categorical, unit[rows], (self.scaled(x[rows]) - polytope.low) / width)
        return unit.clip(0, 1)

    def at_other_levels(self, point: Floats) -> Floats:
        """Gives a point at each level of each categorical factor, moved into that level's region where need be."""
        changed = []
        for column in np.flatnonzero(self.categorical):
            for level in np.arange(self.low[column], self.high[column] + 1):
                changed.append(np.where(np.arange(len(point)) == column, level, point))
        x = np.array(changed)
        return np.where(self.holds(x)[:, None], x, self.place(self.unit(x)))

    def written(self, point: Floats) -> list[str]:
        """Writes each factor's value for a message. A stepped or fixed value is written in full."""
        texts = []
        for column, (factor, value) in enumerate(zip(self.factors, point, strict=True)):
            span = 10 * self.size_at(column, value)  # nobody sets a factor to a thousandth of its range
            if self.steps[column] or not self.movable[column]:
                span *= 1e-7
            text = factor.written(value, span)
            if factor.only_coded:
                text += " (coded)"
            texts.append(text)
        return texts

    def size_at(self, column: int, value: float) -> float:
        """Gives the size by which a value is rounded: the factor's range or, where that spans decades, the value."""
        if self.factors[column].scale == LINEAR:
            return self.span[column]
        return min(self.span[column], value)

    def tidy(self, x: Floats) -> Floats:
        """Removes such traces of arithmetic as 1e-17 for 0, and 59.99999999999999 for 60."""
        digits = 10.0 ** (10 - np.floor(np.log10(self.span)))
        # On a scale that spans decades, a trace at the high end is a real difference at the low end.
        curved = np.array([factor.scale != LINEAR for factor in self.factors])
        digits[curved] = 10.0 ** (10 - np.floor(np.log10(self.runs.min(axis=0)[curved])))
        return np.rint(x * digits) / digits + 0.0

    def distances(self, x: Floats, point: Floats) -> Floats:
        """The largest difference in any factor, as a share of its range; another level is a whole range away."""
        apart = np.abs(self.scaled(x) - self.scaled(point[None])) / self.explored.span
        return np.where(self.categorical, x != point, apart).max(axis=1)

    def _by_polytope(self, x: Floats) -> Iterator[tuple[Polytope, Ints]]:
        """Yields each polytope with the positions of its points. Those at levels that have none are left out."""
        for rows in self.explored.same_levels(x):
            polytope = self.polytope_at(x[rows[0]])
            if polytope is not None:
                yield polytope, rows

    @cached_property
    def _open_levels(self) -> Floats:
        """A row for each combination of levels that was run, or is fixed, and has room for a point."""
        x = self.runs.clip(self.low, self.high)
        firsts = x[[rows[0] for rows in self.explored.same_levels(x)]]
        return firsts[[self.polytope_at(point) is not None for point in firsts]]

    def _nearest_open_levels(self, point: Floats) -> Floats:
        """Gives the deciding factors' levels in the open combination that differs from a point's in the fewest."""
        deciding = self.explored.designs.deciding
        combinations = self._open_levels[:, deciding]
        return combinations[(combinations != point[deciding]).sum(axis=1).argmin()]

    def _polytope(self, point: Floats) -> Polytope | None:
        design: LevelDesign | None = self.explored.designs.shared
        if self.by_level:
            design = self.explored.designs.at(point)
        if design is None:
            return None
        low = np.maximum(self.low, design.low)
        high = np.minimum(self.high, design.high)
        if (low > high).any():
            return None
        hull = self.explored.hull(design)
        sides, planes = _sides_and_planes(hull, self.constraints, self.explored.span)
        scaled_low, scaled_high = self.scaled(np.array([low, high]))
        polytope = Polytope(
            low=scaled_low,
            high=scaled_high,
            span=self.explored.span,
            movable=~self.categorical & (high > low),
            normals=sides[:, :-1],
            offsets=sides[:, -1],
            planes=planes[:, :-1],
            levels=planes[:, -1],
            hull_faces=len(hull.normals),
            mean_setting=self.scaled(self.runs[design.rows]).mean(axis=0),
        )
        if polytope.centre is None:
            return None
        return polytope


def _sides_and_planes(hull: Hull, constraints: tuple[LinearConstraint, ...], span: Floats) -> tuple[Floats, Floats]:
    """Stacks the inequalities (≤) and the equalities. Each has its weights and then its bound, scaled to spans."""
    sides = [np.column_stack([hull.normals, hull.offsets])]
    planes = [np.column_stack([hull.planes, hull.levels])]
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
