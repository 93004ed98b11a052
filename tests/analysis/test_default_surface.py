"""The default surface, whole plots, and tests after selection. All data are simulated."""

from itertools import product

import numpy as np
import pandas as pd
import pydoe
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.anova import anova_lm

from extractml.analysis.surface import analyse_surface
from extractml.config.models.polynomial import RsmSpec, StepwiseSpec
from extractml.experiment.data import Data, Factor
from extractml.models.fitting import fit_models
from extractml.models.model import Task
from tests.helpers import box_behnken, noise

L9 = np.array(pydoe.get_orthogonal_array("L9(3^4)"))
DEFAULT = RsmSpec(family="rsm")


def grid(*levels):
    return np.array(list(product(*levels)), float)


CUBE = grid(*[(-1, 1)] * 3)


def data_of(x, y=None, factors=None, **fields):
    y = 20 + x[:, 0] + noise(len(x)) if y is None else y
    factors = factors or tuple(Factor(name) for name in "abcdefghijk"[: x.shape[1]])
    return Data(**vars(Data.of(x * 1.0, y, factors)) | fields)


def fit(data, spec=DEFAULT):
    return fit_models(spec, data, [Task(np.ones(len(data.y), bool), seed=0, details=True)])[0]


def analysed(data, spec=DEFAULT):
    model = fit(data, spec)
    tables, findings = analyse_surface(model, data, summarize=True)
    tables = {name: pd.DataFrame(table) for name, table in tables.items()}
    tables["anova"] = tables["anova"].set_index("source")
    return tables, {finding.code: finding.message for finding in [*model.findings, *findings]}


@pytest.mark.parametrize(
    ("x", "form"),
    [
        (CUBE, "linear"),
        (pydoe.pbdesign(11)[:, :4], "linear"),
        (np.vstack([CUBE, CUBE]), "two-factor interaction"),
        (np.vstack([CUBE, np.zeros((3, 3))]), "two-factor interaction"),
        (np.column_stack([CUBE, CUBE.prod(axis=1)]), "linear"),
        (grid((-1, 1), (-1, 1)), "linear"),
        (pydoe.pbdesign(7), "linear"),
        (pydoe.pbdesign(11)[:, :7], "linear"),
        (pydoe.fracfact("a b c d ab"), "main effects + 7 interactions"),
        (grid((-1, 1), (-1, 0, 1), (-1, 0, 1)), "main effects + 3 interactions + 2 squares"),
        (L9[:, :3], "main effects + 3 squares"),
        (L9, "linear"),
    ],
)
def test_the_default_is_what_the_settings_carry(x, form):
    tables, findings = analysed(data_of(x))
    assert tables["statistics"].form[0] == form
    assert form in findings["not-quadratic"]
    assert "stationary_point" not in tables


def test_an_interaction_that_the_blocks_use_up_is_left_out():
    x = np.vstack([CUBE, CUBE])
    tables, _ = analysed(data_of(x, blocks=(x[:, 0] == x[:, 1]).astype(int)))
    assert [name for name in tables["anova"].index if ":" in name] == ["a:c", "b:c"]


def test_centre_points_test_the_curvature():
    # Montgomery's 2² with five centre points: SS = 0.0027, against a residual of 0.1745 on 5 df.
    x = np.vstack([grid((-1, 1), (-1, 1)), np.zeros((5, 2))])
    y = np.array([39.3, 40.0, 40.9, 41.5, 40.3, 40.5, 40.7, 40.2, 40.6])
    curvature = analysed(data_of(x, y))[0]["anova"].loc["curvature"]
    assert curvature.ss == pytest.approx(4 * 5 * (40.425 - 40.46) ** 2 / 9)
    assert curvature.f == pytest.approx(curvature.ss / 0.043)
    assert "curvature" in analysed(data_of(x, y + 3 * (x[:, 0] == 0)))[1]


def test_an_explicit_quadratic_names_the_misspelled_level():
    x = np.array([[0, 10], [1, 10], [1, 20], [1, 30], [2, 10], [2, 20], [2, 30], [2, 30]])
    data = data_of(x, factors=(Factor("solvent", ("acetone.", "acetone", "water")), Factor("time")))
    assert "'acetone.' only in row 1" in fit(data, RsmSpec(family="rsm", order="quadratic")).message


