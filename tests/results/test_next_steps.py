"""`predict`, `confirm`, `suggest` and `explain`."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

import extractml
from tests.helpers import FAMILIES, box_behnken, face_centred, fitted, noise, said


def test_predict_echoes_its_input_and_flags_what_is_outside(study, pomelo, cli):
    study(pomelo, models={"rsm": {"family": "rsm"}, "lssvm": {"family": "lssvm"}})
    text = b"note,d,c,b,a\n007,60,60,2.5,150\n=cmd,90,80,4.5,250\n"
    done = cli("predict", "study.yaml", "-", "--model", "rsm", stdin=text)
    assert list(done.table)[:8] == ["note", *"dcba", "y_predicted", "y_low", "y_high"]
    assert done.out.splitlines()[1].startswith("007,60,60,2.5,150,10.80") and "\n'=cmd" in done.out
    assert done.table["outside"].tolist() == [False, True] and "extrapolation" in done.err
    assert (
        cli("predict", "study.yaml", "-", "--model", "all", stdin=text).table["model"].tolist() == ["rsm", "lssvm"] * 2
    )
    assert cli("predict", "study.yaml", "-", "-m", "rsm", "-o", "out.csv", stdin=text).status == 0
    pd.testing.assert_frame_equal(pd.read_csv("out.csv"), done.table)
    bad = cli("predict", "study.yaml", "-", stdin=text + b"x,60,60,2.5,lots\n")
    assert (bad.status, bad.out) == (2, "") and "lots" in bad.err


@pytest.mark.parametrize("family", ["rsm", "gp", "lssvm", "ann"])
def test_intervals_cover_new_measurements(study, family):
    rng, covered = np.random.default_rng(0), []
    for trial in range(6):
        table = pd.concat([box_behnken(), pd.DataFrame(rng.uniform(-0.66, 0.66, (100, 3)), columns=list("abc"))])
        table["y"] = table.eval("10 + 2 * a - b**2 + a * c") + rng.normal(0, 0.3, len(table))
        predicted = extractml.predict(
            study(table[:15], seed=trial, models={"m": {"family": family}}), table[15:], jobs=1
        ).table
        covered.append(predicted["y"].astype(float).between(predicted["y_low"], predicted["y_high"]).mean())
    assert np.mean(covered) >= 0.9


def test_confirm_gives_the_interval_for_the_mean_of_its_replicates(study):
    table = face_centred([60, 70, 66, 80, 72, 81, 74, 79, 84, 85, 83])
    config, new = (
        study(table),
        pd.DataFrame({"a": [0.5, 0.5, 0.5, -1], "b": [0.25, 0.25, 0.25, 0], "y": [84, 85, 86, 20]}),
    )
    result = extractml.confirm(config, new)
    theirs = smf.ols("y ~ a * b + I(a**2) + I(b**2)", table).fit()
    at = theirs.get_prediction(new[:1])
    reach = stats.t.ppf(0.975, 5) * np.sqrt(theirs.scale / 3 + at.se_mean[0] ** 2)
    row = result.table.iloc[0]
    wanted = {
        "n": 3,
        "observed": 85,
        "sd": 1,
        "predicted": at.predicted_mean[0],
        "discrepancy": 85 - at.predicted_mean[0],
    }
    assert row[list(wanted)].to_dict() == pytest.approx(wanted) and row["textbook_high"] == pytest.approx(
        row["predicted"] + reach
    )
    assert row["high"] == max(row["textbook_high"], row["cv_high"])
    assert result.table["inside"].tolist() == [True, False] and said(result, "not-confirmed")
    assert result.metrics["rmse"][0] == pytest.approx(np.sqrt(np.mean((theirs.predict(new) - new["y"]) ** 2)))
    assert said(extractml.confirm(config, table), "not-new")


def test_suggest_repeats_one_finished_run_and_no_pending_one(study, cli):
    table = (50 + 10 * box_behnken()).eval("y = 100 - (a - 56)**2 / 10 - (b - 47)**2 / 10 + c / 5")
    table["y"] += noise(15, 0.5)
    factors = {"a": {"step": 1}, "b": {"step": 1}, "c": {"step": 5, "limits": [0, 55]}}
    first = cli("suggest", study(table, factors=factors), "-n", 4).table
    assert (
        list(first) == ["run", "a", "b", "c", "y", "batch"]
        and first["run"].tolist() == [16, 17, 18, 19]
        and first["y"].isna().all()
    )
    table = pd.concat([table, first.drop(columns="run")])
    second = cli("suggest", study(table, factors=factors), "-n", 4).table
    new = pd.concat([first, second])[list("abc")]
    assert not new.duplicated().any() and second["run"][0] == 20
    assert len(new.merge(table[:15].drop_duplicates(list("abc")))) == 2 and set(second["batch"]) == {"follow-up 2"}
    assert ((new >= 40) & (new <= [60, 60, 55]) & (new % [1, 1, 5] == 0)).all(axis=None)
    assert cli("suggest", "study.yaml", "-o", "study.csv").status == 2 and len(pd.read_csv("study.csv")) == 19


def test_suggest_says_when_there_is_nothing_to_gain(study):
    table = face_centred().eval("y = 10 + a + b")
    measured = table.assign(y=table["y"] + noise(11, 0.01))
    rising = extractml.suggest(study(measured))
    (advice,) = [note for note in rising.notes if "confirm" in note]
    assert advice.startswith("Widen a range") and not said(rising, "little-to-gain")
    bounded = study(measured, optimize={"bounds": {"a": [-1, 1], "b": [-1, 1]}})
    assert said(extractml.suggest(bounded), "little-to-gain")
    with pytest.raises(extractml.InputError, match="only 0 new runs"):
        extractml.suggest(study(table, factors={"a": {"step": 1}, "b": {"step": 1}}))


def test_vsr_equals_refitting_without_the_factor(study, pomelo):
    table = extractml.explain(study(pomelo)).table.set_index("factor")
    full = extractml.compare("study.yaml").table["rmse"][0]
    held_out = np.flatnonzero(pomelo[list("abcd")].ne([150, 2.5, 60, 60]).any(axis=1))
    formula = "y ~ (b + c + d)**2 + I(b**2) + I(c**2) + I(d**2)"
    errors = [
        smf.ols(formula, pomelo.drop(row)).fit().predict(pomelo.loc[[row]]).iloc[0] - pomelo["y"][row]
        for row in held_out
    ]
    assert table["vsr"]["a"] == pytest.approx(np.sqrt(np.mean(np.square(errors))) / full)
    assert (
        table["rank"]["a"] == 1 and (table["vsr_low"] < table["vsr"]).all() and (table["vsr"] < table["vsr_high"]).all()
    )
    pd.testing.assert_frame_equal(extractml.explain("study.yaml").table.set_index("factor"), table)


def test_sobol_indices_match_the_exact_ones(study):
    table = (
        extractml.explain(study(box_behnken().eval("y = a + 2 * b + 3 * a * b")))
        .table.set_index("factor")
        .loc[list("abc")]
    )
    assert table["sobol_first"].tolist() == pytest.approx([1 / 8, 4 / 8, 0], abs=0.01)
    assert table["sobol_total"].tolist() == pytest.approx([4 / 8, 7 / 8, 0], abs=0.01)


@pytest.mark.parametrize("scheme", ["none", "holdout"])
def test_every_family_finds_the_factor_that_matters(study, scheme):
    table = pd.DataFrame(
        {"idle": noise(40), "organ": np.resize(["leaf", "fruit", "stem"], 40), "time": noise(40, seed=1)}
    )
    table["y"] = 5 * (table["organ"] == "leaf") + table["time"] + noise(40, 0.1, 2)
    models = {label: spec for label, spec in FAMILIES.items() if label != "mean"} | {
        "listed": {"family": "rsm", "terms": ["organ", "time", "time:idle"]}
    }
    factors = {"idle": {}, "organ": {"type": "categorical"}, "time": {}}
    if scheme == "none":
        models = {"linear": models["linear"]}
    run = fitted(study(table, factors=factors, models=models, validation={"scheme": scheme}))
    result = extractml.explain(run, "all", jobs=1).table
    assert result.groupby("model")["factor"].apply(list).to_dict() == {
        label: ["organ", "time", "idle"] for label in models
    }
    network = result[result["model"] == "ann"].set_index("factor")
    assert scheme == "none" or (network["garson"].sum() == pytest.approx(1) and network["olden"]["time"] > 0)


@pytest.mark.parametrize("count", [1, 3])
def test_a_run_sheet_pasted_one_column_off_is_refused(study, pomelo, cli, count):
    sheet = cli("suggest", study(pomelo), "-n", count).out
    with Path("study.csv").open("a") as table:
        table.write(sheet.partition("\n")[2])
    done = cli("fit", "study.yaml")
    assert done.status == 2 and "from row 30" in done.err


def test_a_coded_table_gets_its_next_runs_in_coded_levels_too(study):
    table, factors = face_centred(noise(11)), {name: {"low": 50, "high": 70, "coded": True} for name in "ab"}
    sheet = extractml.suggest(study(table, factors=factors)).table
    assert (60 + 10 * sheet["a (coded)"]).tolist() == pytest.approx(sheet["a"])
    with pytest.raises(extractml.InputError, match="no coded level"):
        fitted(study(pd.concat([table, sheet[["a", "b"]]]), factors=factors))


def test_confirm_predicts_in_a_known_block(study):
    table = pd.concat([face_centred().assign(day=day) for day in ("mon", "tue")], ignore_index=True)
    table["y"] = table["a"] + 30 * (table["day"] == "tue") + noise(22, 0.3)
    config = study(table, factors=["a", "b"], dataset={"block": "day"})
    new = pd.DataFrame({"a": 0, "b": 0, "day": ["tue", "mon", "fri"], "y": [30, 0, 30]})
    result = extractml.confirm(config, new).table
    assert result["predicted"].tolist() == pytest.approx([30, 0, 15], abs=0.5)
    assert result["inside"].tolist() == [True, True, False]
