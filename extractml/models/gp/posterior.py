"""The fitted Gaussian process: predictions, their quantiles, and random surfaces."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import stdtrit

from extractml.arrays import Floats
from extractml.models.gp.basis import Basis
from extractml.models.gp.ensemble import Ensemble, Members
from extractml.models.gp.response_scale import Logarithm
from extractml.models.gp.settings import Observations, Settings
from extractml.models.gp.surface import KernelSum, MeanSurface

# Rows are taken few enough at a time for the work to stay in the processor's cache.
_PAIRS_AT_ONCE = 12_000
_LEAST_ROWS_AT_ONCE = 64
# Intervals count this share of the means' degrees of freedom: real studies' errors have heavier tails than the model's.
_INTERVAL_DF_SHARE = 0.4


@dataclass(frozen=True)
class Posterior:
    """The predictor that a run stores. It works in scaled units, or in the response's own if it has a `logarithm`."""

    basis: Basis
    settings: Settings
    observed: Observations
    surface: MeanSurface
    members: Members
    logarithm: Logarithm | None = None  # if that of the response was fitted

    @property
    def noise_sd(self) -> float:
        """The SD of one measurement, in the middle of the fitted scale, which runs from -1 to +1."""
        variances = self.members.noise_variances(self.observed.pure_error, replicates=1)
        return float(np.sqrt(variances.mean()))

    @property
    def block_sd(self) -> float:
        """The typical SD of the blocks' shifts, on the same scale; 0 without blocks."""
        if not self.basis.blocked:
            return 0.0
        return float(np.sqrt(np.median(self.members.variances * self.members.draws.block_variance)))

    def sds_at(self, inputs: Floats) -> Floats:
        """The SD of one measurement and that of a block's shift at one row, in the units of `predict`."""
        sds = np.array([self.noise_sd, self.block_sd])
        if self.logarithm:
            return sds * self.logarithm.half_range * self.predict(inputs)
        return sds

    def predict(self, inputs: Floats) -> Floats:
        """The posterior mean at each row; with a logarithm, the response that the logarithm's mean stands for."""
        return self._responses(self._mean(inputs))

    def quantiles(self, inputs: Floats, probabilities: Floats, runs: int) -> Floats:
        """Quantiles of the mean of `runs` new measurements, (rows, probabilities).

        They are Student's t around the prediction. Its scale holds the members' own, and their disagreement.
        """
        df = max(_INTERVAL_DF_SHARE * self.observed.df + self.observed.replicate_df, 1)
        t_quantiles = stdtrit(df, probabilities)
        parts = []
        for coded in self._coded_chunks(inputs):
            monomials = self.basis.monomials(coded)
            predicted = self._mean_at(coded, monomials)
            correlations = self.basis.correlations(coded, self.settings.coded)
            centres, squared_scales = self._ensemble.moments(monomials, correlations, runs)
            disagreement = (centres - predicted) ** 2
            scale = np.sqrt((squared_scales + disagreement).mean(axis=0))
            parts.append(predicted[:, None] + scale[:, None] * t_quantiles)
        return self._responses(np.concatenate(parts))

    def sample(self, inputs: Floats, count: int, rng: np.random.Generator) -> Floats:
        """Draws the average block's response without noise, jointly at all rows, (count, rows)."""
        deviations = self._ensemble.deviations(self.basis.coded(inputs), count, rng)
        return self._responses(self._mean(inputs) + deviations)

    def _mean(self, inputs: Floats) -> Floats:
        parts = [self._mean_at(coded, self.basis.monomials(coded)) for coded in self._coded_chunks(inputs)]
        return np.concatenate(parts)

    def _mean_at(self, coded: Floats, monomials: Floats) -> Floats:
        kernel_parts = np.zeros((len(coded), len(self.surface.warps)))
        for kernel_sum, inputs in zip(self._kernel_sums, self.basis.kernel_inputs(coded), strict=True):
            kernel_parts += kernel_sum.at(inputs)
        return self.surface.at(monomials, kernel_parts)

    @cached_property
    def _kernel_sums(self) -> list[KernelSum]:
        return self.surface.kernel_sums(self.basis.kernel_inputs(self.settings.coded))

    def _responses(self, fitted: Floats) -> Floats:
        if self.logarithm:
            return self.logarithm.responses(fitted)
        return fitted

    @cached_property
    def _ensemble(self) -> Ensemble:
        return Ensemble(self.members, self.basis, self.settings, self.observed)

    def _coded_chunks(self, inputs: Floats) -> Iterator[Floats]:
        """Yields a few coded rows at a time."""
        step = max(_PAIRS_AT_ONCE // len(self.settings), _LEAST_ROWS_AT_ONCE)
        for start in range(0, max(len(inputs), 1), step):
            yield self.basis.coded(inputs[start : start + step])
