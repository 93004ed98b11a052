"""Weighs every hypothesis about a task's responses: a draw, a warp of the response, and at most one outlying setting.

Leaving a setting out and taking one for an outlier are both rank-one changes to the precision matrix P, so one inverse
per draw serves all hypotheses of all leave-one-out tasks. Below, z stands for the warped responses.
"""

from dataclasses import dataclass

import numpy as np

from extractml.arrays import Bools, Floats
from extractml.models.gp.bend import bend, bend_slope
from extractml.models.gp.covariance import CovarianceSystem, Inverse, noise_variances
from extractml.models.gp.settings import Observations

WARP_WIDTH = 1.2
# Strengths for a response that reaches zero: no warp, one like a root, one like a square.
_WARPS = np.array([0.0, -0.75, 0.6])
# An outlier has at least this many times the usual noise variance added, and more if it lies farther off.
OUTLIER_NOISE = 100.0
# The prior odds of a larger outlier fall with this power of its variance.
_OUTLIER_TAIL = 0.5
# Replicates can understate the noise, as repeated assays of one extract do. So more noise than theirs costs at most
# this much log likelihood.
_MOST_EXCESS_NOISE_PENALTY = 8.0
# The prior odds of one outlier against none, if every setting may be one.
_OUTLIER_ODDS = 1.5
# Where the surface is exactly a quadratic, the prior odds of warps and outliers are multiplied by this.
_EXACT_DISCOUNT = 0.4
# In a screening design they are multiplied by this, or they would use up the few rows that measure the noise.
_SCREENING_DISCOUNT = 0.1
# Stands in for the sum of squares of a constant response, whose logarithm is needed.
_SMALLEST_SUM_OF_SQUARES = 1e-24
# Less than this share of a sum of squares, left after a subtraction, is rounding error.
_LEAST_SHARE_LEFT = 1e-8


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
    outlier_sizes: Floats  # (warps, settings, draws): an outlier's added variance, in noise variances
    log_total: float  # the log likelihood of all hypotheses together, up to a constant


def weigh(system: CovarianceSystem, kept: Bools, observed: Observations, warps: Floats) -> Evidence:
    """Weighs each hypothesis by its prior times its marginal likelihood.

    Args:
        system: The settings' covariance under each draw.
        kept: Marks the task's settings among the system's.
        observed: The responses at the kept settings.
        warps: The warps' strengths; the first is no warp.
    """
    warped = np.zeros((len(warps), len(kept)))
    warped[:, kept] = bend(observed.means, warps[:, None], WARP_WIDTH)
    left_out = _left_out_columns(system.inverse, kept)
    dual, diagonal, log_determinant = _solve(system.inverse, warped, left_out)
    squares = warped[:, None] @ dual  # zᵀPz

    # Adding t to setting j's variance multiplies |K| by 1 + t Pjj, and moves its response by t (Pz)j / (1 + t Pjj).
    noise = noise_variances(system.draws, system.settings).T
    outlier_sizes = _outlier_sizes(dual, diagonal, squares, noise, observed.df)
    outlier_noise = outlier_sizes * noise
    determinant_ratio = 1 + outlier_noise * diagonal
    shifts = dual * outlier_noise / determinant_ratio

    squares = np.concatenate([squares, squares - shifts * dual], axis=1)
    variances = np.maximum(squares, _SMALLEST_SUM_OF_SQUARES) / observed.df

    # weight ∝ prior · |K|^(-1/2) · (1ᵀK⁻¹1)^(-1/2) · (zᵀPz)^(-df/2) · ∏ warp's slope
    warp_odds, outlier_odds = _prior_odds(system, kept, len(warps))
    log_jacobian = np.log(bend_slope(observed.means, warps[:, None], WARP_WIDTH)).sum(axis=1, keepdims=True)
    log_weights = -observed.df / 2 * np.log(variances)
    log_weights += (np.log(warp_odds) + log_jacobian - log_determinant / 2)[:, None]
    if observed.replicate_df:
        log_weights -= _noise_penalty(variances * system.draws.row_noise, observed)

    # The remaining factors cannot overflow, so they need no logarithm.
    largest = log_weights.max()
    weights = np.exp(log_weights - largest)
    weights[:, 1:] *= outlier_odds / np.sqrt(determinant_ratio) * (OUTLIER_NOISE / outlier_sizes) ** _OUTLIER_TAIL
    weights /= (1 + outlier_odds.sum(axis=0)) * warp_odds.sum(axis=0)
    total = weights.sum()
    weights /= total

    cleaned = weights.sum(axis=1, keepdims=True) * warped[:, :, None] - weights[:, 1:] * shifts
    for setting, column in reversed(left_out.items()):
        # Its prediction from the others, zj - (Pz)j / Pjj, has no influence on the surface.
        cleaned[:, setting] -= (cleaned * column).sum(axis=1) / column[setting]
    cleaned = np.ascontiguousarray(cleaned.transpose(2, 0, 1))
    return Evidence(weights, variances, cleaned, outlier_sizes, float(largest + np.log(total)))


