"""Ranks models by held-out error, and says which differences the runs can detect."""

import math
from collections.abc import Sequence

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.findings import SIGNIFICANT
from extractml.stats.metrics import squared

BEST, TIED, WORSE, UNSCORED, FAILED = "best", "no detectable difference", "worse", "not validated", "failed"
METHOD = (
    "Verdicts are approximate: a sign-flip test of squared held-out errors against the best model's, "
    "paired by setting, averaged over repeats and Holm-adjusted, at the 5% level. "
    "A model that loses on a few settings only can escape it, whatever its RMSE."
)
USELESS = ("not-better-than-mean", "barely-better-than-mean")
# The findings that bear on a comparison.
FINDINGS = (*USELESS, "overfits", "not-validated", "aliased-terms", "too-large", "replicates-split")
_FLIPS = 13  # up to this many settings every pattern of signs is tried; above, as many random ones


def judge(errors: Sequence[Floats], groups: Ints) -> list[tuple[int, float, str]]:
    """Each model's rank, adjusted p-value and verdict, from its errors on the same held-out rows."""
    group = np.unique(groups, return_inverse=True)[1]
    squares = squared(np.array(errors))
    per_setting = np.array([np.bincount(group, row) / np.bincount(group) for row in squares])
    order = np.argsort(squares.mean(axis=1), kind="stable")
    rivals = order[1:]
    p = np.full(len(errors), np.nan)
    p[rivals] = holm(sign_flip_p(per_setting[rivals] - per_setting[order[0]]))
    verdicts = [BEST if math.isnan(value) else WORSE if value < SIGNIFICANT else TIED for value in p]
    verdicts = [verdict if np.isfinite(row).all() else WORSE for verdict, row in zip(verdicts, errors, strict=True)]
    return list(zip((np.argsort(order) + 1).tolist(), p.tolist(), verdicts, strict=True))


def sign_flip_p(differences: Floats) -> Floats:
    """Two-sided p-values that each row's mean is 0. Unlike a t test, it keeps its power when one error is wild."""
    settings = differences.shape[1]
    observed = np.abs(differences.sum(axis=1))
    if settings > 200:
        spread = np.sqrt(2 * np.square(differences).sum(axis=1))
        return np.array(
            [math.erfc(total / scale) if scale else 1.0 for total, scale in zip(observed, spread, strict=True)]
        )
    if settings <= _FLIPS:
        flips = (np.arange(2**settings)[:, None] >> np.arange(settings)) & 1
    else:
        flips = np.random.default_rng(0).integers(2, size=(2**_FLIPS, settings), dtype=np.int8)
        flips[0] = 1
    return (np.abs((2.0 * flips - 1) @ differences.T) >= observed * (1 - 1e-12)).mean(axis=0)


def holm(p: Floats) -> Floats:
    order = np.argsort(p, kind="stable")
    adjusted = np.empty_like(p)
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)), 1)
    return adjusted
