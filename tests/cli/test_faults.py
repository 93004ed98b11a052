"""Whatever goes wrong, no half-written run passes as finished and no earlier run is harmed."""

import errno
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import extractml
from extractml.storage.records import from_json
from extractml.validation.batches import Batch
from tests.helpers import FAMILIES, fitted, said

SLOW = {"m": {"family": "svr", "tuner": {"method": "ga", "population": 8, "generations": 3}}}
posix = pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")


def start(*arguments, **options):
    command = [sys.executable, "-m", "extractml", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8", **options)


def wait_for(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.02)
    pytest.fail("it never happened")


def tables(path):
    return {
        str(file.relative_to(path)): file.read_bytes() for file in Path(path).rglob("*.*") if file.name != "run.json"
    }


def test_tables_are_the_same_for_any_jobs(study, pomelo, monkeypatch):
    config = study(pomelo, models=FAMILIES)
    monkeypatch.setattr("extractml.workers._SECONDS_WORTH_A_POOL", -1)
    runs = [extractml.fit(config, jobs=jobs, runs_dir=f"on{jobs}").runs[0] for jobs in (1, 2)]
    assert tables(runs[0].path) == tables(runs[1].path)
    assert tables(fitted(config, seed=1).path)["predictions.csv"] != tables(runs[0].path)["predictions.csv"]


@posix
@pytest.mark.parametrize("how", [signal.SIGINT, getattr(signal, "SIGKILL", None)], ids=["ctrl-c", "kill"])
def test_an_interrupted_fit_leaves_no_run_and_no_worker_and_goes_on_later(study, pomelo, tmp_path, monkeypatch, how):
    config = study(pomelo, models=SLOW, validation={"scheme": "kfold", "repeats": 8})
    fit = start("fit", config, "--jobs", 2, start_new_session=True)
    wait_for(lambda: list(tmp_path.glob("runs/.unfinished-*/[0-9]*.json")))
    children = psutil.Process(fit.pid).children(recursive=True)
    (os.killpg if how == signal.SIGINT else os.kill)(fit.pid, how)  # a terminal sends Ctrl-C to the whole group
    out, err = fit.communicate(timeout=60)
    assert children and out == "" and extractml.runs().table.empty
    assert how != signal.SIGINT or (fit.returncode == 1 and "Interrupted" in err and "Traceback" not in err)
    wait_for(lambda: not any(child.is_running() and child.status() != psutil.STATUS_ZOMBIE for child in children))

    kept, calls, call = len(list(tmp_path.glob("runs/.unfinished-*/[0-9]*.json"))), [], Batch.__call__
    monkeypatch.setattr(Batch, "__call__", lambda batch: calls.append(batch.label) or call(batch))
    resumed = fitted(config)
    count = calls.count("m")
    assert tables(resumed.path) == tables(fitted(config, runs_dir="anew").path)
    assert calls.count("m") == 2 * count + kept and list(tmp_path.glob("runs/*")) == [tmp_path / resumed.path]


def test_two_identical_fits_at_once_give_one_run(study, pomelo, tmp_path):
    config = study(pomelo, models=FAMILIES)
    fits = [start("fit", config, "--jobs", 1, "--quiet") for _ in range(2)]
    first, second = (fit.communicate() for fit in fits)
    assert first == second and first[1] == "" and [fit.returncode for fit in fits] == [0, 0]
    assert list(tmp_path.glob("runs/*")) == [tmp_path / first[0].strip()] and len(extractml.runs().table) == 1


@pytest.mark.parametrize(
    ("method", "number", "words"),
    [("write_bytes", errno.ENOSPC, "disk is full"), ("mkdir", errno.EROFS, "folder that you may write to")],
)
def test_a_full_disk_or_a_read_only_folder(study, pomelo, cli, tmp_path, monkeypatch, method, number, words):
    earlier = fitted(study(pomelo))
    before, write = tables(earlier.path), getattr(Path, method)

    def failing(path, *arguments, **options):
        if method == "mkdir" or path.name == "anova.csv":
            raise OSError(number, os.strerror(number))
        return write(path, *arguments, **options)

    monkeypatch.setattr(Path, method, failing)
    done = cli("fit", "study.yaml", "--seed", 1)
    assert (done.status, done.out) == (1, "") and words in done.err and "runs" in done.err
    assert list(tmp_path.glob("runs/[!.]*")) == [tmp_path / earlier.path] and tables(earlier.path) == before
    assert cli("optimize", "study.yaml").status == 0


def test_a_file_that_is_open_in_word_is_left_as_it_is(study, pomelo, cli, tmp_path, monkeypatch):
    fitted(study(pomelo))
    (tmp_path / "table.docx").write_text("earlier")

    def locked(path, target):
        raise PermissionError(errno.EACCES, "Access is denied", str(path))

    monkeypatch.setattr(Path, "replace", locked)
    monkeypatch.setattr("extractml.files._SECONDS_BEFORE_RETRIES", (0, 0))
    done = cli("compare", "study.yaml", "-o", "table.docx", "--force")
    assert done.status == 1 and "table.docx" in done.err and "open in Word" in done.err
    assert [path.read_text() for path in tmp_path.glob("*.docx")] == ["earlier"]


@pytest.mark.parametrize(
    "command",
    [
        ["predict", "study.yaml", "study.csv"],
        ["fit", "study.yaml", "--quiet"],
        ["anova", "study.yaml", "--format", "table"],
    ],
)
def test_a_closed_pipe_gives_no_traceback(study, pomelo, command):
    fitted(study(pomelo))
    process = start(*command)
    process.stdout.close()
    with process.stderr:
        assert (process.stderr.read(), process.wait()) == ("", 1)


@pytest.mark.parametrize("name", ["run.json", "metrics.csv", "models/1-y.1-rsm.json"])
@pytest.mark.parametrize(
    "harm", [Path.unlink, lambda path: path.write_bytes(path.read_bytes()[:-9])], ids=["lost", "cut"]
)
def test_a_damaged_run_is_named_and_made_again_from_its_config(study, pomelo, cli, name, harm):
    run = fitted(study(pomelo))
    before = tables(run.path)
    harm(run.path / name)
    done = cli("predict", run.path, "study.csv")
    assert done.status == 2 and "damaged" in done.err and name in done.err and said(extractml.runs(), "damaged-run")
    assert said(fitted("study.yaml"), "damaged-run") and tables(run.path) == before


def test_a_run_of_a_newer_format_is_refused_and_kept(study, pomelo, cli):
    run = fitted(study(pomelo))
    (run.path / "run.json").write_text(json.dumps({"format": 2}))
    for done in (cli("compare", run.path), cli("fit", "study.yaml")):
        assert done.status == 2 and "newer extractml" in done.err
    assert json.loads((run.path / "run.json").read_text()) == {"format": 2}


@pytest.mark.parametrize("name", ["os.system", "models.families.import_module", "workers.Workers"])
def test_a_stored_model_can_only_build_our_own_records(name):
    with pytest.raises(ValueError, match="unknown class"):
        from_json(json.dumps({"class": name, "fields": {}}))
