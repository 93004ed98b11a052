"""A quadratic trend, a smooth remainder and noise, averaged over a fixed set of their variances."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import stdtrit

from extractml.arrays import Floats
from extractml.config.models.gp import GpSpec
from extractml.models.model import Failure, Model, Task
from extractml.models.problem import Problem
from extractml.tables.data import Data

MAX_ROWS = 3000


def _kernel(first: Floats, second: Floats, remainder: float) -> Floats:
    products = first @ second.T
    squares = (first**2).sum(axis=1)[:, None] + (second**2).sum(axis=1) - 2 * products
    distance = np.sqrt(np.maximum(squares, 0) * 5 / first.shape[1])
    return 10 + products + 0.3 * products**2 + remainder * (1 + distance + distance**2 / 3) * np.exp(-distance)


@dataclass(frozen=True)
class Posterior:
    inputs: Floats
    weights: Floats
    remainder: float
    noise: float
    variance: float

    @property
    def noise_sd(self) -> float:
        return float(np.sqrt(self.noise * self.variance))

    @cached_property
    def _inverse(self) -> Floats:
        return np.linalg.inv(_kernel(self.inputs, self.inputs, self.remainder) + self.noise * np.eye(len(self.inputs)))

    def predict(self, inputs: Floats) -> Floats:
        return _kernel(inputs, self.inputs, self.remainder) @ self.weights

    def quantiles(self, inputs: Floats, probabilities: Floats, runs: int) -> Floats:
        cross, squares = _kernel(inputs, self.inputs, self.remainder), (inputs**2).sum(axis=1)
        left = 10 + squares + 0.3 * squares**2 + self.remainder - (cross @ self._inverse * cross).sum(axis=1)
        spread = np.sqrt(self.variance * (np.maximum(left, 0) + self.noise / runs))
        return (cross @ self.weights)[:, None] + spread[:, None] * stdtrit(len(self.inputs), probabilities)

    def sample(self, inputs: Floats, count: int, rng: np.random.Generator) -> Floats:
        cross = _kernel(inputs, self.inputs, self.remainder)
        left = _kernel(inputs, inputs, self.remainder) - cross @ self._inverse @ cross.T + 1e-7 * np.eye(len(inputs))
        root = np.linalg.cholesky(self.variance * left)
        return cross @ self.weights + rng.standard_normal((count, len(inputs))) @ root.T


def fit(spec: GpSpec, data: Data, tasks: Sequence[Task]) -> list[Model | Failure]:
    return [_fit(data, task) for task in tasks]


def _fit(data: Data, task: Task) -> Model | Failure:
    if task.train.sum() > MAX_ROWS:
        return Failure("too-large", f"gp takes at most {MAX_ROWS} rows: use ann")
    problem = Problem.of(data, task, "minmax")
    candidates = []
    for remainder in (0.01, 0.3, 3.0):
        values, vectors = np.linalg.eigh(_kernel(problem.inputs, problem.inputs, remainder))
        rotated = problem.targets @ vectors
        for noise in np.geomspace(1e-3, 100, 11):
            variance = np.mean(rotated**2 / (values + noise)) + 1e-18
            cost = len(values) * np.log(variance) + np.log(values + noise).sum()
            weights = vectors @ (rotated / (values + noise))
            candidates.append((cost, Posterior(problem.inputs, weights, remainder, float(noise), float(variance))))
    return problem.model(min(candidates, key=lambda candidate: candidate[0])[1])
