"""The prior over hyperparameters, as a map from standard normal scores, and a fixed set of draws from it.

A draw's scores are, in order: the overall ones, one per joint kernel, one per factor, and one per one-factor kernel.
Where there are blocks, a last one is for the size of their shifts.
"""

from dataclasses import dataclass, field, fields, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from extractml.arrays import Bools, Floats, Ints
from extractml.models.gp.basis import JOINT_LENGTHS, Basis


class _LogNormal(NamedTuple):
    """The prior of a size, by the mean and SD of its logarithm."""

    mean: float
    sd: float

    def log_at(self, scores: Floats) -> Floats:
        return self.mean + self.sd * scores


# Four times as many lower the error by about 1%. A table with blocks gets twice as many, for the size of its shifts.
DRAWS = 256
# The share of draws in which the surface is exactly a quadratic.
_EXACT_SHARE = 0.5
# The chance that a factor saturates at all, in the other draws.
_SATURATING_SHARE = 0.6
# Keeps a covariance matrix well conditioned when the data have no noise.
_LEAST_NOISE = 1e-8
# The scores for two kinds of noise, and for all squares, all interactions and all one-factor kernels.
_OVERALL_SCORES = 5
# A search starts with the first joint kernel this strong, since it cannot find the length scales of a faint one.
_STARTING_JOINT_SCORE = 1.7

# The size (SD) of each part, where a typical factor's slope has size 1. Plain numbers are on the log scale too.
_RELEVANCE_SD = 0.6
_SQUARE = _LogNormal(-0.6, 0.3)
_COMMON_CURVATURE_MEAN = -0.7
_INTERACTION = _LogNormal(-0.7, 0.4)
_CURVE = _LogNormal(-1.2, 0.7)  # of the one-factor kernels together
_OWN_CURVE_SD = 1.0  # of each around that
_CURVE_RELEVANCE_POWER = 1.5
_JOINT = (_LogNormal(-2.0, 1.5), _LogNormal(-4.0, 1.5))
_ROW_NOISE = _LogNormal(-2.7, 1.1)
# A two-level design can hardly tell interactions from noise. With the sizes above, they would soak up all of it.
_SCREENING_NOISE = _LogNormal(-0.8, 1.2)
_SCREENING_INTERACTION = _LogNormal(-3.0, 1.5)
# Wide, since a block may differ by less than the noise or by more than any factor does.
_BLOCK_SHIFT = _LogNormal(-1.2, 2.0)
# Relative to the row noise: an adaptive study's batches are days in one lab, which mostly differ about as runs do.
_BATCH_SHIFT = _LogNormal(0.0, 1.2)
# Relative to the row noise: an error that replicates share, and one that a declared group shares.
_SETTING_NOISE = _LogNormal(-1.0, 1.0)
_GROUP_NOISE = _LogNormal(0.5, 1.5)
# Where a factor interacts with more others than this, each interaction shrinks, or together they outweigh the slopes.
_UNCROWDED_PARTNERS = 3


@dataclass(frozen=True)
class Draws:
    """Sets of hyperparameters, along the first axis. Variances are relative to one overall variance."""

    relevance: Floats  # (draws, factors)
    term_sd: Floats  # (draws, terms)
    common_sd: Floats  # (draws, terms): one more coefficient, which all the squares share
    saturation: Floats  # (draws, columns), from 0 to 1
    kernel_variance: Floats  # (draws, kernels)
    row_noise: Floats  # (draws,): the variance of a row's own error
    group_noise: Floats  # (draws,): the variance of the error that a group shares
    exact_quadratic: Bools  # (draws,): no saturation and no kernels
    block_variance: Floats = field(default_factory=lambda: np.zeros(0))  # (draws,): of a block's shift; empty if none

    def __len__(self) -> int:
        return len(self.row_noise)

    def take(self, chosen: Ints) -> "Draws":
        arrays = {entry.name: getattr(self, entry.name) for entry in fields(self)}
        return Draws(**{name: values[chosen] for name, values in arrays.items() if len(values)})


def score_count(basis: Basis) -> int:
    """How many scores make one draw."""
    return _OVERALL_SCORES + len(JOINT_LENGTHS) + basis.factor_count + len(basis.curved_columns) + basis.blocked


def starting_scores(basis: Basis) -> Floats:
    """Where a search starts: the prior's middle, but with a strong joint kernel."""
    scores = np.zeros(score_count(basis))
    scores[_OVERALL_SCORES] = _STARTING_JOINT_SCORE
    return scores


