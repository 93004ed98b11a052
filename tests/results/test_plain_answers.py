"""Answers under default settings, as a researcher reads them. All data are simulated."""

from itertools import product

import numpy as np
import pandas as pd
import pydoe
import pytest
import statsmodels.formula.api as smf

import extractml
from extractml.analysis.diagnostics import box_cox
from extractml.experiment.data import Data, Factor
from extractml.experiment.terms import terms_of
from extractml.export.cells import readable
from extractml.models.polynomial.regression import Regression
from tests.helpers import box_behnken, central_composite, face_centred, noise, said

CUBE = pd.DataFrame(product((-1, 1), repeat=3), columns=list("abc"))
MODELS = {"mean": {"family": "mean"}, "rsm": {"family": "rsm"}}


def titles(result):
    return [title.split(":")[0] for title in result.shown]


def test_eight_runs_keep_enough_error_to_test_their_main_effects(study):
    table = CUBE.assign(y=[9.24, 9.99, 11.03, 11.14, 12.26, 12.71, 13.76, 14.92])
    result = extractml.anova(study(table), jobs=1)
    assert result.table.p[0] == pytest.approx(smf.ols("y ~ a + b + c", table).fit().f_pvalue)
    assert result.table.p[0] == pytest.approx(0.0004, abs=5e-5)
    assert not said(result, "model-not-significant")


@pytest.mark.parametrize("centres", [0, 3])
def test_the_terminal_keeps_to_a_screening_designs_answer(study, centres):
    table = pd.DataFrame([*pydoe.pbdesign(11)[:, :7], *np.zeros((centres, 7))], columns=list("abcdefg"))
    path = study(table.assign(y=30 + 3 * table.a - 2 * table.b + noise(len(table), 0.3)))
    result = extractml.anova(path, jobs=1)
    assert titles(result)[:4] == ["ANOVA", "Equations", "Screening model", "Ranked effects"]
    assert not said(result, "lack-of-fit-not-testable")
    assert "Diagnostics: y, rsm" in result.tables
    assert "Diagnostics" in titles(extractml.anova(path, "rsm"))


def test_a_straight_line_does_not_contradict_an_arrays_level_means(study):
    table = pd.DataFrame(np.array(pydoe.get_orthogonal_array("L9(3^4)")), columns=list("abcd"))
    path = study(table.assign(y=25 + 3 * (table.c == 1) + noise(9, 0.2)), models=MODELS)
    result = extractml.anova(path, jobs=1)
    assert titles(result) == ["Screening model", "Ranked effects", "Level means", "Next step"]
    assert not said(result, "model-not-significant")
    assert "R² = 1" not in result.screening["y"].sentence
    assert said(extractml.anova(path, "rsm"), "model-not-significant")


def test_the_box_cox_interval_holds_the_true_power_in_a_small_design():
    x = box_behnken().to_numpy()
    factors = tuple(map(Factor, "abc"))
    misses = 0
    for seed in range(100):
        y = 20 + 4 * x[:, 0] + 3 * x[:, 1] - 3 * x[:, 2] ** 2 + noise(len(x), 0.5, seed)
        regression = Regression.of(Data.of(x, y, factors))
        _, low, high = box_cox(regression, regression.solve(terms_of("quadratic", factors, ())), y)
        misses += not low <= 1 <= high
    assert misses <= 10


def test_what_is_zero_shows_no_rounding_noise(study):
    table = box_behnken()
    scatter = [0] * 12 + [0.1, -0.1, 0]
    result = extractml.anova(study(table.assign(y=20.3 + 3.1 * table.a + table.b**2 + scatter)), jobs=1)
    for title in ("Fit summary", "ANOVA", "Coefficients", "Diagnostics"):
        cells = [cell for row in readable(result.tables[f"{title}: y, rsm"]) for cell in row]
        assert [cell for cell in cells if "e-" in cell] == []


