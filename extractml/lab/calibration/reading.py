"""Reads a calibration table: standards, and any blanks, samples and checks of the method."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from extractml.arrays import Bools, Floats
from extractml.errors import InputError, listing, nearest
from extractml.lab import columns
from extractml.lab.bench_tables import with_distinct_headers
from extractml.lab.calibration.preparation import AMOUNTS, amount_header, preparation_headers, read_amounts
from extractml.lab.calibration.units import stated_unit, unit_in
from extractml.lab.replicate_columns import replicate_groups
from extractml.lab.summaries import without_summaries
from extractml.lab.words_among_numbers import with_names_apart, with_zero_for_word, without_line_figures
from extractml.tables.derived_columns import is_copy, rounding_step
from extractml.tables.sheet import Sheet

CHECKS = ("precision", "stability", "recovery")
KINDS = ("standard", "blank", "sample", *CHECKS)
_SPELLINGS = {
    "standard": "std|calibration|patr[oó]n|padrão|est[aá]ndar|标准品?",
    "blank": "(reagent |sample )?blank|blanco|branco|空白",
    "sample": "unknown|muestra|amostra|样品",
    "recovery": "spike",
}
_BLANK = r"(?i)[\s_(-]*(?:(?:sample )?(?<![a-z])(?:blank|blanco|branco)(?![a-z])|空白)[\s_)-]*"
# A chromatograph lists these side by side, and it is the area that is calibrated.
_AREA = re.compile(r"(?i)^[^%]*(?:[aá]rea|面积)[^%]*$")
_OTHER_PEAK_SIZE = re.compile(r"(?i)height|altura|tinggi|yükseklik|峰高|(?:[aá]rea|面积).*%|%.*[aá]rea")
_FOLLOWS = 0.9  # the correlation with the concentration that any rival for the signal has


@dataclass(frozen=True)
class Readings:
    """A calibration table with a row per reading, and the names of its two main columns."""

    rows: pd.DataFrame  # row, kind, name, concentration, signal, dilution, volume, mass, original, blank, blanks
    concentration: str
    signal: str
    unit: str | None
    used: dict[str, str]  # the further columns, by role
    unused: list[str]  # columns of numbers with no role


def read_standards(sheet: Sheet, concentration: str | None, signal: Sequence[str], unit: str | None) -> Readings:
    """Reads the standards and whatever stands among them. Several signal columns are repeated readings."""
    sheet = with_distinct_headers(sheet)
    if concentration:
        concentration = sheet.header(concentration)
    signals = [sheet.header(name) for name in signal]
    columns.distinct(sheet, [concentration], signals)
    if not concentration:
        concentration = _guess_concentration(sheet, signals)
    sheet = with_zero_for_word(without_line_figures(sheet, concentration), concentration, straight=True)
    if _name_header(sheet, [concentration]) is None:
        sheet = with_names_apart(sheet, concentration)
    if signals:
        name = next(iter(columns.replicates(signals, numbered=True)))
    else:
        candidates = _signals(sheet, [concentration])
        name = columns.only(sheet, _likeliest_signals(sheet, candidates, concentration), "the signal", "signal")
        signals = candidates[name]

    known = sheet.numbers(concentration)
    columns.require(sheet, concentration, known.values < 0, "a concentration cannot be negative.")
    rows, used = _rows(sheet, signals, concentration, _for_each_reading(sheet, known.values))
    lacking = rows.kind.isin(["standard", "recovery"]) & rows.concentration.isna()
    problem = "a standard or a recovery test needs its concentration, and a sample among standards needs a name."
    columns.require(sheet, concentration, np.isin(sheet.rows, rows.row[lacking]), problem)
    unit = unit or stated_unit(concentration, known.unit)
    return Readings(rows, concentration, name, unit, used, _unused(sheet, [concentration, *signals, *used.values()]))


def _for_each_reading(sheet: Sheet, concentrations: Floats) -> Floats:
    """Repeats concentrations that each head equally many nameless readings, as merged cells do."""
    sizes = np.diff(np.flatnonzero(~np.isnan(concentrations)), append=len(concentrations))
    if len(set(sizes)) == 1 and _name_header(sheet, []) is None:
        return columns.numbers_filled_down(concentrations)
    return concentrations


def read_samples(sheet: Sheet, standards: Readings) -> Readings:
    """Reads a table of samples alone. Among several signals, it takes the one that is named like the standards'."""
    sheet = with_distinct_headers(sheet)
    candidates = _signals(sheet, [])
    if len(candidates) == 1:
        (headers,) = candidates.values()
    else:
        headers = candidates.get(standards.signal) or [sheet.header(standards.signal)]
    rows, used = _rows(sheet, headers, None, np.full(len(sheet.rows), np.nan))
    unused = _unused(sheet, [*headers, *used.values()])
    return replace(standards, rows=rows.assign(kind="sample"), used=used, unused=unused)


