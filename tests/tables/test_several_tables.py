"""Sheets that hold more than the runs. All numbers are simulated."""

import itertools
import random

import numpy as np
import pytest

from extractml.errors import InputError
from extractml.tables.sheet import read_sheet, read_tables, whole_sheet

FACTORS = ["temperature", "time", "ethanol"]
HEADER = ["Run", "Temperature", "Time", "Ethanol", "Yield"]
SETTINGS = [*itertools.product([40, 70], [10, 30], [40, 80]), *[(55, 20, 60)] * 3]
YIELDS = [9.24, 9.99, 11.03, 11.14, 12.26, 12.71, 13.76, 14.92, 12.1, 12.4, 11.9]
BODY = [[run + 1, *setting, YIELDS[run]] for run, setting in enumerate(SETTINGS)]
RUNS = [HEADER, *BODY]

SIDE_TABLES = {
    "summary": [["Mean", 11.88], ["SD", 1.91], ["Max", 14.92]],
    "headed summary": [["Statistic", "Value"], ["Media", 11.88], ["Desvío", 1.91], ["Máximo", 14.92]],
    "data analysis": [
        ["Anova: Single Factor"],
        [],
        ["SUMMARY"],
        ["Groups", "Count", "Sum", "Average", "Variance"],
        ["Column 1", 4, 42.1, 10.5, 0.8],
        ["Column 2", 4, 53.8, 13.4, 1.4],
        [],
        [],
        ["ANOVA"],
        ["Source of Variation", "SS", "df", "MS", "F", "P-value", "F crit"],
        ["Between Groups", 17.1, 1, 17.1, 16.5, 0.007, 5.99],
        ["Within Groups", 6.2, 6, 1.03],
        [],
        ["Total", 23.3, 7],
    ],
    "design-expert": [
        ["Source", "Sum of Squares", "df", "Mean Square", "F-value", "p-value", ""],
        ["Model", 24.2, 3, 8.07, 88.1, "< 0.0001", "significant"],
        ["A-Temperature", 18.7, 1, 18.7, 204.5, "< 0.0001"],
        ["B-Time", 5.5, 1, 5.5, 60.2, 0.0001],
        ["C-Ethanol", 0.76, 1, 0.76, 8.3, 0.0236],
        ["Residual", 0.64, 7, 0.09],
        ["Lack of Fit", 0.51, 5, 0.1, 1.6, 0.42, "not significant"],
        ["Pure Error", 0.13, 2, 0.06],
        ["Cor Total", 24.9, 10],
    ],
    "chinese anova": [
        ["来源", "平方和", "自由度", "均方"],
        ["模型", 24.2, 3, 8.07],
        ["残差", 0.64, 7, 0.09],
        ["总和", 24.9, 10],
    ],
    "levels": [["Factor", -1, 0, 1], ["Temperature", 40, 55, 70], ["Time", 10, 20, 30], ["Ethanol", 40, 60, 80]],
    "levels by column": [
        ["Level", "Temperature", "Time", "Ethanol"],
        [-1, 40, 10, 40],
        [0, 55, 20, 60],
        [1, 70, 30, 80],
    ],
    "standards": [["Gallic acid", "Abs"], [0, 0.002], [20, 0.21], [40, 0.43], [60, 0.61], [80, 0.84], [100, 1.02]],
    "optimum": [["Optimum"], ["Temperature", "Time", "Ethanol", "Yield"], [68.2, 29.5, 77, 14.8]],
    "notes": [["Notes"], ["Samples were dried at 40 °C"], ["Ask Ana about run 3"]],
    "details": [["Operator", "Ana"], ["Sample mass (g)", 2.5], ["Replicates", 3]],
}
TITLES = [
    [],
    [["Table 2. Yield against temperature and time"]],
    [["Ensayo 3"], []],
    [["", "Factors", "", "", "Response"]],
]
EXTRA_HEADERS = [[], [["", "°C", "min", "%", "%"]], [["", "X1", "X2", "X3", "Y"], ["", "(°C)", "(min)", "(%)", "(%)"]]]


