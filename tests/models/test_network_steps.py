"""The passes, the Jacobian and the damped steps, against plain calculations."""

from functools import partial
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from extractml.models.network import systems
from extractml.models.network.architecture import Architecture, activate, first_feed
from extractml.models.network.jacobian import Jacobian, outer_products
from extractml.models.network.levels import Levels, LevelSystem
from extractml.models.network.predictor import Networks
from extractml.models.network.starts import nguyen_widrow
from extractml.models.network.systems import Gradient, RowSystem, WeightSystem
from extractml.models.stacked_matrices import inverse_traces, solve

WIRINGS = ["feedforward", "cascade"]
ACTIVATIONS = ["tansig", "logsig", "purelin"]


def jacobian_at(architecture, weights, inputs, mask):
    signals = architecture.forward(weights, first_feed(inputs)[None])
    return Jacobian(architecture, architecture.backward(weights, signals, mask), signals.feeds)


def finite_differences(architecture, weights, inputs):
    """(rows, weights) for one network."""
    nudges = 1e-6 * np.eye(len(weights))
    above, below = (Networks.of(architecture, weights + sign * nudges).outputs(inputs) for sign in (1, -1))
    return (above - below).T / 2e-6


@pytest.mark.parametrize("wiring", WIRINGS)
@pytest.mark.parametrize("hidden", [(3,), (3, 2), (2, 1, 3)])
def test_jacobian_equals_finite_differences(wiring, hidden):
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(5, 2))
    for activations in product(ACTIVATIONS, repeat=len(hidden) + 1):
        architecture = Architecture((2, *hidden, 1), activations, wiring)
        weights = rng.normal(size=(2, architecture.weight_count))
        jacobian = jacobian_at(architecture, weights, inputs, np.ones((2, 5)))
        expected = [finite_differences(architecture, one, inputs) for one in weights]
        np.testing.assert_allclose(outer_products(jacobian.deltas, jacobian.feeds).mT, expected, atol=1e-7)


@given(
    wiring=st.sampled_from(WIRINGS),
    hidden=st.lists(st.integers(1, 4), min_size=1, max_size=3),
    rows=st.integers(2, 60),
    with_prior=st.booleans(),
    seed=st.integers(0, 1000),
)
def test_every_system_gives_the_plain_dense_step(wiring, hidden, rows, with_prior, seed):
    rng = np.random.default_rng(seed)
    inputs = np.column_stack([rng.normal(size=rows), np.eye(5)[rng.integers(5, size=rows)], rng.normal(size=rows)])
    architecture = Architecture((7, *hidden, 1), tuple(rng.choice(ACTIVATIONS, len(hidden) + 1)), wiring)
    weights = rng.normal(0, 0.7, (3, architecture.weight_count))
    mask = (rng.random((3, rows)) < 0.8).astype(float)
    residuals = rng.normal(size=(3, rows)) * mask
    damping = np.array([0.01, 0.3, 5.0])
    shrinkage = rng.normal(size=weights.shape) * with_prior
    jacobian = jacobian_at(architecture, weights, inputs, mask)
    if with_prior:
        feeds = [feed * rng.uniform(0.5, 2, (feed.shape[1], 1)) for feed in jacobian.feeds]
        jacobian = Jacobian(architecture, jacobian.deltas, feeds)
    steps = []
    effective = []
    for index, matrix in enumerate(outer_products(jacobian.deltas, jacobian.feeds).mT):
        normal = matrix.T @ matrix + damping[index] * np.eye(matrix.shape[1])
        steps.append(np.linalg.solve(normal, matrix.T @ residuals[index] - shrinkage[index]))
        squares = np.linalg.svd(matrix, compute_uv=False) ** 2
        effective.append((squares / (squares + damping[index])).sum())

    gradient = Gradient(jacobian, residuals, shrinkage if with_prior else None)
    eliminated = partial(LevelSystem, Levels.of(inputs, np.arange(1, 6)).partition(architecture))
    for build in (WeightSystem, RowSystem, eliminated):
        system = build(jacobian)
        for networks in (slice(None), np.array([0, 2])):
            step = system.step(networks, gradient, damping[networks])
            np.testing.assert_allclose(step, np.array(steps)[networks], rtol=1e-6, atol=1e-6)
        np.testing.assert_allclose(system.effective_weights(damping), effective, atol=1e-6)


