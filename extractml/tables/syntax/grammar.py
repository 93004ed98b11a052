"""What one cell can say. Its numbers stay text here, since only the whole column shows their decimal mark."""

import math
import re
from dataclasses import dataclass, replace

from extractml.tables.syntax.decimal_marks import readings
from extractml.tables.syntax.units import is_unit, tidy

_LONGEST = 200  # characters; no number is longer, and the patterns stay quick
_MOST_LETTERS = 3  # significance letters after a number; more make a word

_SIGNS = str.maketrans({**dict.fromkeys("−–—‒‐‑", "-"), "’": "'", "∶": ":", "٫": "."})
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789-+")
_POWER_OF_TEN = re.compile(r"(?<=\d) ?[x×*·] ?10(?:\^([+-]?\d{1,3})|(-\d{1,3})|([⁻⁺]?[⁰¹²³⁴⁵⁶⁷⁸⁹]{1,3}))")
_PLUS_MINUS = re.compile(r"\+ ?/ ?-|\+-")

_PLAIN = re.compile(r"-?[0-9]{1,30}(?:[.,][0-9]{1,30})?")  # most cells, which need no closer look
_NUMBER = r"(?:[+-] ?)?(?:\d{1,3}(?: \d{3})+(?!\d)(?:[.,]\d+)?|\d[\d.,']*+|[.,]\d++)(?:[eE][+-]?\d++)?"
_TAIL = r"(?:(?:[^\W\d_]|[%‰°*†‡])[^±:]*)?"
_MEASUREMENT = re.compile(rf"({_NUMBER}) ?({_TAIL})(?:± ?({_NUMBER}) ?({_TAIL}))?")
_RATIO = re.compile(rf"({_NUMBER}) ?([^\W\d_]*) ?([:/]) ?({_NUMBER})(:00(?: AM)?)? ?({_TAIL})")
_BRACKETED = re.compile(r"([^()\[\]]*)[(\[]([^()\[\]]*)[)\]](.*)")
_LETTERS = re.compile(r"(?:^|(?<=[ %]))[a-zA-Z](?:[,-] ?[a-zA-Z]|[a-zA-Z]){0,7}$")

_MISSING = {"", "-", "--", "---", ".", "..", "...", "/", "?", "*", "_", "na", "n/a", "n.a", "n.a.", "#n/a", "<na>"}
_MISSING |= {"nan", "null", "none", "missing", "nm", "n.m.", "nt", "n.t.", "notmeasured", "nottested", "notavailable"}
_CENSORED = re.compile(
    r"[<>≤≥].*|n[./]?[dq]\.?|b\.?[dq]\.?l\.?|(?:b|below)?lo[dq]|tr\.?|traces?|not(?:detected|determined|quantified)"
)


@dataclass(frozen=True)
class Cell:
    """The parts of a cell that holds a number, such as `12.3 ± 0.4a`, `1:30` or `60 (-1)`."""

    number: str
    tail: str = ""  # a unit, significance letters, or both
    sd: str = ""
    joint: str = ""  # of a ratio: `:`, `/`, or `clock` once a spreadsheet has made a time of it
    right: str = ""  # a ratio's second number
    bracketed: "Cell | None" = None

    @property
    def tokens(self) -> list[str]:
        """Every number in the cell, as it was typed."""
        tokens = [token for token in (self.number, self.sd, self.right) if token]
        if self.bracketed:
            tokens += self.bracketed.tokens
        return tokens


def mark_of(text: str) -> str:
    """Drops a cell's case and spacing, so that `n. d.` equals `N.D.`"""
    return tidy(text).translate(_SIGNS).casefold().replace(" ", "")


def is_missing(text: str) -> bool:
    """Whether a cell is empty, or says that nothing was measured."""
    return mark_of(text) in _MISSING


def is_censored(text: str) -> bool:
    """Whether a cell says not detected, a trace, or beyond a limit: neither a number nor nothing."""
    return _CENSORED.fullmatch(mark_of(text)) is not None


