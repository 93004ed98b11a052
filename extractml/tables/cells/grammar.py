"""What one cell can say. Its numbers stay text here, since only the whole column shows their decimal mark."""

import math
import re
from dataclasses import dataclass, replace

from extractml.tables.cells.decimal_marks import readings
from extractml.tables.cells.units import is_unit, tidy

_LONGEST = 200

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
    number: str
    tail: str = ""  # a unit, significance letters, or both
    sd: str = ""
    joint: str = ""  # of a ratio: `:`, `/`, or `clock` once a spreadsheet has made a time of it
    right: str = ""  # a ratio's second number
    bracketed: "Cell | None" = None

    @property
    def tokens(self) -> list[str]:
        inner = self.bracketed.tokens if self.bracketed else []
        return [token for token in (self.number, self.sd, self.right, *inner) if token]


def mark_of(text: str) -> str:
    """A cell's text, such that `n. d.` equals `N.D.`"""
    return tidy(text).translate(_SIGNS).casefold().replace(" ", "")


def is_missing(text: str) -> bool:
    return mark_of(text) in _MISSING


def is_censored(text: str) -> bool:
    """Not detected, a trace, or beyond a limit: neither a number nor nothing."""
    return _CENSORED.fullmatch(mark_of(text)) is not None


def parse(text: str) -> Cell | None:
    if _PLAIN.fullmatch(text):
        return Cell(text)
    if len(text := tidy(text)) > _LONGEST:
        return None
    text = _PLUS_MINUS.sub("±", text.translate(_SIGNS))
    if "±" in text and _POWER_OF_TEN.search(text) and not _POWER_OF_TEN.search(text.partition("±")[0]):
        return None  # the power in 1.2 ± 0.3 × 10³ may belong to both numbers
    text = _POWER_OF_TEN.sub(lambda power: "e" + (power[1] or power[2] or power[3]).translate(_RAISED), text)
    if not (parts := _BRACKETED.fullmatch(text)):
        return _unbracketed(text)
    # An axial run's code serves only to tell which number is the actual level, so any value will do for it.
    before, inside, after = (re.sub(r"^([+-]?) ?α$", r"\g<1>1.4142", part.strip()) for part in parts.groups())
    if not before:  # accountants write a negative number as (5)
        return _unbracketed(f"{inside} {after}".strip()) if "±" in inside else None
    outer, inner = _unbracketed(before), _unbracketed(inside)
    if not (outer and inner):
        return None if re.match(r"[^\w±%°]|\d", inside) else _unbracketed(f"{before} {inside} {after}".strip())
    if not re.fullmatch(_TAIL, after):
        return None
    return replace(outer, bracketed=inner, tail=f"{outer.tail} {after}".strip())


def _unbracketed(text: str) -> Cell | None:
    if found := _RATIO.fullmatch(re.sub(r"^1 ?g ?/(?=.*\d ?m[lL]$)", "1 g:", text)):
        left, left_unit, joint, right, seconds, tail = found.groups()
        if joint == ":" or not left_unit:  # 5 mg/100 g is no ratio
            padded = joint == ":" and (re.match(r"0\d", left) or re.match(r"0\d", right))
            unit = f"{left_unit}:{tail}" if left_unit else tail
            return Cell(left, unit, joint="clock" if seconds or padded else joint, right=right)
    if not (found := _MEASUREMENT.fullmatch(text)):
        return None
    number, tail, sd, sd_tail = (part.strip() for part in found.groups(""))
    return Cell(number, sd_tail if sd_tail.startswith(tail) else f"{sd_tail} {tail}".strip(), sd)


def split_letters(tail: str) -> tuple[str, str]:
    """A tail as its unit and what may be significance letters. Stars and daggers are dropped."""
    tail = tail.rstrip("*†‡ ")
    found = _LETTERS.search(tail)
    if not found or (len(found[0]) > 1 and is_unit(found[0]) and found[0] != "cc"):
        return tail, ""
    return tail[: found.start()].strip(), found[0]


def leading_number(text: str) -> float:
    """A cell's rough value, to compare columns by. NaN if it has none."""
    cell = parse(text)
    return min(readings(cell.number).values(), default=math.nan) if cell else math.nan


def is_number(text: str) -> bool:
    """Whether a cell reads as a number without its column's help; `24 runs were made` does not."""
    if _PLAIN.fullmatch(text):
        return True
    if not (cell := parse(text)):
        return False
    unit, letters = split_letters(cell.tail)
    return bool(cell.sd) or is_unit(cell.tail) or ((not unit or is_unit(unit)) and len(letters) <= 3)
