"""A value that the other rows rule out neither rings an alarm nor silences one. All data are simulated."""

from pathlib import Path

import pandas as pd

from extractml.validation.verdicts import USELESS
from tests.helpers import box_behnken, fitted, noise, said

MODELS = {"linear": {"family": "linear"}, "gp": {"family": "gp"}}


def doubted(run):
    by_findings = {finding.model for finding in run.findings if finding.code in USELESS}
    comparison = run.table("comparison")
    assert by_findings == set(comparison.loc[comparison["remark"].str.contains("than the mean"), "model"])
    return by_findings


def test_only_the_model_that_a_typo_spoils_is_doubted(study):
    run = fitted(study(pd.read_csv(Path(__file__).with_name("typo-in-response.csv")), models=MODELS))
    assert doubted(run) == {"linear"}
    assert "leave out row 4" in said(run, "not-better-than-mean")


def test_a_typo_in_pure_noise_flatters_no_model(study):
    table = box_behnken().assign(y=20 + noise(15, seed=2))
    table.loc[3, "y"] *= 10
    run = fitted(study(table, models=MODELS))
    assert "row 4" in said(run, "outlier")
    assert doubted(run) == {"linear", "gp"}
