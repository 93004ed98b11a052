"""The covariance of the settings' mean responses under each draw, and its inverse. No response enters here."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from extractml.arrays import Floats
from extractml.models.gp.basis import Basis
from extractml.models.gp.prior import Draws
from extractml.models.gp.settings import Settings

# Large covariance matrices are filled about this many entries at a time, to bound the memory that kernels take.
_BAND = 250_000


def loadings(draws: Draws, shares: Floats, monomials: Floats) -> Floats:
    """(draws, terms + 1, rows): the quadratic is their sum, with independent standard normal coefficients."""
    terms = (shares.transpose(2, 0, 1) @ monomials.transpose(1, 0, 2)).transpose(1, 0, 2)
    loaded = np.empty((len(terms), terms.shape[1] + 1, terms.shape[2]))
    np.multiply(draws.term_sd[:, :, None], terms, out=loaded[:, :-1])
    np.matmul(draws.common_sd[:, None], terms, out=loaded[:, -1:])
    return loaded


def remainder(draws: Draws, kernels: Floats) -> Floats:
    """Each draw's covariances, from the correlations of every kernel."""
    return np.tensordot(draws.kernel_variance, kernels, axes=1)


def noise_variances(draws: Draws, settings: Settings) -> Floats:
    """(draws, settings)"""
    return draws.run_noise[:, None] / settings.counts + draws.group_noise[:, None]


@dataclass(frozen=True)
class Inverse:
    """K⁻¹ for each draw, with a flat prior on the intercept. For responses y, the intercept is `averaging` · y."""

    precision: Floats  # (draws, settings, settings): K⁻¹ - K⁻¹11ᵀK⁻¹ / 1ᵀK⁻¹1
    averaging: Floats  # (draws, settings): K⁻¹1 / 1ᵀK⁻¹1
    intercept_variance: Floats  # (draws,): 1 / 1ᵀK⁻¹1
    log_determinant: Floats  # (draws,): log |K| + log 1ᵀK⁻¹1

    @classmethod
    def of(cls, covariance: Floats) -> "Inverse":
        """Overwrites `covariance`."""
        for matrix in covariance:
            # The transpose is in LAPACK's order, so both steps work in place.
            matrix.T[:], _ = dtrtri(dpotrf(matrix.T, overwrite_a=True)[0], overwrite_c=True)
        whitening = covariance  # L⁻¹, where K = LLᵀ
        log_determinant = -2 * np.log(np.einsum("dii->di", whitening)).sum(axis=1)
        ones = whitening.sum(axis=2)
        total = (ones**2).sum(axis=1)
        averaging = (ones[:, None] @ whitening)[:, 0] / total[:, None]
        whitening -= ones[:, :, None] * averaging[:, None]
        precision = whitening.transpose(0, 2, 1) @ whitening
        return cls(precision, averaging, 1 / total, log_determinant + np.log(total))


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
        cls, basis: Basis, draws: Draws, settings: Settings, extra_noise: Floats | float = 0.0
    ) -> "CovarianceSystem":
        shares = basis.variant_shares(draws.saturation)
        loaded = loadings(draws, shares, basis.monomials(settings.coded))
        covariance = np.ascontiguousarray(loaded.transpose(0, 2, 1)) @ loaded
        count = len(settings.counts)
        step = _BAND // count
        for band in (slice(start, start + step) for start in range(0, count, step)):
            covariance[:, band] += remainder(draws, np.array([*basis.kernels(settings.coded[band], settings.coded)]))
        first, second = np.nonzero(settings.groups[:, None] == settings.groups)
        covariance[:, first, second] += draws.group_noise[:, None]
        np.einsum("dii->di", covariance)[:] += draws.run_noise[:, None] / settings.counts + extra_noise
        return cls(basis, draws, settings, shares, loaded, Inverse.of(covariance))