def test_a_covariate_is_linear_and_never_moved():
    x = box_behnken().to_numpy()
    moisture = noise(len(x), seed=1)
    y = 20 - np.square(x - 0.25).sum(axis=1) + 2 * moisture
    factors = (*map(Factor, "abc"), Factor("moisture", covariate=True))
    tables, _ = analysed(data_of(np.column_stack([x, moisture]), y, factors))
    assert [name for name in tables["anova"].index if "moisture" in name] == ["moisture"]
    assert tables["stationary_point"].actual.tolist() == pytest.approx([0.25] * 3)
    assert tables["stationary_point"].predicted[0] == pytest.approx(20 + 2 * moisture.mean())
    assert set(tables["steepest_path"].factor) == set("abc")


def test_the_equation_and_the_peak_follow_a_log_scale():
    x = grid((1, 10, 100), (1, 2, 3))
    y = 50 - np.log(x[:, 0] / 20) ** 2 - (x[:, 1] - 2) ** 2
    tables, _ = analysed(data_of(x, y, (Factor("a", scale="log"), Factor("b"))))
    assert tables["stationary_point"].actual.tolist() == pytest.approx([20, 2])
    assert tables["coding"][["low", "high"]].iloc[0].tolist() == pytest.approx([1, 100])
    assert "- 1*ln(a)^2" in tables["equations"].equation[1]


def test_rounded_thirds_are_thirds():
    x = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [0.5, 0.5, 0], [0.5, 0, 0.5], [0, 0.5, 0.5], [0.33] * 3])
    tables, _ = analysed(data_of(x, np.array([10.0, 14, 12, 16, 15, 14, 17])), RsmSpec(family="rsm", order="cubic"))
    assert tables["coefficients"].set_index("term").actual["a:b:c"] == pytest.approx(27)


def test_whole_plots_agree_with_the_textbook_split_plot():
    x = np.tile(CUBE, (3, 1))
    plots = np.arange(24) // 4
    y = 20 + x[:, 0] + x[:, 1] + 2 * noise(6, seed=1)[plots] + noise(24)
    frame = pd.DataFrame(x, columns=list("abc")).assign(y=y, plot=plots)
    between = smf.ols("y ~ a", frame.groupby("plot").mean()).fit()
    within = anova_lm(smf.ols("y ~ C(plot) + b * c + a:b + a:c", frame).fit())
    tables, _ = analysed(data_of(x, y, whole_plots=plots))
    anova = tables["anova"]
    assert anova.df[["whole-plot error", "residual"]].tolist() == [4, 13]
    assert anova.p["a"] == pytest.approx(between.pvalues["a"])
    subplot = ["b", "c", "a:b", "b:c"]
    assert anova.p[subplot].tolist() == pytest.approx(within["PR(>F)"][subplot].tolist())
    assert tables["coefficients"].set_index("term").se["a"] == pytest.approx(between.bse["a"])


def test_too_few_whole_plots_give_no_test():
    tables, findings = analysed(
        data_of(CUBE, whole_plots=np.arange(8) // 2), RsmSpec(family="rsm", order="interactions")
    )
    assert tables["anova"].p[["a", "b", "a:b"]].isna().all()
    assert tables["anova"].p[["c", "a:c"]].notna().all()
    assert findings["whole-plots-not-testable"].startswith("a, b, a:b cannot be tested")


@pytest.mark.parametrize(
    "spec",
    [
        RsmSpec(family="rsm", reduce="p-value"),
        RsmSpec(family="rsm", order="auto"),
        StepwiseSpec(family="stepwise", order="quadratic"),
    ],
    ids=["reduce", "auto", "stepwise"],
)
def test_selection_does_not_make_noise_significant(spec):
    x = box_behnken(centres=5).to_numpy()
    p = [fit(data_of(x, 20 + noise(17, seed=seed)), spec).tables["selection"]["p"][0] for seed in range(100)]
    assert np.sum(np.less(p, 0.05)) <= stats.binom.ppf(0.99, 100, 0.05)
    tables, findings = analysed(data_of(x, 20 + 5 * x[:, 0] + noise(17)), spec)
    assert tables["anova"].p["model"] < 0.01
    assert "model-not-significant" not in findings


def test_a_model_of_noise_is_called_not_significant():
    assert "model-not-significant" in analysed(data_of(box_behnken().to_numpy(), 20 + noise(15)))[1]
