"""What every model family has to do."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from extractml.config.loading import load_model_spec
from extractml.config.models.families import FAMILIES as REGISTERED
from extractml.experiment.data import Data
from extractml.models.fitting import fit_models
from extractml.models.model import Task
from extractml.models.scaling import Scaling
from extractml.sklearn import Regressor
from extractml.storage.records import from_json, to_json
from tests.helpers import FAMILIES, box_behnken, fitted, noise

every_family = pytest.mark.parametrize("spec", FAMILIES.values(), ids=FAMILIES)
TUNED = {
    "ifoa": {"family": "lssvm", "tuner": {"method": "ifoa", "population": 8, "generations": 5}},
    "early-stopping": {"family": "ann", "hidden": [3], "training": "lm"},
    "ga-bpnn": {
        "family": "ann",
        "hidden": [2],
        "epochs": 10,
        "tuner": {"method": "ga", "target": "weights", "population": 4, "generations": 2},
    },
    "topology": {"family": "ann", "hidden": {"min": 1, "max": 2}, "epochs": 10, "training": "lm"},
}


def test_the_tests_cover_every_family():
    assert FAMILIES.keys() == REGISTERED.keys()


@pytest.mark.parametrize(
    "validation", [{"scheme": "leave-one-out"}, {"scheme": "kfold", "repeats": 2}, {"scheme": "holdout"}], ids=str
)
def test_a_held_out_response_never_changes_its_own_prediction(study, pomelo, validation):
    def held_out(table):
        config = study(table, models=FAMILIES | TUNED, validation=validation, responses={"y": {"transform": "log"}})
        return fitted(config).held_out("y").set_index(["row", "model", "repeat"])["predicted"]

    before = held_out(pomelo)
    row = before.index[0][0]
    pomelo.loc[row - 1, "y"] = 50
    after = held_out(pomelo)
    assert set(after[row].index.get_level_values("model")) == set(FAMILIES | TUNED)
    np.testing.assert_allclose(after[row], before[row], rtol=1e-9)
    assert validation["scheme"] == "holdout" or not np.allclose(after, before)


@every_family
def test_a_batch_of_folds_equals_plain_refits(spec, pomelo):
    data = Data.of(pomelo.to_numpy()[:, :4], pomelo["y"].to_numpy())
    spec = load_model_spec(spec)
    tasks = [Task(data.rows != row, seed=row) for row in (1, 14, 29)]
    for task, shared in zip(tasks, fit_models(spec, data, tasks), strict=True):
        (alone,) = fit_models(spec, data.take(task.train), [replace(task, train=np.ones(28, bool))])
        np.testing.assert_allclose(shared.predict(data.x), alone.predict(data.x), rtol=1e-6)


@every_family
def test_a_stored_model_predicts_the_same(spec, pomelo):
    table = pomelo.assign(solvent=np.resize(["water", "ethanol"], 29))
    inputs = table.drop(columns="y")
    if spec["family"] == "rsm":
        spec = spec | {"order": "linear"}
    model = Regressor(spec, 0).fit(inputs, table["y"])
    low, high = model.predict_interval(inputs)
    stored = from_json(to_json(model.model_))
    x = model.data_.x
    assert (low < stored.predict(x)).all() and (stored.predict(x) < high).all()
    # With older libraries, the last digit may differ.
    np.testing.assert_allclose(stored.predict(x), model.model_.predict(x), rtol=1e-13)
    np.testing.assert_allclose(stored.interval(x), [low, high], rtol=1e-13)


@every_family
def test_blocks_shift_training_rows_and_leave_predictions_in_between(spec, study):
    table = pd.concat([box_behnken(), box_behnken()], ignore_index=True)
    table["y"] = 10 + 2 * table["a"] + np.repeat([-5, 5], 15) + noise(30, 0.1)
    run = fitted(
        study(
            table.assign(day=np.repeat(["mon", "tue"], 15)),
            dataset={"block": "day"},
            models={"m": spec},
            validation={"scheme": "none"},
        )
    )
    model = run.model("y", "m")
    assert model.block_effects == pytest.approx([-5, 5], abs=0.15)
    assert model.predict(np.zeros((1, 3))) == pytest.approx(10, abs=0.3)


@every_family
def test_passes_scikit_learns_estimator_checks(spec):
    # The checks' regression problem has one informative input among ten, and wants R² above 0.5.
    if spec["family"] == "stepwise":
        spec = spec | {"order": "linear"}
    if spec["family"] == "rsm":
        spec = {"family": "rsm", "order": "auto"}
    results = check_estimator(Regressor(spec, random_state=0), on_fail=None, on_skip=None)
    assert len(results) > 40
    assert {result["check_name"]: result["exception"] for result in results if result["status"] == "failed"} == {}


def test_works_in_a_pipeline_and_a_grid_search(pomelo):
    pipeline = make_pipeline(StandardScaler(), Regressor({"family": "lssvm", "sigma2": 8}))
    search = GridSearchCV(pipeline, {"regressor__spec__gamma": [0.001, 1000]}, cv=3, scoring="neg_mean_squared_error")
    assert search.fit(pomelo[list("abcd")], pomelo["y"]).best_params_ == {"regressor__spec__gamma": 1000}


def test_an_unknown_level_is_named(pomelo):
    model = Regressor({"family": "linear"}).fit(pd.DataFrame({"solvent": ["water", "acetone"] * 3}), np.arange(6.0))
    with pytest.raises(ValueError, match=r"'watr'.*'water'"):
        model.predict(pd.DataFrame({"solvent": ["watr"]}))


@pytest.mark.parametrize(
    ("normalization", "inputs", "targets"),
    [
        ("minmax", [-1, -0.5, 1], [-1, 0, 1]),
        ("coded", [-1, -0.5, 1], [-1, 0, 1]),
        ("minmax-01", [0, 0.25, 1], [0, 0.5, 1]),
        ("zscore", np.array([-5, -2, 7]) / 39**0.5, [-1, 0, 1]),
        ("none", [10, 20, 50], [2, 4, 6]),
    ],
)
def test_normalizations(normalization, inputs, targets):
    data = Data.of(np.array([[10.0], [20], [50]]), np.array([2.0, 4, 6]))
    scaling = Scaling.learn(data, normalization)
    assert scaling.inputs(data.x)[:, 0] == pytest.approx(inputs)
    assert scaling.targets(data.y) == pytest.approx(targets)
