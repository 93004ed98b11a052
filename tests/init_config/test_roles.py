from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import extractml
from extractml.tables.study.reading import read_study

FILES = Path(__file__).with_name("files")
TABLES = Path(__file__).parents[1] / "tables" / "files"


@pytest.fixture
def init(tmp_path):
    def run(table, **options):
        if isinstance(table, pd.DataFrame):
            table.to_csv(table := tmp_path / "runs.csv", index=False)
        return extractml.init(table, output=tmp_path / "study.yaml", force=True, **options)

    return run


def having(result, role):
    return {guess.column.name for guess in result.guesses if guess.role == role}


def composite():
    """A rotatable design in p and q, with the response u."""
    return pd.read_csv(FILES / "point-type.csv").iloc[:, 2:].set_axis(list("pqu"), axis=1)


def cube(replicates=1):
    table = pd.DataFrame(list(product([-1, 1], repeat=3)) * replicates, columns=list("ABC"))
    return table.assign(u=(10 + 2 * table.A + table.B + np.random.default_rng(0).normal(0, 0.4, len(table))).round(2))


def linear_anova(result, tmp_path):
    models = ["models={rsm: {family: rsm, order: linear}}"]
    return extractml.anova(result.path, overrides=models, runs_dir=tmp_path / "runs", jobs=1)


@pytest.mark.parametrize(
    ("name", "factors"),
    [("point-type", {"Time", "Ethanol"}), ("yes-no-outcome", {"Time", "Ethanol"}), ("factor-named-s", {"T", "S"})],
)
def test_what_follows_from_the_factors_or_was_observed_is_no_factor(init, name, factors):
    result = init(FILES / f"{name}.csv")
    assert (having(result, "factor"), having(result, "response")) == (factors, {"Yield"})


@pytest.mark.parametrize("header", ["Day", "Día", "Lote", "批次", "qzx"])
def test_a_day_is_a_block_in_any_language(init, header):
    result = init(pd.read_csv(FILES / "day-column.csv").rename(columns={"Day": header}))
    assert (result.config.dataset.block, list(result.config.responses)) == (header, ["y"])
    assert any("If you varied it" in note for note in result.notes)


