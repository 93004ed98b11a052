"""Simulated bench tables, laid out as researchers save them."""

import csv

import numpy as np
import pytest

import extractml
from extractml.errors import InputError

TIME = np.array([5, 10, 20, 30, 45, 60, 90, 120])
SCATTER = np.array([1.004, 0.997, 1.002, 0.995, 1.003, 0.998, 1.005, 0.996])
STANDARDS = [[20, 0.181], [40, 0.338], [60, 0.502], [80, 0.659], [100, 0.82]]


def curve(plateau):
    return (plateau * (1 - np.exp(-0.06 * TIME)) * SCATTER).round(3)


@pytest.fixture
def saved(tmp_path):
    def path_of(rows):
        path = tmp_path / "bench.csv"
        width = max(map(len, rows))
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([*row, *[""] * (width - len(row))] for row in rows)
        return path

    return path_of


def plateaus(path):
    return extractml.kinetics(path, models="first-order").table.plateau.tolist()


def test_times_may_run_along_the_header(saved):
    path = saved([["Time (min)", *TIME], ["Ultrasound", *curve(25)], ["Maceration", *curve(15)]])
    assert plateaus(path) == pytest.approx([25, 15], rel=0.01)


@pytest.mark.parametrize("corner", ["", "t (min)"])
def test_temperatures_may_stand_below_the_yields_name(saved, corner):
    body = np.column_stack([TIME, curve(15), curve(25)]).tolist()
    path = saved([["t (min)", "Yield (%)"], [corner, "40 °C", "60 °C"], *body])
    assert plateaus(path) == pytest.approx([15, 25], rel=0.01)


def test_a_straightened_or_modelled_curve_is_no_yield(saved):
    body = np.column_stack([TIME, curve(20), (TIME / curve(20)).round(4), curve(21)]).tolist()
    assert plateaus(saved([["t (min)", "Ct", "t/Ct", "Ct model"], *body])) == pytest.approx([20], rel=0.01)


def test_standards_may_run_along_the_header(saved):
    path = saved([list(row) for row in zip(["Rutin (µg/mL)", "Absorbance"], *STANDARDS, strict=True)])
    assert extractml.calibrate(path).curve.slope[0] == pytest.approx(0.008, rel=0.01)


def test_standards_are_known_by_their_unit_among_levels_and_volumes(saved):
    body = [[level + 1, 5 * amount, 1000 - 5 * amount, amount, area] for level, (amount, area) in enumerate(STANDARDS)]
    path = saved([["Level", "Vol. stock (µL)", "Vol. water (µL)", "Amount (µg/mL)", "Area"], *body])
    assert extractml.calibrate(path).curve.slope[0] == pytest.approx(0.008, rel=0.01)


def test_a_table_of_samples_may_stand_with_the_standards(saved):
    standards = [["Gallic acid (µg/mL)", "Absorbance"], *STANDARDS]
    path = saved([*standards, [], ["Sample", "Absorbance"], ["Leaf", 0.26], ["Peel", 0.58], ["Seed", 0.42]])
    assert extractml.calibrate(path).samples.concentration.tolist() == pytest.approx([30, 70, 50], rel=0.01)
    with pytest.raises(InputError, match="several tables"):
        extractml.calibrate(saved([*standards, [], ["Rutin (µg/mL)", "Absorbance"], *STANDARDS]))


def test_closing_means_are_passed_over_only_if_they_are_the_means(saved):
    rows = [["Replicate", "Water", "Ethanol"], [1, 10.1, 20.4], [2, 10.6, 20.9], [3, 10.2, 21.1]]
    result = extractml.single_factor(saved([*rows, ["Mean", 10.3, 20.8], ["SD", 0.26, 0.36]]))
    assert result.table.n.tolist() == [3, 3]
    with pytest.raises(InputError, match="marks a summary"):
        extractml.single_factor(saved([*rows, ["Mean", 12.9, 20.8]]))


def test_groups_of_replicates_stay_one_table(saved):
    body = np.column_stack([TIME, *(curve(plateau) for plateau in (19.9, 20, 20.1, 29.9, 30, 30.1))]).tolist()
    path = saved([["", "Water", "", "", "Ethanol"], ["Time (min)", *["R1", "R2", "R3"] * 2], *body])
    assert plateaus(path) == pytest.approx([20, 30], rel=0.01)


def test_a_concentration_may_be_written_once_above_its_readings(saved):
    rows = [["Conc (ppm)", "Abs"]]
    for concentration, signal in STANDARDS:
        rows += [[concentration, signal], ["", round(signal + 0.002, 3)]]
    assert extractml.calibrate(saved(rows)).curve.slope[0] == pytest.approx(0.008, rel=0.01)


def test_a_full_stop_makes_no_new_level(saved):
    rows = [["Solvent", "Yield"], ["Water.", 10.1], ["Water", 10.6], ["Ethanol", 20.4], ["Ethanol", 20.9]]
    assert extractml.single_factor(saved(rows)).table.n.tolist() == [2, 2]
