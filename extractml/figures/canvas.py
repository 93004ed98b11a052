"""A sheet of shapes and words, measured in points from its lower left corner.

It speaks to matplotlib's renderers directly. A report has a hundred panels, and `Axes` take five times as long.
"""

import math
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.markers import MarkerStyle
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, TransformedPath
from numpy.typing import ArrayLike

from extractml.arrays import Floats
from extractml.figures.lettering import CAPITAL_HEIGHT, LABEL_SIZE, LINE_HEIGHT, Words, broken
from extractml.figures.palette import BLACK, WHITE
from extractml.text import printable

Colour = str | tuple[float, float, float]

DASHED = (3.0, 2.0)
DOTTED = (0.6, 1.8)


@dataclass(frozen=True)
class Ink:
    """How points are drawn: as a mark at each if there is a `marker`, else as an area if there is a `fill`."""

    colour: Colour = BLACK  # of the line or outline
    width: float = 0.6  # 0 for no line
    fill: Colour | None = None
    dashes: tuple[float, ...] = ()
    marker: str = ""  # as matplotlib names it
    size: float = 3.4  # of a mark


@dataclass(frozen=True)
class Box:
    """A rectangle on the canvas."""

    left: float
    bottom: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def top(self) -> float:
        return self.bottom + self.height

    def at(self, shares: ArrayLike) -> Floats:
        """Turns shares of its width and height, (points, 2), into places on the canvas."""
        return np.asarray(shares) * (self.width, self.height) + (self.left, self.bottom)

    @property
    def outline(self) -> Path:
        return Path(self.at([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]), closed=True)


@dataclass(frozen=True)
class _InkedPath:
    path: Path
    ink: Ink
    within: Path | None

    def draw(self, renderer: Any, scale: Affine2D) -> None:
        ink = self.ink
        pen = renderer.new_gc()
        pen.set_foreground(ink.colour)
        pen.set_linewidth(ink.width)
        pen.set_joinstyle("round")
        pen.set_snap(False)
        if ink.dashes:
            pen.set_dashes(0, list(ink.dashes))
        if self.within is not None:
            pen.set_clip_path(TransformedPath(self.within, scale))
        fill = None if ink.fill is None else to_rgba(ink.fill)
        if ink.marker:
            size = Affine2D().scale(renderer.points_to_pixels(ink.size))
            renderer.draw_markers(pen, _marker(ink.marker), size, self.path, scale, fill)
        else:
            renderer.draw_path(pen, self.path, scale, fill)
        pen.restore()


@dataclass(frozen=True)
class _PlacedWords:
    words: Words
    start: tuple[float, float]

    def draw(self, renderer: Any, scale: Affine2D) -> None:
        per_point = renderer.points_to_pixels(1.0)
        self.words.draw(renderer, self.start[0] * per_point, self.start[1] * per_point)


@dataclass
class Canvas:
    """What has been drawn, in its order. It can be rendered in any format."""

    width: float
    font: str | None = None
    height: float = 0
    _items: list[_InkedPath | _PlacedWords] = field(default_factory=list)

    def draw(self, points: Path | ArrayLike, ink: Ink, within: Path | None = None) -> None:
        """Draws a path, or points (n, 2) among which NaN starts a new piece. Only what is `within` a path shows."""
        if not isinstance(points, Path):
            points = _path_of(np.asarray(points, float))
        if len(points):
            self._items.append(_InkedPath(points, ink, within))

    def write(
        self,
        lines: str | list[str],
        place: ArrayLike,
        size: float = LABEL_SIZE,
        align: tuple[float, float] = (0.5, 0.5),
        **look: Any,
    ) -> None:
        """Writes lines of text.

        Args:
            lines: One line, or several.
            place: Where on the canvas.
            size: In points.
            align: The spot of the text that lies there, in shares of its width and height from its lower left.
            **look: `bold`, `colour` and `angle`.
        """
        if isinstance(lines, str):
            lines = [lines]
        x, y = np.asarray(place, float).tolist()
        height = size * (CAPITAL_HEIGHT + LINE_HEIGHT * (len(lines) - 1))
        for below, line in enumerate(reversed(lines)):
            if not line:
                continue
            words = Words(printable(line), self.font, size, **look)
            along = -align[0] * words.width
            above = below * LINE_HEIGHT * size - align[1] * height
            cos = math.cos(math.radians(words.angle))
            sin = math.sin(math.radians(words.angle))
            self._items.append(_PlacedWords(words, (x + along * cos - above * sin, y + along * sin + above * cos)))

    def width_of(self, text: str, size: float = LABEL_SIZE) -> float:
        """How wide a line of text is."""
        return Words(printable(text), self.font, size).width

    def lines(self, text: str, room: float, size: float = LABEL_SIZE, most: int = 3) -> list[str]:
        """Breaks a text into at most so many lines that fit the room."""
        return broken(printable(" ".join(text.split())), self.font, size, room, most)

    @property
    def text(self) -> str:
        """All its words."""
        return "\n".join(item.words.text for item in self._items if isinstance(item, _PlacedWords))

    def render(self, renderer: Any) -> None:
        """Sends everything to one of matplotlib's renderers."""
        scale = Affine2D().scale(renderer.points_to_pixels(1.0))
        if not isinstance(renderer, RendererAgg):  # whose pixels are quicker to fill directly
            _InkedPath(Box(0, 0, self.width, self.height).outline, solid(WHITE, 0), None).draw(renderer, scale)
        for item in self._items:
            item.draw(renderer, scale)


def solid(colour: Colour | Floats, seam: float = 0.25) -> Ink:
    """The ink of an area. Its outline in the same colour hides the seam between it and its neighbours."""
    if not isinstance(colour, str):
        red, green, blue = map(float, colour)
        colour = (red, green, blue)
    return Ink(colour, seam, fill=colour)


def pieces(starts: ArrayLike, ends: ArrayLike) -> Floats:
    """Joins separate straight lines, from each start to its end, into points for `Canvas.draw`."""
    starts, ends = np.broadcast_arrays(np.asarray(starts, float), np.asarray(ends, float))
    return np.stack([starts, ends, np.full_like(starts, np.nan)], axis=1).reshape(-1, 2)


def _path_of(points: Floats) -> Path:
    is_drawn = np.isfinite(points).all(axis=1)
    continues = np.append(False, is_drawn)[:-1]
    codes = np.where(continues, Path.LINETO, Path.MOVETO)
    return Path(points[is_drawn], codes[is_drawn])


@cache
def _marker(name: str) -> Path:
    style = MarkerStyle(name)
    return style.get_path().transformed(style.get_transform())
