"""The studentized range distribution. scipy's is adaptive and takes some thousand times as long."""

import numpy as np
from scipy.special import chdtri, ndtr

from extractml.arrays import Floats

_STEP = 0.2
_LARGEST = np.arange(-7, 9, _STEP)  # where the largest of the means can lie, in standard errors
_TAIL = 1e-10  # the probability of s that is left out at each end
_LOG_S_STEP = 0.08  # at most: the density of log s narrows as 1 / √df


def studentized_range_cdf(q: Floats, means: int, df: float) -> Floats:
    """P(range of `means` normal values / s <= q), where s has `df` degrees of freedom.

    P = ∫ f(s) ∫ k φ(z) [Φ(z) − Φ(z − qs)]^(k−1) dz ds. Over z and log s both integrands are smooth and
    die away, so the trapezoid rule converges geometrically.
    """
    lowest, highest = np.log(chdtri(df, [1 - _TAIL, _TAIL]) / df) / 2
    log_s = np.arange(lowest, highest, min(_LOG_S_STEP, 0.5 / np.sqrt(df)))
    s_weights = np.exp(df * (log_s - np.expm1(2 * log_s) / 2))  # f, up to a constant
    z_weights = means * _STEP * np.exp(-(_LARGEST**2) / 2) / np.sqrt(2 * np.pi)  # k φ(z) dz
    ranges = np.multiply.outer(q, np.exp(log_s))
    inside = ndtr(_LARGEST) - ndtr(_LARGEST - ranges[..., None])
    return np.clip(inside ** (means - 1) @ z_weights @ s_weights / s_weights.sum(), 0, 1)
