from itertools import product

import numpy as np
import pandas as pd
import pydoe
import pytest
import statsmodels.formula.api as smf
from statsmodels.stats.anova import anova_lm

from extractml.analysis.screening import pseudo_standard_error, screening_tables
from extractml.experiment.data import Data, Factor

# Montgomery's unreplicated filtration experiment, in standard order.
FILTRATION = np.array([45, 71, 48, 65, 68, 60, 80, 65, 43, 100, 45, 104, 75, 86, 70, 96.0])


def cube(count):
    return np.array(list(product([-1.0, 1.0], repeat=count)))[:, ::-1]


def tables(x, y=None):
    y = np.random.default_rng(0).normal(size=len(x)) + 3 * x[:, 0] if y is None else y
    factors = tuple(Factor(name) for name in "abcdefghijklmno"[: x.shape[1]])
    return {name: pd.DataFrame(table) for name, table in screening_tables(Data.of(x * 1.0, y, factors)).items()}


def test_lenth_finds_the_textbooks_effects():
    effects = tables(cube(4), FILTRATION)["effects"]
    assert effects.term[effects.p < 0.05].tolist() == ["a", "a:c", "a:d", "d", "c"]
    assert effects.effect[:5].tolist() == pytest.approx([21.625, -18.125, 16.625, 14.625, 9.875])
    assert set(effects.error) == {"Lenth"}
    assert pseudo_standard_error(effects.effect.to_numpy()) == pytest.approx(2.625)
    assert effects.f[0] == pytest.approx((21.625 / 2.625) ** 2)


def test_centre_points_give_the_error_and_the_curvature():
    x, y = np.vstack([cube(4), np.zeros((4, 4))]), np.r_[FILTRATION, 73, 75, 66, 69]
    effects = tables(x, y)["effects"].set_index("term")
    assert effects.effect["curvature"] == pytest.approx(FILTRATION.mean() - 70.75)
    assert effects.f["a"] == pytest.approx(1870.5625 / 16.25)


@pytest.mark.parametrize("lost", [0, 1])
def test_plackett_burman_agrees_with_regression(lost):
    frame = pd.DataFrame(pydoe.pbdesign(11)[lost:, :6], columns=list("abcdef"))
    y = np.random.default_rng(1).normal(size=len(frame)) + frame.b.to_numpy()
    fitted = smf.ols("y ~ a + b + c + d + e + f", frame.assign(y=y)).fit()
    effects = tables(frame.to_numpy(), y)["effects"].set_index("term").sort_index()
    np.testing.assert_allclose(effects.effect, 2 * fitted.params[1:])
    np.testing.assert_allclose(effects.p, fitted.pvalues[1:])


def test_a_fraction_names_its_aliases():
    effects = tables(np.column_stack([cube(3), cube(3).prod(axis=1)]))["effects"].set_index("term")
    assert len(effects) == 7
    assert effects.aliases["a:b"] == "c:d"


def test_an_array_gives_range_analysis_and_anova():
    frame = pd.DataFrame(pydoe.get_orthogonal_array("L9(3^4)")[:, :3] * 10 + 30, columns=list("abc"))
    y = np.random.default_rng(2).normal(20, 2, 9)
    found = tables(frame.to_numpy(), y)
    expected = anova_lm(smf.ols("y ~ C(a) + C(b) + C(c)", frame.assign(y=y)).fit())[:3]
    np.testing.assert_allclose(found["effects"].sort_values("term")[["ss", "p"]], expected[["sum_sq", "PR(>F)"]])
    sums = pd.Series(y).groupby(frame.b).sum()
    of_b = found["level_means"].query("factor == 'b'")
    assert of_b.level.tolist() == ["30", "40", "50"]
    np.testing.assert_allclose(of_b["sum"], sums)
    np.testing.assert_allclose(of_b["range"], np.ptp(sums) / 3)


def test_a_definitive_screening_design_ranks_its_main_effects():
    assert tables(pydoe.definitive_screening_design(6))["effects"].term[0] == "a"


@pytest.mark.parametrize(
    "x",
    [
        *(pydoe.bbdesign(count, center=centre) for count in (3, 4) for centre in (1, 3, 4, 5, 12)),
        *(pydoe.ccdesign(count, (2, 1), "r", face) for count in (2, 3, 4) for face in ("ccc", "ccf")),
        pydoe.simplex_centroid_design(3),
        np.eye(4),
        np.random.default_rng(0).random((20, 3)),
    ],
)
def test_other_designs_get_nothing(x):
    assert tables(x) == {}
