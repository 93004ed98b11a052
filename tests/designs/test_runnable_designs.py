"""A run sheet holds only runs that can be made, and that are worth making."""

from itertools import combinations

import numpy as np
import pytest

import extractml
from extractml import InputError


@pytest.mark.parametrize(("factors", "runs"), [(7, 16), (8, 16), (7, 24), (7, 32), (7, 40), (20, 40), (8, 48)])
def test_a_large_plackett_burman_has_distinct_runs_and_resolution_iv(matrix, factors, runs):
    x = matrix(factors, type="plackett-burman", runs=runs)
    interactions = np.column_stack([a * b for a, b in combinations(x.T, 2)])
    assert len(np.unique(x, axis=0)) == runs
    assert np.array_equal(x.T @ x, runs * np.eye(factors))
    assert not (x.T @ interactions).any()


@pytest.mark.parametrize(
    ("name", "factor", "value"),
    [
        ("ethanol", {"low": 60, "high": 95}, "102.2"),
        ("strength", {"low": 60, "high": 95, "unit": "%"}, "102.2"),
        ("time", {"low": 5, "high": 60}, "-6.3"),
        ("pH", {"low": 7, "high": 13.5}, "14.8"),
    ],
)
def test_an_impossible_run_is_refused(plan, name, factor, value):
    with pytest.raises(InputError, match=f"would be at {value}.*cannot be set") as refusal:
        plan({name: factor, "b": {"low": -1, "high": 1}}, type="central-composite")
    assert refusal.value.key == f"factors.{name}"


def test_limits_or_a_temperature_allow_what_is_unusual(plan):
    factors = {"temperature": {"low": 4, "high": 60}, "potential": {"low": 0, "high": 2, "limits": [-5, 5]}}
    result = plan(factors, type="central-composite")
    assert result.table["potential"].min() < 0
    assert [finding.code for finding in result.findings] == ["doubtful-level"]


@pytest.mark.parametrize(("ethanol", "levels"), [("20:80", 3), ("40:60", 5)])
def test_init_picks_an_alpha_that_can_be_run(tmp_path, ethanol, levels):
    factors = [f"ethanol={ethanol}", "time=20:30", "temperature=40:60", "ratio=20:30"]
    config = extractml.init(design="central-composite", factors=factors, responses=["y"], output=tmp_path / "s.yaml")
    sheet = extractml.design(config.path).table
    assert sheet["ethanol"].between(0, 100).all()
    assert sheet["ethanol"].nunique() == levels