def _unused(sheet: Sheet, taken: list[str]) -> list[str]:
    return [header for header in columns.free_headers(sheet, taken) if columns.holds_numbers(sheet, header)]


def _guess_concentration(sheet: Sheet, signals: list[str]) -> str:
    """The column that is named like a concentration, or has its unit, or else the first that is no signal."""
    candidates = columns.named(sheet, columns.CONCENTRATION, signals)
    if len(candidates) > 1:  # the one that was read back from a curve does not look chosen
        candidates = [name for name in candidates if columns.looks_chosen(columns.values(sheet, name))] or candidates
    if not candidates:
        others = _measured(sheet, [*signals, *columns.named(sheet, columns.SIGNAL)])
        candidates = ([header for header in others if unit_in(header)] or others)[:1]
    return columns.only(sheet, candidates, "the standards' concentrations", "concentration")


def _measured(sheet: Sheet, taken: list[str | None]) -> list[str]:
    """The free columns of numbers, without samples' names and preparations."""
    signals = columns.named(sheet, columns.SIGNAL)
    names = [header for header in columns.named(sheet, "sample( .*)?|name|muestra|amostra") if header not in signals]
    aside = [*names, *preparation_headers(sheet), *_blank_headers(sheet, [])]
    return [header for header in columns.free_headers(sheet, [*taken, *aside]) if columns.holds_numbers(sheet, header)]


def _signals(sheet: Sheet, taken: list[str | None]) -> dict[str, list[str]]:
    """What may be the signal, each with its columns of repeated readings."""
    numbered = columns.named(sheet, r"(a|abs|absorbance|od|(peak )?area) ?\d( .*)?")  # but not A280 and A765
    headers = without_summaries(sheet, _measured(sheet, taken))
    if len(numbered) > 1:
        stems = {columns.replicate_stem(header, numbered=True) for header in numbered}
        readings = [header for header in headers if columns.replicate_stem(header, numbered=True) in stems]
        others = [header for header in headers if header not in readings]
        return columns.replicates(readings, numbered=True) | replicate_groups(sheet, others)
    return replicate_groups(sheet, headers)


def _likeliest_signals(sheet: Sheet, candidates: dict[str, list[str]], concentration: str) -> list[str]:
    """The candidates that follow the standards' concentrations, without what was calculated from a named signal."""
    known = columns.values(sheet, concentration)
    values = {name: columns.values(sheet, headers[0]) for name, headers in candidates.items()}
    candidates = {name: headers for name, headers in candidates.items() if not _is_product(name, values, known)}
    named = [name for name in candidates if re.fullmatch(columns.SIGNAL, columns.words(name))]
    following = [
        name for name in candidates if name in named or abs(columns.correlation(known, values[name])) > _FOLLOWS
    ]
    areas = [name for name in named if _AREA.search(name)]
    if len(areas) == 1 and all(name in areas or _OTHER_PEAK_SIZE.search(name) for name in named):
        named = areas
        following = [name for name in following if not _OTHER_PEAK_SIZE.search(name)]
    if len(named) == 2 and _is_less_a_blank(values[named[1]], values[named[0]]):
        following.remove(named.pop(0))
    if len(named) == 1:
        following = [name for name in following if name in named or not _describes_standards(values[name], known)]
        return [name for name in following if name in named or not is_copy(values[name], values[named[0]])]
    return following or list(candidates)


def _is_product(name: str, values: dict[str, Floats], known: Floats) -> bool:
    """Whether a column is x², y² or xy, as they are written out for a regression by hand."""
    earlier = list(values.values())[: list(values).index(name)]
    if not earlier:
        return False
    products = [known**2, *(y**2 for y in earlier), *(known * y for y in earlier)]
    step = rounding_step(values[name])
    return any(np.allclose(values[name], product, rtol=0, atol=step, equal_nan=True) for product in products)


def _is_less_a_blank(net: Floats, gross: Floats) -> bool:
    """Whether a column is another one less a constant, in every row that has a reading."""
    differences = (gross - net)[~np.isnan(gross)]
    return bool(len(differences) and np.ptp(differences) <= 1.01 * rounding_step(net))


def _describes_standards(values: Floats, concentrations: Floats) -> bool:
    """Whether a column counts the standards, or is their recipe: no reading follows the concentration so exactly."""
    known = values[~np.isnan(values)]
    counts_them = np.array_equal(np.unique(known), np.arange(1, len(set(known)) + 1))
    return counts_them or abs(columns.correlation(values, concentrations)) > 1 - 1e-9


def _blank_headers(sheet: Sheet, taken: list[str]) -> list[str]:
    """The columns of blank readings, but not one of signals that are already corrected for them."""
    corrected = re.compile(r"(?i)correct|correg|corrig|subtract|minus|net\b|\S ?[-−] ?bl|扣")
    return [
        name for name in sheet.headers if name not in taken and re.search(_BLANK, name) and not corrected.search(name)
    ]


