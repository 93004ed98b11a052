"""What `anova` advises after a screening design. All data are simulated."""

import shlex
from itertools import pairwise, product

import numpy as np
import pandas as pd
import pydoe
import pytest
import statsmodels.formula.api as smf
import yaml
from scipy import stats

import extractml
from tests.helpers import noise

SIGNS = pydoe.pbdesign(11)[:, :5]


def answer(folder, table, goal="maximize"):
    table.to_csv(folder / "runs.csv", index=False)
    kinds = {name: {"type": "categorical"} for name in table.select_dtypes(exclude="number")}
    config = {
        "dataset": "runs.csv",
        "factors": {name: kinds.get(name) for name in table.columns[:-1]},
        "responses": {"y": {"goal": goal}},
        "models": {"rsm": {"family": "rsm"}},
    }
    (folder / "study.yaml").write_text(yaml.safe_dump(config, sort_keys=False), encoding="utf-8")
    return extractml.anova(folder / "study.yaml", jobs=1).screening["y"]


def plackett_burman(effects, names="abcde"):
    return pd.DataFrame(50 + 10 * SIGNS, columns=list(names)).assign(y=30 + SIGNS @ effects + noise(12, 0.3))


@pytest.mark.parametrize(("goal", "words"), [("maximize", "raise a; lower b"), ("minimize", "raise b; lower a")])
def test_the_advice_follows_the_goal(tmp_path, goal, words):
    table = plackett_burman([3, -2, 0, 0, 0])
    found = answer(tmp_path, table, goal)
    assert "Keep a and b." in found.sentence
    assert words in found.sentence
    expected = smf.ols("y ~ a + b + c + d + e", table).fit()
    assert found.model[["f", "r2"]].iloc[0].tolist() == pytest.approx([expected.fvalue, expected.rsquared])
    assert found.effects.abs_t[0] == pytest.approx(abs(expected.tvalues["a"]))
    assert found.effects.t_limit[0] == pytest.approx(stats.t.ppf(0.975, 6))
    assert found.effects.half_normal.tolist() == pytest.approx(stats.halfnorm.ppf([0.9, 0.7, 0.5, 0.3, 0.1]))


@pytest.mark.parametrize("kept", [1, 2, 3])
def test_the_next_command_plans_a_design(tmp_path, monkeypatch, kept):
    names = ["stir time", "$(b)`!", "c=1;2", "d", "e"]
    command = answer(tmp_path, plackett_burman([3, -2, 1][:kept] + [0] * (5 - kept), names)).next_command
    assert not set(command) & set("$`!;")
    words = shlex.split(command)
    given = {option: [b for a, b in pairwise(words) if a == option] for option in words}
    assert given["--factor"][0] == "stir time=50:70"
    monkeypatch.chdir(tmp_path)
    config = extractml.init(
        design=given["--design"][0], factors=given["--factor"], responses=given["--response"], output=given["-o"][0]
    )
    assert len(config.config.factors) == kept
    assert extractml.design(config.path).table["stir time"].nunique() >= 3


def test_an_interaction_can_turn_a_factor_round(tmp_path):
    x = np.array(list(product([-1, 1], repeat=4)))
    y = 30 + 5 * x[:, 0] + x[:, 1] - 3 * x[:, 0] * x[:, 1] + noise(16, 0.1)
    found = answer(tmp_path, pd.DataFrame(50 + 10 * x, columns=list("abcd")).assign(y=y))
    assert found.factors.set_index("factor").move[["a", "b"]].tolist() == ["up", "down"]


def test_a_peak_at_the_centre_keeps_the_ranges(tmp_path):
    table = plackett_burman([1, 0, 0, 0, 0])
    centre = pd.DataFrame(50, index=range(3), columns=list("abcde")).assign(y=[40.1, 39.8, 40.0])
    assert "a=40:60" in answer(tmp_path, pd.concat([table, centre])).next_command


def test_a_category_says_which_way_it_runs(tmp_path):
    table = plackett_burman([3, 0, 0, 0, 0]).replace({"a": {40: "water", 60: "ethanol"}})
    found = answer(tmp_path, table)
    effect = found.effects.iloc[0]
    assert effect.direction == ("from water to ethanol" if effect.effect > 0 else "from ethanol to water")
    assert "set a at ethanol" in found.sentence


def test_a_screening_design_gets_no_free_surface_by_default(tmp_path):
    study = extractml.Study({"factors": list("abcde"), "responses": ["y"]}, table=plackett_burman([3, -2, 0, 0, 0]))
    assert extractml.fit(study, runs_dir=tmp_path, jobs=1).runs[0].labels("y") == ["mean", "rsm", "gp"]


def test_a_factor_that_whole_plots_hide_is_kept(tmp_path):
    x = np.array(list(product([40, 60], repeat=4)))
    table = pd.DataFrame(x, columns=list("abcd")).assign(plot=np.arange(16) // 8, y=x[:, 1] + noise(16))
    config = {
        "dataset": {"whole_plot": "plot"},
        "factors": list("abcd"),
        "responses": ["y"],
        "models": {"rsm": {"family": "rsm"}},
    }
    found = extractml.anova(extractml.Study(config, table=table), runs_dir=tmp_path, jobs=1).screening["y"]
    assert "cannot test a." in found.sentence
    assert found.factors.set_index("factor").action[["a", "b"]].tolist() == ["keep", "keep"]
