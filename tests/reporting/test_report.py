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
import scipy.stats
from docx.oxml.ns import qn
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
        [html.unescape(re.sub("<[^>]+>", "", cell)) for cell in re.findall(r"<td[^>]*>(.*?)</td>", row)]
        for row in re.findall(r"<tr.*</tr>", page)
    ]


def word_rows(folder, names=("report", "supplement")):
    tables = [table for name in names for table in docx.Document(folder / f"{name}.docx").tables]
    return [[cell.text for cell in row.cells] for table in tables for row in table.rows]


def word_text(path):
    return " ".join(paragraph.text for paragraph in docx.Document(path).paragraphs)


def equations(path):
    """Each equation of a Word file as Python, with X1 for X₁."""

    def python(element):
        tag = element.tag.rpartition("}")[2]
        if tag == "t":
            return element.text
        inner = "".join(map(python, element))
        return f"**({inner})" if tag == "sup" else inner

    texts = map(python, docx.Document(path).element.body.iter(qn("m:oMath")))
    return [re.sub(r"(?<=[\d)])(?=[X(])", "*", text).replace("−", "-").replace("×", "*") for text in texts]


@pytest.mark.parametrize("read", [html_rows, word_rows])
def test_its_numbers_are_the_runs(pomelo_report, read):
    run, folder = pomelo_report
    rows = read(folder)

    def assert_shown(first, *values):
        """Some row begins with this cell, and holds the values in order, each rounded to its cell's decimals."""

        def holds(row):
            cells = iter(cell.replace("−", "-") for cell in row if re.fullmatch(r"−?\d+(\.\d+)?", cell))
            return all(any(f"{value:.{len(cell.partition('.')[2])}f}" == cell for cell in cells) for value in values)

        assert any(row[0] == first and holds(row) for row in rows if row), (first, values)

    for row in run.table("anova").query("source in ('residual', 'lack of fit', 'pure error')").itertuples():
        assert_shown(row.source.capitalize(), row.ss, row.df, row.ms)
    symbols = [
        "Intercept",
        "X1",
        "X2",
        "X3",
        "X4",
        "X1X2",
        "X1X3",
        "X1X4",
        "X2X3",
        "X2X4",
        "X3X4",
        "X12",
        "X22",
        "X32",
        "X42",
    ]
    for symbol, row in zip(symbols, run.table("coefficients").itertuples(), strict=True):
        assert_shown(symbol, row.coded, row.se, row.low, row.high)
    names = {"mean": "Mean", "rsm": "RSM", "gp": "GP", "ifoa-lssvm": "IFOA-LS-SVM", "ann": "ANN"}
    for row in run.table("metrics").query("split == 'test'").itertuples():
        q2 = run.rows_of("comparison", "tfc", row.model)["q2"].iloc[0]
        assert_shown(names[row.model], q2, row.rmse, row.mae)
    best = extractml.optimize(run).table.iloc[0]
    assert_shown("1", *best.iloc[1:6])
    assert ["Model", "21.7336", "14", "1.5524", "41.68", "<0.0001***"] in rows
    assert ["Liquid-to-solid ratio (mL/g)", "X1", "50", "150", "250"] in rows
    assert any(row[:6] == ["1", "150 (0)", "2.5 (0)", "40 (−1)", "90 (+1)", "10.32"] for row in rows)
    assert any(row[:2] == ["150", "2.5"] and "10.69" in row for row in rows)  # the confirmation


def test_the_printed_equations_predict_as_the_model_does(pomelo_report):
    run, folder = pomelo_report
    x = run.dataset.x
    coded = (x - x.mean(axis=0)) / (np.ptp(x, axis=0) / 2)
    for name, values in (("report", coded), ("supplement", x)):
        (equation,) = [text for text in equations(folder / f"{name}.docx") if "X4**(2)" in text]
        printed = eval(equation.removeprefix("Y="), {f"X{index}": column for index, column in enumerate(values.T, 1)})
        assert printed == pytest.approx(run.model("tfc", "rsm").predict(x), abs=0.003)


def test_excel_holds_the_same_numbers_as_numbers(pomelo_report):
    run, folder = pomelo_report
    sheets = pd.read_excel(folder / "report.xlsx", sheet_name=None, engine="openpyxl")
    for sheet, name in (("ANOVA", "anova"), ("Weights", "weights")):
        pd.testing.assert_frame_equal(sheets[sheet], pd.read_csv(run.path / f"{name}.csv"), check_dtype=False)
    cells = (cell for sheet in openpyxl.load_workbook(folder / "report.xlsx") for row in sheet.rows for cell in row)
    assert [cell.value for cell in cells if cell.data_type == "s" and re.fullmatch(r"-?\d+\.\d+", cell.value)] == []


def test_advice_stays_out_of_the_paper_which_says_what_was_done(pomelo_report):
    _, folder = pomelo_report
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert page.index("The best conditions are") < page.index("the model is") < page.index("Analysis of variance")
    text = word_text(folder / "report.docx")
    assert text.index("Materials and methods") < text.index("Results and discussion")
    assert f"extractml {extractml.__version__}" in text.replace("\u00a0", " ").replace("(version ", "")
    assert "The best conditions are" not in text and "`" not in text and "liquid_solid" not in text
    assert "Table S1." in word_text(folder / "supplement.docx")


