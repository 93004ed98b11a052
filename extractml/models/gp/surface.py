"""The posterior mean. All hypotheses with the same warp add up to one quadratic and one sum of kernels."""

from dataclasses import dataclass

import numpy as np

from extractml.arrays import Bools, Floats
from extractml.models.gp.basis import distances, matern
from extractml.models.gp.bend import bend, bend_slope, unbend
from extractml.models.gp.covariance import CovarianceSystem
from extractml.models.gp.evidence import WARP_WIDTH, Evidence

# A less probable warp is dropped: it adds nothing, and its sums would be divided by nearly 0.
_NEGLIGIBLE_PROBABILITY = 1e-12


@dataclass(frozen=True)
class MeanSurface:
    """For each warp, the mean of the warped response: an intercept, a quadratic and a sum of kernels."""

    warps: Floats  # (warps,): their strengths
    probabilities: Floats  # (warps,)
    intercepts: Floats  # (warps,)
    coefficients: Floats  # (warps, variants, terms)
    kernel_weights: Floats  # (warps, kernels, settings)
    cautious: bool = False  # whether a warp is kept from magnifying a step beyond the observed responses

    @classmethod
    def of(cls, system: CovarianceSystem, kept: Bools, evidence: Evidence, warps: Floats) -> "MeanSurface":
        """Adds up the kriging means kᵀPz + averaging·z of all hypotheses, by their weights."""
        dual = evidence.cleaned @ system.inverse.precision  # Pz: (draws, warps, settings)
        intercepts = np.einsum("dws,ds->w", evidence.cleaned, system.inverse.averaging)
        coefficients = _quadratic_coefficients(system, dual)
        kernel_weights = system.draws.kernel_variance.T @ dual.transpose(1, 0, 2)
        kernel_weights = kernel_weights[:, :, kept]

        probabilities = evidence.weights.sum(axis=(1, 2))
        probable = probabilities > _NEGLIGIBLE_PROBABILITY
        probabilities = probabilities[probable]
        return cls(
            warps=warps[probable],
            probabilities=probabilities,
            intercepts=intercepts[probable] / probabilities,
            coefficients=coefficients[probable] / probabilities[:, None, None],
            kernel_weights=kernel_weights[probable] / probabilities[:, None, None],
            cautious=True,
        )

    def kernel_sums(self, setting_inputs: list[Floats]) -> list["KernelSum"]:
        """Each kernel's part of the mean, from the settings as each kernel sees them."""
        weights = self.kernel_weights.transpose(1, 2, 0)  # (kernels, settings, warps)
        return list(map(KernelSum.of, setting_inputs, weights))

    def at(self, monomials: Floats, kernel_parts: Floats) -> Floats:
        """Predicts rows from their monomials and the total of their kernel sums, (rows, warps)."""
        warped = self.coefficients.reshape(len(self.warps), -1) @ np.concatenate(monomials)
        warped += kernel_parts.T + self.intercepts[:, None]
        if self.cautious:
            return self.probabilities @ _unbend_cautiously(warped, self.warps[:, None])
        return self.probabilities @ unbend(warped, self.warps[:, None], WARP_WIDTH)


@dataclass(frozen=True)
class KernelSum:
    """One kernel's part of the mean: a weighted sum of its correlations with some centres."""

    centres: Floats  # (centres, the kernel's inputs)
    weights: Floats  # (centres, warps)

    @classmethod
    def of(cls, settings: Floats, weights: Floats) -> "KernelSum":
        """Takes the settings as centres. A kernel of one factor needs only its few levels."""
        if settings.shape[1] > 1:
            return cls(settings, weights)
        levels, level_of_setting = np.unique(settings[:, 0], return_inverse=True)
        level_weights = np.zeros((len(levels), weights.shape[1]))
        np.add.at(level_weights, level_of_setting, weights)
        return cls(levels[:, None], level_weights)

    def at(self, inputs: Floats) -> Floats:
        """The sum at rows of the kernel's inputs, (rows, warps)."""
        # With the rows along the last axis, numpy's inner loops are long.
        return matern(distances(self.centres, inputs)).T @ self.weights


def _unbend_cautiously(warped: Floats, warps: Floats) -> Floats:
    """Undoes the warps. Beyond the observed responses, -1 to +1, it goes on no more steeply than on average within.

    The rows say nothing of a warp out there, and its steep end would multiply an overshoot several times.
    """
    low = bend(np.array(-1.0), warps, WARP_WIDTH)
    high = bend(np.array(1.0), warps, WARP_WIDTH)
    within = np.minimum(np.maximum(warped, low), high)
    unwarped = unbend(within, warps, WARP_WIDTH)
    slopes = np.maximum(bend_slope(unwarped, warps, WARP_WIDTH), (high - low) / 2)
    return unwarped + (warped - within) / slopes


def _quadratic_coefficients(system: CovarianceSystem, dual: Floats) -> Floats:
    """The coefficient of each monomial, summed over the draws, (warps, variants, terms)."""
    draws = system.draws
    by_loading = dual @ system.loadings.mT  # (draws, warps, terms + 1)
    own = by_loading[:, :, :-1] * draws.term_sd[:, None]
    common = by_loading[:, :, -1:] * draws.common_sd[:, None]
    by_term = own + common
    by_variant = by_term.transpose(2, 1, 0) @ system.shares.transpose(2, 0, 1)  # (terms, warps, variants)
    return by_variant.transpose(1, 2, 0)
