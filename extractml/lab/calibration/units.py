"""Mass concentrations, understood whole or not at all."""

import re

from extractml.errors import InputError, argument_named
from extractml.lab import columns

# A header's words are case-folded, which turns the micro sign into a Greek mu.
MILLIGRAMS = {"pg": 1e-9, "ng": 1e-6, "μg": 1e-3, "ug": 1e-3, "mcg": 1e-3, "mg": 1.0, "g": 1e3, "kg": 1e6}
MILLILITRES = {"μl": 1e-3, "ul": 1e-3, "ml": 1.0, "cm3": 1.0, "dl": 100.0, "l": 1e3}
_PARTS_PER = {"ppm": 1e-3, "ppb": 1e-6}  # in mg/mL
# Words such as GAE may follow the mass, and the 1 of mL-1 the volume.
_UNIT = re.compile(
    rf"(?:^| )(?P<mass>{'|'.join(MILLIGRAMS)})(?P<of>(?: [^\W\d]+){{0,3}}?) (?:(?P<multiple>[1-9]\d*) ?)?"
    rf"(?P<volume>{'|'.join(MILLILITRES)})(?: [1¹])?$"
)
# As in `x10^-3 mg/mL`, `10 mg/mL` and `mg/2.5 mL`.
_MULTIPLIER = re.compile(
    r"(?i)10 ?[\^⁻⁰¹²³⁴⁵⁶]|(?<![a-z])[x×*] ?10|(?:^|[(\[])[\d.,e-]*\d ?[^\W\d]{0,2}g\b|/ ?\d+[.,]\d"
)


def _parsed(text: str) -> tuple[str, float] | None:
    """The unit that a text ends in, with its size in mg/mL."""
    if _MULTIPLIER.search(text):
        return None
    spelled = columns.words(re.sub(r"(?<=g)(?=[A-Z]{2})", " ", text))  # mgGAE
    for unit, size in _PARTS_PER.items():
        if spelled.split()[-1:] == [unit]:
            return unit, size
    found = _UNIT.search(spelled)
    if not found or set(found["of"].split()) & {*MILLIGRAMS, *MILLILITRES, "min", "h"}:
        return None
    mass = re.sub("^(u|mc|μ)", "µ", found["mass"])
    volume = re.sub("^[uμ]", "µ", found["volume"]).replace("l", "L")
    per = f"{found['multiple'] or ''} {volume}".strip()
    return f"{mass}/{per}", MILLIGRAMS[found["mass"]] / MILLILITRES[found["volume"]] / int(found["multiple"] or 1)


def unit_in(text: str) -> str | None:
    """The mass concentration that a header or a unit ends in, as in `trolox_ug_ml` or `mg GAE/100 mL`."""
    parsed = _parsed(text)
    return parsed[0] if parsed else None


def stated_unit(header: str, unit: str | None) -> str | None:
    """The unit of a column of concentrations, given what the table's reader found. A multiplier stays part of it."""
    if _MULTIPLIER.search(header):
        return header
    return unit or unit_in(header)


def milligrams_per_millilitre(unit: str | None) -> float:
    """What one of this unit is in mg/mL."""
    parsed = _parsed(unit or "")
    if parsed:
        return parsed[1]
    problem = "the concentration's unit is not stated"
    if unit:
        problem = f"'{unit}' is not understood as a mass per volume"
    raise InputError(
        f"A yield in mg/g cannot be worked out, as {problem}. "
        f"Give {argument_named('unit')}, such as ug/mL, mg/L or mg/100 mL."
    )
