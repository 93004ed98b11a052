"""Nonlinear least squares for many small curves at once."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from extractml.arrays import Bools, Floats, Ints

# Takes parameters as (..., curves, parameters) and the numbers of those curves; gives (..., curves, points).
Residuals = Callable[[Floats, Ints], Floats]

_MOST_STEPS = 200  # only a curve whose parameters the data do not determine takes so many
_TOLERANCE = 1e-13  # the share of the SSE that a step must promise to gain
_NUDGE = 1e-5  # for central differences, of parameters that are scaled to about 1
_FIRST_DAMPING = 1e-3
_LEAST_DAMPING = 1e-14  # keeps the equations solvable where a parameter has no effect


class FittedCurves(NamedTuple):
    """The best parameters of each curve, with the residuals and their Jacobian there."""

    parameters: Floats  # (curves, parameters)
    residuals: Floats  # (curves, points)
    jacobian: Floats  # (curves, points, parameters)


def fit_curves(residuals: Residuals, guesses: Floats, lowest: Floats | float, highest: Floats | float) -> FittedCurves:
    """Minimizes each curve's sum of squares within bounds, by Levenberg and Marquardt's method.

    A curve's result does not depend on the others in its batch.
    """
    parameters = guesses.copy()
    moving = np.arange(len(guesses))
    misses, jacobian = _with_slopes(residuals, parameters, moving)
    damping = np.full(len(guesses), _FIRST_DAMPING)
    for _ in range(_MOST_STEPS):
        here = parameters[moving]
        step = _step(misses[moving], jacobian[moving], damping[moving], here <= lowest, here >= highest)
        sse = (misses[moving] ** 2).sum(axis=1)
        change = (jacobian[moving] @ step[..., None])[..., 0]
        promised = -(change * (2 * misses[moving] + change)).sum(axis=1)
        trial = np.clip(here + step, lowest, highest)
        trial_misses, trial_jacobian = _with_slopes(residuals, trial, moving)
        gained = sse - (trial_misses**2).sum(axis=1)

        is_better = gained > 0
        improved = moving[is_better]
        parameters[improved] = trial[is_better]
        misses[improved] = trial_misses[is_better]
        jacobian[improved] = trial_jacobian[is_better]
        # Steps grow where they gain what they promise, and shrink where they do not.
        factor = np.select([gained > 0.75 * promised, gained > 0.25 * promised], [1 / 3, 1], 4)
        damping[moving] = np.maximum(damping[moving] * factor, _LEAST_DAMPING)
        moving = moving[(promised > _TOLERANCE * sse) & (trial != here).any(axis=1)]
        if not len(moving):
            break
    return FittedCurves(parameters, misses, jacobian)


def _with_slopes(residuals: Residuals, parameters: Floats, curves: Ints) -> tuple[Floats, Floats]:
    """The residuals and their Jacobian, from one call."""
    size = parameters.shape[1]
    nudges = _NUDGE * np.vstack([np.zeros(size), np.eye(size), -np.eye(size)])
    values = residuals(parameters + nudges[:, None], curves)
    slopes = (values[1 : size + 1] - values[size + 1 :]) / (2 * _NUDGE)
    return values[0], slopes.transpose(1, 2, 0)


def _step(misses: Floats, jacobian: Floats, damping: Floats, at_lowest: Bools, at_highest: Bools) -> Floats:
    """Solves (JᵀJ + λI) step = −Jᵀr, with each parameter held that presses against its bound."""
    gradient = (misses[:, None] @ jacobian)[:, 0]
    is_free = ~((at_lowest & (gradient > 0)) | (at_highest & (gradient < 0)))
    jacobian = jacobian * is_free[:, None]
    curvature = jacobian.transpose(0, 2, 1) @ jacobian
    ridge = damping * np.trace(curvature, axis1=1, axis2=2) + 1e-300
    curvature += ridge[:, None, None] * np.eye(gradient.shape[1])
    return -np.linalg.solve(curvature, (gradient * is_free)[..., None])[..., 0]
