"""What is said of models, rows and factors. The CSV files beside this one are simulated."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import extractml
from extractml.results.model_choice import choose_models
from extractml.validation.error_ratios import ratio_to_mean, ratio_to_rival
from extractml.validation.verdicts import USELESS, judge
from tests.helpers import box_behnken, fitted, noise, said


def models(*families):
    return {family: {"family": family} for family in families}


def sample(name):
    return pd.read_csv(Path(__file__).with_name(f"{name}.csv"))


def codes(result):
    return [finding.code for finding in result.findings]


@pytest.mark.parametrize("compared", [ratio_to_mean, ratio_to_rival])
def test_the_limits_cover_the_true_ratio_and_agree_with_the_test(compared):
    rng = np.random.default_rng(0)
    covered = []
    for _ in range(400):
        shared, first, second = rng.normal(size=(3, 10))
        found = compared(0.6 * (shared + first), shared + second, np.arange(10))
        covered.append(found.low <= 0.6 <= found.high)
        assert (found.p < 0.05) == (found.high < 1 or found.low > 1)
    assert 0.92 < np.mean(covered) < 0.98


def test_the_test_against_the_mean_is_that_of_the_correlation_of_sums_and_differences():
    first = noise(12)
    second = noise(12, 2, seed=1) + first
    sums = first + second
    differences = first - second
    r = sums @ differences / np.linalg.norm(sums) / np.linalg.norm(differences)
    wanted = 2 * stats.t.sf(abs(r) * np.sqrt(11 / (1 - r**2)), 11)
    assert ratio_to_mean(first, second, np.arange(12)).p == pytest.approx(wanted)


def test_the_mean_is_worse_even_if_two_settings_make_most_of_its_error():
    of_mean = np.array([9, -8, *noise(10, 0.5)])
    assert judge([noise(12, 0.5, seed=1), of_mean], np.arange(12), [False, True])[1].verdict == "worse"


def test_five_settings_are_too_few_to_tell_rivals_apart():
    assert judge([noise(5), 3 * noise(5)], np.arange(5), [False, False])[1].verdict == "too few runs"


def test_a_centred_peak_gets_no_alarm_and_noise_does(study):
    table = sample("centred-peak").assign(z=20 + noise(17))
    result = extractml.compare(study(table, responses=["y", "z"], models=models("mean", "rsm", "gp")))
    peak = result.table.query("response == 'y'").set_index("model")
    assert peak["ratio_to_mean"]["rsm"] == pytest.approx(peak["rmse"]["rsm"] / peak["rmse"]["mean"])
    assert peak["ratio_to_mean_high"]["rsm"] < 0.5
    assert peak["verdict"]["mean"] == "worse"
    assert not [finding for finding in result.findings if finding.response == "y"]
    assert {finding.model for finding in result.findings if finding.code in USELESS} == {"rsm", "gp"}


def test_the_mean_is_not_chosen_while_a_model_ties_with_it(study):
    run = fitted(study(box_behnken().assign(y=20 + noise(15, seed=2)), models=models("mean", "linear")))
    compared = extractml.compare(run)
    assert compared.table["verdict"].tolist() == ["best", "no detectable difference"]
    assert compared.table["model"][0] == "mean"
    assert "No model predicts y better than the mean" in compared.notes[-1]
    (choice,) = choose_models(run, "best")
    assert choice.labels == {"y": "linear"}
    assert "no model predicts unseen runs better than the mean" in choice.notes[0]


def test_where_every_combination_is_replicated_the_replicates_are_held_out(study):
    factors = {"solvent": {"type": "categorical"}, "method": {"type": "categorical"}}
    config = study(sample("categorical-only"), factors=factors, responses=["tpc"], models=models("mean", "rsm", "gp"))
    result = extractml.optimize(config)
    best = result.table.iloc[0]
    assert (best["solvent"], best["method"]) == ("MeOH", "UAE")
    assert best["tpc_high"] - best["tpc_low"] < 2.5
    assert not {*USELESS, "overfits", "doubtful-level"} & set(codes(result))
    assert extractml.compare(config).table["rmse"][0] < 0.4


def test_a_model_that_the_holdout_cannot_carry_is_cross_validated(study):
    table = (
        box_behnken(centres=5).eval("y = 20 + a - b**2").pipe(lambda rows: rows.assign(y=rows["y"] + noise(17, 0.1)))
    )
    validation = {"test_size": 0.15, "validation_size": 0.15}
    run = fitted(study(table, models=models("rsm", "lssvm"), validation=validation))
    ranking = extractml.compare(run).table.set_index("model")
    assert ranking["n"].tolist() == [12, 12]
    assert "cross-validated only" in ranking["remark"]["rsm"]
    splits = extractml.compare(run, splits=True).table.groupby("model")["split"].agg(set)
    assert splits["lssvm"] - splits["rsm"] == {"validation", "test"}


def test_models_are_not_ranked_on_five_rows(study, pomelo):
    run = fitted(study(pomelo, models=models("linear", "rsm"), validation={"test_size": 5}))
    assert extractml.compare(run).table["n"].tolist() == [24, 24]
    assert run.table("metrics").query("split == 'test'")["n"].tolist() == [5, 5]


@pytest.mark.parametrize("families", [["linear"], ["rsm", "gp"]])
def test_a_typo_is_named_once_whatever_the_models(study, families):
    run = fitted(study(sample("typo-in-response"), models=models(*families)))
    for result in (run, extractml.compare(run), extractml.explain(run), extractml.anova(run)):
        assert [code for code in codes(result) if code in ("outlier", "discounted-run")] == ["outlier"]
        assert "row 4 is 88.7" in said(result, "outlier")
    expected = said(run, "outlier").split("about ")[1].split(". ")[0]
    assert float(expected) == pytest.approx(8.87, abs=0.3)


def test_a_typo_among_replicates_is_named(study):
    table = sample("centred-peak")
    table.loc[14, "y"] = 1.963
    assert "row 15 is 1.963" in said(fitted(study(table, models=models("linear"))), "outlier")


@pytest.mark.parametrize("seed", range(4))
def test_the_dominant_factor_leads_and_equal_ones_share_a_rank(study, seed):
    table = box_behnken().eval("y = 20 + 2.1 * a + b + c")
    table["y"] += noise(15, 0.2, seed)
    ranks = extractml.explain(study(table, models=models("gp"))).table.set_index("factor")["rank"]
    assert ranks.to_dict() == {"a": 1, "b": 2, "c": 2}


def test_many_factors_are_explained_on_a_few_folds(study):
    table = pd.DataFrame(noise((32, 5)), columns=list("abcde")).eval("y = 20 + 3 * c")
    table["y"] += noise(32, 0.3, seed=1)
    explained = extractml.explain(study(table, models=models("lssvm"))).table
    assert explained["factor"][0] == "c"
    assert explained["rank"].tolist()[:2] == [1, 2]
    assert explained["vsr_low"][0] > 2
