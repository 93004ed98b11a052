"""`optimize` and `suggest` give nothing that the table does not bear out."""

import pandas as pd
import pytest

import extractml
from tests.helpers import face_centred, noise


def test_the_mean_has_no_best_conditions(study):
    table = face_centred().eval("y = 10 + a + b")
    models = {"mean": {"family": "mean"}}
    findings = extractml.optimize(study(table, models=models), jobs=1).findings
    assert "flat-model" in [finding.code for finding in findings]
    sparing = study(table, models=models, optimize={"goals": {"a": {"goal": "minimize"}}})
    assert extractml.optimize(sparing, jobs=1).table["a"].iloc[0] == -1


@pytest.mark.parametrize("optimize", [{}, {"method": "ga", "generations": 3}, {"bounds": {"a": [-1, 0]}}])
def test_the_mean_gets_the_best_measured_run_and_no_optimum(study, cli, optimize):
    table = face_centred().eval("y = 10 + 2 * a + b")
    row = table.query("a <= 0" if "bounds" in optimize else "a <= 1")["y"].idxmax()
    config = study(table, models={"mean": {"family": "mean"}}, optimize=optimize)
    (best,) = cli("optimize", config).table.to_dict("records")
    assert [best[name] for name in ("a", "b", "y_measured")] == table.loc[row].tolist()
    assert (best["best_measured_row"], best["y_predicted"]) == (row + 1, pytest.approx(10))
    shown = cli("optimize", config, "--format", "table", "--model", "all")
    assert shown.status == 0 and "Best measured run" in shown.out and "Best conditions" not in shown.out
    assert "no ground for choosing conditions" in shown.err and "[flat-model]" in shown.err


@pytest.mark.parametrize("as_ratios", [False, True])
def test_appended_ratios_are_written_as_their_column_is(study, as_ratios):
    table = face_centred().eval("y = 10 - a**2 - b**2 + 0.5 * a")
    table["y"] += noise(11, 0.1)
    table["a"] = 20 + 10 * table["a"]
    if as_ratios:
        table["a"] = table["a"].map("1:{:g}".format)
    config = study(table, factors={"a": {"low": "1:10", "high": "1:30"}, "b": {}})
    written = pd.read_csv(extractml.suggest(config, append=True, jobs=1).appended, dtype=str)
    assert written["a"].str.startswith("1:").tolist() == [as_ratios] * 14