def test_days_that_the_design_varies_are_a_factor(init):
    table = pd.read_csv(FILES / "day-column.csv")
    result = init(table.assign(Day=table.time // 10 - 1).drop(columns="time"))
    assert having(result, "factor") == {"temp", "ethanol", "Day"}


@pytest.mark.parametrize("header", ["WP", "qzx"])
def test_whole_plots(init, header):
    config = init(pd.read_csv(TABLES / "whole-plots.csv").rename(columns={"WP": header})).config
    assert (config.dataset.whole_plot, list(config.factors)) == (header, ["Temperature", "Time", "Ethanol"])


@pytest.mark.parametrize("header", ["StdOrder", "qzx"])
def test_a_standard_order_within_blocks_groups_nothing(init, tmp_path, header):
    result = init(pd.read_csv(TABLES / "std-order-in-blocks.csv").rename(columns={"StdOrder": header}))
    assert result.config.dataset.group is None
    anova = linear_anova(result, tmp_path).table
    ethanol = anova[anova.source.str.contains("Ethanol")].iloc[0]
    assert (ethanol.f, ethanol.p) == pytest.approx((11.06, 0.0068), rel=0.01)


def test_signs_give_effects_from_minus_to_plus(init, tmp_path):
    tables = linear_anova(init(FILES / "plus-minus-levels.csv"), tmp_path).tables
    effects = next(table for table in tables.values() if "effect" in table)
    assert effects.effect.tolist() == pytest.approx([6.252, 4.105, 2.138, 0.095, 0.045], abs=1e-3)


@pytest.mark.parametrize("seed", range(6))
def test_calculated_columns_are_told_by_their_numbers_in_any_order(init, seed):
    rng = np.random.default_rng(seed)
    table = composite()
    a = (table.p - 30) / 10
    b = (table.q - 50) / 20
    terms = np.column_stack([a**0, a, b, a * b, a**2, b**2])
    predicted = terms @ np.linalg.lstsq(terms, table.u)[0]
    extra = {
        "order": rng.permutation(13) + 1,
        "coded": a,
        "product": a * b,
        "square": a**2,
        "quotient": table.p / table.q,
        "kind": [1] * 4 + [-1] * 4 + [0] * 5,
        "predicted": predicted,
        "residual": table.u - predicted,
        "decibels": 20 * np.log10(table.u),
    }
    table = table.assign(**{f"k{'bcdfghjlm'[at]}k": np.round(values, 3) for at, values in enumerate(extra.values())})
    result = init(table.iloc[rng.permutation(13), rng.permutation(table.shape[1])])
    assert (having(result, "factor"), having(result, "response")) == ({"p", "q"}, {"u"})


def test_scores_and_outcomes_in_numbers_are_responses(init):
    table = composite()
    result = init(table.assign(v=(table.u > 19).astype(int), w=(table.u / 2).round() - 6)[list("vwpqu")])
    assert (having(result, "factor"), having(result, "response")) == ({"p", "q"}, {"u", "v", "w"})


def test_a_generated_factor_stays_and_a_contrast_goes(init):
    table = cube()
    assert having(init(table.assign(D=table.A * table.B * table.C)), "factor") == set("ABCD")
    assert having(init(table.assign(AB=table.A * table.B)), "factor") == set("ABC")


@pytest.mark.parametrize("headers", [["产率1", "产率2", "产率3"], ["I", "II", "III"], ["uno", "dos", "tres"]])
def test_assays_side_by_side_are_one_response(init, headers):
    table = composite()
    rng = np.random.default_rng(1)
    table = table.assign(**{header: (table.u + rng.normal(0, 0.2, 13)).round(2) for header in headers}).drop(
        columns="u"
    )
    summarized = table.assign(v=table[headers].mean(axis=1).round(2), w=table[headers].std(axis=1).round(2))
    for each in (table, summarized):
        assert [response.column for response in init(each).config.responses.values()] == [tuple(headers)]


def test_a_total_of_unlike_parts_is_a_response(init):
    table = composite().assign(v=np.random.default_rng(0).uniform(1, 5, 13).round(2))
    assert having(init(table.assign(w=(table.u + table.v).round(2))), "response") == set("uvw")


def test_a_measured_input_is_a_covariate(init):
    table = composite()
    table.insert(2, "Initial moisture (%)", np.random.default_rng(3).normal(9, 1, 13).round(2))
    assert init(table).config.factors["initial_moisture"].role == "covariate"


def test_names_from_other_scripts_find_their_columns(init):
    table = composite().set_axis(["Concentração (%)", "温度/℃", "ผลผลิต (%)"], axis=1)
    config = init(table).config
    assert [*config.factors, *config.responses] == ["concentracao", "温度", "ผลผลิต"]
    np.testing.assert_array_equal(read_study(config).frame().iloc[:, :3], table)


def test_it_names_the_design_and_its_coded_levels(init):
    result = init(cube())
    assert "full factorial design (2 × 2 × 2)" in result.notes[0]
    assert "coded-levels" in [finding.code for finding in result.findings]


def test_cells_and_a_table_of_levels(init):
    result = init(TABLES / "levels-below.xlsx")
    assert {guess.reason for guess in result.guesses if guess.role == "factor"} == {"has a table of levels"}
    config = init(TABLES / "clean.csv", cells="A1:D18").config
    assert (config.dataset.cells, list(config.responses)) == ("A1:D18", ["hesperidin"])


@pytest.mark.parametrize(
    ("columns", "command"),
    [
        ({"Tiempo": [0, 5, 10, 20, 40, 80], "q": [0, 1.2, 2.1, 3.0, 3.5, 3.6]}, "kinetics"),
        ({"c": [0, 10, 20, 40, 80], "a": [0.01, 0.12, 0.2, 0.43, 0.81]}, "calibrate"),
        ({"s": ["oil", "water"] * 3, "q": [1.1, 2.3, 1.2, 2.2, 1.0, 2.5]}, "single-factor"),
    ],
)
def test_a_table_that_is_no_study_is_pointed_to_its_command(init, columns, command):
    assert any(f"extractml {command} " in note for note in init(pd.DataFrame(columns)).notes)


@pytest.mark.parametrize("lost", [0, 4, 8])
def test_a_saturated_array_that_lost_a_run_keeps_every_factor(init, lost):
    table = pd.DataFrame([(a, b, (a + b) % 3, (a + 2 * b) % 3) for a, b in product(range(3), repeat=2)])
    table = (10 + 5 * table).set_axis(list("pqvw"), axis=1).assign(u=np.random.default_rng(0).normal(20, 2, 9).round(2))
    assert having(init(table.drop(index=lost)), "factor") == set("pqvw")


def test_a_lost_axial_run_or_a_misprint_drops_no_factor(init):
    table = pd.read_csv(FILES / "day-column.csv").drop(columns="Day").set_axis(list("pqvu"), axis=1)
    table.loc[14, "p"] = 600
    assert having(init(table[list("upqv")]), "factor") == set("pqv")
    assert having(init(composite().drop(index=4)), "factor") == set("pq")
