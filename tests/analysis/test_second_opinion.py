"""Polynomials against statsmodels and scipy."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.anova import anova_lm
from statsmodels.stats.outliers_influence import variance_inflation_factor

from extractml.analysis.diagnostics import shapiro_wilk
from extractml.analysis.surface import analyse_surface
from extractml.sklearn import Regressor
from tests.helpers import box_behnken, fitted, noise, said

QUADRATIC = "y ~ (a + b + c)**2 + I(a**2) + I(b**2) + I(c**2)"


def tables_of(table, **spec):
    model = Regressor({"family": "rsm"} | spec).fit(table.drop(columns="y"), table["y"])
    tables, _ = analyse_surface(model.model_, model.data_, summarize=True)
    return {name: pd.DataFrame(columns) for name, columns in tables.items()} | model.tables_


def random_table(seed, rows=24):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.uniform(-1, 1, (rows, 3)), columns=list("abc"))
    table = 2 * (table - table.min()) / (table.max() - table.min()) - 1
    return table.assign(y=table.eval("10 + a - 0.5 * b + a * b - c**2") + rng.normal(0, 0.4, rows))


def ours(name):
    return name.replace("I(", "").replace(" ** 2)", "^2").replace("Intercept", "intercept")


@settings(max_examples=15)
@given(st.integers(0, 10_000), st.integers(14, 40))
def test_a_random_design_agrees_with_statsmodels(seed, rows):
    table = random_table(seed, rows)
    theirs, tables = smf.ols(QUADRATIC, table).fit(), tables_of(table)
    coefficients = tables["coefficients"].set_index("term").loc[map(ours, theirs.params.index)]
    vif = [np.nan, *(variance_inflation_factor(theirs.model.exog, column) for column in range(1, 10))]
    wanted = np.column_stack([theirs.params, theirs.bse, theirs.conf_int(), theirs.pvalues, vif])
    np.testing.assert_allclose(coefficients[["coded", "se", "low", "high", "p", "vif"]], wanted, rtol=1e-6)
    partial = anova_lm(theirs, typ=3)[1:-1]
    np.testing.assert_allclose(
        tables["anova"].set_index("source").loc[map(ours, partial.index), "ss"], partial["sum_sq"], rtol=1e-6
    )
    influence = theirs.get_influence()
    wanted = np.column_stack([influence.resid_studentized_external, influence.cooks_distance[0], influence.dffits[0]])
    np.testing.assert_allclose(tables["diagnostics"][["studentized", "cooks_distance", "dffits"]], wanted, rtol=1e-6)


def test_linear_gives_errors_and_p_values_in_actual_units(pomelo):
    theirs = smf.ols("y ~ a + b + c + d", pomelo).fit()
    table = tables_of(pomelo, family="linear")["coefficients"]
    np.testing.assert_allclose(
        table[["actual", "actual_se", "actual_p"]].T, [theirs.params, theirs.bse, theirs.pvalues]
    )


@given(st.integers(0, 10_000), st.integers(6, 300))
def test_shapiro_wilk_agrees_with_scipy(seed, count):
    values = np.random.default_rng(seed).standard_t(5, count)
    assert shapiro_wilk(values) == pytest.approx(tuple(stats.shapiro(values)), rel=1e-4)


def test_the_box_cox_interval_agrees_with_scipy():
    y = np.exp(noise(60, 0.6))
    statistics = tables_of(pd.DataFrame({"a": np.arange(60.0), "y": y}), terms=[])["statistics"].iloc[0]
    # scipy's limit is a large-sample χ², so it is asked for the level that equals the F test on 58 df.
    alpha = stats.chi2.sf(60 * np.log1p(stats.f.ppf(0.95, 1, 58) / 58), 1)
    _, power, (low, high) = stats.boxcox(y, alpha=alpha)
    assert statistics[["box_cox_lambda", "box_cox_low", "box_cox_high"]].tolist() == pytest.approx(
        [power, low, high], abs=2e-3
    )


@settings(max_examples=8)
@given(st.integers(0, 10_000), st.sampled_from(["p-value", "aicc"]))
def test_backward_reduction_equals_doing_it_by_hand(seed, criterion):
    table = random_table(seed)
    terms = ["a", "b", "c", "a:b", "a:c", "b:c", "I(a ** 2)", "I(b ** 2)", "I(c ** 2)"]

    def fit(terms):
        return smf.ols(f"y ~ {' + '.join(['1', *terms])}", table).fit()

    def aicc(terms):
        return -2 * fit(terms).llf + 2 * (len(terms) + 2) * 24 / (24 - len(terms) - 3)

    while free := [
        term for term in terms if len(term) > 1 or not any(term in other for other in terms if other != term)
    ]:
        rests = {term: [other for other in terms if other != term] for term in free}
        weakest = fit(terms).pvalues[free].idxmax()
        if fit(terms).pvalues[weakest] <= 0.05 if criterion == "p-value" else aicc(rests[weakest]) > aicc(terms):
            break
        terms = rests[weakest]
    assert tables_of(table, reduce=criterion)["coefficients"]["term"].tolist()[1:] == list(map(ours, terms))


def test_stepwise_drops_what_later_entries_make_needless_and_takes_a_category_whole():
    a, b = noise(60), noise(60, seed=1)
    table = pd.DataFrame(
        {
            "a": a,
            "b": b,
            "proxy": a + b + noise(60, 0.5, 2),
            "junk": noise(60, seed=3),
            "organ": np.resize(list("xyz"), 60),
        }
    )
    table["y"] = a + b + 0.4 * (table["organ"] == "y") + noise(60, 0.05, 4)
    tables = tables_of(table, family="stepwise")
    steps = tables["steps"]
    assert steps.loc[0, ["action", "term"]].tolist() == ["enter", "proxy"]
    assert steps["p"][0] == pytest.approx(smf.ols("y ~ proxy", table).fit().pvalues["proxy"])
    assert steps[steps["action"] == "remove"]["term"].tolist() == ["proxy"]
    assert tables["anova"].set_index("source")["df"][1:-2].to_dict() == {"a": 1, "b": 1, "organ": 2}


@pytest.mark.parametrize(("formula", "terms"), [("a + b", 4), ("a + a * b", 7), ("a - b**2", 10)])
def test_auto_takes_the_order_that_the_data_have(formula, terms):
    table = box_behnken(centres=5).eval(f"y = {formula}")
    assert len(tables_of(table.assign(y=table["y"] + noise(17, 0.05, 2)), order="auto")["coefficients"]) == terms


def test_terms_can_be_listed_per_response(study, pomelo):
    models = {"m": {"family": "rsm", "terms": {"y": ["a", "b*a", "a²"]}}}
    run = fitted(study(pomelo.assign(z=pomelo["y"]), responses=["y", "z"], models=models))
    assert run.rows_of("coefficients", "y").dropna(subset="coded")["term"].tolist() == ["intercept", "a", "a:b", "a^2"]
    assert len(run.rows_of("coefficients", "z")) == 15
    equation = run.rows_of("equations", "y")["equation"][1].partition(" = ")[2].replace("^", "**")
    assert pomelo.eval(equation).tolist() == pytest.approx(run.rows_of("diagnostics", "y")["predicted"], rel=1e-6)


@pytest.mark.parametrize("floor", [0, 10])
def test_a_blend_gets_scheffes_model(floor):
    shares = np.array(
        [[6, 0, 0], [0, 6, 0], [0, 0, 6], [3, 3, 0], [3, 0, 3], [0, 3, 3], [2, 2, 2], [4, 1, 1], [1, 4, 1], [1, 1, 4]]
    )
    table = pd.DataFrame(floor + shares / 6 * (100 - 3 * floor), columns=list("abc"))
    table["y"] = table.eval("0.1 * a + 0.2 * b + 0.05 * c + 0.002 * a * b") + noise(10, 0.2)
    theirs, tables = smf.ols("y ~ (a + b + c)**2 - 1", table).fit(), tables_of(table)
    assert tables["coefficients"].set_index("term")["actual"].to_dict() == pytest.approx(theirs.params.to_dict())
    assert tables["statistics"]["r2"][0] == pytest.approx(1 - theirs.ssr / theirs.centered_tss)
    assert tables["anova"].set_index("source")["df"][:3].to_dict() == {"model": 5, "linear mixture": 2, "a:b": 1}


def test_rows_of_a_group_are_tested_on_their_means(study):
    means = random_table(0)
    rows = means.loc[means.index.repeat(3)].rename_axis("sample").reset_index()
    rows["y"] += np.tile([-0.1, 0, 0.1], 24)
    run = fitted(study(rows, factors=list("abc"), dataset={"group": "sample"}))
    assert run.table("coefficients").set_index("term")["p"].to_dict() == pytest.approx(
        smf.ols(QUADRATIC, means).fit().pvalues.rename(ours).to_dict()
    )
    few = fitted(study(means.assign(day=np.arange(24) % 4), dataset={"group": "day"}, validation={"scheme": "none"}))
    assert (
        said(few, "too-few-groups")
        and few.table("anova")["p"].isna().all()
        and few.table("coefficients")["p"].isna().all()
    )