def _left_out_columns(inverse: Inverse, kept: Bools) -> dict[int, Floats]:
    """Each left-out setting's column p of P, (settings, draws), once those before it are left out.

    Leaving out setting j takes p pᵀ / Pjj off P.
    """
    columns: dict[int, Floats] = {}
    for setting in np.flatnonzero(~kept).tolist():
        column = inverse.precision[:, setting].T.copy()
        for earlier, earlier_column in columns.items():
            column -= earlier_column * (earlier_column[setting] / earlier_column[earlier])
        columns[setting] = column
    return columns


def _solve(inverse: Inverse, warped: Floats, left_out: dict[int, Floats]) -> tuple[Floats, Floats, Floats]:
    """Solves for the settings that are not left out.

    Returns:
        The dual coefficients Pz, (warps, settings, draws); the diagonal of P, (settings, draws); and the log
        determinant, (draws,).
    """
    warp_count, setting_count = warped.shape
    stacked = inverse.precision.reshape(-1, setting_count) @ warped.T  # all draws in one product
    dual = stacked.reshape(-1, setting_count, warp_count).T.copy()
    diagonal = inverse.precision.diagonal(axis1=1, axis2=2).T.copy()
    log_determinant = inverse.log_determinant
    for setting, column in left_out.items():
        pivot = column[setting]
        dual -= dual[:, [setting]] * (column / pivot)
        diagonal -= column**2 / pivot
        diagonal[setting] = 0
        log_determinant = log_determinant + np.log(pivot)
    return dual, diagonal, log_determinant


def _outlier_sizes(dual: Floats, diagonal: Floats, squares: Floats, noise: Floats, df: float) -> Floats:
    """The variance that each setting adds if it is the outlier, in noise variances, (warps, settings, draws).

    It is the square of its distance from what the others predict, (Pz)j / Pjj, by their own overall variance. So a
    misplaced decimal point is discounted wholly, and does not widen the intervals.
    """
    residuals = dual * np.divide(1, diagonal, out=np.zeros_like(diagonal), where=diagonal > 0)
    others_squares = np.maximum(squares - residuals * dual, _LEAST_SHARE_LEFT * squares + _SMALLEST_SUM_OF_SQUARES)
    return np.maximum(residuals**2 * (df / noise) / others_squares, OUTLIER_NOISE)


def _prior_odds(system: CovarianceSystem, kept: Bools, warp_count: int) -> tuple[Floats, Floats]:
    """The prior odds of each warp, (warps, draws), and of each outlier, (settings, draws), against having none."""
    discount = np.where(system.draws.exact_quadratic, _EXACT_DISCOUNT, 1.0)
    if system.basis.screening:
        discount *= _SCREENING_DISCOUNT
    unwarped = np.arange(warp_count) == 0
    warp_odds = np.where(unwarped[:, None], 1.0, discount)
    candidates = kept & system.settings.may_be_outlier
    outlier_odds = np.outer(_OUTLIER_ODDS / kept.sum() * candidates, discount)
    return warp_odds, outlier_odds


def _noise_penalty(row_noise: Floats, observed: Observations) -> Floats:
    """The log likelihood that a hypothesis loses by having less noise than the replicates show, or more."""
    ratio = np.maximum(observed.pure_error / row_noise, _SMALLEST_SUM_OF_SQUARES)
    misfit = (ratio - 1 - np.log(ratio)) / 2
    too_much = np.minimum(observed.replicate_df * misfit, _MOST_EXCESS_NOISE_PENALTY)
    return np.where(ratio > 1, (observed.replicated - 1) * misfit, too_much)
