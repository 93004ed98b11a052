"""Leave-one-out of gp against the same loop over scikit-learn's GaussianProcessRegressor, on one core.

Usage: python benchmarks/gp.py

Both fit the 29-row pomelo study once per setting left out (the centre stays in) and once on all rows, and predict the
rows left out. gp goes through the batch interface that `fit` uses, and, for comparison, through `Regressor`.
"""

import time
import warnings

from timing import ROOT, best_of, verdict  # isort: split

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

from extractml.config.models.gp import GpSpec
from extractml.experiment.data import Data
from extractml.experiment.design_structure import centre_rows
from extractml.models.fitting import fit_models
from extractml.models.model import Task
from extractml.sklearn import Regressor
from extractml.threads import one_thread

ROUNDS = 15
PREDICTED_ROWS = 200_000

table = pd.read_csv(ROOT / "data" / "pomelo-peel.csv").to_numpy(float)
data = Data.of(table[:, :-1], table[:, -1])
coded = 2 * (data.x - data.x.min(axis=0)) / np.ptp(data.x, axis=0) - 1
all_rows = np.ones(len(table), bool)
training_sets = [data.groups != group for group in np.unique(data.groups[~centre_rows(data)])]


def as_a_batch() -> np.ndarray:
    """The held-out errors of gp, with all fits in one call."""
    tasks = [Task(train, seed=0) for train in [*training_sets, all_rows]]
    with one_thread():
        models = fit_models(GpSpec(family="gp"), data, tasks)
    errors = []
    for model, train in zip(models[:-1], training_sets, strict=True):
        errors.append(model.predict(data.x[~train]) - data.y[~train])
    return np.concatenate(errors)


def as_a_loop(estimator: object) -> np.ndarray:
    """The held-out errors of a scikit-learn estimator, with one fit at a time."""
    errors = []
    for train in training_sets:
        estimator.fit(coded[train], data.y[train])
        errors.append(estimator.predict(coded[~train]) - data.y[~train])
    estimator.fit(coded, data.y)
    return np.concatenate(errors)


def time_leave_one_out() -> None:
    warnings.simplefilter("ignore", ConvergenceWarning)
    kernel = ConstantKernel() * Matern(np.ones(coded.shape[1]), nu=2.5) + WhiteKernel()
    ways = {
        "gp": as_a_batch,
        "gp, one Regressor fit at a time": lambda: as_a_loop(Regressor({"family": "gp"})),
        "scikit-learn": lambda: as_a_loop(GaussianProcessRegressor(kernel, normalize_y=True)),
    }
    # The ways take turns, so that a busy spell slows all alike.
    seconds = dict.fromkeys(ways, np.inf)
    for _ in range(ROUNDS):
        for name, way in ways.items():
            start = time.process_time()
            way()
            seconds[name] = min(seconds[name], time.process_time() - start)
    for name, way in ways.items():
        rmse = np.sqrt(np.mean(way() ** 2))
        print(f"{name}: {seconds[name]:.3f} s of processor time, held-out RMSE {rmse:.3f}")
    verdict("Leave-one-out against scikit-learn", seconds["scikit-learn"] / seconds["gp"], "x faster", at_least=5)
    one_fit = seconds["scikit-learn"] / seconds["gp, one Regressor fit at a time"]
    verdict("One Regressor fit against scikit-learn", one_fit, "x faster", at_least=3)


def time_prediction() -> None:
    model = Regressor({"family": "gp"}).fit(coded, data.y)
    new = np.random.default_rng(0).uniform(-1, 1, (PREDICTED_ROWS, coded.shape[1]))
    seconds = best_of(lambda: (model.predict(new), model.predict_interval(new)), 3)
    verdict("A prediction with its interval", 1e6 * seconds / PREDICTED_ROWS, "µs a row", at_most=10)


if __name__ == "__main__":
    time_leave_one_out()
    time_prediction()
