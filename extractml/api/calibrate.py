"""A standard curve, and the samples and checks that are read from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, get_args

import numpy as np
import pandas as pd

from extractml.api.lab_result import LabResult
from extractml.errors import InputError, listing, nearest
from extractml.lab.calibration import results
from extractml.lab.calibration.curve import LOD_FACTOR, LOQ_FACTOR, Curve, DetectionLimits, Weighting
from extractml.lab.calibration.reading import Readings, read_samples, read_standards
from extractml.lab.calibration.selection import detection_limits, prepared_samples, standard_curve, standards_within
from extractml.lab.calibration.tables import standards_and_samples
from extractml.lab.columns import as_names
from extractml.tables.sheet import TableSource, read_sheet

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# The tables by key, in the order in which they are shown. The first that has rows is the main one.
_TITLES = {
    "samples": "Samples",
    "curve": "Standard curve",
    "standards": "Standards",
    "checks": "Precision, stability and recovery",
}


@dataclass(frozen=True, kw_only=True)
class Calibration(LabResult):
    """A standard curve and what was read from it. `table` is `samples` if there are any, and otherwise `curve`.

    Attributes:
        curve: One row, with the equation, R², range, LOD and LOQ.
        standards: Each level of the standards, read back from the curve.
        samples: Each sample's concentration and yield, with 95% limits.
        checks: Precision, stability and recovery.
        line: The fitted line itself.
        readings: The table as it was read.
    """

    command = "calibrate"

    curve: pd.DataFrame
    standards: pd.DataFrame
    samples: pd.DataFrame
    checks: pd.DataFrame
    line: Curve
    readings: Readings

    def figure(self) -> "Figure":
        """Draws the curve and its residuals."""
        from extractml.figures.lab import calibration_figure

        return calibration_figure(self.line, self.readings, results.equation(self.line))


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
    cells: str | None = None,
) -> Calibration:
    """Fits a standard curve, and works out concentrations, yields, precision and recovery from it.

    Args:
        table: A file or a DataFrame, with the standards and any blanks, samples and checks.
        concentration: The column of known concentrations. Guessed if not given.
        signal: The column of absorbances or areas, or several of repeated readings. Guessed if not given.
        samples: A second table, of samples to read off.
        dilution: How many times the extract was diluted, for samples with no dilution in the table.
        volume: The extract's volume in mL, likewise. With `mass`, it gives a yield in mg/g.
        mass: The mass that was extracted in g, likewise.
        unit: The concentration's unit, such as `ug/mL`, if no header says.
        weight: `none`, or `1/x` or `1/x2` for scatter that grows with the concentration.
        within: The lowest and the highest concentration of the standards to use.
        exclude_rows: Data rows to leave out, counted from 1.
        sheet: The sheet of a workbook.
        cells: The cells of one table, such as `A1:F18`, where the sheet holds several.

    Returns:
        The tables of the samples, curve, standards and checks, and findings.

    Raises:
        InputError: If an argument or a table is faulty, or the standards give no curve.
    """
    if weight not in get_args(Weighting):
        raise InputError(f"there is no weighting '{weight}'. {nearest(weight, get_args(Weighting))}", argument="weight")
    amounts = _given_amounts(dilution=dilution, volume=volume, mass=mass)
    signals = as_names(signal)
    source, of_file = standards_and_samples(table, [*as_names(concentration or None), *signals], sheet, cells)
    readings = read_standards(source, concentration, signals, unit)
    for row in exclude_rows:
        if row not in source.rows.tolist():
            raise InputError(f"{source.name} has no row {row}. Data rows count from 1.", argument="exclude_rows")

    rows = readings.rows[~readings.rows.row.isin(exclude_rows)]
    standards = standards_within(rows, within)
    line = standard_curve(standards, weight, source.name)
    limits = detection_limits(rows, line)
    further_samples = None
    column_notes = _column_notes(readings, "Columns")
    sample_table = of_file if samples is None else read_sheet(samples)
    if sample_table is not None:
        of_samples = read_samples(sample_table, readings)
        further_samples = of_samples.rows
        column_notes += _column_notes(of_samples, "Columns of the samples' table")
    unknowns = prepared_samples(rows, further_samples, amounts)

    tables = {
        "samples": results.samples_table(unknowns, line, limits, readings.unit),
        "curve": results.curve_table(line, limits, readings.unit),
        "standards": results.standards_table(standards, line),
        "checks": results.checks_table(rows, line),
    }
    main, *further = [key for key in _TITLES if len(tables[key])]
    return Calibration(
        title=_TITLES[main],
        table=tables[main],
        details={_TITLES[key]: tables[key] for key in further},
        notes=(*_notes(readings, line, limits, tables["samples"], exclude_rows), *column_notes),
        manuscript=results.manuscript_table(tables["curve"], tables["samples"], readings.unit),
        methods=results.methods(line, limits, tables["samples"], readings.unit),
        findings=tuple(results.findings_of(line, standards, tables["standards"], tables["samples"])),
        line=line,
        readings=readings,
        **tables,
    )


def _given_amounts(**amounts: float | None) -> dict[str, float]:
    """The amounts that were given, each of which must be above 0."""
    given = {name: value for name, value in amounts.items() if value is not None}
    for name, value in given.items():
        if not 0 < value < np.inf:
            raise InputError("give a number above 0.", argument=name)
    return given


def _column_notes(readings: Readings, opening: str) -> list[str]:
    """Names each further column that was used, and each column of numbers that was not."""
    notes = []
    if readings.used:
        roles = "; ".join(f"'{header}' as the {role}" for role, header in readings.used.items())
        notes.append(f"{opening} used: {roles}.")
    if readings.unused:
        notes.append(f"{opening} not used: {listing(map(repr, readings.unused))}.")
    return notes


def _notes(
    readings: Readings, line: Curve, limits: DetectionLimits, samples: pd.DataFrame, exclude_rows: Sequence[int]
) -> tuple[str, ...]:
    notes = [
        f"{readings.signal} (y) against {readings.concentration} (x): {results.equation(line)}, "
        f"R² = {line.r2:.4f}, from {line.x.min():g} to {line.x.max():g}.",
        f"LOD {limits.lod:.3g} and LOQ {limits.loq:.3g} are {LOD_FACTOR} and {LOQ_FACTOR} times {limits.basis} "
        "over the slope.",
    ]
    if samples.yield_mg_g.notna().any():
        notes.append(f"Yield (mg/g) = concentration ({readings.unit}) × dilution × volume (mL) / mass (g).")
    if samples["blank"].notna().any():
        notes.append(f"Own blanks were subtracted from: {listing(samples['sample'][samples['blank'].notna()])}.")
    if len(samples):
        notes.append("Concentrations are those of the measured solutions; low and high are 95% limits.")
    if exclude_rows:
        notes.append(f"Left out: row {listing(sorted(exclude_rows))}.")
    return tuple(notes)
