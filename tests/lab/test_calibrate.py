import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from extractml import InputError, calibrate
from extractml.lab.calibration.curve import fit_curve

# Miller and Miller's fluorescein example (Statistics and Chemometrics for Analytical Chemistry).
STANDARDS = pd.DataFrame({"concentration": np.arange(0.0, 13, 2), "intensity": [2.1, 5.0, 9.0, 12.6, 17.3, 21.0, 24.7]})
EXACT = pd.DataFrame({"rutin (µg/mL)": [10.0, 20, 30, 40], "absorbance": [0.11, 0.21, 0.31, 0.41]})


def codes(result):
    return [finding.code for finding in result.findings]


def test_the_textbook_curve_and_concentrations():
    result = calibrate(STANDARDS, samples=pd.DataFrame({"intensity": [2.9, 13.5, 23.0, 30]}))
    curve = result.curve.iloc[0]
    assert (curve.slope, curve.intercept, curve.residual_sd) == pytest.approx((1.930, 1.518, 0.4328), abs=1e-3)
    assert (curve.lod, curve.loq) == pytest.approx(np.array([3.3, 10]) * 0.4328 / 1.930, rel=1e-3)
    samples = result.table[:3]
    assert samples.concentration.tolist() == pytest.approx([0.72, 6.21, 11.13], abs=0.005)
    assert (samples.high - samples.concentration).tolist() == pytest.approx([0.68, 0.62, 0.68], abs=0.005)
    assert result.table.flag.tolist() == ["below LOD", "", "", "above range"]
    assert result.table.outside.tolist() == [False, False, False, True]


@pytest.mark.parametrize(("weight", "power"), [("none", 0), ("1/x", 1), ("1/x2", 2)])
def test_weighted_curves_agree_with_statsmodels(weight, power):
    x, y = STANDARDS[1:].to_numpy().T
    expected = sm.WLS(y, sm.add_constant(x), 1 / x**power).fit()
    curve = calibrate(STANDARDS, weight=weight, within=(1, 12)).table.iloc[0]
    assert curve[["intercept", "slope", "intercept_se", "slope_se", "r2"]].tolist() == pytest.approx(
        [*expected.params, *expected.bse, expected.rsquared]
    )
    bent = sm.WLS(y, np.vander(x, 3), 1 / x**power).fit()
    assert curve.mandel_p == pytest.approx(bent.pvalues[0])


def test_intervals_cover_the_true_concentration():
    generator, x, hits = np.random.default_rng(0), np.array([1.0, 2, 5, 10, 20, 50]), 0
    for _ in range(1000):
        curve = fit_curve(x, 3 - 2 * x + generator.normal(0, 0.04 * x), "1/x2")
        found = curve.concentration(3 - 2 * 30 + generator.normal(0, 0.04 * 30, (1, 3)).mean(axis=1))
        error, t, _ = curve.sample_error(found, np.array([3]), np.array([np.nan]), np.array([np.nan]))
        hits += (abs(found - 30) < t * error).item()
    assert 925 < hits < 975


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({}, {"dilution": 10, "volume": 50, "mass": 2}),
        ({"dilution": [10, None], "volume (L)": [0.05, None], "mass (mg)": [2000, None]}, {}),
    ],
)
def test_yield_from_dilution_volume_and_mass(columns, options):
    samples = pd.DataFrame({"extract": "peel", "absorbance": [0.25, 0.27], **columns})
    for result in (calibrate(EXACT, samples=samples, **options), calibrate(pd.concat([EXACT, samples]), **options)):
        # 25 µg/mL × 10 × 50 mL / 2 g
        assert result.table[["sample", "n", "yield_mg_g"]].to_numpy().tolist() == [["peel", 2, pytest.approx(6.25)]]


