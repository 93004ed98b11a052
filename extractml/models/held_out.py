"""Prediction intervals from the errors that a model made on rows that it had not seen."""

from dataclasses import dataclass

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.experiment.data import Data, settings_of


@dataclass(frozen=True)
class HeldOutErrors:
    variance: float  # the mean squared held-out error, on the transformed scale
    noise: float  # the part of it that replicates show to be run-to-run scatter
    df: int  # the settings that it rests on

    @classmethod
    def of(cls, data: Data, rows: Ints, errors: Floats) -> "HeldOutErrors":
        """`errors` were made on these `rows` of the transformed `data`; a row may come more than once."""
        group = np.unique(data.groups[rows], return_inverse=True)[1]
        variance = float(np.mean(np.bincount(group, errors**2) / np.bincount(group)))
        cell = settings_of(np.column_stack([data.x, data.blocks]))
        scatter = data.y - (np.bincount(cell, data.y) / np.bincount(cell))[cell]
        noise = float(scatter @ scatter) / max(len(cell) - cell.max() - 1, 1)
        return cls(variance, min(noise, variance), int(group.max()) + 1)

    def quantiles(self, probabilities: Floats, runs: int) -> Floats:
        from scipy.special import stdtrit  # slow to import, and fitting does not need it

        # Replicates average the scatter away, but not the model's own error.
        return stdtrit(self.df, probabilities) * np.sqrt(self.variance - self.noise * (1 - 1 / runs))
