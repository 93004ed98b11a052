"""The methods and the draft of the results, read as an author would read them."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

import extractml
from extractml.reporting.contents import describe
from extractml.reporting.inputs import ReportInputs
from extractml.results.model_choice import choose_models
from extractml.typeset.blocks import Figure, Heading, Paragraph, Place, Table
from extractml.typeset.numbering import Numbering
from extractml.typeset.numbers import tuned
from extractml.workers import Workers
from tests.helpers import fitted

MODELS = {name: {"family": name} for name in ("mean", "rsm", "gp")}
CORNERS = [[a, b, c] for a in (-1, 1) for b in (-1, 1) for c in (-1, 1)]
CCD = np.array([*CORNERS, *(1.682 * np.eye(3)), *(-1.682 * np.eye(3)), *np.zeros((4, 3))])
# These sentences give figures that the workbook holds, and no table.
ONLY_IN_THE_WORKBOOK = re.compile(r"This is [\d.]+ times.*?\)\.|This check had.*?of [\d.]+")


@dataclass
class Paper:
    title: str
    numbers: set[str]  # of every table and figure, and of the supplement's equations
    methods: str
    results: str
    references: list[str]
    tables: dict[str, Table]
    figures: list[Figure]
    printed: str  # all that the tables say


def paper_of(run):
    report = describe(ReportInputs(run, choose_models(run, None)[0], Workers(1, None, None)))
    blocks = report.blocks
    numbering = Numbering(blocks)
    parts = {}
    for block in blocks:
        if isinstance(block, Heading) and block.level == 1:
            part = parts.setdefault(block.text, [])
        elif isinstance(block, Paragraph) and block.place is Place.PAPER:
            part.append("".join(map(str, numbering.resolved(block.text))).replace("\u00a0", " "))
    tables = [block for block in blocks if isinstance(block, Table)]
    cells = [cell for table in tables for column in table.columns for cell in column.cells]
    numbers = filter(None, map(numbering.of, blocks))
    return Paper(
        report.title,
        {f"{each.kind[:2]} {each.prefix}{each.count}" for each in numbers if each.prefix or each.kind != "Equation"},
        " ".join(parts["Materials and methods"]),
        " ".join(parts["Results and discussion"]),
        parts["References"],
        {table.key: table for table in tables},
        [block for block in blocks if isinstance(block, Figure)],
        " ".join(map(str, cells + [note for table in tables for note in table.notes])),
    )


def composite(responses):
    """A central composite study. Each response is a function of the coded factors, to which noise is added."""
    table = pd.DataFrame(CCD * [10, 10, 15] + [30, 50, 60], columns=["Time (min)", "Heat (°C)", "Ethanol (%)"]).round(2)
    rng = np.random.default_rng(0)
    for name, truth in responses.items():
        table[name] = (truth(*CCD.T) + rng.normal(0, 0.2, len(CCD))).round(2)
    return table


def run_of(table, factors, folder, **config):
    config = {"factors": list(table)[:factors], "responses": list(table)[factors:], "models": MODELS} | config
    return fitted(extractml.Study(config, table=table), runs_dir=folder)


def peak(a, b, c):
    return 20 - 3 * a**2 + 2 * b


def screening_table():
    first = [1, 1, -1, 1, 1, 1, -1, -1, -1, 1, -1]
    x = np.array([*(np.roll(first, shift) for shift in range(11)), [-1] * 11])[:, :5]
    y = 20 + 3 * x[:, 0] - 2 * x[:, 2] + np.random.default_rng(1).normal(0, 0.3, 12)
    return pd.DataFrame(30 + 10 * x, columns=["time", "heat", "ethanol", "power", "size"]).assign(gain=y.round(2))


def mixture_table():
    x = np.array([*np.eye(3), *(1 - np.eye(3)) / 2, *(0.2 + 0.4 * np.eye(3)), *np.eye(3)])
    y = x @ [10, 14, 12] + 20 * x[:, 0] * x[:, 1] + np.random.default_rng(1).normal(0, 0.2, 12)
    return pd.DataFrame((100 * x).round(), columns=["water", "ethanol", "acetone"]).assign(TPC=y.round(2))


@pytest.fixture(scope="module")
def papers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prose")
    one = run_of(composite({"TPC (mg/g)": peak}), 3, folder / "confirmed")
    best = extractml.optimize(one).table.iloc[[0, 0, 0], 1:4]
    extractml.confirm(one, best.assign(**{"TPC (mg/g)": [23.0, 23.2, 23.4]}))
    four = {
        "TPC": peak,
        "TFC": lambda a, b, c: 9 - 2 * c,
        "IC50": lambda a, b, c: 50 * np.exp(2.2 * a + b),
        "<b>Ash</b>": lambda a, b, c: 5 + 0 * a,
    }
    twelve = {f"Y{index}": lambda a, b, c, index=index: 30 + index * a - 2 * b for index in range(12)}
    runs = {
        "one": one,
        "four": run_of(composite(four), 3, folder),
        "twelve": run_of(composite(twelve), 3, folder, models={name: MODELS[name] for name in ("mean", "rsm")}),
        "screening": run_of(screening_table(), 5, folder),
        "mixture": run_of(mixture_table(), 3, folder),
    }
    return {name: paper_of(run) for name, run in runs.items()}


STUDIES = pytest.mark.parametrize("name", ["one", "four", "twelve", "screening", "mixture"])


@STUDIES
def test_every_number_of_the_results_stands_in_a_table(papers, name):
    decimal = re.compile(r"−?\d+\.\d+")
    told = set(decimal.findall(ONLY_IN_THE_WORKBOOK.sub("", papers[name].results))) - {"0.05", "0.0001"}
    assert told
    assert told <= set(decimal.findall(papers[name].printed))


@STUDIES
def test_figures_are_first_cited_in_the_order_of_their_numbers(papers, name):
    cited = list(dict.fromkeys(map(int, re.findall(r"Figure (\d+)", papers[name].results))))
    assert cited == list(range(1, len(cited) + 1))


def cited_in(paper):
    """Reads such citations as "Tables S1–S3 and S5", as a copy editor would."""
    cited = set()
    for kind, numbers in re.findall(r"(Ta|Fi|Eq)\w*\.? ((?:S?\d+(?:–|, | and )?)+)", paper.methods + paper.results):
        for prefix, first, last in re.findall(r"(S?)(\d+)(?:–S(\d+))?", numbers):
            cited |= {f"{kind} {prefix}{count}" for count in range(int(first), int(last or first) + 1)}
    return cited


@STUDIES
def test_the_text_cites_all_that_the_paper_and_the_supplement_hold(papers, name):
    assert cited_in(papers[name]) == papers[name].numbers


def test_the_title_says_what_the_study_is(papers):
    assert papers["one"].title == (
        "Effects of time, heat and ethanol on TPC: optimization with response surface and Gaussian process models"
    )
    assert papers["twelve"].title.endswith("on 12 responses: optimization with response surface models")
    assert papers["screening"].title == "Screening of five factors for their effects on gain"
    assert papers["mixture"].title.startswith("Effects of the proportions of water, ethanol and acetone on TPC")


def test_the_mean_gives_no_optimum(tmp_path):
    table = composite({"TPC": peak})
    paper = paper_of(run_of(table, 3, tmp_path, models={"mean": MODELS["mean"]}, report={"title": "My own"}))
    assert paper.title == "My own"
    assert "optimum" not in paper.tables and "were sought" not in paper.methods
    assert f"The best measured result was that of run {table['TPC'].idxmax() + 1} (" in paper.results


def test_a_model_behind_the_mean_is_not_said_to_lead(tmp_path):
    models = {"mean": MODELS["mean"], "rsm": MODELS["rsm"], "mlr": {"family": "linear"}}
    table = composite({"TPC": lambda a, b, c: 9 + a * b * c})
    assert "the mean had the lowest RMSE, and the MLR" in paper_of(run_of(table, 3, tmp_path, models=models)).results


@pytest.mark.parametrize(("value", "text"), [(161560, "1.62 × 10⁵"), (999.7, "1.00 × 10³"), (48.703, "48.7")])
def test_a_tuned_value_has_three_digits(value, text):
    assert str(tuned(value)) == text


@STUDIES
def test_the_text_has_no_code_no_advice_and_no_gaps(papers, name):
    text = f"{papers[name].methods} {papers[name].results}"
    assert not re.findall(r"`|_|\bnan\b|\byou\b|\bconfig|\bholdout\b|  | [,.;]|\(\)|\.\.|\. [a-z]{2}| -\d", text)


@STUDIES
def test_references_are_those_cited_in_their_order(papers, name):
    cited = list(dict.fromkeys(re.findall(r"\[\d+\]", papers[name].methods)))
    assert cited == [f"[{number}]" for number in range(1, len(cited) + 1)]
    assert [reference.split()[0] for reference in papers[name].references] == cited


def test_only_what_was_used_is_cited(papers):
    authors = {name: [work.split()[1].strip(",") for work in paper.references] for name, paper in papers.items()}
    assert authors["one"] == ["Box", "Rasmussen", "Sobol’"]
    assert authors["twelve"] == ["Box", "Sobol’", "Derringer"]
    assert authors["screening"] == ["Plackett", "Rasmussen"]
    assert authors["mixture"] == ["Scheffé", "Rasmussen"]


def test_one_response_is_told_as_it_was_made(papers):
    paper = papers["one"]
    assert "rotatable central composite design (α = 1.68) of 18 runs, with four at the centre" in paper.methods
    assert "TPC rose to a maximum and then fell with increasing time, and increased with heat" in paper.results
    assert "Ethanol had little effect." in paper.results
    assert "Three confirmation runs gave TPC of 23.20 ± 0.20 mg/g" in paper.results
    assert "not been confirmed" not in paper.results


def test_a_logarithm_and_a_useless_model_are_stated(papers):
    paper = papers["four"]
    assert "models were fitted to the natural logarithm of IC50." in paper.methods
    assert "TFC decreased with ethanol" in paper.results
    assert "do not support reliable predictions of this response" in paper.results
    assert "No conclusion is drawn about the effects on <b>Ash</b>," in paper.results


def test_twelve_responses_are_summarized(papers):
    assert "significant (p < 0.05) for all 12 responses" in papers["twelve"].results
    assert len(papers["twelve"].results.split()) < 500


def test_screening_and_blending_have_the_right_direction(papers):
    assert "Gain increased with time, and decreased with ethanol." in papers["screening"].results
    assert "Blends of water and ethanol gave higher TPC" in papers["mixture"].results


def test_a_discounted_run_blocks_and_limits_are_named(tmp_path):
    table = composite({"Recovery (%)": peak})
    table.loc[2, "Recovery (%)"] *= 3
    table["day"] = np.arange(len(table)) % 2
    config = {"factors": list(table)[:3], "responses": ["Recovery (%)"], "models": MODELS, "dataset": {"block": "day"}}
    methods = paper_of(fitted(extractml.Study(config, table=table), runs_dir=tmp_path)).methods
    assert "The GP model gave little weight to run 3," in methods
    assert "Differences between the two blocks" in methods
    assert "constrained to lie between 0 and 100" in methods


def test_a_holdout_of_networks_gets_the_papers_tables(tmp_path):
    table = composite({"TPC": peak})
    tuner = {"method": "ga", "target": "weights", "population": 4, "generations": 2, "each_size": True}
    network = {"family": "ann", "hidden": {"min": 2, "max": 3}, "epochs": 5, "tuner": tuner}
    models = {"mlr": {"family": "linear"}, "ga-bpnn": network}
    run = run_of(table, 3, tmp_path, models=models, validation={"scheme": "holdout", "test_size": 4})
    paper = paper_of(run)
    assert "a random split into 14 training and 4 test runs" in paper.methods
    assert cited_in(paper) == paper.numbers
    assert "In cross-validation, the" in paper.results
    assert "Cross-validation" in {column.group for column in paper.tables["comparison"].columns}
    described = {str(column.header): column.cells[-1] for column in paper.tables["descriptives"].columns}
    assert (described["Mean"], described["SD"]) == (f"{table['TPC'].mean():.2f}", f"{table['TPC'].std():.2f}")
    assert list(map(str, paper.tables["sizes"].columns[1].cells)) == ["2", "3"]
    assert [column.header for column in paper.tables["training-times"].columns[1:]] == ["MLR", "GA-BPNN"]
    assert any(figure.key == "deviations" for figure in paper.figures)
    assert any(figure.key == "residuals" and "GA-BPNN" in figure.caption for figure in paper.figures)