def test_both_optima_are_given_where_the_answer_does_not_follow_the_equation(pomelo_report):
    run, folder = pomelo_report
    (row,) = [row for row in word_rows(folder, ["report"]) if row[0] == "Incubation time (min)" and row[1] != "X3"]
    for cell, label in zip(row[1:3], ("gp", "rsm"), strict=True):
        assert float(cell) == pytest.approx(extractml.optimize(run, label).table["incubation_min"][0], abs=0.05)


def test_figures_are_at_300_dpi_and_a_journals_width_and_inside_the_page(pomelo_report):
    _, folder = pomelo_report
    pngs = list(folder.glob("figures/*.png"))
    assert {path.stem.partition("-")[0] for path in pngs} >= {
        "surface",
        "contour",
        "profiles",
        "residuals",
        "convergence",
        "networks",
    }
    for path in pngs:
        with Image.open(path) as image:
            assert image.info["dpi"] == pytest.approx((300, 300), abs=0.1)
            assert round(image.width / 300 * 25.4) in (85, 130, 175)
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
    factors = {name: {"label": name} for name in HOSTILE[:3]}
    responses = {name: {"label": name} for name in HOSTILE[3:]}
    config = study(table, name="../../up", factors=factors, responses=responses, models={"<b>&": {"family": "rsm"}})
    result = extractml.report(config, jobs=1)
    assert {path.name for path in tmp_path.iterdir()} == {"study.csv", "study.yaml", "runs", "up-report"}
    assert "<script" not in result.paths[0].read_text(encoding="utf-8")
    cells = [cell for sheet in openpyxl.load_workbook(result.paths[2]) for row in sheet.rows for cell in row]
    assert not any(cell.data_type == "f" for cell in cells)
    drawn = [
        text for path in result.folder.glob("figures/*.svg") for text in ElementTree.parse(path).getroot().itertext()
    ]
    for texts in (chain(*html_rows(result.folder)), chain(*word_rows(result.folder)), [cell.value for cell in cells]):
        assert set(HOSTILE) <= set(texts)
    assert [name for name in HOSTILE if name not in "".join(drawn)] == []
    for path in tmp_path.glob("runs/*/*.csv"):
        assert not re.search(r'(^|,)"?=', path.read_text(encoding="utf-8"), re.M)


def test_one_model_can_be_followed_and_an_edited_file_is_kept(study, pomelo):
    config = study(pomelo[["a", "b", "y"]], models={"linear": {"family": "linear"}, "rsm": {"family": "rsm"}})
    first = extractml.report(config, "linear", "html", jobs=1)
    assert (
        "the Linear model of y" in first.paths[0].read_text(encoding="utf-8")
        and not (first.folder / "report.docx").exists()
    )
    assert "Do not rely on this for y" in first.notes[0]
    assert not list(first.folder.glob("figures/surface*"))  # a useless model has no surface worth showing
    first.paths[0].write_text("my edits")
    assert said(extractml.report(config, to="html", jobs=1), "edited-file")
    assert (first.folder / "report-edited-1.html").read_text() == "my edits"


def test_twelve_responses_make_a_short_paper_that_lacks_nothing(study):
    table = box_behnken()
    responses = {f"y{index}": table.eval(f"a - b**2 + {index} * c") + noise(15, 0.2, index) for index in range(12)}
    keys = {"models": {"rsm": {"family": "rsm"}}, "report": {"figures": {"dpi": 50, "formats": "png"}}}
    result = extractml.report(study(table.assign(**responses), responses=list(responses), **keys), to="docx", jobs=1)
    document = docx.Document(result.paths[0])
    assert 3 < len(document.tables) <= 8 and 3 < len(document.inline_shapes) <= 8
    text = word_text(result.paths[0])
    for caption in ("Experimental design", "Regression coefficients", "Response surfaces", "Optimal conditions"):
        assert f". {caption}" in text
    assert word_text(result.paths[1]).count("Analysis of variance") == 12
    rows = word_rows(result.folder)
    assert sum(len(row) - 1 for row in rows if row[0] == "p (lack of fit)") == 12
    r, p = scipy.stats.pearsonr(responses["y0"], responses["y1"])
    assert 0.001 < p < 0.01 and any(row[:3] == ["Y1 (Y2)", f"{r:.2f}**", "1"] for row in rows)


def test_a_screening_design_ranks_its_effects_and_has_no_surface(study):
    first = [1, 1, -1, 1, 1, 1, -1, -1, -1, 1, -1]
    signs = np.array([*(np.roll(first, shift) for shift in range(11)), [-1] * 11])[:, :5]
    table = pd.DataFrame(20 + 10 * signs, columns=list("abcde"))
    table["y"] = (30 + 2 * signs[:, 0] - 3 * signs[:, 2] + noise(12, 0.3)).round(2)
    result = extractml.report(study(table, factors=list("abcde")), to="docx", jobs=1)
    effect = table["y"][signs[:, 2] > 0].mean() - table["y"][signs[:, 2] < 0].mean()
    assert ["1", "X3, c", f"−{-effect:.3f}"] in [row[:3] for row in word_rows(result.folder, ["report"])]
    drawn = {path.stem for path in result.folder.glob("figures/*.png")}
    assert {"pareto", "half-normal"} <= drawn and not any(name.startswith(("surface", "contour")) for name in drawn)
    assert "Keep c and a." in result.notes[0] and "extractml init --design" in result.notes[1]
    assert "extractml init" not in word_text(result.paths[0])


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


def test_a_blend_is_named_and_drawn_once(study):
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
    assert len(list(folder.glob("figures/contour*.svg"))) == 1
    assert "The mixture’s components are a, b and c." in (folder / "report.html").read_text(encoding="utf-8")
