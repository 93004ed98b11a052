from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import extractml
from extractml.results import optimum_tables
from extractml.results.model_choice import choose_models
from extractml.results.optimum import recommend
from tests.helpers import box_behnken, face_centred, fitted, noise, said

FILES = Path(__file__).parent / "files"
UNCHECKED = {"scheme": "none"}


def optimum(config, **options):
    return extractml.optimize(config, jobs=1, **options)


def test_a_window_at_the_hulls_corner_shows_the_models_tolerance(study):
    table = box_behnken().eval("y = 20 + 5 * a + 5 * b - 0.1 * c**2")
    result = optimum(study(table, validation=UNCHECKED))
    row = result.table.iloc[0]
    assert row[["a", "b", "c_from", "c_to", "a_to"]].tolist() == pytest.approx([1, 1, -1, 1, 1], abs=1e-6)
    assert row["a_from"] == pytest.approx(0.8, abs=0.01)
    assert row[["c_from_edge", "c_to_edge", "a_from_edge", "a_to_edge"]].tolist() == [True, True, False, True]
    assert result.shown["Best conditions"]["nearly as good within"][2] == "-1 (edge) to 1 (edge)"


def test_the_chance_uses_the_correlation_of_the_errors(study):
    table = pd.read_csv(FILES / "correlated-responses.csv")
    goals = {"a": "minimize", "y1": {"at_least": 20}, "y2": {"at_least": 40}, "y3": {"at_least": 60}}
    responses = {name: {"goal": "none"} for name in ("y1", "y2", "y3")}
    config = study(table, responses=responses, optimize={"goals": goals}, validation=UNCHECKED)
    assert optimum(config).table["chance"][0] == pytest.approx(0.47, abs=0.06)


def test_limits_on_opposite_sides_of_one_error_exclude_each_other(study):
    table = face_centred().assign(y=lambda rows: 10 + rows["a"] + noise(11, 0.2)).eval("z = 30 - y")
    goals = {"y": {"at_least": 10}, "z": {"at_least": 19.99}, "a": "minimize"}
    responses = {name: {"goal": "none"} for name in "yz"}
    config = study(table, responses=responses, optimize={"goals": goals}, validation=UNCHECKED)
    assert optimum(config).table["chance"][0] < 0.05


def test_a_prediction_at_its_limit_leaves_the_optimum_where_it_was(study):
    table = face_centred().eval("y = 104 - 20 * (a - 0.5)**2 - 20 * (b + 0.5)**2")
    result = optimum(study(table, responses={"y": {"limits": [0, 100]}}, validation=UNCHECKED))
    assert result.table.loc[0, ["a", "b", "y_predicted"]].tolist() == pytest.approx([0.5, -0.5, 100], abs=2e-3)
    assert "104" in said(result, "at-limit")


def test_a_straight_lines_chance_to_beat_the_best_run_is_that_of_its_slope(study):
    # The best run is at a = 0 by luck, and the line leads to a = 1.
    table = pd.DataFrame({"a": [-1, -1, 0, 0, 1, 1], "y": [9.0, 10.2, 11.5, 10.9, 10.0, 11.0]})
    line = stats.linregress(table["a"], table["y"])
    row = optimum(study(table, models={"linear": {"family": "linear"}}, validation=UNCHECKED)).table.iloc[0]
    assert row["beats_best_run"] == pytest.approx(stats.t.cdf(line.slope / line.stderr, 4), abs=0.05)
    assert row[["a", "a_best_low", "a_best_high"]].tolist() == [1, -1, 1]


def test_a_copy_of_a_response_makes_the_best_run_no_easier_to_beat(study):
    # Drawn apart, the three would count as three times the evidence.
    table = pd.DataFrame({"a": [-1, -1, 0, 0, 1, 1], "y": [9.0, 10.2, 11.5, 10.9, 10.0, 11.0]})
    line = stats.linregress(table["a"], table["y"])
    responses = {"y": {}, "twice": {}, "loss": {"goal": "minimize"}}
    table = table.assign(twice=2 * table["y"], loss=20 - table["y"])
    models = {"linear": {"family": "linear"}}
    config = study(table, factors=["a"], responses=responses, models=models, validation=UNCHECKED)
    beats = optimum(config).table["beats_best_run"][0]
    assert beats == pytest.approx(stats.t.cdf(line.slope / line.stderr, 4), abs=0.04)


@pytest.mark.parametrize("family", ["rsm", "gp", "lssvm"])
def test_the_range_is_narrow_for_a_clear_peak_and_wide_for_an_idle_factor(study, family):
    table = box_behnken().assign(y=lambda rows: rows.eval("20 - 6 * (a - 0.3)**2 - 6 * b**2") + noise(15, 0.2))
    config = study(table, models={"model": {"family": family}}, validation=UNCHECKED)
    result = optimum(config)
    row = result.table.iloc[0]
    assert -0.1 < row["a_best_low"] < row["a"] < row["a_best_high"] < 0.7
    assert row["c_best_high"] - row["c_best_low"] > 0.8
    assert ("a Gaussian process was asked" in " ".join(result.notes)) == (family == "lssvm")
    assert "a_best_low" not in optimum(config, how_sure=False).table


def test_levels_get_their_probabilities_under_several_goals(study):
    table = pd.DataFrame({"solvent": np.repeat(["p", "q", "r"], 4), "a": [0, 1] * 6})
    errors = np.tile([0.3, 0.3, -0.3, -0.3], 3)
    table["y"] = 10 + np.repeat([3, 3, 0], 4) + table["a"] + errors
    table["z"] = 10 + np.repeat([3, 3, 0], 4) + table["a"] - errors
    factors = {"solvent": {"type": "categorical"}, "a": {}}
    models = {"linear": {"family": "linear"}}
    found = optimum(study(table, factors=factors, responses=["y", "z"], models=models, validation=UNCHECKED))
    chances = found.found[0].sureness.certainty.level_chances[0]
    assert chances == pytest.approx([0.5, 0.5, 0], abs=0.08)
    assert found.table["solvent_best_chance"][0] == pytest.approx(0.5, abs=0.08)


def test_an_ic50_that_spans_decades_gets_a_positive_optimum(study):
    table = pd.read_csv(FILES / "ic50.csv")
    config = study(table, responses={"ic50": {"goal": "minimize"}}, models={"gp": {"family": "gp"}})
    row = optimum(config).table.iloc[0]
    assert 0 < row["ic50_low"] < row["ic50_predicted"] < 1.5 * table["ic50"].min()
    assert row["time_best_low"] < 33 < row["time_best_high"]


def test_coded_settings_are_marked_wherever_they_are_shown(study):
    run = fitted(study(box_behnken().eval("y = 9 - (a - 0.3)**2 - b**2 - c**2"), validation=UNCHECKED))
    coded = tuple(replace(factor, only_coded=True) for factor in run.dataset.factors)
    vars(run)["dataset"] = replace(run.dataset, factors=coded)
    found = recommend(run, choose_models(run, "rsm")[0])
    assert optimum_tables.conditions(found)["setting"][0] == "0.3 (coded)"
    assert "a (coded)" in optimum_tables.alternatives(found)
    assert "a, b, c are coded levels" in " ".join(optimum_tables.factor_notes(found.landscape.region))
