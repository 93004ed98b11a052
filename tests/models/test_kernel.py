import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics.pairwise import linear_kernel, polynomial_kernel, rbf_kernel
from sklearn.svm import SVR

from extractml.config.models.kernel import LssvmSpec, SvrSpec
from extractml.models.kernel.leave_one_out import LeaveOneOut
from extractml.sklearn import Regressor

KERNELS = {
    "rbf": lambda a, b, sigma2: rbf_kernel(a, b, gamma=1 / sigma2),
    "polynomial": lambda a, b, sigma2: polynomial_kernel(a, b, degree=2, gamma=1 / sigma2, coef0=1),
    "linear": lambda a, b, sigma2: linear_kernel(a, b),
}


def direct(kernel, x, y, new, gamma, sigma2):
    """Suykens's two-solve form, which shares no step with the product's."""
    ones = np.ones(len(y))
    system = KERNELS[kernel](x, x, sigma2) + np.eye(len(y)) / gamma
    bias = ones @ np.linalg.solve(system, y) / (ones @ np.linalg.solve(system, ones))
    return KERNELS[kernel](new, x, sigma2) @ np.linalg.solve(system, y - bias) + bias


def sample(seed, rows=14):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 1, (rows, 3))
    return x, np.sin(2 * x[:, 0]) + x[:, 1] * x[:, 2] + rng.normal(0, 0.1, rows)


@pytest.mark.parametrize("kernel", KERNELS)
def test_lssvm_equals_a_direct_solve(kernel):
    (x, y) = sample(0)
    (new, _) = sample(1)
    model = Regressor({"family": "lssvm", "kernel": kernel, "gamma": 50, "sigma2": 2, "normalization": "none"})
    np.testing.assert_allclose(model.fit(x, y).predict(new), direct(kernel, x, y, new, 50, 2), atol=1e-9)


@pytest.mark.parametrize(("kernel", "name"), [("rbf", "rbf"), ("polynomial", "poly"), ("linear", "linear")])
def test_svr_equals_scikit_learns(kernel, name):
    (x, y) = sample(0)
    (new, _) = sample(1)
    spec = {"family": "svr", "kernel": kernel, "c": 5, "epsilon": 0.05, "sigma2": 2, "normalization": "none"}
    theirs = SVR(kernel=name, C=5, epsilon=0.05, gamma=0.5, degree=2, coef0=1).fit(x, y)
    np.testing.assert_allclose(Regressor(spec).fit(x, y).predict(new), theirs.predict(new), atol=theirs.tol)


@settings(max_examples=20)
@given(st.sampled_from(list(KERNELS)), st.integers(0, 1000))
def test_closed_form_leave_one_out_equals_refitting(kernel, seed):
    (x, y) = sample(seed)
    rng = np.random.default_rng(seed)
    groups = rng.permutation([0, 0, 0, 1, 1, 2, 2, 3, 4, 5, 6, 7, 8, 8])
    candidates = 10 ** rng.uniform([-1, -0.5], [4, 2], (3, 2))
    scorer = LeaveOneOut(kernel, 2, x, y, groups, groups != 8)
    scorer.capacity = 2  # so that it has to forget, too
    many = scorer.rmse(np.tile(candidates, (3000, 1)))  # enough to be scored width by width
    assert many[:3] == pytest.approx(scorer.rmse(candidates))
    for candidate, score in zip(candidates, many, strict=False):
        outs = [groups == group for group in range(8)]
        errors = np.concatenate([direct(kernel, x[~out], y[~out], x[out], *candidate) - y[out] for out in outs])
        assert score == pytest.approx(np.sqrt(np.mean(errors**2)), rel=1e-6)


@pytest.mark.parametrize("tuner", ["auto", "grid", "foa", "ifoa", "ga"])
def test_every_tuner_comes_close_to_the_best_score_of_a_fine_grid(tuner):
    x, y = sample(3, 30)
    grid = np.stack(np.meshgrid(np.logspace(-2, 6, 80), np.logspace(-1, 2.5, 80)), axis=-1).reshape(-1, 2)
    best = LeaveOneOut("rbf", 2, x, y, np.arange(30), np.ones(30, bool)).rmse(grid).min()
    tables = Regressor({"family": "lssvm", "tuner": tuner, "normalization": "none"}, 0).fit(x, y).tables_
    assert tables["tuning"]["parameter"].tolist() == ["gamma", "sigma2", "inner held-out RMSE"]
    assert tables["tuning"]["value"].iloc[-1] == tables["convergence"]["best"].iloc[-1] < 1.02 * best


def test_a_given_value_stays_and_bounds_hold():
    spec = {"family": "lssvm", "sigma2": 3.21, "tuner": {"method": "ifoa", "bounds": {"gamma": [1, 2]}}}
    gamma, sigma2, _ = Regressor(spec, 0).fit(*sample(0)).tables_["tuning"]["value"]
    assert sigma2 == 3.21 and 1 <= gamma <= 2


def test_too_many_rows_are_refused():
    with pytest.raises(ValueError, match="at most 5,000 rows"):
        Regressor({"family": "lssvm"}).fit(*sample(0, 5001))


def test_an_unsolvable_system_is_a_failure_with_advice():
    spec = {"family": "lssvm", "kernel": "linear", "gamma": 1e6, "normalization": "none"}
    with pytest.raises(ValueError, match="normalization: minmax"):
        Regressor(spec).fit(np.repeat([[1e9], [2e9]], 3, axis=0), np.arange(6.0))


def test_only_a_population_search_that_refits_each_candidate_is_slow():
    assert SvrSpec(family="svr", tuner="ifoa").has_slow_search
    assert not SvrSpec(family="svr", tuner="grid").has_slow_search
    assert not LssvmSpec(family="lssvm", tuner="ifoa").has_slow_search
