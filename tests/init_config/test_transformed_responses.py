"""A response that stands in the table again, transformed, is one response."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

import extractml


@pytest.mark.parametrize("transform", [np.square, np.sqrt, np.log, np.log1p, np.reciprocal])
def test_a_transformed_response_is_no_further_one(tmp_path, transform):
    table = pd.DataFrame(product([40, 50, 60], [10, 20, 30, 40]), columns=["temp", "time"])
    measured = np.random.default_rng(0).uniform(5, 25, 12)
    table["Fenoles"] = measured.round(2)
    table["Otro"] = transform(measured).round(4)
    table.to_csv(tmp_path / "runs.csv", index=False)
    config = extractml.init(tmp_path / "runs.csv", output=tmp_path / "study.yaml").config
    assert list(config.responses) == ["Fenoles"]
