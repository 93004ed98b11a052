"""Weighs every hypothesis about a task's responses: a draw, a warp of the response, and at most one outlying setting.

Leaving a setting out and taking one for an outlier are both rank-one changes to the precision matrix P, so one inverse
per draw serves all hypotheses of all leave-one-out tasks. Below, z stands for the warped responses.
"""

from dataclasses import dataclass

import numpy as np

from extractml.arrays import Bools, Floats
from extractml.models.gp.bend import bend, bend_slope
from extractml.models.gp.covariance import CovarianceSystem, Inverse, diagonals, noise_variances
from extractml.models.gp.settings import Observations

WARP_WIDTH = 1.2
# Strengths for a response that reaches zero: no warp, one like a root, one like a square.
_WARPS = np.array([0.0, -0.75, 0.6])
# An outlier has this many times the usual noise variance added.
OUTLIER_NOISE = 100.0
# The prior odds of one outlier against none, if every setting may be one.
_OUTLIER_ODDS = 1.5
# Where the surface is exactly a quadratic, the prior odds of warps and outliers are multiplied by this.
_EXACT_DISCOUNT = 0.4
# Stands in for the sum of squares of a constant response, whose logarithm is needed.
_SMALLEST_SUM_OF_SQUARES = 1e-24


def warp_strengths(middle: float, half_range: float) -> Floats:
    """The warps for a response with this range. Like powers, they bend it less the farther it lies from zero."""
    nearness_to_zero = half_range / max(abs(middle), half_range)
    return _WARPS * np.copysign(nearness_to_zero, middle)


@dataclass(frozen=True)
class Evidence:
    """What the responses say of each hypothesis.

    Hypotheses are laid out as (warps, 1 + settings, draws). On the middle axis, 0 has no outlier, and j + 1 has setting
    j as its outlier.
    """

    weights: Floats  # per hypothesis: its posterior probability
    variances: Floats  # per hypothesis: the overall variance, by which those of the draw are multiplied
    # (draws, warps, settings): z times the weights, with outliers and the left-out setting put on the surface
    cleaned: Floats


def weigh(system: CovarianceSystem, kept: Bools, observed: Observations, warps: Floats) -> Evidence:
    """Weighs each hypothesis by its prior times its marginal likelihood.

    Args:
        system: The settings' covariance under each draw.
        kept: Marks the task's settings among the system's, and lacks one at most.
        observed: The responses at the kept settings.
        warps: The warps' strengths; the first is no warp.
    """
    left_out = np.flatnonzero(~kept).tolist()
    warped = np.zeros((len(warps), len(kept)))
    warped[:, kept] = bend(observed.means, warps[:, None], WARP_WIDTH)
    dual, diagonal, log_determinant = _solve(system.inverse, warped, kept)

    # Adding t to setting j's variance multiplies |K| by 1 + t Pjj, and moves its response by t (Pz)j / (1 + t Pjj).
    outlier_noise = OUTLIER_NOISE * noise_variances(system.draws, system.settings).T
    determinant_ratio = 1 + outlier_noise * diagonal
    shifts = dual * (outlier_noise / determinant_ratio)

    squares = warped[:, None] @ dual  # zᵀPz
    squares = np.concatenate([squares, squares - shifts * dual], axis=1)
    variances = np.maximum(squares, _SMALLEST_SUM_OF_SQUARES) / observed.df

    # weight ∝ prior · |K|^(-1/2) · (1ᵀK⁻¹1)^(-1/2) · (zᵀPz)^(-df/2) · ∏ warp's slope
    warp_odds, outlier_odds = _prior_odds(system, kept, len(warps))
    log_jacobian = np.log(bend_slope(observed.means, warps[:, None], WARP_WIDTH)).sum(axis=1, keepdims=True)
    log_weights = -observed.df / 2 * np.log(variances)
    log_weights += (np.log(warp_odds) + log_jacobian - log_determinant / 2)[:, None]
    # Replicates of the centre alone say little about the error elsewhere.
    if observed.replicated > 1:
        log_weights -= _low_noise_penalty(variances * system.draws.row_noise, observed)

    # The remaining factors cannot overflow, so they need no logarithm.
    no_outlier = np.ones(len(system.draws))
    outlier_weights = np.vstack([no_outlier, outlier_odds / np.sqrt(determinant_ratio)])
    outlier_weights /= (1 + outlier_odds.sum(axis=0)) * warp_odds.sum(axis=0)
    weights = np.exp(log_weights - log_weights.max()) * outlier_weights
    weights /= weights.sum()

    cleaned = weights.sum(axis=1, keepdims=True) * warped[:, :, None] - weights[:, 1:] * shifts
    for setting in left_out:
        # Its prediction from the others, zj - (Pz)j / Pjj, has no influence on the surface.
        column = _precision_column(system.inverse, setting)
        cleaned[:, setting] -= (cleaned * column).sum(axis=1) / column[setting]
    return Evidence(weights, variances, np.ascontiguousarray(cleaned.transpose(2, 0, 1)))


def _solve(inverse: Inverse, warped: Floats, kept: Bools) -> tuple[Floats, Floats, Floats]:
    """Solves for the kept settings. Leaving out setting j takes p pᵀ / Pjj off P, where p is its column.

    Returns:
        The dual coefficients Pz, (warps, settings, draws); the diagonal of P, (settings, draws); and the log
        determinant, (draws,).
    """
    warp_count, setting_count = warped.shape
    stacked = inverse.precision.reshape(-1, setting_count) @ warped.T  # all draws in one product
    dual = stacked.reshape(-1, setting_count, warp_count).T.copy()
    diagonal = diagonals(inverse.precision).T.copy()
    log_determinant = inverse.log_determinant
    for setting in np.flatnonzero(~kept).tolist():
        column = _precision_column(inverse, setting)
        pivot = column[setting]
        dual -= dual[:, [setting]] * (column / pivot)
        diagonal -= column**2 / pivot
        log_determinant = log_determinant + np.log(pivot)
    return dual, diagonal, log_determinant


def _precision_column(inverse: Inverse, setting: int) -> Floats:
    """One setting's column of P, (settings, draws)."""
    return inverse.precision[:, setting].T.copy()


def _prior_odds(system: CovarianceSystem, kept: Bools, warp_count: int) -> tuple[Floats, Floats]:
    """The prior odds of each warp, (warps, draws), and of each outlier, (settings, draws), against having none."""
    discount = np.where(system.draws.exact_quadratic, _EXACT_DISCOUNT, 1.0)
    unwarped = np.arange(warp_count) == 0
    warp_odds = np.where(unwarped[:, None], 1.0, discount)
    candidates = kept & system.settings.may_be_outlier
    outlier_odds = np.outer(_OUTLIER_ODDS / kept.sum() * candidates, discount)
    return warp_odds, outlier_odds


def _low_noise_penalty(row_noise: Floats, observed: Observations) -> Floats:
    """The log likelihood that a hypothesis loses by having less noise than the replicates show."""
    ratio = np.maximum(observed.pure_error / row_noise, 1)
    return (observed.replicated - 1) / 2 * (ratio - 1 - np.log(ratio))
