import io
import itertools
import re
import shutil
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import stats

import extractml
from extractml.cli.plot import _KINDS
from extractml.figures.drawing import DrawingJob
from extractml.fitting.open_study import open_study
from extractml.plots.inputs import PlotInputs
from extractml.plots.registry import KINDS, plan
from extractml.plots.rendering import render
from extractml.results.model_choice import choose_models
from extractml.workers import Workers

RSM = {"rsm": {"family": "rsm"}}


def fitted(folder, table, **config):
    responses = config.setdefault("responses", ["y"])
    config.setdefault("factors", [name for name in table if name not in responses])
    config.setdefault("models", RSM)
    return open_study(extractml.Study(config, table=table), runs_dir=folder, jobs=1)


def inputs_of(run):
    return PlotInputs(run, choose_models(run, None)[0], Workers(1))


def composite_table():
    coded = np.vstack([list(itertools.product([-1, 1], repeat=3)), 2 * np.eye(3), -2 * np.eye(3), np.zeros((5, 3))])
    a, b, c = coded.T
    noise = np.random.default_rng(0).normal(0, 0.3, (2, len(coded)))
    table = pd.DataFrame(coded * (10, 5, 2) + (50, 30, 8), columns=["heat", "time", "ratio"])
    return table.assign(y=20 + 2 * a - a * a - b * b + a * b + c - c * c + noise[0], z=5 + a - b + noise[1])


@pytest.fixture(scope="module")
def composite(tmp_path_factory):
    network = {"family": "ann", "training": "lm", "hidden": {"min": 2, "max": 3}, "epochs": 10, "responses": ["y"]}
    machine = {"family": "lssvm", "tuner": {"method": "ifoa", "generations": 3, "population": 5}, "responses": ["y"]}
    return fitted(
        tmp_path_factory.mktemp("runs"),
        composite_table(),
        factors={"heat": {"unit": "°C", "label": "$x_1$ <b>"}, "time": {"unit": "min"}, "ratio": {}},
        responses={"y": {"label": "IC₅₀", "unit": "mg g-1"}, "z": {"goal": "minimize"}},
        models=RSM | {"ann": network, "lssvm": machine, "mean": {"family": "mean"}},
        validation={"scheme": "holdout"},
        optimize={"goals": {"y": {"at_least": 17}, "z": {"at_most": 5.5}}, "model": {"y": "rsm", "z": "rsm"}},
    )


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind not in ("optimum-search", "progress")])
def test_every_kind_is_drawn_and_names_its_model(composite, kind, tmp_path):
    result = extractml.plot(composite, kind, tmp_path / "figure.png", dpi=50, jobs=1)
    assert np.asarray(Image.open(result.path)).std() > 5
    assert len(result.table)
    assert kind == "comparison" or re.search("RSM|ANN|LS-SVM", result.caption)


def test_the_help_and_the_manual_list_every_kind(root):
    assert set(re.findall(r"[a-z-]+", _KINDS)) - {"or"} == set(KINDS)
    manual = (root / "docs" / "figures.md").read_text(encoding="utf-8")
    assert all(f"| `{kind}` |" in manual for kind in KINDS)


@pytest.mark.parametrize("model", ["rsm", "ann"])
def test_the_grid_is_what_predict_gives(composite, cli, model):
    arguments = ["--response", "y", "--model", model, "--x", "time", "--y", "X1", "--hold", "ratio=9"]
    done = cli("plot", composite.path, "surface", *arguments, "-o", "grid.csv")
    assert "ratio 9" in done.err
    grid = pd.read_csv("grid.csv")
    assert list(grid)[:3] == ["time", "heat", "y_predicted"]
    assert (grid["ratio"] == 9).all()
    expected = extractml.predict(composite, grid[["heat", "time", "ratio"]], model).table
    np.testing.assert_allclose(grid["y_predicted"], expected["y_predicted"], rtol=1e-9)
    assert grid["outside"].tolist() == expected["outside"].tolist()


def test_profiles_are_what_predict_gives(composite):
    table = extractml.plot(composite, "profiles", response="y", model="rsm").table
    expected = extractml.predict(composite, table[["heat", "time", "ratio"]], "rsm").table
    for column in ("y_predicted", "y_low", "y_high"):
        np.testing.assert_allclose(table[column], expected[column])


def test_a_central_composite_design_is_drawn_where_it_was_explored(composite):
    result = extractml.plot(composite, "contour", response="y", x="heat", y="time")
    assert result.table[["heat", "time", "ratio"]].agg(["min", "max"]).to_numpy().tolist() == [[40, 25, 8], [60, 35, 8]]
    assert not result.table["outside"].any()
    assert "centre of the design: ratio 8." in result.caption
    whole = extractml.plot(composite, "contour", response="y", x="heat", y="time", whole_range=True)
    assert whole.table["heat"].max() == 70
    assert "extrapolations" in whole.caption


