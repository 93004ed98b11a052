"""A run from anyone gives an answer or a message, and touches only its own folder."""

import hashlib
import io
import json
import os
import random
import shutil

import pandas as pd
import pytest

import extractml
from extractml.storage.checkpoints import Checkpoints
from extractml.storage.folder import DamagedRun
from extractml.storage.records import from_json
from extractml.storage.run import Run
from tests.helpers import FAMILIES, fitted, said

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 10))  # for each kind of file
NEW = pd.DataFrame({"a": [3.5, 3.5], "y": [5.5, 5.7]})
ODD_VALUES = [None, True, -1, 0, 3, 10**9, 10**30, 0.5, 1e308, "", "x", "../x", [], [[]], {}, {"number": "nan"}]
ODD_CELLS = ["", "x", "-1", "0.5", "1e308", "inf", "999999999"]


@pytest.fixture
def run(root, tmp_path):
    return shutil.copytree(root / "tests" / "runs" / "format-1", tmp_path / "runs" / "theirs")


def forge(run, name, content):
    """Writes a file of the run, and mends its checksum."""
    (run / name).write_bytes(content.encode())
    if name != "run.json":
        manifest = json.loads((run / "run.json").read_bytes())
        if name in manifest["files"]:
            manifest["files"][name] = hashlib.sha256(content.encode()).hexdigest()
        (run / "run.json").write_text(json.dumps(manifest))


def link(path, target):
    try:
        path.symlink_to(target, target.is_dir())
    except (OSError, NotImplementedError):
        pytest.skip("this account cannot make links")
    if not path.is_symlink():
        pytest.skip("this system cannot make links")


def places(value):
    """Every container and key in some JSON, but only the first items of a long list."""
    keys = list(value) if isinstance(value, dict) else range(min(len(value), 3))
    for key in keys:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def harm_json(text, rng):
    value = json.loads(text)
    container, key = rng.choice(list(places(value)))
    item = container[key]
    action = rng.random()
    if action < 0.2:
        del container[key]
    elif isinstance(item, dict) and "shape" in item:  # still an array, but of another shape
        item["array"] = item["array"][: rng.randrange(4)]
        item["shape"] = [len(item["array"]), *[1] * rng.randrange(2)]
    else:
        container[key] = rng.choice(ODD_VALUES)
    return json.dumps(value), f"{key}: {str(item)[:30]}"


def harm_table(text, rng):
    table = pd.read_csv(io.StringIO(text), dtype=str, keep_default_na=False)
    column = rng.choice(list(table))
    action = rng.choice(["column lost", "rows lost", "rows doubled", "cell", "cells"])
    if action == "column lost":
        table = table.drop(columns=column)
    elif action == "rows lost":
        table = table[: rng.randrange(len(table))]
    elif action == "rows doubled":
        table = pd.concat([table, table])
    elif action == "cell":
        table.loc[rng.randrange(len(table)), column] = rng.choice(ODD_CELLS)
    else:
        table[column] = rng.choice(ODD_CELLS)
    return table.to_csv(index=False), f"{action}, {column}"


@pytest.fixture(scope="module")
def small_run(tmp_path_factory):
    """A confirmed run with one factor, on which every command is quick."""
    table = pd.DataFrame({"a": [1, 2, 3, 3, 4, 5, 6], "y": [2.1, 4.2, 5.4, 5.1, 5.8, 5.0, 3.2]})
    models = {family: FAMILIES[family] for family in ("rsm", "lssvm", "ann", "gp")}
    study = extractml.Study({"factors": ["a"], "responses": ["y"], "models": models}, table)
    run = fitted(study, runs_dir=tmp_path_factory.mktemp("runs"))
    extractml.confirm(run, NEW)
    forge(
        run.path, "findings.json", json.dumps([{"code": "overfits", "message": "m", "response": "y", "model": "rsm"}])
    )
    return run.path


