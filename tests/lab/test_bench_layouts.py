from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.anova import anova_lm

from extractml import InputError, calibrate, kinetics, single_factor
from extractml.lab.columns import replicate_stem

FILES = Path(__file__).parent / "files"
LEVELS = pd.read_csv(FILES / "column-per-level.csv")
BLOCKS = pd.read_csv(FILES / "randomized-blocks.csv")
LEAF = pd.read_csv(FILES / "dilution-fold.csv")


@pytest.mark.parametrize(
    ("name", "options", "f"),
    [
        ("column-per-level.csv", {}, 441.6),
        ("column-per-level.csv", {"side_by_side": True}, 441.6),
        ("one-header-over-replicates.xlsx", {}, 193.8),
        ("randomized-blocks.csv", {}, 201.5),
        ("randomized-blocks.csv", {"block": "Block"}, 201.5),
    ],
)
def test_the_f_of_each_layout(name, options, f):
    assert single_factor(FILES / name, **options).anova.f.tolist() == [pytest.approx(f, abs=0.05)]


@pytest.mark.parametrize(
    "counter", [{}, {"Réplica": [1, 2, 3, 4]}, {"Tubo": [1, 2, 3, 4]}, {"x": ["I", "II", "III", "IV"]}]
)
def test_a_column_per_level_beside_a_counter(counter):
    table = pd.DataFrame({**counter, **LEVELS})
    assert single_factor(table).anova.f[0] == pytest.approx(stats.f_oneway(*LEVELS.to_numpy().T).statistic)


def test_unlike_columns_are_never_pooled_as_replicates():
    with pytest.raises(InputError, match="no replicates"):
        single_factor(pd.DataFrame({"plant": list("pqrs"), **LEVELS}), side_by_side=True)


def test_trials_side_by_side_keep_their_factors():
    table = single_factor(FILES / "trials-side-by-side.xlsx", n=3).table
    assert table.factor.unique().tolist() == ["Ethanol (%)", "Temperature (°C)", "Time (min)"]
    assert table["mean"][::5].tolist() == pytest.approx([8.1, 9.2, 7.7])
    assert single_factor(FILES / "trials-side-by-side.xlsx", n=3, cells="D1:E6").table["mean"][0] == pytest.approx(9.2)


def test_trials_with_no_gap_between_them(tmp_path):
    (tmp_path / "t.csv").write_text(
        "Ethanol,TPC,Time,TPC\n20,8 ± 0.3,5,6 ± 0.2\n40,9 ± 0.3,10,7 ± 0.2\n60,7 ± 0.2,15,9 ± 0.3\n", "utf-8"
    )
    assert single_factor(tmp_path / "t.csv", n=3).table["mean"].tolist() == [8, 9, 7, 6, 7, 9]


def test_incomplete_blocks_agree_with_statsmodels():
    table = BLOCKS.drop(index=5).rename(columns={"Block": "Oven"})
    model = smf.ols("Yield ~ C(Solvent) + C(Oven)", table).fit()
    result = single_factor(table, block="Oven", test="lsd")
    assert [result.anova.f[0], result.anova.block_f[0]] == pytest.approx(anova_lm(model, typ=2).F[:2].tolist())
    assert result.pairs.p[1] == pytest.approx(model.pvalues["C(Solvent)[T.water]"])
    assert "block design" in result.methods
    with pytest.raises(InputError, match="several levels"):
        single_factor(BLOCKS.assign(Block=BLOCKS.Solvent), block="Block")


def test_spellings_are_one_level_and_a_reference_is_found():
    table = single_factor(FILES / "level-spellings.csv", reference="water").table
    assert table.n.tolist() == [3, 3, 3]
    assert table.above_reference_pct[:2].tolist() == pytest.approx([0, 100 * (45.9 / 30.4 - 1)])


def test_means_and_sds_are_no_responses():
    assert set(single_factor(FILES / "mean-and-sd-columns.csv").table.response) == {"tpc"}
    wide = LEVELS.T.set_axis([f"多酚{number}" for number in range(1, 5)], axis=1)
    table = wide.assign(甲=wide.mean(axis=1).round(2), 乙=wide.std(axis=1).round(2)).reset_index(names="溶剂")
    assert single_factor(table).anova.f.tolist() == [pytest.approx(441.6, abs=0.05)]


