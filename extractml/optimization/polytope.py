"""The numeric settings that are allowed at one combination of levels. All points are on the factors' own scales."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from extractml.arrays import Bools, Floats
from extractml.experiment.hull import TOLERANCE, overshoot

_WELL_INSIDE = 0.05  # in spans from every face


@dataclass(frozen=True)
class Polytope:
    """low ≤ x ≤ high, normals·x ≤ offsets and planes·x = levels."""

    low: Floats
    high: Floats
    span: Floats  # the table's range, which is the unit of distance
    movable: Bools  # which factors are numeric, and have room between `low` and `high`
    normals: Floats
    offsets: Floats
    planes: Floats
    levels: Floats
    hull_faces: int  # the first so many `normals` come from the rows, and the rest from the user
    mean_setting: Floats  # of its rows

    def holds(self, x: Floats) -> Bools:
        """Tells which points lie in it."""
        boxed = ((x >= self.low - TOLERANCE * self.span) & (x <= self.high + TOLERANCE * self.span)).all(axis=1)
        flat = (np.abs(x @ self.planes.T - self.levels) <= TOLERANCE).all(axis=1)
        return boxed & flat & (overshoot(x, self.normals, self.offsets) <= TOLERANCE)

    def meets_constraints(self, x: Floats) -> Bools:
        """Tells which points meet the user's inequalities, wherever the rows lie."""
        constraints = slice(self.hull_faces, None)
        return overshoot(x, self.normals[constraints], self.offsets[constraints]) <= TOLERANCE

    def directions(self, moving: Bools) -> Floats:
        """An orthonormal basis, in spans, of the moves of these factors that keep every equality."""
        moving = moving & self.movable
        _, singular, axes = np.linalg.svd((self.planes * self.span)[:, moving])
        return axes[(singular > 1e-9).sum() :] @ np.diag(self.span)[moving]

    def onto_planes(self, x: Floats, moving: Bools) -> Floats:
        """Makes the smallest change of the `moving` factors that meets every equality."""
        if not len(self.planes):
            return x
        correction = np.linalg.pinv(self.planes * self.span * (moving & self.movable), rcond=1e-9).T * self.span
        return x - (x @ self.planes.T - self.levels) @ correction

    @cached_property
    def faces(self) -> tuple[Floats, Floats]:
        """All the inequalities, the box's too."""
        box = np.diag(1 / self.span)[self.movable]
        return np.vstack([self.normals, box, -box]), np.concatenate([self.offsets, box @ self.high, -box @ self.low])

    @cached_property
    def centre(self) -> Floats | None:
        """A point well inside; None if there is no point at all."""
        for guess in (self.mean_setting, (self.low + self.high) / 2):
            middle = self.onto_planes(np.where(self.movable, guess, self.low)[None], self.movable)
            if self.holds(middle)[0] and overshoot(middle, *self.faces)[0] < -_WELL_INSIDE:
                return middle[0]
        return self._centre_of_largest_ball()

    def drawn_in(self, x: Floats) -> Floats:
        """Moves points onto the planes, and then towards the centre until they lie inside."""
        assert self.centre is not None
        x = self.onto_planes(x, self.movable)
        normals, offsets = self.faces
        room = np.maximum(offsets - normals @ self.centre, TOLERANCE / 10)
        moves = np.where(self.movable, x - self.centre, 0)
        stretch = np.maximum(overshoot(moves, normals / room[:, None], np.zeros(len(room))), 1)
        return np.where(self.movable, self.centre + moves / stretch[:, None], x).clip(self.low, self.high)

    def _centre_of_largest_ball(self) -> Floats | None:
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
            return None
        return self.low + ball.x[:-1] * self.span
