"""The one rule for writing files, through every command and function."""

import inspect
import os
import shutil
import subprocess
import sys
from pathlib import Path

import docx
import openpyxl
import pandas as pd
import pytest

import extractml
from extractml import InputError
from extractml.cli.main import app
from extractml.outputs import guarding, write

COMMANDS = {
    "fit": "fit study.yaml -o out.csv",
    "compare": "compare study.yaml -o out.docx",
    "anova": "anova study.yaml -o out.xlsx",
    "explain": "explain study.yaml -o out.md",
    "optimize": "optimize study.yaml -o out.csv",
    "predict": "predict study.yaml study.csv -o out.csv",
    "confirm": "confirm study.yaml check.csv -o out.json",
    "suggest": "suggest study.yaml -n 1 -o out.xlsx",
    "design": "design study.yaml -o out.xlsx",
    "kinetics": "kinetics k.csv -m first-order -o out.tex",
    "figure": "kinetics k.csv -m first-order --figure out.svg",
    "runs": "runs -o out.csv",
    "schema": "schema -o out.json",
    "init": "init study.csv -o out.yaml",
}
TIMES = "time,yield\n0,0\n5,3.9\n10,6.4\n20,8.6\n30,9.6\n45,9.8\n60,10.1\n"


@pytest.fixture
def folder(study, tmp_path):
    """A small, simulated study, a confirmation and a time course."""
    table = pd.DataFrame({"a": [1, 2, 3] * 4, "b": [1, 1, 1, 2, 2, 2, 3, 3, 3, 2, 2, 2]})
    table["y"] = [5.1, 6.9, 6.2, 7.0, 9.1, 8.2, 6.1, 7.8, 7.1, 7.2, 8.9, 7.9]
    factors = {"a": {"low": 1, "high": 3}, "b": {"low": 1, "high": 3}}
    study(table, factors=factors, design={"type": "full-factorial"})
    (tmp_path / "check.csv").write_text("a,b,y\n2.2,2.1,9.0\n")
    (tmp_path / "k.csv").write_text(TIMES)
    return tmp_path


def test_every_command_with_an_output_has_force():
    for command in app.registered_commands:
        parameters = inspect.signature(command.callback).parameters
        assert "output" not in parameters or "force" in parameters, command.callback.__name__


@pytest.mark.parametrize("line", COMMANDS.values(), ids=COMMANDS)
def test_only_an_empty_file_or_an_unedited_result_is_replaced_unasked(cli, folder, line):
    command = line.split()
    output = folder / command[-1]
    output.write_text("a week of work")
    refused = cli(*command)
    assert refused.status == 2 and "--force" in refused.err and output.read_text() == "a week of work"
    assert not (folder / "runs").exists()  # refused before the work
    output.write_text("")
    assert [cli(*command).status for _ in range(2)] == [0, 0]
    edited = output.read_bytes() + b" "
    output.write_bytes(edited)
    assert cli(*command).status == 2 and output.read_bytes() == edited
    assert cli(*command, "--force").status == 0 and output.read_bytes() != edited
    assert {path.name for path in folder.glob("*.*")} == {"study.csv", "study.yaml", "check.csv", "k.csv", output.name}


