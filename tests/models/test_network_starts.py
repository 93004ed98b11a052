"""Early stopping never leaves an untrained network as the result."""

import numpy as np
import pytest

import extractml


@pytest.mark.parametrize("seed", range(10))
def test_a_matlab_style_network_has_learned_its_training_rows(study, pomelo, seed):
    validation = {"scheme": "holdout", "test_size": 0.15, "validation_size": 0.15}
    config = study(pomelo, validation=validation, models={"ann": {"family": "ann", "hidden": [10], "training": "lm"}})
    run = extractml.fit(config, seed=seed, jobs=1).runs[0]
    rows = run.table("predictions").query("split == 'train' and fold > 0")
    assert 1 - np.mean((rows.observed - rows.predicted) ** 2) / np.var(rows.observed) > 0.9
    assert run.table("training")["kept"].sum() == 1
