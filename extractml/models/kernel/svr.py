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
from extractml.models.kernel.tuning import TuningRange, sigma2_knob, tune
from extractml.models.model import Failure, Model, Task
from extractml.models.problem import Problem
from extractml.search import Objective
from extractml.stats.folds import deal_folds

_INNER_FOLDS = 5
# A candidate that needs more iterations a row than this has far too large a C, and is scored as it stands.
_TRIAL_ITERATIONS = 200


def fit(spec: SvrSpec, data: Data, tasks: Sequence[Task]) -> list[Model | Failure]:
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        return [too_large(len(data.y)) or _fit_one(spec, Problem.of(data, task, spec.normalization)) for task in tasks]


def _solve(kernel: Floats, targets: Floats, c: float, epsilon: float, iterations: int = 10_000_000) -> SVR:
    return SVR(kernel="precomputed", C=c, epsilon=epsilon, max_iter=iterations).fit(kernel, targets)


def _fit_one(spec: SvrSpec, problem: Problem) -> Model:
    inputs, targets = problem.inputs, problem.targets
    paired = pairs(spec.kernel, inputs, inputs)

    def scorer(rows: Bools) -> Objective:
        folds = deal_folds(problem.training.groups[rows], problem.free[rows], _INNER_FOLDS, problem.rng)
        among, known = paired[rows][:, rows], targets[rows]

        @cache
        def rmse(c: float, epsilon: float, sigma2: float) -> float:
            kernel, errors = gram(spec.kernel, among, sigma2, spec.degree), []
            for out in folds:
                svr = _solve(kernel[~out][:, ~out], known[~out], c, epsilon, _TRIAL_ITERATIONS * len(known))
                predicted = kernel[out][:, ~out][:, svr.support_] @ svr.dual_coef_[0] + svr.intercept_[0]
                errors.append(predicted - known[out])
            return float(np.sqrt(np.mean(np.concatenate(errors) ** 2)))

        return lambda candidates: np.array([rmse(*values) for values in candidates.tolist()])

    size = float(np.ptp(targets)) / 2 or 1.0
    knobs = [
        TuningRange("c", size, size / 10, size * 1000, 4),
        TuningRange("epsilon", size / 10, size / 100, size / 5, 2),
        sigma2_knob(spec, problem, 4),
    ]
    values, tables = tune(spec, knobs, problem, scorer, refinements=1)
    svr = _solve(gram(spec.kernel, paired, values["sigma2"], spec.degree), targets, values["c"], values["epsilon"])
    support, alphas = inputs[svr.support_], svr.dual_coef_[0]
    return problem.model(
        Machine(spec.kernel, values["sigma2"], spec.degree, support, alphas, float(svr.intercept_[0])), tables
    )
