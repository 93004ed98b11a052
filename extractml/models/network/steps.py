"""One epoch of each training method. It moves the stack's weights, or says why a network can go no further."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.models.network.architecture import Architecture, Signals, of_networks
from extractml.models.network.jacobian import Jacobian
from extractml.models.network.prior import Prior
from extractml.models.network.stack import Schedule, Stack, Stop
from extractml.models.network.systems import DampedSystem, Gradient

# For some of a stack's networks: the weights after a step at their present damping, and the penalty on those weights.
Proposal = Callable[[Ints | slice], tuple[Floats, Floats | float]]

# μ stays above 0, so that multiplying can raise it again. Training gives up at MATLAB's largest μ.
_LEAST_DAMPING = 1e-12
_MOST_DAMPING = 1e10
# A μ below this share of the decay hardly changes the step, so a refused step is not tried again with one.
_TELLING_DAMPING = 0.01
# MATLAB's `min_grad`, for lm and br and for gdm.
_LEAST_GRADIENT = 1e-7
_LEAST_MOMENTUM_GRADIENT = 1e-5
# The decay stays positive and finite, even for a perfect fit or for pure noise.
_LEAST_DECAY = 1e-9
_MOST_DECAY = 1e6
# These keep MacKay's divisors, n − γ (as a share of n) and |u|², above 0.
_LEAST_RESIDUAL_SHARE = 0.01
_LEAST_WEIGHT_SQUARES = 1e-30
# The evidence is judged only once a network fits roughly; at a random start it would call everything noise.
_WARM_UP_EPOCHS = 5
# Bayesian regularization has converged when an epoch changes its objective, and its decay, by less than these shares.
_OBJECTIVE_TOLERANCE = 1e-3
_DECAY_TOLERANCE = 1e-2


@dataclass(frozen=True)
class Stepper:
    """Takes the steps of one training method, for networks of one architecture."""

    architecture: Architecture
    schedule: Schedule
    prior: Prior
    system_of: Callable[[Jacobian], DampedSystem]

    def step(self, stack: Stack, signals: Signals, epoch: int) -> None:
        """Trains the stack for one epoch in place, and keeps `signals` true to its weights."""
        deltas = self.architecture.backward(stack.weights, signals, stack.fitted)
        residuals = (stack.targets - signals.outputs) * stack.fitted
        gradient = Gradient(Jacobian(self.architecture, deltas, signals.feeds), residuals)
        if self.schedule.training == "br":
            self._bayesian(stack, signals, gradient, epoch)
        elif self.schedule.training == "lm":
            self._levenberg_marquardt(stack, signals, gradient)
        else:
            self._momentum(stack, signals, gradient)

    def _momentum(self, stack: Stack, signals: Signals, gradient: Gradient) -> None:
        """Descends by Δw = m·Δw + rate·(1 − m)·(−∇MSE), as in MATLAB's traingdm."""
        _stop_where_flat(stack, gradient, _LEAST_MOMENTUM_GRADIENT)
        descent = gradient.total * (2 / stack.row_counts[:, :1])
        momentum = self.schedule.momentum
        stack.velocity = momentum * stack.velocity + self.schedule.learning_rate * (1 - momentum) * descent
        stack.weights += stack.velocity
        signals.put(slice(None), self.architecture.forward(stack.weights, stack.feed))

    def _levenberg_marquardt(self, stack: Stack, signals: Signals, gradient: Gradient) -> None:
        """Steps by Δw = (JᵀJ + μ·I)⁻¹·Jᵀr."""
        _stop_where_flat(stack, gradient, _LEAST_GRADIENT)
        system = self.system_of(gradient.jacobian)

        def propose(networks: Ints | slice) -> tuple[Floats, float]:
            step = system.step(networks, gradient, stack.damping[networks])
            return stack.weights[networks] + step, 0.0

        self._damp_until_lower(stack, signals, propose, _squares(gradient.residuals))

    def _bayesian(self, stack: Stack, signals: Signals, gradient: Gradient, epoch: int) -> None:
        """Takes a Levenberg-Marquardt step with Bayesian regularization.

        The objective is |r|² + λ·|u|², where u = (w − mean) / spread and λ = α/β follows the evidence.
        Δu = (JᵀJ + (λ + μ)·I)⁻¹·(Jᵀr − λ·u), with J taken by u.
        """
        jacobian = self._by_standardized_weights(gradient.jacobian)
        system = self.system_of(jacobian)
        standardized = (stack.weights - self.prior.mean) / self.prior.spread
        residual_squares = _squares(gradient.residuals)
        weight_squares = _squares(standardized)
        earlier_decay = stack.decay
        stack.effective_weights = system.effective_weights(stack.decay).clip(0)
        if epoch >= _WARM_UP_EPOCHS:
            stack.decay = _decay_by_evidence(stack, residual_squares, weight_squares)
        gradient = Gradient(jacobian, gradient.residuals, stack.decay[:, None] * standardized)
        _stop_where_flat(stack, gradient, _LEAST_GRADIENT)

        def propose(networks: Ints | slice) -> tuple[Floats, Floats]:
            decay = stack.decay[networks]
            moved = standardized[networks] + system.step(networks, gradient, decay + stack.damping[networks])
            return self.prior.mean + self.prior.spread * moved, decay * _squares(moved)

        before = residual_squares + stack.decay * weight_squares
        after = self._damp_until_lower(stack, signals, propose, before)
        if epoch >= _WARM_UP_EPOCHS:
            steady_decay = np.abs(stack.decay - earlier_decay) < _DECAY_TOLERANCE * earlier_decay
            steady_objective = before - after < _OBJECTIVE_TOLERANCE * before
            stack.stopped[steady_decay & steady_objective] = Stop.CONVERGED

    def _by_standardized_weights(self, jacobian: Jacobian) -> Jacobian:
        """Turns J by w into J by u. A layer's neurons share their spreads, so scaling its feed is enough."""
        spreads = self.architecture.layers(self.prior.spread[None])
        feeds: list[Floats] = [
            feed * spread[:, 0, :, None] for feed, spread in zip(jacobian.feeds, spreads, strict=True)
        ]
        return Jacobian(self.architecture, jacobian.deltas, feeds)

    def _damp_until_lower(self, stack: Stack, signals: Signals, propose: Proposal, before: Floats) -> Floats:
        """Takes each step that lowers the objective, and tries the others again with more damping.

        Returns each network's objective afterwards.
        """
        after = before.copy()
        trying = np.flatnonzero(stack.stopped == Stop.RUNNING)
        while len(trying):
            # A slice selects all networks without copying their arrays.
            networks = slice(None) if len(trying) == len(before) else trying
            weights, penalty = propose(networks)
            proposed = self.architecture.forward(weights, of_networks(stack.feed, networks))
            residuals = (stack.targets[networks] - proposed.outputs) * stack.fitted[networks]
            objective = _squares(residuals) + penalty
            lower = objective < before[networks]
            moved = trying[lower]
            if len(moved):
                stack.weights[moved] = weights[lower]
                stack.damping[moved] = np.maximum(self.schedule.mu_dec * stack.damping[moved], _LEAST_DAMPING)
                signals.put(moved, proposed.take(lower))
                after[moved] = objective[lower]
            trying = trying[~lower]
            if len(trying):
                stack.damping[trying] = self._raised_damping(stack, trying)
                stuck = stack.damping[trying] > _MOST_DAMPING
                stack.stopped[trying[stuck]] = Stop.DAMPING
                trying = trying[~stuck]
        return after

    def _raised_damping(self, stack: Stack, refused: Ints) -> Floats:
        """The next μ for networks whose step was refused."""
        raised = self.schedule.mu_inc * stack.damping[refused]
        if self.schedule.training == "br":
            return np.maximum(raised, _TELLING_DAMPING * stack.decay[refused])
        return raised


def _decay_by_evidence(stack: Stack, residual_squares: Floats, weight_squares: Floats) -> Floats:
    """Updates λ = α/β by MacKay's α = γ / |u|² and β = (n − γ) / |r|²."""
    # Replicate assays count once in n, or their closeness would be taken for the noise level.
    rows = stack.independent_rows
    noise_variance = residual_squares / np.maximum(rows - stack.effective_weights, _LEAST_RESIDUAL_SHARE * rows)
    decay = noise_variance * stack.effective_weights / np.maximum(weight_squares, _LEAST_WEIGHT_SQUARES)
    return decay.clip(_LEAST_DECAY, _MOST_DECAY)


def _stop_where_flat(stack: Stack, gradient: Gradient, least: float) -> None:
    """Stops the networks whose |∇MSE| = 2·|Jᵀr − s| / n is below `least`."""
    limit = least / 2 * stack.row_counts[:, 0]
    stack.stopped[_squares(gradient.total) < limit**2] = Stop.GRADIENT


def _squares(values: Floats) -> Floats:
    """Sums the squares along the last axis."""
    return np.vecdot(values, values)
