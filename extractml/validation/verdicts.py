"""Ranks models by held-out error, and says which differences the data can detect."""

import math
from collections.abc import Sequence

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.findings import SIGNIFICANT
from extractml.stats.metrics import squared

BEST = "best"
TIED = "no detectable difference"
WORSE = "worse"
UNSCORED = "not validated"
FAILED = "failed"

METHOD = (
    "Verdicts are approximate: a sign-flip test of squared held-out errors against the best model's, "
    "paired by setting, averaged over repeats and Holm-adjusted, at the 5% level. "
    "A model that loses on a few settings only can escape it, whatever its RMSE."
)
# The findings that say that a model is of no use.
USELESS = ("not-better-than-mean", "barely-better-than-mean")
# The findings that bear on a comparison.
FINDINGS = (*USELESS, "overfits", "not-validated", "aliased-terms", "too-large", "replicates-split")

# Up to this many settings every pattern of signs is tried; above, as many random ones.
_EXACT_UP_TO = 13
# Above this many settings the sum of flipped differences is close to normal.
_NORMAL_ABOVE = 200
# Sums that differ by less than this share are equal but for rounding.
_ROUNDING = 1e-12


def judge(errors: Sequence[Floats], groups: Ints) -> list[tuple[int, float, str]]:
    """Ranks models, and tests each against the best.

    Args:
        errors: Each model's errors on the same held-out rows.
        groups: The group of each of those rows. A group is one pair in the test.

    Returns:
        Each model's rank from 1, its adjusted p-value (NaN for the best), and its verdict.
    """
    _, group_of_row = np.unique(groups, return_inverse=True)
    group_sizes = np.bincount(group_of_row)
    squares = squared(np.array(errors))
    group_means = np.array([np.bincount(group_of_row, of_model) / group_sizes for of_model in squares])

    order = np.argsort(squares.mean(axis=1), kind="stable")
    best = order[0]
    rivals = order[1:]
    p_values = np.full(len(errors), np.nan)
    p_values[rivals] = holm(sign_flip_p(group_means[rivals] - group_means[best]))

    ranks = np.argsort(order) + 1
    verdicts = map(_verdict, errors, p_values)
    return list(zip(ranks.tolist(), p_values.tolist(), verdicts, strict=True))


def _verdict(errors: Floats, p_value: float) -> str:
    if not np.isfinite(errors).all():
        return WORSE
    if math.isnan(p_value):
        return BEST
    if p_value < SIGNIFICANT:
        return WORSE
    return TIED


def sign_flip_p(differences: Floats) -> Floats:
    """Two-sided p-values that each model's differences, (models, settings), have the mean 0.

    Unlike a t test, it keeps its power when one error is wild.
    """
    setting_count = differences.shape[1]
    observed = np.abs(differences.sum(axis=1))
    if setting_count > _NORMAL_ABOVE:
        variances = np.square(differences).sum(axis=1)
        return np.array(list(map(_normal_p, observed, variances)))
    flipped = np.abs(_sign_patterns(setting_count) @ differences.T)
    return (flipped >= observed * (1 - _ROUNDING)).mean(axis=0)


def _normal_p(total: float, variance: float) -> float:
    """The chance that a normal sum with the mean 0 lies farther out than `total`."""
    if variance == 0:
        return 1.0
    return math.erfc(total / math.sqrt(2 * variance))


def _sign_patterns(setting_count: int) -> Floats:
    """Patterns of ±1, (patterns, settings), among which is the observed one."""
    if setting_count <= _EXACT_UP_TO:
        numbers = np.arange(2**setting_count)
        bits = (numbers[:, None] >> np.arange(setting_count)) & 1
    else:
        bits = np.random.default_rng(0).integers(2, size=(2**_EXACT_UP_TO, setting_count), dtype=np.int8)
        bits[0] = 1
    return 2.0 * bits - 1


def holm(p: Floats) -> Floats:
    """Adjusts p-values by Holm's method: the smallest of m is multiplied by m, the next by m - 1, and so on."""
    order = np.argsort(p, kind="stable")
    multiplied = p[order] * np.arange(len(p), 0, -1)
    adjusted = np.empty_like(p)
    adjusted[order] = np.minimum(np.maximum.accumulate(multiplied), 1)
    return adjusted
