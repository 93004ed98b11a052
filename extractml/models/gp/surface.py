"""The posterior mean. All explanations with the same warp add up to one quadratic and one sum of kernels."""

from dataclasses import dataclass

import numpy as np

from extractml.arrays import Bools, Floats
from extractml.models.gp.bend import unbend
from extractml.models.gp.covariance import CovarianceSystem
from extractml.models.gp.evidence import WARP_WIDTH, Evidence

_NEGLIGIBLE = 1e-12


@dataclass(frozen=True)
class Surface:
    warps: Floats  # (warps,): their strengths
    chances: Floats  # (warps,)
    intercepts: Floats  # (warps,)
    coefficients: Floats  # (warps, variants, terms)
    kernel_weights: Floats  # (warps, kernels, settings)

    @classmethod
    def of(cls, system: CovarianceSystem, kept: Bools, evidence: Evidence, warps: Floats) -> "Surface":
        draws, chances = system.draws, evidence.weights.sum(axis=(1, 2))
        pulls = evidence.cleaned @ system.inverse.precision  # (draws, warps, settings)
        scores = pulls @ system.loadings.transpose(0, 2, 1)
        by_term = scores[:, :, :-1] * draws.term_sd[:, None] + scores[:, :, -1:] * draws.common_sd[:, None]
        coefficients = (by_term.transpose(2, 1, 0) @ system.shares.transpose(2, 0, 1)).transpose(1, 2, 0)
        kernel_weights = (draws.kernel_variance.T @ pulls.transpose(1, 0, 2))[:, :, kept]
        intercepts = np.einsum("dws,ds->w", evidence.cleaned, system.inverse.averaging)
        live = chances > _NEGLIGIBLE
        chances = chances[live]
        return cls(
            warps[live],
            chances,
            intercepts[live] / chances,
            coefficients[live] / chances[:, None, None],
            kernel_weights[live] / chances[:, None, None],
        )

    def at(self, monomials: Floats, kernels: Floats) -> Floats:
        """(rows,), from the rows' monomials and their correlations with the settings, (kernels, rows, settings)."""
        warped = self.coefficients.reshape(len(self.warps), -1) @ np.concatenate(monomials)
        warped += (kernels @ self.kernel_weights.transpose(1, 2, 0)).sum(axis=0).T + self.intercepts[:, None]
        return self.chances @ unbend(warped, self.warps[:, None], WARP_WIDTH)
