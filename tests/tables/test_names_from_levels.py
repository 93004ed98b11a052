"""Runs that are headed only by symbols, which a table of levels spells out."""

from itertools import product

import pandas as pd
import pytest

import extractml

LEVELS = "Factor,Symbol,-1,0,1\nPressure (bar),X1,100,200,300\nTime (min),X2,10,20,30\n\n"
CHECK = pd.DataFrame({"Pressure (bar)": [250, 250], "Time (min)": [15, 15], "Oil (%)": [10.2, 10.4]})


@pytest.fixture
def runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = [f"{a},{b},{10 + 2 * a + b + 0.01 * a * b}" for a, b in product((-1, 0, 1), repeat=2)]
    (tmp_path / "runs.csv").write_text(LEVELS + "X1,X2,Y1\n" + "\n".join(lines))
    return tmp_path / "runs.csv"


def test_init_names_the_factors_in_words(runs):
    extractml.init(runs, output="study.yaml")
    factors = extractml.Study("study.yaml").config.factors
    assert {name: spec.column for name, spec in factors.items()} == {"pressure": "X1", "time": "X2"}


def write_config(runs, label):
    config = runs.with_suffix(".yaml")
    config.write_text(
        f"dataset: runs.csv\nfactors: [X1, X2]\nresponses: {{Y1: {{label: {label}}}}}\n"
        "models: {linear: {family: linear}}\n"
    )
    return config


def test_a_new_table_may_be_headed_as_the_report_is(runs):
    config = write_config(runs, "Oil")
    (row,) = extractml.confirm(config, CHECK).table.itertuples()
    assert (row.X1, row.X2, row.observed, row.predicted) == pytest.approx((250, 15, 10.3, 10.5))
    assert extractml.predict(config, CHECK).table["Y1_predicted"].tolist() == pytest.approx([10.5, 10.5])


@pytest.mark.parametrize("headers", [["X1", "X2"], ["Pressure (bar)", "Time (min)"]])
def test_a_label_never_takes_the_column_of_a_factor(runs, headers):
    config = write_config(runs, headers[1].split()[0])
    with pytest.raises(extractml.InputError, match="holds no measurement"):
        extractml.confirm(config, CHECK.iloc[:, :2].set_axis(headers, axis=1))
