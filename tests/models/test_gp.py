"""What the Gaussian process does for its users."""

from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from extractml.config.models.gp import GpSpec
from extractml.experiment.data import Data, Factor
from extractml.models.gp import family
from extractml.models.model import Failure, Task
from extractml.storage.records import from_json, to_json

SPEC = GpSpec(family="gp")
CENTRES = np.zeros((3, 3))
BOX_BEHNKEN = np.vstack([[x for x in product((-1.0, 0.0, 1.0), repeat=3) if np.abs(x).sum() == 2], CENTRES])
COMPOSITE = np.vstack([list(product((-1.0, 1.0), repeat=3)), 1.68 * np.eye(3), -1.68 * np.eye(3), CENTRES])
NEW = np.random.default_rng(0).uniform(-0.8, 0.8, (200, 3))
TAILS = np.array([0.025, 0.975])


def dome(x):
    a, b, c = x.T[:3]
    return 20 + 2 * a - b + 1.5 * c + a * b - 2 * a**2 - b**2 - 1.5 * c**2


def measured(x, surface=dome, sd=0.2, seed=1, **factors):
    return Data.of(x, surface(x) + np.random.default_rng(seed).normal(0, sd, len(x)), **factors)


def fitted(data):
    return family.fit(SPEC, data, [Task(np.ones(len(data.y), bool), 0, details=True)])[0]


def tuning(model):
    return dict(zip(*model.tables["tuning"].values(), strict=True))


def rmse(errors):
    return np.sqrt(np.mean(errors**2))


def quadratic(data, x):
    def terms(x):
        return np.column_stack([np.ones(len(x)), x, x**2, *(a * b for a, b in combinations(x.T, 2))])

    return terms(x) @ np.linalg.lstsq(terms(data.x), data.y)[0]


def with_solvent():
    x = np.column_stack([BOX_BEHNKEN[:, :2], [0, 1] * 5 + [2, 1, 0, 0, 0]])
    return measured(x, factors=(Factor("a"), Factor("b"), Factor("solvent", ("water", "ethanol", "rare"))))


TABLES = {
    "Box-Behnken": measured(BOX_BEHNKEN),
    "composite": measured(COMPOSITE),
    "scattered": measured(NEW[:12]),
    "duplicates": measured(np.repeat(BOX_BEHNKEN, 2, axis=0)),
    "blocks": replace(measured(COMPOSITE), blocks=np.repeat([0, 1, 0, 1], [8, 6, 2, 1])),
    "two days": replace(measured(np.tile(BOX_BEHNKEN, (2, 1))), blocks=np.repeat([0, 1], 15)),
    "groups": measured(COMPOSITE).grouped_by(np.array([0, 0, 1, 1, *range(2, 15)])),
    "categorical": with_solvent(),
}


@pytest.mark.parametrize("name", TABLES)
def test_a_task_in_a_batch_equals_a_refit_on_its_rows(name):
    data = TABLES[name]
    masks = [data.groups != group for group in np.unique(data.groups)]
    masks += [np.arange(len(data.y)) > 2, np.arange(len(data.y)) < len(data.y) - 1]
    for mask, model in zip(masks, family.fit(SPEC, data, [Task(mask, 0) for mask in masks]), strict=True):
        refit = fitted(data.take(mask))
        assert model.predict(data.x) == pytest.approx(refit.predict(data.x), rel=1e-8)
        assert model.quantiles(data.x, TAILS) == pytest.approx(refit.quantiles(data.x, TAILS), rel=1e-7)


@pytest.mark.parametrize("data", [*TABLES.values(), measured(NEW[:70])], ids=[*TABLES, "large"])
def test_neither_a_held_out_response_nor_the_other_tasks_change_a_model(data):
    task, other = (Task(data.groups != data.groups[row], 0) for row in (5, 6))
    alone = family.fit(SPEC, data, [task])[0]
    changed = family.fit(SPEC, replace(data, y=np.where(task.train, data.y, -1e6)), [other, task])[1]
    assert to_json(alone) == to_json(changed)


