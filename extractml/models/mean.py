"""The baseline: every setting gives the mean of the training rows, or of those in its block."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from extractml.arrays import Floats
from extractml.config.models.base import MeanSpec
from extractml.experiment.data import Data
from extractml.models.model import Model, Task
from extractml.models.scaling import Scaling


@dataclass(frozen=True)
class Constant:
    """Predicts one value everywhere."""

    value: float

    def predict(self, inputs: Floats) -> Floats:
        return np.full(len(inputs), self.value)


def fit(spec: MeanSpec, data: Data, tasks: Sequence[Task]) -> list[Model]:
    """Fits the mean of each task's training rows."""
    block_count = data.blocks.max() + 1
    return [_fit_one(data.take(task.train), block_count) for task in tasks]


def _fit_one(training: Data, block_count: int) -> Model:
    """Averages the blocks' means. A block without training rows counts as the average one."""
    block_means = np.full(block_count, np.nan)
    block_means[training.blocks] = training.block_means
    average = float(np.nanmean(block_means))
    block_effects = np.nan_to_num(block_means - average)
    return Model(Scaling.learn(training, "none"), Constant(average), block_effects)
