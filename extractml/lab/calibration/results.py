"""The tables and findings of a calibration: its curve, standards, samples and checks of the method."""

import numpy as np
import pandas as pd

from extractml.errors import argument_named, listing
from extractml.findings import Finding
from extractml.lab.calibration.curve import LOD_FACTOR, LOQ_FACTOR, Curve, DetectionLimits, is_bent, mandel_p, outliers
from extractml.lab.calibration.reading import CHECKS
from extractml.lab.calibration.units import milligrams_per_millilitre
from extractml.text import significant, with_shared_decimals, with_unit

_USUAL_R2 = 0.99  # what method validations commonly ask of a standard curve
_USUAL_RSD = 10  # percent; repeated readings of one solution agree better
_MOST_PERCENT_OFF = 20  # what bioanalytical guidelines allow even the lowest standard


def equation(curve: Curve) -> str:
    """The line as a manuscript writes it."""
    sign = "-" if curve.intercept < 0 else "+"
    return f"y = {significant(curve.slope)}x {sign} {significant(abs(curve.intercept))}"


def curve_table(curve: Curve, limits: DetectionLimits, unit: str | None) -> pd.DataFrame:
    """One row, with the line's coefficients, fit, range and limits."""
    intercept_se, slope_se = np.sqrt(np.diag(curve.covariance))
    row = {
        "equation": equation(curve),
        "n": len(curve.x),
        "slope": curve.slope,
        "slope_se": slope_se,
        "intercept": curve.intercept,
        "intercept_se": intercept_se,
        "r2": curve.r2,
        "residual_sd": curve.sd,
        "range_low": curve.x.min(),
        "range_high": curve.x.max(),
        "lod": limits.lod,
        "loq": limits.loq,
        "unit": unit,
        "mandel_p": mandel_p(curve),
    }
    return pd.DataFrame([row])


def standards_table(standards: pd.DataFrame, curve: Curve) -> pd.DataFrame:
    """Each level read back from the curve, which shows a poor fit at the low end that R² hides."""
    table = standards.groupby("concentration").signal.agg(n="size", signal="mean", sd="std").reset_index()
    found = curve.concentration(table.signal.to_numpy())
    return table.assign(found=found, accuracy_pct=100 * found / table.concentration.where(table.concentration > 0))


def samples_table(samples: pd.DataFrame, curve: Curve, limits: DetectionLimits, unit: str | None) -> pd.DataFrame:
    """Each sample's concentration in the measured solution, and its yield, with 95% limits.

    Readings with one name and one preparation are averaged. Yield = concentration × dilution × volume / mass.
    """
    to_milligrams = np.nan
    if samples.mass.notna().any():
        to_milligrams = milligrams_per_millilitre(unit)
    names = samples["name"].where(samples["name"] != "", "row " + samples.row.astype(str))
    preparation = samples.assign(sample=names).groupby(
        ["sample", "dilution", "volume", "mass"], sort=False, dropna=False
    )
    table = preparation.agg(
        n=("signal", "size"),
        signal=("signal", "mean"),
        sd=("signal", "std"),
        blank=("blank", "mean"),
        blanks=("blanks", "max"),
    ).reset_index()
    found = curve.concentration(table.signal.to_numpy())
    error, t, disagree = curve.sample_error(
        found, table.n.to_numpy(), table.sd.to_numpy(), table.blanks.to_numpy(float)
    )
    low = found - t * error
    high = found + t * error
    rsd = 100 * table.sd / table.signal.abs()
    # A sample gets the first flag that applies.
    flags = {
        "below LOD": found < limits.lod,
        "below range": found < curve.x.min(),
        "above range": found > curve.x.max(),
        "below LOQ": found < limits.loq,
    }
    to_yield = to_milligrams * table.dilution * table.volume / table.mass
    return table[["sample", "n", "signal"]].assign(
        concentration=found,
        se=error,
        low=low,
        high=high,
        dilution=table.dilution,
        yield_mg_g=found * to_yield,
        yield_low=low * to_yield,
        yield_high=high * to_yield,
        outside=flags["below range"] | flags["above range"],
        flag=np.select(list(flags.values()), list(flags), ""),
        rsd_pct=rsd,
        readings_disagree=disagree & (rsd > _USUAL_RSD),
        blank=table["blank"],
    )


def manuscript_table(curve: pd.DataFrame, samples: pd.DataFrame, unit: str | None) -> pd.DataFrame:
    """The samples' contents as a paper prints them; or, without samples, the curve."""
    if samples.empty:
        line = curve.iloc[0]
        row = {
            "Equation": line.equation,
            "R²": f"{line.r2:.4f}",
            with_unit("Range", unit): f"{line.range_low:g} to {line.range_high:g}",
            with_unit("LOD", unit): significant(line.lod, 3),
            with_unit("LOQ", unit): significant(line.loq, 3),
        }
        return pd.DataFrame([row])
    table = pd.DataFrame({"Sample": samples["sample"], "n": samples.n})
    table[f"{with_unit('Concentration', unit)}, 95% CI"] = _with_limits(samples[["concentration", "low", "high"]])
    if samples.yield_mg_g.notna().any():
        table["Yield (mg/g), 95% CI"] = _with_limits(samples[["yield_mg_g", "yield_low", "yield_high"]])
    if (samples.flag != "").any():
        table["Note"] = samples.flag
    return table


