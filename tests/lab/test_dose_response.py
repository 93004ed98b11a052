import numpy as np
import pandas as pd
import pytest
from scipy.optimize import brentq, curve_fit

from extractml import InputError, dose_response
from extractml.lab.dose_response.curve import fit_curve
from extractml.stats.one_way import Groups

DOSES = np.array([0, 1, 3, 10, 30, 100, 300, 1000.0])


def logistic(dose, start=4, end=88, midpoint=25, slope=1.3):
    return start + (end - start) * dose**slope / (dose**slope + midpoint**slope)


READINGS = (logistic(DOSES)[:, None] + np.random.default_rng(0).normal(0, 2, (8, 3))).round(2)
LONG = pd.DataFrame({"dose": np.repeat(DOSES, 3), "inhibition": READINGS.ravel()})
CELLS = [f"{row.mean():.4f} ± {row.std(ddof=1):.4f}" for row in READINGS]


def test_the_curve_is_scipys():
    expected, _ = curve_fit(logistic, LONG.dose, LONG.inhibition, [4, 88, 25, 1.3])
    row = dose_response(LONG).table.iloc[0]
    assert row[["bottom", "top", "midpoint", "slope"]].tolist() == pytest.approx(expected, rel=1e-3)
    assert row.ic50 == pytest.approx(brentq(lambda dose: logistic(dose, *expected) - 50, 1, 1000), rel=1e-4)


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (LONG.assign(inhibition=100 - LONG.inhibition).set_axis(["浓度", "存活率"], axis=1), {}),
        (LONG.assign(dose=LONG.dose.mask(LONG.dose.duplicated())), {}),
        (LONG.assign(Réplica=[1, 2, 3] * 8, Abs=(1 - LONG.inhibition / 100).round(3)), {}),
        (pd.DataFrame(READINGS, columns=["R1", "R2", "R3"]).assign(dosis=DOSES, m=READINGS.mean(axis=1)), {}),
        (pd.DataFrame({"µg/mL": DOSES, "peel": CELLS}), {"n": 3}),
    ],
)
def test_any_layout_gives_the_same_ic50(table, options):
    limits = ["ic50", "low", "high"]
    np.testing.assert_allclose(dose_response(table, **options).table[limits], dose_response(LONG).table[limits], 1e-3)


def test_no_number_beyond_the_doses():
    dose = DOSES[3:]
    table = pd.DataFrame({"conc": dose, "weak": logistic(dose, midpoint=5000), "strong": logistic(dose, midpoint=4)})
    result = dose_response(table.assign(idle=[3, 2.5, 4.5, 1, 2]))
    assert result.table[["ic50", "low", "high"]].isna().all(axis=None)
    assert result.table.note.tolist() == ["IC50 > 1000", "IC50 < 10", "IC50 > 1000"]


def test_few_doses_hold_the_plateaus():
    result = dose_response(pd.DataFrame({"conc": DOSES[3:6], "y": logistic(DOSES[3:6], 0, 100)}))
    assert result.table.ic50[0] == pytest.approx(25)
    assert "bottom held at 0% and top held at 100%" in result.methods


def test_fractions_are_refused():
    with pytest.raises(InputError, match="percentage"):
        dose_response(LONG.assign(inhibition=LONG.inhibition / 100))


@pytest.mark.parametrize("doses", [DOSES, np.array([5.0, 10, 20, 40, 80])])
def test_the_limits_cover(doses):
    generator = np.random.default_rng(1)
    truth = brentq(lambda dose: logistic(dose) - 50, 1, 1000)
    hits = 0
    for _ in range(60):
        y = logistic(doses)[:, None] + generator.normal(0, 3, (len(doses), 3))
        _, (_, low, high) = fit_curve(doses, Groups(np.full(len(doses), 3), y.mean(1), y.std(1, ddof=1)), True)
        hits += low < truth < high
    assert hits >= 53


def test_the_example_and_its_figure(cli, root, tmp_path):
    table = cli("dose-response", root / "data/dose-response-simulated.csv", "--figure", "ic50.svg").table
    assert table.ic50.tolist() == pytest.approx([12, 45, 130, np.nan], rel=0.08, nan_ok=True)  # as simulated
    assert "Hexane extract" in (tmp_path / "ic50.svg").read_text("utf-8")
