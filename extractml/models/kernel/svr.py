"""Support vector regression, solved by scikit-learn."""

import warnings
from collections.abc import Sequence
from functools import cache

import numpy as np
import sklearn
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVR

from extractml.arrays import Bools, Floats
from extractml.config.models.kernel import SvrSpec
from extractml.experiment.data import Data
from extractml.models.kernel.machine import Machine, gram, pairs, too_large
from extractml.models.kernel.tuning import TuningRange, sigma2_range, tune
from extractml.models.model import Failure, Model, Task
from extractml.models.problem import Problem
from extractml.search import Objective
from extractml.stats.folds import deal_folds

_INNER_FOLDS = 5
# A candidate that needs more iterations a row than this has far too large a C, and is scored as it stands.
_TUNING_ITERATIONS_PER_ROW = 200
# The final fit gets as many as it can reasonably need.
_FINAL_ITERATIONS = 10_000_000


def fit(spec: SvrSpec, data: Data, tasks: Sequence[Task]) -> list[Model | Failure]:
    """Tunes and fits a machine to each task's rows, and returns a model or a failure for each."""
    refusal = too_large(len(data.y))
    if refusal:
        return [refusal for _ in tasks]
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        return [_fit_one(spec, Problem.of(data, task, spec.normalization)) for task in tasks]


def _fit_one(spec: SvrSpec, problem: Problem) -> Model:
    """Tunes C, ε and σ² on inner folds, and then fits all training rows."""
    paired = pairs(spec.kernel, problem.inputs, problem.inputs)

    def objective_on(rows: Bools) -> Objective:
        folds = deal_folds(problem.training.groups[rows], problem.free[rows], _INNER_FOLDS, problem.rng)
        return _cross_validation(spec, paired[rows][:, rows], problem.targets[rows], folds)

    values, tables = tune(spec, _tuning_ranges(spec, problem), problem, objective_on, refinements=1)
    kernel = gram(spec.kernel, paired, values["sigma2"], spec.degree)
    svr = _solve(kernel, problem.targets, values["c"], values["epsilon"], _FINAL_ITERATIONS)
    machine = Machine(
        kernel=spec.kernel,
        sigma2=values["sigma2"],
        degree=spec.degree,
        support=problem.inputs[svr.support_],
        alphas=svr.dual_coef_[0],
        bias=float(svr.intercept_[0]),
    )
    return problem.model(machine, tables)


def _tuning_ranges(spec: SvrSpec, problem: Problem) -> list[TuningRange]:
    """Gives the ranges of C, ε and σ². The first two are in the targets' units, so they follow the targets' range."""
    half_range = float(np.ptp(problem.targets)) / 2 or 1.0
    return [
        TuningRange("c", default=half_range, low=half_range / 10, high=half_range * 1000, points=4),
        TuningRange("epsilon", default=half_range / 10, low=half_range / 100, high=half_range / 5, points=2),
        sigma2_range(spec, problem, points=4),
    ]


def _cross_validation(spec: SvrSpec, paired: Floats, targets: Floats, folds: Bools) -> Objective:
    """Makes the objective that gives the held-out RMSE for rows of (C, ε, σ²)."""
    iterations = _TUNING_ITERATIONS_PER_ROW * len(targets)

    @cache
    def rmse(c: float, epsilon: float, sigma2: float) -> float:
        kernel = gram(spec.kernel, paired, sigma2, spec.degree)
        errors = []
        for held_out in folds:
            fitted = ~held_out
            svr = _solve(kernel[fitted][:, fitted], targets[fitted], c, epsilon, iterations)
            to_support = kernel[held_out][:, fitted][:, svr.support_]
            predicted = to_support @ svr.dual_coef_[0] + svr.intercept_[0]
            errors.append(predicted - targets[held_out])
        return float(np.sqrt(np.mean(np.concatenate(errors) ** 2)))

    def objective(candidates: Floats) -> Floats:
        return np.array([rmse(*values) for values in candidates.tolist()])

    return objective


def _solve(kernel: Floats, targets: Floats, c: float, epsilon: float, iterations: int) -> SVR:
    return SVR(kernel="precomputed", C=c, epsilon=epsilon, max_iter=iterations).fit(kernel, targets)
