import numpy as np
import pandas as pd
import pytest
import yaml

import extractml
from extractml.config.loading import load_config
from extractml.fitting.study import Study

FACTORS = {
    "temperature": {"low": 50, "high": 70, "unit": "°C"},
    "time": {"low": 20, "high": 40, "unit": "min", "step": 1},
    "ethanol": {"low": 40, "high": 70, "column": "EtOH (%)"},
}


def test_the_order_is_random_but_repeatable(cli, write):
    config = write(FACTORS, type="box-behnken")
    first, again, other = (cli("design", config, "--seed", seed) for seed in (1, 1, 2))
    assert first.out == again.out != other.out
    assert list(first.table) == ["run", "temperature", "time", "EtOH (%)", "y"]
    assert sorted(first.table.iloc[:, 1:4].to_numpy().tolist()) == sorted(other.table.iloc[:, 1:4].to_numpy().tolist())
    assert "temperature [°C]: 50 (-1), 60 (0), 70 (+1)" in first.err
    assert "lack of fit 3, pure error 4" in first.err


def test_an_impossible_axial_run_is_refused(cli, write):
    config = write(
        FACTORS | {"time": {"low": 10, "high": 50, "unit": "min", "limits": [0, 600]}}, type="central-composite"
    )
    refused = cli("design", config)
    assert refused.status == 2
    assert all(part in refused.err for part in ("-3.64 min", "inscribed", "face-centred"))
    assert cli("design", config, "--set", "design.alpha=inscribed").table.time.min() == 10


def test_a_sheet_is_not_overwritten_unasked(cli, write, tmp_path):
    config = write(FACTORS, type="box-behnken")
    (tmp_path / "runs.csv").write_text("a week of work")
    assert cli("design", config, "-o", "runs.csv").status == 2
    assert (tmp_path / "runs.csv").read_text() == "a week of work"
    assert cli("design", config, "-o", "runs.csv", "--force").status == 0
    assert len(pd.read_csv("runs.csv")) == 17


def test_weak_plans_are_pointed_out(plan):
    def codes(**spec):
        return [finding.code for finding in plan(3, **spec).findings]

    assert codes(type="box-behnken") == []
    assert codes(type="box-behnken", centre_points=1) == ["lack-of-fit-not-testable"]
    assert "aliased-terms" in codes(type="box-behnken", centre_points=0)


def test_a_blocked_design_is_fitted_in_its_blocks_without_being_told(write):
    config = write(FACTORS, ["tpc"], {"path": "runs.csv"}, type="central-composite", blocks=2)
    assert load_config(config).dataset.block == "block" and "block" in extractml.design(config).table


@pytest.mark.parametrize("sheet", ["runs.csv", "runs.xlsx"])
def test_from_a_design_through_simulated_assays_to_the_known_optimum(cli, write, sheet):
    assays = ["tpc 1", "tpc 2", "tpc 3"]
    config = write(
        FACTORS, {"tpc": {"column": assays}}, {"path": sheet, "block": "day"}, type="central-composite", blocks=2
    )
    assert cli("design", config, "-o", sheet).status == 0
    runs = pd.read_csv(sheet) if sheet.endswith("csv") else pd.read_excel(sheet, engine="calamine")
    assert runs[assays].isna().all(axis=None)
    away = (runs[["temperature", "time", "EtOH (%)"]].to_numpy() - [64, 27, 58]) / [10, 10, 15]
    truth = 30 - away**2 @ [3, 2, 4] + away[:, 0] * away[:, 1] + 2 * (runs.day.to_numpy() - 1.5)
    runs[assays] = truth[:, None] + np.random.default_rng(0).normal(0, 0.2, (len(runs), 3))
    (runs.to_csv if sheet.endswith("csv") else runs.to_excel)(sheet, index=False)
    best = cli("optimize", config, "--set", "models={rsm: {family: rsm}}", "--jobs", 1).table.iloc[0]
    assert [best.temperature, best.time, best.ethanol] == pytest.approx([64, 27, 58], abs=0.5)
    assert best.tpc_predicted == pytest.approx(30, abs=0.2)


def test_a_study_in_memory_is_augmented_like_its_files(write, tmp_path):
    table = pd.DataFrame({"a": [-1, 1, -1, 1, 0], "b": [-1, -1, 1, 1, 0], "y": [3.0, 4.5, 5.1, 7.2, 6.0]})
    table.to_csv(tmp_path / "runs.csv", index=False)
    path = write(2, dataset="runs.csv", type="d-optimal", augment=True, runs=4)
    keys = yaml.safe_load(path.read_text(encoding="utf-8"))
    del keys["dataset"]
    sheet = extractml.design(Study(keys, table), seed=3).table
    assert sheet["run"].tolist() == [6, 7, 8, 9]
    pd.testing.assert_frame_equal(sheet, extractml.design(path, seed=3).table)


def test_a_refused_design_names_its_key(plan):
    with pytest.raises(extractml.InputError, match=r"plan\.yaml: design\.runs: ") as refusal:
        plan(4, type="plackett-burman", runs=13)
    assert refusal.value.key == "design.runs"
