"""Finds the row, if any, that a fit does not believe."""

import numpy as np

from extractml.arrays import Bools, Ints
from extractml.experiment.data import Data
from extractml.models.gp.evidence import Evidence
from extractml.models.gp.settings import number_settings
from extractml.models.model import Model
from extractml.stats.pure_error import PureError

# A row is named from this probability of being an outlier. At 0.5, a fifth of pure-noise responses would name one.
_DISCOUNTED = 0.7
# It must also lie outside this interval of the model that the other rows give.
_INTERVAL_LEVEL = 0.98
# A mistyped replicate lies this many times as far from its fellows as any other replicate from its own mean.
_GAP_RATIO = 20.0
# With fewer settings, the range of the responses is no yardstick.
_FEWEST_SETTINGS = 5


def discounted_row(evidence: Evidence, kept: Bools, setting_of_row: Ints) -> int | None:
    """The position among the training rows of the one that is probably an outlier, if there is one."""
    probabilities = evidence.weights[:, 1:].sum(axis=(0, 2))[kept][setting_of_row]
    if probabilities.max() > _DISCOUNTED:
        return int(probabilities.argmax())
    return None


def is_unexpected(row: Data, others: Model) -> bool:
    """Whether a row lies outside the interval that the model of the `others` gives for it."""
    low, high = others.in_block(int(row.blocks[0])).interval(row.x, _INTERVAL_LEVEL)
    return not low[0] <= row.y[0] <= high[0]


def mistyped_replicate(training: Data) -> int | None:
    """The position of a row that lies farther from its own replicates than all the other rows span, if there is one.

    The evidence sees only each setting's mean, so it cannot discount a single replicate.
    """
    y = training.y
    setting_of_row, first_rows = number_settings(training, training.x)
    if len(first_rows) < _FEWEST_SETTINGS:
        return None
    for position in (int(y.argmax()), int(y.argmin())):
        others = np.arange(len(y)) != position
        fellows = y[others & (setting_of_row == setting_of_row[position])]
        if not len(fellows):
            continue
        gap = np.abs(fellows - y[position]).min()
        if gap <= np.ptp(y[others]):
            continue
        scatter = PureError.of(y[others], setting_of_row[others])
        if scatter.df and gap > _GAP_RATIO * np.abs(scatter.deviations).max():
            return position
    return None