def test_readings_side_by_side():
    wide = EXACT.drop(columns="absorbance").assign(
        **{"Abs 1": EXACT.absorbance - 0.001, "Abs 2": EXACT.absorbance + 0.001}
    )
    curve = calibrate(wide.assign(mean=EXACT.absorbance)).table.iloc[0]
    assert (curve.n, curve.slope) == (8, pytest.approx(0.01))


def test_precision_stability_and_recovery(cli, root):
    path = root / "data/calibration-simulated.csv"
    raw = pd.read_csv(path).set_axis(["kind", "name", "x", "y", *"abc"], axis=1)
    slope, intercept = np.polyfit(*raw[raw.kind == "standard"][["x", "y"]].to_numpy().T, 1)
    checks = cli("calibrate", path, "--only", "checks").table
    assert checks.check.tolist() == ["precision"] * 2 + ["stability"] + ["recovery"] * 3
    for row, chosen in enumerate([raw.name == "within-day", raw.name == "between-day", raw.kind == "stability"]):
        assert checks.signal_rsd_pct[row] == pytest.approx(100 * raw.y[chosen].std() / raw.y[chosen].mean())
    recovered = (100 * (raw.y - intercept) / slope / raw.x)[raw.kind == "recovery"]
    np.testing.assert_allclose(checks.recovery_pct[3:], recovered.groupby(raw.x).mean())


def test_spikes_and_blanks():
    extra = {
        "kind": ["recovery", *["blank"] * 3],
        "rutin (µg/mL)": [10, None, None, None],
        "original": [15, None, None, None],
    }
    result = calibrate(
        pd.concat([EXACT.assign(kind="standard"), pd.DataFrame(extra).assign(absorbance=[0.255, 0.009, 0.01, 0.011])])
    )
    assert result.checks.recovery_pct[0] == pytest.approx(95)
    assert result.curve.loq[0] == pytest.approx(1)


def test_a_bend_and_a_slip_are_pointed_out():
    x = np.repeat([5.0, 10, 20, 40, 80], 3)
    straight = pd.DataFrame({"x": x, "y": 0.01 * x + np.random.default_rng(0).normal(0, 0.001, 15)})
    assert codes(calibrate(straight)) == []
    assert "not-linear" in codes(calibrate(straight.assign(y=straight.y - 3e-5 * x**2)))
    slipped = straight.assign(y=straight.y + 0.05 * (straight.index == 7))
    assert "row 8" in calibrate(slipped).findings[0].message
    assert codes(calibrate(slipped, exclude_rows=[8])) == []


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (EXACT[:2], {}, "3 or more"),
        (EXACT.assign(absorbance=0.1), {}, "does not change"),
        (EXACT.assign(area=[1, 2, 3, 4]), {}, "Give `signal=`"),
        (EXACT.assign(kind=["standard"] * 3 + ["stnadard"]), {}, "row 4.*Did you mean 'standard'"),
        (STANDARDS.assign(concentration=[0, 2, None, 6, 8, 10, 12]), {}, "row 3.*needs its concentration"),
        (STANDARDS, {"weight": "1/x"}, "standard at 0"),
        (STANDARDS, {"samples": STANDARDS[["intensity"]], "volume": 1, "mass": 1}, "Give `unit=`"),
        (EXACT, {"samples": EXACT[["absorbance"]], "volume": 1}, "`mass=`"),
        (EXACT, {"mass": 0}, "above 0"),
        (EXACT, {"exclude_rows": [9]}, "no row 9"),
    ],
)
def test_refusals(table, options, message):
    with pytest.raises(InputError, match=message):
        calibrate(table, **options)


def test_table_and_figure_for_a_manuscript(cli, root, tmp_path):
    assert (
        cli("calibrate", root / "data/calibration-simulated.csv", "-o", "yields.csv", "--figure", "curve.svg").status
        == 0
    )
    assert pd.read_csv("yields.csv").outside.tolist() == [False, False, True]
    assert "R² = 0.9998" in (tmp_path / "curve.svg").read_text("utf-8")
