"""Times the networks against their rivals, side by side on one core.

python benchmarks/networks.py [stack] [step] [configs]
"""

from timing import ROOT, baseline, best_of, command, verdict  # isort: skip

import subprocess
import sys
import tempfile
import warnings
from functools import partial

import numpy as np
import pandas as pd
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import least_squares
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor

from extractml.models.network.architecture import Architecture
from extractml.models.network.starts import nguyen_widrow
from extractml.sklearn import Regressor

NETWORKS = 900
HIDDEN = 7
GOAL = 1e-4
GRAPEVINE_ROWS = 1228
EPOCHS = 100


def scaled(values):
    """Scales each column to [-1, 1]."""
    return 2 * (values - values.min(axis=0)) / np.ptp(values, axis=0) - 1


class PlainNetwork:
    """One tansig layer and a linear output, with its analytic Jacobian, as one would write it for scipy."""

    def __init__(self, x, y, equations=None):
        self.x = np.column_stack([np.ones(len(x)), x])
        self.y = y
        self.split = HIDDEN * self.x.shape[1]
        self.equations = equations or len(y)  # MINPACK wants as many as weights; the further ones are 0 = 0

    def hidden(self, weights):
        return np.tanh(self.x @ weights[: self.split].reshape(HIDDEN, -1).T)

    def residuals(self, weights):
        errors = np.zeros(self.equations)
        errors[: len(self.y)] = self.hidden(weights) @ weights[-HIDDEN:] + weights[self.split] - self.y
        return errors

    def jacobian(self, weights):
        hidden = self.hidden(weights)
        rows = len(self.y)
        slopes = (1 - hidden * hidden) * weights[-HIDDEN:]
        matrix = np.zeros((self.equations, len(weights)))
        np.multiply(slopes[:, :, None], self.x[:, None], out=matrix[:rows, : self.split].reshape(rows, HIDDEN, -1))
        matrix[:rows, self.split] = 1
        matrix[:rows, -HIDDEN:] = hidden
        return matrix


class Reached(Exception):
    """Ends a rival's training at the goal, for which neither has a setting."""


def reached_by_scipy(method, x, y, starts):
    """Counts the starts from which scipy's `least_squares` reaches the goal."""
    network = PlainNetwork(x, y, starts.shape[1] if method == "lm" else None)

    def residuals(weights):
        errors = network.residuals(weights)
        if errors @ errors <= GOAL * len(y):
            raise Reached
        return errors

    reached = 0
    for start in starts:
        try:
            least_squares(residuals, start, network.jacobian, method=method, x_scale=1.0, max_nfev=1000)
        except Reached:
            reached += 1
    return reached


class StoppingMLP(MLPRegressor):
    """scikit-learn's network, made to stop at the goal."""

    def _loss_grad_lbfgs(self, *arguments):
        loss, gradient = super()._loss_grad_lbfgs(*arguments)
        if 2 * loss <= GOAL:
            raise Reached
        return loss, gradient


def reached_by_sklearn(x, y):
    """Counts the seeds with which scikit-learn reaches the goal."""
    reached = 0
    for seed in range(NETWORKS):
        mlp = StoppingMLP(hidden_layer_sizes=HIDDEN, activation="tanh", solver="lbfgs", alpha=0, tol=0, max_iter=5000)
        try:
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                mlp.set_params(random_state=seed).fit(x, y)
        except Reached:
            reached += 1
    return reached


def lm_regressor(**keys):
    return Regressor({"family": "ann", "training": "lm", "hidden": [HIDDEN], "early_stopping": 0, **keys}, 0)


def stack():
    """Times 900 networks of 4-7-1 on 27 rows, each to the same training error."""
    rng = np.random.default_rng(0)
    x = scaled(rng.random((27, 4)))
    y = scaled(x[:, 0] - x[:, 1] ** 2 + x[:, 2] * x[:, 3] + np.sin(2 * x[:, 2]) + rng.normal(0, 0.1, len(x)))
    architecture = Architecture((4, HIDDEN, 1), ("tansig", "purelin"), "feedforward")
    starts = nguyen_widrow(architecture, x, NETWORKS, rng)

    def reached_by_us(**keys):
        regressor = lm_regressor(restarts=NETWORKS, goal=GOAL, **keys).fit(x, y)
        return (regressor.model_.tables["training"]["mse"] <= GOAL).sum()

    def timed(name, work, repeats):
        counts = []
        seconds = best_of(lambda: counts.append(work()), repeats)
        print(f"  {name}: {seconds:.3f} s; {counts[0]} of {NETWORKS} reach an MSE of {GOAL}", flush=True)
        if counts[0] < 0.99 * NETWORKS:
            raise SystemExit(f"Too few networks of {name} reach the goal for a fair comparison.")
        return seconds

    gentle = {"mu": 0.01, "mu_dec": 0.5, "mu_inc": 4}
    ours = {
        "MATLAB's damping": timed("extractml", reached_by_us, 9),
        "gentler damping": timed(f"extractml with {gentle}", partial(reached_by_us, **gentle), 9),
    }
    trf, dogbox, padded = (
        timed(f"least_squares, {method}", partial(reached_by_scipy, method, x, y, starts), 3)
        for method in ("trf", "dogbox", "lm")
    )
    rivals = {
        "least_squares (trf or dogbox)": (min(trf, dogbox), 30),
        "least_squares (lm, which needs the rows padded with zeros)": (padded, 20),
        "MLPRegressor": (timed("MLPRegressor", partial(reached_by_sklearn, x, y), 1), 40),
    }
    for setting, seconds in ours.items():
        for rival, (theirs, target) in rivals.items():
            verdict(f"900 networks, {setting}, against {rival}", theirs / seconds, "times as fast", at_least=target)