def from_scores(basis: Basis, scores: Floats) -> Draws:
    """The hyperparameters at standard normal `scores`, (draws, score_count), with nothing saturated."""
    boundaries = np.cumsum([_OVERALL_SCORES, len(JOINT_LENGTHS), basis.factor_count, len(basis.curved_columns)])
    overall_scores, joint_scores, factor_scores, own_curve_scores, block_score = np.split(scores, boundaries, axis=1)
    row_score, group_score, square_score, interaction_score, curve_score = overall_scores.T[:, :, None]

    # A factor that matters little does so in all of its terms, and in its kernel.
    log_relevance = _RELEVANCE_SD * factor_scores
    by_column = log_relevance[:, basis.factor_of_column]
    term_sd, common_sd = _coefficient_sds(basis, by_column, square_score, interaction_score)

    log_curve_sd = _CURVE.log_at(curve_score) + _OWN_CURVE_SD * own_curve_scores
    log_curve_sd = log_curve_sd + _CURVE_RELEVANCE_POWER * by_column[:, basis.curved_columns]
    joint_means, joint_sds = np.transpose(_JOINT)
    log_joint_sd = joint_means + joint_sds * joint_scores
    kernel_variance = _variance(np.hstack([log_curve_sd, log_joint_sd]))

    own_noise = _SCREENING_NOISE if basis.screening else _ROW_NOISE
    row_noise = _variance(own_noise.log_at(row_score[:, 0]))
    shared_noise = _GROUP_NOISE if basis.grouped else _SETTING_NOISE
    group_noise = row_noise * _variance(shared_noise.log_at(group_score[:, 0]))
    if not basis.grouped and not basis.numeric.any():
        # With only levels to choose from, what a combination's replicates share is its true value, and no error.
        group_noise[:] = 0
    block_variance = _variance(_BLOCK_SHIFT.log_at(block_score.ravel()))
    if basis.adaptive and basis.blocked:
        block_variance = row_noise * _variance(_BATCH_SHIFT.log_at(block_score.ravel()))
    signal_variance = (term_sd**2).sum(axis=1) + kernel_variance.sum(axis=1)
    return Draws(
        relevance=np.exp(log_relevance),
        term_sd=term_sd,
        common_sd=common_sd,
        saturation=np.zeros_like(by_column),
        kernel_variance=kernel_variance,
        row_noise=row_noise + _LEAST_NOISE * signal_variance,
        group_noise=group_noise,
        exact_quadratic=np.zeros(len(scores), bool),
        block_variance=block_variance,
    )


def _coefficient_sds(
    basis: Basis, log_relevance: Floats, square_score: Floats, interaction_score: Floats
) -> tuple[Floats, Floats]:
    """The SD of each term's own coefficient and of its common curvature, from each column's log relevance."""
    first, second = basis.terms
    is_linear = second < 0
    is_square = first == second
    of_first = log_relevance[:, first]
    of_second = log_relevance[:, second]

    curvature = _SQUARE.sd * square_score + of_first
    log_square_sd = _SQUARE.mean + curvature
    partners = max(basis.factor_count - 1, _UNCROWDED_PARTNERS)
    crowding = np.log(partners / _UNCROWDED_PARTNERS) / 2
    interaction = _SCREENING_INTERACTION if basis.screening else _INTERACTION
    log_interaction_sd = interaction.log_at(interaction_score) - crowding + (of_first + of_second) / 2

    log_second_order_sd = np.where(is_square, log_square_sd, log_interaction_sd)
    term_sd = np.exp(np.where(is_linear, of_first, log_second_order_sd))
    common_sd = np.exp(_COMMON_CURVATURE_MEAN + curvature) * is_square
    return term_sd, common_sd


def _variance(log_sd: Floats) -> Floats:
    return np.exp(2 * log_sd)


def prior_draws(basis: Basis) -> Draws:
    """Draws from the prior. They are the same for every table of this shape, so that a fit has no randomness."""
    return _draws_for(
        tuple(basis.factor_of_column.tolist()),
        tuple(basis.numeric.tolist()),
        grouped=basis.grouped,
        blocked=basis.blocked,
        screening=basis.screening,
        adaptive=basis.adaptive,
    )


@lru_cache(maxsize=8)
def _draws_for(
    factor_of_column: tuple[int, ...],
    numeric: tuple[bool, ...],
    *,
    grouped: bool,
    blocked: bool,
    screening: bool,
    adaptive: bool,
) -> Draws:
    """The draws for a table's shape, which is all of a basis that the prior depends on."""
    centre = np.zeros((1, len(numeric)))
    basis = Basis.of(centre, np.array(factor_of_column), np.array(numeric), grouped)
    basis = replace(basis, blocked=blocked, screening=screening, adaptive=adaptive)
    count = score_count(basis)
    # One more score says whether the surface is exactly quadratic, and one per column how far it saturates.
    scores = _latin_hypercube(count + 1 + basis.column_count, DRAWS * (1 + basis.blocked))
    draws = from_scores(basis, scores[:, :count])
    uniform = ndtr(scores[:, count:])
    exact = uniform[:, :1] < _EXACT_SHARE
    saturation = np.maximum(1 - uniform[:, 1:] / _SATURATING_SHARE, 0) * basis.numeric
    return replace(
        draws,
        saturation=saturation * ~exact,
        kernel_variance=draws.kernel_variance * ~exact,
        exact_quadratic=exact[:, 0],
    )


def _latin_hypercube(count: int, draws: int) -> Floats:
    """A Latin hypercube of normal scores, (draws, count), whose columns are then freed of chance correlations."""
    quantiles = ndtri((np.arange(draws) + 0.5) / draws)
    scores = np.random.default_rng(0).permuted(np.tile(quantiles, (count, 1)), axis=1)
    covariance = scores @ scores.T / draws
    return np.linalg.solve(np.linalg.cholesky(covariance), scores).T
