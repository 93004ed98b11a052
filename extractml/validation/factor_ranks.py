"""Ranks factors by importance. Those that the data cannot order share a rank."""

from collections.abc import Sequence

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.findings import SIGNIFICANT
from extractml.stats.metrics import squared
from extractml.validation.error_ratios import ratio_to_rival

# A factor's total Sobol index is clearly above another's if it is this many times as large, and larger by this much.
_DOMINANT_RATIO = 2
_DOMINANT_GAP = 0.15
# A smaller change in the held-out RMSE may be consistent, but it is no reason to put one factor before another.
_SMALLEST_RATIO = 1.1


def factor_ranks(errors: Sequence[Floats | None], groups: Ints, sobol_total: Floats, predicts: bool) -> Floats:
    """Orders the factors by their Sobol indices. Each shares the rank before it, unless it clearly matters less.

    One matters more than another if the model predicts detectably worse without it,
    or if its Sobol index is clearly the larger.

    Args:
        errors: For each factor, the held-out errors without it; None where that model could not be fitted.
        groups: The group of each held-out row.
        sobol_total: Each factor's total Sobol index, or NaN.
        predicts: Whether the model is clearly better than the mean. If not, its Sobol indices describe noise.

    Returns:
        Each factor's rank from 1; NaN for one without errors.
    """
    measured = {factor: own for factor, own in enumerate(errors) if own is not None}
    shares = np.nan_to_num(sobol_total)
    order = sorted(measured, key=lambda factor: (-shares[factor], -squared(measured[factor]).sum()))

    def is_ahead(first: int, second: int) -> bool:
        if predicts and _dominates(shares[first], shares[second]):
            return True
        loss = ratio_to_rival(measured[first], measured[second], groups)
        return loss.ratio > _SMALLEST_RATIO and loss.p < SIGNIFICANT / (len(order) - 1)  # one test for each step down

    ranks = np.full(len(errors), np.nan)
    rank = 1
    for position, factor in enumerate(order):
        # A new rank begins where the factor that heads the present one is clearly ahead.
        if position and is_ahead(order[rank - 1], factor):
            rank = position + 1
        ranks[factor] = rank
    return ranks


def _dominates(share: float, other: float) -> bool:
    return share >= _DOMINANT_RATIO * other and share - other >= _DOMINANT_GAP
