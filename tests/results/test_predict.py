from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.stats import t

import extractml
from extractml.sklearn import Regressor

# Simulated: y = 10a + 14b + 12c + 27abc, with the centre's thirds typed as 0.33.
BLENDS = pd.DataFrame(
    [(1, 0, 0, 10), (0, 1, 0, 14), (0, 0, 1, 12), (0.5, 0.5, 0, 12), (0.5, 0, 0.5, 11), (0, 0.5, 0.5, 13)]
    + [(0.33, 0.33, 0.33, 13)] * 2,
    columns=list("abcy"),
)


@pytest.fixture
def mixed(study):
    """A simulated study with a ratio, a level and a covariate, where y = ratio + 5·[ethanol] + moisture."""
    table = pd.DataFrame(product([10, 20, 30], ["water", "ethanol"], [1, 2, 6]), columns=["ratio", "solvent", "wet"])
    table["y"] = table.ratio + 5 * (table.solvent == "ethanol") + table.wet
    table["ratio"] = [f"1:{ratio}" for ratio in table.ratio]
    factors = {"ratio": {}, "solvent": {"type": "categorical"}, "wet": {"role": "covariate"}}
    return study(table, factors=factors, models={"linear": {"family": "linear"}})


def test_a_polynomial_leads_with_the_interval_of_optimize(study, pomelo):
    config = study(pomelo)
    best = extractml.optimize(config, jobs=1).table.iloc[[0]]
    predicted = extractml.predict(config, best[list("abcd")]).table
    columns = ["y_predicted", "y_low", "y_high", "y_textbook_low", "y_textbook_high"]
    assert predicted[columns].to_numpy() == pytest.approx(best[columns].to_numpy(float))


def test_the_honest_interval_is_the_wider_of_two_known_ones(study):
    x = np.arange(1.0, 9)
    y = 20 + (x - 4) ** 2
    matrix = np.column_stack([np.ones(8), x])
    hat = matrix @ np.linalg.pinv(matrix)
    residuals = y - hat @ y
    textbook = t.ppf(0.975, 6) * np.sqrt(residuals @ residuals / 6 * (1 + hat[3, 3]))
    left_out = t.ppf(0.975, 8) * np.sqrt(np.mean((residuals / (1 - np.diag(hat))) ** 2))
    assert left_out > textbook
    row = extractml.predict(study({"x": x, "y": y}, models={"linear": {"family": "linear"}}), at={"x": 4}).table.iloc[0]
    assert row.y_high - row.y_predicted == pytest.approx(left_out)
    assert row.y_textbook_high - row.y_predicted == pytest.approx(textbook)
    _, high = Regressor({"family": "linear"}).fit(x[:, None], y).predict_interval([[4]])
    assert high == pytest.approx(row.y_high)


def test_rounded_thirds_are_thirds_and_another_total_is_refused(study):
    config = study(BLENDS, models={"rsm": {"family": "rsm", "order": "cubic"}})
    blends = pd.DataFrame([(0.33, 0.33, 0.33), (0.2, 0.3, 0.5), (0.5, 0.5, 0.5)], columns=list("abc"))
    predicted = extractml.predict(config, blends[:2], jobs=1).table.y_predicted
    assert predicted.tolist() == pytest.approx([13, 2 + 4.2 + 6 + 27 * 0.03])
    with pytest.raises(extractml.InputError, match=r"a \+ b \+ c is 1.5") as refusal:
        extractml.predict(config, blends)
    assert refusal.value.row == 3


@pytest.mark.parametrize("model", [None, "all"])
def test_the_callers_index_is_kept(study, pomelo, model):
    config = study(pomelo)
    in_order = extractml.predict(config, pomelo, model, jobs=1).table
    by_yield = extractml.predict(config, pomelo.sort_values("y"), model).table
    assert by_yield.index.tolist() == pomelo.sort_values("y").index.tolist()
    pd.testing.assert_frame_equal(by_yield.sort_index(), in_order)


def test_one_setting_is_read_like_a_table(cli, mixed):
    done = cli("predict", mixed, "--at", "ratio=1:25", "--at", "Solvent=ethanol", "-j", 1)
    assert done.table.y_predicted.tolist() == pytest.approx([25 + 5 + 2])
    assert "wet is a covariate, and is held at its typical value, 2" in done.err
    given = extractml.predict(mixed, at={"ratio": 25, "solvent": "water", "wet": 4})
    assert given.table.y_predicted.tolist() == pytest.approx([29])


def test_a_faulty_setting_is_refused_with_its_cause(cli, mixed):
    for settings, said in [
        ([], "Give a table of conditions, or each factor's value with --at"),
        (["ratio=20"], "--at: give a value for solvent too"),
        (["ratio"], "write FACTOR=VALUE"),
        (["ratio=20", "ratio=30"], "ratio is given twice"),
        (["ratoi=20"], "Did you mean 'ratio'?"),
        (["ratio=", "solvent=water"], "ratio has no value"),
        (["ratio=much", "solvent=water"], "'much' is not a number"),
        (["ratio=20", "solvent=watr"], "Did you mean 'water'?"),
    ]:
        done = cli("predict", mixed, "-j", 1, *(f"--at={setting}" for setting in settings))
        assert done.status == 2 and said in done.err, done.err


def test_a_value_that_the_scale_cannot_take_is_refused(study, pomelo):
    config = study(pomelo, factors={"a": {"scale": "log"}, "b": {}, "c": {}, "d": {}})
    with pytest.raises(extractml.InputError, match=r"ln\(a\)") as refusal:
        extractml.predict(config, pomelo[:2].assign(a=[50, 0]), jobs=1)
    assert (refusal.value.key, refusal.value.row) == ("factors.a.scale", 2)


def test_a_suspect_row_is_named(study, pomelo):
    pomelo.loc[4, "y"] *= 3
    findings = extractml.predict(study(pomelo), pomelo[:1], jobs=1).findings
    assert any("row 5" in finding.message.lower() for finding in findings)


def test_cells_pick_one_of_a_sheets_tables(cli, mixed, tmp_path):
    (tmp_path / "new.csv").write_text("ratio,solvent,wet,,ratio,solvent,wet\n10,water,1,,30,ethanol,2\n")
    assert cli("predict", mixed, "new.csv", "--cells", "E1:G2", "-j", 1).table.y_predicted[0] == pytest.approx(37)


def test_coded_levels_are_marked(study, pomelo):
    coded = pomelo.assign(**{name: np.sign(pomelo[name] - pomelo[name].median()) for name in "abcd"})
    notes = extractml.predict(study(coded), coded[:1], jobs=1).notes
    assert any("coded levels" in note and "a, b, c, d" in note for note in notes)
