import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from extractml import InputError, init, single_factor

RAW = pd.DataFrame({"ethanol": np.repeat([30, 50, 70], 3), "tpc": [9.1, 10, 10.9, 10.2, 11, 11.8, 11.3, 12, 12.7]})
SUMMARY = (
    RAW.groupby("ethanol")
    .tpc.agg(["mean", "std", "size"])
    .reset_index()
    .set_axis(["ethanol", "tpc", "sd", "n"], axis=1)
)
WIDE = pd.DataFrame(RAW.tpc.to_numpy().reshape(3, 3), index=pd.Index([30, 50, 70], name="ethanol"))
CELLS = [f"{mean:.1f} ± {sd:.1f}a" for mean, sd in zip(SUMMARY.tpc, SUMMARY.sd, strict=True)]
OTHER = pd.DataFrame({"time": np.repeat([10, 20], 3), "tpc": [5.0, 5.2, 5.1, 8.0, 8.3, 8.1]})


def codes(result):
    return [finding.code for finding in result.findings]


@pytest.mark.parametrize("test", ["duncan", "tukey"])
def test_letters_are_rs(cli, root, test):
    expected = json.loads((root / "tests/reference/single-factor.json").read_text())
    table = cli(
        "single-factor",
        root / "tests/reference/single-factor.csv",
        "--factor",
        "ethanol_pct",
        "--response",
        "rutin",
        "--test",
        test,
    ).table
    assert list(table) == ["response", "level", "n", "mean", "sd", "letters", "f", "p"]
    assert dict(zip(table.level.astype(str), table.letters, strict=True)) == expected[test]
    assert (table.f[0], table.p[0]) == pytest.approx((expected["f"], expected["p"]), rel=1e-9)


def test_the_solvent_papers_groups(root):
    paper = pd.read_csv(root / "data/solvent-comparison.csv")
    table = single_factor(root / "data/solvent-comparison.csv", from_lowest=True).table
    found = {name: rows.letters.tolist() for name, rows in table.groupby("response")}
    # The paper joins FRAP's 130.6 ± 18.0 and 177.1 ± 7.4, which are twice Duncan's range of 23.6 apart.
    assert found.pop("frap_mg_te_g") == ["d", "c", "a", "c", "b"]
    assert len(found) == 4
    assert found == {name: paper[f"{name}_letter"].tolist() for name in found}


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (RAW, {}),
        (RAW.sample(frac=1, random_state=0).assign(run=range(9), notes="fine"), {}),
        (RAW.assign(ethanol=[30, None, None, 50, None, None, 70, None, None]), {}),
        (SUMMARY, {}),
        (SUMMARY.rename(columns={"sd": "tpc_sd"}).iloc[:, ::-1], {}),
        (SUMMARY.rename(columns={"tpc": "TPC (mg/g)", "sd": "TPC SD"}).drop(columns="n"), {"n": 3}),
        (SUMMARY.assign(SE=SUMMARY.sd / np.sqrt(3)).drop(columns="sd"), {}),
        (SUMMARY[["ethanol"]].assign(tpc=CELLS), {"n": 3}),
        (WIDE.rename(columns=lambda index: f"Rep {index + 1}").assign(Mean=[10, 11, 12]).reset_index(), {}),
        (WIDE.set_axis(["first", "second", "third"], axis=1).reset_index(), {"side_by_side": True}),
        (
            pd.concat([RAW.assign(tpc=RAW.tpc + shift, flask=range(9)) for shift in (-0.1, 0.1)]),
            {"average_by": "flask"},
        ),
    ],
)
def test_only_the_extremes_differ_in_any_layout(table, options):
    found = single_factor(table, **options).table
    assert found.letters.tolist() == ["b", "ab", "a"]
    np.testing.assert_allclose(found[["n", "mean", "sd"]], [[3, 10, 0.9], [3, 11, 0.8], [3, 12, 0.7]])


@pytest.mark.parametrize(
    ("table", "factors"),
    [
        (pd.concat([RAW, OTHER])[["ethanol", "time", "tpc"]], []),
        (pd.concat([RAW.assign(time=30), OTHER.assign(ethanol=60)]), ["ethanol", "time"]),
        (pd.concat([one.set_axis(["level", "tpc"], axis=1).assign(factor=one.columns[0]) for one in (RAW, OTHER)]), []),
    ],
)
def test_several_trials_in_one_sheet(table, factors):
    found = single_factor(table, factors).table
    assert found.factor.tolist() == ["ethanol"] * 3 + ["time"] * 2
    assert found.letters.tolist() == ["b", "ab", "a", "b", "a"]