def assert_runs(path, study):
    """The runs are found with no name given, and with a config."""
    table = whole_sheet(path, [], None)
    assert len(table.columns) == len(HEADER)
    assert table.numbers("yield").values.tolist() == YIELDS
    dataset = study(path, FACTORS, ["yield"])[1]
    assert dataset.x.tolist() == [list(setting) for setting in SETTINGS]
    assert dataset.y.ravel().tolist() == YIELDS
    assert dataset.rows.tolist() == list(range(1, 12))


@pytest.mark.parametrize("seed", range(40))
def test_what_stands_around_a_table_never_changes_what_is_read(lay_out, study, seed):
    chance = random.Random(seed)
    body = list(BODY)
    if chance.random() < 0.3:
        body.insert(chance.randint(1, 10), [])
    runs = [*chance.choice(TITLES), HEADER, *chance.choice(EXTRA_HEADERS), *body]
    width = len(HEADER)
    if chance.random() < 0.3 and runs[0] == HEADER:
        runs = [[*row[:4], "", *row[4:]] for row in runs]
        width += 1
    above, below, left, right = (
        SIDE_TABLES[name] * (chance.random() < 0.6) for name in chance.sample([*SIDE_TABLES], 4)
    )
    top = len(above) + chance.randint(1, 3)
    start = max(map(len, left), default=0) + chance.randint(1, 2)
    tables = {
        (0, start): above,
        (top, start): runs,
        (top + chance.randint(0, 3), 0): left,
        (top + chance.randint(0, 4), start + width + chance.randint(1, 2)): right,
        (top + max(len(runs), len(right) + 4) + chance.randint(1, 3), start + chance.randint(0, 1)): below,
    }
    assert_runs(lay_out(tables, chance.choice(["xlsx", "csv"])), study)


@pytest.mark.parametrize("corner", ["F1", "F3", "A14"])
@pytest.mark.parametrize(
    "side", ["summary", "headed summary", "data analysis", "design-expert", "levels", "chinese anova"]
)
def test_a_side_table_may_touch_the_runs(lay_out, study, side, corner):
    assert_runs(lay_out({"A1": RUNS, corner: SIDE_TABLES[side]}), study)


@pytest.mark.parametrize("name", ["summary-beside.xlsx", "anova-beside.xlsx"])
def test_a_summary_beside_the_runs_excludes_none(files, study, name):
    assert study(files / name, FACTORS, ["yield"])[1].y.ravel().tolist() == YIELDS[:8]


def test_the_sheet_with_the_runs_is_picked(lay_out, study):
    sheets = {name: {"A1": rows} for name, rows in SIDE_TABLES.items()}
    plan = [row[:4] for row in RUNS]
    assert_runs(lay_out(Plan={"A1": plan}, **sheets, Runs={"B2": RUNS}, Copy={"A1": RUNS}), study)


@pytest.mark.parametrize("corner", ["G2", "A16"])
def test_two_studies_need_a_choice(lay_out, study, corner):
    second = [["Microwave"], HEADER, *([*row[:4], row[4] + 1] for row in BODY)]
    first = "A2" if corner == "G2" else "A1"
    path = lay_out({first: [["Ultrasound"], *RUNS], corner: second})
    with pytest.raises(InputError, match=rf"several tables.*{first}:E1\d.*{corner}:.*dataset\.cells") as error:
        study(path, FACTORS, ["yield"])
    assert error.value.key == "dataset.cells"
    cells = {"G2": "$G$3:$K$14", "A16": "a17:e28"}[corner]
    assert study(path, FACTORS, ["yield"], cells=cells)[1].y.ravel().tolist() == [value + 1 for value in YIELDS]


