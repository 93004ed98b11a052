"""One spelling for text that looks the same, and the units that researchers write."""

import re
import unicodedata
from functools import lru_cache

from extractml.text import unescape_formula

_LONGEST_UNIT = 40  # characters; anything longer is a remark
_LONGEST_QUOTE = 60  # characters of a cell that a message shows

_LOOKALIKES = str.maketrans({"º": "°", "˚": "°", **dict.fromkeys("\u200b\ufeff\u00ad\u200e\u200f\u2060")})

# Each line holds the spellings of one unit, the usual one first.
_SPELLINGS = """
%,pct,percent,per cent
°C,C,oC,deg C,degC,degree C,degrees C,celsius
°F,deg F
K,kelvin
s,sec,secs,second,seconds
min,mins,minute,minutes
h,hr,hrs,hour,hours
d,day,days
µL,uL
mL,cc,cm3
L,litre,liter
µg,ug,mcg
µm,um
µmol,umol
W,watt,watts
rpm,r/min
cP,cps,centipoise
mPa·s,mPa s,mPa.s
Pa·s,Pa.s
"""
_OTHER_UNITS = "ng mg g kg nm mm cm m mol mmol Pa kPa MPa bar psi atm kW Hz kHz V kV mV mA J kJ U IU N ppm ppb mesh"
_PROPERTY_UNITS = "cSt kDa kcal kGy meq"
_COUNTS = "times cycles fold °Bx Brix AU NTU FTU"
_USUAL = {
    spelling.casefold().replace(" ", ""): line.split(",")[0]
    for line in [*_SPELLINGS.strip().splitlines(), *_OTHER_UNITS.split(), *_PROPERTY_UNITS.split(), *_COUNTS.split()]
    for spelling in line.split(",")
}


def tidy(text: str) -> str:
    """Rewrites text in plain letters, digits and single spaces."""
    text = unescape_formula(text)
    if not text.isascii():
        text = unicodedata.normalize("NFC", "".join(map(_plain, text.translate(_LOOKALIKES))))
    return " ".join(text.split())


@lru_cache(maxsize=4096)
def _plain(character: str) -> str:
    """The ordinary form of a character, such as 5 for a full-width one."""
    # As a plain digit, a footnote's ¹ would join the number before it.
    if character in "µ⁻⁺" or unicodedata.category(character) == "No":
        return character
    return unicodedata.normalize("NFKC", character)


def shortened(text: str) -> str:
    """Quotes a cell for a message, cut short if it is long."""
    if len(text) <= _LONGEST_QUOTE:
        return f"'{text}'"
    return f"'{text[: _LONGEST_QUOTE - 3]}...'"


def known_unit(text: str) -> str | None:
    """The usual spelling of a simple unit, or None if the text is no such unit."""
    return _USUAL.get(_squeezed(text))


def is_unit(text: str) -> bool:
    """Whether text is a simple unit, or a compound such as mg GAE/g, % v/v or mg g-1."""
    words = re.split(r"[ /:·(),]+", text.strip("()[] "))
    first = words[0]
    if len(text) > _LONGEST_UNIT or not first:
        return False
    if first[0] in "%°":
        return True
    if len(words) == 1:
        return known_unit(first) is not None
    if known_unit(text) is not None:
        return True
    if first == "C" and known_unit(words[1].rstrip("-−⁻1¹")) is None:  # the third factor, as in C Ethanol/%
        return False
    is_quotient = re.search(r"[/:]|[-−⁻][1¹]", text) is not None
    return is_quotient and (known_unit(first) is not None or first in ("v", "1"))


def same_unit(one: str, other: str) -> bool:
    """Whether two spellings surely name one unit."""
    return (known_unit(one) or _squeezed(one)) == (known_unit(other) or _squeezed(other))


def units_conflict(one: str | None, other: str | None) -> bool:
    """Whether two units surely differ, as min and h do. `%` and `v/v`, or `mg/g` and `mg GAE/g`, may not."""
    if not one or not other:
        return False
    parts = _simple_units(one)
    other_parts = _simple_units(other)
    if len(parts) != len(other_parts):
        return False
    return any(left and right and left != right for left, right in zip(parts, other_parts, strict=True))


def _simple_units(unit: str) -> list[str | None]:
    """The known unit on each side of the slashes: mg and g for `mg GAE/g`."""
    return [known_unit(part) or known_unit(part.strip().split(" ")[0]) for part in unit.split("/")]


def _squeezed(text: str) -> str:
    return text.casefold().replace(" ", "").rstrip(".")
