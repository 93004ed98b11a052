import numpy as np
import pandas as pd
import pytest

import extractml
from extractml import InputError


def predicted(config, forecast, model=None):
    return extractml.predict(config, pd.DataFrame(forecast.settings), model).table


@pytest.mark.parametrize("model", ["rsm", "gp"])
def test_profiles_and_grids_have_the_numbers_of_predict(study, pomelo, model):
    config = study(pomelo, models={model: {"family": model}})
    explorer = extractml.explore(config, jobs=1)
    at = {"a": pomelo["a"].max(), "b": pomelo["b"].min()}
    for forecast in [*explorer.profiles(at, 7).values(), explorer.grid("c", "d", at, 5), explorer.predict(at)]:
        expected = predicted(config, forecast)
        for end in ("predicted", "low", "high"):
            np.testing.assert_allclose(getattr(forecast, end)["y"], expected[f"y_{end}"], rtol=1e-9)
        assert forecast.outside.tolist() == expected["outside"].tolist()
    # A Box-Behnken design has no corners.
    assert explorer.grid("c", "d", at, 5).outside.sum() == 24


def test_a_profile_moves_one_factor_through_its_range_or_levels(study):
    rows = [(solvent, time, time * (1 + len(solvent))) for solvent in ("water", "ethanol") for time in (1, 2, 3, 4, 5)]
    explorer = extractml.explore(
        study(
            pd.DataFrame(rows, columns=["solvent", "time", "y"]),
            factors={"solvent": {"type": "categorical"}, "time": {}},
        )
    )
    profiles = explorer.profiles({"solvent": "ethanol", "time": 2}, points=5)
    np.testing.assert_allclose(profiles["time"].predicted["y"], [8, 16, 24, 32, 40])
    by_level = dict(zip(profiles["solvent"].settings["solvent"], profiles["solvent"].predicted["y"], strict=True))
    assert by_level == pytest.approx({"water": 12, "ethanol": 16})
    for at, words in [
        ({"solvent": "watr"}, "Did you mean 'water'"),
        ({"tim": 1}, "no factor"),
        ({"time": "x"}, "number"),
    ]:
        with pytest.raises(InputError, match=words):
            explorer.predict(at)


def test_a_mixture_keeps_its_total(study):
    blends = (
        np.array([[6, 0, 0], [0, 6, 0], [0, 0, 6], [3, 3, 0], [3, 0, 3], [0, 3, 3], [2, 2, 2], [4, 1, 1], [1, 4, 1]])
        * 10.0
    )
    table = pd.DataFrame(blends, columns=list("abc")).assign(y=blends @ [1, 2, 3] + np.sin(np.arange(9)))
    explorer = extractml.explore(study(table))
    assert explorer.moved({"a": 30, "b": 20, "c": 10}, "a", 0) == pytest.approx({"a": 0, "b": 40, "c": 20})
    grid = explorer.grid("a", "b", {}, 7)
    assert (np.isnan(grid.predicted["y"]) == (grid.settings["a"] + grid.settings["b"] > 60.001)).all()
    with pytest.raises(InputError, match="total"):
        explorer.predict({"a": 60, "b": 60, "c": 60})


def test_the_margin_is_positive_just_where_the_limits_are_met(study, pomelo):
    limit = pomelo["y"].median()
    goals = {"y": {"at_least": limit}, "a": {"at_most": pomelo["a"].median() + 0.1}}
    grid = extractml.explore(study(pomelo, optimize={"goals": goals})).grid("a", "b", {}, 11)
    met = (grid.predicted["y"] >= limit) & (grid.settings["a"] <= goals["a"]["at_most"])
    assert 0 < met.sum() < len(met)
    assert ((grid.margin >= 0) == met).all()
