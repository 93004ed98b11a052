"""The topology and weight searches, and the papers' configs."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.simulate_grapevine import grapevine_table
from extractml.config.models.network import AnnSpec
from extractml.experiment.data import Data
from extractml.models.fitting import fit_models
from extractml.models.model import Failure, Task
from extractml.models.network import topology_search, weight_search

X = np.linspace(0, 10, 60)[:, None]
WAVE = Data.of(X, np.sin(X[:, 0]) + np.random.default_rng(0).normal(0, 0.05, 60))


def fitted(data=WAVE, **keys):
    (model,) = fit_models(AnnSpec(family="ann", **keys), data, [Task(np.ones(len(data.y), bool), 0, details=True)])
    return model


def jobs_of(module, monkeypatch):
    """Collects every job that a search trains."""
    jobs = []
    train = module.train
    monkeypatch.setattr(module, "train", lambda batch: jobs.extend(batch) or train(batch))
    return jobs


@pytest.mark.parametrize("method", ["grow", "ga"])
def test_a_search_finds_that_a_wave_needs_several_bending_neurons(method):
    activations = {"hidden": ["tansig", "purelin"]}
    model = fitted(training="lm", hidden={"min": 1, "max": 6}, activations=activations, tuner=method, epochs=40)
    ranked = pd.DataFrame(model.tables["topologies"])
    assert ranked["mse"].is_monotonic_increasing
    assert ranked["rank"].tolist() == list(range(1, len(ranked) + 1))
    assert ranked["r2"][0] > 0.95
    assert ranked["topology"][0] == "-".join(map(str, model.predictor.sizes))
    assert model.predictor.sizes[1] >= 3
    assert dict(zip(*model.tables["tuning"].values(), strict=True))["functions"] == "tansig-purelin"


def test_growing_stops_when_neurons_no_longer_help():
    line = Data.of(X, X[:, 0] + np.random.default_rng(0).normal(0, 1, 60))
    model = fitted(line, training="lm", hidden={"min": 1, "max": 50}, tuner={"patience": 3})
    assert sorted(model.tables["topologies"]["weights"]) == [3 * n + 1 for n in range(1, model.predictor.sizes[1] + 4)]


@pytest.mark.parametrize("method", ["grow", "ga"])
def test_a_search_covers_wirings_trainings_and_depths(method):
    choices = {"wiring": ["feedforward", "cascade"], "training": ["lm", "br"]}
    model = fitted(**choices, hidden={"min": 2, "max": 2, "layers": [1, 2]}, epochs=3, tuner=method)
    ranked = pd.DataFrame(model.tables["topologies"])
    assert len(ranked) == len(ranked.groupby(["wiring", "training", "topology"])) == 8
    assert set(ranked["topology"]) == {"1-2-1", "1-2-2-1"}


def test_the_ga_trains_each_topology_once_and_never_on_the_rows_that_score_it(monkeypatch):
    jobs = jobs_of(topology_search, monkeypatch)
    tuner = {"method": "ga", "population": 50, "generations": 20}
    model = fitted(training="lm", hidden={"min": 3, "max": 10}, epochs=2, tuner=tuner)
    assert sorted(job.architecture.sizes[1] for job in jobs) == list(range(3, 11))
    assert ((~(jobs[0].fitted | jobs[0].validation)).sum(axis=0) == 1).all()
    assert model.tables["convergence"]["best"][-1] == model.tables["topologies"]["mse"][0]


@pytest.mark.parametrize("training", ["lm", "br", "gdm"])
def test_ga_bpnn_keeps_the_network_with_the_least_maximum_error(training, monkeypatch):
    jobs = jobs_of(weight_search, monkeypatch)
    tuner = {"method": "ga", "target": "weights", "population": 8, "generations": 4}
    model = fitted(training=training, hidden=4, activations=["tansig", "tansig"], epochs=15, tuner=tuner)
    best = model.tables["convergence"]["best"]
    assert np.abs(model.predict(X) - WAVE.y).max() == pytest.approx(best[-1])
    assert len(jobs) == len(best) == 4
    assert jobs[0].fitted.sum(axis=1).tolist() == [48] * 8


def test_ga_bpnn_combines_with_a_size_search_and_restarts():
    tuner = {"method": "ga", "target": "weights", "population": 6, "generations": 2}
    model = fitted(hidden={"min": 2, "max": 4}, restarts=3, epochs=10, tuner=tuner)
    assert {"topologies", "convergence"} <= set(model.tables)
    assert len(np.unique(model.predictor.weights, axis=0)) == 3


def test_a_search_on_three_runs_is_refused():
    failure = fitted(WAVE.take(np.arange(3)), hidden={"min": 1, "max": 3})
    assert isinstance(failure, Failure)
    assert "at least 4 settings" in failure.message


def test_the_bundled_grapevine_table_is_the_simulations(root):
    table = pd.read_csv(root / "data" / "grapevine-simulated.csv")
    pd.testing.assert_frame_equal(table, grapevine_table(), check_dtype=False)
    assert table.groupby("sample").size().tolist() == [3] * 630
    assert table[["cultivar", "organ", "harvest"]].nunique().sum() + 3 == 79


@pytest.mark.parametrize(
    ("name", "smaller", "networks"),
    [
        ("licorice-ga-bpnn", "validation.folds=3", {"bpnn", "ga-bpnn"}),
        ("strawberry-cascade-ann", "responses=[tpc]", {"feedforward", "cascade"}),
        ("grapevine-ann-ga", "responses=[gal]", {"ann-ga"}),
    ],
)
def test_a_papers_config_runs(cli, root, name, smaller, networks):
    done = cli("fit", root / "configs" / f"{name}.yaml", "--set", smaller, "--jobs", 1)
    assert done.status == 0, done.err
    ranked = pd.read_csv(f"{done.out.strip()}/topologies.csv")
    assert set(ranked["model"]) == networks


EACH_SIZE = {"method": "ga", "target": "weights", "population": 6, "generations": 2, "each_size": True}


def test_ga_bpnn_at_each_size_keeps_the_fittest_and_tests_all_on_the_same_rows(monkeypatch):
    jobs = jobs_of(weight_search, monkeypatch)
    model = fitted(hidden={"min": 2, "max": 4}, epochs=10, tuner=EACH_SIZE)
    table = pd.DataFrame(model.tables["topologies"])
    assert sorted(table["topology"]) == ["1-2-1", "1-3-1", "1-4-1"]
    assert table[["max_error", "train_max_error"]].max(axis=1).is_monotonic_increasing
    assert len({job.fitted[0].tobytes() for job in jobs}) == 1
    test = ~jobs[0].fitted[0]
    predicted = model.predict(X)
    assert table["max_error"][0] == pytest.approx(np.abs(predicted - WAVE.y)[test].max())
    assert table["r"][0] == pytest.approx(np.corrcoef(predicted[test], WAVE.y[test])[0, 1])
    assert table["train_r"][0] == pytest.approx(np.corrcoef(predicted[~test], WAVE.y[~test])[0, 1])


def test_ga_bpnn_at_each_size_never_sees_held_out_rows():
    spec = AnnSpec(family="ann", hidden={"min": 2, "max": 3}, epochs=5, tuner=EACH_SIZE)
    train = np.arange(60) % 4 > 0
    spoilt = Data.of(X, np.where(train, WAVE.y, 1000))
    first, second = (fit_models(spec, data, [Task(train, 0)])[0] for data in (WAVE, spoilt))
    np.testing.assert_array_equal(first.predict(X), second.predict(X))


@pytest.mark.parametrize("keys", [{"hidden": 3}, {"hidden": {"max": 3}, "training": ["lm", "br"]}])
def test_each_size_needs_a_range_of_sizes_and_no_other_choice(keys):
    with pytest.raises(ValueError, match="one layer's size alone"):
        AnnSpec(family="ann", tuner=EACH_SIZE, **keys)
