"""Reads a calibration table: standards, and any blanks, samples and checks of the method."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from extractml.arrays import Bools, Floats
from extractml.errors import InputError, argument_named, nearest
from extractml.lab import columns
from extractml.tables.sheet import Sheet

CHECKS = ("precision", "stability", "recovery")
KINDS = ("standard", "blank", "sample", *CHECKS)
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
    """A calibration table with a row per reading, and the names of its two main columns."""

    rows: pd.DataFrame  # row, kind, name, concentration, signal, dilution, volume, mass, original
    concentration: str
    signal: str
    unit: str | None


def read_standards(sheet: Sheet, concentration: str | None, signal: Sequence[str], unit: str | None) -> Readings:
    """Reads the standards and whatever stands among them. Several signal columns are repeated readings."""
    if concentration:
        concentration = sheet.header(concentration)
    signals = [sheet.header(name) for name in signal]
    columns.distinct(sheet, [concentration], signals)
    if not concentration:
        concentration = _guess_concentration(sheet, signals)
    if signals:
        name = next(iter(columns.replicates(signals, numbered=True)))
    else:
        candidates = _signals(sheet, [concentration])
        name = columns.only(sheet, list(candidates), "the signal", "signal")
        signals = candidates[name]

    known = sheet.numbers(concentration)
    columns.require(sheet, concentration, known.values < 0, "a concentration cannot be negative.")
    rows = _rows(sheet, signals, known.values)
    lacking = rows.kind.isin(["standard", "recovery"]) & rows.concentration.isna()
    problem = "a standard or a recovery test needs its concentration, and a sample among standards needs a name."
    columns.require(sheet, concentration, np.isin(sheet.rows, rows.row[lacking]), problem)
    return Readings(rows, concentration, name, unit or known.unit or unit_in(concentration))


def read_samples(sheet: Sheet, signal: str) -> pd.DataFrame:
    """Reads a table of samples alone. Among several signals, it takes the one that is named like the standards'."""
    candidates = _signals(sheet, [])
    if len(candidates) == 1:
        (headers,) = candidates.values()
    else:
        headers = candidates.get(signal) or [sheet.header(signal)]
    return _rows(sheet, headers, np.full(len(sheet.rows), np.nan)).assign(kind="sample")


def unit_in(text: str) -> str | None:
    """The mass concentration that a header or a unit ends in, as in `trolox_ug_ml` or `mg GAE/L`."""
    spelled = re.sub(r"\b(u|mc)g\b", "μg", columns.words(text))
    for unit in _UNITS:
        # A word such as GAE may stand between the mass and the volume, and the 1 of mL-1 after them.
        pattern = columns.words(unit).replace(" ", r" (\w+ )?")
        if re.search(rf"\b{pattern}( 1)?$", spelled):
            return unit
    return None


def milligrams_per_millilitre(unit: str | None) -> float:
    """What one of this unit is in mg/mL."""
    known = unit_in(unit or "")
    if known:
        return _UNITS[known]
    problem = "the concentration's unit is not stated"
    if unit:
        problem = f"'{unit}' is not a mass per volume"
    raise InputError(
        f"A yield in mg/g cannot be worked out, as {problem}. "
        f"Give {argument_named('unit')} as one of: {', '.join(_UNITS)}."
    )


def _guess_concentration(sheet: Sheet, signals: list[str]) -> str:
    """The column that is named like a concentration, or else the first column of numbers that is no signal."""
    candidates = columns.named(sheet, r"(.* )?conc(entration)?( .*)?", signals)
    if not candidates:
        candidates = _measured(sheet, [*signals, *columns.named(sheet, _SIGNALS)])[:1]
    return columns.only(sheet, candidates, "the standards' concentrations", "concentration")


def _measured(sheet: Sheet, taken: list[str | None]) -> list[str]:
    """The free columns of numbers, without samples' names and preparations."""
    amounts = [pattern for pattern, _ in _AMOUNTS.values()]
    aside = columns.named(sheet, "|".join(["sample( .*)?|name", *amounts]))
    return [header for header in columns.free_headers(sheet, [*taken, *aside]) if columns.holds_numbers(sheet, header)]


