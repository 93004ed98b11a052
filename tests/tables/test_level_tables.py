"""Tables of levels, and runs in coded levels. All numbers are simulated."""

import pandas as pd
import pytest

from extractml.errors import InputError
from extractml.tables.study.new_conditions import read_conditions

CODES = [(-1, -1), (1, -1), (-1, 1), (1, 1), (-1.414, 0), (1.414, 0), (0, -1.414), (0, 1.414), (0, 0), (0, 0)]
TEMPERATURE = {-1.414: 46, -1: 50, 0: 60, 1: 70, 1.414: 74}
TIME = {-1.414: 5, -1: 10, 0: 20, 1: 45, 1.414: 60}  # uneven
ACTUAL = [[TEMPERATURE[first], TIME[second]] for first, second in CODES]


def runs(names=("X1", "X2"), codes=CODES):
    return [["Run", *names, "Yield"], *([run + 1, *row, 10 + run * 0.37] for run, row in enumerate(codes))]


def levels(codes=("-α", -1, 0, 1, "+α")):
    return [
        ["Factor", "Symbol", "Unit", *codes],
        ["Temperature", "X1", "°C", *TEMPERATURE.values()],
        ["Time", "X2", "min", *TIME.values()],
    ]


def transposed(rows):
    return [list(column) for column in zip(*rows, strict=True)]


@pytest.mark.parametrize("turn", [list, transposed])
@pytest.mark.parametrize(
    "codes", [("-α", -1, 0, 1, "+α"), (-1.41, -1, 0, 1, 1.41), ("−α", "Bajo", "Medio", "Alto", "α")]
)
@pytest.mark.parametrize("corner", ["A1", "A25", "G10", "G12", None])
def test_levels_give_the_actual_values(lay_out, study, corner, codes, turn):
    if corner:
        path = lay_out({corner: turn(levels(codes)), "A10": runs()})
    else:
        path = lay_out(Levels={"A1": turn(levels(codes))}, Runs={"A1": runs()})
    dataset = study(path, ["temperature", "X2"], ["yield"])[1]
    assert dataset.x.tolist() == ACTUAL
    described = [(factor.label, factor.symbol, factor.unit, factor.low, factor.high) for factor in dataset.factors]
    assert described == [("Temperature", "X1", "°C", 50, 70), ("Time", "X2", "min", 10, 45)]
    assert [finding.code for finding in dataset.findings] == ["levels-from-table"]


@pytest.mark.parametrize(
    ("table", "names", "low", "high"),
    [
        ([["", "", "Levels"], ["Variable", "", -1, 1], ["Time (min)", "A", 10, 30], ["pH", "B", 4, 6]], "AB", -1, 1),
        ([["Variable", "Low (-)", "High (+)"], ["Time (min)", 10, 30], ["pH", 4, 6]], "AB", "-", "+"),
        (
            [["Fator", "Baixo", "Alto"], ["Tempo de extração (min)", 10, 30], ["pH", 4, 6]],
            ["Tempo", "pH"],
            "baixo",
            "alto",
        ),
        ([["水平", "A 时间/min", "B pH"], [1, 10, 4], [2, 30, 6]], "AB", 1, 2),
        ([["水平", "因素"], ["", "时间A/min", "pH (B)"], [-1, 10, 4], [1, 30, 6]], "AB", -1, 1),
        ([["Factor", "Level 1", "Level 2"], ["A: Time (min)", 10, 30], ["B: pH", 4, 6]], "AB", 1, 2),
        (
            [
                ["Factor", "Name", "Units", "Type", "Minimum", "Maximum", "Coded Low", "Coded High", "Mean"],
                ["A", "Time", "min", "Numeric", 5, 35, "-1 ↔ 10.00", "+1 ↔ 30.00", 20],
                ["B", "pH", "", "Numeric", 3, 7, "-1 ↔ 4.00", "+1 ↔ 6.00", 5],
            ],
            "AB",
            -1,
            1,
        ),
    ],
)
def test_ways_to_write_levels(lay_out, study, table, names, low, high):
    path = lay_out({"A1": table, "A8": runs(names, [(high, low), (low, low), (low, high), (high, high)] * 2)})
    dataset = study(path, list(names), ["yield"])[1]
    assert dataset.x[:4].tolist() == [[30, 4], [10, 4], [10, 6], [30, 6]]
    assert dataset.factors[0].unit == "min"


