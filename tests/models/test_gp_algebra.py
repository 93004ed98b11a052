"""The Gaussian process's shortcuts against the textbook formulas, written out plainly."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.gaussian_process.kernels import Matern

from extractml.models.gp import evidence, mode
from extractml.models.gp.basis import JOINT_LENGTHS, Basis
from extractml.models.gp.bend import bend, bend_slope, unbend
from extractml.models.gp.covariance import CovarianceSystem
from extractml.models.gp.ensemble import Ensemble, Members
from extractml.models.gp.evidence import OUTLIER_NOISE, WARP_WIDTH, weigh
from extractml.models.gp.prior import prior_draws, score_count
from extractml.models.gp.settings import Observations, Settings
from extractml.models.gp.surface import MeanSurface

X, NEW = np.split(np.random.default_rng(0).uniform(-1, 1, (14, 2)), [9])
Y = np.sin(2 * X[:, 0]) * 0.6 + 0.4 * X[:, 1] ** 2 + np.random.default_rng(1).normal(0, 0.05, 9)
BASIS = Basis.of(X, np.arange(2), np.ones(2, bool), grouped=False)
SETTINGS = Settings(X, np.array([3, 1, 1, 2, 1, 1, 1, 1, 1]), np.array([0, 0, 1, 2, 3, 4, 5, 6, 7]))
OBSERVED = Observations(Y, pure_error=0.0, replicated=0, df=8.0)
DRAWS = prior_draws(BASIS).take(np.arange(12))
WARPS = np.array([0.0, -0.5])
BLOCKS = np.repeat([0, 1, 2], [4, 3, 2])
BLOCKED_BASIS = replace(BASIS, blocked=True)
BLOCKED_SETTINGS = replace(SETTINGS, blocks=BLOCKS)
with_and_without_blocks = pytest.mark.parametrize(
    ("basis", "settings"), [(BASIS, SETTINGS), (BLOCKED_BASIS, BLOCKED_SETTINGS)], ids=["plain", "blocks"]
)
ALL = np.ones(9, bool)


def signal(draws, index, x):
    """One draw's covariance between the rows of x, without noise."""
    saturated = BASIS.monomials(x)[-1, :2].T
    a, b = (x + draws.saturation[index] * (saturated - x)).T
    terms = np.column_stack([a, b, a * a, b * b, a * b])
    common = draws.common_sd[index]
    kernels = [Matern(1, nu=2.5)(x[:, [0]]), Matern(1, nu=2.5)(x[:, [1]])]
    kernels += [Matern(length, nu=2.5)(x) for length in JOINT_LENGTHS]
    polynomial = terms @ (np.diag(draws.term_sd[index] ** 2) + np.outer(common, common)) @ terms.T
    return polynomial + sum(
        variance * kernel for variance, kernel in zip(draws.kernel_variance[index], kernels, strict=True)
    )


def kriging(draws, index, outlier, y, size=OUTLIER_NOISE):
    """Ordinary kriging by its bordered system: mean and covariance at NEW, the variance's estimate, the likelihood."""
    joint = signal(draws, index, np.vstack([X, NEW]))
    noise = np.diag(draws.row_noise[index] / SETTINGS.counts)
    noise += draws.group_noise[index] * np.equal.outer(SETTINGS.groups, SETTINGS.groups)
    if outlier >= 0:
        noise[outlier, outlier] *= 1 + size
    if len(draws.block_variance):
        centring = np.eye(3) - 1 / 3
        noise += draws.block_variance[index] * centring[np.ix_(BLOCKS, BLOCKS)]
    bordered = np.block([[joint[:9, :9] + noise, np.ones((9, 1))], [np.ones(9), 0]])
    cross = np.vstack([joint[:9, 9:], np.ones(len(NEW))])
    weights = np.linalg.solve(bordered, cross)
    variance = y @ np.linalg.solve(bordered, [*y, 0])[:9] / 8
    likelihood = variance**-4 / np.sqrt(-np.linalg.det(bordered))
    return y @ weights[:9], joint[9:, 9:] - cross.T @ weights, variance, likelihood


def features(x):
    return BASIS.monomials(x), BASIS.correlations(x, X)


@given(st.floats(-1e3, 1e3), st.floats(-0.95, 0.95))
def test_a_bend_has_the_stated_inverse_and_slope(value, strength):
    assert unbend(bend(value, strength, 1.2), strength, 1.2) == pytest.approx(value, abs=1e-8)
    slope = (bend(value + 1e-4, strength, 1.2) - bend(value - 1e-4, strength, 1.2)) / 2e-4
    assert bend_slope(value, strength, 1.2) == pytest.approx(slope, abs=1e-6)