def parse(text: str) -> Cell | None:
    """Splits a cell into its numbers and what follows them. None if it does not start with a number."""
    if _PLAIN.fullmatch(text):
        return Cell(text)
    text = tidy(text)
    if len(text) > _LONGEST:
        return None
    text = _PLUS_MINUS.sub("±", text.translate(_SIGNS))
    if "±" in text and _POWER_OF_TEN.search(text) and not _POWER_OF_TEN.search(text.partition("±")[0]):
        return None  # the power in 1.2 ± 0.3 × 10³ may belong to both numbers
    text = _POWER_OF_TEN.sub(_as_exponent, text)
    parts = _BRACKETED.fullmatch(text)
    if parts:
        return _bracketed(*map(_without_alpha, parts.groups()))
    return _unbracketed(text)


def _as_exponent(power: re.Match[str]) -> str:
    """Writes ×10³ as e3."""
    return "e" + (power[1] or power[2] or power[3]).translate(_RAISED)


def _without_alpha(part: str) -> str:
    """Puts a number for α. An axial code serves only to tell which number is the actual level, so any will do."""
    return re.sub(r"^([+-]?) ?α$", r"\g<1>1.4142", part.strip())


def _bracketed(before: str, inside: str, after: str) -> Cell | None:
    """Parses a cell whose brackets hold a second number, a unit or significance letters."""
    if not before:
        if "±" not in inside:  # accountants write a negative number as (5)
            return None
        return _unbracketed(f"{inside} {after}".strip())
    outer = _unbracketed(before)
    inner = _unbracketed(inside)
    if not (outer and inner):
        if re.match(r"[^\w±%°]|\d", inside):
            return None
        return _unbracketed(f"{before} {inside} {after}".strip())
    if not re.fullmatch(_TAIL, after):
        return None
    return replace(outer, bracketed=inner, tail=f"{outer.tail} {after}".strip())


def _unbracketed(text: str) -> Cell | None:
    return _ratio(text) or _measurement(text)


def _ratio(text: str) -> Cell | None:
    """Parses 1:30, 1/30, 1 g/30 mL, or the 01:30:00 that a spreadsheet makes of them."""
    found = _RATIO.fullmatch(re.sub(r"^1 ?g ?/(?=.*\d ?m[lL]$)", "1 g:", text))
    if not found:
        return None
    left, left_unit, joint, right, seconds, tail = found.groups()
    if joint == "/" and left_unit:  # 5 mg/100 g is no ratio
        return None
    padded = joint == ":" and (re.match(r"0\d", left) or re.match(r"0\d", right))
    if seconds or padded:
        joint = "clock"
    if left_unit:
        tail = f"{left_unit}:{tail}"
    return Cell(left, tail, joint=joint, right=right)


def _measurement(text: str) -> Cell | None:
    """Parses a number, with or without its SD."""
    found = _MEASUREMENT.fullmatch(text)
    if not found:
        return None
    number, tail, sd, sd_tail = (part.strip() for part in found.groups(""))
    if sd_tail.startswith(tail):
        return Cell(number, sd_tail, sd)
    return Cell(number, f"{sd_tail} {tail}".strip(), sd)


def split_letters(tail: str) -> tuple[str, str]:
    """Splits a tail into its unit and what may be significance letters. Stars and daggers are dropped."""
    tail = tail.rstrip("*†‡ ")
    found = _LETTERS.search(tail)
    if not found or (len(found[0]) > 1 and is_unit(found[0]) and found[0] != "cc"):
        return tail, ""
    return tail[: found.start()].strip(), found[0]


def leading_number(text: str) -> float:
    """A cell's rough value, to compare columns by. NaN if it has none."""
    cell = parse(text)
    if not cell:
        return math.nan
    return min(readings(cell.number).values(), default=math.nan)


def is_number(text: str) -> bool:
    """Whether a cell reads as a number without its column's help; `24 runs were made` does not."""
    if _PLAIN.fullmatch(text):
        return True
    cell = parse(text)
    if not cell:
        return False
    if cell.sd or is_unit(cell.tail):
        return True
    unit, letters = split_letters(cell.tail)
    return (not unit or is_unit(unit)) and len(letters) <= _MOST_LETTERS
