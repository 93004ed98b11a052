"""The modified Fedorov exchange, which picks an optimal design's rows from candidates.

With f a candidate's row of the model matrix, M = ∑ f f' over the design is the information matrix. A D-optimal design
has the largest det M. An I-optimal one has the least trace(M⁻¹W), where W is the mean of f f' over the region.
"""

import numpy as np

from extractml.arrays import Floats, Ints

_MOST_PASSES = 30
_RIDGE = 1e-5  # lets a singular start be improved
_LEAST_GAIN = 1e-6  # less is rounding error
_LEAST_DETERMINANT_RATIO = 1e-4  # a swap that shrinks det M further leaves it all but singular


def exchange(
    candidates: Floats, fixed: Floats, count: int, moments: Floats | None, generator: np.random.Generator
) -> tuple[float, Ints]:
    """Improves a random design, by letting each row in turn give way to the best candidate.

    Args:
        candidates: The model matrix of the settings to choose from.
        fixed: The model matrix of the rows that are in the design anyway.
        count: How many rows to choose.
        moments: W for an I-optimal design, or None for a D-optimal one.
        generator: Draws the start.

    Returns:
        The design's loss, and the indices of its candidates.
    """
    chosen = generator.integers(len(candidates), size=count)
    prior = fixed.T @ fixed + _RIDGE * np.eye(candidates.shape[1])
    for _ in range(_MOST_PASSES):
        before = chosen.copy()
        variances = _Variances(candidates, prior + candidates[chosen].T @ candidates[chosen], moments)
        for row, old in enumerate(chosen):
            gains = variances.gains_of_replacing(old)
            new = int(gains.argmax())
            if gains[new] < _LEAST_GAIN:
                continue
            chosen[row] = new
            variances.update(new, sign=1)
            variances.update(old, sign=-1)
        if (chosen == before).all():
            break
    information = prior + candidates[chosen].T @ candidates[chosen]
    if moments is None:
        return -float(np.linalg.slogdet(information)[1]), chosen
    return float(np.trace(np.linalg.solve(information, moments))), chosen


class _Variances:
    """Each candidate's variance of prediction, kept up to date as rows are swapped."""

    def __init__(self, candidates: Floats, information: Floats, moments: Floats | None) -> None:
        self.candidates = candidates
        self.moments = moments
        self.inverse = np.linalg.inv(information)
        self.variance = ((candidates @ self.inverse) * candidates).sum(axis=1)  # f' M⁻¹ f
        self.weighted_variance = np.zeros(len(candidates))  # f' M⁻¹ W M⁻¹ f
        if moments is not None:
            self.weighted_variance = ((candidates @ (self.inverse @ moments @ self.inverse)) * candidates).sum(axis=1)

    def gains_of_replacing(self, old: int) -> Floats:
        """Gives how much the criterion would gain from each candidate in place of `old`."""
        variance = self.variance
        solved = self.inverse @ self.candidates[old]
        covariance = self.candidates @ solved
        determinant_ratio = (1 + variance) * (1 - variance[old]) + covariance**2
        if self.moments is None:
            return determinant_ratio - 1
        weighted = self.weighted_variance
        weighted_covariance = self.candidates @ (self.inverse @ (self.moments @ solved))
        drop = (1 - variance[old]) * weighted + 2 * covariance * weighted_covariance - (1 + variance) * weighted[old]
        regular = determinant_ratio > _LEAST_DETERMINANT_RATIO
        return np.where(regular, drop / np.maximum(determinant_ratio, _LEAST_DETERMINANT_RATIO), -1)

    def update(self, index: int, sign: int) -> None:
        """Adds (+1) or removes (-1) a row: (M ± ff')⁻¹ = M⁻¹ ∓ M⁻¹ff'M⁻¹ / (1 ± f'M⁻¹f)."""
        solved = self.inverse @ self.candidates[index]
        covariance = self.candidates @ solved
        scale = sign / (1 + sign * (self.candidates[index] @ solved))
        if self.moments is not None:
            weighted = self.moments @ solved
            weighted_covariance = self.candidates @ (self.inverse @ weighted)
            scaled = scale * covariance
            self.weighted_variance += scaled * (scaled * (solved @ weighted) - 2 * weighted_covariance)
        self.variance -= scale * covariance**2
        self.inverse -= scale * np.outer(solved, solved)
