"""An adaptive study from its first sheet to its last, and follow-up batches that differ."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import extractml
from tests.helpers import box_behnken, fitted, noise, said

BOX = {name: {"low": 20, "high": 80} for name in "abc"}
HILL = "100 - (a - 62)**2 / 60 - (b - 41)**2 / 60 - (c - 55)**2 / 90"
QUICK = {"models": {"gp": {"family": "gp"}}, "validation": {"scheme": "none"}}

pytestmark = pytest.mark.usefixtures("study")  # which moves into an empty folder


def campaign(config, measure):
    """Makes every sheet until the budget is spent. Gives the stacked table, and each suggestion."""
    table = measure(extractml.design(extractml.Study(config)).table)
    suggestions = []
    while True:
        suggestions.append(extractml.suggest(extractml.Study(config, table=table), jobs=1))
        if suggestions[-1].table.empty:
            return table, suggestions
        table = pd.concat([table, measure(suggestions[-1].table)], ignore_index=True)


def measuring(**formulas):
    rng = np.random.default_rng(0)

    def measure(sheet):
        return sheet.assign(
            **{name: sheet.eval(formula) + rng.normal(0, 0.3, len(sheet)) for name, formula in formulas.items()}
        )

    return measure


def adaptive(runs, factors=BOX, responses=("y",), **keys):
    design = {"type": "adaptive", "runs": runs, **keys.pop("design", {})}
    return {"factors": factors, "responses": list(responses), "design": design, **QUICK, **keys}


def test_a_campaign_spends_its_budget_and_finds_the_top():
    config = adaptive(15)
    table, suggestions = campaign(config, measuring(y=HILL))
    assert table["run"].tolist() == list(range(1, 16))
    assert table["batch"].tolist() == [1] * 4 + [2] * 4 + [3] * 4 + [4] * 3
    assert [one.progress.runs_left for one in suggestions] == [11, 7, 3, 0]
    assert (suggestions[0].progress.advice, suggestions[-1].progress.advice) == ("go on", "confirm")
    optimum = extractml.optimize(extractml.Study(config, table=table))
    assert optimum.table[:1].eval(HILL)[0] > 99.5
    assert suggestions[-1].progress.best[list("abc")].to_numpy() == pytest.approx(
        optimum.table[list("abc")][:1], abs=0.5
    )
    history = extractml.plot(optimum.run, "progress", "progress.png", dpi=50, jobs=1).table
    assert history["runs"].tolist() == [4, 8, 12, 15]
    assert history["shortfall"].iloc[-1] < history["shortfall"].iloc[0] / 5
    assert len(extractml.suggest(optimum.run, 2).table) == 2


def test_an_optimum_beyond_a_range_says_to_widen_it_unless_that_cannot_be():
    formula = "50 + a / 2 - (b - 41)**2 / 60"
    factors = {"a": BOX["a"], "b": BOX["b"]}
    table, suggestions = campaign(adaptive(16, factors), measuring(y=formula))
    assert (suggestions[-2].progress.advice, suggestions[-2].progress.widen) == ("widen", {"a": "high"})
    factors["a"] = {**BOX["a"], "limits": [0, 80]}
    assert not extractml.suggest(extractml.Study(adaptive(20, factors), table=table)).progress.widen


def test_goals_steps_constraints_categories_covariates_and_scales_work_together():
    factors = {
        "a": {"low": 20, "high": 80, "step": 5},
        "b": {"low": 1, "high": 100, "scale": "log"},
        "c": {"low": 20, "high": 80},
        "solvent": {"type": "categorical", "levels": ["water", "ethanol", "acetone"]},
        "moisture": {"role": "covariate"},
    }
    constraint = {"terms": ["a", "c"], "at_most": 110}
    goals = {"cost": {"goal": "none", "at_most": 60}}
    config = adaptive(20, factors, ["y", "cost"], design={"constraints": [constraint]}, optimize={"goals": goals})
    measure = measuring(y="a / 4 + c / 8 - log(b / 10)**2 + 5 * (solvent == 'ethanol') + moisture + 30", cost="a")

    def with_moisture(sheet):
        assert sheet["moisture"].isna().all()
        return measure(sheet.assign(moisture=noise(len(sheet), seed=int(sheet["run"][0]))))

    table, _ = campaign(config, with_moisture)
    assert (table["a"] % 5 == 0).all() and (table["a"] + table["c"] <= 110 + 1e-6).all()
    assert table["b"].between(1, 100).all()
    best = extractml.optimize(extractml.Study(config, table=table)).table.iloc[0]
    assert best["solvent"] == "ethanol" and best["a"] in (55, 60) and 4 < best["b"] < 25


def test_a_mixture_keeps_its_total():
    config = adaptive(12, ["a", "b", "c"], design={"components": ["a", "b", "c"], "total": 100})
    formula = "60 - ((a - 50)**2 + (b - 30)**2 + (c - 20)**2) / 100"
    table, _ = campaign(config, measuring(y=formula))
    assert table[list("abc")].sum(axis=1).tolist() == pytest.approx([100] * 12)
    assert extractml.optimize(extractml.Study(config, table=table)).table[:1].eval(formula)[0] > 59


def test_every_command_works_on_the_first_rows_with_the_default_models():
    done = extractml.init(design="adaptive", factors=["a=20:80", "b=20:80", "c=20:80"], responses=["y"], batch=4)
    assert "runs: 16" in done.path.read_text(encoding="utf-8")
    table = measuring(y=HILL)(extractml.design(done.path).table)
    table.to_excel("study-runs.xlsx", index=False)
    best = extractml.optimize(done.path, jobs=1)
    assert best.found[0].choice.labels == {"y": "gp"}
    assert best.found[0].landscape.region.high.tolist() == [80] * 3
    for command in (extractml.compare, extractml.anova, extractml.explain, extractml.suggest):
        assert len(command(done.path, jobs=1).table)
    assert len(extractml.predict(done.path, table).table) == 4


@pytest.mark.parametrize("family", ["gp", "rsm", "lssvm"])
def test_a_follow_up_that_reads_low_does_not_spoil_the_optimum(family):
    config = {"factors": list("abc"), "responses": ["y"], **QUICK, "models": {family: {"family": family}}}
    measure = measuring(y=HILL)
    first = measure(50 + 30 * box_behnken())
    sheet = measure(extractml.suggest(extractml.Study(config, table=first)).table)
    assert sheet.merge(first, on=list("abc")).empty  # a batch of three has no repeat to show its shift
    outcomes = {}
    for share in (1, 0.95):
        table = pd.concat([first, sheet.assign(y=share * sheet["y"])])
        outcomes[share] = extractml.optimize(extractml.Study(config, table=table), jobs=1)
    assert outcomes[0.95].table[:1].eval(HILL)[0] > outcomes[1].table[:1].eval(HILL)[0] - 0.1
    assert said(outcomes[0.95], "batch-shift") and not said(outcomes[1], "batch-shift")


def test_a_batch_column_of_the_users_own_keeps_its_meaning(study):
    table = box_behnken().assign(y=noise(15), batch=np.resize([1, 2, 3], 15))
    assert not fitted(study(table, factors=list("abc"))).dataset.block_names
    sheet = extractml.suggest("study.yaml").table.assign(y=noise(3))
    run = fitted(study(pd.concat([table, sheet.drop(columns="run")]), factors=list("abc")))
    assert np.bincount(run.dataset.blocks).tolist() == [15, 3]
    assert extractml.suggest(run).table["batch"].tolist() == ["follow-up 2"] * 3
    assert "run batch" in extractml.suggest(study(table, factors=["a", "b", "batch"])).table


def test_the_report_shows_the_progress_and_the_quadratics_anova():
    config = adaptive(20)
    table, _ = campaign(config, measuring(y=HILL))
    del config["models"], config["validation"]
    study = extractml.Study(config | {"report": {"figures": {"dpi": 50}}}, table=table)
    extractml.report(study, to=["html"], output="paper", jobs=1)
    page = Path("paper/report.html").read_text(encoding="utf-8")
    for text in ("Progress by batch", "The best conditions after each batch", "knowledge gradient", "Frazier"):
        assert text in page
    assert {"a^2", "a:b"} <= set(extractml.anova(study).table["source"])
