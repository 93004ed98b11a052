"""Panels that look down on two factors, or on the triangle of three components: contours, and the overlay of limits."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from contourpy import contour_generator
from matplotlib.path import Path

from extractml.arrays import Floats
from extractml.figures.axis import GAP, TICK, Axis, Frame, numerals, round_values
from extractml.figures.canvas import DASHED, Box, Canvas, Ink, pieces, solid
from extractml.figures.chart import BEST
from extractml.figures.lettering import LABEL_SIZE, LINE_HEIGHT, SMALL_SIZE
from extractml.figures.page import Room
from extractml.figures.palette import BLACK, LIGHT_GREY, PALE_YELLOW, WHITE, height_colours, paler

Placing = Callable[[Floats], Floats]  # from shares of the ground to places on the canvas

TRIANGLE = np.array([[0, 0], [1, 0], [0.5, 1]])  # its corners, in shares of the panel
ROW_MARK = Ink(BLACK, 0.5, WHITE, marker="o", size=3.2)
EDGE_OF_EXPLORED = Ink("#444444", 0.6, dashes=DASHED)

_FEASIBLE = solid(PALE_YELLOW)
_PALE = 0.55  # the share of white outside the explored region
_FLAT = 1e-9  # of the heights' size; a smaller range is rounding, and gets no contours
_CONTOUR_STEPS = 10
_DARK = 0.42  # on a ground of less luminance, numbers are white
_NUMBER_SIZE = 6


@dataclass(frozen=True)
class Ground:
    """A grid of settings, as places in a square or a triangle."""

    axes: tuple[Axis, ...]  # across and up; or one for each corner of a triangle, at which it is highest
    places: Floats  # (n, n, 2), in shares of the panel
    unexplored: Floats | None  # (n, n), above 0 outside the explored region; None if that hardly shows
    rows: Floats  # the places of the study's settings that lie in this plane
    optimum: Floats  # its place, (1, 2), or none

    @property
    def is_triangle(self) -> bool:
        return len(self.axes) == 3

    @property
    def is_mostly_unexplored(self) -> bool:
        return self.unexplored is not None and bool((self.unexplored > 0).mean() > 0.3)

    @property
    def legend(self) -> dict[str, Ink]:
        inks = {}
        if len(self.rows):
            inks["Design points"] = ROW_MARK
        if len(self.optimum):
            inks["Optimum"] = BEST
        if self.unexplored is not None:
            inks["Edge of the explored region"] = EDGE_OF_EXPLORED
        return inks

    def contours(self, heights: Floats) -> Any:
        """Gives contourpy's tracer of the heights over these places."""
        across, up = np.moveaxis(self.places, -1, 0)
        return contour_generator(across, up, heights, line_type="Separate", fill_type="ChunkCombinedCode")

    def room(self, canvas: Canvas, width: float) -> Room:
        if self.is_triangle:
            lines = max(len(self._side_label(canvas, axis, width)) for axis in self.axes)
            return Room(12, 12, TICK + 2 * GAP + SMALL_SIZE + lines * LINE_HEIGHT * LABEL_SIZE, 0.75**0.5)
        frame = Frame(canvas, self.axes[0], self.axes[1], width)
        return Room(frame.left, frame.right, frame.bottom, 0.9, frame.height)

    def draw_frame(self, canvas: Canvas, box: Box, width: float) -> None:
        """Draws the axes, and the marks that lie above all else."""
        if self.is_triangle:
            self._draw_sides(canvas, box, width)
        else:
            Frame(canvas, self.axes[0], self.axes[1], width).draw(box)
        canvas.draw(box.at(self.rows), ROW_MARK)
        canvas.draw(box.at(self.optimum), BEST)

    def draw_edge_of_explored(self, canvas: Canvas, place: Placing) -> None:
        if self.unexplored is not None:
            canvas.draw(place(joined(self.contours(self.unexplored).lines(0))), EDGE_OF_EXPLORED)

    def _side_label(self, canvas: Canvas, axis: Axis, width: float) -> list[str]:
        return canvas.lines(axis.label, 0.7 * width, most=2)

    def _draw_sides(self, canvas: Canvas, box: Box, width: float) -> None:
        """Scales each side for the component that rises towards its end, anticlockwise."""
        corners = box.at(TRIANGLE)
        canvas.draw(Path(corners[[0, 1, 2, 0]], closed=True), Ink())
        for corner, axis in enumerate(self.axes):
            start = corners[corner - 1]
            side = corners[corner] - start
            outward = np.array([side[1], -side[0]]) / np.hypot(*side)
            # A tick continues the line on which its component is constant.
            lean = start - corners[corner - 2]
            lean /= np.hypot(*lean)
            shares, texts = axis.ticks
            places = start + np.outer(shares, side)
            canvas.draw(pieces(places, places + TICK * lean), Ink())
            for place, text in zip(places + (TICK + 1) * lean + outward, texts, strict=True):
                canvas.write(text, place, SMALL_SIZE, tuple(0.5 - 0.55 * np.sign(outward.round(1)) * (1, corner == 1)))
            reach = SMALL_SIZE if corner == 1 else canvas.width_of(max(texts, key=len), SMALL_SIZE) + GAP
            middle = start + side / 2 + (TICK + 2 * GAP + reach) * outward
            label = self._side_label(canvas, axis, width)
            canvas.write(label, middle, align=(0.5, corner == 1), angle=(60, 0, -60)[corner])