def use(folder, name):
    """Puts a run through the commands, and says whether any refused it. A harmed model is the one that is used."""
    label = "rsm"
    if name.startswith("models/"):
        label = name.split("-")[-1].removesuffix(".json")
    try:
        run = Run.open(folder)
    except extractml.InputError:
        return True
    calls = [
        lambda: extractml.compare(run).shown,
        lambda: extractml.anova(run).shown,
        lambda: extractml.predict(run, NEW, label, jobs=1).table,
        lambda: extractml.confirm(run, NEW, label, jobs=1),
        lambda: extractml.optimize(run, label, jobs=1).shown,
    ]
    if name.startswith("confirmations/"):
        return bool(extractml.confirmations(run).findings)
    for call in calls:
        try:
            call()
        except extractml.InputError:
            return True
    return False


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "pattern", ["run.json", "dataset.json", "models/*", "findings.json", "confirmations/*", "*.csv"]
)
def test_any_damage_gives_a_message_or_an_answer(small_run, tmp_path, pattern):
    rng = random.Random(pattern)
    names = sorted(path.relative_to(small_run).as_posix() for path in small_run.glob(pattern))
    crashes = []
    for number in range(ROUNDS):
        copy = shutil.copytree(small_run, tmp_path / str(number) / "run")
        name = rng.choice(names)
        harm = harm_table if name.endswith(".csv") else harm_json
        content, what = harm((copy / name).read_text(encoding="utf-8-sig"), rng)
        forge(copy, name, content)
        try:
            use(copy, name)
        except Exception as error:
            crashes.append(f"{name}, {what}: {error!r:.150}")
    assert not crashes, "\n".join(crashes)


@pytest.mark.parametrize(
    "change",
    [{"files": []}, {"models": None}, {"rows": "9"}, {"created": 5}, {"models": {"tpc": {"gp": "../../other.json"}}}],
)
def test_a_bad_manifest_is_named_and_the_other_runs_go_on(run, study, pomelo, change):
    forge(run, "run.json", json.dumps(json.loads((run / "run.json").read_bytes()) | change))
    good = fitted(study(pomelo, "theirs"))
    listed = extractml.runs()
    assert listed.table["run"].tolist() == [str(good.path)] and "theirs: this run" in said(listed, "damaged-run")


def test_a_record_of_an_unknown_class_is_named_and_fit_replaces_it(study, pomelo):
    run = fitted(study(pomelo))
    forge(run.path, "models/1-y.1-rsm.json", json.dumps({"class": "fractions.Fraction", "fields": {}}))
    assert "unknown class" in said(extractml.runs(), "damaged-run")
    assert said(fitted("study.yaml"), "damaged-run") and not extractml.runs().findings


@pytest.mark.parametrize("name", ["../outside.txt", "models/../../outside.txt", "..\\outside.txt", "C:outside.txt"])
def test_a_name_cannot_lead_outside(run, name):
    (run.parent / "outside.txt").write_bytes(b"")
    manifest = json.loads((run / "run.json").read_bytes())
    manifest["files"][name] = hashlib.sha256().hexdigest()
    forge(run, "run.json", json.dumps(manifest))
    with pytest.raises(DamagedRun, match="not the name of a file within it"):
        Run.open(run)


@pytest.mark.parametrize("name", ["run.json", "dataset.json", "models", "confirmations", "optimize", "explain"])
def test_a_link_cannot_lead_outside(run, tmp_path, name):
    outside = tmp_path / "outside"
    if (run / name).exists():
        shutil.move(run / name, outside)
    else:
        outside.mkdir()
    link(run / name, outside)
    with pytest.raises(DamagedRun, match=f"{name} is a link"):
        extractml.optimize(run, "rsm")


def test_the_tables_path_is_not_followed(run):
    config = (run / "config.yaml").read_text(encoding="utf-8")
    written = next(line for line in config.splitlines() if "path:" in line)
    forge(run, "config.yaml", config.replace(written, "  path: ~no-such-user/table.csv"))
    assert len(extractml.compare(run, overrides=["responses.tpc.goal=minimize"]).table) == 8


def test_checkpoints_are_checked_and_stay_in_their_folder(tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    link(tmp_path / ".unfinished-key", outside)
    checkpoints = Checkpoints.open(tmp_path, "key")
    (checkpoints.folder / "0.json").write_text("[1]")
    assert checkpoints.load() == {} and not any(outside.iterdir())


@pytest.mark.parametrize(
    "text",
    [
        '{"array": ["a"], "dtype": "U500000000", "shape": [1]}',
        '{"array": [], "dtype": "float64", "shape": [1000000000000, 0]}',
        "[" * 100_000,
        '"\\ud800"',
    ],
    ids=["wide", "long", "deep", "half a character"],
)
def test_a_small_file_cannot_ask_for_much(text):
    with pytest.raises(ValueError, match=r"malformed|recursion|escape"):
        from_json(text)
