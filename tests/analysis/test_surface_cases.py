"""Awkward surfaces, and what a statistician would say about them."""

import json

import numpy as np
import pandas as pd
import pytest

import extractml
from tests.helpers import box_behnken, central_composite, face_centred, fitted, noise, said

CURVED = [60, 70, 66, 80, 72, 81, 74, 79, 84, 84.1, 83.9]


def anova(run):
    return run.table("anova").set_index("source")


def test_negative_predicted_r2_is_not_clipped(study):
    run = fitted(study(face_centred([12, 14, 11, 18, 9, 13, 15, 12, 14, 13, 15])))
    assert run.table("statistics").loc[0, ["r2", "predicted_r2"]].tolist() == pytest.approx([0.7240, -1.1537], abs=1e-4)
    assert "worse than the mean" in said(run, "negative-predicted-r2")
    assert set(json.loads((run.path / "findings.json").read_bytes())[0]) == {"code", "response", "model", "message"}


def test_lack_of_fit_shows_both_sds(study):
    run = fitted(study(face_centred(CURVED)))
    assert run.table("statistics")["r2"][0] == pytest.approx(0.9908, abs=1e-4)
    assert anova(run).loc["lack of fit", "f"] == pytest.approx(200, abs=0.5)
    assert all(text in said(run, "lack-of-fit") for text in ("1.10", "0.100", "separate extractions"))


def test_identical_replicates_leave_lack_of_fit_untestable(study):
    run = fitted(study(face_centred([*CURVED[:8], 84.1, 84.1, 84.1])))
    assert "identical" in said(run, "lack-of-fit-not-testable") and not said(run, "lack-of-fit")
    assert anova(run).loc["lack of fit", ["f", "p"]].isna().all()
    assert "inf" not in (run.path / "anova.csv").read_text()


@pytest.mark.parametrize(("a", "b"), [(60, 30), (1e5, 0.03)])
def test_units_change_nothing_and_the_printed_equation_predicts(study, a, b):
    table = face_centred(CURVED).eval(f"a = {a} + 10 * a\nb = {b} + {b / 3} * b")
    run = fitted(study(table))
    assert anova(run).loc["a", "ss"] == pytest.approx(181.5)
    equation = run.table("equations")["equation"][1].partition(" = ")[2].replace("^", "**")
    assert table.eval(equation).tolist() == pytest.approx(run.table("diagnostics")["predicted"], rel=1e-6)


def test_a_single_centre_run_has_leverage_one(study):
    run = fitted(study(box_behnken(centres=1).assign(y=noise(13))))
    assert "row 13" in said(run, "leverage-one")
    assert run.table("statistics").loc[0, ["press", "predicted_r2"]].isna().all()


def test_an_aliased_model_fails_alone(study, cli):
    table = box_behnken().assign(y=noise(15))
    run = fitted(study(table, models={"cubic": {"family": "rsm", "order": "cubic"}, "rsm": {"family": "rsm"}}))
    assert "a^3 (with a)" in said(run, "aliased-terms") and "a:b:c" in said(run, "aliased-terms")
    assert set(run.table("coefficients")["model"]) == {"rsm"}
    assert extractml.compare(run).table["verdict"].tolist() == ["best", "failed"]
    done = cli("fit", study(table, models={"cubic": {"family": "rsm", "order": "cubic"}}), "--runs-dir", "none")
    assert (done.status, done.out) == (2, "") and "a^3" in done.err
    assert not any(run.path.parent.with_name("none").glob("*"))


@pytest.mark.parametrize(
    ("formula", "kind", "code"),
    [
        ("50 + a + 3 * a**2 - 2 * b**2", "saddle", "saddle"),
        ("50 + 8 * a - a**2 - 2 * b**2", "maximum", "stationary-point-outside"),
        ("50 - (a - b)**2", "ridge", "ridge"),
        ("50 + a**2 + b**2", "minimum", None),
    ],
)
def test_the_shape_is_named(study, formula, kind, code):
    run = fitted(study(face_centred().eval(f"y = {formula}")))
    assert run.table("stationary_point")["kind"][0] == kind
    assert {"saddle", "ridge", "stationary-point-outside"} & {finding.code for finding in run.findings} == {code} - {
        None
    }


