import pandas as pd
import pytest

import extractml
from extractml.init_config.goals import guess_goal

SURE = {
    "maximize": ["Yield (%)", "TPC (mg GAE/g)", "Energy efficiency", "Browning inhibition", "Yield at pH 7"],
    "minimize": ["IC50 of DPPH scavenging", "dpph_ic50", "Yield loss", "Cost per yield", "HMF content"],
}


@pytest.mark.parametrize(("goal", "names"), SURE.items())
def test_an_agreed_direction_needs_no_comment(goal, names):
    assert {name: guess_goal(name) for name in names} == dict.fromkeys(names, (goal, ""))


@pytest.mark.parametrize("name", ["Viscosity (mPa·s)", "viscosity_cp", "Moisture content", "L*", "Water activity"])
def test_a_property_that_may_be_wanted_either_way_gets_no_goal(name):
    goal, comment = guess_goal(name)
    assert goal == "none"
    assert "high or low" in comment


def test_the_config_says_which_goals_to_check(root, tmp_path):
    table = pd.read_csv(root / "tests" / "tables" / "files" / "clean.csv").rename(columns={"narirutin": "Viscosity"})
    table.to_csv(tmp_path / "runs.csv", index=False)
    result = extractml.init(tmp_path / "runs.csv", output=tmp_path / "study.yaml")
    assert "Viscosity: {goal: none}  # check this: it may be wanted high or low" in result.path.read_text()
    assert "hesperidin: {goal: maximize}  # check this: its name does not tell" in result.path.read_text()
