"""The region that a study has explored: the convex hull of its numeric settings."""

from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from extractml.arrays import Bools, Floats, Ints
from extractml.experiment.data import Factor, numeric_columns
from extractml.experiment.design_structure import blend_columns

TOLERANCE = 1e-7  # as a share of a factor's range
# The most distinct settings for which the hull is exact, by dimension. Beyond, its faces run into the millions.
_EXACT_UP_TO = {2: np.inf, 3: np.inf, 4: 5000, 5: 300, 6: 100, 7: 65}


@dataclass(frozen=True)
class ExploredRegion:
    """normals·x ≤ offsets and |planes·x - levels| ≤ slack, where x is in actual units and the sides in ranges."""

    normals: Floats
    offsets: Floats
    planes: Floats  # a blend's total, and any other exact relation between factors
    levels: Floats
    slack: Floats  # how far the runs themselves are off a plane, by rounding

    @classmethod
    def of(cls, factors: tuple[Factor, ...], x: Floats, without: Ints | None = None) -> "ExploredRegion":
        """The factors `without` are left free, apart from their share in a blend."""
        span = spans(x)
        planes = np.zeros((0, x.shape[1]))
        if len(blend := blend_columns(factors, x)):
            planes = np.isin(np.arange(x.shape[1]), blend)[None] / np.linalg.norm(span[blend])
        columns = np.setdiff1d(numeric_columns(factors), [] if without is None else without).astype(int)
        normals = np.zeros((0, x.shape[1]))
        if len(columns):
            points = np.unique(x[:, columns], axis=0) / span[columns]
            points -= points.mean(axis=0)
            flat = (planes * span)[:, columns] if np.isin(blend, columns).all() else np.zeros((0, len(columns)))
            points -= points @ flat.T @ flat
            _, singular, axes = np.linalg.svd(
                np.vstack([points, flat, np.zeros((len(columns),) * 2)]), full_matrices=False
            )
            embed = np.eye(x.shape[1])[columns] / span
            planes = np.vstack([planes, axes[singular <= 1e-9] @ embed])
            _, singular, axes = np.linalg.svd(points, full_matrices=False)
            if len(axes := axes[singular > 1e-9]):
                normals = _face_normals(points, axes) @ embed
        levels = np.median(x @ planes.T, axis=0)
        reach = np.max([(part @ normals.T).max(axis=0) for part in np.array_split(x, len(x) // 1000 + 1)], axis=0)
        return cls(normals, reach, planes, levels, np.abs(x @ planes.T - levels).max(axis=0))

    def holds(self, x: Floats) -> Bools:
        return self.excess(x) <= TOLERANCE

    def excess(self, x: Floats) -> Floats:
        """How far outside each point is, in ranges; negative inside."""
        off = np.abs(x @ self.planes.T - self.levels) - self.slack
        return np.maximum(
            np.where(off > TOLERANCE, off, -1).max(axis=1, initial=-1), overshoot(x, self.normals, self.offsets)
        )


def spans(x: Floats) -> Floats:
    return np.where(np.ptp(x, axis=0) > 0, np.ptp(x, axis=0), 1.0)


def overshoot(x: Floats, normals: Floats, offsets: Floats) -> Floats:
    """Each point's largest normals·x - offsets, a cache's worth of points at a time."""
    parts = np.array_split(x, len(x) * len(normals) // 100_000 + 1)
    return np.concatenate([(normals @ part.T - offsets[:, None]).max(axis=0, initial=-np.inf) for part in parts])


def _face_normals(points: Floats, axes: Floats) -> Floats:
    """Unit normals within the space that the orthonormal `axes` span."""
    if len(points) <= _EXACT_UP_TO.get(len(axes), 0):
        from scipy.spatial import ConvexHull

        normals = ConvexHull(points @ axes.T, qhull_options="Qt Q12").equations[:, :-1] @ axes
        return normals[np.unique(normals.round(9) + 0.0, axis=0, return_index=True)[1]]  # one per flat face
    # Otherwise the runs are boxed in from many directions: along each factor, each pair, each diagonal, each
    # principal axis, and towards the farthest runs. For the usual designs these include the hull's own faces.
    count = points.shape[1]
    unit = np.eye(count)
    pairs = [unit[a] + sign * unit[b] for a, b in combinations(range(count), 2) for sign in (1, -1)]
    signs = np.array(list(product((1, -1), repeat=min(count, 11) - 1)))
    diagonals = np.hstack([np.ones((len(signs), 1)), signs]) if count <= 11 else unit
    whitened = np.linalg.pinv(points, rcond=1e-9).T
    farthest = whitened[np.argsort(-(whitened * points).sum(axis=1), kind="stable")[:500]]
    directions = np.vstack([unit, *pairs, diagonals, axes, farthest]) @ axes.T @ axes
    lengths = np.linalg.norm(directions, axis=1, keepdims=True)
    directions = (directions / np.maximum(lengths, 1e-9))[lengths[:, 0] > 1e-9]
    return np.vstack([directions, -directions])
