from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import extractml
from extractml.experiment.data import Factor
from extractml.experiment.explored_region import ExploredRegion
from tests.helpers import box_behnken, central_composite, face_centred, noise, said

FILES = Path(__file__).parent / "files"
LEVEL = {"type": "categorical"}
LINEAR = {"models": {"linear": {"family": "linear"}}, "validation": {"scheme": "none"}}
A_B = (Factor("a"), Factor("b"))
SOLVENT = Factor("solvent", ("water", "acetone"))


def best_of(config, *overrides):
    return extractml.optimize(config, overrides=overrides, jobs=1).table.iloc[0]


def holds(factors, rows, *points):
    return ExploredRegion.of(factors, np.array(rows, float)).holds(np.array(points, float)).tolist()


def test_each_level_keeps_to_its_own_ranges(study):
    table = pd.read_csv(FILES / "ranges-differ-by-level.csv")
    config = study(table, factors={"solvent": LEVEL, "temp": {}, "time": {}}, **LINEAR)
    assert best_of(config)[["solvent", "temp", "time", "outside"]].tolist() == ["acetone", 50, 50, False]
    assert best_of(config, "optimize.fixed.temp=80")[["solvent", "outside"]].tolist() == ["water", False]
    assert best_of(config, "optimize.bounds.temp=[20, 105]")["temp"] in (50, 105)
    forced = extractml.optimize(config, overrides=["optimize.fixed.temp=80", "optimize.fixed.solvent=acetone"])
    assert "temp is 80, and the runs went from 20 to 50" in said(forced, "outside")
    asked = pd.DataFrame({"solvent": ["acetone", "water", "water"], "temp": [100, 100, 40], "time": 30})
    assert extractml.predict(config, asked).table["outside"].tolist() == [True, False, True]
    sheet = extractml.suggest(config, 8).table
    assert (sheet["temp"] <= 50).tolist() == (sheet["solvent"] == "acetone").tolist()


def test_a_level_that_lacks_only_the_top_value_stops_there():
    rows = [(0, a, b) for a, b in product((40, 60, 80), (1, 2, 3))]
    rows += [(1, a, b) for a, b in product((40, 60), (1, 2, 3))]
    assert holds((SOLVENT, *A_B), rows, (1, 60, 3), (1, 70, 2), (0, 80, 3)) == [True, False, True]


def test_a_combination_has_its_own_range_and_one_that_was_left_out_has_none():
    factors = (SOLVENT, Factor("method", ("bath", "microwave", "press")), *A_B)
    rows = [
        (solvent, method, a, b)
        for solvent, method in ((0, 0), (0, 1), (0, 2), (1, 0), (1, 1))
        for a, b in product((1, 2) if (solvent, method) == (1, 1) else (1, 2, 3), (1, 2, 3))
    ]
    points = [(1, 0, 3, 3), (0, 1, 3, 3), (1, 1, 2, 3), (1, 1, 3, 3), (1, 2, 2, 2)]
    assert holds(factors, rows, *points) == [True, True, True, False, False]


def test_levels_that_share_a_design_share_its_region():
    rows = [(0, -1, -1), (0, 1, 1), (0, 0, -1), (1, -1, 1), (1, 1, -1), (1, 0, 0), (2, -1, -1), (2, 0, 1), (2, 0, 0)]
    factors = (Factor("solvent", ("x", "y", "z")), *A_B)
    assert all(holds(factors, rows, *product(range(3), (-1, 1), (-1, 1))))
    twice = [(level, *row) for level in (0, 1) for row in box_behnken().to_numpy()]
    assert holds((SOLVENT, *A_B, Factor("c")), twice, (1, 1, 1, 0), (1, 1, 1, 1)) == [True, False]


def test_a_screening_design_is_searched_over_its_box(study):
    table = pd.read_csv(FILES / "screening.csv")
    effects = table.corr()["y"].drop("y")
    row = best_of(study(table, **LINEAR))
    assert row[effects.index].tolist() == pytest.approx(np.where(effects > 0, 60, 40))
    assert row["d"] == 60 and not row["outside"]


def test_an_orthogonal_array_stands_for_its_corners():
    rows = [(a, b, (a + b) % 3, (a + 2 * b) % 3) for a, b in product(range(3), repeat=2)]
    assert holds((Factor("x"),) * 4, rows, (0, 0, 2, 2), (2, 2, 2, 2), (0, 0, 0, 2.1)) == [True, True, False]


def test_the_designs_constraints_bind_optimize_and_suggest(study):
    table = pd.DataFrame([(0, 0), (10, 0), (0, 10), (10, 2), (2, 10), (5, 5), (0, 5), (5, 0)], columns=["a", "b"])
    config = study(
        table.assign(y=table["a"] + table["b"] + noise(8, 0.1)),
        factors={name: {"low": 0, "high": 10} for name in "ab"},
        design={"type": "d-optimal", "constraints": [{"terms": ["a", "b"], "at_most": 12}]},
        **LINEAR,
    )
    assert best_of(config, "optimize.region=range")[["a", "b"]].sum() == pytest.approx(12)
    assert (extractml.suggest(config, 4).table.eval("a + b") <= 12 + 1e-6).all()


def test_the_answer_hangs_neither_on_a_ratios_direction_nor_on_the_columns_order(study):
    coded = central_composite()
    table = (20 + 10 * coded).assign(y=coded.eval("10 + 3 * a + b - 0.3 * b**2") + noise(12, 0.05))
    first = best_of(study(table, "typed"))
    turned = table.assign(a=1 / table["a"])[["b", "a", "y"]]
    second = best_of(study(turned, "turned", factors={"b": {}, "a": {"scale": "reciprocal"}}))
    assert [1 / second["a"], second["b"], 1 / second["a_to"]] == pytest.approx(
        first[["a", "b", "a_from"]].tolist(), rel=1e-4
    )
    with pytest.raises(extractml.InputError, match="must stay above 0"):
        best_of("turned.yaml", "optimize.bounds.a=[0, 1]")


def test_a_covariate_is_held_and_never_explored(study):
    table = face_centred().assign(moisture=[3, 9, 4, 7, 5, 8, 6, 2, 5.5, 10, 1])
    table["y"] = table.eval("20 + a + b + 2 * moisture") + noise(11, 0.05)
    config = study(table, factors={"a": {}, "b": {}, "moisture": {"role": "covariate"}}, **LINEAR)
    result = extractml.optimize(config, jobs=1)
    assert result.table.loc[0, ["a", "b", "moisture", "outside"]].tolist() == [1, 1, 5.5, False]
    assert "moisture" not in said(result, "on-edge") and "moisture at 5.5" in " ".join(result.notes)
    assert best_of(config, "optimize.fixed.moisture=9")["y_predicted"] == pytest.approx(40, abs=0.2)
    assert extractml.suggest(config).table["moisture"].isna().all()
    with pytest.raises(extractml.InputError, match="never optimized"):
        best_of(config, "optimize.goals.moisture=maximize")
    with pytest.raises(extractml.InputError, match=r"every factor .* is a covariate"):
        best_of(config, "factors.a.role=covariate", "factors.b.role=covariate")