def test_normal_equations_do_not_depend_on_how_the_rows_are_cut(monkeypatch):
    rng = np.random.default_rng(0)
    architecture = Architecture((2, 3, 1), ("tansig", "purelin"), "cascade")
    weights = rng.normal(size=(1, architecture.weight_count))
    inputs = rng.normal(size=(23, 2))
    monkeypatch.setattr(systems, "ROWS_AT_ONCE", 5)
    matrix = finite_differences(architecture, weights[0], inputs)
    system = WeightSystem(jacobian_at(architecture, weights, inputs, np.ones((1, 23))))
    np.testing.assert_allclose(system.matrix[0], matrix.T @ matrix, atol=1e-6)


def test_a_broken_matrix_spoils_only_its_own_solution():
    matrices = np.array([2 * np.eye(3), -np.eye(3)])
    np.testing.assert_allclose(solve(matrices.copy(), np.ones((2, 3))), [[0.5] * 3, [np.nan] * 3])
    np.testing.assert_allclose(inverse_traces(matrices), [1.5, np.nan])


@pytest.mark.filterwarnings("error")
def test_activations_are_right_to_rounding_however_large_the_net_input():
    net = np.concatenate([np.linspace(-40, 40, 1001), [-np.inf, -1e308, -1e4, 1e-20, 1e4, 1e308, np.inf]])
    np.testing.assert_allclose(activate("tansig", net.copy()), np.tanh(net), rtol=0, atol=5e-16)
    np.testing.assert_allclose(activate("logsig", net.copy()), expit(net), rtol=0, atol=5e-16)


@pytest.mark.parametrize(("wiring", "count"), [("feedforward", 46), ("cascade", 49)])
def test_a_3_9_1_network_has_matlabs_number_of_weights(wiring, count):
    assert Architecture((3, 9, 1), ("tansig", "purelin"), wiring).weight_count == count


def test_nguyen_widrow_spreads_the_neurons_over_the_range_of_the_inputs():
    architecture = Architecture((1, 5, 1), ("tansig", "purelin"), "feedforward")
    weights = nguyen_widrow(architecture, np.array([[100.0], [300.0]]), 1, np.random.default_rng(0))
    biases, slopes = architecture.layers(weights)[0][0].T
    np.testing.assert_allclose(np.sort(-biases / slopes), [100, 150, 200, 250, 300])
    np.testing.assert_allclose(np.abs(slopes), 0.7 * 5 / 100)


def test_garson_and_olden_by_hand():
    # Neuron 1 is 9 + 1·a − 3·b and neuron 2 is 9 + 2·a + 2·b; the output is 9 + 2·n1 − 6·n2.
    weights = np.array([[9, 1, -3, 9, 2, 2, 9, 2, -6.0]])
    garson, olden = Networks((2, 2, 1), ("tansig", "purelin"), "feedforward", weights).connection_importance()
    np.testing.assert_allclose(olden, [[2 - 12, -6 - 12]])
    np.testing.assert_allclose(garson, [[1 / 4 * 1 / 4 + 1 / 2 * 3 / 4, 3 / 4 * 1 / 4 + 1 / 2 * 3 / 4]])


@pytest.mark.parametrize("wiring", WIRINGS)
def test_oldens_weights_are_the_slopes_of_a_linear_network(wiring):
    architecture = Architecture((3, 4, 2, 1), ("purelin",) * 3, wiring)
    networks = Networks.of(architecture, np.random.default_rng(0).normal(size=(2, architecture.weight_count)))
    garson, olden = networks.connection_importance()
    np.testing.assert_allclose(olden, networks.outputs(np.eye(3)) - networks.outputs(np.zeros((1, 3))))
    np.testing.assert_allclose(garson.sum(axis=1), 1)
