import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.optimize import curve_fit

from extractml import InputError, kinetics

TIME = np.repeat([2.0, 5, 10, 15, 20, 30, 45, 60, 90, 120, 180], 2)
# Each curve as papers write it, with true values in the order of the reported parameters.
CURVES = {
    "first-order": (lambda t, plateau, k: plateau * (1 - np.exp(-k * t)), {"plateau": 20, "k": 0.05}),
    "second-order": (lambda t, plateau, k: plateau**2 * k * t / (1 + plateau * k * t), {"plateau": 20, "k": 0.004}),
    "power-law": (lambda t, b, n: b * t**n, {"B": 3, "n": 0.35}),
    "two-site": (
        lambda t, plateau, f, fast, slow: plateau * (1 - f * np.exp(-fast * t) - (1 - f) * np.exp(-slow * t)),
        {"plateau": 20, "f": 0.6, "k_fast": 0.4, "k_slow": 0.02},
    ),
}


def course(name, noise=0.05):
    curve, truth = CURVES[name]
    return pd.DataFrame(
        {"time": TIME, "y": curve(TIME, *truth.values()) + np.random.default_rng(1).normal(0, noise, len(TIME))}
    )


def codes(result):
    return [finding.code for finding in result.findings]


@pytest.mark.parametrize("name", CURVES)
def test_the_true_curve_ranks_first_with_scipys_estimates(name):
    (curve, truth), table = CURVES[name], course(name)
    result = kinetics(table)
    best = result.table.iloc[0]
    assert (best.model, best["rank"]) == (name, 1)
    expected, covariance = curve_fit(curve, TIME, table.y, list(truth.values()))
    found = result.parameters.set_index(["model", "parameter"]).loc[name].loc[list(truth)]
    np.testing.assert_allclose(found.estimate, expected, rtol=1e-5)
    margin = stats.t.ppf(0.975, len(TIME) - len(truth)) * np.sqrt(np.diag(covariance))
    np.testing.assert_allclose((found.high - found.low) / 2, margin, rtol=0.01)
    count, n, sse = len(truth) + 1, len(TIME), ((curve(TIME, *expected) - table.y) ** 2).sum()
    assert best.aicc == pytest.approx(n * np.log(sse / n) + 2 * count + 2 * count * (count + 1) / (n - count - 1))
    if name == "power-law":
        assert np.isnan(best.t95) and codes(result) == ["no-plateau"]
    else:
        assert curve(best.t95, *expected) == pytest.approx(0.95 * expected[0], rel=1e-5)


def test_pelegs_constants():
    table = course("second-order")
    expected, _ = curve_fit(lambda t, k1, k2: t / (k1 + k2 * t), TIME, table.y, [0.6, 0.05])
    found = kinetics(table, models="peleg").parameters.set_index("parameter").estimate
    assert [found.peleg_k1, found.peleg_k2, 1 / found.initial_rate] == pytest.approx([*expected, expected[0]], rel=1e-5)


@settings(max_examples=8)
@given(st.floats(-3, 4), st.floats(-6, 6))
def test_units_do_not_matter(time_power, yield_power):
    table = course("first-order")
    plain = kinetics(table, models="first-order").table.iloc[0]
    scaled = kinetics(table * [10**time_power, 10**yield_power], models="first-order").table.iloc[0]
    assert (scaled.t95, scaled.plateau) == pytest.approx((plain.t95 * 10**time_power, plain.plateau * 10**yield_power))


def test_a_yield_at_time_zero_is_the_start():
    table = pd.concat([pd.DataFrame({"time": [0], "y": [0.0]}), course("first-order", noise=0)]).eval("y = y + 5")
    best = kinetics(table).table.iloc[0]
    assert (best.n, best.plateau, best.equation) == (22, pytest.approx(25), "y = 5.000 + 20.00*(1 - exp(-0.05000*t))")


def test_a_straight_rise_has_no_plateau():
    result = kinetics(pd.DataFrame({"time": TIME, "y": 0.1 * TIME + np.random.default_rng(0).normal(0, 0.2, 22)}))
    assert result.table[["plateau", "t95"]].isna().all(axis=None)


def test_few_points_and_a_falling_yield_are_pointed_out():
    few = kinetics(course("first-order")[2:14:4])
    assert "two-site" not in few.table.model.tolist() and few.table.aicc.isna().all() and "too-few-points" in codes(few)
    assert "yield-falls" in codes(kinetics(course("first-order").eval("y = y * exp(-time / 300)")))


def test_replicates_side_by_side():
    table = course("first-order")
    wide = pd.DataFrame({"t": TIME[::2], "y rep 1": table.y.to_numpy()[::2], "y rep 2": table.y.to_numpy()[1::2]})
    pd.testing.assert_frame_equal(kinetics(wide).table, kinetics(table).table)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (pd.DataFrame({"time": [0, 5, 10], "y": [0, 1, 2]}), "3 or more times"),
        (pd.DataFrame({"time": [0, 5, 10, 20], "y": [4, 3, 2, 1]}), "does not rise"),
        (pd.DataFrame({"time": [-1, 5, 10, 20], "y": [1, 2, 3, 4]}), "row 1.*negative"),
        (pd.DataFrame({"time": [1, None, 10, 20], "y": [1, 2, 3, 4]}), "row 2.*empty"),
        (pd.DataFrame({name: [1, 2, 3, 4] for name in ("p", "q", "w")}), "Give `time=`"),
    ],
)
def test_refusals(table, message):
    with pytest.raises(InputError, match=message):
        kinetics(table)


def test_conditions_are_found_and_drawn(cli, root, tmp_path):
    table = cli("kinetics", root / "data/kinetics-simulated.csv", "--figure", "curves.svg").table
    first = table[table.model == "first-order"]
    assert first["Temperature (°C)"].tolist() == [40, 55, 70]
    assert first.plateau.tolist() == pytest.approx([18.5, 22, 24.2], rel=0.03)  # as simulated
    assert (tmp_path / "curves.svg").read_text("utf-8").count("(best)") == 3
