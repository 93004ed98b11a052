"""What the forms do to a config, with no browser."""

import pandas as pd
import pytest

pytest.importorskip("shiny", reason='the app is not installed; add it with pip install ".[app]"')

import extractml
from extractml import InputError
from extractml.app import edits, frame
from extractml.app.folder import StudyFolder
from extractml.app.model_presets import PRESETS
from extractml.app.screens import columns, goals, models, plan, table
from extractml.app.visit import Visit
from extractml.app.widgets import command_line, html_of
from extractml.app.work import WorkPool
from extractml.config.loading import load_model_spec
from tests.app.served import ROOT


@pytest.fixture
def visit(study, pomelo, tmp_path):
    study(
        pomelo.assign(day=1, z=pomelo["y"] * 2),
        models={"rsm": {"family": "rsm", "order": "linear"}, "gp": {"family": "gp"}},
    )
    folder = StudyFolder(tmp_path.resolve())
    return Visit(folder, WorkPool(folder), "table", "study.yaml")


@pytest.mark.parametrize(("text", "number"), [("1,5", 1.5), (" −2 ", -2), ("0,125", 0.125), ("1e3", 1000), ("", None)])
def test_numbers_are_read_as_typed(text, number):
    assert edits.number_in(text) == number


@pytest.mark.parametrize("text", ["1,500", "nan", "inf", "5 min", "1,2,3"])
def test_a_doubtful_number_is_refused(text):
    with pytest.raises(InputError):
        edits.number_in(text)


@pytest.mark.parametrize("first", ["category", "response", "group"])
def test_a_column_can_go_from_any_role_to_any_other(visit, first):
    for second in edits.ROLES:
        for role in (first, second):
            columns.set_role(visit, ["d"], role)
            config = visit.opened().config
            name = "d" if "d" in {*config.factors, *config.responses} else None
            assert edits.role_of(config, name, "d") == role


def test_a_role_takes_the_label_along_and_drops_the_goals(visit):
    columns.describe(visit, "d", "label", "Ultrasound")
    goals.set_goal_number(visit, "d", "at_most", "40")
    columns.set_role(visit, ["d"], "response")
    config = visit.opened().config
    assert (config.responses["d"].label, config.optimize.goals) == ("Ultrasound", {})
    columns.set_role(visit, ["d"], "unused")
    with pytest.raises(InputError, match="at least one response"):
        columns.set_role(visit, ["y"], "unused")


def test_goals_keep_their_limits_and_vanish_when_cleared(visit):
    goals.set_goal_number(visit, "y", "at_least", "2,5")
    for goal in ("target", "minimize", "target", "none", "maximize"):
        goals.set_goal(visit, "y", goal)
        config = visit.opened().config
        assert (edits.goal_of(config, "y"), config.optimize.goals["y"].at_least) == (goal, 2.5)
    with pytest.raises(InputError, match=r"^That was not changed\. "):
        goals.set_goal_number(visit, "y", "at_most", "1")
    goals.set_goal_number(visit, "y", "at_least", "")
    goals.set_factor_goal(visit, "a", "minimize")
    goals.set_factor_goal(visit, "a", "")
    assert visit.opened().config.optimize.goals == {}


def test_an_unticked_model_comes_back_with_its_settings(visit):
    goals.set_search(visit, "model", "rsm")
    models.use_model(visit, "rsm", False)
    assert (list(visit.opened().config.models), visit.opened().config.optimize.model) == (["gp"], "best")
    with pytest.raises(InputError, match="at least one model"):
        models.use_model(visit, "gp", False)
    models.use_model(visit, "rsm", True)
    assert visit.opened().config.models["rsm"].order == "linear"


@pytest.mark.parametrize("label", PRESETS)
def test_every_model_on_offer_is_sound(label):
    assert load_model_spec(PRESETS[label].spec).family == PRESETS[label].spec["family"]


def test_a_ticked_method_is_fitted_as_in_its_papers_example(visit):
    models.use_model(visit, "ga-bpnn", True)
    example = extractml.Study(ROOT / "configs" / "licorice-ga-bpnn.yaml").config
    assert visit.opened().config.models_of("y")["ga-bpnn"] == example.models_of("tfc")["ga-bpnn"]


def test_a_unit_is_remarked_on_only_where_it_changes_the_limits(visit):
    columns.describe(visit, "y", "unit", "%")
    assert visit.message is None
    pd.read_csv("study.csv").eval("y = 99 * y / y.max()").to_csv("study.csv", index=False)
    columns.describe(visit, "y", "unit", "mg/g")
    assert "may pass 100" in visit.message[1]
    columns.describe(visit, "y", "unit", "%")
    assert "cannot pass 100" in visit.message[1]


def test_an_edit_lands_on_top_of_one_made_by_hand(visit):
    table.use_row(visit, 3, False)
    extractml.edit_config("study.yaml", {"dataset.exclude_rows": [3, 9], "seed": 7})
    table.use_row(visit, 3, True)
    assert (visit.opened().config.dataset.exclude_rows, visit.opened().config.seed) == ((9,), 7)


def test_the_plan_reads_ratios_categories_and_decimal_commas():
    typed = {"1.name": "Ratio", "1.low": "1:10", "1.high": "1:30", "2.name": "pH", "2.low": "2,5", "2.high": "7"}
    typed |= {"3.name": "Solvent", "3.levels": "water, ethanol"}
    form = {f"plan.factor.{key}": text for key, text in typed.items()} | {"plan.response.1.name": "Yield"}
    assert plan.planned_study(form).factors == ["Ratio=1:10:1:30", "pH=2.5:7", "Solvent=water, ethanol"]
    with pytest.raises(InputError, match="pH: give either"):
        plan.planned_study(form | {"plan.factor.2.high": ""})


def test_a_sheet_that_is_being_filled_in_shows_only_the_errors_of_its_cells(visit, pomelo):
    pomelo.assign(y=None).to_csv("study.csv", index=False)
    table.enter_result(visit, 1, "y", "5")
    assert visit.opened().view.error and "planned runs" in html_of(frame.render(visit))
    table.enter_result(visit, 2, "y", "N.D.")
    assert "Count “N.D.” as 0" in html_of(frame.render(visit))
    table.read_mark_as(visit, "N.D.", 0)
    assert "needs your attention" not in html_of(frame.render(visit))


def test_the_ticked_models_are_those_that_a_screening_design_gets(study, visit):
    corners = [(a, b, c) for a in (1, 2) for b in (1, 2) for c in (1, 2)]
    config = study(pd.DataFrame(corners, columns=list("abc")).assign(y=[1, 3, 2, 5, 4, 7, 6, 9]))
    extractml.edit_config(config, {"models": None})
    assert list(models.listed_models(visit.opened())) == list(extractml.fit(config, jobs=1).runs[0].config.models)


def test_a_broken_config_is_explained_on_every_screen(visit, tmp_path):
    (tmp_path / "study.yaml").write_text("dataset: study.csv\nfactors: [a]\nresponsse: [y]\n")
    for visit.screen in ("table", "models", "explore", "best", "report"):
        assert "study.yaml, line 3" in html_of(frame.render(visit))


def test_a_command_keeps_a_name_as_one_word():
    assert "extractml fit 'a b; $(x).yaml'" in html_of(command_line(["fit", "a b; $(x).yaml"]))
