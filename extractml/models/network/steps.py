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

_LEAST_DAMPING, _MOST_DAMPING = 1e-12, 1e10
_LEAST_DECAY, _MOST_DECAY = 1e-9, 1e6
# The evidence is judged only once a network fits roughly; at a random start it would call everything noise.
_WARM_UP = 5
# Bayesian regularization has converged when an epoch changes its objective, and its decay, by less than these shares.
_OBJECTIVE_TOLERANCE, _DECAY_TOLERANCE = 1e-3, 1e-2


@dataclass(frozen=True)
class Stepper:
    architecture: Architecture
    schedule: Schedule
    prior: Prior
    system_of: Callable[[Jacobian], DampedSystem]

    def step(self, stack: Stack, signals: Signals, epoch: int) -> None:
        """Changes the stack in place, and keeps `signals` true to its weights."""
        deltas = self.architecture.backward(stack.weights, signals, stack.fitted)
        pull = Gradient(
            Jacobian(self.architecture, deltas, signals.feeds), (stack.targets - signals.outputs) * stack.fitted
        )
        if self.schedule.training == "br":
            self._bayesian(stack, signals, pull, epoch)
        elif self.schedule.training == "lm":
            self._levenberg_marquardt(stack, signals, pull)
        else:
            self._momentum(stack, signals, pull)

    def _momentum(self, stack: Stack, signals: Signals, pull: Gradient) -> None:
        """Δw = m·Δw + rate·(1 − m)·(−∇MSE), as in MATLAB's traingdm."""
        _stop_where_flat(stack, pull, 1e-5)
        descent, momentum = pull.total * (2 / stack.rows[:, :1]), self.schedule.momentum
        stack.velocity = momentum * stack.velocity + self.schedule.learning_rate * (1 - momentum) * descent
        stack.weights += stack.velocity
        signals.put(slice(None), self.architecture.forward(stack.weights, stack.feed))

    def _levenberg_marquardt(self, stack: Stack, signals: Signals, pull: Gradient) -> None:
        """Δw = (JᵀJ + μ·I)⁻¹·Jᵀr."""
        _stop_where_flat(stack, pull, 1e-7)
        system = self.system_of(pull.jacobian)

        def propose(networks: Ints | slice) -> tuple[Floats, float]:
            return stack.weights[networks] + system.step(networks, pull, stack.damping[networks]), 0.0

        self._damp_until_lower(stack, signals, propose, _squares(pull.residuals))

    def _bayesian(self, stack: Stack, signals: Signals, pull: Gradient, epoch: int) -> None:
        """Levenberg-Marquardt on |r|² + λ·|u|², where u = (w − mean) / spread and λ = α/β follows the evidence.

        Δu = (JᵀJ + (λ + μ)·I)⁻¹·(Jᵀr − λ·u), with J taken by u.
        """
        mean, spread = self.prior.mean, self.prior.spread
        scales = (layer[:, 0, :, None] for layer in self.architecture.layers(spread[None]))
        feeds: list[Floats] = [feed * scale for feed, scale in zip(signals.feeds, scales, strict=True)]
        jacobian = Jacobian(self.architecture, pull.jacobian.deltas, feeds)
        system, standard = self.system_of(jacobian), (stack.weights - mean) / spread
        misfit, size, earlier = _squares(pull.residuals), _squares(standard), stack.decay
        stack.effective_weights = system.effective_weights(stack.decay).clip(0)
        if epoch >= _WARM_UP:
            # MacKay: α = γ / |u|² and β = (n − γ) / |r|². Replicate assays count once in n, or their closeness
            # would be taken for the noise level.
            rows = stack.independent_rows
            noise = misfit / np.maximum(rows - stack.effective_weights, 0.01 * rows)
            stack.decay = (noise * stack.effective_weights / np.maximum(size, 1e-30)).clip(_LEAST_DECAY, _MOST_DECAY)
        pull = Gradient(jacobian, pull.residuals, stack.decay[:, None] * standard)
        _stop_where_flat(stack, pull, 1e-7)

        def propose(networks: Ints | slice) -> tuple[Floats, Floats]:
            decay = stack.decay[networks]
            moved = standard[networks] + system.step(networks, pull, decay + stack.damping[networks])
            return mean + spread * moved, decay * _squares(moved)

        before = misfit + stack.decay * size
        after = self._damp_until_lower(stack, signals, propose, before)
        if epoch >= _WARM_UP:
            steady = np.abs(stack.decay - earlier) < _DECAY_TOLERANCE * earlier
            stack.stopped[steady & (before - after < _OBJECTIVE_TOLERANCE * before)] = Stop.CONVERGED

    def _damp_until_lower(self, stack: Stack, signals: Signals, propose: Proposal, before: Floats) -> Floats:
        """Takes each step that lowers the objective, and tries the others again with more damping."""
        after = before.copy()
        trying = np.flatnonzero(stack.stopped == Stop.RUNNING)
        while len(trying):
            networks = slice(None) if len(trying) == len(before) else trying
            weights, penalty = propose(networks)
            trial = self.architecture.forward(weights, of_networks(stack.feed, networks))
            objective = _squares((stack.targets[networks] - trial.outputs) * stack.fitted[networks]) + penalty
            lower = objective < before[networks]
            moved, trying = trying[lower], trying[~lower]
            if len(moved):
                stack.weights[moved], after[moved] = weights[lower], objective[lower]
                stack.damping[moved] = np.maximum(self.schedule.mu_dec * stack.damping[moved], _LEAST_DAMPING)
                signals.put(moved, trial.take(lower))
            if len(trying):
                stack.damping[trying] *= self.schedule.mu_inc
                stuck = stack.damping[trying] > _MOST_DAMPING
                stack.stopped[trying[stuck]] = Stop.DAMPING
                trying = trying[~stuck]
        return after


def _stop_where_flat(stack: Stack, pull: Gradient, least: float) -> None:
    """Where |∇MSE| is below `least`."""
    stack.stopped[_squares(pull.total) < (least / 2 * stack.rows[:, 0]) ** 2] = Stop.GRADIENT


def _squares(values: Floats) -> Floats:
    return np.vecdot(values, values)
