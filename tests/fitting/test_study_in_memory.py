import pickle
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import extractml
from extractml import InputError, Study
from extractml.config.loading import load_config, parse_config


@pytest.fixture
def settings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return {"factors": list("abcd"), "responses": ["y"], "models": {"rsm": {"family": "rsm"}}}


def run_of(study, **options):
    return extractml.fit(study, jobs=1, **options).runs[0]


def test_every_form_gives_the_numbers_of_the_files(settings, pomelo, study):
    path = study(pomelo, dataset={"exclude_rows": [2]})
    expected = run_of(path)
    settings["dataset"] = {"exclude_rows": (np.int64(2),)}
    forms = [
        Study(settings, table=pomelo),
        Study(settings | {"factors": pomelo.columns[:4]}, table=Path("study.csv")),
        Study(load_config(path)),
        Study(load_config(path), table=pomelo),
        Study(path),
        Study(path, table=pomelo),
    ]
    for number, form in enumerate(forms):
        run = run_of(form, runs_dir=f"runs-{number}")
        assert run.path.name == expected.path.name
        assert_frame_equal(run.table("predictions"), expected.table("predictions"), check_exact=True)


def test_every_function_takes_it(settings, pomelo, study):
    path = study(pomelo)
    in_memory = Study(settings, table=pomelo)
    options = {"overrides": ["validation.folds=4", "models.rsm.order=linear"], "seed": 5, "jobs": 1}
    calls = {"anova": (), "explain": (), "optimize": (), "predict": (pomelo,), "confirm": (pomelo,), "suggest": (1,)}
    for name, arguments in calls.items():
        function = getattr(extractml, name)
        expected = function(path, *arguments, runs_dir="files", **options).table
        assert_frame_equal(function(in_memory, *arguments, **options).table, expected, check_exact=True)
    assert "4" in extractml.compare(in_memory, **options).notes[0].partition(".")[0]
    assert run_of(in_memory, seed=5).config.seed == 5
    assert (in_memory.config.seed, in_memory.config.validation.scheme) == (0, "auto")


def test_later_changes_do_not_reach_it(settings, pomelo):
    measured = pomelo.y.to_numpy(copy=True)
    study = Study(settings, table=pomelo)
    settings["factors"].pop()
    settings["models"]["rsm"]["order"] = "linear"
    pomelo.loc[0, "y"] = -1
    run = run_of(study, seed=1)
    assert list(run.config.factors) == list("abcd")
    assert run.config.models["rsm"].order == "supported"
    assert run.table("data").y.tolist() == measured.tolist()
    assert "dataset" not in settings


def test_its_run_stands_alone_and_takes_changed_goals(settings, pomelo):
    study = Study(settings, table=pomelo)
    highest = extractml.optimize(study, jobs=1)
    folder = shutil.move(highest.run.path, "moved")
    assert_frame_equal(extractml.optimize(folder).table, highest.table)
    lowest = extractml.optimize(folder, overrides=["responses.y.goal=minimize"])
    assert lowest.table.y_predicted[0] < pomelo.y.median() < highest.table.y_predicted[0]


def test_several_are_fitted_by_workers(settings, pomelo, monkeypatch):
    monkeypatch.setattr("extractml.workers._SECONDS_WORTH_A_POOL", -1)
    settings["models"] = {"mean": {"family": "mean"}}
    studies = [Study(settings, table=pomelo.assign(y=pomelo.y + shift)) for shift in range(8)]
    runs = extractml.fit(studies[0], studies[1:], jobs=2).runs
    assert [run.table("data").y[0] for run in runs] == [pomelo.y[0] + shift for shift in range(8)]


def test_it_says_what_it_holds(settings, pomelo):
    study = pickle.loads(pickle.dumps(Study(settings, table=pomelo)))
    table = f"<DataFrame of {len(pomelo)} rows>"
    assert repr(study) == f"Study('study', factors=['a', 'b', 'c', 'd'], responses=['y'], table={table})"


def test_faults_name_keys_and_python_arguments(settings, pomelo):
    with pytest.raises(InputError) as error:
        Study(settings | {"seed": -1, "optimise": {}}, table=pomelo)
    assert [(fault.key, fault.line) for fault in error.value.faults] == [("seed", None), ("optimise", None)]
    with pytest.raises(InputError, match="`table=`"):
        run_of(Study(settings))
    with pytest.raises(InputError, match=r"`table=`.*ndarray"):
        Study(settings, table=pomelo.to_numpy())
    with pytest.raises(InputError, match="`overrides=`"):
        run_of(Study(settings, table=pomelo), overrides="sead=1")


def test_a_run_refuses_a_table_that_no_run_has(settings, pomelo):
    run = run_of(Study(settings, table=pomelo))
    with pytest.raises(InputError, match="Did you mean 'metrics'"):
        run.table("metric")
    assert run.table("weights").empty
    assert_frame_equal(run.table("data"), pd.read_csv(run.path / "data.csv"), check_dtype=False)


def test_a_config_can_be_checked_as_text():
    assert parse_config("factors: [a]\nresponses: [y]", "draft.yaml").name == "draft"
