"""Numbers as a journal prints them: real minus signs, powers of ten, and digits that suit the precision."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from extractml.text import p_statement, p_value
from extractml.typeset.spans import P, Rich, Text, rich, sup

MINUS = "−"
STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"))
STARS_NOTE = rich("* ", P, " < 0.05; ** ", P, " < 0.01; *** ", P, " < 0.001.")

# Between these sizes a number is written out; beyond them it gets a power of ten.
_SMALLEST_PLAIN = 1e-4
_LARGEST_PLAIN = 1e7
_MOST_DECIMALS = 5  # of a column; with more, powers of ten are easier to read
_TUNED_DIGITS = 3
_MOST_TYPED_DECIMALS = 4  # a number with more was computed


def fixed(value: float, decimals: int) -> str:
    """Writes a number with so many decimals. Empty where it is missing."""
    if math.isnan(value):
        return ""
    if math.isinf(value):
        return "∞" if value > 0 else f"{MINUS}∞"
    rounded = round(float(value), decimals) + 0.0  # adding 0 turns −0 into 0
    return f"{rounded:.{max(decimals, 0)}f}".replace("-", MINUS)


def decimals_for(size: float, digits: int) -> int:
    """Counts the decimals that give a number of this size so many significant digits."""
    if not math.isfinite(size) or size == 0:
        return 0
    exponent = int(f"{size:.{digits - 1}e}".partition("e")[2])
    return max(digits - 1 - exponent, 0)


def number(value: float, digits: int = 4) -> Text:
    """Writes a number to so many significant digits, with a power of ten if it is very small or large."""
    if not math.isfinite(value) or value == 0 or _SMALLEST_PLAIN <= abs(value) < _LARGEST_PLAIN:
        return fixed(value, decimals_for(value, digits))
    return typeset(f"{value:.{digits - 1}e}")


def tuned(value: float) -> Text:
    """Writes a value that a search arrived at, which is good to three digits at most: 48.7, or 1.62 × 10⁵."""
    written = f"{value:.{_TUNED_DIGITS - 1}e}"
    if 10**_TUNED_DIGITS <= abs(float(written)) < math.inf:
        return typeset(written)
    return number(value, _TUNED_DIGITS)


def typeset(written: str) -> Text:
    """Gives a number that is already written, such as -1.2e-07, its minus signs and its power of ten."""
    mantissa, _, exponent = written.partition("e")
    mantissa = mantissa.replace("-", MINUS)
    if not exponent:
        return mantissa
    return f"{mantissa} × 10" + sup(fixed(int(exponent), 0))


def setting(value: float, digits: int = 4) -> Text:
    """Writes a number without trailing zeros, as a factor's level is written."""
    text = number(value, digits)
    if isinstance(text, str) and "." in text:
        return text.rstrip("0").rstrip(".")
    return text


def typed_decimals(values: ArrayLike, most: int = _MOST_TYPED_DECIMALS) -> int | None:
    """Finds with how many decimals settings or measurements were typed; None if they need more than `most`."""
    numbers = np.asarray(values, float)
    known = numbers[np.isfinite(numbers)]
    for decimals in range(most + 1):
        if (np.abs(known - known.round(decimals)) <= 1e-12 * np.abs(known)).all():
            return decimals
    return None


def as_typed(value: float) -> Text:
    """Writes a level or a limit as it was typed. A computed one, such as a third, gets four digits."""
    decimals = typed_decimals([value])
    if decimals is None or abs(value) >= _LARGEST_PLAIN:
        return setting(value)
    return fixed(value, decimals)


def aligned(values: Iterable[float], digits: int = 3) -> list[Text]:
    """Writes a column with the same decimals throughout, so that its typical number has so many digits."""
    column = [float(value) for value in values]
    sizes = [abs(value) for value in column if math.isfinite(value) and value]
    decimals = decimals_for(float(np.median(sizes or [0])), digits)
    if decimals > _MOST_DECIMALS or max(sizes, default=0) >= _LARGEST_PLAIN:
        return [number(value, digits) for value in column]
    return [fixed(value, decimals) for value in column]


def p_text(p: float) -> str:
    """Writes a p-value for a table's cell."""
    return p_value(p).replace(" ", "")


def p_phrase(p: float) -> Rich:
    """Writes a p-value for a sentence: p = 0.0123, or p < 0.0001."""
    return P + p_statement(p).removeprefix("p")


def stars(p: float) -> str:
    """The stars that `STARS_NOTE` explains; none for a p-value that is larger, or missing."""
    return next((mark for limit, mark in STARS if p < limit), "")