@with_and_without_blocks
def test_weights_and_predictions_equal_those_of_every_hypothesis_solved_alone(basis, settings):
    draws = prior_draws(basis).take(np.arange(12))
    system = CovarianceSystem.of(basis, draws, settings)
    found = weigh(system, ALL, OBSERVED, WARPS)
    weights = np.zeros((2, 10, 12))
    means = np.zeros((2, 10, 12, len(NEW)))
    for warp, outlier, index in product(range(2), range(-1, 9), range(12)):
        size = found.outlier_sizes[warp, outlier, index]
        mean, _, _, likelihood = kriging(draws, index, outlier, bend(Y, WARPS[warp], WARP_WIDTH), size)
        discount = evidence._EXACT_DISCOUNT if draws.exact_quadratic[index] else 1
        odds = evidence._OUTLIER_ODDS * discount / 9 * SETTINGS.may_be_outlier
        prior = (discount if warp else 1) / (1 + discount) / (1 + odds.sum())
        if outlier >= 0:
            prior *= odds[outlier] * np.sqrt(OUTLIER_NOISE / size)
        weights[warp, outlier + 1, index] = prior * likelihood * bend_slope(Y, WARPS[warp], WARP_WIDTH).prod()
        means[warp, outlier + 1, index] = mean
    assert found.log_total == pytest.approx(np.log(weights.sum()))
    weights /= weights.sum()
    probabilities = weights.sum(axis=(1, 2))
    by_warp = np.einsum("wsd,wsdr->wr", weights, means) / probabilities[:, None]

    assert found.weights == pytest.approx(weights, rel=1e-7)
    surface = replace(MeanSurface.of(system, ALL, found, WARPS), cautious=False)
    kernels = zip(surface.kernel_sums(BASIS.kernel_inputs(X)), BASIS.kernel_inputs(NEW), strict=True)
    predicted = surface.at(BASIS.monomials(NEW), sum(kernel.at(inputs) for kernel, inputs in kernels))
    assert predicted == pytest.approx(probabilities @ unbend(by_warp, WARPS[:, None], WARP_WIDTH), rel=1e-8)


def test_members_have_the_kriging_mean_and_variance():
    members = Members(DRAWS, np.zeros(12), np.arange(12) % 4 - 1, np.full(12, 0.3))
    centres, squares = Ensemble(members, BASIS, SETTINGS, OBSERVED).moments(*features(NEW), replicates=2)
    for index, outlier in enumerate(members.outliers):
        mean, covariance, _, _ = kriging(DRAWS, index, outlier, Y)
        noise = DRAWS.row_noise[index] / 2 + DRAWS.group_noise[index]
        assert centres[index] == pytest.approx(mean, rel=1e-8)
        assert squares[index] == pytest.approx(0.3 * (covariance.diagonal() + noise), rel=1e-7)


@with_and_without_blocks
def test_random_surfaces_have_the_covariance_of_the_members_mixture(basis, settings):
    draws = prior_draws(basis).take(np.arange(12))
    members = Members(draws, np.zeros(12), np.arange(12) % 4 - 1, np.full(12, 0.3))
    means, covariances, _, _ = zip(*(kriging(draws, *pair, Y) for pair in enumerate(members.outliers)), strict=True)
    expected = 0.3 * 8 / 6 * np.mean(covariances, axis=0) + np.cov(np.transpose(means), ddof=0)
    ensemble = Ensemble(members, basis, settings, OBSERVED)
    rng = np.random.default_rng(2)
    surfaces = np.vstack([ensemble.deviations(NEW, 300, rng) for _ in range(80)])
    sd = np.sqrt(expected.diagonal())
    assert surfaces.mean(axis=0) / sd == pytest.approx(0, abs=0.05)
    assert (np.cov(surfaces.T) - expected) / np.outer(sd, sd) == pytest.approx(0, abs=0.12)


@with_and_without_blocks
def test_the_likelihoods_gradient_equals_finite_differences(basis, settings):
    def log_likelihood(scores):
        inverse = CovarianceSystem.of(*mode.at_scores(basis, scores), settings).inverse
        return -4 * np.log(Y @ inverse.precision[0] @ Y) - inverse.log_determinant[0] / 2

    scores = np.random.default_rng(3).normal(size=score_count(basis) + 2)
    steps = 1e-5 * np.eye(len(scores))
    expected = [(log_likelihood(scores + step) - log_likelihood(scores - step)) / 2e-5 for step in steps]
    correlations = basis.correlations(settings.coded, settings.coded)
    assert mode.likelihood_gradient(basis, settings, Y, scores, correlations) == pytest.approx(
        expected, rel=1e-4, abs=1e-6
    )
