"""Problems near the stated limits. All data are simulated."""

import numpy as np
import pandas as pd
import pytest

import extractml
from extractml.config.loading import load_model_spec
from extractml.experiment.data import Data
from extractml.models.fitting import fit_models
from extractml.models.model import Task
from extractml.stats.least_squares import least_squares


@pytest.mark.parametrize(("apart", "rank"), [(1, 50), (1e-2, 50), (1e-5, 50), (0, 49)])
def test_a_large_fit_agrees_with_numpy_however_near_aliased(apart, rank):
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(5000, 50))
    matrix[:, 1] = matrix[:, 0] + apart * matrix[:, 1]
    y = rng.normal(size=5000)
    fit = least_squares(matrix, y)
    assert fit.rank == rank
    assert fit.coefficients == pytest.approx(np.linalg.lstsq(matrix, y)[0], rel=1e-7)
    assert fit.leverage == pytest.approx((matrix * np.linalg.pinv(matrix, rcond=1e-9).T).sum(axis=1), rel=1e-7)


def test_a_large_exact_fit_has_no_residual_and_no_stray_term():
    matrix = np.random.default_rng(0).uniform(size=(5000, 50))
    fit = least_squares(matrix, 3 * matrix[:, 0])
    assert fit.sse == 0
    assert np.flatnonzero(fit.coefficients).tolist() == [0]


def test_a_model_matrix_that_would_fill_the_memory_is_refused():
    x = np.random.default_rng(0).uniform(size=(12_000, 21))
    spec = load_model_spec({"family": "rsm", "order": "cubic"})
    (failure,) = fit_models(spec, Data.of(x[:, :20], x[:, 20]), [Task(np.ones(len(x), bool), 0)])
    assert "1,771 coefficients, and with 12,000 rows the limit is 1,666" in failure.message


def test_too_many_factors_are_refused(tmp_path):
    table = pd.DataFrame(np.eye(102)).add_prefix("x")
    study = extractml.Study({"factors": list(table)[1:], "responses": ["x0"]}, table)
    with pytest.raises(extractml.InputError, match="factors: there are 101, and the limit is 100"):
        extractml.fit(study, runs_dir=tmp_path)
