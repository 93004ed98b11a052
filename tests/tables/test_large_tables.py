from itertools import product

import numpy as np
import pandas as pd
import pytest

import extractml
from extractml.errors import InputError
from extractml.experiment.data import settings_of
from extractml.tables.sheet import read_pieces, read_sheet


def test_only_a_table_that_is_read_in_pieces_may_pass_the_limit_of_rows():
    table = pd.DataFrame({"x": np.arange(1_000_001)})
    with pytest.raises(InputError, match="1,000,001 rows are past the limit of 1,000,000"):
        read_sheet(table)
    assert len(read_sheet(table[1:]).rows) == 1_000_000
    assert sum(len(piece.rows) for piece in read_pieces(table, ["x"], None)) == 1_000_001


def test_a_design_is_found_beside_hundreds_of_peaks(tmp_path):
    design = pd.DataFrame(product([10, 20, 30], [40, 50, 60], [1, 2, 4]), columns=["p", "q", "r"])
    peaks = pd.DataFrame(np.random.default_rng(0).lognormal(3, 0.5, (27, 210)).round(2))
    design.join(peaks.rename(columns="Peak {} (mg/g)".format)).to_csv(tmp_path / "runs.csv", index=False)
    config = extractml.init(tmp_path / "runs.csv", output=tmp_path / "study.yaml").config
    assert list(config.factors) == ["p", "q", "r"]
    assert list(config.responses) == [f"peak_{number}" for number in range(210)]


@pytest.mark.parametrize("shape", [(200, 3), (1, 2), (0, 2), (5, 1)])
def test_settings_are_numbered_as_numpy_numbers_distinct_rows(shape):
    x = np.random.default_rng(0).choice([-1.5, -0.0, 0.0, 2.0], shape)
    assert settings_of(x).tolist() == np.unique(x, axis=0, return_inverse=True)[1].ravel().tolist()
