from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as theirs
from statsmodels.stats.multitest import multipletests

import extractml
from extractml.results.model_choice import choose_models
from extractml.stats.metrics import metrics
from extractml.validation.error_ratios import sign_flip_p
from extractml.validation.verdicts import holm, judge
from tests.helpers import box_behnken, fitted, noise, said

MODELS = {"mean": {"family": "mean"}, "linear": {"family": "linear"}, "rsm": {"family": "rsm"}}


@given(st.integers(0, 1000))
def test_metrics_agree_with_scikit_learn(seed):
    y, predicted = 5 + noise(12, seed=seed), 5 + noise(12, seed=seed + 1)
    names = {
        "r2": "r2_score",
        "mse": "mean_squared_error",
        "rmse": "root_mean_squared_error",
        "mae": "mean_absolute_error",
        "max_error": "max_error",
    }
    wanted = {name: getattr(theirs, function)(y, predicted) for name, function in names.items()}
    wanted |= {
        "mre_pct": 100 * theirs.mean_absolute_percentage_error(y, predicted),
        "r": stats.pearsonr(y, predicted)[0],
    }
    assert {name: metrics(y, predicted)[name] for name in wanted} == pytest.approx(wanted)


def test_theils_coefficient_the_sign_of_the_bias_and_zeros():
    scores = metrics(np.arange(1.0, 11), np.arange(2.0, 12))
    assert (scores["tic"], scores["bias"], scores["sep_pct"]) == pytest.approx((0.07512, 1, 100 / 5.5), abs=1e-5)
    assert np.isnan(metrics(np.arange(3.0), np.ones(3))["mre_pct"])


@pytest.mark.parametrize(("count", "tolerance"), [(9, 1e-12), (30, 0.02), (400, 0.02)])
def test_the_sign_flip_test_agrees_with_scipy(count, tolerance):
    differences = noise(count) + 1 / count**0.5
    wanted = stats.permutation_test(
        [differences], np.mean, permutation_type="samples", n_resamples=20_000, rng=0
    ).pvalue
    assert sign_flip_p(differences) == pytest.approx(wanted, abs=tolerance)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=8))
def test_holm_agrees_with_statsmodels(p):
    with mock.patch("gc.collect"):  # statsmodels collects at each call, which takes a second late in the suite
        wanted = multipletests(p, method="holm")[1]
    assert holm(np.array(p)) == pytest.approx(wanted)


def test_repeats_and_replicates_add_no_false_certainty():
    errors = [noise(10), noise(10, 2, seed=1)]
    for baselines in ([False, False], [False, True]):
        once = judge(errors, np.arange(10), baselines)[1]
        often = judge([np.tile(error, 20) for error in errors], np.tile(np.arange(10), 20), baselines)[1]
        assert (often.p, often.ratio_to_best_low) == pytest.approx((once.p, once.ratio_to_best_low))


@pytest.mark.parametrize("baselines", [[False, False], [False, True]])
def test_equally_good_models_are_seldom_called_worse(baselines):
    pairs = [judge([noise(12, seed=seed), noise(12, seed=seed + 500)], np.arange(12), baselines) for seed in range(300)]
    assert np.mean([any(judgement.verdict == "worse" for judgement in pair) for pair in pairs]) < 0.08


def test_the_ranking_is_by_held_out_error(study, pomelo):
    overfit = {"family": "lssvm", "gamma": 1e6, "sigma2": 0.05}
    result = extractml.compare(study(pomelo, models=MODELS | {"overfit": overfit}))
    table = result.table.set_index("model")
    assert table["train_r2"].idxmax() == "overfit" and table.index[0] == "rsm" and table["rmse"].is_monotonic_increasing
    assert table["verdict"].tolist() == ["best", "worse", "worse", "worse"]
    assert "overfits" in table["remark"]["overfit"] and said(result, "not-better-than-mean")
    # For a polynomial the held-out errors are the PRESS residuals, less the centre's.
    runs = fitted("study.yaml").rows_of("diagnostics", "y", "rsm").query("leverage > 0.5")
    assert table["mse"]["rsm"] == pytest.approx(np.mean((runs["residual"] / (1 - runs["leverage"])) ** 2))


def test_runs_are_ranked_together_only_on_the_same_data_and_folds(study, pomelo):
    first = study(pomelo, "first", models={"linear": MODELS["linear"]})
    together = extractml.compare(first, study(pomelo, "second")).table
    assert together[["model", "rank", "verdict"]].to_numpy().tolist() == [["rsm", 1, "best"], ["linear", 2, "worse"]]
    for code, other in (
        ("different-folds", study(pomelo, "a", validation={"scheme": "kfold"})),
        ("different-data", study(pomelo[1:], "b")),
    ):
        apart = extractml.compare(first, other)
        assert apart.table["rank"].tolist() == [1, 1] and said(apart, code)


def test_splits_gives_train_validation_test_and_all(study, pomelo):
    validation = {"scheme": "holdout", "test_size": 4, "validation_size": 3, "cross_validate": True}
    table = extractml.compare(study(pomelo, validation=validation), splits=True).table.set_index("split")
    assert table["n"].to_dict() == {"train": 22, "validation": 3, "test": 4, "all": 29, "cross-validation": 24}
    assert table["mse"]["all"] == pytest.approx(table["mse"][:3] @ table["n"][:3] / 29)
    assert extractml.compare("study.yaml").table["rmse"][0] == table["rmse"]["cross-validation"]


def test_best_is_the_gp_unless_it_is_detectably_beaten(study):
    models = {"linear": MODELS["linear"], "gp": {"family": "gp"}}
    table = box_behnken(4).eval("y = a + b")
    for sd, wanted in ((1, "gp"), (0, "linear")):
        run = fitted(study(table.assign(y=table["y"] + noise(27, sd, 3)), models=models))
        verdict = run.table("comparison").set_index("model")["verdict"]["gp"]
        assert (choose_models(run, "best")[0].labels["y"], verdict == "worse") == (wanted, wanted != "gp")


def test_without_held_out_figures_a_model_has_to_be_named(study, pomelo, cli):
    done = cli("optimize", study(pomelo, models=MODELS, validation={"scheme": "none"}))
    assert done.status == 2 and "--model" in done.err
    assert cli("optimize", "study.yaml", "--model", "rsm").table["y_cv_low"].notna().all()


def test_with_blocks_the_baseline_and_r2_rest_on_the_means_of_whole_blocks(study):
    table = pd.DataFrame({"a": noise(24), "y": 0.0, "day": np.arange(24) % 6})
    table["y"] = 3 * table["a"] + 10 * table["day"] + noise(24, 0.5, 1)
    models = {"mean": MODELS["mean"], "linear": MODELS["linear"]}
    run = fitted(study(table, dataset={"block": "day"}, models=models, validation={"test_size": 6}))
    assert run.rows_of("comparison", "y", "linear")["r2"][0] > 0.7
    predicted = run.model("y", "mean").predict(run.dataset.x, run.dataset.blocks)
    assert predicted.tolist() == pytest.approx(table.groupby("day")["y"].transform("mean"))
