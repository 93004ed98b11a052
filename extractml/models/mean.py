"""The baseline: every setting gives the mean of the training rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from extractml.arrays import Floats
from extractml.config.models.base import MeanSpec
from extractml.models.model import Model, Task
from extractml.models.problem import Problem
from extractml.tables.data import Data


@dataclass(frozen=True)
class Constant:
    value: float

    def predict(self, inputs: Floats) -> Floats:
        return np.full(len(inputs), self.value)


def fit(spec: MeanSpec, data: Data, tasks: Sequence[Task]) -> list[Model]:
    problems = (Problem.of(data, task, "none") for task in tasks)
    return [problem.model(Constant(float(problem.targets.mean()))) for problem in problems]
