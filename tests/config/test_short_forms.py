import pytest

import extractml
from extractml.config.loading import load_config

SHORT = """\
dataset: runs.csv
factors: [a, b]
responses: y
models: {m: {family: lssvm, tuner: ga}}
optimize: {goals: {a: minimize}}
"""
CHANGES = {"dataset.sheet": "B", "factors.a.step": 2, "models.m.tuner.population": 9, "optimize.goals.a.at_most": 5}


@pytest.fixture
def config(tmp_path):
    path = tmp_path / "short.yaml"
    path.write_text(SHORT)
    return path


def test_an_override_and_an_edit_both_reach_inside_every_short_form(config):
    changed = load_config(config, [f"{key}={value}" for key, value in CHANGES.items()])
    tuner = changed.models["m"].tuner
    goal = changed.optimize.goals["a"]
    assert (changed.dataset.sheet, list(changed.factors), changed.factors["a"].step) == ("B", ["a", "b"], 2)
    assert (tuner.method, tuner.population, goal.goal, goal.at_most) == ("ga", 9, "minimize", 5)
    extractml.edit_config(config, CHANGES)
    assert load_config(config) == changed


def test_a_plain_value_has_no_keys_to_change(config):
    with pytest.raises(extractml.InputError, match="'family' is 'lssvm', which has no keys"):
        load_config(config, ["models.m.family.x=1"])
    with pytest.raises(extractml.InputError, match="'family' is 'lssvm', which has no keys"):
        extractml.edit_config(config, {"models.m.family.x": 1})
