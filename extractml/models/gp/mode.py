"""For large tables: the single likeliest set of hyperparameters.

Many settings pin the hyperparameters down more sharply than a fixed set of draws can follow, and make each draw dear.
The search moves standard normal scores: the prior's, followed by one per factor for its stretch in the joint kernels.
"""

from dataclasses import replace

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.models.gp.basis import JOINT_LENGTHS, Basis, distances, matern
from extractml.models.gp.covariance import CovarianceSystem
from extractml.models.gp.prior import Draws, from_scores, score_count, starting_scores
from extractml.models.gp.settings import Settings

# The search looks at this many settings at most; the final fit uses all.
_MOST_SETTINGS = 400
# Larger groups are cut into pieces of about this many settings, or a few of them would fill that subset.
_PIECE_SIZE = 10

_ITERATIONS = 30
_FIRST_STEP = 0.3
_LONGEST_STEP = 1.0
# Resilient propagation's usual factors for a step whose gradient kept its sign, and for one that overshot.
_STEP_GROWTH = 1.2
_STEP_SHRINKAGE = 0.5
# The prior has next to no mass beyond this.
_FARTHEST_SCORE = 6.0
# The prior SD of the log of a factor's stretch.
_STRETCH_SD = 0.7
_DIFFERENCE_STEP = 1e-6
# The joint kernels come last.
_JOINT = slice(-len(JOINT_LENGTHS), None)


def posterior_mode(basis: Basis, settings: Settings, means: Floats) -> tuple[Basis, Draws]:
    """Finds the likeliest hyperparameters by resilient propagation, which needs only the gradient's signs.

    Returns:
        The basis with a stretch for each factor, and the hyperparameters as a single draw.
    """
    scores = np.append(starting_scores(basis), np.zeros(basis.factor_count))
    chosen = _subset(settings)
    settings = settings.take(chosen)
    means = means[chosen]
    varies = np.ptp(means) > 0
    if not varies:
        return at_scores(basis, scores)

    steps = np.full(len(scores), _FIRST_STEP)
    directions = np.zeros(len(scores))
    correlations = basis.correlations(settings.coded, settings.coded)
    for _ in range(_ITERATIONS):
        # The log prior's gradient is -scores.
        signs = np.sign(likelihood_gradient(basis, settings, means, scores, correlations) - scores)
        overshot = signs * directions < 0
        growth = np.where(directions == 0, 1.0, _STEP_GROWTH)
        steps = np.minimum(steps * np.where(overshot, _STEP_SHRINKAGE, growth), _LONGEST_STEP)
        directions = np.where(overshot, 0, signs)
        scores = np.clip(scores + steps * directions, -_FARTHEST_SCORE, _FARTHEST_SCORE)
    return at_scores(basis, scores)


def at_scores(basis: Basis, scores: Floats) -> tuple[Basis, Draws]:
    """The stretched basis and the single draw that these scores stand for."""
    prior_scores, stretch_scores = np.split(scores, [score_count(basis)])
    stretch = basis.stretch * np.exp(_STRETCH_SD * stretch_scores[basis.factor_of_column])
    return replace(basis, stretch=stretch, saturating=False), from_scores(basis, prior_scores[None])