def _rows(
    sheet: Sheet, signals: list[str], concentration: str | None, concentrations: Floats
) -> tuple[pd.DataFrame, dict[str, str]]:
    """A row per reading, with the columns of `Readings.rows`; and the further columns that were used, by role."""
    readings = np.column_stack([sheet.numbers(header).values for header in signals])
    is_read = ~np.isnan(readings)
    kind_headers = columns.named(sheet, "kind|type|role|sample type|tipo|类型")
    name_header = _name_header(sheet, kind_headers)
    rows = pd.DataFrame({"row": sheet.rows, "concentration": concentrations, "name": ""})
    used = {}
    if name_header is not None:
        rows["name"] = columns.one_spelling(sheet.labels(name_header))
        used["names"] = name_header
    if kind_headers:
        rows["kind"] = _kinds(sheet, kind_headers[0], np.any(is_read, axis=1))
        used["kinds of row"] = kind_headers[0]
    else:
        rows["kind"] = _guess_kinds(rows)
    for amount in AMOUNTS:
        header = None
        if (rows.kind != "standard").any():  # the volumes that went into the standards enter no result
            header = amount_header(sheet, amount, [concentration, *signals])
        rows[amount] = np.nan
        if header:
            rows[amount] = read_amounts(sheet, header, amount)
            used[amount] = header
        # A sample's preparation is often written beside its first reading only.
        written_above = rows.groupby("name")[amount].ffill().where(rows["name"] != "")
        rows[amount] = rows[amount].fillna(written_above)
    rows["blank"] = np.nan
    blank_headers = _blank_headers(sheet, signals)
    if blank_headers:
        if len(blank_headers) > 1:
            raise InputError(f"{sheet.name}: which of {listing(blank_headers)} is to be subtracted? Keep one of them.")
        used["own blank"] = blank_headers[0]
        rows["blank"] = sheet.numbers(blank_headers[0]).values
    position, replicate = np.nonzero(is_read)
    rows = rows.iloc[position].assign(signal=readings[position, replicate]).reset_index(drop=True)
    return _less_own_blanks(rows), used


def _less_own_blanks(rows: pd.DataFrame) -> pd.DataFrame:
    """Subtracts each blank that stands beside a reading, or in a row that bears a sample's name."""
    owners = rows["name"].str.replace(_BLANK, "", regex=True)
    is_blank = (rows.kind == "blank") | (owners != rows["name"])
    samples = rows["name"][(rows.kind == "sample") & ~is_blank & (rows["name"] != "")]
    is_own_blank = is_blank & owners.isin(samples)
    in_rows = rows.signal[is_own_blank].groupby(owners[is_own_blank])
    rows = rows[~is_own_blank]
    # A blank is often written beside a sample's first reading only.
    of_sample = rows["name"].where((rows.kind == "sample") & (rows["name"] != ""))
    beside = rows["blank"].fillna(of_sample.map(rows["blank"].groupby(of_sample).mean()))
    blank = beside.fillna(of_sample.map(in_rows.mean()))
    counts = of_sample.map(in_rows.size()).fillna(1).where(blank.notna())
    return rows.assign(signal=rows.signal - blank.fillna(0), blank=blank, blanks=counts)


def _name_header(sheet: Sheet, taken: list[str]) -> str | None:
    """The column of samples' names: one that says so, or else the first column of text."""
    texts = [header for header in columns.free_headers(sheet, taken) if not columns.holds_numbers(sheet, header)]
    candidates = columns.named(sheet, "sample( name| id| no)?|name|id|label|muestra|amostra|样品") or texts
    return next(iter(candidates), None)


def _guess_kinds(rows: pd.DataFrame) -> list[str]:
    """Rows with a concentration, and nameless rows above them, are standards. The rest are blanks or samples."""
    among_standards = rows.concentration.bfill().notna() & (rows["name"] == "")
    is_standard = rows.concentration.notna() | among_standards
    is_blank = rows["name"].str.casefold().str.fullmatch(rf"({_SPELLINGS['blank']}) ?\d?")
    return np.where(is_standard, "standard", np.where(is_blank, "blank", "sample")).tolist()


def _kinds(sheet: Sheet, header: str, measured: Bools) -> list[str]:
    """Reads the column that says what each row is."""
    kinds = []
    for position, cell in enumerate(columns.keys(sheet, [header], measured)[:, 0]):
        word = columns.words(cell).removesuffix("s")
        kinds.append(next((kind for kind, pattern in _SPELLINGS.items() if re.fullmatch(pattern, word)), word))
        if measured[position] and kinds[-1] not in KINDS:
            raise sheet.cell_error(position, header, f": '{cell}' is no kind of row. {nearest(cell, KINDS)}")
    return kinds