def test_the_steepest_path_is_the_best_point_on_each_circle(study):
    formula = "50 + a + 2 * b + a * b - 2 * b**2"
    path = (
        fitted(study(face_centred().eval(f"y = {formula}"))).table("steepest_path").groupby(["direction", "distance"])
    )
    angles = np.linspace(0, 2 * np.pi, 20_000)
    for (direction, distance), step in path:
        circle = pd.DataFrame({"a": distance * np.cos(angles), "b": distance * np.sin(angles)}).eval(formula)
        assert np.hypot(*step["actual"]) == pytest.approx(distance, abs=1e-6)
        assert step["predicted"].iloc[0] == pytest.approx(
            circle.max() if direction == "ascent" else circle.min(), abs=1e-5
        )


def test_an_outlier_and_a_better_scale_are_pointed_out(study):
    table = central_composite(3, 6).eval("y = 20 + a + b")
    table["y"] += noise(20, 0.05) + 3 * (table.index == 16)
    assert "row 17" in said(fitted(study(table)), "outlier")
    table["y"] = np.exp(table.eval("a + b - c") / 2 + noise(20, 0.02))  # too narrow for an automatic logarithm
    assert "transform: log" in said(fitted(study(table)), "transform-suggested")


@pytest.mark.parametrize(
    ("transform", "forward"),
    [("log", np.log), ("sqrt", np.sqrt), ("inverse", np.reciprocal), (-0.5, lambda y: y**-0.5)],
)
def test_a_transform_is_undone_in_every_table(study, pomelo, transform, forward):
    own = fitted(study(pomelo, responses={"y": {"transform": transform}}))
    by_hand = fitted(study(pomelo.assign(y=forward(pomelo["y"])), file="other"))
    assert anova(own)["ss"].tolist() == pytest.approx(anova(by_hand)["ss"])
    assert forward(own.table("predictions")["predicted"]).tolist() == pytest.approx(
        by_hand.table("predictions")["predicted"]
    )
    ends = [
        extractml.predict(run, pomelo[:1]).table.loc[0, ["y_low", "y_high"]].to_numpy(float) for run in (own, by_hand)
    ]
    assert ends[0][0] < ends[0][1] and sorted(forward(ends[0])) == pytest.approx(ends[1])


def test_a_value_that_a_transform_cannot_take_is_refused(study):
    with pytest.raises(extractml.InputError, match=r"ln\(y\).*rows 2"):
        fitted(study(face_centred([1, 0, *range(1, 10)]), responses={"y": {"transform": "log"}}))


@pytest.mark.parametrize("design", [box_behnken(), central_composite(3), box_behnken(4)], ids=len)
def test_a_mistyped_cell_is_found(study, design):
    table = (2.5 + design).assign(y=noise(len(design)))
    options = {"models": {"mean": {"family": "mean"}}, "validation": {"scheme": "none"}}
    assert not said(fitted(study(table, **options)), "off-design")
    for row in (0, len(table) - 1):
        wrong = table.copy()
        wrong.loc[row, "a"] *= 10
        assert f"Row {row + 1} has a = {wrong['a'][row]:g}" in said(fitted(study(wrong, **options)), "off-design")


def test_run_8_of_the_ethanol_study_is_off_its_design(root, tmp_path):
    run = fitted(
        root / "configs" / "ethanol-phenolics.yaml", runs_dir=tmp_path, overrides=["models={m: {family: mean}}"]
    )
    assert "Row 8 has time_min = 45" in said(run, "off-design") and "has 30" in said(run, "off-design")


def test_the_terminal_shows_every_part(study, pomelo, cli):
    done = cli("anova", study(pomelo), "--format", "table")
    parts = (
        "Coding",
        "Fit summary",
        "lack of fit",
        "0.9766",
        "Box-Cox",
        "Equations",
        "Diagnostics",
        "maximum",
        "ascent",
    )
    assert [part for part in parts if part not in done.out] == []
    assert list(cli("anova", "study.yaml").table) == ["response", "model", "source", "ss", "df", "ms", "f", "p"]
