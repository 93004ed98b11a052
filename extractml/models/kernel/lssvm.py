"""The least-squares support vector machine of Suykens and Vandewalle."""

from collections.abc import Sequence

import numpy as np

from extractml.arrays import Bools
from extractml.config.models.kernel import LssvmSpec
from extractml.experiment.data import Data
from extractml.models.kernel.leave_one_out import LeaveOneOut
from extractml.models.kernel.machine import Machine, gram, pairs, too_large
from extractml.models.kernel.tuning import TuningRange, sigma2_knob, tune
from extractml.models.model import Failure, Model, Task
from extractml.models.problem import Problem
from extractml.search import Objective


def fit(spec: LssvmSpec, data: Data, tasks: Sequence[Task]) -> list[Model | Failure]:
    return [too_large(len(data.y)) or _fit_one(spec, Problem.of(data, task, spec.normalization)) for task in tasks]


def _fit_one(spec: LssvmSpec, problem: Problem) -> Model:
    inputs, targets = problem.inputs, problem.targets

    def scorer(rows: Bools) -> Objective:
        sample = inputs[rows], targets[rows], problem.training.groups[rows], problem.free[rows]
        return LeaveOneOut(spec.kernel, spec.degree, *sample).rmse

    knobs = [TuningRange("gamma", 10, 1e-2, 1e6, 25), sigma2_knob(spec, problem, 9)]
    values, tables = tune(spec, knobs, problem, scorer, refinements=3)
    # [[0, 1ᵀ], [1, K + I/γ]]·[b, α] = [0, y]
    system = np.ones((len(targets) + 1, len(targets) + 1))
    system[0, 0] = 0
    system[1:, 1:] = gram(spec.kernel, pairs(spec.kernel, inputs, inputs), values["sigma2"], spec.degree)
    system[1:, 1:] += np.eye(len(targets)) / values["gamma"]
    solution = np.linalg.solve(system, np.append(0, targets))
    machine = Machine(spec.kernel, values["sigma2"], spec.degree, inputs, solution[1:], float(solution[0]))
    return problem.model(machine, tables)
