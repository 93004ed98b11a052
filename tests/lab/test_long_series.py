"""Lab tables with many numbered columns or many curves."""

import numpy as np
import pandas as pd
import pytest

import extractml
from extractml.errors import InputError


def trial(headers):
    """Three levels in triplicate, with columns that agree."""
    rng = np.random.default_rng(0)
    level = np.repeat([0, 1, 2], 3)
    errors = rng.normal(0, 0.5, (len(level), len(headers)))
    table = pd.DataFrame(20 + level[:, None] + errors - errors.mean(axis=0), columns=headers)
    table.insert(0, "ethanol", 10 * level)
    return table


@pytest.mark.parametrize(
    "headers",
    [
        [f"y{number}" for number in range(1, 11)],
        [f"TPC {number:02} (mg/g)" for number in range(1, 13)],
        [f"TPC {number}" for number in ("I", "II", "III", "IV", "V", "VI")],
    ],
)
def test_columns_that_count_up_are_all_replicates(headers):
    table = trial(headers)
    means = extractml.single_factor(table).table
    assert means["n"].tolist() == [3 * len(headers)] * 3
    assert means["mean"].tolist() == pytest.approx(table.groupby("ethanol").mean().mean(axis=1).tolist())


def test_no_part_of_a_series_of_times_is_pooled():
    headers = [f"TPC {hours}" for hours in (1, 2, 6, 12, 24)]
    assert extractml.single_factor(trial(headers)).table["response"].unique().tolist() == headers


@pytest.mark.parametrize(
    ("baths", "responses", "advice"),
    [(27, ["tpc"], "Split the table"), (27, ["tpc", "tfc"], "Split the table"), (14, ["tpc", "tfc"], "`response=`")],
)
def test_too_many_panels_get_advice_that_helps(baths, responses, advice, tmp_path):
    time = np.tile([5, 10, 20, 40, 60], baths)
    table = pd.DataFrame({"bath": np.repeat(np.arange(baths), 5), "time": time})
    rng = np.random.default_rng(0)
    for response in responses:
        table[response] = time**0.4 * rng.normal(1, 0.02, len(time))
    with pytest.raises(InputError, match=f"too many.*{advice}"):
        extractml.kinetics(table, by="bath", models=["power-law"]).save_figure(tmp_path / "curves.png")
