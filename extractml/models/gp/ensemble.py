"""A few explanations, picked in proportion to their weights. They stand for all when uncertainty is wanted."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from extractml.arrays import Bools, Floats, Ints
from extractml.models.gp.basis import Basis
from extractml.models.gp.bend import bend, bend_slope, unbend
from extractml.models.gp.covariance import CovarianceSystem, loadings, noise_variances, remainder
from extractml.models.gp.evidence import STRAY_NOISE, WARP_WIDTH, Evidence
from extractml.models.gp.prior import Draws
from extractml.models.gp.settings import Observations, Settings

_MEMBERS = 32
# Cosine waves that stand for one kernel in a random surface.
_WAVES = 512


@dataclass(frozen=True)
class Members:
    draws: Draws
    warps: Floats  # (members,): strengths
    strays: Ints  # the doubted setting, or -1
    variances: Floats

    @classmethod
    def pick(cls, draws: Draws, kept: Bools, evidence: Evidence, warps: Floats) -> "Members":
        """By systematic resampling. A lone draw, which a large table has, keeps its likeliest explanation."""
        weights = evidence.weights
        if len(draws.exact) == 1:
            picks = np.array([weights.argmax()])
        else:
            picks = np.searchsorted(weights.cumsum(), (np.arange(_MEMBERS) + 0.5) / _MEMBERS)
        warp, stray, draw = np.unravel_index(picks, weights.shape)
        strays = np.cumsum([False, *kept])[stray] - 1
        return cls(draws.take(draw), warps[warp], strays, evidence.variances[warp, stray, draw])


class Ensemble:
    """The members, solved. It is rebuilt when needed and never stored, since it grows as the settings squared."""

    def __init__(self, members: Members, basis: Basis, settings: Settings, observed: Observations) -> None:
        self.members, self.observed = members, observed
        doubted = members.strays[:, None] == np.arange(len(settings.counts))
        self.stray_noise = STRAY_NOISE * noise_variances(members.draws, settings) * doubted
        self.system = CovarianceSystem.of(basis, members.draws, settings, self.stray_noise)
        self.warped = bend(observed.means, members.warps[:, None], WARP_WIDTH)

    def moments(self, monomials: Floats, kernels: Floats, runs: int) -> tuple[Floats, Floats]:
        """Each member's centre and squared scale for the mean of `runs` new runs, both (members, rows)."""
        members, draws, inverse = self.members, self.members.draws, self.system.inverse
        loaded, cross = self._covariances(monomials, kernels)
        # With the precision P, the variance is k(x, x) - kᵀPk - 2·averaging·k + intercept variance.
        pulled = self._readers @ cross
        left = np.einsum("dtr,dtr->dr", loaded, loaded) - np.einsum("dsr,dsr->dr", pulled[:, :-2], cross)
        left += (draws.kernel_variance.sum(axis=1) + inverse.intercept_variance)[:, None] - 2 * pulled[:, -2]
        means = pulled[:, -1] + np.vecdot(inverse.averaging, self.warped)[:, None]
        centres = unbend(means, members.warps[:, None], WARP_WIDTH)
        squares = members.variances[:, None] * np.maximum(left, 0) + noise(members, self.observed, runs)[:, None]
        return centres, squares / bend_slope(centres, members.warps[:, None], WARP_WIDTH) ** 2

    def deviations(self, coded: Floats, count: int, rng: np.random.Generator) -> Floats:
        """(count, rows): random surfaces less the members' average.

        A surface from the prior, less what kriging makes of its noisy values at the settings, is a posterior error.
        """
        members, basis, settings = self.members, self.system.basis, self.system.settings
        owner = (np.arange(count) + rng.integers(len(members.warps))) % len(members.warps)
        draws = members.draws.take(owner)
        loaded, cross = self._covariances(basis.monomials(coded), np.array([*basis.kernels(coded, settings.coded)]))
        weights = cross.mT @ self.system.inverse.precision + self.system.inverse.averaging[:, None]
        errors, seen = np.split(
            _random_remainders(basis, draws, np.vstack([coded, settings.coded]), rng), [len(coded)], 1
        )
        groups = np.unique(settings.groups, return_inverse=True)[1]
        seen += rng.standard_normal(seen.shape)[:, groups] * np.sqrt(draws.group_noise)[:, None]
        seen += rng.normal(0, np.sqrt(draws.run_noise[:, None] / settings.counts + self.stray_noise[owner]))
        coefficients = rng.standard_normal((count, loaded.shape[1]))
        for member in np.unique(owner):
            own = owner == member
            at_settings = seen[own] + coefficients[own] @ self.system.loadings[member]
            errors[own] += coefficients[own] @ loaded[member] - at_settings @ weights[member].T
        degrees = self.observed.degrees
        sizes = np.sqrt(members.variances[owner] * degrees / rng.chisquare(degrees, count))
        centres, warps = np.matvec(weights, self.warped), members.warps[:, None]
        surfaces = unbend(centres[owner] + sizes[:, None] * errors, warps[owner], WARP_WIDTH)
        return surfaces - unbend(centres, warps, WARP_WIDTH).mean(axis=0)

    def _covariances(self, monomials: Floats, kernels: Floats) -> tuple[Floats, Floats]:
        """The rows' loadings, and their covariances with the settings, (members, settings, rows)."""
        loaded = loadings(self.members.draws, self.system.shares, monomials)
        cross = self.system.loadings.mT @ loaded
        cross += remainder(self.members.draws, kernels.mT)
        return loaded, cross

    @cached_property
    def _readers(self) -> Floats:
        """P, with two more rows, so that one product also gives averaging·k and the warped responses' P·k."""
        inverse = self.system.inverse
        rows = (inverse.averaging, np.matvec(inverse.precision, self.warped))
        return np.concatenate([inverse.precision, np.stack(rows, axis=1)], axis=1)


def noise(members: Members, observed: Observations, runs: int) -> Floats:
    """Each member's variance of the mean of `runs` runs. Runs never agree better than the replicates did."""
    per_run = np.maximum(members.variances * members.draws.run_noise, observed.pure_error)
    return per_run / runs + members.variances * members.draws.group_noise


def _random_remainders(basis: Basis, draws: Draws, coded: Floats, rng: np.random.Generator) -> Floats:
    """(draws, rows), as sums of waves: the spectrum of the Matérn 5/2 kernel is Student's t with 5 degrees."""
    total = np.zeros((len(draws.exact), len(coded)))
    for space, variance in zip(basis.spaces(coded), draws.kernel_variance.T, strict=True):
        frequencies = rng.standard_normal((_WAVES, space.shape[1])) * np.sqrt(5 / rng.chisquare(5, (_WAVES, 1)))
        waves = np.cos(frequencies @ space.T + rng.uniform(0, 2 * np.pi, (_WAVES, 1)))
        total += (np.sqrt(2 * variance / _WAVES)[:, None] * rng.standard_normal((len(variance), _WAVES))) @ waves
    return total
