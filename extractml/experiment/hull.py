"""The convex hull of some settings, as faces and planes."""

from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from extractml.arrays import Floats, Ints

TOLERANCE = 1e-7  # as a share of a factor's range
# The most distinct settings for which the hull is exact, by dimension. Beyond, its faces run into the millions.
_EXACT_UP_TO = {2: np.inf, 3: np.inf, 4: 5000, 5: 300, 6: 100, 7: 65}
_FLAT = 1e-9  # in ranges: the settings do not extend in a direction whose singular value is smaller
_MOST_FACTORS_FOR_DIAGONALS = 11  # their number doubles with each factor
_MOST_FACTORS_FOR_PAIRS = 20  # their number grows with the square, and every step of a search meets them all
_FARTHEST_SETTINGS = 500


@dataclass(frozen=True)
class Hull:
    """normals·x ≤ offsets and |planes·x - levels| ≤ slack, where the sides are in ranges."""

    normals: Floats
    offsets: Floats
    planes: Floats  # a blend's total, and any other exact relation between factors
    levels: Floats
    slack: Floats  # how far the rows themselves are off a plane, by rounding

    @classmethod
    def of(cls, x: Floats, columns: Ints, blend: Ints, span: Floats) -> "Hull":
        """Finds the hull of the rows `x` in these columns. The others are free, apart from their share in a blend."""
        planes = np.zeros((0, x.shape[1]))
        if len(blend):
            planes = np.isin(np.arange(x.shape[1]), blend)[None] / np.linalg.norm(span[blend])

        normals = np.zeros((0, x.shape[1]))
        if len(columns):
            points = np.unique(x[:, columns], axis=0) / span[columns]
            points -= points.mean(axis=0)
            blend_plane = np.zeros((0, len(columns)))
            if np.isin(blend, columns).all():
                blend_plane = (planes * span)[:, columns]
            points -= points @ blend_plane.T @ blend_plane  # rounded blends are slightly off their plane
            to_own_units = np.eye(x.shape[1])[columns] / span
            planes = np.vstack([planes, _flat_directions(points, blend_plane) @ to_own_units])
            _, singular, axes = np.linalg.svd(points, full_matrices=False)
            axes = axes[singular > _FLAT]
            if len(axes):
                normals = _face_normals(points, axes) @ to_own_units

        parts = np.array_split(x, len(x) // 1000 + 1)  # to spare memory
        offsets = np.max([(part @ normals.T).max(axis=0) for part in parts], axis=0)
        levels = np.median(x @ planes.T, axis=0)
        slack = np.abs(x @ planes.T - levels).max(axis=0)
        return cls(normals, offsets, planes, levels, slack)

    def excess(self, x: Floats) -> Floats:
        """Measures how far outside each point is, in ranges; negative inside."""
        off_planes = np.abs(x @ self.planes.T - self.levels) - self.slack
        farthest_off = np.where(off_planes > TOLERANCE, off_planes, -1).max(axis=1, initial=-1)
        return np.maximum(farthest_off, overshoot(x, self.normals, self.offsets))


def spans(x: Floats) -> Floats:
    """Gives each column's range, or 1 where it is constant."""
    return np.where(np.ptp(x, axis=0) > 0, np.ptp(x, axis=0), 1.0)


def overshoot(x: Floats, normals: Floats, offsets: Floats) -> Floats:
    """Each point's largest normals·x - offsets, a cache's worth of points at a time."""
    parts = np.array_split(x, len(x) * len(normals) // 100_000 + 1)
    return np.concatenate([(normals @ part.T - offsets[:, None]).max(axis=0, initial=-np.inf) for part in parts])


def _flat_directions(points: Floats, known: Floats) -> Floats:
    """Finds the directions in which the centred points do not extend, besides the `known` ones."""
    count = points.shape[1]
    padding = np.zeros((count, count))  # so that few points still give every axis
    _, singular, axes = np.linalg.svd(np.vstack([points, known, padding]), full_matrices=False)
    return axes[singular <= _FLAT]


def _face_normals(points: Floats, axes: Floats) -> Floats:
    """Gives the unit normals of the region's faces, within the space that the orthonormal `axes` span."""
    if len(points) > _EXACT_UP_TO.get(len(axes), 0):
        return _bounding_normals(points, axes)
    from scipy.spatial import ConvexHull

    normals = ConvexHull(points @ axes.T, qhull_options="Qt Q12").equations[:, :-1] @ axes
    _, one_per_face = np.unique(normals.round(9) + 0.0, axis=0, return_index=True)  # Qhull splits faces into simplices
    return normals[one_per_face]


def _bounding_normals(points: Floats, axes: Floats) -> Floats:
    """Boxes the points in from many directions, which for the usual designs include the hull's own faces.

    They run along each factor, each pair, each diagonal and each principal axis, and towards the farthest points.
    With many factors, the diagonals and then the pairs are left out.
    """
    count = points.shape[1]
    unit = np.eye(count)
    pairs = []
    if count <= _MOST_FACTORS_FOR_PAIRS:
        pairs = [unit[a] + sign * unit[b] for a, b in combinations(range(count), 2) for sign in (1, -1)]
    diagonals = unit
    if count <= _MOST_FACTORS_FOR_DIAGONALS:
        signs = np.array(list(product((1, -1), repeat=count - 1)))
        diagonals = np.hstack([np.ones((len(signs), 1)), signs])
    whitened = np.linalg.pinv(points, rcond=1e-9).T
    leverage = (whitened * points).sum(axis=1)
    farthest = whitened[np.argsort(-leverage, kind="stable")[:_FARTHEST_SETTINGS]]
    directions = np.vstack([unit, *pairs, diagonals, axes, farthest]) @ axes.T @ axes
    lengths = np.linalg.norm(directions, axis=1, keepdims=True)
    directions = (directions / np.maximum(lengths, 1e-9))[lengths[:, 0] > 1e-9]
    return np.vstack([directions, -directions])