def _signals(sheet: Sheet, taken: list[str | None]) -> dict[str, list[str]]:
    """What may be the signal, each with its columns of repeated readings."""
    numbered = columns.named(sheet, r"(a|abs|absorbance|od|(peak )?area) ?\d( .*)?")  # but not A280 and A765
    return columns.replicates(_measured(sheet, taken), numbered=len(numbered) > 1)


def _rows(sheet: Sheet, signals: list[str], concentrations: Floats) -> pd.DataFrame:
    """A row per reading, with the columns of `Readings.rows`."""
    readings = np.column_stack([sheet.numbers(header).values for header in signals])
    is_read = ~np.isnan(readings)
    kind_headers = columns.named(sheet, "kind|type|role|sample type")
    name_header = _name_header(sheet, kind_headers)
    rows = pd.DataFrame({"row": sheet.rows, "concentration": concentrations, "name": ""})
    if name_header is not None:
        rows["name"] = sheet.labels(name_header)
    if kind_headers:
        rows["kind"] = _kinds(sheet, kind_headers[0], np.any(is_read, axis=1))
    else:
        rows["kind"] = _guess_kinds(rows)
    for amount, (pattern, units) in _AMOUNTS.items():
        headers = columns.named(sheet, pattern, signals)
        rows[amount] = np.nan
        if headers:
            rows[amount] = _amounts(sheet, headers[0], amount, units)
        # A sample's preparation is often written beside its first reading only.
        written_above = rows.groupby("name")[amount].ffill().where(rows["name"] != "")
        rows[amount] = rows[amount].fillna(written_above)
    position, replicate = np.nonzero(is_read)
    return rows.iloc[position].assign(signal=readings[position, replicate]).reset_index(drop=True)


def _name_header(sheet: Sheet, taken: list[str]) -> str | None:
    """The column of samples' names: one that says so, or else the first column of text."""
    texts = [header for header in columns.free_headers(sheet, taken) if not columns.holds_numbers(sheet, header)]
    candidates = columns.named(sheet, "sample( name| id| no)?|name|id|label") or texts
    return next(iter(candidates), None)


def _guess_kinds(rows: pd.DataFrame) -> list[str]:
    """Rows with a concentration, and nameless rows above them, are standards. The rest are blanks or samples."""
    among_standards = rows.concentration.bfill().notna() & (rows["name"] == "")
    is_standard = rows.concentration.notna() | among_standards
    is_blank = rows["name"].str.casefold() == "blank"
    return np.where(is_standard, "standard", np.where(is_blank, "blank", "sample")).tolist()


def _kinds(sheet: Sheet, header: str, measured: Bools) -> list[str]:
    """Reads the column that says what each row is."""
    kinds = []
    for position, cell in enumerate(columns.keys(sheet, [header], measured)[:, 0]):
        word = columns.words(cell).removesuffix("s")
        kinds.append(_SYNONYMS.get(word, word))
        if measured[position] and kinds[-1] not in KINDS:
            raise sheet.cell_error(position, header, f": '{cell}' is no kind of row. {nearest(cell, KINDS)}")
    return kinds


def _amounts(sheet: Sheet, header: str, amount: str, units: dict[str, float]) -> Floats:
    """Reads a column of dilutions, volumes in mL, masses in g, or concentrations before spiking."""
    numbers = sheet.numbers(header)
    if amount != "original":
        columns.require(sheet, header, numbers.values <= 0, f"a {amount} must be above 0.")
    if amount == "dilution":
        has_ratio_sign = np.array([":" in cell or "/" in cell for cell in sheet.labels(header)])
        ratios = has_ratio_sign & ~np.isnan(numbers.values)
        columns.require(sheet, header, ratios, "write the factor alone, such as 10 for a tenfold dilution.")
    for word in columns.words(f"{header} {numbers.unit or ''}").split():
        if word in units:
            return numbers.values * units[word]
    if units and numbers.unit:
        raise InputError(
            f"{sheet.name}, column '{header}': give the {amount} in one of: {', '.join(units)}.", column=header
        )
    return numbers.values
