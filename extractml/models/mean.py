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
    value: float

    def predict(self, inputs: Floats) -> Floats:
        return np.full(len(inputs), self.value)


def fit(spec: MeanSpec, data: Data, tasks: Sequence[Task]) -> list[Model]:
    return [_fit_one(data.take(task.train), data.blocks.max() + 1) for task in tasks]


def _fit_one(training: Data, blocks: int) -> Model:
    means = np.full(blocks, np.nan)
    means[training.blocks] = training.block_means
    average = float(np.nanmean(means))
    return Model(Scaling.learn(training, "none"), Constant(average), np.nan_to_num(means - average))
