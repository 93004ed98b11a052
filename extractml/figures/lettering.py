"""Measures and draws a line of text. It is never read as mathematics, so users' names show as typed."""

import math
import textwrap
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.font_manager import FontProperties

from extractml.figures.fonts import font_chain, installed_fonts

# Sizes, in points.
LABEL_SIZE = 7.5
SMALL_SIZE = 6.5
LINE_HEIGHT = 1.2  # in sizes
CAPITAL_HEIGHT = 0.72

POINTS_PER_INCH = 72
_MEASURING_DPI = 720  # so fine that fitting letters to pixels does not change their widths
_MOST_KEPT = 2000  # lines; a report repeats a few hundred on panel after panel
_MOST_LINES = 3


@dataclass(frozen=True)
class Words:
    """One line of text, and how it looks."""

    text: str
    font: str | None
    size: float
    bold: bool = False
    colour: str = "black"
    angle: float = 0

    @property
    def width(self) -> float:
        """In points."""
        return _width_per_size(self.text, self.font, self.bold) * self.size

    def draw(self, renderer: Any, x: float, y: float) -> None:
        """Draws it from a point of its baseline, in the renderer's own units."""
        if not isinstance(renderer, RendererAgg):
            self._write(renderer, x, y)
            return
        pixels, left, bottom = _stamp(self, renderer.dpi)
        renderer.draw_image(renderer.new_gc(), round(x) + left, round(y) + bottom, pixels)

    def _write(self, renderer: Any, x: float, y: float) -> None:
        pen = renderer.new_gc()
        pen.set_foreground(self.colour)
        if renderer.flipy():
            y = renderer.get_canvas_width_height()[1] - y
        properties = _properties(self.font, self.size, self.bold, isinstance(renderer, RendererSVG))
        renderer.draw_text(pen, x, y, self.text, properties, self.angle)
        pen.restore()


def broken(text: str, font: str | None, size: float, room: float, most: int = _MOST_LINES) -> list[str]:
    """Breaks a text into lines that are at most `room` points wide, and cuts it short after `most` of them."""
    text = " ".join(text.split())
    if not text:
        return []
    width = Words(text, font, size).width
    if width <= room:
        return [text]
    name, bracket, unit = text.rpartition(" (")
    if name and most > 1:  # a unit is best kept whole, on a line of its own
        lines = [name, bracket.strip() + unit]
        if Words(lines[1], font, size).width <= room:
            lines[:1] = broken(name, font, size, room, most - 1)
            if not lines[-2].endswith("…"):
                return lines
    letters = max(int(len(text) * room / width), 4)
    while True:
        if most == 1:
            lines = [text[: letters - 1].rstrip() + "…"]
        else:
            lines = textwrap.wrap(text, letters, max_lines=most, placeholder="…")
        if letters <= 4 or all(Words(line, font, size).width <= room for line in lines):
            return lines
        letters -= 1


@cache
def _properties(font: str | None, size: float, bold: bool, for_svg: bool = False) -> FontProperties:
    """An SVG names the fonts that are not installed too, for the reader's computer. Elsewhere they only cost time."""
    families = list(font_chain(font)) if for_svg else installed_fonts(font_chain(font))
    return FontProperties(family=families, size=size, weight="bold" if bold else "normal")


@lru_cache(_MOST_KEPT)
def _width_per_size(text: str, font: str | None, bold: bool) -> float:
    properties = _properties(font, LABEL_SIZE, bold)
    pixels, _, _ = RendererAgg(1, 1, _MEASURING_DPI).get_text_width_height_descent(text, properties, ismath=False)
    return pixels * POINTS_PER_INCH / _MEASURING_DPI / LABEL_SIZE


@lru_cache(_MOST_KEPT)
def _stamp(words: Words, dpi: float) -> tuple[np.ndarray, int, int]:
    """The pixels of a text, with their corner's place from its start. Copying them is far quicker than typesetting."""
    pixels_per_point = dpi / POINTS_PER_INCH
    length = words.width * pixels_per_point
    margin = 1.3 * words.size * pixels_per_point
    across = length * math.cos(math.radians(words.angle))
    up = length * math.sin(math.radians(words.angle))
    left = math.floor(min(across, 0) - margin)
    bottom = math.floor(min(up, 0) - margin)
    renderer = RendererAgg(math.ceil(abs(across) + 2 * margin), math.ceil(abs(up) + 2 * margin), dpi)
    words._write(renderer, -left, -bottom)
    return np.asarray(renderer.buffer_rgba())[::-1].copy(), left, bottom
