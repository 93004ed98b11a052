"""The region that a study has explored. It follows the design, and is measured on the factors' own scales."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from extractml.arrays import Bools, Floats, Ints
from extractml.experiment.data import Factor, numeric_columns, scales_of, settings_of
from extractml.experiment.design_structure import blend_columns
from extractml.experiment.factor_scale import LINEAR, RECIPROCAL, settings_from_scales, settings_on_scales
from extractml.experiment.hull import TOLERANCE, Hull, spans
from extractml.experiment.level_designs import LevelDesign, LevelDesigns

_FAR = 1.0  # in ranges: how far outside a point counts that has no distance, as at levels that were never run together


@dataclass(frozen=True)
class ExploredRegion:
    """For each combination of levels, the box of a factorial or array, or else the convex hull of the settings.

    A covariate has only its range.
    """

    designs: LevelDesigns  # in actual units
    without: Ints  # the factors that no hull holds
    blend: Ints
    _hulls: dict[tuple[bytes, bool], Hull] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, factors: tuple[Factor, ...], x: Floats, without: Ints | None = None) -> "ExploredRegion":
        """Finds the region of the rows `x`. The factors `without` are in no hull, apart from their share in a blend."""
        if without is None:
            without = np.zeros(0, int)
        blend = blend_columns(factors, x)
        return cls(LevelDesigns(as_typed(factors, blend), x), without, blend)

    @cached_property
    def span(self) -> Floats:
        """Each factor's range on its own scale, which is the unit of distance."""
        return spans(self._scaled)

    def scaled(self, x: Floats) -> Floats:
        """Puts points on the factors' scales, turned so that higher stays higher. NaN where a scale has no value."""
        return settings_on_scales(self._scales, x) * self._signs

    def actual(self, scaled: Floats) -> Floats:
        """The reverse of `scaled`."""
        return settings_from_scales(self._scales, scaled * self._signs)

    def holds(self, x: Floats) -> Bools:
        """Tells which points lie in the region."""
        return self.excess(x) <= TOLERANCE

    def excess(self, x: Floats) -> Floats:
        """Measures how far outside each point is, in ranges; negative inside."""
        numeric = numeric_columns(self.designs.factors)
        scaled = self.scaled(x)
        off_scale = ~np.isfinite(scaled).all(axis=1, keepdims=True)
        scaled = np.where(off_scale, self._scaled[0], scaled)
        excess = np.full(len(x), _FAR)
        for rows in self.same_levels(x):
            design = self.designs.at(x[rows[0]])
            if design is None:
                continue
            low = self.scaled(np.maximum(design.low, self.designs.x.min(axis=0))[None])
            high = self.scaled(np.minimum(design.high, self.designs.x.max(axis=0))[None])
            past_ends = np.maximum(low - scaled[rows], scaled[rows] - high) / self.span
            past_box = past_ends[:, numeric].max(axis=1, initial=-1)
            excess[rows] = np.maximum(past_box, self.hull(design).excess(scaled[rows]))
        return np.where(off_scale.ravel(), _FAR, excess)

    def same_levels(self, x: Floats) -> Iterator[Ints]:
        """Yields the positions of the points that share the levels on which the region depends."""
        if not len(x):
            return
        if len(x) == 1 or not len(self.designs.deciding):
            yield np.arange(len(x))
            return
        labels = settings_of(x[:, self.designs.deciding])
        yield from np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])

    def hull(self, design: LevelDesign) -> Hull:
        """Finds the hull of a design, on the factors' own scales. That of a box has no faces."""
        key = (design.rows.tobytes(), design.is_box)
        if key not in self._hulls:
            columns = np.setdiff1d(self.designs.numeric, self.without)
            if design.is_box:
                columns = columns[:0]
            self._hulls[key] = Hull.of(self._scaled[design.rows], columns, self.blend, self.span)
        return self._hulls[key]

    @cached_property
    def _scaled(self) -> Floats:
        return self.scaled(self.designs.x)

    @cached_property
    def _scales(self) -> tuple[str, ...]:
        return scales_of(self.designs.factors)

    @cached_property
    def _signs(self) -> Floats:
        return np.where([scale == RECIPROCAL for scale in self._scales], -1.0, 1.0)


def as_typed(factors: tuple[Factor, ...], columns: Ints) -> tuple[Factor, ...]:
    """Gives some factors the linear scale, on which alone a sum of them is a flat face."""
    changed = list(factors)
    for column in columns:
        changed[column] = replace(factors[column], scale=LINEAR)
    return tuple(changed)
