"""A standard curve with its checks, as a paper prints them."""

from collections.abc import Iterator

import pandas as pd

from extractml.lab.calibration.reading import Readings
from extractml.lab.wording import in_sentence
from extractml.reporting.included.drawing import LabPlot
from extractml.reporting.included.step import IncludedStep
from extractml.reporting.prose.wording import see_also
from extractml.typeset.blocks import Block, Column, Figure, Paragraph, Table
from extractml.typeset.labels import unit_text
from extractml.typeset.numbers import MINUS, aligned, fixed, number, setting
from extractml.typeset.spans import R2, N, Rich, Text, italic, joined, rich, see


def calibration_step(
    tables: tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame],
    readings: Readings,
    methods: str,
    key: str,
    plot: LabPlot,
) -> IncludedStep:
    """Writes up a calibration, from its tables of the curve, the checks and the samples."""
    curves, checks, samples = tables
    curve = curves.iloc[0]
    signal = in_sentence(readings.signal)
    unit = rich(" ", unit_text(readings.unit)) if readings.unit else rich()
    span = rich(setting(curve["range_low"]), " to ", setting(curve["range_high"]))
    text = rich(
        "From " + span + unit + ", the calibration line was " + _equation(curve),
        " (" + R2 + f" = {fixed(curve['r2'], 4)}" + see_also(f"{key}-figure") + "). The LOD was ",
        number(curve["lod"], 3) + unit + " and the LOQ " + number(curve["loq"], 3) + unit + see(key) + ".",
    )
    bracketed = rich(" (", unit_text(readings.unit), ")") if readings.unit else rich()
    columns = [
        Column("Equation", [_equation(curve)], "left"),
        Column(R2, [fixed(curve["r2"], 4)]),
        Column("Range" + bracketed, [span], "centre"),
        Column("LOD" + bracketed, [number(curve["lod"], 3)]),
        Column("LOQ" + bracketed, [number(curve["loq"], 3)]),
    ]
    notes: list[Text] = [
        italic("y") + f", {signal}; " + italic("x") + ", concentration.",
        "LOD, limit of detection; LOQ, limit of quantification.",
    ]
    caption = "Calibration curve with its 95% confidence band (A), and its residuals (B)."
    results = (
        Paragraph(text),
        Table(key, "Calibration line and its limits.", columns, notes, priority=6),
        *_checks(checks, bracketed, key),
        *_samples(samples, bracketed, key),
        Figure(f"{key}-figure", key, caption, plot, priority=7),
    )
    return IncludedStep("Calibration", methods, results)


def _equation(curve: pd.Series) -> Rich:
    sign = MINUS if curve["intercept"] < 0 else "+"
    return rich(italic("y"), " = ", number(curve["slope"]), italic("x"), f" {sign} ", number(abs(curve["intercept"])))


def _checks(checks: pd.DataFrame, unit: Text, key: str) -> Iterator[Block]:
    if checks.empty:
        return
    names = [joined(", ", [check.capitalize(), name]) for check, name in checks[["check", "name"]].to_numpy()]
    columns = [
        Column("Check", names, "left"),
        Column("Nominal" + unit, [setting(value) or "–" for value in checks["nominal"]]),
        Column(N, [fixed(count, 0) for count in checks["n"]]),
        Column("Found" + unit, aligned(checks["found"], 4)),
        Column("RSD (%)", [fixed(rsd, 2) or "–" for rsd in checks["rsd_pct"]]),
    ]
    if checks["recovery_pct"].notna().any():
        pairs = checks[["recovery_pct", "recovery_sd"]].to_numpy(float)
        columns.append(Column("Recovery (%)", [joined(" ± ", (fixed(v, 1) for v in pair)) or "–" for pair in pairs]))
    notes = ["RSD, relative standard deviation."]
    yield Table(f"{key}-checks", "Validation of the assay.", columns, notes, priority=6)


def _samples(samples: pd.DataFrame, unit: Text, key: str) -> Iterator[Block]:
    if samples.empty:
        return
    columns = [
        Column("Sample", list(map(str, samples["sample"])), "left"),
        Column(N, [fixed(count, 0) for count in samples["n"]]),
        Column("Concentration" + unit, _with_limits(samples, "concentration", ""), "centre"),
    ]
    if samples["yield_mg_g"].notna().any():
        columns.append(Column("Yield (mg/g)", _with_limits(samples, "yield_mg_g", "yield_"), "centre"))
    if samples["flag"].any():
        columns.append(Column("Remark", samples["flag"].tolist(), "left"))
    notes = ["The concentration is that of the measured solution. Brackets hold the 95% confidence interval."]
    yield Table(f"{key}-samples", "Samples read from the calibration line.", columns, notes, priority=8)


def _with_limits(samples: pd.DataFrame, name: str, prefix: str) -> list[Text]:
    cells: list[Text] = []
    for values in samples[[name, f"{prefix}low", f"{prefix}high"]].to_numpy(float):
        estimate, low, high = aligned(values, 3)
        cells.append(rich(estimate, " (", low, " to ", high, ")") if estimate else "–")
    return cells
