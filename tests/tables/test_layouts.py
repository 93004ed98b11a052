import json

import numpy as np
import pandas as pd
import pytest

from extractml.errors import InputError
from extractml.tables.files import delimited
from extractml.tables.sheet import read_sheet


def test_every_sample_reads_as_the_clean_table_or_is_refused(files, study):
    index, clean = json.loads((files / "cases.json").read_text()), pd.read_csv(files / "clean.csv").astype(float)
    for case in index["cases"]:
        arguments = (files / case["file"], index["factors"], index["responses"])
        if "error" in case:
            with pytest.raises(InputError) as error:
                study(*arguments)
            assert all(text in str(error.value) for text in case["error"])
            continue
        wanted = clean.copy()
        for row, name in case.get("empty", []):
            wanted.loc[row - 1, name] = np.nan
        pd.testing.assert_frame_equal(study(*arguments)[1].frame()[clean.columns], wanted, obj=case["file"])


def test_units_may_stand_over_columns_that_start_empty(write):
    sheet = read_sheet(write("a,b,volume,mass\n-,-,mL,g\n" + "1,2,,\n" * 9 + "3,4,50,0.5\n"))
    assert (sheet.numbers("volume").unit, sheet.numbers("a").values.tolist()) == ("mL", [1] * 9 + [3])


def test_an_unknown_unit_under_several_assays_does_not_hide_the_row_of_units(write):
    header = "time,heat,haze 1,haze 2,haze 3\nmin,°C,EBC,EBC,EBC\n"
    sheet = read_sheet(write(header + "10,40,1.1,1.2,1.3\n20,50,2.1,2.2,2.3\n30,60,3.1,3.2,3.3\n"))
    assert [sheet.numbers(name).unit for name in ("time", "heat")] == ["min", "°C"]


def test_a_colour_coordinate_keeps_its_star_and_a_footnote_does_not():
    sheet = read_sheet(pd.DataFrame({"L*": [1], "Colour a*": [2], "Yield*": [3]}))
    assert [header.label for header in sheet.columns.values()] == ["L*", "Colour a*", "Yield"]
    assert sheet.numbers("l").values.tolist() == [1]


BODY = "10,1.5\n20,2.5\n30,3.5\n"


@pytest.mark.parametrize("wanted", [(), ("time", "tpc")])
@pytest.mark.parametrize(
    "text",
    [
        "Table 1. Time and TPC, as measured\n\ntime,tpc\n" + BODY,
        "Exported,2024-01-30\nOperator,Ana\n\ntime,tpc\n" + BODY,
        "sep=;\ntime;tpc\n10;1,5\n20;2,5\n30;3,5\n;\n;\n",
        "Factors,Responses\ntime,tpc\n(min),(mg GAE/g)\n" + BODY,
        "time,tpc\nX1,Y1\n" + BODY,
        "time,tpc\n-,-\n" + BODY,
        "time,tpc\n10,1.5\n  \n20,2.5\ntime,tpc\n30,3.5\n",
        "time,tpc\n" + BODY + "\na Means of three assays, n = 3, in one day\n* p < 0.05\n",
        "# made by hand\ntime,tpc\n10,1.5\n# second day\n20,2.5\n30,3.5",
        ",,,\n,time,,tpc\n,10,,1.5\n,20,,2.5\n,30,,3.5\n",
        '"time", "tpc"\r"10", "1.5"\r"20", "2.5"\r"30", "3.5"',
        '"Time\n(min)",tpc\n' + BODY,
        "```\n| time | **tpc** |\n|---|--:|\n| 10 | 1.5 |\n| 20 | 2.5 |\n| 30 | 3.5 |\n```\n",
        "Run Time (min) TPC (mg GAE/g)\n1 10 1.5 ± 0.1 a\n2 20 2.5 ± 0.1 b\n3 30 3.5 ± 0.1 bc\n",
        "Run no   time    tpc\n  1      10     1,5\n  2      20     2,5\n  3      30     3,5\n",
        "Run,Time,TPC,\n,,Predicted,Experimental\n1,10,9,1.5\n2,20,9,2.5\n3,30,9,3.5\n",
        "Run,Time,Experimental,,Predicted,\n,,TPC,TFC,TPC,TFC\n1,10,1.5,1,9,9\n2,20,2.5,1,9,9\n3,30,3.5,1,9,9\n",
        "Coded,,Actual,,\nTime,pH,Time,pH,TPC\n-1,0,10,5,1.5\n0,0,20,5,2.5\n1,0,30,5,3.5\n",
    ],
)
def test_layouts(write, text, wanted):
    sheet = read_sheet(write(text), wanted)
    assert sheet.rows.tolist() == [1, 2, 3]
    assert sheet.numbers("time").values.tolist() == [10, 20, 30]
    assert sheet.numbers("tpc").values.tolist() == [1.5, 2.5, 3.5]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("time,tpc\n", "no rows"),
        (BODY, "no header"),
        ("time,tpc\n10,1,5\n20,2,5\n", "line 2 has more cells"),
        ("time,tpc\n" + BODY * 50 + "20,2,5\n", "line 152 has more cells"),
        ('time,tpc\n10,"1.5\n' + BODY, "quotation mark"),
        ('time,tpc,note\n10,1,"\n20,2,"\n30,3,\n', "quotation mark"),
        ("run time tpc\n1 10 1.5\n2 2.5\n3 30 3.5\n", "only spaces"),
        ("time,tpc,ph\n10,1.5,7\n20,6\n30,3.5,5\n", "line 3 has fewer cells"),
        ("time,tpc,\n,rep 1,rep 2\n1,2,3\n", "fits the columns 'tpc rep 1', 'tpc rep 2'"),
        ("time,tpc,,\n1,2,2.1,2.2\n", "fits the columns 'tpc 1', 'tpc 2', 'tpc 3'"),
        ("time,tpc,\n,leaf,root\n1,2,3\n", "fits the columns 'leaf', 'root'"),
        ("time,tpc,\nmin,%,mg/g\n1,2,3\n", "fits the columns"),
        ("time,tpc,tpc\n1,2,3\n", "Rename one"),
        ("time,tcp\n1,2\n", "Did you mean 'tcp'"),
        ("time,tpc (predicted)\n1,2\n", "no column 'tpc'"),
        ("time,tpc\n" + BODY + "Mean,2.5\n", "'Mean' marks a summary"),
        ("time,tpc\nn.d.,n.d.\n" + BODY, "needs a meaning"),
        ("%PDF-1.7", "is a PDF"),
        ("PK\x03\x04 broken", "cannot be read as a workbook"),
        ("time,tpc" + "," * 3000 + "\n1,2\n", "past the limit"),
    ],
)
def test_broken_files_are_refused(write, text, cause):
    with pytest.raises(InputError, match=cause):
        read_sheet(write(text), ["time", "tpc"]).numbers("tpc")


