"""Confirmation runs are never lost, doubled, or given to another study. All data here are simulated."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import extractml
from extractml.storage.results import confirmations
from extractml.storage.run import Run
from tests.helpers import face_centred, fitted, noise, said

TABLE = face_centred([60.1, 70.3, 66.2, 80.4, 72.5, 81.6, 74.7, 79.8, 84.9, 85.2, 83.3])
TRIPLICATE = [84.1, 85.4, 86.7]


def check(values=TRIPLICATE, name="check.csv", a=0.5, b=0.25):
    pd.DataFrame({"a": a, "b": b, "y": values}).to_csv(name, index=False)
    return name


def kept(config, **options):
    return [measured.y[:, 0].tolist() for _, measured in confirmations(fitted(config, **options))]


@pytest.fixture
def confirmed(study):
    config = study(TABLE)
    extractml.confirm(config, check(), jobs=1)
    return config


def with_typo(table):
    table = table.astype(float)
    table.loc[2, "y"] = 62.6
    table.loc[4, "a"] = -0.9
    return table


CHANGES = {
    "config renamed": lambda study: study(TABLE, "other"),
    "columns renamed": lambda study: study(TABLE.set_axis(["time", "heat", "tpc"], axis=1), responses=["tpc"]),
    "names swapped": lambda study: study(TABLE.set_axis(["b", "a", "y"], axis=1)),
    "typos mended": lambda study: study(with_typo(TABLE)),
    "rows sorted and cut": lambda study: study(TABLE.sort_values("y")[1:]),
    "rows added": lambda study: study(pd.concat([TABLE, face_centred(70 + noise(11)), face_centred(noise(11))])),
    "all at once": lambda study: study(with_typo(TABLE).set_axis(list("uvw"), axis=1), "other", responses=["w"]),
}


@pytest.mark.parametrize("change", CHANGES)
def test_they_follow_the_study_into_a_run_that_can_be_handed_on(confirmed, study, change, tmp_path):
    run = fitted(CHANGES[change](study))
    handed = shutil.copytree(run.path, tmp_path / "colleague" / "run")
    ((name, measured),) = confirmations(Run.open(handed))
    assert (name, measured.y[:, 0].tolist(), measured.x[0].tolist()) == ("check.csv", TRIPLICATE, [0.5, 0.25])
    assert measured.factors == run.dataset.factors


def test_reordered_factors_and_respelt_levels_keep_their_values(study):
    table = pd.DataFrame({"solvent": ["EtOH", "water"] * 4, "t": np.repeat([1, 2, 3, 4], 2), "y": 9 + noise(8)})
    models = {"linear": {"family": "linear"}}
    factors = {"solvent": {"type": "categorical"}, "t": {}}
    extractml.confirm(study(table, factors=factors, models=models), table[:1].assign(t=2.5, y=7.0), jobs=1)
    changed = study(table.replace("EtOH", "ethanol")[::-1], factors=dict(reversed(factors.items())), models=models)
    ((_, measured),) = confirmations(fitted(changed))
    assert measured.frame().iloc[0, :3].tolist() == [2.5, "ethanol", 7.0]


@pytest.mark.parametrize("y", [TABLE["y"] + noise(11), [0] * 8 + [1.5, 2.5, 3.5]], ids=["similar", "mostly zeros"])
def test_another_study_with_the_same_design_does_not_get_them(study, y):
    first = TABLE if y[0] else face_centred([0] * 8 + [4.5, 5.5, 6.5])
    extractml.confirm(study(first), check(), jobs=1)
    run = fitted(study(face_centred(y), "other"))
    assert not confirmations(run) and not run.notices and not (run.path / "confirmations").exists()


@pytest.mark.parametrize(
    ("table", "reason"),
    [(TABLE.assign(y=TABLE["y"] * 100), "most results"), (TABLE.assign(a=TABLE["a"] * 60 + 90), "factor a")],
)
def test_a_set_that_must_go_says_why_until_it_is_confirmed_again(confirmed, study, cli, table, reason):
    done = cli("fit", study(table), "--jobs", 1)
    assert "check.csv" in done.err and reason in done.err and kept(confirmed) == []
    again = extractml.confirm(confirmed, check([8410, 8540], a=table["a"].mean()))
    assert not said(again, "confirmation-left-out") and kept(confirmed) == [[8410, 8540]]


@pytest.mark.parametrize(
    ("values", "a"), [([84.1, 84.5, 86.7], 0.5), (TRIPLICATE, 0.6), ([*TRIPLICATE, 85], 0.5), ([841, 854, 867], 0.5)]
)
def test_a_mended_file_replaces_its_earlier_version_after_a_move(tmp_path, study, monkeypatch, values, a):
    study(TABLE)
    (tmp_path / "first").mkdir()
    for name in ("study.csv", "study.yaml"):
        shutil.move(name, "first")
    monkeypatch.chdir("first")
    extractml.confirm("study.yaml", check(), jobs=1)
    monkeypatch.chdir(shutil.copytree(tmp_path / "first", tmp_path / "moved"))
    assert "85.4" in said(extractml.confirm("study.yaml", check(values, a=a)), "confirmation-replaced")
    assert kept("study.yaml") == [values]


def test_a_lone_value_that_is_replaced_is_named_and_can_be_had_back(study, cli):
    config = study(TABLE)
    extractml.confirm(config, check([84.1]), jobs=1)
    assert "(84.1)" in cli("confirm", config, check([86.7])).err
    assert kept(config) == [[86.7]]
    replaced = extractml.confirmations(config).details["Replaced versions"]
    assert replaced[["a", "b", "y"]].to_numpy().tolist() == [[0.5, 0.25, 84.1]]
    extractml.confirm(config, check([84.1, 86.7]))
    assert kept(config) == [[84.1, 86.7]]


def test_a_file_that_is_used_again_and_the_sheets_of_a_workbook_are_all_kept(confirmed):
    assert "85.4" in said(extractml.confirm(confirmed, check([83.0, 85.4, 87.0])), "confirmation-kept")
    with pd.ExcelWriter("book.xlsx") as book:
        for sheet, y in (("May", [80, 81, 82]), ("June", [80, 81, 83])):
            pd.DataFrame({"a": 0.5, "b": 0.25, "y": y}).to_excel(book, sheet_name=sheet, index=False)
    for sheet in ("May", "June", "May"):
        extractml.confirm(confirmed, "book.xlsx", sheet=sheet)
    names = ["check.csv", "check.csv, set 2", "book.xlsx, May", "book.xlsx, June"]
    assert extractml.confirmations(confirmed).table["name"].tolist() == names


def test_the_same_rows_count_once(confirmed):
    for table in ("check.csv", check(name="copy.csv"), pd.read_csv("check.csv"), check(TRIPLICATE[:2], "part.csv")):
        extractml.confirm(confirmed, table)
    assert kept(confirmed) == [TRIPLICATE]


@pytest.mark.parametrize(("added", "left"), [(TRIPLICATE, []), ([84.1], [[85.4, 86.7]]), ([85.41], [])])
def test_rows_that_have_joined_the_table_no_longer_count(confirmed, study, added, left):
    config = study(pd.concat([TABLE, pd.DataFrame({"a": 0.5, "b": 0.25, "y": added})]))
    assert said(fitted(config), "confirmation-joined") and kept(config) == left


def test_a_new_run_that_repeats_an_old_value_by_chance_counts(study):
    extractml.confirm(study(TABLE), check([84.9, 86.0], a=0, b=0), jobs=1)
    assert kept(study(with_typo(TABLE))) == [[84.9, 86.0]]


def test_they_outlive_a_damaged_run_and_the_folders_that_may_be_deleted(confirmed):
    (fitted(confirmed).path / "run.json").write_text("{")
    assert said(fitted(confirmed), "damaged-run")
    for folder in Path("runs").glob(".*"):
        shutil.rmtree(folder)
    assert kept(confirmed) == [TRIPLICATE]


def test_a_damaged_set_is_mended_from_another_run_or_else_named(confirmed):
    other = fitted(confirmed, seed=1)
    (path,) = (fitted(confirmed).path / "confirmations").iterdir()
    path.write_text("[")
    assert kept(confirmed) == [TRIPLICATE] and json.loads(path.read_bytes())
    shutil.rmtree(other.path)
    path.write_text("[")
    assert path.name in said(extractml.confirmations(confirmed), "damaged-confirmation")


def test_a_removed_set_stays_removed_in_every_run_until_it_is_confirmed_again(confirmed, study, tmp_path):
    first = fitted(confirmed)
    extractml.confirm(confirmed, check([84.1, 84.5, 86.7]))
    other = study(with_typo(TABLE), "other")
    with pytest.raises(extractml.InputError, match=r"Did you mean 'check\.csv'"):
        extractml.confirmations(other, "check", jobs=1)
    assert extractml.confirmations(other, extractml.confirmations(other).table["id"][0]).table.empty
    assert not confirmations(Run.open(shutil.copytree(first.path, tmp_path / "colleague" / "run")))
    extractml.confirm(confirmed, check())
    assert kept(other) == [TRIPLICATE]


@pytest.mark.parametrize("folder", ["old-0123456789ab", ".damaged-old-0123456789ab-abcdef"])
def test_those_of_format_1_reach_a_new_fit(root, study, tmp_path, folder):
    old = Run.open(shutil.copytree(root / "tests" / "runs" / "format-1", tmp_path / "runs" / folder))
    factors = {"solvent": {"type": "categorical"}, "temperature_c": {}, "time_min": {}}
    config = study(old.table("data").iloc[:, :4], factors=factors, responses=["tpc"])
    fitted(config)
    shutil.rmtree(old.path)
    assert kept(config) == [[11.27, 12.33, 13.77, 14.73, 20.05]]


def test_another_unit_is_refused_and_nothing_is_kept(study):
    config = study(TABLE)
    TABLE.rename(columns={"y": "y (mg/g)"}).to_csv("study.csv", index=False)
    with pytest.raises(extractml.InputError, match="mg/100 g"):
        extractml.confirm(config, pd.DataFrame({"a": [0.5], "b": [0.25], "y (mg/100 g)": [8540]}), jobs=1)
    assert kept(config) == []


def test_a_mean_of_three_is_judged_as_its_three_runs_are(study):
    config = study(TABLE)
    runs = extractml.confirm(config, check(), jobs=1).table
    mean = extractml.confirm(config, check(["85.4 ± 1.3"], "mean.csv"), n=3).table
    pd.testing.assert_frame_equal(mean, runs)
    assert extractml.confirmations(config).table["runs"].tolist() == [3, 3]
    with pytest.raises(extractml.InputError, match="whole number"):
        extractml.confirm(config, "mean.csv", n=0)


def test_the_detectable_miss_is_noticed_four_times_in_five(study):
    result = extractml.confirm(study(TABLE, models={"mean": {"family": "mean"}}), check(), jobs=1)
    row = result.table.iloc[0]
    df = 9  # the design's distinct settings, at most
    errors = stats.t(df, scale=(row["high"] - row["predicted"]) / stats.t.ppf(0.975, df))
    assert errors.cdf(row["low"] - (row["predicted"] - row["detectable_miss"])) == pytest.approx(0.8, abs=0.01)
    assert "would detect a miss of" in " ".join(result.notes)
