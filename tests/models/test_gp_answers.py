"""The Gaussian process on the kinds of table that mislead a model. All data are simulated."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest

from extractml.experiment.data import Data
from extractml.models.gp import family
from extractml.models.model import Task
from extractml.sklearn import Regressor
from extractml.storage.records import from_json, to_json
from tests.models.test_gp import BOX_BEHNKEN, COMPOSITE, NEW, SPEC, TABLES, TAILS, dome, fitted, measured, rmse, tuning

PLACKETT_BURMAN = np.array([np.roll([1.0, 1, -1, 1, 1, 1, -1, -1, -1, 1, -1], row) for row in range(11)] + [[-1] * 11])


def ic50(x):
    a, b, c = x.T
    return 0.85 * np.exp(-2 * a - 0.9 * b + 2.5 * a**2 + 1.5 * b**2 + c**2)


def with_relative_noise(x, surface, seed=0):
    return Data.of(x, surface(x) * np.random.default_rng(seed).lognormal(0, 0.05, len(x)))


def codes(model):
    return [finding.code for finding in model.findings]


@pytest.mark.parametrize("x", [BOX_BEHNKEN, COMPOSITE / 1.68, NEW[:80] / 0.8], ids=["Box-Behnken", "axial", "large"])
def test_a_response_that_spans_decades_is_modelled_on_the_log_scale(x):
    regressor = Regressor().fit(x, with_relative_noise(x, ic50).y)
    grid = np.array(list(product(np.linspace(-1, 1, 21), repeat=3)))
    predicted = regressor.predict(grid)
    assert grid[predicted.argmin()] == pytest.approx([0.4, 0.3, 0], abs=0.11)
    assert predicted.min() == pytest.approx(ic50(grid).min(), rel=0.15)
    assert (regressor.predict_interval(grid)[0] > 0).all()
    assert tuning(regressor.model_)["log_scale"] == 1
    assert codes(regressor.model_) == ["log-scale"]


def test_a_model_of_the_logarithm_is_stored_and_sampled_in_the_responses_units():
    model = from_json(to_json(fitted(with_relative_noise(BOX_BEHNKEN, ic50))))
    surfaces = model.sample(NEW[:5], 200, np.random.default_rng(0))
    assert np.median(surfaces, axis=0) == pytest.approx(ic50(NEW[:5]), rel=0.15)


def test_a_parabola_that_nearly_reaches_zero_keeps_its_scale():
    model = fitted(measured(COMPOSITE, lambda x: dome(x) - dome(COMPOSITE).min() + 0.5, sd=0.1))
    assert tuning(model)["log_scale"] == 0


def test_the_scale_is_chosen_on_the_training_rows_alone():
    data = with_relative_noise(BOX_BEHNKEN, ic50)
    task = Task(data.rows != 3, 0)
    (model,) = family.fit(SPEC, replace(data, y=np.where(task.train, data.y, -5)), [task])
    assert model.predictor.logarithm
    assert to_json(model) == to_json(family.fit(SPEC, data, [task])[0])


@pytest.mark.parametrize("factors", [5, 7, 11])
def test_intervals_cover_on_a_plackett_burman_design(factors):
    rng = np.random.default_rng(factors)
    x = PLACKETT_BURMAN[:, :factors]
    covered = []
    for _ in range(40):
        truth = 50 + x @ (rng.normal(0, 3, factors) * (rng.random(factors) < 0.6))
        low, high = fitted(Data.of(x, truth + rng.normal(size=12))).interval(x)
        again = truth + rng.normal(size=(5, 12))
        covered.append((low < again) & (again < high))
    assert np.mean(covered) > 0.9


def test_intervals_cover_on_a_screening_design_too_wide_to_average_over():
    squares = np.arange(19) ** 2 % 19
    first_row = np.where(np.isin(np.arange(19), squares), 1.0, -1.0)
    x = np.array([np.roll(first_row, row) for row in range(19)] + [[-1] * 19])[:, :17]
    rng = np.random.default_rng(0)
    covered = []
    for _ in range(15):
        truth = 50 + x @ (rng.normal(0, 3, 17) * (rng.random(17) < 0.3))
        low, high = fitted(Data.of(x, truth + rng.normal(size=20))).interval(x)
        again = truth + rng.normal(size=20)
        covered.append((low < again) & (again < high))
    assert np.mean(covered) > 0.9


def test_pure_noise_seldom_has_a_row_named():
    models = [fitted(measured(BOX_BEHNKEN, lambda x: 50, sd=1, seed=seed)) for seed in range(60)]
    assert np.mean([bool(model.findings) for model in models]) < 0.15


def test_replicates_of_every_combination_set_the_intervals_width():
    table = pd.DataFrame(list(product(["water", "EtOH", "MeOH"], ["UAE", "MAE"])) * 3, columns=["solvent", "method"])
    truth = np.tile([10, 13.3, 11.8, 14.8, 19.9, 17], 3)
    regressor = Regressor().fit(table, truth + np.random.default_rng(0).normal(0, 0.3, 18))
    low, high = regressor.predict_interval(table)
    assert regressor.predict(table) == pytest.approx(truth, abs=0.5)
    assert (high - low) / 2 == pytest.approx(0.85, abs=0.35)


@pytest.mark.parametrize("row", [4, 14], ids=["single", "replicate"])
@pytest.mark.parametrize("slip", [10, 0.1, 1000])
def test_a_misplaced_decimal_point_is_named_and_harms_nothing(row, slip):
    data = measured(BOX_BEHNKEN, sd=0.1)
    right = data.y[row - 1]
    data.y[row - 1] *= slip
    model = fitted(data)
    (finding,) = model.findings
    assert finding.code == "discounted-run"
    assert finding.message.startswith(f"Row {row} reads {right * slip:.4g} ")
    assert float(finding.message.split("expect ")[1].split(",")[0]) == pytest.approx(right, abs=0.6)
    assert rmse(model.predict(NEW) - dome(NEW)) < 0.25
    assert np.diff(model.quantiles(NEW, TAILS)).mean() < 2.5


@pytest.mark.parametrize(
    ("x", "top"),
    [(COMPOSITE[:15], [0, 0, 0]), (np.array(list(product(np.linspace(-1, 1, 5), repeat=2))), [0.5, 0.5])],
    ids=["at the centre", "seen by its neighbours"],
)
def test_a_sharp_peak_is_kept(x, top):
    data = measured(x, lambda x: 5 + 10 * np.exp(-((x - top) ** 2).sum(axis=1) / 0.3), sd=0.1)
    model = fitted(data)
    assert model.predict(np.array([top], float)) == pytest.approx(15, abs=1.5)
    assert "discounted-run" not in codes(model)


def test_a_repeated_run_is_believed():
    x = np.vstack([BOX_BEHNKEN, BOX_BEHNKEN[:1]])
    data = measured(x, sd=0.1)
    data.y[[0, -1]] += 8
    model = fitted(data)
    assert model.predict(x[:1]) == pytest.approx(data.y[0], abs=1.5)
    assert not model.findings


@pytest.mark.parametrize("data", [*TABLES.values(), measured(NEW[:70])], ids=[*TABLES, "large"])
def test_neither_the_order_of_the_factors_nor_their_direction_matters(data):
    order = [2, 0, 1]

    def retyped(x):
        return np.column_stack([100 - x[:, 0], x[:, 1:]])[:, order]

    model = fitted(data)
    other = fitted(replace(data, x=retyped(data.x), factors=tuple(data.factors[column] for column in order)))
    new = np.column_stack([NEW[: len(data.x), :2], data.x[:, 2]])
    assert other.predict(retyped(new)) == pytest.approx(model.predict(new), rel=1e-7)
    assert other.quantiles(retyped(new), TAILS) == pytest.approx(model.quantiles(new, TAILS), rel=1e-7)
    assert tuning(other) == pytest.approx(tuning(model))


def test_a_ratio_gives_the_same_answer_either_way_up():
    y = measured(BOX_BEHNKEN).y

    def predicted(ratio_as_typed):
        def table(x):
            return pd.DataFrame({"ratio": ratio_as_typed(20 + 10 * x[:, 0]), "time": x[:, 1], "power": x[:, 2]})

        return Regressor().fit(table(BOX_BEHNKEN), y).predict(table(NEW))

    assert predicted(np.reciprocal) == pytest.approx(predicted(np.positive), rel=1e-7)


def in_batches(seed, shifts):
    """A design, and three batches of four that close in on the optimum."""
    rng = np.random.default_rng(seed)
    batches = [rng.normal([0.45, -0.25, 0.5], spread, (4, 3)) for spread in (0.4, 0.2, 0.1)]
    data = measured(np.vstack([BOX_BEHNKEN[:13], *batches]), seed=seed)
    blocks = np.repeat(np.arange(4), [13, 4, 4, 4])
    return replace(data, y=data.y + shifts[blocks], blocks=blocks)


@pytest.mark.parametrize("size", [1, 30])
def test_large_shifts_of_small_batches_are_removed_wholly(size):
    shifts = size * np.array([1.0, -2, 3, -2])
    model = fitted(in_batches(0, shifts))
    assert model.block_effects == pytest.approx(shifts, abs=0.35)
    assert rmse(model.predict(NEW) - dome(NEW)) < 0.3
    assert tuning(model)["block_sd"] == pytest.approx(shifts.std(), rel=0.7)


def test_batches_that_do_not_differ_get_smaller_shifts_than_least_squares_gives():
    effects = []
    fixed_effects = []
    for seed in range(12):
        data = in_batches(seed, np.zeros(4))
        effects.append(fitted(data).block_effects)
        a, b, c = data.x.T
        terms = np.column_stack([np.eye(4)[data.blocks], data.x, data.x**2, a * b, a * c, b * c])
        intercepts = np.linalg.lstsq(terms, data.y)[0][:4]
        fixed_effects.append(intercepts - intercepts.mean())
    assert rmse(np.array(effects)) < 0.7 * rmse(np.array(fixed_effects))


def test_on_the_log_scale_a_block_multiplies_the_response():
    data = with_relative_noise(np.tile(BOX_BEHNKEN, (2, 1)), ic50)
    blocks = np.repeat([0, 1], 15)
    y = data.y * np.array([0.5, 2])[blocks]
    model = fitted(replace(data, y=y, blocks=blocks))
    assert model.block_effects == pytest.approx([-0.5, 1], abs=0.05)
    assert model.predict(data.x, blocks) == pytest.approx(y, rel=0.15)


def test_a_large_table_has_its_blocks_shifts_removed():
    data = measured(NEW[:90])
    blocks = np.arange(90) % 3
    model = fitted(replace(data, y=data.y + 4.0 * blocks, blocks=blocks))
    assert model.block_effects == pytest.approx([-4, 0, 4], abs=0.15)


def test_no_fold_is_fitted_of_a_table_that_is_too_large():
    data = measured(np.random.default_rng(5).random((family.MOST_SETTINGS + 1, 3)))
    (failure,) = family.fit(SPEC, data, [Task(data.rows % 5 > 0, 0)])
    assert failure.code == "too-large"