def joined(lines: list[Floats]) -> Floats:
    """Puts separate lines into one array of points."""
    gap = np.full((1, 2), np.nan)
    return np.vstack([gap, *(part for line in lines for part in (line, gap))])


def area(tracer: Any, low: float, high: float, place: Placing) -> Path:
    """The area in which the heights lie between two levels."""
    (points,), (codes,) = tracer.filled(low, high)
    if points is None:
        return Path(np.zeros((0, 2)))
    return Path(place(points), codes)


def contour_levels(heights: Floats) -> Floats:
    """Round heights within the range of these; none if they are flat."""
    finite = heights[np.isfinite(heights)]
    if not len(finite) or np.ptp(finite) <= _FLAT * np.abs(finite).max():
        return np.zeros(0)
    levels = round_values(finite.min(), finite.max(), _CONTOUR_STEPS)
    return levels[(levels > finite.min()) & (levels < finite.max())]


@dataclass(frozen=True)
class ContourMap:
    """Filled contours with numbered lines, pale outside the explored region."""

    title: str
    ground: Ground
    heights: Floats  # (n, n)
    colour_range: tuple[float, float]  # which the panels of one response share

    @property
    def legend(self) -> dict[str, Ink]:
        return self.ground.legend

    def room(self, canvas: Canvas, width: float) -> Room:
        return self.ground.room(canvas, width)

    def draw(self, canvas: Canvas, box: Box, width: float) -> None:
        levels = contour_levels(self.heights)
        tracer = self.ground.contours(self.heights)
        self.fill(canvas, box.at)
        numbers = _LineNumbers(canvas, box, self.ground)
        luminance = height_colours(levels, *self.colour_range) @ (0.3, 0.59, 0.11)
        for level, text, lightness in zip(levels, numerals(levels), luminance, strict=True):
            is_dark = lightness < _DARK and not self.ground.is_mostly_unexplored
            ink = Ink(WHITE if is_dark else BLACK, 0.4)
            numbers.draw([box.at(line) for line in tracer.lines(level)], text, ink)
        self.ground.draw_frame(canvas, box, width)

    def fill(self, canvas: Canvas, place: Placing, white: float = 0.1) -> None:
        """Colours the bands between the contours, with a share of white, and outlines the explored region."""
        tracer = self.ground.contours(self.heights)
        levels = contour_levels(self.heights)
        ends = np.concatenate([[np.nanmin(self.heights)], levels, [np.nanmax(self.heights)]])
        colours = paler(height_colours((ends[:-1] + ends[1:]) / 2, *self.colour_range), white)
        bounds = [-np.inf, *levels, np.inf]
        bands = [area(tracer, bounds[index], bounds[index + 1], place) for index in range(len(colours))]
        for band, colour in zip(bands, colours, strict=True):
            canvas.draw(band, solid(colour))
        if self.ground.unexplored is None:
            return
        outside = area(self.ground.contours(self.ground.unexplored), 0, np.inf, place)
        for band, colour in zip(bands, paler(colours, _PALE), strict=True):
            canvas.draw(band, solid(colour), within=outside)
        self.ground.draw_edge_of_explored(canvas, place)