@pytest.mark.parametrize(
    ("name", "header", "unit"),
    [
        ("temperature", "X1: Temperature (℃)", "°C"),
        ("temperature", "Temperature (X₁, °C)", "°C"),
        ("temperature", "X1 (Temperature, °C)", "°C"),
        ("temperature", "temperature_c", "°C"),
        ("x1", "X1: Temperature", None),
        ("temperature_c", "Temperature (°C)", "°C"),
        ("ethanol_pct", "B-Ethanol (%)", "%"),
        ("time", "Time/min", "min"),
        ("time_min", "Time", None),
        ("tpc", "TPC, mg GAE/g", "mg GAE/g"),
        ("tpc", "tpc_mg_gae_g", "mg GAE/g"),
        ("tpc", "TPC (mg/100 g) mean ± SD", "mg/100 g"),
        ("yield", "Yield (%)ᵃ", "%"),
        ("liquid_solid_ratio", "Liquid–solid ratio（mL/g）", "mL/g"),
        ("vitamin c", "Vitamin C", None),
        ("duree", "Durée [h]", "h"),
        ("=x", "'=x", None),
    ],
)
def test_a_name_finds_its_header(name, header, unit):
    assert read_sheet(pd.DataFrame({"other": [0], header: [1]})).numbers(name).unit == unit


@pytest.mark.parametrize(
    ("name", "header"),
    [("time_min", "Time (h)"), ("vitamin", "Vitamin C"), ("tpc", "tpc_sd"), ("carotene", "β-carotene"), ("t", "Time")],
)
def test_a_name_does_not_find_another_quantity(name, header):
    assert not read_sheet(pd.DataFrame({header: [1]})).has(name)


def test_a_group_name_does_not_replace_its_first_column(write):
    text = "Run,Factors,,TPC (mg/g),\n,Temp,Time,Exp.,Pred.\n1,60,10,1,2\n2,70,20,5,6\n"
    assert read_sheet(write(text)).headers == ("Run", "Temp", "Time", "TPC (mg/g) Exp.", "TPC (mg/g) Pred.")


def test_an_exact_header_wins():
    assert read_sheet(pd.DataFrame({"Time (s)": [1], "time": [2], "TIME": [3]})).numbers("time").values == [2]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(write, encoding):
    path = write("Température (°C);Éthanol (µg/mL)\n60;21,8 ± 0,4\n90;24,7 ± 0,4\n", encoding=encoding)
    assert read_sheet(path).headers == ("Température (°C)", "Éthanol (µg/mL)")


def test_a_declared_encoding_is_used(write, study):
    path = write("x,выход\n1,2\n2,3\n", encoding="cp1251")
    assert study(path, responses=["выход"], encoding="cp1251")[1].y.tolist() == [[2], [3]]


def test_labels_stay_as_typed(write):
    sheet = read_sheet(write("id,kind,y\n007,None,1\n1.10, a  b ,2\n1.1,NA,3\n2.0,'=1,4\n"))
    assert sheet.labels("id").tolist() == ["007", "1.10", "1.1", "2"]
    assert sheet.labels("kind").tolist() == ["None", "a b", "", "=1"]


def test_labels_that_sound_like_summaries_are_kept(write):
    assert len(read_sheet(write("part,round,y\nFree,R1,1\nTotal,R2,2\nFree,R1,3\nTotal,R2,4\n")).rows) == 4


def test_a_file_past_the_size_limit_is_refused(write, monkeypatch):
    monkeypatch.setattr(delimited, "_PIECE", 100)
    monkeypatch.setattr(delimited, "MOST_BYTES", 1000)
    with pytest.raises(InputError, match="past the limit"):
        read_sheet(write("time,tpc\n" + BODY * 100))
