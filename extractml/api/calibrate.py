"""A standard curve, and the samples and checks that are read from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd

from extractml.api.result import Result
from extractml.errors import InputError, listing, nearest
from extractml.findings import Finding
from extractml.lab.calibration.curve import Curve, Weighting, fit_curve, is_bent, mandel_p, outliers
from extractml.lab.calibration.reading import Readings, milligrams_per_millilitre, read_samples, read_standards
from extractml.lab.calibration.results import checks_table, samples_table, standards_table
from extractml.tables.column_roles import as_names
from extractml.tables.sheet import TableSource, read_sheet
from extractml.text import significant


@dataclass(frozen=True, kw_only=True)
class Calibration(Result):
    """`table` is `samples` if there are any, and otherwise `curve`."""

    curve: pd.DataFrame
    standards: pd.DataFrame
    samples: pd.DataFrame
    checks: pd.DataFrame
    line: Curve
    readings: Readings

    def save_figure(self, path: str | Path) -> None:
        """The curve and its residuals, as PNG, SVG or PDF."""
        from extractml.figures.lab import save_calibration

        save_calibration(self.line, self.readings, self.curve.equation[0], Path(path))


def calibrate(
    table: TableSource,
    *,
    concentration: str | None = None,
    signal: str | Sequence[str] = (),
    samples: TableSource | None = None,
    dilution: float = 1,
    volume: float | None = None,
    mass: float | None = None,
    unit: str | None = None,
    weight: Weighting = "none",
    within: tuple[float, float] | None = None,
    exclude_rows: Sequence[int] = (),
    sheet: str | None = None,
) -> Calibration:
    """`dilution`, `volume` (mL) and `mass` (g) serve the samples that have none of their own in the table."""
    if weight not in get_args(Weighting):
        raise InputError(f"--weight: there is no weighting '{weight}'. {nearest(weight, get_args(Weighting))}")
    amounts = {"dilution": dilution, "volume": volume, "mass": mass}
    for name in (name for name, value in amounts.items() if value is not None and not 0 < value < np.inf):
        raise InputError(f"--{name}: give a number above 0.")
    source = read_sheet(table, [*as_names(concentration or ()), *as_names(signal)], sheet)
    readings = read_standards(source, concentration, as_names(signal), unit)
    for row in set(exclude_rows) - set(source.rows.tolist()):
        raise InputError(f"--exclude-row: {source.name} has no row {row}. Data rows count from 1.")
    rows = readings.rows[~readings.rows.row.isin(exclude_rows)]
    standards = rows[(rows.kind == "standard") & rows.concentration.between(*(within or (0, np.inf)))]
    line = _fit(source.name, standards, weight)
    lod, loq, basis = line.limits(rows.signal[rows.kind == "blank"].to_numpy())

    unknown = rows[rows.kind == "sample"]
    if samples is not None:
        unknown = pd.concat([unknown, read_samples(read_sheet(samples), readings.signal)], ignore_index=True)
    unknown = unknown.fillna({name: value for name, value in amounts.items() if value})
    if (unknown.volume.isna() != unknown.mass.isna()).any():
        raise InputError(
            "A yield needs both the extract's volume and the sample's mass. "
            "Give --volume (mL) and --mass (g), or fill in their columns."
        )
    to_milligrams = milligrams_per_millilitre(readings.unit) if unknown.mass.notna().any() else np.nan
    parts = {
        "samples": samples_table(unknown, line, lod, loq, to_milligrams),
        "curve": _curve_table(line, lod, loq, readings.unit),
        "standards": standards_table(standards, line),
        "checks": checks_table(rows[rows.kind.isin(["precision", "stability", "recovery"])], line),
    }
    titles = ("Samples", "Standard curve", "Standards", "Precision, stability and recovery")
    (title, main), *rest = ((title, part) for title, part in zip(titles, parts.values(), strict=True) if len(part))
    notes = [
        f"{readings.signal} (y) against {readings.concentration} (x): {parts['curve'].equation[0]}, "
        f"R² = {line.r2:.4f}, from {line.x.min():g} to {line.x.max():g}.",
        f"LOD {lod:.3g} and LOQ {loq:.3g} are 3.3 and 10 times {basis} over the slope.",
        *(["Concentrations are those of the measured solutions; low and high are 95% limits."] if len(unknown) else []),
        *([f"Left out: row {listing(sorted(exclude_rows))}."] if exclude_rows else []),
    ]
    findings = _findings(line, standards, parts["standards"], parts["samples"])
    return Calibration(
        title=title,
        table=main,
        details=dict(rest),
        notes=tuple(notes),
        findings=findings,
        line=line,
        readings=readings,
        **parts,
    )


def _fit(name: str, standards: pd.DataFrame, weight: Weighting) -> Curve:
    x, y = standards.concentration.to_numpy(), standards.signal.to_numpy()
    if (count := len(np.unique(x))) < 3:
        raise InputError(f"{name}: a curve needs standards at 3 or more concentrations, and there are {count} to use.")
    if weight != "none" and not x.all():
        raise InputError(f"{name}: a standard at 0 cannot be weighted by {weight}. Leave it out with --range.")
    line = fit_curve(x, y, weight)
    if not abs(line.slope) * np.ptp(x) > 1e-12 * np.abs(y).max():
        raise InputError(
            f"{name}: the signal does not change with the concentration. Check --concentration and --signal."
        )
    return line


def _curve_table(line: Curve, lod: float, loq: float, unit: str | None) -> pd.DataFrame:
    intercept_se, slope_se = np.sqrt(np.diag(line.covariance))
    sign = "-" if line.intercept < 0 else "+"
    row = {
        "equation": f"y = {significant(line.slope)}x {sign} {significant(abs(line.intercept))}",
        **{"n": len(line.x), "slope": line.slope, "slope_se": slope_se},
        **{"intercept": line.intercept, "intercept_se": intercept_se, "r2": line.r2, "residual_sd": line.sd},
        **{"range_low": line.x.min(), "range_high": line.x.max(), "lod": lod, "loq": loq},
        **{"unit": unit, "mandel_p": mandel_p(line)},
    }
    return pd.DataFrame([row])


def _findings(line: Curve, standards: pd.DataFrame, levels: pd.DataFrame, samples: pd.DataFrame) -> tuple[Finding, ...]:
    messages = {}
    if (odd := outliers(line)).any():
        messages["outlier"] = (
            f"The standard in row {listing(standards.row[odd])} lies far from the others' curve. "
            "Check it, or leave it out with --exclude-row."
        )
    if is_bent(line):
        messages["not-linear"] = (
            "The standards bend away from a line (Mandel's test). Narrow the curve with --range LOW HIGH."
        )
    if line.r2 < 0.99:
        messages["poor-curve"] = f"R² is {line.r2:.4f}; a standard curve usually reaches 0.99 or more."
    if len(off := levels.concentration[(levels.accuracy_pct - 100).abs() > 20]):
        messages["inaccurate-standards"] = (
            f"The standards at {listing(f'{value:g}' for value in off)} read back more than 20% off. "
            "A narrower --range, or --weight 1/x2, serves low concentrations better."
        )
    if len(flagged := samples[samples.flag != ""]):
        cases = listing(f"{name} ({flag})" for name, flag in zip(flagged["sample"], flagged.flag, strict=True))
        messages["outside-range"] = f"The curve does not vouch for {cases}. Measure again at another dilution."
    return tuple(Finding(code, message) for code, message in messages.items())
