"""A few hypotheses, picked in proportion to their weights. They stand for all when uncertainty is wanted."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from extractml.arrays import Bools, Floats, Ints
from extractml.models.gp.basis import Basis
from extractml.models.gp.bend import bend, bend_slope, unbend
from extractml.models.gp.covariance import CovarianceSystem, kernel_covariances, noise_variances, quadratic_loadings
from extractml.models.gp.evidence import OUTLIER_NOISE, WARP_WIDTH, Evidence
from extractml.models.gp.prior import Draws
from extractml.models.gp.settings import Observations, Settings

_MEMBERS = 32
# Random Fourier features: the cosine waves that stand for one kernel in a random surface.
_WAVES = 512
# The spectrum of the Matérn 5/2 kernel is Student's t with this many degrees of freedom.
_SPECTRUM_DF = 5


@dataclass(frozen=True)
class Members:
    """The hypotheses of an ensemble. All count equally, and one may come several times."""

    draws: Draws
    warps: Floats  # (members,): strengths
    outliers: Ints  # (members,): the outlying setting, or -1
    variances: Floats  # (members,): the overall variance
    outlier_sizes: Floats | float = OUTLIER_NOISE  # (members,): its added variance, in noise variances

    @classmethod
    def pick(cls, draws: Draws, kept: Bools, evidence: Evidence, warps: Floats) -> "Members":
        """Picks by systematic resampling. A lone draw, which a large table has, keeps its likeliest hypothesis."""
        weights = evidence.weights
        if len(draws) == 1:
            picks = np.array([weights.argmax()])
        else:
            even_steps = (np.arange(_MEMBERS) + 0.5) / _MEMBERS
            picks = np.searchsorted(weights.cumsum(), even_steps)
        warp, outlier, draw = np.unravel_index(picks, weights.shape)
        # The evidence counts all the system's settings from 1; members count the kept ones from 0.
        among_kept = np.cumsum([False, *kept]) - 1
        variances = evidence.variances[warp, outlier, draw]
        outlier_sizes = evidence.outlier_sizes[warp, outlier - 1, draw] * (outlier > 0)
        return cls(draws.take(draw), warps[warp], among_kept[outlier], variances, outlier_sizes)

    def __len__(self) -> int:
        return len(self.warps)

    def noise_variances(self, pure_error: float, replicates: int) -> Floats:
        """Each member's noise variance for a mean of new replicates, which never agree better than the old ones."""
        per_row = np.maximum(self.variances * self.draws.row_noise, pure_error)
        return per_row / replicates + self.variances * self.draws.group_noise


