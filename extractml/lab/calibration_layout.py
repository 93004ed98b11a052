"""A calibration table: standards, and any blanks, samples and checks of the method."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from extractml.arrays import Floats
from extractml.errors import InputError, nearest
from extractml.lab import columns
from extractml.tables.sheet import Sheet

KINDS = ("standard", "blank", "sample", "precision", "stability", "recovery")
_SYNONYMS = {"std": "standard", "calibration": "standard", "unknown": "sample", "spike": "recovery"}
# In mg per mL. A header's words are case-folded, which turns the micro sign into a Greek mu.
_UNITS = {"ng/mL": 1e-6, "µg/L": 1e-6, "µg/mL": 1e-3, "mg/L": 1e-3, "ppm": 1e-3, "mg/mL": 1.0, "g/L": 1.0}
_SIGNALS = r"(.* )?(signal|absorbance|abs|od|optical density|area|height|response|intensity|a)( ?\d+)?( .*)?"
# The columns that turn a concentration into a yield, and their units in mL or g.
_AMOUNTS = {
    "dilution": ("dilution( factor)?|df", {}),
    "volume": ("(extract )?(volume|vol)( .*)?", {"l": 1e3, "ml": 1.0, "μl": 1e-3, "ul": 1e-3}),
    "mass": ("(sample |dry )?(mass|weight)( .*)?", {"kg": 1e3, "g": 1.0, "mg": 1e-3}),
    "original": ("(original|unspiked|native)( .*)?", {}),
}


@dataclass(frozen=True)
class Readings:
    rows: pd.DataFrame  # row, kind, name, concentration, signal, dilution, volume, mass, original
    concentration: str
    signal: str
    unit: str | None


def read_standards(sheet: Sheet, concentration: str | None, signal: str | None, unit: str | None) -> Readings:
    concentration, signal = (name and sheet.header(name) for name in (concentration, signal))
    columns.distinct(sheet, [concentration, signal])
    free = _measured(sheet, [concentration, signal])
    if not concentration:
        found = columns.named(sheet, r"(.* )?conc(entration)?( .*)?", [signal])
        found = found or [header for header in free if header not in columns.named(sheet, _SIGNALS)][:1]
        concentration = columns.only(sheet, found, "the standards' concentrations", "--concentration")
    if not signal:
        signal = columns.only(sheet, [header for header in free if header != concentration], "the signal", "--signal")
    known = sheet.numbers(concentration)
    columns.require(sheet, concentration, known.values < 0, "a concentration cannot be negative.")
    rows = _rows(sheet, signal, known.values)
    lacking = rows.kind.isin(["standard", "recovery"]) & rows.signal.notna() & rows.concentration.isna()
    columns.require(
        sheet, concentration, lacking.to_numpy(), "a standard or a recovery test needs its known concentration."
    )
    return Readings(rows, concentration, signal, unit or known.unit or unit_in(concentration))


def read_samples(sheet: Sheet, signal: str) -> pd.DataFrame:
    measured = _measured(sheet, [])
    header = measured[0] if len(measured) == 1 and not sheet.has(signal) else sheet.header(signal)
    return _rows(sheet, header, np.full(len(sheet.rows), np.nan)).assign(kind="sample")


def unit_in(text: str) -> str | None:
    """The mass concentration that a header or a unit ends in, as in `trolox_ug_ml` or `mg GAE/L`."""
    spelled = re.sub(r"\b(u|mc)g\b", "μg", columns.words(text))
    for unit in _UNITS:
        if re.search(r"\b" + columns.words(unit).replace(" ", r" (\w+ )?") + "( 1)?$", spelled):
            return unit
    return None


def milligrams_per_millilitre(unit: str | None) -> float:
    if (known := unit_in(unit or "")) is None:
        problem = f"'{unit}' is not a mass per volume" if unit else "the concentration's unit is not stated"
        raise InputError(
            f"A yield in mg/g cannot be worked out, as {problem}. Give --unit as one of: {', '.join(_UNITS)}."
        )
    return _UNITS[known]


def _measured(sheet: Sheet, taken: list[str | None]) -> list[str]:
    aside = columns.named(sheet, "|".join(["sample( .*)?|name", *(pattern for pattern, _ in _AMOUNTS.values())]))
    return [header for header in columns.free_headers(sheet, [*taken, *aside]) if columns.holds_numbers(sheet, header)]


def _rows(sheet: Sheet, signal: str, known: Floats) -> pd.DataFrame:
    rows = pd.DataFrame({"row": sheet.rows, "concentration": known, "signal": sheet.numbers(signal).values})
    rows["kind"] = np.where(np.isnan(known), "sample", "standard")
    if header := next(iter(columns.named(sheet, "kind|type|role|sample type")), None):
        for position, cell in enumerate(columns.keys(sheet, [header], rows.signal.notna().to_numpy())[:, 0]):
            word = columns.words(cell).removesuffix("s")
            if (kind := _SYNONYMS.get(word, word)) not in (*KINDS, ""):
                raise InputError(f"{sheet.place(position, header)}: '{cell}' is no kind of row. {nearest(cell, KINDS)}")
            rows.loc[position, "kind"] = kind
    names = columns.named(sheet, "sample( name| id| no)?|name|id|label")
    rows["name"] = sheet.labels(names[0]) if names else ""
    if not header:
        rows.loc[rows["name"].str.casefold().eq("blank") & rows.concentration.isna(), "kind"] = "blank"
    for amount, (pattern, units) in _AMOUNTS.items():
        rows[amount] = np.nan
        for header in columns.named(sheet, pattern, [signal])[:1]:
            rows[amount] = _amounts(sheet, header, amount, units)
    return rows


def _amounts(sheet: Sheet, header: str, amount: str, units: dict[str, float]) -> Floats:
    found = sheet.numbers(header)
    if amount != "original":
        columns.require(sheet, header, found.values <= 0, f"a {amount} must be above 0.")
    if amount == "dilution":
        ratios = np.array([bool(re.search("[:/]", cell)) for cell in sheet.labels(header)]) & ~np.isnan(found.values)
        columns.require(sheet, header, ratios, "write the factor alone, such as 10 for a tenfold dilution.")
    stated = [word for word in columns.words(f"{header} {found.unit or ''}").split() if word in units]
    if units and found.unit and not stated:
        raise InputError(f"{sheet.name}, column '{header}': give the {amount} in one of: {', '.join(units)}.")
    return found.values * (units[stated[0]] if stated else 1.0)
