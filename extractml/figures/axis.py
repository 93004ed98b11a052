"""An axis: its range, its ticks and their numbers, and the frame that two of them make."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from extractml.arrays import Floats
from extractml.figures.canvas import Box, Canvas, Ink, pieces
from extractml.figures.lettering import LABEL_SIZE, LINE_HEIGHT, SMALL_SIZE

TICK = 2.5  # points
GAP = 2.0  # between a tick, its number and the label

_PADDING = 0.06  # of the range, so that no mark lies on the frame
_PLAIN_NUMBERS = (1e-3, 1e5)  # an axis whose largest number is outside these uses powers of ten
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_SLANT = 40  # degrees, of names that do not fit side by side
_NAME_ROOM = 0.42  # of a panel's width
_MOST_SLANTED_NAMES = 12


@dataclass(frozen=True)
class Axis:
    """One direction of a panel. Where its ends are not given, `covering` finds them."""

    label: str = ""
    low: float = math.nan
    high: float = math.nan
    log: bool = False
    whole: bool = False  # only whole numbers get a tick
    names: tuple[str, ...] = ()  # of the places 0, 1, 2 and so on, in place of numbers

    def covering(self, values: ArrayLike) -> "Axis":
        """The axis with its open ends a little beyond the values."""
        if self.names and math.isnan(self.low):
            return replace(self, low=-0.6, high=len(self.names) - 0.4)
        scaled = self._scaled(np.append(values, (self.low, self.high)))
        scaled = scaled[np.isfinite(scaled)]
        if not len(scaled):
            scaled = np.zeros(1)
        size = np.abs(scaled).max()
        padding = _PADDING * np.ptp(scaled)
        if padding <= 1e-10 * size:  # the values are all the same, but for rounding
            padding = _PADDING * size or 1
        ends = np.array([scaled.min() - padding, scaled.max() + padding])
        if self.log:
            ends = 10**ends
        low, high = np.where(np.isnan([self.low, self.high]), ends, [self.low, self.high]).tolist()
        return replace(self, low=low, high=high)

    def share(self, values: ArrayLike) -> Floats:
        """How far along the axis each value lies, from 0 to 1. An infinite one lies at an end."""
        low, high = self._scaled([self.low, self.high])
        shares = (self._scaled(values) - low) / (high - low)
        return np.nan_to_num(shares, nan=np.nan, posinf=1, neginf=0)

    @cached_property
    def ticks(self) -> tuple[Floats, list[str]]:
        """The ticks' shares of the axis, and what is written at each."""
        if self.names:
            return self.share(np.arange(len(self.names))), list(self.names)
        if self.log and self.high > 8 * self.low:
            values = _log_ticks(self.low, self.high)
            return self.share(values), [numerals(value[None])[0].removeprefix("1×") for value in values]
        values = round_values(self.low, self.high, 5, self.whole)
        if max(map(len, numerals(values)), default=0) > 4:
            values = round_values(self.low, self.high, 4, self.whole)
        return self.share(values), numerals(values)

    def _scaled(self, values: ArrayLike) -> Floats:
        values = np.asarray(values, float)
        if self.log:
            return np.log10(np.where(values > 0, values, np.nan))
        return values


def round_values(low: float, high: float, most_steps: int, whole: bool = False) -> Floats:
    """Evenly spaced round numbers from `low` to `high`."""
    values = np.asarray(MaxNLocator(most_steps, steps=[1, 2, 2.5, 5, 10], integer=whole).tick_values(low, high))
    slack = 1e-6 * (high - low)
    values = values[(values >= low - slack) & (values <= high + slack)]
    if whole:
        values = values[values % 1 == 0]
    if len(values) < 3 and most_steps < 8:
        return round_values(low, high, most_steps + 1, whole)
    return values


def numerals(values: Floats) -> list[str]:
    """Writes round numbers with the same decimals, real minus signs, and a power of ten where they are extreme."""
    largest = np.abs(values).max(initial=0)
    power = 0
    if largest and not _PLAIN_NUMBERS[0] <= largest < _PLAIN_NUMBERS[1]:
        power = math.floor(math.log10(largest) + 1e-9)
    values = values / 10.0**power
    slack = 1e-4 * np.abs(np.diff(values)).min(initial=largest / 10.0**power)
    decimals = next((count for count in range(12) if np.abs(values - values.round(count)).max(initial=0) <= slack), 12)
    texts = []
    for value in values.round(decimals) + 0.0:  # adding 0 turns -0 into 0
        text = f"{value:.{decimals}f}".replace("-", "−")
        if power and value:
            text = f"{text}×10{str(power).translate(_SUPERSCRIPTS)}"
        texts.append(text)
    return texts


