"""The prior over hyperparameters, as a map from standard normal scores, and a fixed set of draws from it."""

from dataclasses import dataclass, fields, replace
from functools import lru_cache

import numpy as np
from scipy.special import ndtr, ndtri

from extractml.arrays import Bools, Floats, Ints
from extractml.models.gp.basis import JOINT_LENGTHS, Basis

DRAWS = 512
# The share of draws in which the surface is exactly a quadratic.
_EXACT_SHARE = 0.5
# The chance that a factor saturates at all, in the other draws.
_SATURATING_SHARE = 0.6
# Keeps a covariance matrix well conditioned when the data have no noise.
_LEAST_NOISE = 1e-8
# The scores for two kinds of noise, and for all squares, all interactions and all one-factor kernels.
_OVERALL_SCORES = 5

# Mean and SD of the log of each part's size, where a typical factor's slope has size 1.
_RELEVANCE_SD = 0.6
_SQUARE = (-0.6, 0.3)
_COMMON_CURVATURE = -0.7
_INTERACTION = (-0.7, 0.4)
_CURVE = (-1.2, 0.7)
_CURVE_SD = 1.0
_CURVE_RELEVANCE = 1.5
_JOINT = ((-2.0, 1.5), (-4.0, 1.5))
_RUN_NOISE = (-2.7, 1.1)
# Relative to the run noise: an error that replicates share, and one that a declared group shares.
_SETTING_NOISE = (-1.0, 1.0)
_GROUP_NOISE = (0.5, 1.5)


@dataclass(frozen=True)
class Draws:
    """Sets of hyperparameters, one per row. Variances are relative to one overall variance."""

    relevance: Floats  # (draws, factors)
    term_sd: Floats  # (draws, terms)
    common_sd: Floats  # (draws, terms): one more coefficient, which all the squares share
    saturation: Floats  # (draws, columns), from 0 to 1
    kernel_variance: Floats  # (draws, kernels)
    run_noise: Floats  # (draws,): variances
    group_noise: Floats
    exact: Bools  # no saturation and no kernels

    def take(self, chosen: Ints) -> "Draws":
        return Draws(*(getattr(self, field.name)[chosen] for field in fields(self)))


def score_count(basis: Basis) -> int:
    return _OVERALL_SCORES + len(JOINT_LENGTHS) + basis.factor_count + len(basis.curved)


def starting_scores(basis: Basis) -> Floats:
    """The prior's middle, but with a strong joint kernel: a search cannot find the length scales of a faint one."""
    scores = np.zeros(score_count(basis))
    scores[_OVERALL_SCORES] = 1.7
    return scores


def from_scores(basis: Basis, scores: Floats) -> Draws:
    """The hyperparameters at standard normal `scores`, (draws, score_count), with nothing saturated."""
    cuts = np.cumsum([_OVERALL_SCORES, len(JOINT_LENGTHS), basis.factor_count])
    overall, joint, factors, own = np.split(scores, cuts, axis=1)
    run, group, square, interaction, curve = overall.T[:, :, None]
    relevance = _RELEVANCE_SD * factors
    first, second = basis.terms
    # A factor that matters little does so in all of its terms.
    by_column = relevance[:, basis.owners]
    of_first, of_second = by_column[:, first], by_column[:, second]
    curvature = _SQUARE[1] * square + of_first
    # With many factors, their interactions together must not outweigh their slopes.
    crowding = np.log(max(basis.factor_count - 1, 3) / 3) / 2
    paired = _INTERACTION[0] - crowding + _INTERACTION[1] * interaction + (of_first + of_second) / 2
    term_sd = np.exp(np.where(second < 0, of_first, np.where(first == second, _SQUARE[0] + curvature, paired)))
    curves = _CURVE[0] + _CURVE[1] * curve + _CURVE_SD * own + _CURVE_RELEVANCE * by_column[:, basis.curved]
    joint_mean, joint_sd = np.transpose(_JOINT)
    kernel_variance = np.exp(2 * np.hstack([curves, joint_mean + joint_sd * joint]))
    run_noise = np.exp(2 * (_RUN_NOISE[0] + _RUN_NOISE[1] * run[:, 0]))
    group_mean, group_sd = _GROUP_NOISE if basis.grouped else _SETTING_NOISE
    return Draws(
        np.exp(relevance),
        term_sd,
        np.exp(_COMMON_CURVATURE + curvature) * (first == second),
        np.zeros_like(by_column),
        kernel_variance,
        run_noise + _LEAST_NOISE * ((term_sd**2).sum(axis=1) + kernel_variance.sum(axis=1)),
        run_noise * np.exp(2 * (group_mean + group_sd * group[:, 0])),
        np.zeros(len(scores), bool),
    )


def prior_draws(basis: Basis) -> Draws:
    """The same draws for every table of this shape, so that a fit has no randomness."""
    count = score_count(basis)
    scores = _even_scores(count + 1 + len(basis.owners))
    draws = from_scores(basis, scores[:, :count])
    chances = ndtr(scores[:, count:])
    exact = chances[:, :1] < _EXACT_SHARE
    saturation = np.maximum(1 - chances[:, 1:] / _SATURATING_SHARE, 0) * basis.numeric
    return replace(
        draws, saturation=saturation * ~exact, kernel_variance=draws.kernel_variance * ~exact, exact=exact[:, 0]
    )


@lru_cache(maxsize=8)
def _even_scores(count: int) -> Floats:
    """(DRAWS, count): a Latin hypercube of normal scores, whose columns are then freed of chance correlations."""
    grid = ndtri((np.arange(DRAWS) + 0.5) / DRAWS)
    scores = np.random.default_rng(0).permuted(np.tile(grid, (count, 1)), axis=1)
    return np.linalg.solve(np.linalg.cholesky(scores @ scores.T / DRAWS), scores).T
