import base64
import html
import io
import re
from itertools import chain
from xml.etree import ElementTree

import docx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from PIL import Image

import extractml
from tests.helpers import box_behnken, fitted, noise, said

HOSTILE = ["<script>alert(1)</script>", "=1+1", "$x_1$", "温度 [bold]", "../a/b"]


@pytest.fixture(scope="module")
def pomelo_report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    config, table = extractml.example("pomelo-peel", folder).paths
    run = fitted(config, runs_dir=folder)
    extractml.confirm(run, pd.read_csv(table)[11:12].assign(tfc=10.69))
    return run, extractml.report(run, output=folder / "out", jobs=1).folder


def html_rows(folder):
    page = (folder / "report.html").read_text(encoding="utf-8")
    return [
        [html.unescape(cell) for cell in re.findall(r"<td[^>]*>(.*?)</td>", row)]
        for row in re.findall(r"<tr>.*</tr>", page)
    ]


def word_rows(folder):
    return [
        [cell.text for cell in row.cells]
        for table in docx.Document(folder / "report.docx").tables
        for row in table.rows
    ]


@pytest.mark.parametrize("read", [html_rows, word_rows])
def test_its_numbers_are_the_runs(pomelo_report, read):
    run, folder = pomelo_report
    rows = read(folder)

    def assert_shown(leading, *values):
        found = [row[len(leading) :][: len(values)] for row in rows if row[: len(leading)] == leading]
        assert any(
            all(re.fullmatch(r"-?[\d.e-]+", cell) for cell in row)
            and [*map(float, row)] == pytest.approx(values, rel=6e-4)
            for row in found
        )

    for row in pd.read_csv(run.path / "anova.csv").itertuples():
        assert_shown([row.source], row.ss, row.df)
    for row in pd.read_csv(run.path / "coefficients.csv").itertuples():
        assert_shown([row.term], row.coded, row.se, row.low, row.high)
    for row in pd.read_csv(run.path / "metrics.csv").query("split == 'test'").itertuples():
        assert_shown(["tfc", row.model], row.rmse, row.r2, row.mae)
    best = extractml.optimize(run).table.iloc[0]
    assert_shown(["1"], *best.iloc[1:6])
    assert ["model", "21.73", "14", "1.552", "41.68", "< 0.0001"] in rows
    assert any("10.69" in row for row in rows if row[:1] == ["tfc"]) and any("yes" in row for row in rows)


def test_excel_holds_the_same_numbers_as_numbers(pomelo_report):
    run, folder = pomelo_report
    sheets = pd.read_excel(folder / "report.xlsx", sheet_name=None, engine="openpyxl")
    for sheet, name in (("ANOVA", "anova"), ("Weights", "weights")):
        pd.testing.assert_frame_equal(sheets[sheet], pd.read_csv(run.path / f"{name}.csv"), check_dtype=False)
    cells = (cell for sheet in openpyxl.load_workbook(folder / "report.xlsx") for row in sheet.rows for cell in row)
    assert [cell.value for cell in cells if cell.data_type == "s" and re.fullmatch(r"-?\d+\.\d+", cell.value)] == []


def test_it_opens_with_the_answer_and_says_what_was_done(pomelo_report):
    _, folder = pomelo_report
    text = " ".join(paragraph.text for paragraph in docx.Document(folder / "report.docx").paragraphs)
    assert text.index("The best conditions are") < text.index("the model is") < text.index("ANOVA")
    said_of_methods = (
        f"extractml {extractml.__version__}",
        "seed 0",
        "40 flies, 200 generations, a = 5",
        "leave-one-out",
        "Levenberg",
    )
    assert [words for words in said_of_methods if words not in text] == []


def test_figures_are_at_300_dpi_and_a_journals_width_and_inside_the_page(pomelo_report):
    _, folder = pomelo_report
    pngs = list(folder.glob("figures/*.png"))
    assert {path.stem.partition("-1-")[0] for path in pngs} >= {
        "surfaces",
        "contours",
        "profiles",
        "residuals",
        "convergence",
        "networks",
    }
    for path in pngs:
        with Image.open(path) as image:
            assert image.info["dpi"] == pytest.approx((300, 300), abs=0.1) and round(image.width / 300 * 25.4) in (
                85,
                175,
            )
        assert ElementTree.parse(path.with_suffix(".svg")).getroot().tag.endswith("svg")
    sources = re.findall(r'(?:src|href)="([^#"][^"]*)"', (folder / "report.html").read_text(encoding="utf-8"))
    assert len(sources) == len(pngs)
    assert all(
        Image.open(io.BytesIO(base64.b64decode(source.removeprefix("data:image/png;base64,")))).width
        for source in sources
    )