def _log_ticks(low: float, high: float) -> Floats:
    powers = np.arange(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for multiples in ([1, 2, 5], [1, 3], [1]):
        values = np.outer(10.0**powers, multiples).ravel()
        values = values[(values >= low * (1 - 1e-9)) & (values <= high * (1 + 1e-9))]
        if len(values) <= 6:
            break
    return values[:: math.ceil(len(values) / 6)]


@dataclass(frozen=True)
class Frame:
    """Two axes with their words broken to fit a panel that is `room` points wide."""

    canvas: Canvas
    x: Axis
    y: Axis
    room: float

    @property
    def left(self) -> float:
        """The margin that the upright axis needs."""
        return self._beside_ticks + GAP + len(self._y_label) * LINE_HEIGHT * LABEL_SIZE

    @property
    def bottom(self) -> float:
        """The margin that the level axis needs."""
        return self._below_ticks + GAP + len(self._x_label) * LINE_HEIGHT * LABEL_SIZE

    @property
    def right(self) -> float:
        """The margin that the last number needs."""
        if self.x.names:
            return 0
        return self.canvas.width_of(max(self.x.ticks[1], key=len, default=""), SMALL_SIZE) / 2

    @property
    def height(self) -> float:
        """The least height of the box: that of the upright label."""
        return self._widest(self._y_label, LABEL_SIZE)

    def draw(self, box: Box) -> None:
        """Draws the box with its ticks, numbers and labels."""
        canvas = self.canvas
        along = box.at(np.outer(self.x.ticks[0], (1, 0)))
        upward = box.at(np.outer(self.y.ticks[0], (0, 1)))
        canvas.draw(box.outline, Ink())
        canvas.draw(np.vstack([pieces(along, along - (0, TICK)), pieces(upward, upward - (TICK, 0))]), Ink())
        for place, text in zip(along - (0, TICK + GAP), self._spaced(box.width), strict=True):
            if self._is_slanted:
                canvas.write(text, place, SMALL_SIZE, (1, 0.7), angle=_SLANT)
            else:
                canvas.write(text, place, SMALL_SIZE, (0.5, 1))
        for place, text in zip(upward - (TICK + GAP, 0), self._y_texts, strict=True):
            canvas.write(text, place, SMALL_SIZE, (1, 0.5))
        middle_x, middle_y = box.at((0.5, 0.5))
        middle_x = min(middle_x, box.right + self.right - self._widest(self._x_label, LABEL_SIZE) / 2)
        canvas.write(self._x_label, (middle_x, box.bottom - self._below_ticks - GAP), align=(0.5, 1))
        canvas.write(self._y_label, (box.left - self._beside_ticks - 2 * GAP, middle_y), align=(0.5, 0), angle=90)

    @cached_property
    def _x_label(self) -> list[str]:
        share = 0.55 if self.y.names else 0.76
        return self.canvas.lines(self.x.label, share * self.room)

    @cached_property
    def _y_label(self) -> list[str]:
        return self.canvas.lines(self.y.label, 0.66 * self.room)

    @cached_property
    def _x_texts(self) -> list[str]:
        texts = self._cut(self.x)
        step = math.ceil(len(texts) / _MOST_SLANTED_NAMES)
        return [text if index % step == 0 else "" for index, text in enumerate(texts)]

    @cached_property
    def _y_texts(self) -> list[str]:
        return self._cut(self.y)

    def _spaced(self, width: float) -> list[str]:
        """The level axis's texts, with every other number left out if they would touch."""
        texts = self._x_texts
        closest = width * np.abs(np.diff(self.x.ticks[0])).min(initial=1)
        if self.x.names or self._widest(texts) + GAP < closest:
            return texts
        return ["" if index % 2 else text for index, text in enumerate(texts)]

    def _cut(self, axis: Axis) -> list[str]:
        room = _NAME_ROOM * self.room
        return ["".join(self.canvas.lines(text, room, SMALL_SIZE, most=1)) for text in axis.ticks[1]]

    def _widest(self, texts: list[str], size: float = SMALL_SIZE) -> float:
        return max((self.canvas.width_of(text, size) for text in texts), default=0)

    @cached_property
    def _is_slanted(self) -> bool:
        return bool(self.x.names) and (self._widest(self._x_texts) + GAP) * len(self.x.names) > 0.66 * self.room

    @cached_property
    def _beside_ticks(self) -> float:
        return TICK + GAP + self._widest(self._y_texts)

    @cached_property
    def _below_ticks(self) -> float:
        height = SMALL_SIZE
        if self._is_slanted:
            height += self._widest(self._x_texts) * math.sin(math.radians(_SLANT))
        return TICK + GAP + height