def test_a_huge_sum_of_squares_gets_an_exponent():
    table = pd.DataFrame({"ss": [940264999516667.0, 0.0], "area": [37200000.0, 43865000.0]})
    assert readable(table) == [["9.403e+14", "37200000"], ["0", "43865000"]]


def test_a_good_model_of_a_centred_peak_has_a_good_q2(study, root):
    table = pd.read_csv(root / "tests" / "validation" / "centred-peak.csv")
    compared = extractml.compare(study(table, models=MODELS), jobs=1).table.set_index("model")
    outer = table.y[:12]
    assert compared.q2["rsm"] == pytest.approx(1 - compared.rmse["rsm"] ** 2 / ((outer - table.y.mean()) ** 2).mean())
    assert compared.q2["rsm"] > 0.95
    assert -0.2 < compared.q2["mean"] < 0


@pytest.mark.parametrize(("reading", "is_confirmed"), [(100.6, True), (108, False), (90, False)])
def test_a_reading_past_the_limit_passes_only_within_the_scatter(study, tmp_path, reading, is_confirmed):
    table = face_centred()
    table["y"] = 99.2 - 6 * table.a**2 - 5 * table.b**2 + noise(len(table), 0.9).clip(max=0.7)
    path = study(table, responses={"y": {"limits": [0, 100]}})
    pd.DataFrame({"a": [0], "b": [0], "y": [reading]}).to_csv(tmp_path / "check.csv", index=False)
    row = extractml.confirm(path, tmp_path / "check.csv", jobs=1).table.iloc[0]
    assert row.high == 100
    assert row.inside == is_confirmed


def test_a_component_that_is_absent_does_not_close_the_others_windows(study):
    shares = [blend for blend in product(range(0, 101, 25), repeat=3) if sum(blend) == 100]
    table = pd.DataFrame(shares, columns=list("abc"))
    a, b, c = (table / 100).to_numpy().T
    path = study(table.assign(y=10 * a + 10 * b + 20 * a * b + 2 * c))
    (found,) = extractml.optimize(path, jobs=1, how_sure=False).found
    # The ramp runs from 2 to 15, and along the edge y = 15 − 20 (a − ½)².
    reach = 100 * np.sqrt(0.05 * 13 / 20)
    assert found.windows.ends[1, 0, :2] == pytest.approx([50 + reach] * 2, abs=1)
    assert found.windows.ends[0, 0, :2] == pytest.approx([50 - reach] * 2, abs=1)
    assert not found.windows.at_edge[:, 0, :2].any()


def test_a_typo_does_not_hide_which_factor_matters(study):
    table = central_composite(3, centres=6)
    table["y"] = 30 + 8 * (table.a - 0.5) ** 2 + 2 * table.b**2 + noise(len(table), 0.5)
    table.loc[2, "y"] /= 10
    explained = extractml.explain(study(table, models={"gp": {"family": "gp"}}), jobs=1).table.set_index("factor")
    assert explained.vsr["a"] > 3
    assert explained.vsr["a"] > explained.vsr["b"] > explained.vsr["c"]


def test_a_strong_interaction_does_not_drown_the_main_effects_of_eight_runs(study):
    table = CUBE.assign(y=20 + 2 * CUBE.a + 2 * CUBE.b + 4 * CUBE.a * CUBE.b + noise(8, 0.2))
    path = study(table, models=MODELS)
    result = extractml.anova(path, jobs=1)
    assert "leaves out an interaction" in result.screening["y"].sentence
    p = result.table.set_index("source").p
    by_hand = smf.ols("y ~ a + b + c + a:b", table).fit()
    assert p[["a", "b", "c", "a:b"]].tolist() == pytest.approx(by_hand.pvalues[1:].tolist())
    assert p["model"] == pytest.approx(4 * by_hand.f_pvalue)
    best = extractml.optimize(path, jobs=1, how_sure=False).table.iloc[0]
    assert [best.a, best.b] == [1, 1]
