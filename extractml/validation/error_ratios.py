"""The ratio of two models' held-out RMSEs, with its 95% limits and its test. Both rest on the same rows."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.findings import SIGNIFICANT
from extractml.stats.metrics import squared

# Up to this many groups every pattern of signs is tried; above, as many random ones.
_EXACT_UP_TO = 13
# More groups than this are pooled into this many, which bounds the work and loses next to no power.
_MOST_GROUPS = 200
# Sums that differ by less than this share are equal but for rounding.
_ROUNDING = 1e-12
# Keeps a ratio finite where a model predicts exactly.
_TINY = 1e-150


@dataclass(frozen=True)
class ErrorRatio:
    """One RMSE over another. Limits are NaN where the groups are too few to give any."""

    ratio: float
    low: float = math.nan
    high: float = math.nan
    p: float = math.nan  # two-sided, that the true ratio is 1

    def inverted(self) -> "ErrorRatio":
        """The same comparison, the other way round."""
        return ErrorRatio(1 / self.ratio, 1 / self.high, 1 / self.low, self.p)


def ratio_to_rival(errors: Floats, rival: Floats, groups: Ints) -> ErrorRatio:
    """Compares two models by flipping the signs of the differences in their squared errors, group by group.

    The limits are those ratios that this test would not reject: quantiles of the ratio within each subset of the
    groups (Hartigan 1969). Nothing is assumed of the errors' distribution, so one wild error decides nothing.
    """
    pooled = np.unique(groups, return_inverse=True)[1] % _MOST_GROUPS
    own_sums = np.bincount(pooled, squared(errors)) + _TINY
    rival_sums = np.bincount(pooled, squared(rival)) + _TINY
    ratio = math.sqrt(own_sums.sum() / rival_sums.sum())
    p = sign_flip_p(own_sums - rival_sums)

    flipped = _sign_patterns(len(own_sums)) < 0
    tail_count = int(SIGNIFICANT / 2 * len(flipped))
    if not tail_count:
        return ErrorRatio(ratio, p=p)
    subsets = flipped[flipped.any(axis=1)]
    ratios = np.sort(np.sqrt((subsets @ own_sums) / (subsets @ rival_sums)))
    return ErrorRatio(ratio, float(ratios[tail_count - 1]), float(ratios[-tail_count]), p)


def ratio_to_mean(errors: Floats, of_mean: Floats, groups: Ints) -> ErrorRatio:
    """Compares a model with the mean by the test of Pitman and Morgan (1939) for paired variances.

    Most of the mean's squared error comes from the few highest and lowest settings, which leaves a sign-flip test
    with little power. This one uses the errors' sizes. With F for the ratio of the mean squares, r for the errors'
    correlation about zero, and df for the groups less one,

        t = (F − 1) √df / (2 √(F (1 − r²)))
        limits of F = F (K ± √(K² − 1)), where K = 1 + 2 (1 − r²) t² / df at the critical t
    """
    # Imported here, as `compare` on a finished run needs no scipy.
    from scipy.special import stdtr, stdtrit

    own_sum = squared(errors).sum() + _TINY
    mean_sum = squared(of_mean).sum() + _TINY
    ratio = math.sqrt(own_sum / mean_sum)
    df = effective_count(groups) - 1
    if df < 1 or not (np.isfinite(errors).all() and np.isfinite(of_mean).all()):
        return ErrorRatio(ratio)
    correlation = float(errors @ of_mean) / math.sqrt(own_sum) / math.sqrt(mean_sum)
    unshared = max(1 - correlation**2, _ROUNDING)
    t = (ratio - 1 / ratio) * math.sqrt(df / unshared) / 2
    k = 1 + 2 * unshared * stdtrit(df, SIGNIFICANT / 2) ** 2 / df
    spread = math.sqrt(k + math.sqrt(k**2 - 1))
    return ErrorRatio(ratio, ratio / spread, ratio * spread, float(2 * stdtr(df, -abs(t))))


def effective_count(groups: Ints) -> float:
    """How many groups of equal size would tell as much as these do (Kish). Replicates and repeats add nothing."""
    sizes = np.unique(groups, return_counts=True)[1]
    return float(sizes.sum() ** 2 / (sizes**2).sum())


def sign_flip_p(differences: Floats) -> float:
    """The two-sided p-value that the differences have the mean 0."""
    observed = abs(differences.sum())
    flipped = np.abs(_sign_patterns(len(differences)) @ differences)
    return float((flipped >= observed * (1 - _ROUNDING)).mean())


@lru_cache(maxsize=1)
def _sign_patterns(count: int) -> Floats:
    """Patterns of ±1, (patterns, groups), among which is the observed one."""
    if count <= _EXACT_UP_TO:
        numbers = np.arange(2**count)
        bits = (numbers[:, None] >> np.arange(count)) & 1
    else:
        bits = np.random.default_rng(0).integers(2, size=(2**_EXACT_UP_TO, count), dtype=np.int8)
        bits[0] = 1
    return 2.0 * bits - 1
