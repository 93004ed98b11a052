from itertools import combinations_with_replacement, product

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist, pdist

from extractml import InputError
from extractml.config.design import DesignSpec
from extractml.designs.region import FeasibleRegion
from extractml.designs.space import DesignSpace
from extractml.experiment.data import Factor

GRID = np.array(list(product([-1.0, 0, 1], repeat=2)))


def model(x):
    a, b = np.moveaxis(x, -1, 0)
    return np.stack([a**0, a, b, a * b, a**2, b**2], axis=-1)


def information(x):
    return np.swapaxes(model(x), -1, -2) @ model(x)


@pytest.mark.parametrize("runs", [6, 8])
def test_optimal_designs_match_an_exhaustive_search(matrix, runs):
    every = information(GRID[list(combinations_with_replacement(range(9), runs))])
    every = every[np.linalg.det(every) > 0.5]
    found = information(matrix(2, type="d-optimal", runs=runs))
    assert np.linalg.det(found) == pytest.approx(np.linalg.det(every).max())
    fine = np.array(list(product(np.linspace(-0.99, 0.99, 100), repeat=2)))
    moments = information(fine) / len(fine)
    found = information(matrix(2, type="i-optimal", runs=runs))
    best = np.trace(np.linalg.solve(every, moments), axis1=1, axis2=2).min()
    assert np.trace(np.linalg.solve(found, moments)) == pytest.approx(best, rel=0.01)


def test_a_linear_d_optimal_design_is_orthogonal(matrix):
    x = matrix(5, type="d-optimal", order="linear", runs=8)
    np.testing.assert_array_equal(x.T @ x, 8 * np.eye(5))


@pytest.mark.parametrize("kind", ["d-optimal", "i-optimal"])
def test_factors_of_unlike_size_both_get_a_middle_level(matrix, kind):
    x = matrix({"a": {"low": 0.001, "high": 0.002}, "b": {"low": 100, "high": 500}}, type=kind)
    assert [sorted(set(column)) for column in x.T] == [[0.001, 0.0015, 0.002], [100, 300, 500]]


@pytest.mark.parametrize("kind", ["d-optimal", "i-optimal", "space-filling"])
def test_constraints_steps_and_categories_hold(plan, kind):
    factors = {
        "heat": {"low": 40, "high": 90, "step": 5},
        "time": {"low": 10, "high": 60},
        "solvent": {"type": "categorical", "levels": ["water", "ethanol", "acetone"]},
    }
    result = plan(factors, type=kind, runs=20, constraints=[{"terms": {"heat": 1, "time": 0.7}, "at_most": 110}])
    table = result.table
    assert 105 < (table.heat + 0.7 * table.time).max() <= 110 + 1e-9
    assert (table.heat % 5 == 0).all() and table.time.between(10, 60).all()
    assert (len(table), table.solvent.nunique(), result.degrees_of_freedom["model"]) == (20, 3, 11)


@pytest.mark.parametrize("kind", ["d-optimal", "i-optimal", "space-filling"])
def test_a_bounded_mixture_with_a_process_factor(plan, kind):
    ranges = {"a": (10, 50), "b": (20, 45), "c": (15, 70), "heat": (30, 60)}
    factors = {name: {"low": low, "high": high} for name, (low, high) in ranges.items()}
    result = plan(factors, type=kind, components=list("abc"), runs=16)
    np.testing.assert_allclose(result.table[list("abc")].sum(axis=1), 100)
    assert all(result.table[name].between(*ends).all() for name, ends in ranges.items())
    assert "aliased-terms" not in [finding.code for finding in result.findings]


def test_an_equality_holds(matrix):
    x = matrix(3, type="d-optimal", constraints=[{"terms": {"a": 1, "b": 3}, "equals": 0.5}], centre_points=2)
    np.testing.assert_allclose(x[:, 0] + 3 * x[:, 1], 0.5, atol=0.003)
    assert np.linalg.matrix_rank(model(x[:, [0, 2]])) == 6


def test_the_region_is_sampled_evenly():
    space = DesignSpace(tuple(map(Factor, "abc")), np.zeros(3), np.ones(3), np.zeros(3), np.arange(3), 1.0)
    region = FeasibleRegion.of(space, DesignSpec(type="space-filling"))
    x = region.sample(np.array([0.8, 0.1, 0.1]), 4000, np.random.default_rng(0))
    np.testing.assert_allclose(x.mean(axis=0), 1 / 3, atol=0.015)  # Dirichlet(1, 1, 1)
    np.testing.assert_allclose(x.var(axis=0), 1 / 18, atol=0.005)


def test_a_latin_hypercube_uses_each_level_once(matrix):
    x = matrix(3, type="space-filling", runs=21)
    np.testing.assert_allclose(np.sort(x, axis=0).T, [np.linspace(-1, 1, 21)] * 3, atol=1e-12)
    assert pdist(x).min() > 0.3


def test_runs_are_added_to_a_factorial(plan, tmp_path):
    corners = GRID[np.abs(GRID).sum(axis=1) == 2]
    pd.DataFrame(corners, columns=["a", "b"]).assign(y=[1, 2, 4, None]).to_csv(tmp_path / "runs.csv", index=False)
    added = plan(["a", "b"], dataset="runs.csv", type="d-optimal", augment=True, runs=6).table
    assert added.run.tolist() == [5, 6, 7, 8, 9, 10]
    assert (cdist(added[["a", "b"]], corners).min(axis=1) == 0).any()
    assert {(0, 0), (0, 1), (1, 0)} <= set(map(tuple, added[["a", "b"]].abs().to_numpy()))
    spread = plan(["a", "b"], dataset="runs.csv", type="space-filling", augment=True, runs=5).table
    repeat, nearest_new, *_ = np.sort(cdist(spread[["a", "b"]], corners).min(axis=1))
    assert repeat == 0 and nearest_new > 0.8


@pytest.mark.parametrize(
    ("count", "spec", "message"),
    [
        (3, {"runs": 9}, "at least 10 runs"),
        (2, {"constraints": [{"terms": ["a", "b"], "at_least": 3}]}, "no setting meets"),
        (2, {"levels": 2}, "too few"),
        (20, {}, "at most 120 coefficients"),
        (2, {"augment": True}, "Name it under `dataset`"),
    ],
)
def test_refusals(plan, count, spec, message):
    with pytest.raises(InputError, match=message):
        plan(count, type="d-optimal", **spec)