def grapevine_rows():
    """Draws as many rows as the grapevine paper trains on: their factors, and one scaled response."""
    table = pd.read_csv(ROOT / "data" / "grapevine-simulated.csv").sample(GRAPEVINE_ROWS, random_state=0)
    return table[["cultivar", "organ", "harvest", "trc", "tfc", "taa"]], scaled(table["gal"].to_numpy())


def dense_seconds():
    """Times a dense step, and an epoch, which forms JᵀJ once and solves by Cholesky until the error falls."""
    factors, y = grapevine_rows()
    x = np.hstack([pd.get_dummies(factors.iloc[:, :3]), scaled(factors.iloc[:, 3:].to_numpy(float))])
    architecture = Architecture((x.shape[1], HIDDEN, 1), ("tansig", "purelin"), "feedforward")
    network = PlainNetwork(x, y)
    (start,) = nguyen_widrow(architecture, x, 1, np.random.default_rng(0))

    def epochs(retry):
        weights = start
        errors = network.residuals(start)
        damping = 1e-3
        for _ in range(EPOCHS):
            jacobian = network.jacobian(weights)
            normal = jacobian.T @ jacobian
            gradient = jacobian.T @ errors
            while damping < 1e10:
                damped = normal.copy()
                damped.flat[:: len(damped) + 1] += damping
                factor = cho_factor(damped.T, overwrite_a=True, check_finite=False)
                trial = weights - cho_solve(factor, gradient, check_finite=False)
                trial_errors = network.residuals(trial)
                if trial_errors @ trial_errors < errors @ errors:
                    weights, errors, damping = trial, trial_errors, damping / 10
                    break
                damping *= 10
                if not retry:
                    break

    return tuple(best_of(partial(epochs, retry), 3) / EPOCHS for retry in (False, True))


def step():
    """Times a step (a Jacobian and one solve) and an epoch (which adds the solves of refused steps)."""
    factors, y = grapevine_rows()

    def epoch_seconds(**keys):
        short = lm_regressor(epochs=1, **keys)
        long = lm_regressor(epochs=1 + 3 * EPOCHS, **keys)
        seconds = best_of(partial(long.fit, factors, y)) - best_of(partial(short.fit, factors, y))
        return seconds / (long.tables_["training"]["epochs"][0] - 1)

    # Under a high and steady damping no step is refused, so an epoch is one step.
    our_step = epoch_seconds(mu=100, mu_dec=1)
    our_epoch = epoch_seconds()
    dense_step, dense_epoch = dense_seconds()
    print(f"  a step: {1000 * our_step:.2f} ms, and {1000 * dense_step:.2f} ms with dense normal equations")
    print(f"  an epoch: {1000 * our_epoch:.2f} ms, and {1000 * dense_epoch:.2f} ms with dense normal equations")
    verdict("LM step, 79-7-1 on 1,228 rows", dense_step / our_step, "times as fast", at_least=10)


_MEASURED = """
import resource, subprocess, sys
subprocess.run([sys.executable, *sys.argv[1:]], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


def peak_megabytes(*arguments):
    """Measures the peak memory of an extractml command."""
    with tempfile.TemporaryDirectory() as folder:
        line = [sys.executable, "-c", _MEASURED, "-m", "extractml", *map(str, arguments)]
        return int(subprocess.run(line, cwd=folder, capture_output=True, check=True).stdout) / 1e6


def configs():
    """Times whole fits of the papers' configs."""

    def fit(name):
        return "fit", ROOT / "configs" / f"{name}.yaml", "--jobs", 1

    seconds = command(*fit("grapevine-ann-ga"), repeats=2)
    allowed = 12 * 800 * dense_seconds()[0]
    verdict("grapevine-ann-ga, against 12 × 800 dense steps", seconds, "s", at_most=round(allowed, 1))
    verdict("grapevine-ann-ga, peak memory", peak_megabytes(*fit("grapevine-ann-ga")), "MB", at_most=1000)
    unit = baseline()
    for name in ("licorice-ga-bpnn", "strawberry-cascade-ann"):
        verdict(f"{name}, on one core", command(*fit(name), repeats=2) / unit, "baselines", at_most=15)
        on_all_cores = command("fit", ROOT / "configs" / f"{name}.yaml", repeats=2)
        verdict(f"{name}, on all cores", on_all_cores / unit, "baselines", at_most=15)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (stack, step, configs)}
    for name in sys.argv[1:] or parts:
        parts[name]()
