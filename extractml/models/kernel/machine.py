"""What LS-SVM and SVR share: the kernels, and a prediction ŷ = Σ αᵢ·k(x, xᵢ) + b."""

from dataclasses import dataclass

import numpy as np

from extractml.arrays import Floats
from extractml.models.model import Failure

MOST_ROWS = 5000


def too_large(rows: int) -> Failure | None:
    if rows <= MOST_ROWS:
        return None
    return Failure("too-large", f"Kernel machines take at most {MOST_ROWS:,} rows, not {rows:,}. Use rsm or ann.")


def pairs(kernel: str, left: Floats, right: Floats) -> Floats:
    """What a kernel needs of each pair of rows: the squared distance for RBF, else the dot product."""
    if kernel != "rbf":
        return left @ right.T
    # Centred, because unscaled factors far from 0 would lose the differences to rounding.
    left, right = left - right[:1], right - right[:1]
    return np.maximum(np.square(left).sum(axis=1)[:, None] + np.square(right).sum(axis=1) - 2 * left @ right.T, 0)


def gram(kernel: str, paired: Floats, sigma2: float | Floats, degree: int) -> Floats:
    if kernel == "linear":
        return paired
    return np.exp(paired / -sigma2) if kernel == "rbf" else (1 + paired / sigma2) ** degree


@dataclass(frozen=True)
class Machine:
    kernel: str
    sigma2: float
    degree: int
    support: Floats
    alphas: Floats
    bias: float

    def predict(self, inputs: Floats) -> Floats:
        if not len(self.support):
            return np.full(len(inputs), self.bias)
        return (
            gram(self.kernel, pairs(self.kernel, inputs, self.support), self.sigma2, self.degree) @ self.alphas
            + self.bias
        )
