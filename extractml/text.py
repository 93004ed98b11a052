"""Keeps users' text as text in spreadsheets and file names, and writes numbers for people."""

import math
import re
from collections.abc import Container, Iterable, Mapping

_FORMULA = re.compile(r"'*(?:[=@\t\r]|[+-](?![\d.]*(?:[eE][+-]?\d+)?$))")
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]")
_WINDOWS_DEVICES = re.compile(r"(?i)con|prn|aux|nul|com\d|lpt\d")
_LONGEST_STEM = 60

# Between these sizes a number is written out; beyond them it gets an exponent.
_SMALLEST_PLAIN = 1e-4
_LARGEST_PLAIN = 1e9
_SMALLEST_P = 1e-4
_MOST_ABOVE_THE_MIDDLE = 100  # times; shared decimals would give a larger number far too many digits

# A word that stands by itself: no part of a file's name, a key or a quoted header.
_LONE_WORD = re.compile(r"(?<![\w.'=-])\w+(?![\w-]|'(?!s\b)|\.\w)")
# Words of our sentences that are also abbreviations, as NO is for nitric oxide.
_SMALL_WORDS = re.compile(r"a[nst]|b[ey]|do|i[fnst]|no|o[fnr]|so|to|up|all|and|are|can|fit|for|has|low|not|per|set|the")

_NUMBER_WORDS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def escape_formula(cell: str) -> str:
    """Marks a CSV cell that a spreadsheet would take for a formula. A signed number or a lone sign is harmless."""
    if _FORMULA.match(cell):
        return f"'{cell}"
    return cell


def unescape_formula(cell: str) -> str:
    """Removes the mark that `escape_formula` added."""
    if cell.startswith("'") and _FORMULA.match(cell):
        return cell[1:]
    return cell


def printable(text: str) -> str:
    """Replaces control characters, which would be commands to a terminal and make a Word file unreadable."""
    return _CONTROL_CHARACTERS.sub("\ufffd", text)


def file_stem(name: str) -> str:
    """Turns a name into one harmless path part on every system. Different names can share a stem."""
    stem = re.sub(r"[^\w-]+", "-", name).strip("-")[:_LONGEST_STEM] or "unnamed"
    if _WINDOWS_DEVICES.fullmatch(stem):
        return f"{stem}_"
    return stem


def unused_name(name: str, taken: Container[object]) -> str:
    """The name, with as many underscores added as keep it apart from those that are taken."""
    while name in taken:
        name += "_"
    return name


def with_unit(name: str, unit: str | None) -> str:
    """The name with its unit in brackets, unless it already shows it."""
    bracketed = re.split(r"[()\[\]]", name)[1:]
    if unit and unit not in bracketed:
        return f"{name} ({unit})"
    return name


def with_labels(prose: str, labels: Mapping[str, str]) -> str:
    """Calls the factors and responses in a message by their labels, where that cannot change its sense.

    A name that is no word, such as time_min or x1, gives way to its label. Any other may be meant as a word, as
    time is in "each time". So it only takes the spelling of an abbreviation in its label: NaOH for naoh.
    """

    def labelled(found: re.Match[str]) -> str:
        name = found[0]
        if name not in labels or _SMALL_WORDS.fullmatch(name):
            return name
        if "_" in name or (name.islower() and not name.isalpha()):  # X5, in capitals, may be a cell's address
            return labels[name]
        for word in re.findall(r"\w+", labels[name]):
            if word.lower() == name and word[1:] != name[1:]:
                return word
        return name

    return _LONE_WORD.sub(labelled, prose)


def significant(value: float, digits: int = 4) -> str:
    """Writes a number to so many significant digits, never rounding its whole part. Empty where it is missing."""
    if math.isnan(value):
        return ""
    if not _SMALLEST_PLAIN <= abs(value) < _LARGEST_PLAIN:
        return f"{value + 0.0:.{digits}g}"  # adding 0.0 turns -0 into 0
    rounded = float(f"{value:.{digits}g}")  # 0.99999 has the digits of 1
    decimals = digits - 1 - math.floor(math.log10(abs(rounded)))
    return f"{value:.{max(decimals, 0)}f}"


def plain(value: float, digits: int = 4) -> str:
    """Writes a number like `significant`, but without trailing zeros, as a setting is written."""
    text = significant(value, digits)
    if "." in text and "e" not in text:
        return text.rstrip("0").rstrip(".")
    return text


def with_shared_decimals(values: Iterable[float], digits: int = 4) -> list[str]:
    """Writes numbers that stand together, such as an estimate and its limits, with the decimals of the middle one.

    Numbers of very different sizes each keep their own digits. A missing one is empty.
    """
    numbers = list(values)
    apart = [significant(number, digits) for number in numbers]
    sizes = sorted(abs(number) for number in numbers if number and math.isfinite(number))
    if not sizes or any("e" in text for text in apart):
        return apart
    middle = sizes[(len(sizes) - 1) // 2]
    decimals = len(significant(middle, digits).partition(".")[2])
    if round(sizes[0], decimals) == 0 or sizes[-1] > _MOST_ABOVE_THE_MIDDLE * middle:
        return apart
    return [text and f"{number + 0.0:.{decimals}f}" for number, text in zip(numbers, apart, strict=True)]


def interval_text(low: str, high: str) -> str:
    """Joins two written limits as "low to high". Empty where they are missing."""
    if not low:
        return ""
    return f"{low} to {high}"


def in_words(number: int) -> str:
    """Spells out a count up to ten."""
    if number < len(_NUMBER_WORDS):
        return _NUMBER_WORDS[number]
    return f"{number:,}"


def counted(number: int, noun: str) -> str:
    """Writes "one run" or "three runs"."""
    if number == 1:
        return f"one {noun}"
    return f"{in_words(number)} {noun}s"


def p_value(p: float) -> str:
    """Writes a p-value to four decimals. Empty where it is missing."""
    if math.isnan(p):
        return ""
    if p < _SMALLEST_P:
        return f"< {_SMALLEST_P:.4f}"
    return f"{p:.4f}"


def p_statement(p: float) -> str:
    """Writes a p-value for a sentence, as in "p = 0.0312" or "p < 0.0001"."""
    if p < _SMALLEST_P:
        return f"p {p_value(p)}"
    return f"p = {p_value(p)}"
