"""Pure error: the scatter of replicates about the mean of their own setting."""

from dataclasses import dataclass

import numpy as np

from extractml.arrays import Floats, Ints


@dataclass(frozen=True)
class PureError:
    """Responses split into the mean of each setting and each row's deviation from that mean."""

    counts: Ints  # (settings,) the rows at each setting
    means: Floats  # (settings,)
    deviations: Floats  # (rows,)

    @classmethod
    def of(cls, y: Floats, settings: Ints) -> "PureError":
        """Compares each row with its replicates.

        Args:
            y: Each row's response.
            settings: Each row's setting, as any whole number. Rows with the same number are replicates.

        Returns:
            The split, with the settings in the order of their numbers.
        """
        _, positions, counts = np.unique(settings, return_inverse=True, return_counts=True)
        means = np.bincount(positions, y) / counts
        return cls(counts, means, y - means[positions])

    @property
    def ss(self) -> float:
        """The sum of squares, Σ(y − ȳ)², where ȳ is the mean of the row's setting."""
        return float(self.deviations @ self.deviations)

    @property
    def df(self) -> int:
        """The degrees of freedom: rows less settings."""
        return len(self.deviations) - len(self.means)

    @property
    def variance(self) -> float:
        """The pooled variance of the replicates, or 0 where there are none."""
        return self.ss / max(self.df, 1)
