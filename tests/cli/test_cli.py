"""What users' scripts rely on."""

import json
import shutil
import subprocess
import sys

import pandas as pd
import pytest

import extractml
from extractml.cli.main import COMMANDS
from tests.helpers import FAMILIES, fitted

NAMES = [name for names in COMMANDS.values() for name in names]


def test_every_command_is_a_function_with_help(cli):
    for name in NAMES:
        assert "Usage" in cli(name.replace("_", "-"), "--help").out
        assert name == "app" or (name in extractml.__all__ and callable(getattr(extractml, name)))


@pytest.mark.parametrize("option", ["--help", "--version"])
def test_help_and_version_import_no_numerical_library(option):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "extractml", option], capture_output=True, encoding="utf-8"
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0 and "extractml" in done.stdout and "typer" in imported
    assert not imported & {"numpy", "scipy", "pandas", "sklearn", "matplotlib"}


def test_a_run_has_the_documented_files_and_stands_alone(study, pomelo, cli, tmp_path):
    done = cli("fit", study(pomelo, models=FAMILIES), "--jobs", 1, "--quiet")
    (path,) = done.out.splitlines()
    assert (done.status, done.err) == (0, "")
    leading = {
        "metrics": "response model split n r2",
        "predictions": "response model split repeat fold row observed predicted",
        "anova": "response model source ss df ms f p",
        "coefficients": "response model term coded se low high vif actual",
        "statistics": "response model r2 adjusted_r2 predicted_r2 press sd cv_pct adequate_precision",
        "diagnostics": "response model row residual leverage studentized cooks_distance dffits",
        "data": "a b c d y",
    }
    for name, columns in leading.items():
        assert " ".join(pd.read_csv(f"{path}/{name}.csv")).startswith(columns)
    assert {"format", "versions", "seed", "data_hash", "timings"} <= json.loads(
        (tmp_path / path / "run.json").read_bytes()
    ).keys()
    assert {file.suffix for file in (tmp_path / path).rglob("*.*")} == {".csv", ".json", ".yaml"}
    before = extractml.predict(path, pomelo, "all").table
    shutil.move(path, "moved")
    (tmp_path / "study.csv").unlink()
    pd.testing.assert_frame_equal(extractml.predict("moved", pomelo, "all").table, before)


def test_output_formats(study, pomelo, cli):
    config = study(pomelo, models={"mean": {"family": "mean"}, "rsm": {"family": "rsm"}})
    table, records = cli("compare", config).table, json.loads(cli("compare", config, "--format", "json").out)
    assert list(table)[:6] == ["run", "response", "model", "rank", "rmse", "r2"] and {
        "train_r2",
        "seconds",
        "verdict",
    } < set(table)
    assert [record["rmse"] for record in records] == table["rmse"].tolist() and records[0]["p"] is None
    assert cli("compare", config, "--format", "markdown").out.startswith("| run | response |")
    assert cli("compare", config, "--format", "latex").out.startswith(r"\begin{tabular}")
    assert "held-out" in cli("compare", config, "--format", "table").out
    assert cli("compare", config, "-o", "out.xlsx").out == ""
    assert pd.read_excel("out.xlsx", engine="openpyxl")["rmse"].tolist() == pytest.approx(table["rmse"])
    assert cli("compare", config, "-o", "out.pdf").status == 2
    assert cli("runs").table["run"].tolist() == cli("fit", config).out.split()


def test_the_terminal_shows_names_as_typed_and_obeys_no_color(study, pomelo, cli, monkeypatch):
    config = study(pomelo.set_axis(["[bold]", "[/red]", ":smile:", "温度", "y"], axis=1))
    monkeypatch.setenv("COLUMNS", "60")
    shown = cli("optimize", config, "--format", "table").out
    assert all(name in shown for name in ("[bold]", "[/red]", ":smile:", "温度")) and "…" not in shown
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("NO_COLOR", "1")
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    assert "31m" not in cli("fit", "missing.yaml").err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["fit", "nothing.yaml"], "no such config"),
        (["fit", "study.csv"], "extractml init"),
        (["fit", "study.yaml", "--set", "dataset=gone.csv"], "gone.csv"),
        (["fit", "study.yaml", "--set", "factors=[a, e]"], "'e'"),
        (["compare", "."], "not a run"),
        (["example", "pomelo"], "'pomelo-peel'"),
    ],
)
def test_bad_input_gives_one_message_and_no_run(study, pomelo, cli, tmp_path, arguments, words):
    study(pomelo)
    done = cli(*arguments)
    assert (done.status, done.out, done.err.count("error:")) == (2, "", 1) and words in done.err
    assert not list(tmp_path.glob("runs/*"))


def test_an_example_never_overwrites_an_edited_file(cli, tmp_path):
    assert cli("example", "pomelo-peel").status == cli("example", "pomelo-peel").status == 0
    (tmp_path / "pomelo-peel.csv").write_text("mine")
    assert cli("example", "pomelo-peel").status == 2 and (tmp_path / "pomelo-peel.csv").read_text() == "mine"


def test_every_bundled_file_is_an_example_with_its_credit(root, cli):
    names = set(cli("example").table["name"])
    assert names == {path.stem for path in [*root.glob("configs/*.yaml"), *root.glob("data/*.csv")]}
    assert all(extractml.example(name, name).notes for name in names)


def test_a_batch_goes_on_past_a_bad_config_and_skips_what_is_done(study, pomelo, cli, tmp_path, monkeypatch):
    configs = [study(pomelo, f"s{number}", validation={"scheme": "none"}) for number in range(10)]
    configs[3].write_text("dataset: [")
    done = cli("fit", *configs, "--jobs", 1)
    assert done.status == 2 and "s3.yaml" in done.err and "1 of 10" in done.err
    assert [line.split("-")[0][-2:] for line in done.out.split()] == [
        f"s{number}" for number in range(10) if number != 3
    ]
    monkeypatch.setattr("extractml.fitting.fit_all.fit_all", None)
    assert cli("fit", *configs, "--jobs", 1).out == done.out


def test_an_edit_to_the_table_or_the_config_makes_a_new_run(study, pomelo):
    first = fitted(study(pomelo))
    pomelo.loc[3, "y"] += 0.01
    runs = [
        first,
        fitted(study(pomelo)),
        fitted("study.yaml", seed=1),
        fitted(study(pomelo, dataset={"exclude_rows": [2]})),
    ]
    assert len({run.path for run in runs}) == len({run.manifest["fit_key"] for run in runs}) == 4
    assert runs[1].dataset.y[3, 0] == pomelo["y"][3]


@pytest.mark.parametrize("command", [["compare", "study.yaml"], ["fit", "study.yaml"], ["predict", "RUN", "new.csv"]])
def test_no_output_is_written_over_an_input(study, pomelo, cli, tmp_path, command):
    run = fitted(study(pomelo))
    pomelo.to_csv("new.csv", index=False)
    command = [run.path if word == "RUN" else word for word in command]
    for name in ("study.csv", *(("new.csv", run.path / "data.csv") if "predict" in command else ())):
        before, done = (tmp_path / name).read_bytes(), cli(*command, "-o", name)
        assert done.status == 2 and "would be lost" in done.err and (tmp_path / name).read_bytes() == before
    assert cli(*command, "-o", "out.csv").status == cli(*command, "-o", "out.csv").status == 0
