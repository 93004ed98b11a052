"""Which rows a polynomial can spare, against the rank of its model matrix."""

from itertools import product

import numpy as np
import pandas as pd

from extractml import Study
from extractml.config.validation import ValidationSpec
from extractml.models.polynomial.family import SplitRequirements
from extractml.validation.splits import plan_splits


def quadratic_study(x):
    names = [f"x{column}" for column in range(x.shape[1])]
    table = pd.DataFrame(x, columns=names).assign(y=np.random.default_rng(0).normal(10, 1, len(x)))
    models = {"rsm": {"family": "rsm", "order": "quadratic"}}
    study = Study({"factors": names, "responses": ["y"], "models": models}, table)
    return study.config.models, study.read_dataset().data("y")


def has_full_rank(x):
    with_constant = np.column_stack([np.ones(len(x)), x - 20])
    first, second = np.triu_indices(with_constant.shape[1])
    return np.linalg.matrix_rank(with_constant[:, first] * with_constant[:, second]) == len(first)


def test_rows_can_be_spared_just_where_the_rest_have_full_rank():
    x = np.array(list(product([10.0, 20.0, 30.0], repeat=3)))
    models, data = quadratic_study(x)
    needs = SplitRequirements.of(models["rsm"], data)
    left_out = np.random.default_rng(1).random((60, len(x))) < 0.55
    expected = [has_full_rank(x[~rows]) for rows in left_out]
    assert 10 < sum(expected) < 50
    assert [needs.can_spare(rows) for rows in left_out] == expected


def test_a_polynomial_that_needs_most_rows_gets_the_fewest_folds_that_leave_it_enough():
    x = np.random.default_rng(2).uniform(10, 30, (78, 10)).round(1)
    models, data = quadratic_study(x)
    plan = plan_splits(ValidationSpec(), data, models, seed=0)
    assert len(plan.splits) == 7  # 66 coefficients, and six folds would leave 65 rows
    assert all(has_full_rank(x[split.train]) for split in plan.splits)