@pytest.mark.parametrize("x", [BOX_BEHNKEN, COMPOSITE, NEW[:100]], ids=["Box-Behnken", "composite", "large"])
def test_recovers_a_quadratic_without_noise(x):
    assert fitted(Data.of(x, dome(x))).predict(NEW) == pytest.approx(dome(NEW), abs=0.02)


def test_loses_little_to_the_quadratic_where_that_is_the_truth_and_its_intervals_cover():
    errors = []
    rival_errors = []
    covered = []
    for seed in range(30):
        data = measured(COMPOSITE, seed=seed)
        new = measured(NEW, seed=100 + seed)
        model = fitted(data)
        low, high = model.interval(NEW)
        errors.append(model.predict(NEW) - dome(NEW))
        rival_errors.append(quadratic(data, NEW) - dome(NEW))
        covered.append((low < new.y) & (new.y < high))
    assert rmse(np.array(errors)) < 1.2 * rmse(np.array(rival_errors))
    assert 0.93 < np.mean(covered) < 0.998


def test_beats_the_quadratic_on_a_saturating_surface():
    def saturating(x):
        return 10 * (1 - np.exp(-1.2 * (x[:, 0] + 1.8))) + x[:, 1] - 0.5 * x[:, 2] ** 2

    data = measured(COMPOSITE, saturating, sd=0.05)
    assert rmse(fitted(data).predict(NEW) - saturating(NEW)) < 0.5 * rmse(quadratic(data, NEW) - saturating(NEW))


def test_one_outlier_does_not_bend_the_surface():
    data = measured(COMPOSITE, sd=0.1)
    data.y[0] += 3
    model = fitted(data)
    assert rmse(model.predict(NEW) - dome(NEW)) < 0.6 * rmse(quadratic(data, NEW) - dome(NEW))
    assert tuning(model)["stray_setting_probability"] > 0.9


def test_units_and_the_responses_sign_do_not_matter():
    data = TABLES["composite"]
    shift = np.array([60, -3, 1e6])
    scale = np.array([10, 1e-3, 1e4])
    other = fitted(Data.of(data.x * scale + shift, -1e-9 * data.y))
    assert -1e9 * other.predict(NEW * scale + shift) == pytest.approx(fitted(data).predict(NEW), rel=1e-7)


def test_reports_the_noise_and_which_factors_matter():
    found = tuning(fitted(measured(NEW[:60], lambda x: 50 + 9 * x[:, 0] - 6 * x[:, 0] ** 2 + x[:, 1], sd=0.3)))
    assert found["noise_sd"] == pytest.approx(0.3, rel=0.25)
    assert found["relevance[x0]"] > 2 * max(found["relevance[x1]"], found["relevance[x2]"])


def test_an_unseen_level_is_predicted_as_the_average_level():
    x = np.array(list(product((-1.0, 0.0, 1.0), (-1.0, 1.0), (0.0, 1.0, 2.0))))
    factors = (Factor("a"), Factor("b"), Factor("solvent", ("p", "q", "r", "unseen")))
    model = fitted(
        measured(x, lambda x: 30 + x[:, 0] + np.array([0, 6, 3])[x[:, 2].astype(int)], 0.05, factors=factors)
    )
    assert model.predict(np.array([[0, 0, level] for level in range(4)])) == pytest.approx([30, 36, 33, 33], abs=0.2)


def test_predictions_average_over_blocks():
    data = TABLES["blocks"]
    model = fitted(replace(data, y=data.y + 10 * data.blocks))
    assert model.block_effects == pytest.approx([-5, 5], abs=0.3)
    assert rmse(model.predict(NEW) - dome(NEW) - 5) < 0.3