def test_a_changed_result_replaces_the_earlier_one_from_another_folder(cli, folder, monkeypatch):
    cli("optimize", "study.yaml", "-o", "best.csv")
    highest = (folder / "best.csv").rename("moved.csv").read_bytes()
    (folder / "elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    done = cli("optimize", "../study.yaml", "--set", "responses={y: {goal: minimize}}", "-o", "../moved.csv")
    assert done.status == 0 and (folder / "moved.csv").read_bytes() != highest
    assert cli("compare", "../study.yaml", "-o", "../moved.csv").status == 2  # another command's result


def test_a_result_without_a_record_is_known_by_the_copy_in_its_run(cli, folder):
    cli("optimize", "study.yaml")
    shutil.copy(next(folder.glob("runs/*/optimize/*.csv")), "best.csv")
    shutil.copy(next(folder.glob("runs/*/data.csv")), "data.csv")
    assert cli("optimize", "study.yaml", "-o", "best.csv").status == 0
    assert cli("optimize", "study.yaml", "-o", "data.csv").status == 2


def test_a_filled_in_sheet_and_an_edited_document_are_kept(cli, folder):
    cli("design", "study.yaml", "-o", "sheet.xlsx")
    book = openpyxl.load_workbook("sheet.xlsx")
    book.active["D2"] = 7.5
    book.save("sheet.xlsx")
    assert cli("design", "study.yaml", "-o", "sheet.xlsx").status == 2
    assert openpyxl.load_workbook("sheet.xlsx").active["D2"].value == 7.5
    cli("anova", "study.yaml", "-o", "anova.docx")
    document = docx.Document("anova.docx")
    document.add_paragraph("My remark")
    document.save("anova.docx")
    assert cli("anova", "study.yaml", "-o", "anova.docx").status == 2


@pytest.mark.parametrize(
    "line",
    [
        "kinetics k.csv -o k.csv",
        "kinetics k.csv -o new/../k.csv",
        "kinetics k.csv -o linked.csv",
        "calibrate k.csv --samples check.csv -o check.csv",
        "optimize study.yaml -o study.csv",
        "optimize study.yaml --set dataset.path=check.csv -o check.csv",
        "suggest study.yaml -o study.csv",
        "confirm study.yaml check.csv -o check.csv",
        "design study.yaml --set design={type:d-optimal,runs:3,augment:true} -o study.csv",
    ],
)
def test_an_input_is_never_replaced(cli, folder, line):
    os.link("k.csv", "linked.csv")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    done = cli(*(word.replace(":", ": ") for word in line.split()), "--force")
    assert done.status == 2 and "input" in done.err
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_file_on_standard_input_is_an_input(folder):
    with (folder / "k.csv").open() as table:
        command = [sys.executable, "-m", "extractml", "kinetics", "-", "-o", "k.csv", "--force"]
        done = subprocess.run(command, stdin=table, capture_output=True)
    assert done.returncode == 2 and (folder / "k.csv").read_text() == TIMES


def test_a_stored_run_is_never_written_over(cli, folder):
    data = extractml.fit("study.yaml").paths[0] / "data.csv"
    for command in (["runs"], ["optimize", "study.yaml"]):
        assert "stored run" in cli(*command, "-o", data, "--force").err


def test_a_report_never_takes_the_place_of_its_table(cli, folder):
    pd.read_csv("study.csv").to_excel("report.xlsx", index=False)
    done = cli("report", "study.yaml", "--set", "dataset.path=report.xlsx", "-o", ".", "--force")
    assert done.status == 2 and "input" in done.err and not (folder / "runs").exists()


def test_a_config_with_the_default_name_is_kept(cli, folder):
    command = ["init", "--design", "full-factorial", "--factor", "a=1:2", "--factor", "b=1:2", "--response", "y"]
    (folder / "study.yaml").unlink()
    assert "study-runs.xlsx" in cli(*command).err
    assert cli(*command).status == 2
    assert cli(*command, "--force").status == 0


def test_a_figure_from_python(folder):
    result = extractml.kinetics("k.csv", models=["first-order"])
    Path("curve.svg").write_text("retouched")
    with pytest.raises(InputError, match="force="):
        result.save_figure("curve.svg")
    result.save_figure("curve.svg", force=True)
    assert result.save_figure("curve.svg") == ()


def test_an_edit_during_the_work_is_kept(tmp_path):
    path = tmp_path / "best.csv"
    with guarding("optimize", [path]), pytest.raises(InputError):
        path.write_text("typed meanwhile")
        write(path, b"result")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["typed meanwhile"]


def test_a_script_works_without_a_home_folder(tmp_path, monkeypatch):
    (tmp_path / "home").write_text("not a folder")
    monkeypatch.setenv("EXTRACTML_STATE", str(tmp_path / "home"))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    for content in (b"first", b"second"):
        write(tmp_path / "best.csv", content)
    assert (tmp_path / "best.csv").read_bytes() == b"second"
