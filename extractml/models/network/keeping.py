"""Chooses which trained networks make the predictions."""

import numpy as np

from extractml.arrays import Bools, Ints
from extractml.models.network.stack import Trained

# A network that leaves more than this share of the variance on its own rows may not have learned them yet.
_UNEXPLAINED = 0.08
# It had more to learn if later epochs reached this share of its error.
_LATER_GAIN = 0.5


def cut_short(trained: Trained, variance: float) -> Bools:
    """Marks the networks for which early stopping kept an epoch from before they had learned their rows.

    On a handful of validation rows, nearly untrained weights are often the best by luck.
    """
    kept_error, validation_error = trained.errors.T
    last_error = np.array([curve[-1, 0] for curve in trained.curves])
    stops_early = ~np.isnan(validation_error)
    return stops_early & (kept_error > _UNEXPLAINED * variance) & (last_error < _LATER_GAIN * kept_error)


def best_networks(trained: Trained, variance: float, count: int) -> Ints:
    """Picks up to `count` networks, by their validation error where they have one, among those that learned."""
    training_error, validation_error = trained.errors.T
    error = np.where(np.isnan(validation_error), training_error, validation_error)
    candidates = np.flatnonzero(~cut_short(trained, variance))
    if not len(candidates):
        # The validation error alone would favour the luckiest, so both errors count.
        candidates = np.arange(len(error))
        error = training_error + validation_error
    ranked = candidates[np.argsort(error[candidates], kind="stable")]
    return np.sort(ranked[:count])