def likelihood_gradient(
    basis: Basis, settings: Settings, means: Floats, scores: Floats, correlations: Floats
) -> Floats:
    """The gradient of the log marginal likelihood by the scores: ∑ W ∘ ∂K / 2, with W = PyyᵀP / variance - P.

    `correlations` are the kernels' among the settings. Only the joint ones depend on the scores, and are overwritten.
    """
    basis, draw = at_scores(basis, scores)
    joint_inputs = basis.kernel_inputs(settings.coded)[_JOINT]
    correlations[_JOINT], joint_slopes = zip(*map(_matern_and_slope, joint_inputs), strict=True)
    system = CovarianceSystem.of(basis, draw, settings, correlations=correlations)
    precision = system.inverse.precision[0]
    dual = precision @ means  # Py
    inverse_variance = (len(means) - 1) / (means @ dual)
    misfit = np.outer(dual, dual) * inverse_variance - precision  # W

    # How the parameters follow from the scores is cheap enough to find by finite differences.
    count = score_count(basis)
    stepped = from_scores(basis, scores[:count] + _DIFFERENCE_STEP * np.eye(count))
    differences = _parameters(stepped) - _parameters(draw)
    by_prior_score = differences @ _gradient_by_parameter(system, correlations, misfit) / _DIFFERENCE_STEP

    by_column = np.zeros(basis.column_count)
    for inputs, slope, variance in zip(joint_inputs, joint_slopes, draw.kernel_variance[0, _JOINT], strict=True):
        by_column += variance * _gradient_by_log_stretch(inputs, slope * misfit)
    by_factor = np.bincount(basis.factor_of_column, by_column)
    return np.concatenate([by_prior_score, _STRETCH_SD * by_factor])


def _matern_and_slope(inputs: Floats) -> tuple[Floats, Floats]:
    """A kernel's correlations among some rows, and the factor (1 + d) exp(-d) of their derivatives."""
    distance = distances(inputs, inputs)
    slope = distance + 1
    correlation = matern(distance)
    slope *= distance  # which now holds exp(-d)
    return correlation, slope


def _parameters(draws: Draws) -> Floats:
    """The SDs and variances that K is built from, (draws, parameters)."""
    noises = [draws.row_noise, draws.group_noise, draws.block_variance.reshape(len(draws), -1)]
    return np.column_stack([draws.term_sd, draws.common_sd, draws.kernel_variance, *noises])


def _gradient_by_parameter(system: CovarianceSystem, correlations: Floats, misfit: Floats) -> Floats:
    """∑ W ∘ ∂K / 2 for each of `_parameters`, in their order."""
    settings = system.settings
    terms = system.basis.monomials(settings.coded)[0]
    weighted_terms = terms @ misfit
    by_term_sd = system.draws.term_sd[0] * (weighted_terms * terms).sum(axis=1)
    by_common_sd = weighted_terms @ system.loadings[0, -1]
    by_kernel = np.tensordot(correlations, misfit) / 2
    by_row_noise = (misfit.diagonal() / settings.counts).sum() / 2
    by_group_noise = misfit[settings.in_same_group].sum() / 2
    by_noise = [by_row_noise, by_group_noise]
    if system.basis.blocked:
        by_noise.append(np.vdot(settings.block_contrasts @ misfit, settings.block_contrasts) / 2)
    return np.concatenate([by_term_sd, by_common_sd, by_kernel, by_noise])


def _gradient_by_log_stretch(inputs: Floats, pair_weights: Floats) -> Floats:
    """∑ W ∘ ∂K / 2 for the log of each column's stretch, in a joint kernel of variance 1.

    For two rows that differ by Δ in that column, the derivative is -5/3 (1 + d) exp(-d) Δ². `pair_weights` are
    W ∘ (1 + d) exp(-d).
    """
    # ∑ weight Δ² / 2, with the square multiplied out so that no array of all differences is needed.
    squares = pair_weights.sum(axis=1) @ inputs**2
    products = (inputs * (pair_weights @ inputs)).sum(axis=0)
    return -5 / 3 * (squares - products)


def _subset(settings: Settings) -> Ints:
    """Picks whole groups, spread over the table, so that the noise within and between them can be told apart."""
    rng = np.random.default_rng(0)
    _, groups = np.unique(settings.groups, return_inverse=True)
    group_sizes = np.bincount(groups)[groups]
    piece_counts = np.ceil(group_sizes / _PIECE_SIZE).astype(int)
    piece_in_group = rng.integers(piece_counts)
    _, pieces = np.unique(groups * len(groups) + piece_in_group, return_inverse=True)
    turn_of_piece = rng.permutation(len(groups))
    in_turn = np.argsort(turn_of_piece[pieces], kind="stable")
    return np.sort(in_turn[:_MOST_SETTINGS])
