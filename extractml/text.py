"""Keeps users' text as text in spreadsheets and file names, and writes numbers for people."""

import math
import re
from collections.abc import Container

_FORMULA = re.compile(r"'*(?:[=@\t\r]|[+-](?![\d.]*(?:[eE][+-]?\d+)?$))")


def escape_formula(cell: str) -> str:
    """Marks a CSV cell that a spreadsheet would run. A signed number or a lone sign is harmless."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unescape_formula(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def printable(text: str) -> str:
    """Control characters would be commands to a terminal, and make a Word file unreadable."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]", "\ufffd", text)


def file_stem(name: str) -> str:
    """A name that is one harmless path part on every system. Different names can share a stem."""
    stem = re.sub(r"[^\w-]+", "-", name).strip("-")[:60] or "unnamed"
    return f"{stem}_" if re.fullmatch(r"(?i)con|prn|aux|nul|com\d|lpt\d", stem) else stem


def unused_name(name: str, taken: Container[object]) -> str:
    """The name, with as many underscores added as keep it apart from those that are taken."""
    while name in taken:
        name += "_"
    return name


def with_unit(name: str, unit: str | None) -> str:
    return f"{name} ({unit})" if unit and unit not in re.split(r"[()\[\]]", name)[1:] else name


def significant(value: float, digits: int = 4) -> str:
    """A number to so many significant digits, never rounding its whole part. Empty where it is missing."""
    if math.isnan(value):
        return ""
    rounded = float(f"{value:.{digits}g}")  # 0.99999 has the digits of 1
    if value == 0 or not 1e-4 <= abs(value) < 1e9:
        return f"{value + 0.0:.{digits}g}"
    return f"{value:.{max(digits - 1 - math.floor(math.log10(abs(rounded))), 0)}f}"


def plain(value: float, digits: int = 4) -> str:
    """The same without trailing zeros, as a setting is written."""
    text = significant(value, digits)
    return text.rstrip("0").rstrip(".") if "." in text and "e" not in text else text


def p_value(p: float) -> str:
    return "" if math.isnan(p) else "< 0.0001" if p < 1e-4 else f"{p:.4f}"