def test_the_overlay_goes_through_the_optimum_and_marks_what_meets_the_limits(composite):
    table = extractml.plot(composite, "overlay", x="heat", y="time").table
    assert table["ratio"].unique() == pytest.approx(extractml.optimize(composite).table["ratio"][0])
    assert table["meets_limits"].tolist() == table.eval("y_predicted >= 17 and z_predicted <= 5.5").tolist()
    assert 0 < table["meets_limits"].mean() < 1


def test_limits_that_cannot_be_met_still_have_an_overlay(composite):
    result = extractml.plot(composite, "overlay", overrides=["optimize.goals.y.at_least=99"])
    assert "no setting that is shown" in result.caption


def test_the_pareto_chart_has_the_t_values_of_least_squares(composite):
    import statsmodels.formula.api as smf

    coded = (composite_table() - [50, 30, 8, 0, 0]) / [10, 5, 2, 1, 1]
    fit = smf.ols("y ~ (heat + time + ratio)**2 + I(heat**2) + I(time**2) + I(ratio**2)", coded).fit()
    table = extractml.plot(composite, "pareto", response="y").table
    np.testing.assert_allclose(table["abs_t"], np.sort(fit.tvalues[1:].abs())[::-1])
    np.testing.assert_allclose(table["t_limit"], stats.t.ppf(0.975, fit.df_resid))


def test_the_regression_plot_gives_each_splits_correlation(composite, tmp_path):
    result = extractml.plot(composite, "regression", tmp_path / "figure.svg", response="y", model="ann")
    text = result.path.read_text(encoding="utf-8")
    assert sorted(result.table["row"]) == list(range(1, 20))
    for rows in (result.table, result.table.query("split == 'train'")):
        assert f"R = {stats.pearsonr(rows['observed'], rows['predicted'])[0]:.4f}".replace("-", "−") in text


def test_files_have_the_asked_size_and_are_as_journals_want(composite, tmp_path):
    def content(ending):
        path = tmp_path / f"figure.{ending}"
        extractml.plot(composite, "surface", path, response="y", x="heat", y="time", width=127, dpi=100, font="arial")
        return path.read_bytes()

    png = Image.open(io.BytesIO(content("png")))
    tiff = Image.open(io.BytesIO(content("tiff")))
    for picture in (png, tiff):
        assert (picture.width, picture.mode) == (500, "RGB")
        assert picture.info["dpi"] == pytest.approx((100, 100), abs=0.01)
    assert tiff.info["compression"] == "tiff_lzw"
    assert png.tobytes() == tiff.tobytes()
    pdf = content("pdf")
    assert re.search(rb"/MediaBox \[ 0 0 360 ", pdf) and b"/FontFile2" in pdf and b"/Type3" not in pdf
    eps = content("eps")
    assert re.search(rb"%%BoundingBox: 0 0 360 ", eps) and b"/FontType 42" in eps
    svg = ElementTree.fromstring(content("svg"))
    assert svg.get("width") == "360pt"
    assert {"$x_1$ <b> (°C)", "IC₅₀ (mg g⁻¹)"} <= {element.text for element in svg.iter()}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["contours"], "The kinds are: surface"),
        (["contour", "--x", "heta"], "--x: there is no factor 'heta'"),
        (["contour", "--x", "heat", "--y", "heat"], "two different factors"),
        (["contour", "--response", "w"], "--response: there is no response 'w'"),
        (["contour", "--response", "z", "--model", "ann"], "no fit for z"),
        (["contour", "--model", "mean"], "is the mean"),
        (["contour", "--hold", "middle"], "--hold: give centre, optimum"),
        (["contour", "--hold", "time=soon"], "time takes a plain number"),
        (["contour", "--font", "No Such Sans"], "--font: the font 'No Such Sans' is not installed"),
        (["contour", "--dpi", "100000"], "--dpi: give a whole number from 50 to 1200"),
        (["contour", "--width", "3"], "--width: give millimetres"),
        (["contour", "--width", "400", "--dpi", "1200"], "pixels"),
        (["surface", "--view", "-20,30"], "--view: give two angles"),
        (["predicted", "--x", "heat"], "does not apply to predicted"),
        (["optimum-search"], "Cannot draw optimum-search"),
    ],
)
def test_a_wrong_request_names_its_cause(composite, cli, arguments, message):
    done = cli("plot", composite.path, *arguments, "-o", "figure.png")
    assert done.status == 2
    assert message in " ".join(done.err.split())
    assert not Path("figure.png").exists()


