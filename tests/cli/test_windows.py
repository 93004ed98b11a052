"""What goes wrong on Windows, tested on any system."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from extractml.cli.program import with_program_name
from extractml.cli.windows import expanded
from extractml.figures.style import new_figure, render, save_figure, styled
from extractml.files import replacing

TIMES = "time,{}\n0,0\n5,3.9\n10,6.4\n20,8.6\n30,9.6\n45,9.8\n60,10.1\n"


def test_a_rename_waits_for_an_antivirus_program(tmp_path, monkeypatch):
    replace = Path.replace
    refusals = [PermissionError(errno.EACCES, "Access is denied")] * 2

    def held(path, target):
        if refusals:
            raise refusals.pop()
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", held)
    with replacing(tmp_path / "fit.json") as scratch:
        scratch.write_text("kept")
    assert (tmp_path / "fit.json").read_text() == "kept" and not refusals


def test_brackets_are_part_of_a_name(cli, tmp_path):
    (tmp_path / "runs [1].csv").write_text(TIMES.format("named"))
    (tmp_path / "runs 1.csv").write_text(TIMES.format("other"))
    assert set(cli("kinetics", "runs [1].csv", "-m", "first-order").table["response"]) == {"named"}
    assert expanded(["runs [1].csv", "runs [1].*", "terms=a*b"]) == ["runs [1].csv", "runs [1].csv", "terms=a*b"]
    assert expanded(["*.csv"]) == ["runs 1.csv", "runs [1].csv"]


def test_a_pool_runs_under_any_user_name(tmp_path):
    folder = tmp_path / "José张"
    folder.mkdir()
    script = (
        "import functools, os; from extractml import workers\n"
        "results = sorted(workers._in_pool([functools.partial(abs, -3)] * 2, [0, 1], 2))\n"
        "print(results, os.path.exists(workers._NO_FOLDER))"
    )
    environment = os.environ | {"JOBLIB_TEMP_FOLDER": str(folder), "TEMP": str(folder), "TMP": str(folder)}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("[(0, 3), (1, 3)] False\n", "")


def test_a_hint_works_when_the_program_is_not_on_path(monkeypatch):
    monkeypatch.setattr(sys, "argv", ["__main__.py"])
    monkeypatch.setattr("shutil.which", lambda name: None)
    monkeypatch.setattr("extractml.cli.program._python", lambda: "py")
    message = "Upgrade extractml to open a/extractml report. Next: extractml report a.yaml, or `python -m pip`"
    assert with_program_name(message) == (
        "Upgrade extractml to open a/extractml report. Next: py -m extractml report a.yaml, or `py -m pip`"
    )


def test_an_svg_names_common_fonts():
    with styled():
        figure, _ = new_figure()
        svg = render(figure, "svg").decode()
    assert "font-family: 'Arial', 'Liberation Sans', 'Helvetica', 'DejaVu Sans', sans-serif" in svg


@pytest.mark.parametrize(("label", "missing"), [("IC₅₀ (μg g⁻¹) ≥ β", []), ("Yield ᏣᎳᎩ", ["Ꮳ, Ꮃ, Ꭹ"])])
def test_letters_that_no_font_has_are_named(tmp_path, label, missing):
    with styled():
        figure, (panel,) = new_figure()
        panel.set_xlabel(label)
        findings = save_figure(figure, tmp_path / "figure.png")
    assert [finding.code for finding in findings] == ["missing-letters"] * len(missing)
    assert all(letters in finding.message for letters, finding in zip(missing, findings, strict=True))