def test_users_text_stays_text(study, tmp_path):
    table = box_behnken().eval("y = 9 + a - b**2\nz = 5 + c - a")
    table = (table + noise((15, 1), 0.1) * [0, 0, 0, 1, 1]).set_axis(HOSTILE, axis=1)
    config = study(table, name="../../up", responses=HOSTILE[3:], models={"<b>&": {"family": "rsm"}})
    result = extractml.report(config, jobs=1)
    assert {path.name for path in tmp_path.iterdir()} == {"study.csv", "study.yaml", "runs", "up-report"}
    assert "<script" not in result.paths[0].read_text(encoding="utf-8")
    cells = [cell for sheet in openpyxl.load_workbook(result.paths[2]) for row in sheet.rows for cell in row]
    assert not any(cell.data_type == "f" for cell in cells)
    drawn = [
        text for path in result.folder.glob("figures/*.svg") for text in ElementTree.parse(path).getroot().itertext()
    ]
    for texts in (
        chain(*html_rows(result.folder)),
        chain(*word_rows(result.folder)),
        [cell.value for cell in cells],
        drawn,
    ):
        assert set(HOSTILE) <= set(texts)
    for path in tmp_path.glob("runs/*/*.csv"):
        assert not re.search(r'(^|,)"?=', path.read_text(encoding="utf-8"), re.M)


def test_one_model_can_be_followed_and_an_edited_file_is_kept(study, pomelo):
    config = study(pomelo[["a", "b", "y"]], models={"linear": {"family": "linear"}, "rsm": {"family": "rsm"}})
    first = extractml.report(config, "linear", "html", jobs=1)
    assert (
        "by the model linear" in first.paths[0].read_text(encoding="utf-8")
        and not (first.folder / "report.docx").exists()
    )
    assert "Do not rely on this for y" in first.notes[0]
    first.paths[0].write_text("my edits")
    assert said(extractml.report(config, to="html", jobs=1), "edited-file")
    assert (first.folder / "report-edited-1.html").read_text() == "my edits"


def test_twelve_responses_make_a_short_report(study):
    table = box_behnken()
    responses = {f"y{index}": table.eval(f"a - b**2 + {index} * c") + noise(15, 0.2, index) for index in range(12)}
    result = extractml.report(study(table.assign(**responses), responses=list(responses)), to="docx", jobs=1)
    document = docx.Document(result.paths[0])
    assert 3 < len(document.tables) <= 10 and 3 < len(document.inline_shapes) <= 8


def test_a_confirmation_outlives_a_change_of_units_but_not_of_all_the_data(study, pomelo):
    table = pomelo[["a", "y"]].assign(z=noise(29), day=np.arange(29) // 10)
    table.loc[20:, "z"] = np.nan  # never measured in the last block
    settings = {"factors": ["a"], "dataset": {"block": "day"}}
    extractml.confirm(study(table, responses=["y", "z"], **settings), pd.DataFrame({"a": [150], "y": [10.4]}))

    def page(table):
        config = study(table, responses={"y": {"unit": "mg/g"}, "z": {}}, **settings)
        return extractml.report(config, to="html", jobs=1).paths[0].read_text(encoding="utf-8")

    assert "New measurements" in page(table)
    changed = page(table.assign(y=table["y"] * 100))
    assert "New measurements" not in changed and "confirmation is left out" in changed


def test_a_blend_is_drawn_as_a_triangle(study):
    shares = [
        [6, 0, 0],
        [0, 6, 0],
        [0, 0, 6],
        [3, 3, 0],
        [3, 0, 3],
        [0, 3, 3],
        [2, 2, 2],
        [4, 1, 1],
        [1, 4, 1],
        [1, 1, 4],
    ]
    table = (pd.DataFrame(shares, columns=list("abc")) / 6).eval("y = a * b + c / 10")
    folder = extractml.report(study(table.assign(y=table["y"] + noise(10, 0.01))), to="html", jobs=1).folder
    assert {"a 1", "b 1", "c 1"} <= set(ElementTree.parse(folder / "figures" / "contours-1-y.svg").getroot().itertext())