@pytest.mark.parametrize(
    ("header", "stem"),
    [
        ("TPC (rep 1)", "TPC"),
        ("TPC (mg/g) rep 1", "TPC (mg/g)"),
        ("TPC (mg/g, rep 2)", "TPC (mg/g)"),
        ("TPC (rep 1, mg/g)", "TPC (mg/g)"),
        ("Yield (%) R1", "Yield (%)"),
        ("Fenoles réplica 3", "Fenoles"),
    ],
)
def test_a_replicates_number_leaves_a_whole_name(header, stem):
    assert replicate_stem(header, numbered=False) == stem


@pytest.mark.parametrize(("name", "expected"), [("per-100-ml", 3), ("dilution-fold", 3), ("two-volumes", 1.5)])
def test_yields_from_whole_units_and_the_right_columns(name, expected):
    result = calibrate(FILES / f"{name}.csv")
    assert result.table.yield_mg_g[0] == pytest.approx(expected, rel=1e-3)
    assert all(header in " ".join(result.notes) for header in pd.read_csv(FILES / f"{name}.csv"))


def test_a_calibration_in_spanish():
    headers = ["Muestra", "Concentración (mg EAG/L)", "Absorbancia", "Factor de dilución", "Volumen (mL)", "Peso (g)"]
    assert calibrate(LEAF.set_axis(headers, axis=1)).table.yield_mg_g[0] == pytest.approx(3, rel=1e-3)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("concentration (mg/L)", "concentration (x10^-3 mg/L)"),
        ("concentration (mg/L)", "concentration (mmol/L)"),
        ("volume (mL)", "volume (100 mL)"),
        ("mass (g)", "mass (oz)"),
    ],
)
def test_a_unit_that_is_not_understood_is_refused(old, new):
    with pytest.raises(InputError, match=r"not understood|say which"):
        calibrate(LEAF.rename(columns={old: new}))


def test_readings_that_disagree_widen_the_limits():
    result = calibrate(FILES / "readings-disagree.csv")
    leaf = result.table.iloc[0]
    assert leaf.rsd_pct == pytest.approx(60)
    assert leaf.high - leaf.concentration == pytest.approx(stats.t.ppf(0.975, 2) * 30 / np.sqrt(3), rel=0.01)
    assert "readings-disagree" in [finding.code for finding in result.findings]


def test_a_samples_own_blank_is_subtracted():
    beside = LEAF.assign(**{"Sample blank": [None] * 5 + [0.1]})
    below = pd.concat([LEAF, pd.DataFrame({"sample": ["leaf blank"], "absorbance": [0.1]})])
    for table in (beside, below):
        assert calibrate(table).table.yield_mg_g.tolist() == [pytest.approx(2, rel=2e-3)]


def test_a_flow_is_no_yield():
    assert set(kinetics(FILES / "flow-column.csv").table.response) == {"Mass g"}
    unnamed = pd.read_csv(FILES / "flow-column.csv").set_axis(["Tiempo", "Masa", "Caudal"], axis=1)
    assert set(kinetics(unnamed, models="peleg").table.response) == {"Masa"}


def test_conditions_above_the_header():
    table = kinetics(FILES / "conditions-in-header.csv", models="first-order").table
    assert table["T (C)"].tolist() == ["40", "50", "60"]
    assert table.plateau.tolist() == pytest.approx([8, 10, 12], rel=0.02)


@pytest.mark.parametrize("cumulative", [None, True])
def test_limits_cover_the_plateau_of_summed_fractions(cumulative):
    generator = np.random.default_rng(0)
    time = np.array([10.0, 20, 30, 45, 60, 90, 120, 150, 180, 240])
    fractions = np.diff(10 * -np.expm1(-0.02 * time), prepend=0)
    curves = {
        f"yield {name}{name}": (fractions * generator.normal(1, 0.08, 10)).cumsum()
        for name in map(chr, range(0x4E00, 0x4E28))
    }
    table = kinetics(
        pd.DataFrame({"time": time, **curves}), response=list(curves), models="first-order", cumulative=cumulative
    ).table
    assert ((table.plateau_low < 10) & (table.plateau_high > 10)).sum() >= 35