@pytest.mark.parametrize("samples", [16, 40])
def test_assays_of_one_sample_do_not_count_as_independent(samples):
    rng = np.random.default_rng(2)
    groups = np.repeat(np.arange(samples), 3)
    x = NEW[groups, :2] + rng.normal(0, 0.003, (len(groups), 2))
    y = 10 + 3 * x[:, 0] + rng.normal(0, 0.5, samples)[groups] + rng.normal(0, 0.02, len(groups))
    model = fitted(Data.of(x, y).grouped_by(groups))
    assert tuning(model)["noise_sd"] == pytest.approx(0.5, rel=0.4)
    assert rmse(model.predict(NEW[:, :2]) - 10 - 3 * NEW[:, 0]) < 0.35


def test_fits_a_mixture():
    def blend(x):
        return x @ [10, 14, 12] + 8 * x[:, 0] * x[:, 1]

    lattice = np.array([x for x in product(range(4), repeat=3) if sum(x) == 3]) / 3
    new = np.random.default_rng(3).dirichlet(np.ones(3), 50)
    assert rmse(fitted(measured(lattice, blend, 0.03)).predict(new) - blend(new)) < 0.1


@pytest.mark.parametrize(("rows", "columns", "limit"), [(600, 5, 0.05), (120, 25, 0.2)])
def test_a_large_table_finds_a_wavy_surface_among_idle_factors(rows, columns, limit):
    def wavy(x):
        return np.sin(3 * x[:, 0] + 2 * x[:, 1]) + x[:, 2]

    x, new = np.split(np.random.default_rng(4).uniform(-1, 1, (rows + 200, columns)), [rows])
    model = fitted(measured(x, wavy, 0.05))
    assert rmse(model.predict(new) - wavy(new)) < limit
    assert len(to_json(model)) < 1000 * rows


def test_too_many_settings_fail():
    failure = fitted(measured(np.random.default_rng(5).random((family.MOST_SETTINGS + 1, 3))))
    assert isinstance(failure, Failure)
    assert failure.code == "too-large"


@pytest.mark.parametrize(("rows", "value"), [(2, 0.0), (15, -3.0), (80, 7.0)])
def test_a_constant_response_is_predicted_exactly(rows, value):
    model = fitted(Data.of(NEW[:rows], np.full(rows, value)))
    assert model.quantiles(NEW, TAILS) == pytest.approx(value, abs=1e-8)


@given(st.integers(2, 9), st.integers(1, 4), st.integers(1, 5), st.integers(0, 2**32))
def test_any_tiny_table_gives_finite_ordered_intervals_even_far_away(rows, columns, levels, seed):
    rng = np.random.default_rng(seed)
    x = rng.integers(levels, size=(rows, columns)).astype(float)
    model = fitted(Data.of(x, rng.integers(-2, 3, rows) * 10.0 ** rng.integers(-6, 6)))
    new = np.vstack([x, 1e4 * rng.normal(size=(2, columns))])
    quantiles = model.quantiles(new, np.array([0.025, 0.5, 0.975]))
    assert np.isfinite(quantiles).all()
    assert (np.diff(quantiles) >= 0).all()
    assert quantiles[:, 1] == pytest.approx(model.predict(new), rel=1e-6, abs=1e-9)


def test_intervals_narrow_with_more_runs_and_widen_away_from_the_design():
    model = fitted(TABLES["composite"])
    x = np.array([[0.0, 0, 0], [3, 3, 3]])
    one, five = (np.diff(model.quantiles(x, TAILS, runs))[:, 0] for runs in (1, 5))
    assert five[0] < one[0] < five[1] < one[1]


def test_a_stored_model_is_small_and_answers_the_same():
    model = fitted(TABLES["composite"])
    expected = model.quantiles(NEW, TAILS)
    assert len(to_json(model)) < 60_000
    assert from_json(to_json(model)).quantiles(NEW, TAILS) == pytest.approx(expected, rel=1e-10)
