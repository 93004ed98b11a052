"""Picks the standards and the samples from a table's readings, and checks that they can be used."""

import numpy as np
import pandas as pd

from extractml.errors import InputError, argument_named
from extractml.lab.calibration.curve import Curve, DetectionLimits, Weighting, fit_curve

_FEWEST_LEVELS = 3  # any line passes through two
_LEAST_RISE = 1e-12  # of the largest signal: less is rounding


def standards_within(rows: pd.DataFrame, within: tuple[float, float] | None) -> pd.DataFrame:
    """The readings of the standards: all, or those in a range of concentrations."""
    low, high = within or (0, np.inf)
    return rows[(rows.kind == "standard") & rows.concentration.between(low, high)]


def standard_curve(standards: pd.DataFrame, weighting: Weighting, source: str) -> Curve:
    """Fits the curve, or says why the standards of the table `source` give none."""
    x = standards.concentration.to_numpy()
    y = standards.signal.to_numpy()
    levels = len(np.unique(x))
    if levels < _FEWEST_LEVELS:
        raise InputError(
            f"{source}: a curve needs standards at {_FEWEST_LEVELS} or more concentrations, "
            f"and there are {levels} to use."
        )
    if weighting != "none" and (x == 0).any():
        raise InputError(
            f"{source}: a standard at 0 cannot be weighted by {weighting}. "
            f"Leave it out with {argument_named('within')}.",
            row=int(standards.row[x == 0].iloc[0]),
        )
    curve = fit_curve(x, y, weighting)
    if not abs(curve.slope) * np.ptp(x) > _LEAST_RISE * np.abs(y).max():
        raise InputError(
            f"{source}: the signal does not change with the concentration. "
            f"Check {argument_named('concentration')} and {argument_named('signal')}."
        )
    return curve


def detection_limits(rows: pd.DataFrame, curve: Curve) -> DetectionLimits:
    """The curve's LOD and LOQ, given any blanks among the readings."""
    return curve.limits(rows.signal[rows.kind == "blank"].to_numpy())


def prepared_samples(rows: pd.DataFrame, further: pd.DataFrame | None, amounts: dict[str, float]) -> pd.DataFrame:
    """The readings of the samples, with any `further` ones. Those with no dilution, volume or mass get `amounts`."""
    samples = rows[rows.kind == "sample"]
    if further is not None:
        samples = pd.concat([samples, further], ignore_index=True)
    samples = samples.fillna(amounts)
    if (samples.volume.isna() != samples.mass.isna()).any():
        raise InputError(
            "A yield needs both the extract's volume and the sample's mass. "
            f"Give {argument_named('volume')} (mL) and {argument_named('mass')} (g), or fill in their columns."
        )
    return samples
