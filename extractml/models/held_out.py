"""Prediction intervals from the errors that a model made on rows that it had not seen."""

from dataclasses import dataclass

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.experiment.data import Data, settings_of
from extractml.stats.pure_error import PureError


@dataclass(frozen=True)
class HeldOutErrors:
    """The size of a model's held-out errors, on the transformed scale."""

    variance: float  # the mean squared held-out error
    noise: float  # the part of it that replicates show to be pure error
    df: int  # the groups of rows that it rests on

    @classmethod
    def of(cls, data: Data, rows: Ints, errors: Floats) -> "HeldOutErrors":
        """Sums up the `errors` made on these `rows` of the transformed `data`; a row may come more than once."""
        groups, group_of_error = np.unique(data.groups[rows], return_inverse=True)
        # Each group counts once, however many replicates and repeats it has.
        group_mean_squares = np.bincount(group_of_error, errors**2) / np.bincount(group_of_error)
        variance = float(np.mean(group_mean_squares))
        settings_within_blocks = settings_of(np.column_stack([data.x, data.blocks]))
        noise = PureError.of(data.y, settings_within_blocks).variance
        return cls(variance, min(noise, variance), len(groups))

    def quantiles(self, probabilities: Floats, runs: int) -> Floats:
        """Quantiles of the error in predicting the mean of `runs` new measurements, by Student's t."""
        from scipy.special import stdtrit  # slow to import, and fitting does not need it

        # Replicates average the pure error away, but not the model's own error.
        variance = self.variance - self.noise * (1 - 1 / runs)
        return stdtrit(self.df, probabilities) * np.sqrt(variance)
