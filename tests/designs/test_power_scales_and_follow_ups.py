"""Detectable effects, levels on a factor's scale, covariates, and designs that add to a table."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.power import TTestIndPower

import extractml
from tests.helpers import noise

CODED = {name: {"low": -1, "high": 1} for name in "abc"}


def planned(design, factors=CODED, table=None):
    return extractml.design(extractml.Study({"factors": factors, "responses": ["y"], "design": design}, table=table))


def test_one_factor_at_two_levels_is_the_two_sample_t_test():
    result = planned({"type": "full-factorial", "replicates": 6, "sd": 2.5}, {"a": CODED["a"]})
    theirs = TTestIndPower().solve_power(nobs1=6, alpha=0.05, power=0.8)
    assert result.detectable.loc[0, ["sds", "y"]].tolist() == pytest.approx([theirs, 2.5 * theirs], rel=1e-4)


@pytest.mark.parametrize(("term", "theirs", "span"), [("a", "a", 2), ("a:b", "a:b", 2), ("c^2", "I(c ** 2)", 1)])
def test_a_detectable_effect_has_80_percent_power(term, theirs, span):
    result = planned({"type": "central-composite", "blocks": 2})
    fit = smf.ols("y ~ C(block) + (a + b + c)**2 + I(a**2) + I(b**2) + I(c**2)", result.table.assign(y=noise(20))).fit()
    coefficient = result.detectable.set_index("term")["sds"][term] / span
    shift = coefficient / np.sqrt(fit.normalized_cov_params.loc[theirs, theirs])
    limit = stats.t.ppf(0.975, fit.df_resid)
    assert stats.nct.sf(limit, fit.df_resid, shift) == pytest.approx(0.8, abs=1e-4)


def test_a_plan_with_no_error_detects_nothing():
    assert planned({"type": "full-factorial"}, {"a": CODED["a"], "b": CODED["b"]}).detectable.empty


@pytest.mark.parametrize("kind", ["box-behnken", "definitive-screening", "d-optimal", "orthogonal-array"])
def test_levels_follow_the_scale_and_covariates_stay_empty(kind):
    factors = {
        "a": {"low": 1, "high": 100, "scale": "log"},
        "moisture": {"role": "covariate"},
        "b": {"low": 10, "high": 40, "scale": "reciprocal"},
        "c": {"low": 10, "high": 40},
    }
    sheet = planned({"type": kind}, factors).table
    assert [sorted(set(sheet[name])) for name in "abc"] == [[1, 10, 100], [10, 16, 40], [10, 25, 40]]
    assert sheet["moisture"].isna().all()


def test_an_axial_run_past_the_end_of_a_scale_is_refused():
    with pytest.raises(extractml.InputError, match="reciprocal scale"):
        planned({"type": "central-composite"}, CODED | {"a": {"low": 1, "high": 40, "scale": "reciprocal"}})


@pytest.mark.parametrize("kind", ["d-optimal", "i-optimal", "space-filling"])
def test_added_runs_tell_their_shift_from_the_surface(kind):
    first = planned({"type": "full-factorial", "centre_points": 2}).table.eval("y = 9 + a - b**2 + a * c")
    added = planned({"type": kind, "augment": True, "runs": 6}, table=first).table
    assert len(added) == 6 and len(added.merge(first.drop_duplicates(list("abc")), on=list("abc"))) >= 1
    table = pd.concat([first, added.eval("y = 7 + a - b**2 + a * c")])
    study = extractml.Study({"factors": CODED, "responses": ["y"], "models": {"rsm": {"family": "rsm"}}}, table=table)
    assert extractml.optimize(study, how_sure=False).run.model("y", "rsm").block_effects == pytest.approx([1, -1])


@pytest.mark.parametrize(("design", "said"), [({"runs": 4}, "needs more than that"), ({"blocks": 2}, "own batches")])
def test_an_adaptive_design_that_cannot_work_is_refused(design, said):
    with pytest.raises(extractml.InputError, match=said):
        planned({"type": "adaptive", **design})
