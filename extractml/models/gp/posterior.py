"""The fitted Gaussian process: predictions, their quantiles, and random surfaces."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import stdtrit

from extractml.arrays import Floats
from extractml.models.gp.basis import Basis
from extractml.models.gp.ensemble import Ensemble, Members, noise
from extractml.models.gp.settings import Observations, Settings
from extractml.models.gp.surface import Surface

# Rows are taken few enough at a time for the work to stay in the processor's cache.
_PAIRS_AT_ONCE = 12_000
_LEAST_ROWS_AT_ONCE = 64
# Intervals count this share of the degrees of freedom: errors on real studies have heavier tails than the model's.
_SPARE_DEGREES = 0.4


@dataclass(frozen=True)
class Posterior:
    basis: Basis
    settings: Settings
    observed: Observations
    surface: Surface
    members: Members

    @property
    def noise_sd(self) -> float:
        """Of one run, in the middle of the response's range."""
        return float(np.sqrt(noise(self.members, self.observed, 1).mean()))

    def predict(self, inputs: Floats) -> Floats:
        return np.concatenate([self.surface.at(*part) for part in self._parts(inputs)])

    def quantiles(self, inputs: Floats, probabilities: Floats, runs: int) -> Floats:
        """Student's t around the prediction. Its scale holds the members' own, and their disagreement."""
        multiples = stdtrit(max(_SPARE_DEGREES * self.observed.degrees, 1), probabilities)
        parts = []
        for monomials, kernels in self._parts(inputs):
            predicted = self.surface.at(monomials, kernels)
            centres, squares = self._ensemble.moments(monomials, kernels, runs)
            scale = np.sqrt((squares + (centres - predicted) ** 2).mean(axis=0))
            parts.append(predicted[:, None] + scale[:, None] * multiples)
        return np.concatenate(parts)

    def sample(self, inputs: Floats, count: int, rng: np.random.Generator) -> Floats:
        """(count, rows): joint draws of the response without noise."""
        return self.predict(inputs) + self._ensemble.deviations(self.basis.coded(inputs), count, rng)

    @cached_property
    def _ensemble(self) -> Ensemble:
        return Ensemble(self.members, self.basis, self.settings, self.observed)

    def _parts(self, inputs: Floats) -> Iterator[tuple[Floats, Floats]]:
        """The monomials and kernel correlations of successive rows."""
        step = max(_PAIRS_AT_ONCE // len(self.settings.counts), _LEAST_ROWS_AT_ONCE)
        for start in range(0, max(len(inputs), 1), step):
            coded = self.basis.coded(inputs[start : start + step])
            yield self.basis.monomials(coded), np.array([*self.basis.kernels(coded, self.settings.coded)])
