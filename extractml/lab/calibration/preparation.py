"""Reads how each sample was prepared: its dilution, volume and mass, and what it held before any spiking."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from extractml.arrays import Floats
from extractml.errors import InputError, listing
from extractml.lab import columns
from extractml.lab.calibration.units import MILLIGRAMS, MILLILITRES
from extractml.tables.sheet import Sheet


@dataclass(frozen=True)
class _Amount:
    """A kind of column. The patterns are for a header's `words`."""

    pattern: str
    other_use: str = "(?!)"  # marks a column of this kind that plays no part in the yield
    units: dict[str, float] = field(default_factory=dict)  # in mL or g
    plain: str = ""  # the headers that need no unit


_AMOUNTS = {
    "dilution": _Amount(r"(.* )?(dilut\w+|diluci[oó]n|dilui[cç][aã]o|dil|df|fd)( .*)?|.*稀释.*"),
    "volume": _Amount(
        r"(.* )?(volumen?|vol)( .*)?|.*体积.*|v (\w+ )?[mμu]?l",
        other_use=r"al[ií]quot|al[ií]cuot|inject|reagent|reactivo|assay|cuvette|pipett|取样|吸取|进样",
        units=MILLILITRES,
        plain="(extract )?(volume|vol)",
    ),
    "mass": _Amount(
        r"(.* )?(mass|weight|wt|masa|massa|peso)( .*)?|.*(质量|重量|样重)(?!浓度).*|[mw] (\w+ )?[mk]?g",
        other_use=r"molar|molecular|residue|tare",
        units={unit: size / 1000 for unit, size in MILLIGRAMS.items()},
        plain="(sample |dry )?(mass|weight)",
    ),
    "original": _Amount("(original|unspiked|native)( .*)?"),
}
AMOUNTS = tuple(_AMOUNTS)


def preparation_headers(sheet: Sheet) -> list[str]:
    """Every column that is named like a part of the preparation."""
    return columns.named(sheet, "|".join(amount.pattern for amount in _AMOUNTS.values()))


def amount_header(sheet: Sheet, name: str, taken: Sequence[str | None]) -> str | None:
    """The one column of this amount, if there is one. Refuses several."""
    amount = _AMOUNTS[name]
    headers = [
        header
        for header in columns.named(sheet, amount.pattern, taken)
        if columns.filled(sheet, header).any() and not re.search(amount.other_use, columns.words(header))
    ]
    if len(headers) > 1:
        raise InputError(
            f"{sheet.name}: {listing(map(repr, headers))} could each be the {name} in yield = concentration × "
            "dilution × volume / mass. Keep one such column, and put all steps of dilution into one factor.",
            column=headers[0],
        )
    return next(iter(headers), None)


def read_amounts(sheet: Sheet, header: str, name: str) -> Floats:
    """Reads a column of dilutions, volumes in mL, masses in g, or concentrations before spiking."""
    numbers = sheet.numbers(header)
    if name == "original":
        return numbers.values
    columns.require(sheet, header, numbers.values <= 0, f"a {name} must be above 0.")
    if name != "dilution":
        return numbers.values * _unit_size(sheet, header, name, numbers.unit)
    problem = "write the factor alone, such as 10 for a tenfold dilution."
    has_ratio_sign = np.array([":" in cell or "/" in cell for cell in sheet.labels(header)])
    columns.require(sheet, header, has_ratio_sign & ~np.isnan(numbers.values), problem)
    if re.search(r"(?i)%|\blog|\b[mµμu]?l\b", f"{header} {numbers.unit or ''}"):
        raise sheet.column_error(header, f": {problem}")
    return numbers.values


def _unit_size(sheet: Sheet, header: str, name: str, unit: str | None) -> float:
    """The size of a column's unit. A number or a second unit beside it is refused."""
    amount = _AMOUNTS[name]
    spelled = columns.words(header)
    if not unit and re.fullmatch(amount.plain, spelled):
        return 1.0
    words = {*spelled.split(), *columns.words(unit or "").split()}
    units = words & {*MILLIGRAMS, *MILLILITRES}
    has_more = "/" in (unit or "") or any(re.match(r"x?\d", word) for word in words)
    if len(units) != 1 or has_more or not units <= amount.units.keys():
        usual = "mL, L or µL" if name == "volume" else "g, mg or kg"
        raise sheet.column_error(header, f": give the {name} in {usual}, and say which in the header.")
    return amount.units[units.pop()]
