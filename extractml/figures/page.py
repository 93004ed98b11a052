"""Lays out a figure's panels in rows, with their letters and a legend."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from string import ascii_lowercase
from typing import NamedTuple, Protocol

import numpy as np

from extractml.figures.canvas import Box, Canvas, Ink
from extractml.figures.lettering import LABEL_SIZE, LINE_HEIGHT, POINTS_PER_INCH

MM_PER_INCH = 25.4
# A journal's columns, in millimetres.
SINGLE_COLUMN_MM = 85
COLUMN_AND_A_HALF_MM = 130
DOUBLE_COLUMN_MM = 175

# In points.
_NARROWEST_PANEL = 115  # two fit in a single column
_PADDING = 3  # around each panel
_LETTER_ROOM = 14
_LINE = LINE_HEIGHT * LABEL_SIZE
_KEY = 14  # the sample of an ink in the legend
_LEGEND_GAP = 10


class Room(NamedTuple):
    """The margins that a panel needs for its words, and the height of the box between them."""

    left: float
    right: float
    bottom: float
    aspect: float = 0.85  # of the box's width
    height: float = 0  # at least, in points


class Panel(Protocol):
    """One plot of a figure. It holds only numbers and text."""

    @property
    def title(self) -> str: ...

    @property
    def legend(self) -> Mapping[str, Ink]: ...

    def room(self, canvas: Canvas, width: float) -> Room:
        """What it needs in a cell of this width."""

    def draw(self, canvas: Canvas, box: Box, width: float) -> None:
        """Draws it in a box within a cell of this width."""


def letter_of(index: int) -> str:
    """A panel's letter in brackets. After (z) comes (aa)."""
    return f"({ascii_lowercase[index % 26] * (index // 26 + 1)})"


@dataclass(frozen=True)
class Page:
    """A figure that is still to be drawn. It can be sent to another process, and equal pages look the same."""

    panels: tuple[Panel, ...]
    columns: int | None = None  # at most; by default, what the panels fill best

    @property
    def usual_width(self) -> float:
        """In millimetres: a single column for one panel, a column and a half for two in a row, else a double one."""
        if len(self.panels) == 1:
            return SINGLE_COLUMN_MM
        if min(self._wanted_columns, len(self.panels)) == 2:
            return COLUMN_AND_A_HALF_MM
        return DOUBLE_COLUMN_MM

    def drawn(self, millimetres: float, font: str | None = None) -> Canvas:
        """Draws the panels on a canvas of that width, which is as high as they need."""
        canvas = Canvas(millimetres / MM_PER_INCH * POINTS_PER_INCH, font)
        columns = min(self._wanted_columns, len(self.panels), max(int(canvas.width / _NARROWEST_PANEL), 1))
        if len(self.panels) == 4 and columns == 3:
            columns = 2  # so that no panel stands alone in its row
        cell = canvas.width / columns
        width = cell - 2 * _PADDING
        rooms = np.array([panel.room(canvas, width) for panel in self.panels])
        # Rows are drawn from the bottom, so that the height need not be known.
        canvas.height = self._draw_legend(canvas)
        shared = Room(*rooms.max(axis=0))
        box_width = width - shared.left - shared.right
        for first in reversed(range(0, len(self.panels), columns)):
            row = Room(*rooms[first : first + columns].max(axis=0))
            bottom = canvas.height + _PADDING + row.bottom
            height = max(row.aspect * box_width, row.height)
            headings = []
            for column, panel in enumerate(self.panels[first : first + columns]):
                left = column * cell + _PADDING
                box = Box(left + shared.left, bottom, box_width, height)
                panel.draw(canvas, box, width)
                headings.append(self._draw_heading(canvas, first + column, left, box))
            canvas.height = bottom + height + max(headings) + _PADDING
        return canvas

    @property
    def _wanted_columns(self) -> int:
        if self.columns:
            return self.columns
        if len(self.panels) in (4, 7, 8) or len(self.panels) > 12:
            return 4
        return 3

    def _draw_heading(self, canvas: Canvas, index: int, left: float, box: Box) -> float:
        """Writes a panel's letter and title above its box, and returns the height that they take."""
        has_letter = len(self.panels) > 1
        start = max(box.left, left + _LETTER_ROOM * has_letter)
        lines = canvas.lines(self.panels[index].title, box.right - start, most=2)
        count = max(len(lines), has_letter)
        canvas.write(lines, (start, box.top + 5), align=(0, 0))
        if has_letter:
            canvas.write(letter_of(index), (left, box.top + 5 + (count - 1) * _LINE), 8.5, (0, 0), bold=True)
        return 3 + count * _LINE

    def _draw_legend(self, canvas: Canvas) -> float:
        """Draws the legend in centred rows below the panels, where it hides nothing. Returns its height."""
        inks = {name: ink for panel in self.panels for name, ink in panel.legend.items()}
        room = canvas.width - 2 * _PADDING
        rows: list[list[tuple[str, Ink, float]]] = []
        used = math.inf
        for name, ink in inks.items():
            text = "".join(canvas.lines(name, room - 2 * _KEY, most=1))
            width = _KEY + 3 + canvas.width_of(text) + _LEGEND_GAP
            if used + width > room + _LEGEND_GAP:
                rows.append([])
                used = 0
            rows[-1].append((text, ink, width))
            used += width
        for below, row in enumerate(reversed(rows)):
            left = (canvas.width + _LEGEND_GAP - sum(width for _, _, width in row)) / 2
            middle = (below + 0.6) * (_LINE + 2)
            for text, ink, width in row:
                _draw_key(canvas, ink, Box(left, middle - 3, _KEY, 6))
                canvas.write(text, (left + _KEY + 3, middle), align=(0, 0.5))
                left += width
        return len(rows) * (_LINE + 2)


def _draw_key(canvas: Canvas, ink: Ink, box: Box) -> None:
    if ink.marker:
        canvas.draw(box.at([(0.7, 0.5)]), ink)
    elif ink.fill is not None:
        canvas.draw(box.outline, ink)
    else:
        canvas.draw(box.at([(0, 0.5), (1, 0.5)]), ink)
