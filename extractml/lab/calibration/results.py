"""Samples and checks of the method, read from a standard curve."""

import numpy as np
import pandas as pd

from extractml.lab.calibration.curve import Curve


def standards_table(standards: pd.DataFrame, curve: Curve) -> pd.DataFrame:
    """Each level read back from the curve, which shows a poor fit at the low end that R² hides."""
    table = standards.groupby("concentration").signal.agg(n="size", signal="mean", sd="std").reset_index()
    found = curve.concentration(table.signal.to_numpy())
    return table.assign(found=found, accuracy_pct=100 * found / table.concentration.where(table.concentration > 0))


def samples_table(samples: pd.DataFrame, curve: Curve, lod: float, loq: float, to_milligrams: float) -> pd.DataFrame:
    """Readings with one name and one preparation are averaged. The concentration is that of the measured solution."""
    names = samples["name"].where(samples["name"] != "", "row " + samples.row.astype(str))
    preparation = samples.assign(sample=names).groupby(
        ["sample", "dilution", "volume", "mass"], sort=False, dropna=False
    )
    table = preparation.signal.agg(n="size", signal="mean").reset_index()
    found = curve.concentration(table.signal.to_numpy())
    error = curve.standard_error(found, table.n.to_numpy())
    low, high = found - curve.t * error, found + curve.t * error
    flags = {
        "below LOD": found < lod,
        "below range": found < curve.x.min(),
        "above range": found > curve.x.max(),
        "below LOQ": found < loq,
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
    )


def checks_table(checks: pd.DataFrame, curve: Curve) -> pd.DataFrame:
    """Precision and stability as RSD; recovery as (found − original) / added."""
    found = curve.concentration(checks.signal.to_numpy())
    added = checks.concentration.where((checks.kind == "recovery") & (checks.concentration > 0))
    checks = checks.assign(found=found, recovery=100 * (found - checks.original.fillna(0)) / added)
    # Names that all differ (0 h, 2 h, 4 h) label the readings of one series; names that repeat label series.
    repeats = checks.groupby(["kind", "concentration"], dropna=False)["name"].transform(lambda n: n.duplicated().any())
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
