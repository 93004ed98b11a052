"""A calibration table: standards, and any blanks, samples and checks of the method."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from extractml.arrays import Bools, Floats
from extractml.errors import InputError, nearest
from extractml.tables import column_roles as columns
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


def read_standards(sheet: Sheet, concentration: str | None, signal: Sequence[str], unit: str | None) -> Readings:
    """Several signal columns are repeated readings."""
    concentration, signals = concentration and sheet.header(concentration), [sheet.header(name) for name in signal]
    columns.distinct(sheet, [concentration], signals)
    if not concentration:
        found = columns.named(sheet, r"(.* )?conc(entration)?( .*)?", signals)
        found = found or _measured(sheet, [*signals, *columns.named(sheet, _SIGNALS)])[:1]
        concentration = columns.only(sheet, found, "the standards' concentrations", "--concentration")
    groups = columns.replicates(signals, numbered=True) if signals else _signals(sheet, [concentration])
    name = next(iter(groups)) if signals else columns.only(sheet, list(groups), "the signal", "--signal")
    known = sheet.numbers(concentration)
    columns.require(sheet, concentration, known.values < 0, "a concentration cannot be negative.")
    rows = _rows(sheet, signals or groups[name], known.values)
    lacking = rows.kind.isin(["standard", "recovery"]) & rows.concentration.isna()
    problem = "a standard or a recovery test needs its concentration, and a sample among standards needs a name."
    columns.require(sheet, concentration, np.isin(sheet.rows, rows.row[lacking]), problem)
    return Readings(rows, concentration, name, unit or known.unit or unit_in(concentration))


def read_samples(sheet: Sheet, signal: str) -> pd.DataFrame:
    groups = _signals(sheet, [])
    headers = next(iter(groups.values())) if len(groups) == 1 else groups.get(signal) or [sheet.header(signal)]
    return _rows(sheet, headers, np.full(len(sheet.rows), np.nan)).assign(kind="sample")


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


def _signals(sheet: Sheet, taken: list[str | None]) -> dict[str, list[str]]:
    headers = _measured(sheet, taken)
    readings = columns.named(sheet, r"(a|abs|absorbance|od|(peak )?area) ?\d( .*)?")  # but not A280 and A765
    return columns.replicates(headers, numbered=len(readings) > 1)


def _rows(sheet: Sheet, signals: list[str], known: Floats) -> pd.DataFrame:
    """A row per reading."""
    readings = np.column_stack([sheet.numbers(header).values for header in signals])
    kinds = columns.named(sheet, "kind|type|role|sample type")
    texts = [header for header in columns.free_headers(sheet, kinds) if not columns.holds_numbers(sheet, header)]
    naming = columns.named(sheet, "sample( name| id| no)?|name|id|label") or texts
    rows = pd.DataFrame({"row": sheet.rows, "concentration": known, "name": sheet.labels(naming[0]) if naming else ""})
    if kinds:
        rows["kind"] = _kinds(sheet, kinds[0], np.any(~np.isnan(readings), axis=1))
    else:
        among_standards = rows.concentration.bfill().notna() & (rows["name"] == "")
        kind = np.where(rows["name"].str.casefold() == "blank", "blank", "sample")
        rows["kind"] = np.where(rows.concentration.notna() | among_standards, "standard", kind)
    for amount, (pattern, units) in _AMOUNTS.items():
        headers = columns.named(sheet, pattern, signals)
        rows[amount] = _amounts(sheet, headers[0], amount, units) if headers else np.nan
        # A sample's preparation is often written beside its first reading only.
        rows[amount] = rows[amount].fillna(rows.groupby("name")[amount].ffill().where(rows["name"] != ""))
    at, replicate = np.nonzero(~np.isnan(readings))
    return rows.iloc[at].assign(signal=readings[at, replicate]).reset_index(drop=True)


def _kinds(sheet: Sheet, header: str, measured: Bools) -> list[str]:
    kinds = []
    for position, cell in enumerate(columns.keys(sheet, [header], measured)[:, 0]):
        word = columns.words(cell).removesuffix("s")
        kinds.append(_SYNONYMS.get(word, word))
        if measured[position] and kinds[-1] not in KINDS:
            raise InputError(f"{sheet.place(position, header)}: '{cell}' is no kind of row. {nearest(cell, KINDS)}")
    return kinds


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