def test_only_its_own_unedited_file_is_replaced(composite, cli):
    command = ("plot", composite.path, "predicted", "-o", "numbers.csv")
    assert cli(*command).status == cli(*command, "--response", "z").status == 0
    Path("numbers.csv").write_text("mine")
    assert cli(*command).status == 2
    assert Path("numbers.csv").read_text() == "mine"
    assert cli(*command, "--force").status == 0


def test_a_mixture_fills_its_triangle(tmp_path):
    shares = np.array([parts for parts in itertools.product(range(4), repeat=4) if sum(parts) == 3]) / 3
    table = pd.DataFrame(shares, columns=list("abcd"))
    run = fitted(tmp_path, table.assign(y=shares @ (1, 2, 4, 3) + np.random.default_rng(0).normal(0, 0.05, 20)))
    for kind in ("contour", "surface"):
        grid = extractml.plot(run, kind, tmp_path / "figure.png", x="a", y="b", hold={"c": 0.2}, dpi=50).table
    np.testing.assert_allclose(grid[list("abcd")].sum(axis=1), 1)
    np.testing.assert_allclose(grid[list("abcd")].max(), [0.8, 0.8, 0.2, 0.8])
    with pytest.raises(extractml.InputError, match="add up to 1"):
        extractml.plot(run, "contour", hold={"c": 1.2})


def test_scales_levels_and_covariates(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(itertools.product([1, 10, 100], [2, 4, 8], ["water", "oil"]), columns=["a", "b", "solvent"])
    table = table.assign(wet=rng.uniform(5, 9, 18), y=np.log(table["a"]) + 1 / table["b"] + rng.normal(0, 0.1, 18))
    factors = {
        "a": {"scale": "log"},
        "b": {"scale": "reciprocal"},
        "solvent": {"type": "categorical"},
        "wet": {"role": "covariate"},
    }
    run = fitted(tmp_path, table, factors=factors, models={"linear": {"family": "linear"}})
    grid = extractml.plot(run, "surface", tmp_path / "figure.png", hold={"solvent": "oil"}, dpi=50).table
    np.testing.assert_allclose(grid["a"].unique(), np.geomspace(1, 100, 41))
    assert set(grid["solvent"]) == {"oil"}
    assert set(grid["wet"]) == {table["wet"].median()}
    profiles = extractml.plot(run, "profiles", tmp_path / "figure.png", dpi=50).table
    assert profiles.query("varied == 'solvent'")[["a", "b"]].to_numpy().tolist() == [[10, 4]] * 2


def test_a_screening_design_has_effects_and_no_surface(tmp_path):
    table = pd.DataFrame(itertools.product([-1, 1], repeat=4), columns=list("abcd"))
    table["y"] = 10 - 3 * table["c"] + np.random.default_rng(0).normal(0, 0.3, 16)
    run = fitted(tmp_path, table, models={"linear": {"family": "linear"}})
    assert plan(inputs_of(run), "surface") == []
    largest = extractml.plot(run, "half-normal").table.iloc[0]
    assert largest["term"] == "c"
    assert largest["effect"] == pytest.approx(table.groupby("c")["y"].mean().diff().iloc[-1])


def test_only_changed_figures_are_drawn_again(composite, tmp_path, monkeypatch):
    drawn = []
    draw = DrawingJob.__call__
    monkeypatch.setattr(DrawingJob, "__call__", lambda job: drawn.append(job.kind) or draw(job))

    def images(path, *overrides):
        drawn.clear()
        inputs = inputs_of(open_study(path, overrides=["report.figures.dpi=50", *overrides]))
        return render([*plan(inputs, "predicted"), *plan(inputs, "overlay")], inputs, ["png", "svg"])

    first = images(composite.path)
    assert images(composite.path) == first
    assert drawn == []
    images(composite.path, "optimize.goals.y.at_least=18")
    assert drawn == ["OverlayMap"]
    for kept in (composite.path / "figures").iterdir():
        kept.write_bytes(kept.read_bytes()[:-1])
    assert images(composite.path) == first
    # Whoever sent a run could have put anything into its figures.
    images(shutil.copytree(composite.path, tmp_path / "received"))
    assert len(drawn) == 2


def test_a_config_with_another_goal_reuses_the_figures_of_the_same_fit(study, monkeypatch):
    def images(goal):
        path = study(composite_table(), responses={"y": {"goal": goal}}, report={"figures": {"dpi": 50}})
        inputs = inputs_of(open_study(path, jobs=1))
        return inputs.run.path, render(plan(inputs, "surface"), inputs, ["png"])

    first_run, first = images("maximize")
    monkeypatch.setattr(DrawingJob, "__call__", None)
    second_run, second = images("minimize")
    assert second_run != first_run
    assert second == first
