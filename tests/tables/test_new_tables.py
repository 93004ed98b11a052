import numpy as np
import pandas as pd
import pytest

from extractml.errors import InputError
from extractml.tables.files import delimited
from extractml.tables.study.new_conditions import read_conditions
from extractml.tables.study.reading import read_measurements

STUDY = "S/L,Time (min),solvent,y,z\n1:20,10,water,1,1\n1:40,30,oil,2,2\n"
FACTORS = {"ratio": {"column": "S/L"}, "time": {}, "solvent": {"type": "categorical"}}


@pytest.fixture
def settings(write):
    return lambda text, known: np.vstack([x for _, x in read_conditions(write(text), *known)]).tolist()


@pytest.mark.parametrize(
    "text",
    [
        "S/L,time,solvent\n1:30,20,oil\n",
        "\ufeffrun,solvent,ratio,time,y\n1,oil,30,20 min,\n",
        "ratio;Time;solvent\n(-);(min);\n1:30 (0);20,0;oil\n",
    ],
)
def test_one_row_reads_as_the_study_did(study, settings, text):
    assert settings(text, study(STUDY, FACTORS)) == [[30, 20, 1]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ratio,time,solvent\n30,20,oill\n", "row 1, column 'solvent': the level 'oill'.*'oil'"),
        ("ratio,time,solvent\n30:1,20,oil\n", "not of the form 1:n"),
        ("ratio,time (h),solvent\n30,1,oil\n", "in h, but the study is in min"),
        ("ratio,time,solvent\n30,,oil\n", "has no value"),
        ("ratio,solvent\n30,oil\n", "no column 'time'"),
    ],
)
def test_refusals(study, settings, text, cause):
    with pytest.raises(InputError, match=cause):
        settings(text, study(STUDY, FACTORS))


def test_a_quotient_stays_a_quotient(study, settings):
    assert settings("x\n1:2\n", study("x,y\n1:3,1\n1:1,2\n3:1,3\n")) == [[0.5]]


def test_a_coded_study_takes_coded_or_actual_settings(study, settings):
    text = "x,y\n-1,1\n0,2\n1,3\n"
    known = study(text, {"x": {"low": 60, "high": 90}})
    assert settings("x\n0\n", known) == settings("x\n75\n", known) == [[75]]
    known = study(text, {"x": {"low": 0.5, "high": 1.5}})
    with pytest.raises(InputError, match="coded or actual"):
        settings("x\n1\n", known)
    assert settings("x\n1 (+0)\n", known) == [[1]]


def test_the_input_is_echoed(study, write):
    path = write("id,x,note,n\n007,1.5,'=a,1\n1.10,2,,2\n")
    [(echo, _)] = read_conditions(path, *study("x,y\n1,1\n2,2\n"))
    assert echo.to_csv(index=False, lineterminator="\n") == "id,x,note,n\n007,1.5,=a,1\n1.10,2.0,,2\n"
    assert echo["n"].dtype.kind == "i"


def test_pieces_give_what_the_whole_gives(study, write, monkeypatch):
    known = study("x,y\n1,1\n2,2\n")
    table = pd.DataFrame({"x": np.random.default_rng(0).random(300), "note": ["two\nlines", "one", "a, b"] * 100})
    monkeypatch.setattr(delimited, "_PIECE", 1000)
    echoes, xs = zip(*read_conditions(write(table.to_csv(index=False)), *known), strict=True)
    assert len(xs) > 5 and np.vstack(xs).ravel().tolist() == table["x"].tolist()
    assert pd.concat(echoes)["note"].tolist() == table["note"].tolist()
    with pytest.raises(InputError, match="row 301, column 'x'"):
        list(read_conditions(write(table.to_csv(index=False) + "6O,\n"), *known))


def test_measurements_need_only_one_row_and_one_response(study, write):
    known = study(STUDY, FACTORS, ["y", "z"])
    new = read_measurements(write("run,ratio,time,solvent,z\nOptimum,1:30,20,oil,5 ± 1\n"), *known)
    assert (new.x.tolist(), new.factors) == ([[30, 20, 1]], known[1].factors)
    np.testing.assert_array_equal([new.y[0], new.sd[0]], [[np.nan, 5], [np.nan, 1]])
    with pytest.raises(InputError, match="no measurement"):
        read_measurements(write("ratio,time,solvent\n30,20,oil\n"), *known)