@dataclass(frozen=True)
class Boundary:
    """Where a response or a factor meets one of its limits."""

    name: str  # for the legend
    limit: str  # as it is written on the line
    margin: Floats  # (n, n); positive where the limit is met
    ink: Ink


@dataclass(frozen=True)
class OverlayMap:
    """The lines of all limits, around the area in which every one is met."""

    title: str
    ground: Ground
    boundaries: tuple[Boundary, ...]

    @property
    def legend(self) -> dict[str, Ink]:
        lines = {boundary.name: boundary.ink for boundary in self.boundaries if self._is_crossed(boundary)}
        return {"All limits are met": replace(_FEASIBLE, colour=BLACK), **lines, **self.ground.legend}

    def room(self, canvas: Canvas, width: float) -> Room:
        return self.ground.room(canvas, width)

    def draw(self, canvas: Canvas, box: Box, width: float) -> None:
        tracers = [self.ground.contours(boundary.margin) for boundary in self.boundaries]
        canvas.draw(area(tracers[0], -np.inf, np.inf, box.at), _FEASIBLE)
        for tracer in tracers:
            canvas.draw(area(tracer, -np.inf, -1e-12, box.at), solid(LIGHT_GREY))
        self.ground.draw_edge_of_explored(canvas, box.at)
        numbers = _LineNumbers(canvas, box, self.ground)
        for boundary, tracer in zip(self.boundaries, tracers, strict=True):
            if self._is_crossed(boundary):
                numbers.draw([box.at(line) for line in tracer.lines(0)], boundary.limit, boundary.ink, BLACK)
        self.ground.draw_frame(canvas, box, width)

    def _is_crossed(self, boundary: Boundary) -> bool:
        return bool((boundary.margin < 0).any() and (boundary.margin > 0).any())


class _LineNumbers:
    """Draws lines with a number in a gap, each as far as can be from the frame, the marks and the other numbers."""

    def __init__(self, canvas: Canvas, box: Box, ground: Ground) -> None:
        self.canvas = canvas
        self.taken = box.at(np.vstack([[(-9, -9)], ground.rows, ground.optimum]))
        self.corners = box.at(TRIANGLE if ground.is_triangle else [(0, 0), (1, 0), (1, 1), (0, 1)])
        sides = np.roll(self.corners, -1, axis=0) - self.corners
        self.inward = sides[:, ::-1] * (-1, 1) / np.hypot(*sides.T)[:, None]

    def draw(self, lines: list[Floats], text: str, ink: Ink, colour: str | None = None) -> None:
        reach = self.canvas.width_of(text, _NUMBER_SIZE) / 2 + 1.5
        for line in lines:
            lengths = np.append(0, np.cumsum(np.hypot(*np.diff(line, axis=0).T)))
            middle = self._best_spot(line, lengths, reach)
            if middle is None:
                self.canvas.draw(line, ink)
                continue
            start, end = _along(line, lengths, np.array([middle - reach, middle + reach]))
            before = np.vstack([line[lengths < middle - reach], start])
            after = np.vstack([end, line[lengths > middle + reach]])
            self.canvas.draw(joined([before, after]), ink)
            across, up = end - start
            upright = (math.degrees(math.atan2(up, across)) + 90) % 180 - 90
            centre = (start + end) / 2
            self.canvas.write(text, centre, _NUMBER_SIZE, angle=5 * round(upright / 5), colour=colour or ink.colour)
            self.taken = np.vstack([self.taken, centre])

    def _best_spot(self, line: Floats, lengths: Floats, reach: float) -> float | None:
        """How far along the line its number stands; None if there is no room for one."""
        if lengths[-1] < 4 * reach:
            return None
        candidates = np.linspace(1.2 * reach, lengths[-1] - 1.2 * reach, 25)
        spots = _along(line, lengths, candidates)
        to_frame = ((spots[:, None] - self.corners) * self.inward).sum(axis=2).min(axis=1)
        to_others = np.linalg.norm(spots[:, None] - self.taken, axis=2).min(axis=1)
        clearance = np.minimum(2.4 * to_frame, to_others)
        if clearance.max() < 1.5 * _NUMBER_SIZE:
            return None
        return float(candidates[clearance.argmax()])


def _along(line: Floats, lengths: Floats, distances: Floats) -> Floats:
    return np.column_stack([np.interp(distances, lengths, coordinate) for coordinate in line.T])
