import numpy as np
import pandas as pd
import pytest

import extractml
from extractml.tables.study.reading import read_study

FACTORS, RESPONSES = ["temperature", "ethanol", "ratio"], ["hesperidin", "narirutin"]


@pytest.fixture
def init(tmp_path):
    def run(table, **options):
        if isinstance(table, pd.DataFrame):
            table.to_csv(table := tmp_path / "runs.csv", index=False)
        return extractml.init(table, output=tmp_path / "configs" / "study.yaml", **options).config

    return run


@pytest.fixture
def files(root):
    return root / "tests" / "tables" / "files"


@pytest.fixture
def clean(files):
    return pd.read_csv(files / "clean.csv")


@pytest.mark.parametrize(
    "name",
    ["design-expert-copy.txt", "tagged-headers.csv", "summary-row.csv", "not-detected.csv", "missing-factor.csv"],
)
def test_the_config_reads_as_it_stands(init, files, name):
    config = init(files / name)
    assert (list(config.factors), list(config.responses)) == (FACTORS, RESPONSES)
    assert len(read_study(config).x) == 17 - (name == "missing-factor.csv")


def test_structure_decides_without_names_or_order(init, clean):
    table = clean.set_axis(list("pqruv"), axis=1)
    table["w"] = (table.u / 10).round()  # a score with few values
    table["code"] = (table.p - 75) / 15
    config = init(table[["code", "u", "p", "w", "q", "v", "r"]])
    assert (list(config.factors), list(config.responses)) == (["p", "q", "r"], ["u", "w", "v"])


def test_goals_blocks_categories_and_assays(init, clean):
    table = clean[FACTORS].assign(Block=[1] * 9 + [2] * 8, Solvent=["oil", "water"] * 8 + ["oil"])
    table["DPPH IC50 (µg/mL)"] = clean.narirutin
    for number in (1, 2):
        table[f"TPC rep {number}"] = clean.hesperidin + number / 10
    config = init(table)
    assert (config.dataset.block, config.factors["Solvent"].type) == ("Block", "categorical")
    assert config.responses["dpph_ic50"].goal == "minimize"
    assert config.responses["tpc"].column == ("TPC rep 1", "TPC rep 2")


def test_replicates_bring_a_group(init, clean):
    table = pd.concat([clean.assign(Run=np.arange(1, 18), hesperidin=clean.hesperidin + shift) for shift in (0, 0.1)])
    assert init(table).dataset.group == ("Run",)


def test_named_columns_win(init, files):
    config = init(files / "tagged-headers.csv", factors=["ratio", "ethanol"], responses=["narirutin"])
    assert (set(config.factors), list(config.responses)) == ({"ratio", "ethanol"}, ["narirutin"])


def test_a_time_course(init):
    config = init(pd.DataFrame({"t (min)": [0, 5, 10, 20, 40, 80], "q": [0, 1.2, 2.1, 3.0, 3.5, 3.6]}))
    assert (list(config.factors), list(config.responses)) == (["t"], ["q"])


def test_users_text_stays_text(init, clean):
    table = clean.set_axis(["null", "1e3", 'a: {b} # "c" \\', "%", "*&!\u2028x"], axis=1)
    np.testing.assert_array_equal(read_study(init(table)).frame().iloc[:, :5], clean)


def test_the_command_fits_and_never_overwrites(cli, files, tmp_path):
    done = cli("init", "-", stdin=(files / "european-excel.csv").read_bytes())
    assert done.table["role"].tolist() == ["factor"] * 3 + ["response"] * 2
    written = (tmp_path / "study.yaml").read_bytes()
    assert cli("fit", "study.yaml", "--set", "models={rsm: {family: rsm}}").status == 0
    written += b"# mine\n"
    (tmp_path / "study.yaml").write_bytes(written)
    again = cli("init", files / "clean.csv", "-o", "study.yaml")
    assert (again.status, "never overwrites" in again.err, (tmp_path / "study.yaml").read_bytes()) == (2, True, written)


def test_a_design(init):
    factors = ["time=10:30", "ratio=1:20:1:40", "solvent=no,1e3"]
    config = init(None, design="full-factorial", factors=factors, responses=["ic50"])
    assert (config.factors["time"].high, config.factors["ratio"].high) == (30, 40)
    assert config.factors["solvent"].levels == ("no", "1e3")
    assert (config.design.type, config.responses["ic50"].goal) == ("full-factorial", "minimize")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "either a table"),
        ("absent.csv", "no such file"),
        ("--design box-behnken --factor time=10:30", "needs its factors and responses"),
        ("--design box-behnken --factor time --response y", "time=10:30"),
        ("--design box-behnken --factor time=30:10 --response y", "low must be below high"),
        ("--design box --factor time=10:30 --response y", "box-behnken"),
    ],
)
def test_bad_usage_leaves_no_file(cli, tmp_path, arguments, cause):
    done = cli("init", *arguments.split())
    assert (done.status, cause in done.err, list(tmp_path.iterdir())) == (2, True, [])