def _with_limits(estimates: pd.DataFrame) -> list[str]:
    written = [with_shared_decimals(row, 3) for row in estimates.to_numpy(float)]
    return [f"{value} ({low} to {high})" if value else "" for value, low, high in written]


def methods(curve: Curve, limits: DetectionLimits, samples: pd.DataFrame, unit: str | None) -> str:
    """What was done, for a paper."""
    weighting = ("", " weighted by 1/x", " weighted by 1/x²")[curve.power]
    span = f"{curve.x.min():g} to {curve.x.max():g} {unit or ''}".strip()
    text = (
        f"A standard curve was fitted by least squares{weighting} to {len(np.unique(curve.x))} concentrations from "
        f"{span} ({equation(curve)}, R² = {curve.r2:.4f}). The limits of detection and quantitation were "
        f"{LOD_FACTOR} and {LOQ_FACTOR} times {limits.basis} divided by the slope."
    )
    if samples["blank"].notna().any():
        text += " Where a sample had its own blank, this was subtracted from its readings."
    if samples.yield_mg_g.notna().any():
        text += " Yields were calculated as concentration × dilution factor × extract volume / sample mass."
    return text


def checks_table(rows: pd.DataFrame, curve: Curve) -> pd.DataFrame:
    """Precision and stability as RSD; recovery as (found − original) / added."""
    checks = rows[rows.kind.isin(CHECKS)]
    found = curve.concentration(checks.signal.to_numpy())
    added = checks.concentration.where((checks.kind == "recovery") & (checks.concentration > 0))
    checks = checks.assign(found=found, recovery=100 * (found - checks.original.fillna(0)) / added)
    # Names that all differ (0 h, 2 h, 4 h) label the readings of one series; names that repeat label series.
    names = checks.groupby(["kind", "concentration"], dropna=False)["name"]
    repeats = names.transform(lambda of_check: of_check.duplicated().any())
    series = checks.assign(name=checks["name"].where(repeats.astype(bool), ""))
    table = series.groupby(["kind", "name", "concentration"], sort=False, dropna=False).agg(
        n=("found", "size"),
        found=("found", "mean"),
        sd=("found", "std"),
        signal=("signal", "mean"),
        signal_sd=("signal", "std"),
        recovery_pct=("recovery", "mean"),
        recovery_sd=("recovery", "std"),
    )
    table.insert(3, "rsd_pct", 100 * table.sd / table.found.abs())
    table.insert(4, "signal_rsd_pct", 100 * table.pop("signal_sd") / table.pop("signal").abs())
    return table.reset_index().rename(columns={"kind": "check", "concentration": "nominal"})


def findings_of(curve: Curve, standards: pd.DataFrame, levels: pd.DataFrame, samples: pd.DataFrame) -> list[Finding]:
    """What to beware of, given the standards' readings, the `standards_table` and the `samples_table`."""
    findings = []
    outlying = outliers(curve)
    if outlying.any():
        message = (
            f"The standard in row {listing(standards.row[outlying])} lies far from the others' curve. "
            f"Check it, or leave it out with {argument_named('exclude_rows')}."
        )
        findings.append(Finding("outlier", message))
    if is_bent(curve):
        message = (
            "The standards bend away from a line (Mandel's test). "
            f"Narrow the curve with {argument_named('within')} LOW HIGH."
        )
        findings.append(Finding("not-linear", message))
    if curve.r2 < _USUAL_R2:
        message = f"R² is {curve.r2:.4f}; a standard curve usually reaches {_USUAL_R2} or more."
        findings.append(Finding("poor-curve", message))
    inaccurate = levels.concentration[(levels.accuracy_pct - 100).abs() > _MOST_PERCENT_OFF]
    if len(inaccurate):
        concentrations = listing(f"{value:g}" for value in inaccurate)
        message = (
            f"The standards at {concentrations} read back more than {_MOST_PERCENT_OFF}% off. A narrower "
            f"{argument_named('within')}, or {argument_named('weight')} 1/x2, serves low concentrations better."
        )
        findings.append(Finding("inaccurate-standards", message))
    for sample in samples[samples.readings_disagree].to_dict("records"):
        message = f"Its readings disagree (RSD {sample['rsd_pct']:.0f}%), so its limits are wide. Check them."
        findings.append(Finding("readings-disagree", message, sample["sample"]))
    flagged = samples[samples.flag != ""]
    if len(flagged):
        cases = listing(f"{name} ({flag})" for name, flag in zip(flagged["sample"], flagged.flag, strict=True))
        message = f"The curve does not vouch for {cases}. Measure again at another dilution."
        findings.append(Finding("outside-range", message))
    return findings
