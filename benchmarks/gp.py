"""Leave-one-out of gp against the same loop over scikit-learn's GaussianProcessRegressor, on one core.

Usage: python benchmarks/gp.py

Both fit the 29-run pomelo study once per setting left out (the centre stays in) and once on all runs, and predict the
rows left out. gp goes through the batch interface that `fit` uses, and, for comparison, through `Regressor`.
"""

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

table = pd.read_csv(ROOT / "data" / "pomelo-peel.csv").to_numpy(float)
data = Data.of(table[:, :-1], table[:, -1])
coded = 2 * (data.x - data.x.min(axis=0)) / np.ptp(data.x, axis=0) - 1
everything = np.ones(len(table), bool)
trains = [data.groups != group for group in np.unique(data.groups[~centre_rows(data)])]


def as_a_batch() -> np.ndarray:
    with one_thread():
        *models, _ = fit_models(GpSpec(family="gp"), data, [Task(train, 0) for train in [*trains, everything]])
    return np.concatenate(
        [model.predict(data.x[~train]) - data.y[~train] for model, train in zip(models, trains, strict=True)]
    )


def as_a_loop(estimator: object) -> np.ndarray:
    errors = [estimator.fit(coded[train], data.y[train]).predict(coded[~train]) - data.y[~train] for train in trains]
    estimator.fit(coded, data.y)
    return np.concatenate(errors)


def main() -> None:
    warnings.simplefilter("ignore", ConvergenceWarning)
    kernel = ConstantKernel() * Matern(np.ones(coded.shape[1]), nu=2.5) + WhiteKernel()
    ways = {
        "gp": as_a_batch,
        "gp, one Regressor fit at a time": lambda: as_a_loop(Regressor({"family": "gp"})),
        "scikit-learn": lambda: as_a_loop(GaussianProcessRegressor(kernel, normalize_y=True)),
    }
    rounds = [{name: best_of(way, 1) for name, way in ways.items()} for _ in range(15)]  # in turn, to share any noise
    seconds = {name: min(times[name] for times in rounds) for name in ways}
    for name, way in ways.items():
        print(f"{name}: {seconds[name]:.3f} s, held-out RMSE {np.sqrt(np.mean(way() ** 2)):.3f}")
    verdict("Leave-one-out against scikit-learn", seconds["scikit-learn"] / seconds["gp"], "x faster", at_least=5)

    model = Regressor({"family": "gp"}).fit(coded, data.y)
    new = np.random.default_rng(0).uniform(-1, 1, (200_000, coded.shape[1]))
    per_row = best_of(lambda: (model.predict(new), model.predict_interval(new)), 3) / len(new)
    verdict("A prediction with its interval", 1e6 * per_row, "µs a row", at_most=10)


if __name__ == "__main__":
    main()
