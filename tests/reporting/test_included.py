"""Lab steps in the report, and the lab commands' own Word files."""

import shutil

import docx
import pandas as pd
import pytest

import extractml
from extractml.api.included import included_steps
from extractml.errors import InputError
from extractml.typeset.blocks import Table
from tests.helpers import box_behnken, fitted, noise

METHODS = pd.DataFrame(
    {
        "Method": ["Maceration"] * 3 + ["<b>UAE</b>"] * 3 + ["Soxhlet"] * 3,
        "TPC (mg/g)": [9.8, 10.0, 10.2, 14.8, 15.0, 15.2, 9.7, 9.9, 10.1],
    }
)
COMPARISON = {"step": "single-factor", "table": "lab/methods.csv", "reference": "Maceration"}


@pytest.fixture
def including(study, tmp_path):
    """Writes a small study that includes these steps, beside a comparison of methods."""
    (tmp_path / "lab").mkdir()
    METHODS.to_csv(tmp_path / "lab" / "methods.csv", index=False)
    table = box_behnken()
    table["y"] = 10 + table["a"] - table["b"] ** 2 + noise(len(table), 0.1)
    return lambda *steps: tmp_path / study(table, report={"include": list(steps)})


def cells_of(included):
    table = next(block for block in included.steps[0].results if isinstance(block, Table))
    return [list(map(str, column.cells)) for column in table.columns]


def test_a_comparison_of_methods_has_letters_and_the_change_from_the_reference(including, monkeypatch, tmp_path):
    config = including(COMPARISON)
    monkeypatch.chdir(tmp_path / "lab")  # paths count from the config
    assert cells_of(included_steps(config, fitted(config))) == [
        ["Maceration", "<b>UAE</b>", "Soxhlet"],
        ["10.00 ± 0.20b", "15.00 ± 0.20a", "9.90 ± 0.20b"],
        ["–", "+50.0", "−1.0"],
    ]


def test_a_study_and_a_moved_run_give_the_same_as_the_config(including, tmp_path):
    config = including(COMPARISON)
    run = fitted(config)
    expected = cells_of(included_steps(config, run))
    assert cells_of(included_steps(extractml.Study(config), run)) == expected
    shutil.rmtree(tmp_path / "lab")
    assert cells_of(included_steps(run, run)) == expected


def test_an_edited_table_reaches_the_run(including, tmp_path):
    config = including(COMPARISON)
    fitted(config)
    METHODS.replace("Soxhlet", "Reflux").to_csv(tmp_path / "lab" / "methods.csv", index=False)
    run = fitted(config)
    assert cells_of(included_steps(run, run))[0][-1] == "Reflux"


def test_a_run_reads_nothing_outside_itself(including, tmp_path):
    outside = tmp_path / "lab" / "methods.csv"
    run = fitted(including(COMPARISON | {"table": str(outside)}))
    (copy,) = (run.path / "included").iterdir()
    copy.unlink()
    with pytest.raises(InputError, match="reads nothing outside itself") as refusal:
        extractml.report(run.path, jobs=1)
    assert refusal.value.key == "report.include.0.table"


@pytest.mark.parametrize(
    ("change", "key", "words"),
    [
        ({"step": "single-facter"}, "step", "Did you mean 'single-factor'"),
        ({"tset": "tukey"}, "tset", "Did you mean 'test'"),
        ({"weight": "1/x"}, "weight", "unknown key"),
        ({"n": 0}, "n", "greater than or equal to 1"),
        ({"table": "../notes.pem"}, "table", "should be a table's file"),
        ({"table": "absent.csv"}, "table", "there is no file"),
        ({"reference": "Macerashun"}, "reference", "Did you mean 'Maceration'"),
    ],
)
def test_a_faulty_entry_is_refused_at_its_key(including, change, key, words):
    with pytest.raises(InputError, match=words) as refusal:
        extractml.report(including(COMPARISON | change), jobs=1)
    assert refusal.value.key == f"report.include.0.{key}"
    assert refusal.value.line


def test_all_steps_share_the_papers_eight_tables_and_figures(including, root):
    names = {"single-factor": "single-factor", "calibrate": "calibration", "kinetics": "kinetics"}
    steps = [{"step": step, "table": str(root / "data" / f"{name}-simulated.csv")} for step, name in names.items()]
    folder = extractml.report(including(*steps, COMPARISON | {"test": "tukey"}), to="docx", jobs=1).folder
    paper, supplement = (
        "\n".join(paragraph.text for paragraph in docx.Document(folder / f"{name}.docx").paragraphs)
        for name in ("report", "supplement")
    )
    document = docx.Document(folder / "report.docx")
    assert (len(document.tables), len(document.inline_shapes)) == (8, 8)
    assert paper.index("[1] Duncan") < paper.index("[2] Box") < paper.index("Tukey, J. W.")
    assert "50.0% above the reference" in paper
    assert "Validation of the assay" in paper + supplement
    assert (folder / "figures" / "kinetics-3.png").is_file()


def test_a_lab_commands_word_file_is_a_part_of_a_paper(cli, tmp_path):
    METHODS.to_csv(tmp_path / "methods.csv", index=False)
    assert cli("single-factor", "methods.csv", "--test", "tukey", "--alpha", 0.01, "-o", "out.docx").status == 0
    document = docx.Document(tmp_path / "out.docx")
    text = " ".join(paragraph.text for paragraph in document.paragraphs)
    assert "Tukey’s test\u00a0[1] (p < 0.01)" in text
    assert "Values are means ± SD (n = 3)" in text
    assert len(document.inline_shapes) == 1
    letter = document.tables[0].rows[2].cells[1].paragraphs[0].runs[-1]
    assert (letter.text, letter.font.superscript) == ("a", True)


def test_ic50_is_included(including, tmp_path):
    doses = pd.Series([2.5, 5, 10, 20, 40, 80, 160]).repeat(3)
    inhibition = 100 * doses / (doses + 20) + noise(21, 0.001)
    table = pd.DataFrame({"Sample": "Peel", "Concentration (µg/mL)": doses, "Inhibition (%)": inhibition})
    table.to_csv(tmp_path / "dpph.csv", index=False)
    config = including({"step": "dose-response", "table": "dpph.csv"})
    included = included_steps(config, fitted(config))
    assert cells_of(included)[:2] == [["Peel"], ["20.0"]]
    assert "IC₅₀ for inhibition was 20.0\u00a0µg/mL for peel" in str(included.steps[0].results[0].text)


def test_the_highest_level_is_not_set_above_one_that_shares_its_letter(including, tmp_path):
    yields = [9.8, 10.0, 10.2, 14.7, 14.9, 15.1, 14.8, 15.0, 15.2]
    table = pd.DataFrame({"Time (min)": sorted([10, 20, 30] * 3), "TPC (mg/g)": yields})
    table.to_csv(tmp_path / "time.csv", index=False)
    config = including({"step": "single-factor", "table": "time.csv"})
    text = " ".join(str(included_steps(config, fitted(config)).steps[0].results[0].text).split())
    assert text.endswith("highest at 30 min, though not significantly higher than at 20 min.")
