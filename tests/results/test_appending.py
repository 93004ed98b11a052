"""`suggest` with `append`: the table gains its rows and loses nothing, or is left alone."""

import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
import yaml

import extractml
from tests.helpers import face_centred, noise, said

QUICK = {"responses": ["y"], "models": {"gp": {"family": "gp"}}, "validation": {"scheme": "none"}}

pytestmark = pytest.mark.usefixtures("study")  # which moves into an empty folder


def config(dataset, factors=("temp", "ratio"), **keys):
    factors = factors if isinstance(factors, dict) else list(factors)
    Path("study.yaml").write_text(
        yaml.safe_dump({"dataset": dataset, "factors": factors, **QUICK, **keys}, sort_keys=False)
    )
    return "study.yaml"


@pytest.fixture
def table():
    coded = face_centred()
    y = (coded.eval("20 - (a - 0.3)**2 - (b + 0.2)**2") + noise(11, 0.1)).round(2)
    ratios = [f"1:{20 + 10 * level:g}" for level in coded["b"]]
    return pd.DataFrame(
        {"No.": range(1, 12), "y": y, "Ratio": ratios, "Temp (°C)": 50.5 + 10 * coded["a"], "note": "é"}
    )


@pytest.mark.parametrize(
    ("encoding", "separator", "decimal", "end"),
    [
        ("utf-8", ",", ".", "\n"),
        ("cp1252", ";", ",", "\r\n"),
        ("utf-8-sig", ",", ".", "\r\n"),
        ("utf-16", "\t", ",", "\r\n"),
    ],
)
def test_a_text_file_keeps_its_form(table, encoding, separator, decimal, end):
    text = table.to_csv(sep=separator, decimal=decimal, lineterminator=end, index=False).rstrip()
    Path("runs.csv").write_bytes(text.encode(encoding))
    result = extractml.suggest(config("runs.csv"), append=True)
    assert result.appended.name == "runs.csv"
    after = Path("runs.csv").read_bytes()
    lines = after.decode(encoding).split(end)
    assert [line.rpartition(separator)[0] for line in lines[:12]] == text.split(end)
    new = pd.read_csv("runs.csv", encoding=encoding, sep=separator, decimal=decimal)[11:]
    assert new["No."].tolist() == [12, 13, 14] and set(new["batch"]) == {"follow-up 1"}
    assert new["Temp (°C)"].tolist() == result.table["temp"].tolist()
    assert new["Ratio"].tolist() == [f"1:{value:g}".replace(".", decimal) for value in result.table["ratio"]]

    again = extractml.suggest("study.yaml", append=True)
    assert said(again, "not-appended") and again.table.empty and Path("runs.csv").read_bytes() == after


def test_a_coded_table_stays_coded():
    face_centred(noise(11)).to_csv("runs.csv", index=False)
    factors = {name: {"low": 50, "high": 70, "coded": True} for name in "ab"}
    sheet = extractml.suggest(config("runs.csv", factors), append=True).table
    assert (60 + 10 * pd.read_csv("runs.csv")["a"][11:]).tolist() == pytest.approx(sheet["a"].tolist())


def test_a_sheet_that_design_wrote_gains_rows_and_keeps_the_rest(cli):
    factors = {"temp": {"low": 40, "high": 60}, "solvent": {"type": "categorical", "levels": ["water", "=oil"]}}
    cli("design", config("runs.xlsx", factors, design={"type": "adaptive", "runs": 12}), "-o", "runs.xlsx")
    book = openpyxl.load_workbook("runs.xlsx")
    for row, value in enumerate([3.1, 4.2, 2.7, 5.0], 2):
        book["Runs"].cell(row, 5, value)
    book["Runs"]["C7"].font = openpyxl.styles.Font(bold=True)
    book.create_sheet("Notes")["A1"] = "=1+1"
    book.save("runs.xlsx")
    with zipfile.ZipFile("runs.xlsx") as file:
        before = {name: file.read(name) for name in file.namelist()}

    done = cli("suggest", "study.yaml", "--append")
    assert done.status == 0 and "Added 4 runs" in done.err
    with zipfile.ZipFile("runs.xlsx") as file:
        assert [name for name in before if file.read(name) != before[name]] == ["xl/worksheets/sheet1.xml"]
    sheet = openpyxl.load_workbook("runs.xlsx")["Runs"]
    assert [cell.value for cell in sheet["B"][1:]] == [1] * 4 + [2] * 4
    assert [cell.value for cell in sheet["C"][5:]] == done.table["temp"].tolist() and sheet["C7"].font.bold
    assert {cell.data_type for cell in sheet["D"]} == {"s"}


def test_any_other_table_is_left_alone_and_its_rows_can_be_pasted(table):
    table.to_excel("runs.xlsx", index=False, startrow=2)
    before = Path("runs.xlsx").read_bytes()
    result = extractml.suggest(config("runs.xlsx"), append=True)
    assert result.appended is None and said(result, "not-appended") and Path("runs.xlsx").read_bytes() == before
    assert list(result.table) == [*table, "batch"]
    book = openpyxl.load_workbook("runs.xlsx")
    for row in result.table.assign(y=19.5, note=None).itertuples(index=False):
        book.active.append(row)
    book.save("runs.xlsx")
    dataset = extractml.Study("study.yaml").read_dataset()
    assert dataset.x[11:].tolist() == result.details["In actual units"][["temp", "ratio"]].to_numpy().tolist()
    assert dataset.block_names == ("1", "follow-up 1")


@pytest.mark.parametrize("obstacle", ["a note below", "open in Excel"])
def test_a_file_that_could_lose_something_is_left_alone(table, obstacle):
    text = table.to_csv(index=False)
    if obstacle == "a note below":
        text += "\nMeasured in May\n"
    else:
        Path("~$runs.csv").touch()
    Path("runs.csv").write_bytes(text.encode())
    assert said(extractml.suggest(config("runs.csv"), append=True), "not-appended")
    assert Path("runs.csv").read_bytes() == text.encode()


def test_a_stored_run_never_leads_to_a_file_being_changed(table):
    table.to_csv("runs.csv", index=False)
    run = extractml.optimize(config("runs.csv")).run
    for source in (run, run.path):
        with pytest.raises(extractml.InputError, match="Give the config"):
            extractml.suggest(source, append=True)
    assert len(pd.read_csv("runs.csv")) == 11
