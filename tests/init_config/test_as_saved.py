"""Simulated tables, laid out as researchers save them, through `init` and the reader."""

import csv
from itertools import product

import numpy as np
import pytest

import extractml
from extractml.errors import InputError
from extractml.experiment.recognition import recognize_design

CODES = np.array([*product((-1, 0, 1), repeat=2), (0, 0), (0, 0), (0, 0)])
X = CODES * [10, 15] + [50, 30]
RNG = np.random.default_rng(3)
Y = (30 + CODES @ [4, -3] + RNG.normal(0, 1, 12)).round(2)
ASSAYS = (Y[:, None] + RNG.normal(0, 0.3, (12, 3))).round(2)
NAMES = ["Run", "Temperature", "Time"]


def runs(*columns, x=X):
    return np.column_stack([np.arange(1, 13), x, *columns]).tolist()


def beside(left, right):
    height = max(len(left), len(right))
    left, right = (part + [[""] * len(part[0])] * (height - len(part)) for part in (left, right))
    return [one + other for one, other in zip(left, right, strict=True)]


@pytest.fixture
def read(tmp_path):
    def dataset_of(rows):
        path = tmp_path / "runs.csv"
        width = max(map(len, rows))
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([*row, *[""] * (width - len(row))] for row in rows)
        return extractml.Study(extractml.init(path, output=tmp_path / "runs.yaml", force=True).path).read_dataset()

    return dataset_of


PLAIN = [[*NAMES, "Yield"], *runs(Y)]
SD = RNG.uniform(0.1, 0.9, 12).round(2)
TARE = RNG.normal(40, 3, 12).round(4)
CURVE = [["Gallic acid", "Signal"], [10, 0.06], [25, 0.13], [50, 0.27], [100, 0.5], [150, 0.77]]
LAYOUTS = {
    "levels under the header": [PLAIN[0], ["Low (-1)", 40, 15], ["High (+1)", 60, 45], *runs(Y, x=CODES)],
    "levels on the left": beside([["Factor", "Low", "High"], ["Temperature", 40, 60], ["Time", 15, 45]], PLAIN),
    "standards on the left": beside(CURVE, PLAIN),
    "standards on the right": beside(PLAIN, CURVE),
    "an SD with no header": [[*NAMES, "Yield", "", "Note"], *runs(Y, SD)],
    "an SD under an abbreviation": [[*NAMES, "Yield", "DS"], *runs(Y, SD)],
    "a copy in other units": [[*NAMES, "TPC (mg/g)", "TPC (mg/100 g)"], *runs(Y, Y * 100)],
    "weighings": [[*NAMES, "Peso inicial", "Peso final", "Aceite"], *runs(TARE, (TARE + Y / 10).round(4), Y)],
    "absorbances": [[*NAMES, "Abs 1", "Abs 2", "Fenoles"], *runs((Y + SD) / 50, (Y - SD) / 50, Y)],
    "effects below": [*PLAIN, ["Effect", 8.1, -5.9]],
    "a Spanish SD below": [*PLAIN, ["", "", "Desv. est.", 4.2]],
    "a factor tagged C": [
        ["水平", "A 温度/℃", "C 时间/min"],
        *[[code, 50 + 10 * code, 30 + 15 * code] for code in (-1, 0, 1)],
        [],
        ["试验号", "A", "C", "得率"],
        *runs(Y, x=CODES),
    ],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_only_the_runs_and_their_response_are_read(read, layout):
    dataset = read(LAYOUTS[layout])
    np.testing.assert_allclose(dataset.x, X)
    np.testing.assert_allclose(dataset.y, Y[:, None])
    assert not len(dataset.pending)


def test_a_weight_that_goes_into_no_other_column_stays_a_response(read):
    assert len(read([[*NAMES, "Extract weight", "TPC"], *runs(TARE, Y)]).responses) == 2


def test_settings_written_once_hold_for_their_replicates(read):
    rows = [[*NAMES, "Yield", "Promedio"]]
    for run, assays in zip(runs(), ASSAYS, strict=True):
        rows += [[*run, assays[0], assays.mean().round(2)], ["", "", "", assays[1]], ["", "", "", assays[2]]]
    dataset = read(rows)
    np.testing.assert_allclose(dataset.x, X.repeat(3, axis=0))
    np.testing.assert_allclose(dataset.y, ASSAYS.reshape(-1, 1))

    rows[1][3] = ""  # a lost replicate
    np.testing.assert_allclose(read([row[:4] for row in rows]).x, X.repeat(3, axis=0)[1:])


def test_a_response_written_once_is_not_repeated(read):
    rows = [[*NAMES, "Moisture", "Yield"]]
    for run, assays in zip(runs(TARE), ASSAYS, strict=True):
        rows += [[*run, assays[0]], ["", "", "", "", assays[1]]]
    assert np.isnan(read(rows).y[1::2, 0]).all()


@pytest.mark.parametrize("labels", [[1, 2, 3], ["I", "II", "III"]])
def test_numbered_assays_may_share_the_row_of_names(read, labels):
    dataset = read([["", "", "", "TPC"], [*NAMES, *labels, "Average"], *runs(ASSAYS, ASSAYS.mean(axis=1))])
    np.testing.assert_allclose(dataset.y[:, 0], ASSAYS.mean(axis=1))


@pytest.mark.parametrize("header", ["Blank", "D(空列)"])
def test_an_arrays_empty_column_is_no_factor(read, header):
    array = [[a + 1, b + 1, (a + b) % 3 + 1, (a + 2 * b) % 3 + 1] for a, b in product(range(3), repeat=2)]
    dataset = read([["A", "B", "C", header, "Yield"], *np.column_stack([array, Y[:9]]).tolist()])
    assert [factor.name for factor in dataset.factors] == ["A", "B", "C"]


def test_an_arrays_column_of_words_is_a_factor(read):
    solvents = ["water", "methanol", "ethanol"]
    rows = [[solvents[a], 40 + 10 * b, 10 + (a + b) % 3 * 10, Y[3 * a + b]] for a, b in product(range(3), repeat=2)]
    dataset = read([["Solvent", "Temperature", "Time", "Yield"], *rows])
    assert len(dataset.factors) == 3
    assert recognize_design(dataset.factors, dataset.x).kind == "orthogonal-array"


def test_runs_in_columns_are_refused(read):
    turned = [list(row) for row in zip(*PLAIN, strict=True)]
    turned[0][1:] = range(1, 13)
    with pytest.raises(InputError, match="Transpose"):
        read(turned)


def test_a_two_way_table_is_refused(read):
    rows = np.column_stack([[30, 40, 50, 60, 70], RNG.normal(20, 4, (5, 3)).round(2)]).tolist()
    with pytest.raises(InputError, match="levels of a second factor"):
        read([["Temperature", 10, 20, 30], *rows])
