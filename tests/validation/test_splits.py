"""How rows are split for validation."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import extractml
from extractml.config.loading import load_model_spec
from extractml.config.validation import ValidationSpec
from extractml.experiment.data import Data
from extractml.experiment.design_structure import centre_rows, coding
from extractml.models.polynomial.family import SplitRequirements
from extractml.validation.splits import plan_splits
from tests.helpers import box_behnken, central_composite, face_centred, fitted, noise, said

RSM = {"rsm": load_model_spec({"family": "rsm"})}
SCHEMES = [
    {"scheme": "auto"},
    {"scheme": "kfold", "folds": 6, "repeats": 2},
    {"scheme": "holdout", "test_size": 0.12},
    {"scheme": "holdout", "test_size": 0.06, "validation_size": 0.06, "cross_validate": True},
]


def data_of(table):
    return Data.of(table.to_numpy(float), noise(len(table)))


@settings(max_examples=30)
@given(
    st.sampled_from(SCHEMES),
    st.sampled_from([box_behnken(), box_behnken(4), central_composite(3)]),
    st.sampled_from([1, 3]),
    st.integers(0, 99),
)
def test_replicates_stay_together_the_centre_trains_and_the_quadratic_is_estimable(scheme, design, copies, seed):
    data = data_of(pd.concat([design] * copies))
    terms = np.column_stack(
        [np.ones(len(data.x)), data.x, *(a * b for i, a in enumerate(data.x.T) for b in data.x.T[i:])]
    )
    plan = plan_splits(ValidationSpec(**scheme), data, RSM, seed)
    assert plan.splits
    for split in plan.splits:
        assert split.test.any() and split.train[~data.x.any(axis=1)].all()
        assert not set(map(tuple, data.x[split.train])) & set(map(tuple, data.x[~split.train]))
        assert np.linalg.matrix_rank(terms[split.train]) == terms.shape[1]
    if scheme["scheme"] != "holdout":
        assert (sum(split.test for split in plan.splits) == scheme.get("repeats", 1) * data.x.any(axis=1)).all()


@pytest.mark.parametrize(
    ("scheme", "key", "pattern"),
    [
        ({"scheme": "kfold", "folds": 2}, "folds", r"folds: (\d+)"),
        ({"scheme": "holdout", "test_size": 0.5}, "test_size", r"at (\d+) rows"),
    ],
)
def test_a_split_too_large_says_what_would_work(scheme, key, pattern):
    data = data_of(box_behnken())
    with pytest.raises(extractml.InputError, match=pattern) as error:
        plan_splits(ValidationSpec(**scheme), data, RSM, 0)
    assert error.value.key == f"validation.{key}"
    offered = int(re.search(pattern, str(error.value))[1])
    assert plan_splits(ValidationSpec(**scheme | {key: offered}), data, RSM, 0).splits


def test_holdout_takes_a_fraction_or_a_count():
    data = data_of(pd.DataFrame(noise((60, 2))))
    for size, validation, counts in ((20, 0, (40, 20)), (0.15, 0.15, (42, 9))):
        (split,) = plan_splits(
            ValidationSpec(scheme="holdout", test_size=size, validation_size=validation), data, RSM, 0
        ).splits
        assert (split.train.sum(), split.test.sum()) == counts


def test_auto_picks_by_size():
    sizes = {
        rows: len(plan_splits(ValidationSpec(), data_of(pd.DataFrame(noise((rows, 2)))), RSM, 0).splits)
        for rows in (2, 60, 61)
    }
    assert sizes == {2: 0, 60: 60, 61: 5}


def test_auto_uses_folds_on_a_wide_table():
    plan = plan_splits(ValidationSpec(), data_of(pd.DataFrame(noise((60, 12)))), {}, 0)
    assert plan.description == "10-fold cross-validation"


def test_only_planned_designs_have_a_centre_and_a_cube():
    assert not centre_rows(data_of(pd.DataFrame(noise((40, 3))))).any()
    extended = pd.concat(
        [central_composite(3), pd.DataFrame(np.random.default_rng(0).uniform(0, 1, (6, 3)), columns=list("abc"))]
    )
    data = data_of(extended)
    assert np.flatnonzero(centre_rows(data)).tolist() == [14, 15, 16, 17]
    assert np.array(coding(data.factors, data.x)).tolist() == [[-1] * 3, [1] * 3]


def test_a_saturated_polynomial_does_not_stop_the_others_being_validated(study):
    table = face_centred(noise(11)).drop([0, 1, 2])
    run = fitted(study(table, models={"rsm": {"family": "rsm"}, "linear": {"family": "linear"}}))
    assert extractml.compare(run).table.set_index("model")["verdict"].to_dict() == {
        "linear": "best",
        "rsm": "not validated",
    }


def test_a_level_that_training_never_saw_is_predicted_as_the_average_level(study):
    table = pd.DataFrame({"solvent": [*"aaabbbb", "rare"], "t": [1, 2, 3, 1, 2, 3, 4, 2]})
    table["y"] = table["t"] + table["solvent"].map({"a": 10, "b": 20, "rare": 99})
    run = fitted(
        study(table, factors={"solvent": {"type": "categorical"}, "t": {}}, models={"m": {"family": "linear"}})
    )
    assert run.held_out("y").set_index("row")["predicted"][8] == pytest.approx(17)
    assert "rare" in said(run, "unseen-level")


def test_every_model_and_response_gets_the_same_folds(study, pomelo):
    models = {"mean": {"family": "mean"}, "rsm": {"family": "rsm"}}
    run = fitted(study(pomelo.assign(z=noise(29)), responses=["y", "z"], models=models, validation={"scheme": "kfold"}))
    folds = (
        run.table("predictions")
        .query("split == 'test'")
        .pivot(index="row", columns=["response", "model"], values="fold")
    )
    assert folds.shape == (24, 4) and (folds.nunique(axis=1) == 1).all()


def test_the_search_for_a_workable_size_always_ends(monkeypatch):
    monkeypatch.setattr(SplitRequirements, "can_spare", lambda self, rows: not rows.any())
    assert len(plan_splits(ValidationSpec(), data_of(pd.DataFrame(noise((61, 2)))), RSM, 0).splits) == 61


@pytest.mark.parametrize(("hidden", "folds"), [(3, 12), ({"min": 2, "max": 9}, 5)])
def test_a_search_is_repeated_on_few_folds_beside_a_small_holdout(hidden, folds):
    models = {name: load_model_spec({"family": "ann", "hidden": hidden}) for name in "ab"}
    plan = plan_splits(ValidationSpec(test_size=4), data_of(box_behnken()), models, seed=0)
    tested = [split.test for split in plan.splits if split.name == "cross-validation"]
    assert len(tested) == folds
    assert sum(tested).tolist() == [1] * 12 + [0] * 3
