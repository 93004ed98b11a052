"""For large tables: the single likeliest set of hyperparameters.

Many settings pin the hyperparameters down more sharply than a fixed set of draws can follow, and make each draw dear.
"""

from dataclasses import replace

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.models.gp.basis import JOINT_LENGTHS, Basis, distances
from extractml.models.gp.covariance import CovarianceSystem
from extractml.models.gp.prior import Draws, from_scores, score_count, starting_scores
from extractml.models.gp.settings import Settings

# The search looks at this many settings at most; the final fit uses all.
_MOST_SETTINGS = 400
_STEPS = 30
_FIRST_STEP, _LONGEST_STEP = 0.3, 1.0
_FARTHEST_SCORE = 6.0
_STRETCH_SD = 0.7
_NUDGE = 1e-6


def likeliest(basis: Basis, settings: Settings, means: Floats) -> tuple[Basis, Draws]:
    """Climbs the log posterior by resilient propagation, which needs only the signs of its slopes."""
    chosen = _subset(settings)
    settings, means = Settings(settings.coded[chosen], settings.counts[chosen], settings.groups[chosen]), means[chosen]
    scores = np.append(starting_scores(basis), np.zeros(basis.factor_count))
    steps, previous = np.full(len(scores), _FIRST_STEP), np.zeros(len(scores))
    for _ in range(_STEPS if np.ptp(means) > 0 else 0):
        signs = np.sign(likelihood_slopes(basis, settings, means, scores) - scores)
        turned = signs * previous < 0
        steps = np.minimum(steps * np.where(turned, 0.5, np.where(previous == 0, 1.0, 1.2)), _LONGEST_STEP)
        previous = np.where(turned, 0, signs)
        scores = np.clip(scores + steps * previous, -_FARTHEST_SCORE, _FARTHEST_SCORE)
    return at_scores(basis, scores)


def at_scores(basis: Basis, scores: Floats) -> tuple[Basis, Draws]:
    """The prior's scores, followed by one per factor for its length scale in the joint kernels."""
    of_prior, of_stretch = np.split(scores, [score_count(basis)])
    stretch = basis.stretch * np.exp(_STRETCH_SD * of_stretch[basis.owners])
    return replace(basis, stretch=stretch, saturating=False), from_scores(basis, of_prior[None])


def likelihood_slopes(basis: Basis, settings: Settings, means: Floats, scores: Floats) -> Floats:
    """Of the log marginal likelihood, by each score: ∑ W ∘ ∂K / 2, with W = PyyᵀP / variance - P."""
    basis, draws = at_scores(basis, scores)
    system = CovarianceSystem.of(basis, draws, settings)
    precision, coded = system.inverse.precision[0], settings.coded
    pulls = precision @ means
    misfit = np.outer(pulls, pulls) * ((len(means) - 1) / (means @ pulls)) - precision

    # K is linear in the variances. How those follow from the scores is cheap enough to find by nudging each.
    terms = basis.monomials(coded)[0]
    pulled = terms @ misfit
    by_parameter = np.concatenate(
        [
            draws.term_sd[0] * (pulled * terms).sum(axis=1),
            pulled @ system.loadings[0, -1],
            [np.vdot(misfit, kernel) / 2 for kernel in basis.kernels(coded, coded)],
            [(misfit.diagonal() / settings.counts).sum() / 2],
            [misfit[settings.groups[:, None] == settings.groups].sum() / 2],
        ]
    )
    count = score_count(basis)
    nudged = from_scores(basis, scores[:count] + _NUDGE * np.eye(count))
    by_score = (_parameters(nudged) - _parameters(draws)) @ by_parameter / _NUDGE

    by_column = np.zeros(coded.shape[1])
    joint = slice(-len(JOINT_LENGTHS), None)
    for space, variance in zip(basis.spaces(coded)[joint], draws.kernel_variance[0, joint], strict=True):
        distance = distances(space, space)
        pull = misfit * (1 + distance) * np.exp(-distance)
        by_column -= 5 / 3 * variance * (pull.sum(axis=1) @ space**2 - (space * (pull @ space)).sum(axis=0))
    return np.concatenate([by_score, _STRETCH_SD * np.bincount(basis.owners, by_column)])


def _parameters(draws: Draws) -> Floats:
    return np.column_stack([draws.term_sd, draws.common_sd, draws.kernel_variance, draws.run_noise, draws.group_noise])


def _subset(settings: Settings) -> Ints:
    """Whole groups, spread over the table, so that the noise within and between them can be told apart."""
    groups = np.unique(settings.groups, return_inverse=True)[1]
    rng = np.random.default_rng(0)
    # Very large groups are cut into pieces, or a few of them would fill the subset.
    pieces = rng.integers(-(-np.bincount(groups)[groups] // 10))
    order = rng.permutation(len(groups))[np.unique(groups * len(groups) + pieces, return_inverse=True)[1]]
    return np.sort(np.argsort(order, kind="stable")[:_MOST_SETTINGS])
