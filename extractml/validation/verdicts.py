"""Ranks models by held-out error, and says which differences the data can detect."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.findings import SIGNIFICANT
from extractml.stats.metrics import squared
from extractml.validation.error_ratios import ErrorRatio, ratio_to_mean, ratio_to_rival

BEST = "best"
TIED = "no detectable difference"
TOO_FEW = "too few runs"
WORSE = "worse"
UNSCORED = "not validated"
FAILED = "failed"

METHOD = (
    "Verdicts are approximate tests of held-out errors against the best model's, paired by setting, at the 5% level: "
    "Pitman and Morgan's for the mean, and a Holm-adjusted sign-flip test for the others, which a model that loses on "
    "a few settings only can escape."
)
# The findings that say that a model is of no use.
USELESS = ("not-better-than-mean", "barely-better-than-mean")
# The findings that bear on a comparison.
FINDINGS = (
    *USELESS,
    "overfits",
    "not-validated",
    "cross-validated-instead",
    "discounted-run",
    "factor-scale",
    "unit-sets-limit",
    "aliased-terms",
    "too-large",
    "replicates-split",
)


@dataclass(frozen=True)
class Judgement:
    """How one model stands beside the best. The fields are columns of the comparison."""

    verdict: str
    rank: float = math.nan  # from 1
    p: float = math.nan
    ratio_to_best: float = math.nan  # of the held-out RMSEs, with its 95% limits
    ratio_to_best_low: float = math.nan
    ratio_to_best_high: float = math.nan


def judge(errors: Sequence[Floats], groups: Ints, baselines: Sequence[bool]) -> list[Judgement]:
    """Ranks models, and tests each against the best.

    Args:
        errors: Each model's errors on the same held-out rows.
        groups: The group of each of those rows. A group is one pair in the test.
        baselines: Whether each model is the mean.

    Returns:
        A judgement for each model, in their order.
    """
    order = np.argsort(squared(np.array(errors)).mean(axis=1), kind="stable").tolist()
    best, *others = order
    ratios: dict[int, ErrorRatio] = {}
    for index in others:
        if baselines[index]:
            ratios[index] = ratio_to_mean(errors[best], errors[index], groups).inverted()
        else:
            ratios[index] = ratio_to_rival(errors[index], errors[best], groups)

    p_values = {index: ratio.p for index, ratio in ratios.items()}
    rivals = [index for index in others if not baselines[index]]
    adjusted = holm(np.array([p_values[index] for index in rivals]))
    p_values.update(zip(rivals, adjusted.tolist(), strict=True))
    # Even a model that loses at each of n groups has p = 2 / 2ⁿ, before the adjustment.
    smallest_p = max(len(rivals), 1) * 2 * 0.5 ** len(np.unique(groups))

    judgements = {best: Judgement(_verdict_of_the_best(errors[best]), rank=1, ratio_to_best=1.0)}
    for rank, index in enumerate(others, 2):
        ratio = ratios[index]
        verdict = _verdict(errors[index], p_values[index], smallest_p)
        judgements[index] = Judgement(verdict, rank, p_values[index], ratio.ratio, ratio.low, ratio.high)
    return [judgements[index] for index in range(len(errors))]


def _verdict_of_the_best(errors: Floats) -> str:
    if np.isfinite(errors).all():
        return BEST
    return WORSE


def _verdict(errors: Floats, p_value: float, smallest_p: float) -> str:
    if p_value < SIGNIFICANT or not np.isfinite(errors).all():
        return WORSE
    if smallest_p >= SIGNIFICANT:
        return TOO_FEW
    return TIED


def holm(p: Floats) -> Floats:
    """Adjusts p-values by Holm's method: the smallest of m is multiplied by m, the next by m - 1, and so on."""
    order = np.argsort(p, kind="stable")
    multiplied = p[order] * np.arange(len(p), 0, -1)
    adjusted = np.empty_like(p)
    adjusted[order] = np.minimum(np.maximum.accumulate(multiplied), 1)
    return adjusted
