"""The chance that one new row meets every hard limit."""

import numpy as np
from scipy.special import ndtri

from extractml.arrays import Floats
from extractml.experiment.dataset import Dataset
from extractml.models.model import Model
from extractml.optimization.error_correlation import correlated_errors
from extractml.optimization.goals import Goal
from extractml.optimization.landscape import Landscape

_PROBABILITIES = np.concatenate([[0.0005, 0.002], np.linspace(0.005, 0.995, 100), [0.998, 0.9995]])
_DRAWS = 20_000  # of correlated errors, which gives a chance to about 0.005


def chance_of_limits(landscape: Landscape, dataset: Dataset, x: Floats, rng: np.random.Generator) -> Floats:
    """Gives the chance at each point; NaN if there are no limits, or a model has no interval.

    Each response keeps its own predictive distribution, and their errors are joined by a Gaussian copula.
    """
    limited = [goal for goal in landscape.goals.goals if goal.limited]
    if not limited:
        return np.full(len(x), np.nan)
    on_responses = [goal for goal in limited if goal.name in landscape.models]
    if not on_responses:
        return np.ones(len(x))
    # (points, 2, responses): the probability of falling below the lower limit, and below the upper one.
    below = np.stack([_below_limits(goal, landscape.models[goal.name], x) for goal in on_responses], axis=-1)
    if len(on_responses) == 1:
        return below[:, 1, 0] - below[:, 0, 0]

    models = {goal.name: landscape.models[goal.name] for goal in on_responses}
    errors = correlated_errors(models, dataset, _DRAWS, rng)
    chances = [((errors >= lower) & (errors <= upper)).all(axis=1).mean() for lower, upper in ndtri(below)]
    return np.where(np.isnan(below).any(axis=(1, 2)), np.nan, chances)


def _below_limits(goal: Goal, model: Model, x: Floats) -> Floats:
    """Gives F(at_least) and F(at_most) at each point, where F is the predictive distribution."""
    quantiles = model.quantiles(x, _PROBABILITIES)
    margin = 1e-9 * (goal.high - goal.low)  # an exact prediction on the limit meets it
    ends = [goal.at_least - margin, goal.at_most + margin]
    below = [np.interp(ends, at_point, _PROBABILITIES, 0, 1) for at_point in quantiles]
    return np.where(np.isnan(quantiles[:, :1]), np.nan, below)
