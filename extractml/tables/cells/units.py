"""One spelling for text that looks the same, and the units that researchers write."""

import re
import unicodedata
from functools import lru_cache

from extractml.text import unescape_formula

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
"""
_OTHER_UNITS = "ng mg g kg nm mm cm m mol mmol Pa kPa MPa bar psi atm kW Hz kHz V kV mV mA J kJ U IU N ppm ppb mesh"
_COUNTS = "times cycles fold °Bx Brix AU"
_USUAL = {
    spelling.casefold().replace(" ", ""): line.split(",")[0]
    for line in [*_SPELLINGS.strip().splitlines(), *_OTHER_UNITS.split(), *_COUNTS.split()]
    for spelling in line.split(",")
}


def tidy(text: str) -> str:
    """Plain letters, digits and single spaces."""
    text = unescape_formula(text)
    if not text.isascii():
        text = unicodedata.normalize("NFC", "".join(map(_plain, text.translate(_LOOKALIKES))))
    return " ".join(text.split())


@lru_cache(maxsize=4096)
def _plain(character: str) -> str:
    # As a plain digit, a footnote's ¹ would join the number before it.
    keep = character in "µ⁻⁺" or unicodedata.category(character) == "No"
    return character if keep else unicodedata.normalize("NFKC", character)


def shortened(text: str) -> str:
    """A cell as a message quotes it."""
    return f"'{text}'" if len(text) <= 60 else f"'{text[:57]}...'"


def known_unit(text: str) -> str | None:
    """The usual spelling of a simple unit."""
    return _USUAL.get(_squeezed(text))


def is_unit(text: str) -> bool:
    """A simple unit, or a compound such as mg GAE/g, % v/v or mg g-1."""
    words = re.split(r"[ /:·(),]+", text.strip("()[] "))
    if len(text) > 40 or not words[0]:
        return False
    if len(words) == 1 or words[0][0] in "%°":
        return words[0][0] in "%°" or known_unit(words[0]) is not None
    per = re.search(r"[/:]|[-−⁻][1¹]", text) is not None
    return known_unit(text) is not None or (per and (known_unit(words[0]) is not None or words[0] in ("v", "1")))


def same_unit(one: str, other: str) -> bool:
    return (known_unit(one) or _squeezed(one)) == (known_unit(other) or _squeezed(other))


def units_conflict(one: str | None, other: str | None) -> bool:
    """Whether two units surely differ, as min and h do. `%` and `v/v`, or `mg/g` and `mg GAE/g`, may not."""
    if not one or not other:
        return False
    parts = [
        [known_unit(part) or known_unit(part.strip().split(" ")[0]) for part in unit.split("/")]
        for unit in (one, other)
    ]
    return len(parts[0]) == len(parts[1]) and any(a and b and a != b for a, b in zip(*parts, strict=True))


def _squeezed(text: str) -> str:
    return text.casefold().replace(" ", "").rstrip(".")
