import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from extractml.config.search import SearchSpec
from extractml.search import minimize
from extractml.search.fruit_fly import step_factor
from extractml.search.spread import spread_points

METHODS = [{"method": "ga"}, {"method": "ga", "selection": "roulette"}, {"method": "foa"}, {"method": "ifoa"}]


def branin(x):
    a, b = x.T
    return (b - 5.1 / (4 * np.pi**2) * a**2 + 5 / np.pi * a - 6) ** 2 + 10 * (1 - 1 / (8 * np.pi)) * np.cos(a) + 10


@pytest.mark.parametrize("settings", METHODS)
def test_finds_the_known_minimum_of_branin(settings):
    found = minimize(SearchSpec(**settings), branin, np.array([-5, 0]), np.array([10, 15]), np.random.default_rng(0))
    assert found.score == pytest.approx(0.397887, abs=0.05 if settings["method"] == "foa" else 2e-3)


def test_the_shrinking_step_makes_ifoa_more_precise_than_foa():
    def miss(method, seed):
        sphere = lambda x: np.square(x - [0.1, 0.8, 0.35, 0.97]).sum(axis=1)  # noqa: E731
        return minimize(SearchSpec(method=method), sphere, np.zeros(4), np.ones(4), np.random.default_rng(seed)).score

    assert max(miss("ifoa", seed) for seed in range(5)) < 1e-3 * min(miss("foa", seed) for seed in range(5))


def test_ifoa_follows_the_published_step_law():
    spec = SearchSpec(method="ifoa", generations=200, a=5, w_max=3, w_min=0.1)
    assert step_factor(spec, 0) == 1
    for generation in (1, 100, 150, 200):
        assert step_factor(spec, generation) == pytest.approx(3 * np.exp(-np.log(30) * (generation / 200) ** 5))


@given(st.sampled_from([*METHODS, {"method": "ga", "elites": 0, "mutation": 1}]), st.integers(0, 1000))
def test_stays_in_bounds_and_returns_the_best_it_ever_saw(settings, seed):
    seen = []

    def objective(x):
        seen.extend(x[:, 0])
        return x[:, 0]

    spec = SearchSpec(population=6, generations=8, **settings)
    found = minimize(spec, objective, np.zeros(1), np.ones(1), np.random.default_rng(seed))
    assert len(seen) == 48 and min(seen) >= 0 and max(seen) <= 1
    assert found.score == found.point[0] == min(seen)
    assert list(found.best) == list(np.minimum.accumulate(seen)[5::6])


def test_a_score_that_is_not_a_number_never_wins():
    def objective(x):
        return np.where(x[:, 0] < 0.5, np.nan, x[:, 0])

    found = minimize(SearchSpec(method="ga"), objective, np.zeros(1), np.ones(1), np.random.default_rng(0))
    assert 0.5 <= found.score < 0.501


@pytest.mark.parametrize("dimensions", [2, 4, 8])
def test_spread_points_are_more_even_than_random_ones(dimensions):
    from scipy.stats.qmc import discrepancy

    rng = np.random.default_rng(0)
    assert discrepancy(spread_points(2048, dimensions, rng)) < discrepancy(rng.random((2048, dimensions)))
