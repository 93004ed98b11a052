"""The least-squares support vector machine of Suykens and Vandewalle."""

from collections.abc import Sequence

import numpy as np

from extractml.arrays import Bools, Floats
from extractml.config.models.kernel import LssvmSpec
from extractml.experiment.data import Data
from extractml.models.kernel.leave_one_out import LeaveOneOut
from extractml.models.kernel.machine import Machine, gram, pairs, too_large
from extractml.models.kernel.tuning import TuningRange, sigma2_range, tune
from extractml.models.model import Failure, Model, Task
from extractml.models.problem import Problem
from extractml.search import Objective

# One eigendecomposition serves every γ, so its grid can be wide and fine.
_GAMMA_RANGE = TuningRange("gamma", default=10, low=1e-2, high=1e6, points=25)
# The kernel matrix is filled in bands, so that its working copies stay small.
_ROWS_AT_ONCE = 500


def fit(spec: LssvmSpec, data: Data, tasks: Sequence[Task]) -> list[Model | Failure]:
    """Tunes and fits a machine to each task's rows, and returns a model or a failure for each."""
    refusal = too_large(len(data.y))
    if refusal:
        return [refusal for _ in tasks]
    return [_fit_one(spec, Problem.of(data, task, spec.normalization)) for task in tasks]


def _fit_one(spec: LssvmSpec, problem: Problem) -> Model:
    """Tunes γ and σ² by leave-one-out error, and then fits all training rows."""

    def objective_on(rows: Bools) -> Objective:
        groups = problem.training.groups[rows]
        free = problem.free[rows]
        return LeaveOneOut(spec.kernel, spec.degree, problem.inputs[rows], problem.targets[rows], groups, free).rmse

    ranges = [_GAMMA_RANGE, sigma2_range(spec, problem, points=9)]
    values, tables = tune(spec, ranges, problem, objective_on, refinements=3)
    machine = _solve(spec, problem.inputs, problem.targets, values["gamma"], values["sigma2"])
    return problem.model(machine, tables)


def _solve(spec: LssvmSpec, inputs: Floats, targets: Floats, gamma: float, sigma2: float) -> Machine:
    """Solves for the bias b and the weights α.

    [0  1ᵀ     ] [b]   [0]
    [1  K + I/γ] [α] = [y]
    """
    rows = len(targets)
    system = np.ones((rows + 1, rows + 1))
    system[0, 0] = 0
    kernel = system[1:, 1:]
    for start in range(0, rows, _ROWS_AT_ONCE):
        band = slice(start, start + _ROWS_AT_ONCE)
        kernel[band] = gram(spec.kernel, pairs(spec.kernel, inputs[band], inputs), sigma2, spec.degree)
    kernel[np.diag_indices(rows)] += 1 / gamma
    solution = np.linalg.solve(system, np.append(0, targets))
    return Machine(spec.kernel, sigma2, spec.degree, support=inputs, alphas=solution[1:], bias=float(solution[0]))
