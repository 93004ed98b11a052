from itertools import combinations

import numpy as np
import pytest

from extractml import InputError
from extractml.config.design import DesignSpec
from extractml.designs.fractions import fraction

SOLVENT = {"solvent": {"type": "categorical", "levels": ["water", "acetone"]}}


def coded(names):
    return {name: {"low": -1, "high": 1} for name in names}


def quadratic(x):
    return np.column_stack([x, x**2, *(x[:, i] * x[:, j] for i, j in combinations(range(x.shape[1]), 2))])


def is_diagonal(matrix, tolerance=1e-9):
    return np.abs(matrix - np.diag(np.diag(matrix))).max() < tolerance


def test_the_licorice_design(plan):
    result = plan(4, type="central-composite", alpha="rotatable", centre_points=6)
    x = result.table[list("abcd")].to_numpy()
    assert len(x) == 30
    assert np.unique(x).tolist() == [-2, -1, 0, 1, 2]
    assert np.bincount((x != 0).sum(axis=1)).tolist() == [6, 8, 0, 0, 16]
    assert result.degrees_of_freedom == {"blocks": 0, "model": 14, "lack of fit": 10, "pure error": 5, "total": 29}


@pytest.mark.parametrize(
    ("count", "core", "runs"), [(2, "full", 13), (3, "full", 20), (5, "half", 32), (8, "quarter", 86)]
)
@pytest.mark.parametrize("alpha", ["rotatable", "inscribed"])
def test_rotatable_designs_predict_equally_well_in_every_direction(matrix, count, core, runs, alpha):
    x = matrix(count, type="central-composite", alpha=alpha, core=core)
    directions = np.random.default_rng(0).normal(size=(20, count))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    model, at = (np.column_stack([np.ones(len(rows)), quadratic(rows)]) for rows in (x, directions))
    variance = (at @ np.linalg.inv(model.T @ model) * at).sum(axis=1)
    assert len(x) == runs
    assert np.ptp(variance) < 0.01 * variance.mean()
    assert (np.abs(x).max() == 1) == (alpha == "inscribed")


def test_other_alphas(matrix):
    assert is_diagonal(np.corrcoef(quadratic(matrix(3, type="central-composite", alpha="orthogonal")).T), 1e-3)
    assert np.unique(matrix(3, type="central-composite", alpha="face-centred")).tolist() == [-1, 0, 1]
    assert matrix(3, type="central-composite", alpha=1.5).max() == 1.5


@pytest.mark.parametrize(
    ("count", "spec"),
    [
        (3, {"type": "central-composite", "alpha": "orthogonal", "blocks": 2}),
        (3, {"type": "central-composite", "alpha": "orthogonal", "blocks": 3}),
        (4, {"type": "central-composite", "blocks": 3}),
        (4, {"type": "box-behnken", "blocks": 3}),
        (5, {"type": "box-behnken", "blocks": 2}),
        (6, {"type": "box-behnken", "blocks": 2}),
        (7, {"type": "box-behnken", "blocks": 2}),
        (3, {"type": "box-behnken", "blocks": 2, "replicates": 2}),
        (3, {"type": "full-factorial", "blocks": 2}),
        (5, {"type": "full-factorial", "blocks": 4}),
    ],
)
def test_blocks_are_orthogonal_and_run_in_turn(matrix, count, spec):
    x = matrix(count, **spec)
    blocks, model = x[:, 0], quadratic(x[:, 1:])
    assert (np.diff(blocks) >= 0).all()
    for block in range(1, spec["blocks"] + 1):
        np.testing.assert_allclose(model[blocks == block].mean(axis=0), model.mean(axis=0), atol=2e-3)


@pytest.mark.parametrize(("count", "runs"), [(3, 12), (4, 24), (5, 40), (6, 48), (7, 56)])
def test_box_behnken(matrix, count, runs):
    x = matrix(count, type="box-behnken", centre_points=3)
    assert (x.any(axis=1).sum(), len(x)) == (runs, runs + 3)
    assert is_diagonal(x.T @ x)
    assert np.linalg.matrix_rank(quadratic(x)) == quadratic(x).shape[1]


# The numbers of words of length 3, 4 and 5 in Chen, Sun and Wu's minimum aberration designs.
@pytest.mark.parametrize(
    ("count", "base", "words"),
    [(5, 3, [2, 1, 0]), (6, 4, [0, 3, 0]), (8, 4, [0, 14, 0]), (9, 4, [4, 14, 8]), (7, 5, [0, 1, 2]), (9, 5, [0, 6, 8]),
     (10, 5, [0, 10, 16]), (12, 5, [0, 38, 0]), (8, 6, [0, 0, 2]), (10, 6, [0, 2, 8]), (11, 7, [0, 0, 6])],
)  # fmt: skip
def test_fractions_have_minimum_aberration(count, base, words):
    x, resolution = fraction(count, base)
    found = [
        sum(np.ptp(x[:, word].prod(axis=1)) == 0 for word in combinations(range(count), size)) for size in (3, 4, 5)
    ]
    assert (len(x), found, resolution) == (2**base, words, 3 + np.flatnonzero(words)[0])


def test_a_fraction_reports_its_aliases(plan):
    assert plan(4, type="fractional-factorial").aliases == [["a:b", "c:d"], ["a:c", "b:d"], ["a:d", "b:c"]]
    assert len(plan(5, type="fractional-factorial", resolution=5).table) == 16
    given = plan(3, type="fractional-factorial", generators=["C=-AB"])
    assert (given.table.c == -given.table.a * given.table.b).all()
    assert "  a = b:c" in given.notes


