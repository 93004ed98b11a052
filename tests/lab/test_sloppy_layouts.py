"""Bench tables with summaries, IDs, workings and words among their numbers give what a clean table gives."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import f_oneway

import extractml
from extractml.errors import InputError

LEVELS = [30, 40, 50, 60]
Y = (np.array([[12], [15], [21], [18]]) + np.random.default_rng(0).normal(0, 0.5, (4, 3))).round(2)
LONG = pd.DataFrame({"Etanol": np.repeat(LEVELS, 3), "Fenoles": Y.ravel()})
STANDARDS = [20, 40, 60, 80]
SIGNALS = [0.012, 0.168, 0.333, 0.488, 0.652]
SLOPE = np.polyfit([0, *STANDARDS], SIGNALS, 1)[0]


def assert_plain_anova(table):
    result = extractml.single_factor(table)
    assert result.table.response.nunique() == 1
    assert result.table.f.iloc[0] == pytest.approx(f_oneway(*Y).statistic)


def with_summaries(mean, sd, error=0):
    rows = []
    for level, y in zip(LEVELS, Y, strict=True):
        rows += [[level, number, value] for number, value in enumerate(y, 1)]
        rows += [[None, mean, round(y.mean() + error, 2)], [None, sd, round(y.std(ddof=1), 3)]]
    return pd.DataFrame(rows, columns=["Etanol", "Rep", "Fenoles"])


@pytest.mark.parametrize("labels", [("Mean", "SD"), ("Rata-rata", "SB"), (None, None)])
def test_mean_and_sd_below_each_group(labels):
    assert_plain_anova(with_summaries(*labels))


def test_means_that_do_not_fit_are_refused():
    with pytest.raises(InputError, match="marks a summary"):
        extractml.single_factor(with_summaries("Mean", "SD", error=1))


@pytest.mark.parametrize(
    "ids", [range(101, 113), [f"K{n:02}" for n in range(12)], np.repeat(["P1", "P2", "P3", "P4"], 3)]
)
def test_sample_id_before_the_factor(ids):
    assert_plain_anova(pd.concat([pd.DataFrame({"Kode": ids}), LONG], axis=1))


@pytest.mark.parametrize(
    "labels", [[1, 2, 3], ["I", "II", "III"], ["A", "B", "C"], ["Toisto 1", "Toisto 2", "Toisto 3"]]
)
def test_replicates_numbered_in_any_language(labels):
    assert_plain_anova(pd.concat([pd.DataFrame({"Toisto": labels * 4}), LONG], axis=1))


def test_a_numbered_column_with_an_effect_is_not_passed_over():
    table = LONG.assign(Fenoles=LONG.Fenoles + [0, 5, 10] * 4, Siklus=[1, 2, 3] * 4)
    with pytest.raises(InputError, match="is the factor"):
        extractml.single_factor(table)


@pytest.mark.parametrize(
    "headers", [["第1次", "第2次", "第3次"], ["1. Tekrar", "2. Tekrar", "3. Tekrar"], ["Simplo", "Duplo", "Triplo"]]
)
def test_replicates_side_by_side(headers):
    table = pd.DataFrame({"Suhu": LEVELS} | dict(zip(headers, Y.T, strict=True)))
    assert_plain_anova(table.assign(Rerata=Y.mean(axis=1).round(2)))


def test_masses_beside_the_yield_that_they_give():
    sample = np.random.default_rng(1).normal(5, 0.05, 12).round(3)
    masses = {"Simplisia (g)": sample, "Ekstrak (g)": (sample * Y.ravel() / 100).round(4)}
    assert_plain_anova(pd.DataFrame({"Etanol": LONG.Etanol, **masses, "Rendemen (%)": Y.ravel()}))


@pytest.mark.parametrize("word", ["Blanco", "Control", "空白"])
def test_a_word_for_the_zero_standard_and_a_name_for_a_sample(word):
    result = extractml.calibrate(pd.DataFrame({"Conc": [word, *STANDARDS, "Leaf"], "Abs": [*SIGNALS, 0.4]}))
    assert result.line.slope == pytest.approx(SLOPE)
    assert len(result.samples) == 1


def test_a_word_with_a_high_signal_is_no_zero():
    with pytest.raises(InputError, match="not a number"):
        extractml.calibrate(pd.DataFrame({"Conc": ["Control", *STANDARDS], "Abs": [0.5, *SIGNALS[1:]]}))


def test_a_positive_control_is_no_zero_dose():
    doses = ["Control", 10, 20, 40, 80, 160]
    inhibition = [11, 26, 50, 74, 89]
    result = extractml.dose_response(pd.DataFrame({"Dose": doses, "Inhibition (%)": [0, *inhibition]}))
    assert result.table.ic50[0] == pytest.approx(40, rel=0.03)
    with pytest.raises(InputError, match="not a number"):
        extractml.dose_response(pd.DataFrame({"Dose": doses, "Inhibition (%)": [95, *inhibition]}))


def test_the_area_is_calibrated_and_not_the_height():
    table = pd.DataFrame({"Conc": [0, *STANDARDS], "Height": [1, 19, 42, 58, 77], "Area": np.multiply(SIGNALS, 1000)})
    assert extractml.calibrate(table).line.slope == pytest.approx(1000 * SLOPE)


def test_absorbances_side_by_side_with_the_contents_that_they_give():
    readings = {f"Abs {number}": (y / 40).round(3) for number, y in enumerate(Y.T, 1)}
    contents = {f"TPC {number}": y for number, y in enumerate(Y.T, 1)}
    assert_plain_anova(pd.DataFrame({"Etanol": LEVELS, **readings, **contents}))


def test_a_regression_by_hand_beside_the_standards():
    x = np.array([0, *STANDARDS])
    y = np.array(SIGNALS)
    table = pd.DataFrame({"x": x, "y": y, "xx": x * x, "yy": (y * y).round(4), "xy": (x * y).round(2)})
    assert extractml.calibrate(table).line.slope == pytest.approx(SLOPE)


@pytest.mark.parametrize("label", ["EtOH {} {}", "P{}U{}", "E{}-R{}"])
def test_levels_that_carry_their_replicate_number(label):
    names = [label.format(level, number) for level in LEVELS for number in (1, 2, 3)]
    assert_plain_anova(pd.DataFrame({"Muestra": names, "Fenoles": Y.ravel()}))
