"""IFOA-LS-SVM against scikit-learn and against a plain closed-form loop, on one core.

Usage: python benchmarks/kernels.py [--all]

The table is simulated: 40 rows of 6 factors. scikit-learn scores every twentieth candidate and its time is scaled up,
unless --all is given, which takes minutes.
"""

import sys
from unittest.mock import patch

from timing import best_of, verdict  # isort: split

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import cross_val_score

from extractml.models.kernel.leave_one_out import LeaveOneOut
from extractml.sklearn import Regressor

rng = np.random.default_rng(0)
x = rng.uniform(-1, 1, (40, 6))
y = np.tanh(2 * x[:, 0]) - x[:, 1] ** 2 + 0.5 * x[:, 2] * x[:, 3] + 0.3 * x[:, 4] + rng.normal(0, 0.05, 40)
SPEC = {"family": "lssvm", "normalization": "none"}
IFOA = {"method": "ifoa", "population": 40, "generations": 200, "a": 5}


def fit(tuner: object) -> Regressor:
    return Regressor(SPEC | {"tuner": tuner}, random_state=0).fit(x, y)


def closed_form_loop(candidates: np.ndarray) -> float:
    """Finds the lowest leave-one-out RMSE, with one matrix inverse for each candidate."""
    distances = cdist(x, x, "sqeuclidean")
    system = np.ones((41, 41))
    targets = np.append(0, y)
    system[0, 0] = 0
    identity = np.eye(40)
    scores = []
    for gamma, sigma2 in candidates:
        system[1:, 1:] = np.exp(-distances / sigma2) + identity / gamma
        inverse = np.linalg.inv(system)
        scores.append(np.mean(((inverse @ targets)[1:] / inverse.diagonal()[1:]) ** 2))
    return min(scores) ** 0.5


def scikit_learn_loop(candidates: np.ndarray) -> None:
    """Scores each candidate by scikit-learn's 10-fold cross-validation."""
    for gamma, sigma2 in candidates:
        cross_val_score(
            KernelRidge(alpha=1 / gamma, kernel="rbf", gamma=1 / sigma2), x, y, cv=10, scoring="neg_mean_squared_error"
        )


with patch.object(LeaveOneOut, "rmse", autospec=True, side_effect=LeaveOneOut.rmse) as scored:
    best = fit(IFOA).tables_["tuning"]["value"].iloc[-1]
flies = np.vstack([call.args[1] for call in scored.call_args_list])
assert len(flies) == 8000 and np.isclose(best, closed_form_loop(flies))
every = 1 if "--all" in sys.argv else 20
ours = best_of(lambda: fit(IFOA))
loop = best_of(lambda: closed_form_loop(flies))
theirs = every * best_of(lambda: scikit_learn_loop(flies[::every]), 1)
print(f"8,000 candidates: {ours:.3f} s; closed-form loop {loop:.3f} s; scikit-learn {theirs:.0f} s")
verdict("IFOA-LS-SVM against cross_val_score(KernelRidge)", theirs / ours, "x", at_least=500)
verdict("IFOA-LS-SVM against the closed-form loop", loop / ours, "x", at_least=2)
for tuner in ("auto", "grid", "ga", "foa", IFOA):
    score = fit(tuner).tables_["tuning"]["value"].iloc[-1]
    seconds = best_of(lambda tuner=tuner: fit(tuner))
    print(f"{'ifoa' if tuner is IFOA else tuner}: leave-one-out RMSE {score:.5f} in {1000 * seconds:.1f} ms")
