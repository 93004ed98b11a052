"""Training, and what a fitted network reports."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from extractml.config.models.network import AnnSpec
from extractml.experiment.data import Data, Factor
from extractml.models.fitting import fit_models
from extractml.models.model import Failure, Task
from extractml.models.network import family, sample, tables, training

FUNCTIONS = {"tansig": np.tanh, "logsig": lambda net: 1 / (1 + np.exp(-net)), "purelin": lambda net: net}
LM = {"training": "lm", "early_stopping": 0}
SPECS = [
    {},
    {"training": "lm", "restarts": 3},
    {"training": "br", "wiring": "cascade", "hidden": [3, 2], "epochs": 30},
    {"training": "gdm", "epochs": 30},
    {**LM, "restarts": 64, "hidden": 4, "epochs": 8},
    {"training": "lm", "hidden": {"min": 1, "max": 3}, "activations": {"output": ["tansig", "purelin"]}},
    {"hidden": 3, "tuner": {"method": "ga", "target": "weights", "population": 4, "generations": 2}},
]


def surface(x):
    return 50 + 8 * x[:, 0] - 5 * x[:, 1] ** 2 + 3 * x[:, 0] * x[:, 1]


def study(rows=30, noise=0.3):
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, (rows, 3))
    return Data.of(x, surface(x) + rng.normal(0, noise, rows))


def survey(levels=14, rows=280):
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.uniform(20, 80, rows), np.arange(rows) % levels])
    y = np.sin(x[:, 0] / 20) + rng.normal(size=levels)[x[:, 1].astype(int)] + rng.normal(0, 0.1, rows)
    return Data.of(x, y, (Factor("heat"), Factor("cultivar", tuple(f"c{level}" for level in range(levels)))))


def fitted(data, validation=None, **keys):
    train = np.ones(len(data.y), bool) if validation is None else ~validation
    (model,) = fit_models(AnnSpec(family="ann", **keys), data, [Task(train, 0, validation, details=True)])
    return model


def table(model, name):
    return pd.DataFrame(model.tables[name])


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"training": "lm", "hidden": [3, 2], "wiring": "cascade", "activations": ["logsig", "tansig", "logsig"]},
        {"training": "lm", "activations": ["purelin", "tansig"], "restarts": 3, "normalization": "zscore"},
        {"training": "br", "restarts": 3, "combine": "best", "normalization": "minmax-01"},
    ],
)
def test_a_hand_calculation_from_the_tables_gives_the_prediction(keys):
    model = fitted(survey(levels=3, rows=30), **keys)
    scaling = table(model, "scaling").set_index("variable")
    actual = pd.Series({"heat": 47.0, "cultivar[c0]": 0, "cultivar[c1]": 0, "cultivar[c2]": 1})
    outputs = []
    for _, weights in table(model, "weights").groupby("network"):
        values = {"(bias)": 1, **((actual - scaling["offset"]) / scaling["scale"]).dropna()}
        for (layer, neuron), rows in weights.groupby(["layer", "neuron"]):
            net = sum(row.weight * values[row.source] for row in rows.itertuples())
            values[f"layer{layer}[{neuron}]"] = output = FUNCTIONS[rows["activation"].iloc[0]](net)
        outputs.append(output * scaling.loc["y", "scale"] + scaling.loc["y", "offset"])
    assert model.predict(np.array([[47.0, 2]])) == pytest.approx(np.mean(outputs))


@pytest.mark.parametrize("keys", SPECS)
def test_a_model_depends_on_its_own_rows_and_on_no_other_task(keys, monkeypatch):
    data = study(20)
    spec = AnnSpec(family="ann", **keys)
    tasks = [Task(np.arange(20) != row, seed=row) for row in range(3)]
    together = fit_models(spec, data, tasks)[1].predict(data.x)
    changed = replace(data, y=np.where(np.arange(20) == 1, 500, data.y))
    np.testing.assert_array_equal(fit_models(spec, changed, tasks)[1].predict(data.x), together)
    monkeypatch.setattr(training, "_STACK_NUMBERS", 3000)
    np.testing.assert_allclose(fit_models(spec, data, tasks[1:2])[0].predict(data.x), together, rtol=1e-9)


def test_lm_follows_a_plain_levenberg_marquardt_loop(monkeypatch):
    data = study(12)
    start = np.random.default_rng(1).uniform(-1, 1, 11)
    monkeypatch.setattr(sample, "nguyen_widrow", lambda *_: start[None])
    model = fitted(data, **LM, hidden=2, epochs=6)
    feed = np.column_stack([np.ones(12), model.scaling.inputs(data.x)])

    def errors(w):
        return w[8] + np.tanh(feed @ w[:8].reshape(2, 4).T) @ w[9:] - model.scaling.targets(data.y)

    weights = start
    mu = 0.001
    for _ in range(6):
        jacobian = np.array([errors(weights + 1e-20j * nudge).imag / 1e-20 for nudge in np.eye(11)]).T
        while True:
            trial = weights - np.linalg.solve(jacobian.T @ jacobian + mu * np.eye(11), jacobian.T @ errors(weights))
            if (errors(trial) ** 2).sum() < (errors(weights) ** 2).sum():
                break
            mu *= 10
        weights, mu = trial, mu / 10
    np.testing.assert_allclose(model.predictor.weights[0], weights, rtol=1e-6)


@pytest.mark.parametrize("keys", [LM, {"training": "br"}, {"restarts": 2, "wiring": "cascade"}])
def test_eliminating_levels_changes_no_prediction(keys, monkeypatch):
    data = survey()
    calls = []
    system = training.LevelSystem
    monkeypatch.setattr(training, "LevelSystem", lambda *arguments: calls.append(1) or system(*arguments))
    eliminated = fitted(data, **keys, hidden=3, epochs=8).predict(data.x)
    assert len(calls) == 8
    monkeypatch.setattr(sample, "_MANY_LEVELS", 1000)
    np.testing.assert_allclose(fitted(data, **keys, hidden=3, epochs=8).predict(data.x), eliminated, atol=1e-5)
    assert len(calls) == 8


def test_a_3_9_1_network_trains_on_12_rows_with_replicates():
    data = study(12)
    data = Data.of(data.x[[*range(10), 0, 0]], data.y)
    model = fitted(data, **LM, hidden=[9])
    np.testing.assert_allclose(model.predict(data.x[1:10]), data.y[1:10], atol=1e-3)
    assert model.predict(data.x[:1]) == pytest.approx(data.y[[0, 10, 11]].mean(), abs=1e-3)
    assert [finding.code for finding in model.findings] == ["more-weights-than-runs"]
    assert "46 weights for 12 runs" in model.findings[0].message
    assert fitted(study(), **LM, hidden=[2]).findings == ()


def test_the_goal_and_the_curve_are_in_the_responses_units():
    data = study()
    model = fitted(data, **LM, goal=0.5)
    curve = table(model, "learning_curves")["train"]
    assert table(model, "training")["stopped"].item() == "goal"
    assert curve.iloc[-1] == pytest.approx(np.mean((model.predict(data.x) - data.y) ** 2))
    assert curve.iloc[-1] <= 0.5 < curve.iloc[-2]
    assert curve.is_monotonic_decreasing


def test_a_table_past_the_limit_of_rows_is_refused(monkeypatch):
    monkeypatch.setattr(family, "MOST_ROWS", 30)
    assert not isinstance(fitted(study(30), **LM), Failure)
    assert "at most 30 rows, not 31" in fitted(study(31), **LM).message


def test_long_curves_are_thinned_but_keep_their_ends_and_best_epochs(monkeypatch):
    keys = {"training": "gdm", "restarts": 3, "epochs": 200}
    whole = table(fitted(study(), **keys), "learning_curves").set_index(["network", "epoch"])
    monkeypatch.setattr(tables, "_MOST_CURVE_ROWS", 20)
    model = fitted(study(), **keys)
    thinned = table(model, "learning_curves").set_index(["network", "epoch"])
    assert len(thinned) < 30 < len(whole)
    pd.testing.assert_frame_equal(thinned, whole.loc[thinned.index])
    for network in table(model, "training").itertuples():
        assert {0, network.best_epoch, network.epochs} <= set(thinned.loc[network.network].index)


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({**LM, "epochs": 2}, "epochs"),
        (LM, "gradient"),
        ({**LM, "mu": 1e-12, "mu_inc": 1e30}, "damping"),
        ({"training": "br"}, "converged"),
        ({"training": "gdm", "early_stopping": 0, "learning_rate": 100}, "diverged"),
    ],
)
def test_a_fit_says_why_it_stopped(keys, reason):
    model = fitted(study(), **keys)
    assert table(model, "training")["stopped"].item() == reason
    assert np.isfinite(model.predict(study().x)).all()
    assert ("training-diverged" in [finding.code for finding in model.findings]) == (reason == "diverged")


def test_early_stopping_keeps_the_best_weights_on_the_validation_rows():
    data = study(40, noise=2)
    validation = np.arange(40) >= 30
    model = fitted(data, validation, training="lm")
    (summary,) = table(model, "training").query("kept").itertuples()
    curve = table(model, "learning_curves").query(f"network == {summary.network}").set_index("epoch")["validation"]
    assert (summary.stopped, summary.rows, summary.epochs) == ("validation", 30, curve.idxmin() + 6)
    assert curve.min() == pytest.approx(np.mean((model.predict(data.x) - data.y)[validation] ** 2))


def test_early_stopping_holds_out_whole_groups():
    data = study(10)
    model = fitted(Data.of(np.repeat(data.x, 3, axis=0), np.repeat(data.y, 3)), training="lm", early_stopping=0.2)
    assert table(model, "training")["rows"].item() == 24


def test_best_keeps_the_restart_with_the_least_validation_error():
    model = fitted(study(), training="lm", restarts=6, combine="best")
    summary = table(model, "training")
    assert summary["kept"].tolist() == (summary["validation_mse"] == summary["validation_mse"].min()).tolist()
    assert set(model.tables["weights"]["network"]) == set(summary["network"][summary["kept"]])


def test_momentum_descends_to_the_least_squares_line():
    data = study()
    keys = {"training": "gdm", "early_stopping": 0, "learning_rate": 0.2, "hidden": 2, "activations": "purelin"}
    terms = np.column_stack([np.ones(30), data.x])
    np.testing.assert_allclose(fitted(data, **keys).predict(data.x), terms @ np.linalg.lstsq(terms, data.y)[0], 1e-4)


@pytest.mark.parametrize("output", ["tansig", "logsig"])
def test_a_bounded_output_can_predict_beyond_the_best_run(output):
    x = np.linspace(0, 1, 15)[:, None]
    model = fitted(Data.of(x, 10 * x[:, 0]), **LM, hidden=2, activations=["tansig", output], epochs=100)
    assert 10.2 < model.predict(np.array([[1.06]])).item() < 10.8


def test_the_default_finds_a_peak_and_counts_its_effective_weights():
    model = fitted(study(20))
    new = study(200).x[100:]
    assert np.sqrt(np.mean((model.predict(new) - surface(new)) ** 2)) < 0.6
    assert table(model, "training")["effective_weights"].between(4, 16).all()
    assert "effective weights" in model.findings[0].message


def test_the_default_follows_a_wave_where_the_runs_show_one():
    x = np.linspace(0, 12, 40)[:, None]
    model = fitted(Data.of(x, np.sin(x[:, 0]) + np.random.default_rng(0).normal(0, 0.1, 40)))
    assert np.abs(model.predict(x) - np.sin(x[:, 0])).max() < 0.3


def test_replicate_assays_do_not_make_regularization_fit_the_noise():
    data = study(25, noise=1.5)
    rows = np.repeat(np.arange(25), 3)
    assays = Data.of(data.x[rows], data.y[rows]).grouped_by(rows)
    single, triple = (table(fitted(one), "training")["effective_weights"].mean() for one in (data, assays))
    assert triple == pytest.approx(single, abs=2)


@given(
    keys=st.sampled_from(SPECS[:4] + SPECS[-1:]),
    rows=st.integers(1, 6),
    scale=st.sampled_from([0, 1e-30, 1, 1e30]),
    constant=st.booleans(),
    normalization=st.sampled_from(["minmax", "zscore", "none"]),
)
def test_tiny_constant_and_huge_tables_give_finite_predictions(keys, rows, scale, constant, normalization):
    data = study(rows)
    data = Data.of(data.x * scale, np.full(rows, 3.0) if constant else data.y * scale)
    assert np.isfinite(fitted(data, **{**keys, "epochs": 15}, normalization=normalization).predict(data.x)).all()


@pytest.mark.parametrize("keys", [{"hidden": [500, 500]}, {"hidden": 500, "restarts": 10_000}])
def test_too_many_weights_are_refused(keys):
    failure = fitted(study(), **keys)
    assert isinstance(failure, Failure)
    assert "limit" in failure.message


@pytest.mark.parametrize("keys", SPECS)
def test_a_spec_survives_being_written_out(keys):
    spec = AnnSpec(family="ann", **keys)
    assert AnnSpec.model_validate(spec.model_dump(mode="json")) == spec


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"hidden": {"min": 5, "max": 3}}, "min must not be above max"),
        ({"hidden": [3], "activations": ["tansig"] * 3}, "do not suit"),
        ({"tuner": "ga"}, "no topology to choose"),
        ({"tuner": {"method": "grow", "target": "weights"}}, "needs `method: ga`"),
        ({"training": "lm", "prior": "smooth"}, "prior is a setting"),
        ({"restarts": 10_000, "epochs": 100_000}, "past the limit"),
    ],
)
def test_a_contradictory_spec_is_refused(keys, words):
    with pytest.raises(ValidationError, match=words):
        AnnSpec(family="ann", **keys)
