"""Every figure of R's lm, car and rsm in tests/reference/, which credits them."""

import json

import pandas as pd
import pytest

import extractml
from tests.helpers import fitted


@pytest.fixture(params=["pomelo-peel", "ethanol-phenolics", "blocked-ccd", "categorical"])
def case(request, root, study):
    answers = json.loads((root / "tests" / "reference" / f"{request.param}.json").read_text())
    folder = root / "data" if (root / "data" / answers["data"]).exists() else root / "tests" / "reference"
    factors = {name: {} for name in answers["low"]}  # the coding has to be inferred
    factors |= {answers["categorical"]: {"type": "categorical"}} if answers["categorical"] else {}
    config = study(
        pd.read_csv(folder / answers["data"]),
        factors=factors,
        responses=[answers["response"]],
        dataset={"block": answers["block"] or None},
        validation={"scheme": "none"},
    )
    run = fitted(config)
    return answers, run, lambda name: run.rows_of(name, answers["response"], "rsm")


def close(value):
    return pytest.approx(value, rel=1e-6, abs=1e-12, nan_ok=True)


def test_anova_and_statistics(case):
    answers, _, table = case
    anova = table("anova").set_index("source")
    assert set(anova.index) == {row["source"] for row in answers["anova"]}
    for row in answers["anova"]:
        wanted = {key: float("nan") if row[key] is None else row[key] for key in ("ss", "df", "f", "p")}
        assert anova.loc[row["source"], list(wanted)].to_dict() == close(wanted)
    assert table("statistics").loc[0, list(answers["statistics"])].to_dict() == close(answers["statistics"])
    assert table("metrics")["r2"][0] == close(answers["statistics"]["r2"])
    summary = table("fit_summary").set_index("order")
    for row in answers["sequential"]:
        assert summary.loc[row["order"], ["ss", "p"]].tolist() == close([row["ss"], row["p"]])


def test_coding_and_diagnostics(case):
    answers, _, table = case
    for end in ("low", "high"):
        assert table("coding").set_index("factor")[end].to_dict() == close(answers[end])
    for name, values in answers["diagnostics"].items():
        assert table("diagnostics")[name].tolist() == close(values)
    assert table("statistics")["box_cox_lambda"][0] == pytest.approx(answers["box_cox_lambda"], abs=0.01)


def test_coefficients_shape_and_prediction(case):
    answers, run, table = case
    coefficients = table("coefficients").set_index("term")
    if answers["categorical"]:
        assert coefficients.filter(regex=r"^solvent\[", axis=0)["coded"].sum() == pytest.approx(0, abs=1e-9)
        return
    for column in ("coded", "se", "actual"):
        assert coefficients[column].to_dict() == close(answers[column])
    assert table("stationary_point").set_index("factor")["actual"].to_dict() == close(answers["stationary_point"])
    assert table("eigenvalues").groupby("axis")["eigenvalue"].first().tolist() == close(answers["eigenvalues"])
    if prediction := answers.get("prediction"):
        row = extractml.predict(run, pd.DataFrame([prediction["at"]])).table.iloc[0]
        ends = ("predicted", "low", "high")
        columns = [f"{answers['response']}_{column}" for column in ("predicted", "textbook_low", "textbook_high")]
        assert row[columns].tolist() == close([prediction[end] for end in ends])
