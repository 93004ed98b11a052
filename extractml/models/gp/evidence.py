"""Weighs every explanation of a task's responses: a draw, a warp of the response, and at most one stray setting.

Leaving a setting out and doubting one are both rank-one changes to the precision matrix P, so one inverse per draw
serves all explanations of all leave-one-out tasks.
"""

from dataclasses import dataclass

import numpy as np

from extractml.arrays import Bools, Floats
from extractml.models.gp.bend import bend, bend_slope
from extractml.models.gp.covariance import CovarianceSystem, noise_variances
from extractml.models.gp.settings import Observations

WARP_WIDTH = 1.2
# For a response that reaches zero: none, one like a root, one like a square.
_WARPS = np.array([0.0, -0.75, 0.6])
# A stray setting has this many times the usual noise variance added.
STRAY_NOISE = 100.0
_STRAY_ODDS = 1.5
# Where the surface is exactly a quadratic, warps and stray settings are this much less likely beforehand.
_EXACT_DOUBT = 0.4
# The sum of squares of a constant response.
_LEAST_SQUARES = 1e-24


def warp_strengths(middle: float, half_range: float) -> Floats:
    """Like powers, warps bend a response less the farther its range lies from zero."""
    return _WARPS * np.copysign(half_range / max(abs(middle), half_range), middle)


@dataclass(frozen=True)
class Evidence:
    """Arrays over (warps, 1 + settings, draws). On the middle axis, 0 is no stray, and j + 1 doubts setting j."""

    weights: Floats  # posterior probabilities
    variances: Floats  # the overall variance, by which those of the draw are multiplied
    cleaned: Floats  # (draws, warps, settings): weighted warped responses, with strays and gaps put on the surface


def weigh(system: CovarianceSystem, kept: Bools, observed: Observations, warps: Floats) -> Evidence:
    """`kept` marks the task's settings among the system's, and lacks one at most."""
    precision, draws, gaps = system.inverse.precision, system.draws, np.flatnonzero(~kept)
    warped = np.zeros((len(warps), len(kept)))
    warped[:, kept] = bend(observed.means, warps[:, None], WARP_WIDTH)
    pulls = (precision.reshape(-1, len(kept)) @ warped.T).reshape(-1, len(kept), len(warps)).T.copy()  # Py
    diagonal, log_determinant = np.einsum("dii->id", precision).copy(), system.inverse.log_determinant
    for gap in gaps:
        column = precision[:, gap].T.copy()
        pulls -= pulls[:, [gap]] * (column / column[gap])
        diagonal -= column**2 / column[gap]
        log_determinant = log_determinant + np.log(column[gap])
    squares = warped[:, None] @ pulls  # yᵀPy

    # Adding t to setting j's variance multiplies |K| by 1 + t Pjj, and moves its response by t (Py)j / (1 + t Pjj).
    added = STRAY_NOISE * noise_variances(draws, system.settings).T
    growth = 1 + added * diagonal
    shifts = pulls * (added / growth)
    variances = np.concatenate([squares, squares - shifts * pulls], axis=1)
    variances = np.maximum(variances, _LEAST_SQUARES) / observed.degrees

    doubt = np.where(draws.exact, _EXACT_DOUBT, 1.0)
    by_warp = np.where(np.arange(len(warps))[:, None] == 0, 1.0, doubt)
    odds = np.outer(_STRAY_ODDS / kept.sum() * (kept & system.settings.doubtable), doubt)
    by_stray = np.vstack([np.ones_like(doubt), odds / np.sqrt(growth)])
    by_stray /= (1 + odds.sum(axis=0)) * by_warp.sum(axis=0)
    jacobian = np.log(bend_slope(observed.means, warps[:, None], WARP_WIDTH)).sum(axis=1, keepdims=True)
    log_weights = -observed.degrees / 2 * np.log(variances)
    log_weights += (np.log(by_warp) + jacobian - log_determinant / 2)[:, None]
    # Replicates of the centre alone say little about the error elsewhere.
    if observed.replicated > 1:
        excess = np.maximum(observed.pure_error / (variances * draws.run_noise), 1)
        log_weights -= (observed.replicated - 1) / 2 * (excess - 1 - np.log(excess))
    weights = np.exp(log_weights - log_weights.max()) * by_stray
    weights /= weights.sum()

    cleaned = weights.sum(axis=1, keepdims=True) * warped[:, :, None] - weights[:, 1:] * shifts
    for gap in gaps:
        cleaned[:, gap] -= (cleaned * column).sum(axis=1) / column[gap]
    return Evidence(weights, variances, np.ascontiguousarray(cleaned.transpose(2, 0, 1)))
