"""The steps in which the apparatus can set each factor. A step of 0 means that any value can be set."""

from collections.abc import Mapping

import numpy as np

from extractml.arrays import Floats
from extractml.config.dataset import FactorSpec

_DECIMALS = 12  # enough for any setting, and few enough to turn 3 × 0.1 into 0.3


def steps_of(factors: Mapping[str, FactorSpec]) -> Floats:
    """Each factor's step, or 0 where the config gives none."""
    return np.array([factor.step or 0.0 for factor in factors.values()])


def round_step(width: Floats, tolerance: float = 0.0) -> Floats:
    """The largest power of ten within `width`, for factors without a step. `tolerance` is in decades."""
    return 10.0 ** np.floor(np.log10(width) + tolerance)


def from_step_counts(counts: Floats, steps: Floats) -> Floats:
    """The settings at whole numbers of steps, as one would type them: no stray last digits, and no -0."""
    return (counts * steps).round(_DECIMALS) + 0.0
