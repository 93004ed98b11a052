"""What LS-SVM and SVR share: the kernels, and a prediction ŷ = Σ αᵢ·k(x, xᵢ) + b."""

from dataclasses import dataclass

import numpy as np

from extractml.arrays import Floats
from extractml.models.model import Failure

# The kernel matrix grows with the square of the rows: 200 MB at this limit.
MOST_ROWS = 5000


def too_large(rows: int) -> Failure | None:
    """Refuses a table that is past the limit."""
    if rows <= MOST_ROWS:
        return None
    return Failure("too-large", f"Kernel machines take at most {MOST_ROWS:,} rows, not {rows:,}. Use rsm or ann.")


def pairs(kernel: str, left: Floats, right: Floats) -> Floats:
    """Computes what a kernel needs of each pair of rows: the squared distance for RBF, else the dot product."""
    if kernel != "rbf":
        return left @ right.T
    # Centred, because unscaled factors far from 0 would lose the differences to rounding.
    origin = right[:1]
    left = left - origin
    right = right - origin
    left_squares = np.square(left).sum(axis=1)
    right_squares = np.square(right).sum(axis=1)
    return np.maximum(left_squares[:, None] + right_squares - 2 * left @ right.T, 0)


def gram(kernel: str, paired: Floats, sigma2: float | Floats, degree: int) -> Floats:
    """Turns the result of `pairs` into the kernel matrix: x·x', exp(-d²/σ²) or (1 + x·x'/σ²)^degree."""
    if kernel == "linear":
        return paired
    if kernel == "rbf":
        return np.exp(paired / -sigma2)
    return (1 + paired / sigma2) ** degree


@dataclass(frozen=True)
class Machine:
    """The predictor that a run stores for an `lssvm` or `svr` model."""

    kernel: str
    sigma2: float
    degree: int
    support: Floats  # (support vectors, inputs)
    alphas: Floats
    bias: float

    def predict(self, inputs: Floats) -> Floats:
        """Predicts the scaled response for (rows, inputs)."""
        if not len(self.support):
            return np.full(len(inputs), self.bias)
        paired = pairs(self.kernel, inputs, self.support)
        return gram(self.kernel, paired, self.sigma2, self.degree) @ self.alphas + self.bias
