"""A response surface in three dimensions, above its contours.

Seen from above, the higher of two points on a line of sight is the nearer. So the surface is painted as thin bands of
height, from the lowest up: they hide each other rightly, and have smooth edges in every format.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from contourpy import contour_generator
from matplotlib.path import Path
from numpy.typing import ArrayLike

from extractml.arrays import Floats
from extractml.figures.axis import GAP, TICK, Axis
from extractml.figures.canvas import Box, Canvas, Ink, pieces, solid
from extractml.figures.chart import BEST
from extractml.figures.lettering import LABEL_SIZE, LINE_HEIGHT, SMALL_SIZE
from extractml.figures.maps import TRIANGLE, ContourMap, area, contour_levels, joined
from extractml.figures.page import Room
from extractml.figures.palette import GREY, LIGHT_GREY, height_colours

# In degrees. From each azimuth, another corner of the floor is in front.
_ELEVATION = 26
_SQUARE_AZIMUTHS = (-130, -40, 50, 140)
_TRIANGLE_AZIMUTHS = (-150, -30, 90)

_BANDS = 24
_MESH_STEPS = 10
_MESH = Ink("#33414A", 0.22)
_WALL = Ink(LIGHT_GREY, 0.4)
_BOX_HEIGHT = 0.95  # in sides of the floor
_CLEARANCE = 0.55  # below the surface, in its own ranges, so that the floor shows
_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])


@dataclass(frozen=True)
class _Camera:
    """Projects shares of the floor and of the height into a box."""

    corners: Floats  # of the floor, anticlockwise
    view: tuple[float, float]
    box: Box

    def __call__(self, places: ArrayLike, heights: ArrayLike = 0) -> Floats:
        low, high = self._extent
        return self.box.at((self._seen(places, heights) - low) / (high - low))

    @cached_property
    def _extent(self) -> tuple[Floats, Floats]:
        return self._seen(self.corners, 0).min(axis=0), self._seen(self.corners, 1).max(axis=0)

    def _seen(self, places: ArrayLike, heights: ArrayLike) -> Floats:
        elevation, azimuth = np.radians(self.view)
        x, y = np.asarray(places, float).T
        across = y * math.cos(azimuth) - x * math.sin(azimuth)
        nearness = x * math.cos(azimuth) + y * math.sin(azimuth)
        up = _BOX_HEIGHT * np.asarray(heights) * math.cos(elevation) - nearness * math.sin(elevation)
        return np.column_stack([across, up])


@dataclass(frozen=True)
class Relief:
    """A surface, with the response on the upright axis. The floor shows what was not explored."""

    floor: ContourMap
    label: str  # of the response
    optimum_height: float = math.nan
    view: tuple[float, float] | None = None

    @property
    def title(self) -> str:
        return self.floor.title

    @property
    def legend(self) -> dict[str, Ink]:
        return replace(self.floor.ground, rows=np.zeros((0, 2))).legend

    def room(self, canvas: Canvas, width: float) -> Room:
        axis = self._upright_axis()
        numbers = max((canvas.width_of(text, SMALL_SIZE) for text in axis.ticks[1]), default=0)
        line = LINE_HEIGHT * LABEL_SIZE
        left = TICK + 3 * GAP + numbers + line * len(self._upright_label(canvas, width))
        lines = max(len(self._floor_label(canvas, each, width)) for each in self.floor.ground.axes)
        return Room(left, 8 + 5 * lines, 6 + line * lines + 8 * self.floor.ground.is_triangle, 1.05)

    def draw(self, canvas: Canvas, box: Box, width: float) -> None:
        ground = self.floor.ground
        corners = TRIANGLE if ground.is_triangle else _SQUARE
        camera = _Camera(corners, self.view or self._best_view(), box)
        axis = self._upright_axis()
        self._draw_walls(canvas, camera, axis)
        self.floor.fill(canvas, camera, white=0.45)
        tracer = ground.contours(self.floor.heights)
        lines = [line for level in contour_levels(self.floor.heights) for line in tracer.lines(level)]
        canvas.draw(camera(joined(lines)), Ink("#555555", 0.3))
        canvas.draw(Path(camera(corners[[*range(len(corners)), 0]]), closed=True), Ink(GREY, 0.4))
        self._draw_floor_axes(canvas, camera, width)
        self._draw_upright_axis(canvas, camera, axis, width)
        self._draw_surface(canvas, camera, axis)
        canvas.draw(camera(ground.optimum, axis.share(self.optimum_height)), BEST)

    def _best_view(self) -> tuple[float, float]:
        """Looks from the lowest corner, from where the surface rises like a hillside and hides the least."""
        corners = np.nan_to_num(self.floor.heights[[0, 0, -1, -1], [0, -1, -1, 0]], nan=np.inf)
        if self.floor.ground.is_triangle:
            return _ELEVATION, _TRIANGLE_AZIMUTHS[corners[:3].argmin()]
        return _ELEVATION, _SQUARE_AZIMUTHS[corners.argmin()]

    def _upright_axis(self) -> Axis:
        snug = Axis().covering(self.floor.heights)
        low = snug.low - _CLEARANCE * (snug.high - snug.low)
        return Axis(self.label, low, snug.high)

    def _upright_ticks(self, axis: Axis) -> list[tuple[float, str]]:
        """The ticks, less negative ones below a surface that never is."""
        is_positive = np.nanmin(self.floor.heights) >= 0
        return [(share, text) for share, text in zip(*axis.ticks, strict=True) if not (is_positive and "−" in text)]

    def _upright_label(self, canvas: Canvas, width: float) -> list[str]:
        return canvas.lines(self.label, 0.68 * width)

    def _floor_label(self, canvas: Canvas, axis: Axis, width: float) -> list[str]:
        return canvas.lines(axis.label, 0.43 * width, SMALL_SIZE + 0.5)

    def _draw_walls(self, canvas: Canvas, camera: _Camera, axis: Axis) -> None:
        """Rules the walls behind the surface at the heights of the ticks."""
        heights = np.array([*(share for share, _ in self._upright_ticks(axis)), 1])
        for start, end in zip(np.roll(camera.corners, 1, axis=0), camera.corners, strict=True):
            if _faces_front(camera, start, end):
                continue
            count = (len(heights), 1)
            canvas.draw(pieces(camera(np.tile(start, count), heights), camera(np.tile(end, count), heights)), _WALL)
            canvas.draw(pieces(camera([start, end]), camera([start, end], 1)), _WALL)

    def _draw_floor_axes(self, canvas: Canvas, camera: _Camera, width: float) -> None:
        """Scales the floor's front edges."""
        ground = self.floor.ground
        for corner, end in enumerate(camera.corners):
            start = camera.corners[corner - 1]
            if not _faces_front(camera, start, end):
                continue
            edge = camera([start, end])
            across, up = edge[1] - edge[0]
            outward = np.array([up, -across]) / math.hypot(across, up)
            if ground.is_triangle:
                axis = ground.axes[corner]
            else:
                axis = ground.axes[int(start[0] == end[0])]
                edge = camera(np.sort([start, end], axis=0))
            shares, texts = axis.ticks
            if len(texts) > 3 and math.hypot(across, up) < 13 * len(texts):
                shares = shares[::2]
                texts = texts[::2]
            places = edge[0] + np.outer(shares, edge[1] - edge[0])
            canvas.draw(np.vstack([pieces(edge[:1], edge[1:]), pieces(places, places + TICK * outward)]), Ink())
            for place, text in zip(places + (TICK + 1) * outward, texts, strict=True):
                side = np.clip(3 * outward[0], -1, 1)  # so that the two numbers at the near corner stay apart
                canvas.write(text, np.add(place, (1.5 * side, 0)), SMALL_SIZE - 0.5, (0.5 - 0.5 * side, 0.9))
            numbers = canvas.width_of(max(texts, key=len), SMALL_SIZE) * abs(outward[0]) + SMALL_SIZE
            middle = edge.mean(axis=0) + (TICK + GAP + numbers) * outward + (3 * outward[0], 0)
            angle = round(math.degrees(math.atan2(up, across)))
            canvas.write(self._floor_label(canvas, axis, width), middle, SMALL_SIZE + 0.5, (0.5, 1), angle=angle)

    def _draw_upright_axis(self, canvas: Canvas, camera: _Camera, axis: Axis, width: float) -> None:
        corner = camera.corners[camera(camera.corners)[:, 0].argmin()]
        foot, top = camera([corner, corner], [0, 1])
        canvas.draw([foot, top], Ink())
        widest = 0.0
        for share, text in self._upright_ticks(axis):
            if share < 0.06:  # it would touch the floor's first number
                continue
            place = foot + share * (top - foot)
            canvas.draw([place, place - (TICK, 0)], Ink())
            canvas.write(text, place - (TICK + 1, 0), SMALL_SIZE, (1, 0.5))
            widest = max(widest, canvas.width_of(text, SMALL_SIZE))
        middle = (foot + top) / 2 - (TICK + widest + 3 * GAP, 0)
        canvas.write(self._upright_label(canvas, width), middle, align=(0.5, 0), angle=90)

    def _draw_surface(self, canvas: Canvas, camera: _Camera, axis: Axis) -> None:
        heights = self.floor.heights
        count = len(heights)
        seen = camera(self.floor.ground.places.reshape(-1, 2), axis.share(heights.ravel())).reshape(count, count, 2)
        # Interpolating along the grid's edges is the same before and after the projection.
        tracer = contour_generator(seen[..., 0], seen[..., 1], heights, fill_type="ChunkCombinedCode")
        band_count = _BANDS if len(contour_levels(heights)) else 1
        levels = np.linspace(np.nanmin(heights), np.nanmax(heights), band_count + 1)
        colours = height_colours((levels[:-1] + levels[1:]) / 2, *self.floor.colour_range)
        bounds = [-np.inf, *levels[1:-1], np.inf]
        strokes, tops = _mesh(seen, heights)
        # A stroke waits for the band above its own, whose outline would cover it.
        band_of_stroke = np.minimum(np.searchsorted(levels[1:-1], tops) + 1, band_count - 1)
        for band, colour in enumerate(colours):
            canvas.draw(area(tracer, bounds[band], bounds[band + 1], np.asarray), solid(colour, 0.35))
            canvas.draw(strokes[band_of_stroke == band].reshape(-1, 2), _MESH)


def _faces_front(camera: _Camera, start: Floats, end: Floats) -> bool:
    """Whether an edge of the floor, taken anticlockwise, is on the near side and not seen end on."""
    (first, _), (last, _) = camera([start, end])
    return last - first > 1


def _mesh(seen: Floats, heights: Floats) -> tuple[Floats, Floats]:
    """The short strokes of a light mesh, (strokes, 3, 2) with a gap after each, and the height at each one's top."""
    step = (len(heights) - 1) // _MESH_STEPS
    lines = np.concatenate([seen[::step], seen.swapaxes(0, 1)[::step]])
    line_heights = np.concatenate([heights[::step], heights.T[::step]])
    strokes = pieces(lines[:, :-1].reshape(-1, 2), lines[:, 1:].reshape(-1, 2)).reshape(-1, 3, 2)
    return strokes, np.maximum(line_heights[:, :-1], line_heights[:, 1:]).ravel()
