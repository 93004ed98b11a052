"""One wild value, or a response that spans decades, does not distort what is said of the optimum. Simulated data."""

import pandas as pd

import extractml


def optimum(root, tmp_path, file, goal):
    table = pd.read_csv(root / "tests" / file)
    config = {"factors": list(table.columns[:3]), "responses": {table.columns[3]: {"goal": goal}}}
    study = extractml.Study(config | {"models": {"gp": {"family": "gp"}}}, table)
    return extractml.optimize(study, runs_dir=tmp_path, jobs=1)


def test_a_typo_sets_no_ramp_and_casts_no_doubt_on_a_good_model(root, tmp_path):
    result = optimum(root, tmp_path, "validation/typo-in-response.csv", "maximize")
    assert result.table.loc[0, "desirability"] > 0.99
    assert [finding.code for finding in result.findings] == ["outlier"]
    assert not any("row 4" in note for note in result.notes)


def test_a_window_is_narrow_where_the_response_spans_decades(root, tmp_path):
    best = optimum(root, tmp_path, "optimization/files/ic50.csv", "minimize").table.loc[0]
    assert 29 < best["time_from"] < 33 < best["time_to"] < 37