def test_levels_on_another_sheet_count_when_the_sheet_is_named(lay_out, study):
    path = lay_out(Levels={"A1": levels()}, Runs={"A1": runs()})
    assert study(path, ["X1", "X2"], ["yield"], sheet="Runs")[1].x.tolist() == ACTUAL


def test_levels_give_low_and_high_to_actual_values(files, study):
    dataset = study(files / "levels-below.xlsx", ["temperature", "time", "ethanol"], ["yield"])[1]
    assert len(dataset.rows) == 15
    assert [(factor.low, factor.high) for factor in dataset.factors] == [(50, 70), (20, 40), (30, 70)]


def test_the_config_wins(lay_out, study):
    path = lay_out({"A1": levels(), "A6": runs()})
    dataset = study(path, {"X1": {"low": 0, "high": 10}, "X2": {}}, ["yield"])[1]
    assert dataset.x[:2].tolist() == [[0, 10], [10, 10]]


def test_an_unlisted_code_is_worked_out_only_on_even_levels(lay_out, study):
    path = lay_out({"A1": [[*row[:3], *row[4:7]] for row in levels()], "A6": runs()})
    assert study(path, ["X1"], ["yield"])[1].x[5] == pytest.approx(60 + 14.14)
    with pytest.raises(InputError, match="gives 10, 20, 45, but no value for this code"):
        study(path, ["X2"], ["yield"])


def test_ratios_and_categories_among_the_levels(lay_out, study):
    table = [["Factor", -1, 1], ["Ratio", "1:10", "1:30"], ["Solvent", "water", "ethanol"]]
    path = lay_out({"A1": table, "A6": runs(["Ratio", "Solvent"], [(1, 1), (-1, 1), (1, -1), (-1, -1)])})
    dataset = study(path, {"ratio": {}, "solvent": {"type": "categorical"}}, ["yield"])[1]
    assert dataset.frame()[["ratio", "solvent"]].to_numpy().tolist()[1:3] == [[10, "ethanol"], [30, "water"]]


def test_new_codes_are_not_taken_for_actual_values(lay_out, study):
    config, dataset = study(lay_out({"A1": levels(), "A6": runs()}), ["X1", "X2"], ["yield"])
    assert next(read_conditions(pd.DataFrame({"X1": [55], "X2": [12]}), config, dataset))[1].tolist() == [[55, 12]]
    with pytest.raises(InputError, match="looks like a coded level"):
        next(read_conditions(pd.DataFrame({"X1": [0.5], "X2": [1]}), config, dataset))


def test_codes_that_nothing_explains_are_marked(lay_out, study):
    path = lay_out({"A1": runs(["Time (min)", "Frost (°C)"])})
    dataset = study(path, {"time": {}, "frost": {"coded": False}}, ["yield"])[1]
    assert [(factor.only_coded, factor.unit) for factor in dataset.factors] == [(True, None), (False, "°C")]
    assert [finding.code for finding in dataset.findings] == ["coded-levels"]


def test_codes_are_decoded_on_the_factors_scale(study):
    dataset = study("x,y\n-1,1\n0,2\n1,3\n", {"x": {"low": 10, "high": 1000, "scale": "log"}})[1]
    assert dataset.x.ravel().tolist() == [10, 100, 1000]


def test_low_and_high_may_stand_below_the_factors_columns(lay_out, study):
    path = lay_out({"A1": runs(["T", "t"], CODES[:4]), "A7": [["Low", 40, 10], ["High", 70, 30]]})
    assert study(path, ["T", "t"], ["yield"])[1].x.tolist() == [[40, 10], [70, 10], [40, 30], [70, 30]]
