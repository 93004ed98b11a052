"""One epoch of each training method. It moves the stack's weights, or says why a network can go no further."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.models.network.jacobian import Jacobian
from extractml.models.network.prior import Prior
from extractml.models.network.stack import Schedule, Stack, Stop
from extractml.models.network.systems import System

_LEAST_DAMPING, _MOST_DAMPING = 1e-12, 1e10
_LEAST_DECAY, _MOST_DECAY = 1e-9, 1e6
# The evidence is judged only once a network fits roughly; at a random start it would call everything noise.
_WARM_UP = 5
# Bayesian regularization has converged when an epoch changes its objective, and its decay, by less than these shares.
_OBJECTIVE_TOLERANCE, _DECAY_TOLERANCE = 1e-3, 1e-2


@dataclass(frozen=True)
class Stepper:
    schedule: Schedule
    prior: Prior
    system_of: Callable[[Jacobian], System]

    def step(self, stack: Stack, jacobian: Jacobian, residuals: Floats, epoch: int) -> None:
        """`residuals` are targets − outputs, and 0 in the rows that are not fitted."""
        if self.schedule.training == "br":
            self._bayesian(stack, jacobian, residuals, epoch)
        elif self.schedule.training == "lm":
            self._levenberg_marquardt(stack, jacobian, residuals)
        else:
            self._momentum(stack, jacobian, residuals)

    def _momentum(self, stack: Stack, jacobian: Jacobian, residuals: Floats) -> None:
        """Δw = m·Δw + rate·(1 − m)·(−∇MSE), as in MATLAB's traingdm."""
        descent = _descent(stack, jacobian.transposed_times(residuals), 1e-5)
        momentum = self.schedule.momentum
        stack.velocity = momentum * stack.velocity + self.schedule.learning_rate * (1 - momentum) * descent
        stack.weights += stack.velocity

    def _levenberg_marquardt(self, stack: Stack, jacobian: Jacobian, residuals: Floats) -> None:
        """Δw = (JᵀJ + μ·I)⁻¹·Jᵀr."""
        _descent(stack, jacobian.transposed_times(residuals), 1e-7)
        system = self.system_of(jacobian)

        def attempt(networks: Ints | slice) -> tuple[Floats, Floats]:
            weights = stack.weights[networks] + system.step(networks, residuals[networks], stack.damping[networks])
            return weights, _squared_error(stack, jacobian, networks, weights)

        _damp_until_lower(stack, attempt, _squares(residuals))

    def _bayesian(self, stack: Stack, jacobian: Jacobian, residuals: Floats, epoch: int) -> None:
        """Levenberg-Marquardt on |r|² + λ·|u|², where u = (w − mean) / spread and λ = α/β follows the evidence.

        With c = λ + μ, the step Δu = (JᵀJ + c·I)⁻¹·(Jᵀr − λ·u) equals (JᵀJ + c·I)⁻¹·Jᵀ(r + (λ/c)·Ju) − (λ/c)·u,
        a form that every system can solve.
        """
        architecture, mean, spread = jacobian.architecture, self.prior.mean, self.prior.spread
        scales = (layer[:, 0, :, None] for layer in architecture.layers(spread[None]))
        jacobian = Jacobian(architecture, jacobian.deltas, [a * b for a, b in zip(jacobian.feeds, scales, strict=True)])
        system = self.system_of(jacobian)
        standard = (stack.weights - mean) / spread
        misfit, size, earlier = _squares(residuals), _squares(standard), stack.decay
        stack.effective_weights = system.effective_weights(stack.decay).clip(0)
        if epoch >= _WARM_UP:
            # MacKay: α = γ / |u|² and β = (n − γ) / |r|².
            noise = misfit / np.maximum(stack.rows[:, 0] - stack.effective_weights, 1e-3)
            stack.decay = (noise * stack.effective_weights / np.maximum(size, 1e-30)).clip(_LEAST_DECAY, _MOST_DECAY)
        _descent(stack, jacobian.transposed_times(residuals) - stack.decay[:, None] * standard, 1e-7)
        projected = jacobian.times(standard)

        def attempt(networks: Ints | slice) -> tuple[Floats, Floats]:
            decay = stack.decay[networks]
            damping = decay + stack.damping[networks]
            shrink = (decay / damping)[:, None]
            step = system.step(networks, residuals[networks] + shrink * projected[networks], damping)
            moved = (1 - shrink) * standard[networks] + step
            weights = mean + spread * moved
            return weights, _squared_error(stack, jacobian, networks, weights) + decay * _squares(moved)

        before = misfit + stack.decay * size
        after = _damp_until_lower(stack, attempt, before)
        if epoch >= _WARM_UP:
            steady = np.abs(stack.decay - earlier) < _DECAY_TOLERANCE * earlier
            stack.stopped[steady & (before - after < _OBJECTIVE_TOLERANCE * before)] = Stop.CONVERGED


def _descent(stack: Stack, pull: Floats, least: float) -> Floats:
    """−∇MSE from Jᵀr. A network on flat ground stops."""
    descent = pull * (2 / stack.rows[:, :1])
    stack.stopped[_squares(descent) < least**2] = Stop.GRADIENT
    return descent


def _damp_until_lower(stack: Stack, attempt: Callable[[Ints | slice], tuple[Floats, Floats]], before: Floats) -> Floats:
    """Takes each step that lowers the objective, and tries the others again with ten times the damping."""
    after = before.copy()
    trying = np.flatnonzero(stack.stopped == Stop.RUNNING)
    while len(trying):
        weights, objective = attempt(slice(None) if len(trying) == len(before) else trying)
        lower = objective < before[trying]
        moved, trying = trying[lower], trying[~lower]
        stack.weights[moved], after[moved] = weights[lower], objective[lower]
        stack.damping[moved] = np.maximum(0.1 * stack.damping[moved], _LEAST_DAMPING)
        stack.damping[trying] *= 10
        stuck = stack.damping[trying] > _MOST_DAMPING
        stack.stopped[trying[stuck]] = Stop.DAMPING
        trying = trying[~stuck]
    return after


def _squared_error(stack: Stack, jacobian: Jacobian, networks: Ints | slice, weights: Floats) -> Floats:
    outputs = jacobian.architecture.forward(weights, stack.feed[networks])[1]
    return _squares((stack.targets[networks] - outputs) * stack.fitted[networks])


def _squares(values: Floats) -> Floats:
    return (values * values).sum(axis=1)
