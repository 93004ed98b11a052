"""Compares two units as wholes, with their prefixes, their multiples and what they are counted as."""

import math
import re
from dataclasses import dataclass

from extractml.tables.syntax.units import known_unit, same_unit, tidy, units_conflict

_PREFIXES = {"p": 1e-12, "n": 1e-9, "µ": 1e-6, "μ": 1e-6, "u": 1e-6, "m": 1e-3, "d": 0.1, "": 1.0, "k": 1e3}
_PART = re.compile(r"(\d+(?:\.\d+)?)? ?(?:([pnµμumdk]?)(mol|g|l)(?![a-z])|(%|[^\W\d]+|°\w))?(.*)")
_INVERSE = re.compile(r"[ ·.*]((?:\d+ ?)?[^\W\d]+) ?\^?[-−–⁻][1¹]")  # as in mg g-1
_SHARES = re.compile(r"\(?\b[vwmp] ?/ ?[vwmp]\b\)?")  # v/v and its like only say what a percentage is of
_BASES = {"dry": r"d\.?[wmb]\.?|dry|ms|ps|seco|seca", "fresh": r"f\.?[wm]\.?|w\.?[wb]\.?|fresh|wet|pf|fresc[oa]"}
_EQUIVALENTS = re.compile(r"\b(?:[a-z]{1,3}e|eag|eq?[ctr])\b")  # such as GAE, QE and TE


@dataclass(frozen=True)
class _Part:
    """What stands on one side of a slash: `100 g DW` is 100 of the base g, with the remark dw."""

    size: float
    base: str
    remark: str


def units_differ(one: str | None, other: str | None) -> bool:
    """Whether a number in one unit means something else in the other, as in mg/g and mg/100 g.

    A unit that only says less, as mg/g does beside mg GAE/g DW, is taken for the same.
    """
    if not one or not other or same_unit(one, other):
        return False
    parts = _parts(one)
    other_parts = _parts(other)
    if not parts or not other_parts:
        return False
    if len(parts) == len(other_parts) == 1 and not any(known_unit(side[0].base) for side in (parts, other_parts)):
        return False  # two words of the user's own
    if [part.base for part in parts] != [part.base for part in other_parts]:
        return len(parts) != 1 or len(other_parts) != 1 or units_conflict(parts[0].base, other_parts[0].base)
    if not math.isclose(_size(parts), _size(other_parts)):
        return True
    return _remarks_differ(" ".join(part.remark for part in parts), " ".join(part.remark for part in other_parts))


def _parts(unit: str) -> list[_Part]:
    text = _SHARES.sub("", tidy(unit))
    text = _INVERSE.sub(r"/\1", text).replace(" per ", "/")
    text = re.sub(r"(?<=[gl])(?=[A-Z]{2})", " ", text)  # mgGAE
    parts = []
    for side in filter(None, (side.strip(" ,()") for side in re.split("[/:]", text))):
        found = _PART.fullmatch((known_unit(side) or side).lower())
        assert found  # every piece of the pattern is optional
        multiple, prefix, metric, word, remark = found.groups("")
        size = float(multiple or 1) * _PREFIXES[prefix]
        parts.append(_Part(size, metric or known_unit(word) or word, remark))
    return parts


def _size(parts: list[_Part]) -> float:
    return parts[0].size / math.prod(part.size or 1 for part in parts[1:])


def _remarks_differ(one: str, other: str) -> bool:
    """Whether two units name different standards, or a dry and a fresh weight."""
    bases = [
        {basis for basis, words in _BASES.items() if re.search(rf"\b(?:{words})(?!\w)", remark)}
        for remark in (one, other)
    ]
    # GAE is EAG in Spanish and Portuguese.
    standards = [{"".join(sorted(word)) for word in _EQUIVALENTS.findall(remark)} for remark in (one, other)]
    return any(first and second and first != second for first, second in (bases, standards))