@pytest.mark.parametrize(("count", "runs"), [(5, 12), (11, 12), (12, 16), (19, 20), (26, 28)])
def test_plackett_burman(matrix, count, runs):
    x = matrix(count, type="plackett-burman")
    np.testing.assert_array_equal(x.T @ x, runs * np.eye(count))
    assert not x.sum(axis=0).any()


@pytest.mark.parametrize(("count", "runs"), [(4, 13), (6, 13), (7, 17), (10, 21)])
def test_definitive_screening_keeps_main_effects_clear(matrix, count, runs):
    x = matrix(count, type="definitive-screening")
    assert len(x) == runs
    np.testing.assert_allclose(x.T @ quadratic(x), np.eye(count, quadratic(x).shape[1]) * (runs - 3))


def test_categorical_factors(plan):
    crossed = plan(coded("abc") | SOLVENT, type="box-behnken", centre_points=3).table
    assert crossed.solvent.value_counts().to_dict() == {"water": 15, "acetone": 15}
    for kind in ("definitive-screening", "plackett-burman", "fractional-factorial"):
        table = plan(SOLVENT | coded("abcd"), type=kind, centre_points=2).table
        assert (table.solvent == "water").mean() == 0.5
        assert (table[list("abcd")] == 0).all(axis=1).sum() == 2


@pytest.mark.parametrize(
    ("count", "spec", "runs"),
    [(4, {}, 9), (3, {"array": "L9"}, 9), (5, {"array": "L16"}, 16), (9, {"array": "L16"}, 16), (7, {}, 18),
     (3, {"levels": {"a": 2, "b": [0, 0.1, 5]}}, 18), (3, {"levels": {"a": 4, "b": 2, "c": 4}}, 16),
     (6, {"levels": 5}, 25)],
)  # fmt: skip
def test_in_an_array_all_pairs_of_levels_meet_equally_often(matrix, count, spec, runs):
    x = matrix(count, type="orthogonal-array", **spec)
    assert len(x) == runs
    for first, second in combinations(x.T, 2):
        counts = np.unique(np.column_stack([first, second]), axis=0, return_counts=True)[1]
        assert set(counts) == {runs / len(set(first)) / len(set(second))}


def test_full_factorial_with_given_levels(plan):
    result = plan(
        {"a": None, "b": {"low": 0, "high": 1}} | SOLVENT, type="full-factorial", levels={"a": [0.001, 1, 100]}
    )
    assert len(result.table.drop(columns="run").drop_duplicates()) == len(result.table) == 12
    assert sorted(set(result.table.a)) == [0.001, 1, 100]


@pytest.mark.parametrize(
    ("spec", "runs"),
    [({"type": "simplex-centroid"}, 10), ({"type": "simplex-lattice", "degree": 3, "axial_blends": False}, 10)],
)
def test_mixtures_add_up(matrix, spec, runs):
    x = matrix(dict.fromkeys("abc"), **spec)
    assert len(np.unique(x, axis=0)) == len(x) == runs
    np.testing.assert_allclose(x.sum(axis=1), 1)
    ranges = {"a": {"low": 20, "high": 90, "step": 1}, "b": {"low": 10, "high": 80}, "c": {"low": 0, "high": 70}}
    x = matrix(ranges, **spec)
    assert (x.sum(axis=1) == 100).all() and (x % 1 == 0).all()
    assert (x.min(axis=0).tolist(), x.max(axis=0).tolist()) == ([20, 10, 0], [90, 80, 70])


@pytest.mark.parametrize(
    ("factors", "spec", "message"),
    [
        (2, {"type": "box-behnken"}, "Use central-composite"),
        (3, {"type": "box-behnken", "alpha": 2}, "design.alpha"),
        (4, {"type": "central-composite", "core": "half"}, "mix up"),
        (2, {"type": "central-composite", "core": "eighth"}, "mix up"),
        (5, {"type": "fractional-factorial", "runs": 12}, "8, 16, 32 runs"),
        (4, {"type": "fractional-factorial", "generators": "AD"}, "letters ABC"),
        (30, {"type": "full-factorial"}, "limit is 2,000"),
        (5, {"type": "orthogonal-array", "array": "L9"}, "L9 does not hold 5"),
        (2, {"type": "full-factorial", "blocks": 4}, "too few"),
        (2, {"type": "full-factorial", "levels": {"aa": 3}}, "Did you mean 'a'"),
        ({"a": None}, {"type": "full-factorial"}, "needs its range"),
        ({"a": {"type": "categorical"}}, {"type": "full-factorial"}, "two or more levels"),
        (coded("ab") | {"c": {"low": 1, "high": 2, "step": 1}}, {"type": "box-behnken"}, "no room"),
        ({name: {"low": 0, "high": 0.6} for name in "abc"}, {"type": "simplex-lattice"}, "i-optimal"),
    ],
)
def test_refusals_name_the_mend(plan, factors, spec, message):
    with pytest.raises(InputError, match=message) as refusal:
        plan(factors, **spec)
    assert "plan.yaml" in str(refusal.value)


def test_a_spec_survives_being_stored():
    spec = DesignSpec(type="i-optimal", levels={"a": [1, 2], "b": 3}, constraints=[{"terms": ["a", "b"], "at_most": 1}])
    assert DesignSpec.model_validate(spec.model_dump(mode="json")) == spec