@pytest.mark.parametrize(("cells", "cause"), [("A1", "no range"), ("X1:Z9", "no table"), ("A3:E9", "no header")])
def test_cells_that_hold_no_table_are_refused(lay_out, cells, cause):
    with pytest.raises(InputError, match=cause):
        read_sheet(lay_out({"A1": RUNS}), cells=cells)


def test_a_finding_names_the_tables_that_were_not_read(lay_out, study):
    (finding,) = study(lay_out({"A1": RUNS, "H1": SIDE_TABLES["standards"]}), FACTORS, ["yield"])[1].findings
    assert finding.message == "The runs were read from A1:E12. Not read: H1:I7."


@pytest.mark.parametrize(
    "between",
    [[[]], [[], [], []], [[], ["Centre points"]], [["Block 2"], HEADER], [[], HEADER], [[], ["Day 2"], [], HEADER]],
)
def test_runs_below_a_gap_stay_in_the_table(lay_out, between):
    table = whole_sheet(lay_out({"A1": [*RUNS[:9], *between, *RUNS[9:]]}), [], None)
    values = table.numbers("yield").values
    assert values[~np.isnan(values)].tolist() == YIELDS


def test_coded_and_actual_columns_may_share_their_names(lay_out, study):
    coded = [HEADER[:4], *([run, (t - 55) / 15, (m - 20) / 10, (e - 60) / 20] for run, t, m, e, _ in BODY)]
    dataset = study(lay_out({"A1": coded, "F1": RUNS}), FACTORS, ["yield"])[1]
    assert dataset.x.tolist() == [list(setting) for setting in SETTINGS]


def test_a_column_of_remarks_stays_in_the_table(lay_out):
    rows = [[*HEADER[:4], "Remark", "Yield"], *([*row[:4], "redone" * (row[0] == 3), row[4]] for row in BODY)]
    assert whole_sheet(lay_out({"A1": rows}), [], None).headers == tuple(rows[0])


def test_a_long_table_keeps_its_rows_beside_a_summary(lay_out):
    rows = [["x", "y"], *([row, row / 2] for row in range(1500))]
    assert len(read_sheet(lay_out({"A1": rows, "D3": SIDE_TABLES["summary"]}, "csv")).rows) == 1500


@pytest.mark.parametrize("corner", ["C1", "D1", "A7"])
def test_every_trial_of_a_sheet_is_given(lay_out, corner):
    ethanol = [["Ethanol", "TPC"], [20, 8.1], [40, 11.9], [60, 14.2], [80, 12.6]]
    time = [["Time", "TPC"], [10, 7.7], [20, 10.8], [30, 13], [40, 13.9], [50, 13.8]]
    tables = read_tables(lay_out({"A1": ethanol, corner: time, "H1": SIDE_TABLES["design-expert"]}))
    assert [(table.headers, len(table.rows)) for table in tables] == [(("Ethanol", "TPC"), 4), (("Time", "TPC"), 5)]


def test_trials_of_one_length_stay_apart(files):
    tables = read_tables(files / "trials-side-by-side.xlsx")
    assert [table.columns[0].label for table in tables] == ["Ethanol", "Temperature", "Time"]


def test_coefficients_below_the_runs_are_no_runs(lay_out, study):
    assert_runs(lay_out({"A1": RUNS, "A14": [["b0", 11.2, 0.3, 37.1, 0.001], ["b1", 1.1, 0.2, 5.5, 0.01]]}), study)


def test_a_range_analysis_below_an_array_holds_no_runs(lay_out, study):
    totals = [["K1", 41.4, 44.2, 46.3], ["K2", 53.7, 50.9, 48.8], ["R", 3.1, 1.7, 0.6]]
    assert_runs(lay_out({"A1": [*RUNS, *totals]}), study)


def test_samples_called_total_stay_in_the_table(lay_out):
    rows = [["Part", "TPC"], ["Free", 1.1], ["Free", 1.2], [], ["Total", 3.1], ["Total", 3.3]]
    assert len(whole_sheet(lay_out({"A1": rows}), [], None).rows) == 4
