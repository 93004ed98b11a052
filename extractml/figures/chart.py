"""A panel of points, lines, bands and bars."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from extractml.arrays import Floats
from extractml.figures.axis import Axis, Frame
from extractml.figures.canvas import DASHED, Box, Canvas, Ink, pieces
from extractml.figures.lettering import SMALL_SIZE
from extractml.figures.page import Room
from extractml.figures.palette import BLUE, GREY, VERMILION, WHITE

POINT = Ink(BLUE, fill=BLUE, marker="o", size=2.8)
CURVE = Ink(BLUE, 1.1)
GUIDE = Ink(GREY)
LIMIT = Ink(VERMILION, 0.8, dashes=DASHED)
BEST = Ink(WHITE, 0.4, VERMILION, marker="*", size=10)

_HEIGHT_PER_NAME = 9.5  # points, for each bar or group of bars


@dataclass(frozen=True)
class Series:
    """Points (n, 2) in the axes' own units, and how they are drawn. One with a name is in the legend."""

    points: Floats
    ink: Ink
    name: str = ""
    sets_range: bool = True  # otherwise it is cut off at the frame


def series(x: ArrayLike, y: ArrayLike, ink: Ink, name: str = "", sets_range: bool = True) -> Series:
    """Makes a series from its two coordinates. NaN breaks a line, and infinity lies on the frame."""
    points = np.column_stack(np.broadcast_arrays(np.atleast_1d(np.asarray(x, float)), np.asarray(y, float)))
    return Series(points, ink, name, sets_range)


def level_line(y: float, ink: Ink, name: str = "") -> Series:
    """A line right across the panel."""
    return series([-np.inf, np.inf], y, ink, name)


def upright_line(x: float, ink: Ink, name: str = "") -> Series:
    """A line from the panel's bottom to its top."""
    return series(x, [-np.inf, np.inf], ink, name)


def strokes(starts: tuple[ArrayLike, ArrayLike], ends: tuple[ArrayLike, ArrayLike], ink: Ink) -> Series:
    """Separate straight lines, such as error bars. Their starts and ends are each given as x and y."""
    return Series(pieces(series(*starts, ink).points, series(*ends, ink).points), ink)


def bars(places: ArrayLike, lengths: ArrayLike, thickness: float, ink: Ink, name: str = "") -> Series:
    """Level bars from 0. One without a finite length is left out."""
    ends = series(lengths, places, ink).points
    ends = ends[np.isfinite(ends[:, 0])]
    x = ends[:, :1] * (0, 1, 1, 0, 0, np.nan)
    y = ends[:, 1:] + np.array((-1, -1, 1, 1, -1, np.nan)) * thickness / 2
    return series(x.ravel(), y.ravel(), ink, name)


def listed(names: list[str]) -> Axis:
    """An upright axis with these names, the first at the top."""
    return Axis(low=len(names) - 0.4, high=-0.6, names=tuple(names))


@dataclass(frozen=True)
class Chart:
    """Series between two axes."""

    title: str
    x: Axis
    y: Axis
    series: tuple[Series, ...]
    note: tuple[str, ...] = ()  # lines in the upper left corner
    footnote: str = ""  # in the lower right corner
    tags: tuple[tuple[float, float, str], ...] = ()  # words to the left of points
    aspect: float = 0.85

    @property
    def legend(self) -> dict[str, Ink]:
        return {each.name: each.ink for each in self.series if each.name and len(each.points)}

    def room(self, canvas: Canvas, width: float) -> Room:
        frame = self._frame(canvas, width)
        if self.y.names:
            return Room(frame.left, frame.right, frame.bottom, 0.3, _HEIGHT_PER_NAME * (len(self.y.names) + 1))
        return Room(frame.left, frame.right, frame.bottom, self.aspect, frame.height)

    def draw(self, canvas: Canvas, box: Box, width: float) -> None:
        frame = self._frame(canvas, width)

        def placed(points: Floats) -> Floats:
            return box.at(np.column_stack([frame.x.share(points[:, 0]), frame.y.share(points[:, 1])]))

        for each in self.series:
            canvas.draw(placed(each.points), each.ink, None if each.sets_range else box.outline)
        frame.draw(box)
        for x, y, text in self.tags:
            canvas.write(text, placed(np.array([[x, y]]))[0] - (4, 0), SMALL_SIZE, (1, 0.5))
        canvas.write(list(self.note), (box.left + 4, box.top - 4), SMALL_SIZE, (0, 1))
        canvas.write(self.footnote, (box.right - 3, box.bottom + 3.5), SMALL_SIZE - 0.5, (1, 0))

    def _frame(self, canvas: Canvas, width: float) -> Frame:
        points = np.vstack([np.zeros((0, 2)), *(each.points for each in self.series if each.sets_range)])
        return Frame(canvas, self.x.covering(points[:, 0]), self.y.covering(points[:, 1]), width)