class Ensemble:
    """The members, solved. It is rebuilt when needed and never stored, since it grows as the settings squared."""

    def __init__(self, members: Members, basis: Basis, settings: Settings, observed: Observations) -> None:
        self.members = members
        self.observed = observed
        is_outlier = members.outliers[:, None] == np.arange(len(settings))
        sizes = np.reshape(members.outlier_sizes, (-1, 1))
        self.outlier_noise = sizes * noise_variances(members.draws, settings) * is_outlier
        self.system = CovarianceSystem.of(basis, members.draws, settings, self.outlier_noise)
        self.warped = bend(observed.means, members.warps[:, None], WARP_WIDTH)

    def moments(self, monomials: Floats, correlations: Floats, replicates: int) -> tuple[Floats, Floats]:
        """Each member's centre and squared scale for a mean of new replicates, both (members, rows)."""
        warped_means, relative_variances = self._kriging(monomials, correlations)
        noise = self.members.noise_variances(self.observed.pure_error, replicates)
        warped_variances = self.members.variances[:, None] * relative_variances + noise[:, None]
        # The delta method takes the variances back through the warp.
        warps = self.members.warps[:, None]
        centres = unbend(warped_means, warps, WARP_WIDTH)
        return centres, warped_variances / bend_slope(centres, warps, WARP_WIDTH) ** 2

    def deviations(self, coded: Floats, count: int, rng: np.random.Generator) -> Floats:
        """Draws random surfaces at the coded rows, less the members' average, (count, rows)."""
        basis = self.system.basis
        inverse = self.system.inverse
        member_of_surface = (np.arange(count) + rng.integers(len(self.members))) % len(self.members)
        correlations = basis.correlations(coded, self.system.settings.coded)
        loadings, cross = self._covariances(basis.monomials(coded), correlations)
        kriging_weights = cross.mT @ inverse.precision + inverse.averaging[:, None]  # (members, rows, settings)
        errors = self._random_errors(coded, member_of_surface, loadings, kriging_weights, rng)

        # The overall variance is uncertain too: its posterior is a scaled inverse chi-squared.
        df = self.observed.df
        overall_sd = np.sqrt(self.members.variances[member_of_surface] * df / rng.chisquare(df, count))
        centres = np.matvec(kriging_weights, self.warped)
        warped_surfaces = centres[member_of_surface] + overall_sd[:, None] * errors

        warps = self.members.warps[:, None]
        surfaces = unbend(warped_surfaces, warps[member_of_surface], WARP_WIDTH)
        return surfaces - unbend(centres, warps, WARP_WIDTH).mean(axis=0)

    def _kriging(self, monomials: Floats, correlations: Floats) -> tuple[Floats, Floats]:
        """Each member's mean of the warped surface, and its variance relative to the overall one, (members, rows).

        With k for a row's covariances with the settings, and z for the warped responses,

            mean = kᵀPz + averaging·z
            variance = k(x, x) - kᵀPk + intercept variance - 2 averaging·k
        """
        inverse = self.system.inverse
        loadings, cross = self._covariances(monomials, correlations)
        products = self._augmented_precision @ cross
        precision_cross = products[:, :-2]
        averaged_cross = products[:, -2]
        means = products[:, -1] + np.vecdot(inverse.averaging, self.warped)[:, None]

        quadratic_variances = np.einsum("dtr,dtr->dr", loadings, loadings)
        variances = quadratic_variances - np.einsum("dsr,dsr->dr", precision_cross, cross)
        same_everywhere = self.members.draws.kernel_variance.sum(axis=1) + inverse.intercept_variance
        variances += same_everywhere[:, None] - 2 * averaged_cross
        return means, np.maximum(variances, 0)

    def _random_errors(
        self,
        coded: Floats,
        member_of_surface: Ints,
        loadings: Floats,
        kriging_weights: Floats,
        rng: np.random.Generator,
    ) -> Floats:
        """Draws posterior errors for an overall variance of 1, (surfaces, rows), by Matheron's rule.

        Such an error is a surface from the prior, less what kriging makes of its noisy values at the settings.
        """
        settings = self.system.settings
        draws = self.members.draws.take(member_of_surface)
        matern_parts = _random_matern_parts(self.system.basis, draws, np.vstack([coded, settings.coded]), rng)
        errors, at_settings = np.split(matern_parts, [len(coded)], axis=1)

        _, group_of_setting = np.unique(settings.groups, return_inverse=True)
        group_scores = rng.standard_normal(at_settings.shape)[:, group_of_setting]
        at_settings += group_scores * np.sqrt(draws.group_noise)[:, None]
        own_noise = draws.row_noise[:, None] / settings.counts + self.outlier_noise[member_of_surface]
        at_settings += rng.normal(0, np.sqrt(own_noise))
        if self.system.basis.blocked:
            block_scores = rng.standard_normal((len(draws), len(settings.block_contrasts)))
            at_settings += np.sqrt(draws.block_variance)[:, None] * block_scores @ settings.block_contrasts

        coefficients = rng.standard_normal((len(draws), loadings.shape[1]))
        for member in np.unique(member_of_surface):
            own = member_of_surface == member
            measured = at_settings[own] + coefficients[own] @ self.system.loadings[member]
            errors[own] += coefficients[own] @ loadings[member] - measured @ kriging_weights[member].T
        return errors

    def _covariances(self, monomials: Floats, correlations: Floats) -> tuple[Floats, Floats]:
        """The rows' loadings, and their cross-covariances with the settings, (members, settings, rows)."""
        loadings = quadratic_loadings(self.members.draws, self.system.shares, monomials)
        cross = self.system.loadings.mT @ loadings
        cross += kernel_covariances(self.members.draws, correlations.mT)
        return loadings, cross

    @cached_property
    def _augmented_precision(self) -> Floats:
        """P with two more rows, so that one product with k gives Pk, averaging·k and kᵀPz."""
        inverse = self.system.inverse
        dual = np.matvec(inverse.precision, self.warped)
        extra_rows = np.stack([inverse.averaging, dual], axis=1)
        return np.concatenate([inverse.precision, extra_rows], axis=1)


def _random_matern_parts(basis: Basis, draws: Draws, coded: Floats, rng: np.random.Generator) -> Floats:
    """Draws the sum of the Matérn processes from its prior, (draws, rows), as sums of cosine waves."""
    total = np.zeros((len(draws), len(coded)))
    for inputs, variance in zip(basis.kernel_inputs(coded), draws.kernel_variance.T, strict=True):
        directions = rng.standard_normal((_WAVES, inputs.shape[1]))
        frequencies = directions * np.sqrt(_SPECTRUM_DF / rng.chisquare(_SPECTRUM_DF, (_WAVES, 1)))
        phases = rng.uniform(0, 2 * np.pi, (_WAVES, 1))
        # Single precision is ample for a random draw, and several times as fast.
        waves = np.cos((frequencies @ inputs.T + phases).astype(np.float32))
        present = np.flatnonzero(variance)
        amplitudes = rng.standard_normal((len(present), _WAVES), np.float32)
        total[present] += np.sqrt(2 * variance[present] / _WAVES)[:, None] * (amplitudes @ waves)
    return total
