"""What is held out to test a model: whole settings or, where no setting is left untried, single replicates."""

import math
from dataclasses import replace

import numpy as np

from extractml.arrays import Bools
from extractml.experiment.data import Data, settings_of
from extractml.experiment.design_structure import centre_rows

# A few lost replicates do not change what a study asks.
_LEAST_REPLICATED_SHARE = 0.5


def grouped_for_validation(data: Data) -> Data:
    """The same rows, each in a group of its own if the only thing left to predict is another replicate."""
    if _asks_only_about_replicates(data):
        return replace(data, groups=np.arange(len(data.y)))
    return data


def never_held_out(data: Data) -> Bools:
    """Marks the rows that always train: a design's centre or, where replicates are held out, a row that has none."""
    if _asks_only_about_replicates(data):
        settings = settings_of(data.x)
        return np.bincount(settings)[settings] == 1
    return centre_rows(data)


def _asks_only_about_replicates(data: Data) -> bool:
    """Whether all factors are categorical, and every combination of their levels was run, in independent replicates."""
    if data.declared_groups or data.whole_plots is not None:
        return False
    if not all(factor.categorical for factor in data.factors):
        return False
    counts = np.bincount(settings_of(data.x))
    combinations = math.prod(len(np.unique(levels)) for levels in data.x.T)
    return len(counts) == combinations and bool((counts > 1).mean() > _LEAST_REPLICATED_SHARE)
