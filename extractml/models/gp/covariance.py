"""The covariance K of the settings' mean responses under each draw, and its inverse. No response enters here."""

from dataclasses import dataclass

import numpy as np

from extractml.arrays import Floats
from extractml.models.gp.basis import Basis
from extractml.models.gp.prior import Draws
from extractml.models.gp.settings import Settings
from extractml.models.stacked_matrices import diagonal, inverse_factors

# Large covariance matrices are filled about this many entries at a time, to bound the memory that kernels take.
_ENTRIES_AT_ONCE = 250_000


def quadratic_loadings(draws: Draws, shares: Floats, monomials: Floats) -> Floats:
    """The loadings F, (draws, terms + 1, rows), for which the quadratic's covariance is FᵀF.

    The quadratic is their sum with independent standard normal coefficients. The last is the common curvature.
    """
    mixed = shares.transpose(2, 0, 1) @ monomials.transpose(1, 0, 2)  # (terms, draws, rows)
    terms = mixed.transpose(1, 0, 2)
    draw_count, term_count, row_count = terms.shape
    loadings = np.empty((draw_count, term_count + 1, row_count))
    np.multiply(draws.term_sd[:, :, None], terms, out=loadings[:, :-1])
    np.matmul(draws.common_sd[:, None], terms, out=loadings[:, -1:])
    return loadings


def kernel_covariances(draws: Draws, correlations: Floats) -> Floats:
    """Each draw's covariances of the Matérn parts: the kernels' correlations, weighted by their variances."""
    return np.tensordot(draws.kernel_variance, correlations, axes=1)


def noise_variances(draws: Draws, settings: Settings) -> Floats:
    """The noise variance of each setting's mean response, (draws, settings)."""
    return draws.row_noise[:, None] / settings.counts + draws.group_noise[:, None]


@dataclass(frozen=True)
class Inverse:
    """K⁻¹ for each draw, with a flat prior on the intercept. For responses y, the intercept is `averaging` · y."""

    precision: Floats  # (draws, settings, settings): P = K⁻¹ - K⁻¹11ᵀK⁻¹ / 1ᵀK⁻¹1
    averaging: Floats  # (draws, settings): K⁻¹1 / 1ᵀK⁻¹1
    intercept_variance: Floats  # (draws,): 1 / 1ᵀK⁻¹1
    log_determinant: Floats  # (draws,): log |K| + log 1ᵀK⁻¹1

    @classmethod
    def of(cls, covariance: Floats) -> "Inverse":
        """Inverts each draw's K = LLᵀ by its Cholesky factor. It overwrites `covariance`."""
        whitening = inverse_factors(covariance)  # L⁻¹
        log_determinant = -2 * np.log(diagonal(whitening)).sum(axis=1)

        whitened_ones = whitening @ np.ones(whitening.shape[2])  # L⁻¹1
        intercept_precision = np.vecdot(whitened_ones, whitened_ones)  # 1ᵀK⁻¹1
        transposed = whitening.mT  # the order in which it lies in memory
        averaging = np.matvec(transposed, whitened_ones) / intercept_precision[:, None]
        # P = WᵀW, where W = L⁻¹(I - 1 averagingᵀ) takes the intercept off before it whitens.
        transposed -= np.einsum("di,dj->dij", averaging, whitened_ones)
        precision = transposed @ whitening
        return cls(precision, averaging, 1 / intercept_precision, log_determinant + np.log(intercept_precision))


@dataclass(frozen=True)
class CovarianceSystem:
    """Everything about a set of settings that the tasks on it share."""

    basis: Basis
    draws: Draws
    settings: Settings
    shares: Floats  # (draws, variants, terms)
    loadings: Floats  # (draws, terms + 1, settings)
    inverse: Inverse

    @classmethod
    def of(
        cls,
        basis: Basis,
        draws: Draws,
        settings: Settings,
        extra_noise: Floats | float = 0.0,
        correlations: Floats | None = None,
    ) -> "CovarianceSystem":
        """Builds and inverts K = quadratic + Matérn parts + block shifts + group noise + row noise + `extra_noise`.

        A caller that has the kernels' `correlations` among the settings already may pass them.
        """
        shares = basis.variant_shares(draws.saturation)
        loadings = quadratic_loadings(draws, shares, basis.monomials(settings.coded))
        covariance = np.ascontiguousarray(loadings.mT) @ loadings

        if correlations is None:
            _add_kernels(covariance, basis, draws, settings.coded)
        else:
            covariance += kernel_covariances(draws, correlations)

        if basis.blocked:
            covariance += np.multiply.outer(draws.block_variance, settings.block_contrasts.T @ settings.block_contrasts)
        first, second = np.nonzero(settings.in_same_group)
        covariance[:, first, second] += draws.group_noise[:, None]
        diagonal(covariance)[:] += draws.row_noise[:, None] / settings.counts + extra_noise
        return cls(basis, draws, settings, shares, loadings, Inverse.of(covariance))


def _add_kernels(covariance: Floats, basis: Basis, draws: Draws, coded: Floats) -> None:
    """Adds the Matérn parts to each draw's covariance, a band of rows at a time."""
    band_height = _ENTRIES_AT_ONCE // len(coded)
    for start in range(0, len(coded), band_height):
        band = slice(start, start + band_height)
        covariance[:, band] += kernel_covariances(draws, basis.correlations(coded[band], coded))
