"""Factors' scales, and responses' limits and logarithms. All data but the pomelo peel's are simulated."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest

import extractml
from extractml.config.loading import load_model_spec
from extractml.experiment.data import Data
from extractml.models.fitting import fit_models
from extractml.models.model import Task
from extractml.models.transform import Transform
from extractml.sklearn import Regressor

SPECS = [
    {"family": "rsm"},
    {"family": "gp"},
    {"family": "lssvm"},
    {"family": "svr", "tuner": "none"},
    {"family": "ann", "hidden": 2, "restarts": 1, "epochs": 20},
]
each_family = pytest.mark.parametrize("spec", SPECS, ids=lambda spec: spec["family"])
GRID = pd.DataFrame(product([1.0, 2, 3, 4], [1.0, 2, 3]), columns=["a", "b"])
NOISE = np.random.default_rng(0).normal(size=len(GRID))
RSM = load_model_spec({"family": "rsm"})


@each_family
def test_every_family_gives_one_answer_for_a_ratio_and_its_reciprocal(spec):
    y = 10 + GRID.a - 0.3 * GRID.a**2 + GRID.b + 0.1 * NOISE
    new = pd.DataFrame({"a": [1.5, 3.3], "b": [2.5, 1.2]})
    as_typed = Regressor(spec, 0).fit(GRID, y)
    inverted = Regressor(spec, 0).fit(GRID.assign(a=1 / GRID.a), y)
    assert inverted.predict(new.assign(a=1 / new.a)) == pytest.approx(as_typed.predict(new), rel=1e-6)
    assert "1/a" in inverted.findings_[0].message


def test_the_pomelo_optimum_is_the_same_in_g_per_ml(study, pomelo):
    result = extractml.optimize(study(pomelo.assign(a=(1 / pomelo.a).round(5))), jobs=1)
    best = result.table.iloc[0]
    assert 1 / best["a"] == pytest.approx(143, abs=2)
    assert best["y_predicted"] == pytest.approx(10.9, abs=0.05)
    assert "factor-scale" in {finding.code for finding in result.findings}


def test_a_declared_or_planned_scale_stays_linear():
    table = GRID.assign(b=2 ** (GRID.b - 1), y=NOISE)

    def scale(b, **keys):
        config = {"factors": {"a": {"low": 1, "high": 4}, "b": b}, "responses": ["y"], **keys}
        return extractml.Study(config, table).read_dataset().factors[1].scale

    assert scale({}) == "log"
    assert scale({"scale": "linear"}) == "linear"
    assert scale({"low": 1, "high": 4, "step": 1}, design={"type": "central-composite"}) == "linear"


@pytest.mark.parametrize(
    ("factor", "response", "key", "row"),
    [
        ({"scale": "log"}, {}, "factors.a.scale", 1),
        ({}, {"limits": [0, 2]}, "responses.y.limits", 3),
        ({}, {"limits": [5, 5]}, "responses.y.limits", None),
    ],
)
def test_values_that_contradict_a_scale_or_limit_are_refused(factor, response, key, row):
    table = GRID.assign(a=GRID.a - 1, y=GRID.b)
    with pytest.raises(extractml.InputError) as refusal:
        extractml.Study({"factors": {"a": factor, "b": {}}, "responses": {"y": response}}, table).read_dataset()
    assert (refusal.value.key, refusal.value.row) == (key, row)


@each_family
def test_no_family_passes_the_limits_of_a_share(spec):
    recovery = (33 * (GRID.a - 1) + NOISE).clip(0, 100).rename("recovery")
    model = Regressor(spec, 0).fit(GRID, recovery)
    new = pd.DataFrame({"a": np.linspace(0, 5, 21), "b": 2.0})
    low, high = model.predict_interval(new)
    predicted = model.predict(new)
    assert (low.min(), high.max()) == (0, 100)
    assert ((low <= predicted) & (predicted <= high) & (low < high)).all()


def test_limits_can_be_opened_and_a_search_can_see_past_them():
    new = pd.DataFrame({"a": [-3.0], "b": [1.0]})
    limited = Regressor({"family": "linear"}).fit(GRID, GRID.a + GRID.b)
    opened = Regressor({"family": "linear"}, limits=(None, None)).fit(GRID, GRID.a + GRID.b)
    assert limited.predict(new) == 0
    assert opened.predict(new) == pytest.approx(-2)
    assert limited.model_.without_limits().predict(new.to_numpy()) == pytest.approx(-2)


def test_draws_stay_within_the_limits():
    model = Regressor().fit(GRID, (GRID.a - 2 + NOISE).clip(0)).model_
    assert model.sample(GRID.to_numpy(), 200, np.random.default_rng(0)).min() >= 0


def test_held_out_predictions_are_limited_but_the_anovas_are_not(study):
    table = GRID.assign(y=[0, 0, 0, 0, 0, 1, 2, 3, 4, 9, 10, 12.0])
    run = extractml.fit(study(table, models={"linear": {"family": "linear"}}), jobs=1).runs[0]
    matrix = np.column_stack([np.ones(len(GRID)), GRID])
    least_squares = matrix @ np.linalg.lstsq(matrix, table.y, rcond=None)[0]
    assert least_squares.min() < 0
    assert run.table("diagnostics")["predicted"].tolist() == pytest.approx(least_squares)
    assert run.table("predictions")["predicted"].min() == 0


def test_a_held_out_row_decides_neither_the_limits_nor_the_logarithm():
    data = Data.of(GRID.to_numpy(), np.exp(2 * GRID.a + GRID.b).to_numpy())
    spoiled = replace(data, y=np.append(data.y[:-1], -5))
    tasks = [Task(np.arange(12) < 11, 0), Task(np.ones(12, bool), 0)]
    without_it, with_it = fit_models(RSM, spoiled, tasks, Transform.named("auto"))
    assert without_it.predict(data.x) == pytest.approx(data.y)
    assert (without_it.limits[0], with_it.limits[0]) == (0, -np.inf)
    assert with_it.transform.power == 1


def test_a_response_that_spans_decades_has_positive_and_narrow_intervals(study):
    truth = np.exp(2 * GRID.a - GRID.b)
    table = GRID.assign(y=truth * np.exp(0.05 * NOISE))
    config = study(table, models={"rsm": {"family": "rsm"}, "lssvm": {"family": "lssvm"}})
    for label in ("rsm", "lssvm"):
        result = extractml.predict(config, GRID, label, jobs=1)
        assert (result.table.y_low / truth).between(0.5, 1).all()
        assert (result.table.y_high / truth).between(1, 2).all()
        assert "response-scale" in {finding.code for finding in result.findings}
    as_typed = extractml.fit(config, overrides=["responses={y: {transform: none}}"], jobs=1).runs[0]
    assert as_typed.model("y", "rsm").transform.power == 1


def test_one_blank_or_typo_does_not_call_for_the_logarithm():
    for odd in (0.001, 5000):
        assert Transform.named("auto").chosen_for(np.append(10 + NOISE, odd)).power == 1
