from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.oneway import anova_oneway

from extractml.stats.one_way import Groups, bartlett_p, f_test, letters, pairwise_p, welch_p
from extractml.stats.studentized_range import studentized_range_cdf


@pytest.mark.parametrize(("means", "df"), [(2, 1), (3, 2), (5, 10), (8, 16), (20, 5), (100, 200), (4, 5000)])
def test_the_studentized_range_is_scipys(means, df):
    q = np.array([0.5, 3, 5, 30])
    np.testing.assert_allclose(
        studentized_range_cdf(q, means, df), stats.studentized_range.cdf(q, means, df), atol=1e-6
    )


def test_unequal_groups_agree_with_scipy_and_statsmodels():
    generator = np.random.default_rng(0)
    samples = [generator.normal(mean, 1 + mean / 2, n) for mean, n in [(0, 3), (1, 5), (4, 2), (2, 4)]]
    y = np.concatenate(samples)
    groups = Groups.pooled(np.repeat(range(4), [3, 5, 2, 4]), y, np.full(14, np.nan), np.ones(14, int))
    assert f_test(groups) == pytest.approx(tuple(stats.f_oneway(*samples)))
    assert bartlett_p(groups) == pytest.approx(stats.bartlett(*samples).pvalue)
    assert welch_p(groups) == pytest.approx(anova_oneway(samples, use_var="unequal").pvalue)
    np.testing.assert_allclose(pairwise_p(groups, "tukey"), stats.tukey_hsd(*samples).pvalue, atol=1e-6)


@pytest.mark.parametrize("test", ["duncan", "tukey", "lsd"])
def test_with_two_levels_each_test_is_the_t_test(test):
    expected = stats.ttest_ind_from_stats(10, 1, 3, 12, 2, 6).pvalue
    assert pairwise_p(Groups(np.array([3, 6]), np.array([10.0, 12]), np.array([1.0, 2])), test)[0, 1] == pytest.approx(
        expected
    )


@pytest.mark.parametrize(("span", "tabled"), [(2, 3.151), (3, 3.293), (4, 3.376), (5, 3.430)])
def test_duncans_ranges_are_harters(span, tabled):
    """Five groups of three have 10 degrees of freedom. The outer means lie far below."""
    means = np.r_[-100.0 * np.arange(1, 6 - span), np.linspace(0, tabled / np.sqrt(3), span)]
    assert pairwise_p(Groups(np.full(5, 3), means, np.ones(5)), "duncan")[5 - span, 4] == pytest.approx(0.05, abs=1e-4)


def test_duncan_finds_no_difference_inside_a_range_that_has_none():
    groups = Groups(np.full(5, 3), np.array([0, 0, 0, 0, 3.3 / np.sqrt(3)]), np.ones(5))
    assert pairwise_p(groups, "lsd").min() < 0.05 < pairwise_p(groups, "duncan").min()


@given(st.integers(0, 10**6), st.integers(1, 12), st.floats(0, 1))
def test_levels_share_a_letter_exactly_if_they_do_not_differ(seed, count, share):
    generator = np.random.default_rng(seed)
    differ = np.triu(generator.random((count, count)) < share, 1)
    order = generator.permutation(count)
    marks = letters(differ | differ.T, order)
    assert marks[order[0]].startswith("a") and all(marks)
    for first, second in combinations(range(count), 2):
        assert bool(set(marks[first]) & set(marks[second])) != differ[first, second]


def test_letters_do_not_run_out():
    assert len(set(letters(~np.eye(70, dtype=bool), np.arange(70)))) == 70