def test_crossed_factors_are_split_or_pointed_out():
    table = pd.concat([RAW.assign(organ="leaf"), RAW.assign(organ="peel", tpc=30 - RAW.tpc)])
    found = single_factor(table, by="organ").table
    assert found.groupby("organ").letters.agg(list).to_dict() == {"leaf": ["b", "ab", "a"], "peel": ["a", "ab", "b"]}
    assert "other-settings-vary" in codes(single_factor(table, "ethanol"))
    with pytest.raises(InputError, match="Give `factor=`"):
        single_factor(table)
    with pytest.raises(InputError, match="the others as `by=`"):
        single_factor(table, ["ethanol", "organ"])


def test_a_gap_costs_only_its_own_response():
    result = single_factor(RAW.assign(tfc=RAW.tpc.mask(RAW.index == 0)))
    assert result.table.n.tolist() == [3, 3, 3, 2, 3, 3]
    assert [found.response for found in result.findings if found.code == "missing-values"] == ["tfc, ethanol"]
    assert result.anova.p[1] == pytest.approx(stats.f_oneway([10, 10.9], *WIDE.to_numpy()[1:]).pvalue)


def test_doubtful_letters_are_pointed_out():
    assert codes(single_factor(RAW)) == ["letters-without-anova"]
    assert codes(single_factor(SUMMARY.assign(sd=[0.01, 0.02, 2]))) == ["unequal-variances"]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (SUMMARY[["ethanol", "tpc"]], "has replicates"),
        (SUMMARY.drop(columns="n"), "Give `n=`"),
        (SUMMARY.assign(sd=[1, None, 1]), "row 2.*no SD"),
        (SUMMARY.assign(n=2.5), "counts replicates"),
        (RAW.assign(tpc=RAW.ethanol / 300), "identical"),
        (RAW.assign(ethanol=30), "only one level"),
        (RAW.assign(ethanol=RAW.ethanol.mask(RAW.index == 4)), "row 5.*empty"),
        (RAW.assign(tpc=[*RAW.tpc[:8], "12..7"]), "row 9"),
        (RAW[["tpc", "ethanol"]], "Give `factor=`"),
        (RAW[["ethanol"]], "Give `response=`"),
        (pd.DataFrame({"id of run": np.arange(200.0), "y": np.arange(200.0)}), "at most 100"),
    ],
)
def test_refusals(table, message):
    with pytest.raises(InputError, match=message):
        single_factor(table)


def test_table_and_figure_for_a_manuscript(cli, root, tmp_path):
    command = (
        "single-factor",
        root / "data/single-factor-simulated.csv",
        "-o",
        "letters.xlsx",
        "--figure",
        "letters.svg",
    )
    assert cli(*command).status == 0
    assert pd.read_excel("letters.xlsx", "Mean ± SD", engine="calamine").iloc[0].tolist()[1:] == [
        30,
        "13.29 ± 0.22 d",
        "4.48 ± 0.15 d",
    ]
    assert all(text in (tmp_path / "letters.svg").read_text("utf-8") for text in (">bc<", "Temperature (°C)"))
    assert cli(*command).status == 0
    (tmp_path / "letters.svg").write_text("retouched")
    again = cli(*command)
    assert again.status == 2 and "--force" in again.err
    assert len(cli(*command[:2], "--only", "pairs").table) == 2 * (15 + 10 + 10)


@pytest.mark.parametrize("word", ["rep", "assay", "repetition", "injection", "run", "reading"])
def test_init_and_single_factor_know_the_same_replicates(tmp_path, word):
    headers = [f"TPC {word} {number}" for number in (1, 2, 3)]
    WIDE.set_axis(headers, axis=1).to_csv(tmp_path / "wide.csv")
    means = single_factor(tmp_path / "wide.csv").table
    assert list(means.response) == ["TPC"] * 3
    assert list(means["mean"]) == pytest.approx([10, 11, 12])
    started = init(tmp_path / "wide.csv", factors=["ethanol"], output=tmp_path / "wide.yaml")
    assert list(started.config.responses) == ["tpc"]


def test_errors_give_their_place():
    with pytest.raises(InputError) as cell:
        single_factor(SUMMARY.assign(sd=[1, -1, 1]))
    assert (cell.value.row, cell.value.column) == (2, "sd")
    with pytest.raises(InputError) as argument:
        single_factor(RAW, alpha=5)
    assert argument.value.argument == "alpha"
