"""Runs that earlier versions stored must open whole. Those in tests/runs/ are of simulated data; never remake them."""

import shutil

import pandas as pd

import extractml
from extractml.storage.results import confirmations
from extractml.storage.run import Run

FORMAT_1_FAMILIES = {"mean", "linear", "stepwise", "rsm", "lssvm", "svr", "ann", "gp"}


def test_a_run_of_format_1_opens_and_predicts_the_same(root, tmp_path):
    run = Run.open(shutil.copytree(root / "tests" / "runs" / "format-1", tmp_path / "old"))
    then = pd.read_csv(root / "tests" / "runs" / "format-1-predictions.csv")
    assert run.manifest["format"] == 1
    assert {spec.family for spec in run.config.models.values()} == FORMAT_1_FAMILIES
    now = extractml.predict(run, then.iloc[:: len(FORMAT_1_FAMILIES), :4], "all").table.reset_index(drop=True)
    pd.testing.assert_frame_equal(now, then, rtol=1e-9)
    assert len(extractml.compare(run).table) == len(FORMAT_1_FAMILIES) and len(confirmations(run)) == 1
    assert "New measurements" in extractml.report(run, output=tmp_path, jobs=1).paths[0].read_text(encoding="utf-8")
