"""Fits one kind of curve to many time courses at once."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.lab.curve_fitting import fit_curves
from extractml.lab.kinetics.curves import BOUND, MODELS, KineticFit
from extractml.lab.kinetics.reading import TimeCourse

_MOST_START_TIMES = 200  # a logged curve of many points needs no more to find a start
_MOST_LEVERAGE = 0.9  # a point that sets a parameter alone would otherwise get an endless error


class _Points(NamedTuple):
    """A course's readings after time 0, scaled so that the last time and the farthest yield are 1."""

    time: Floats
    rise: Floats
    start: float
    span: float
    duration: float


def fit_model(name: str, courses: Sequence[TimeCourse], cumulative: bool) -> list[KineticFit]:
    """Fits a curve to each course by least squares, from the best points of a grid of shapes.

    A `cumulative` yield carries the errors of all earlier fractions, so the fractions themselves are fitted.
    """
    scaled = [_scaled(course, cumulative) for course in courses]
    by_length: dict[int, list[int]] = {}
    for index, points in enumerate(scaled):
        by_length.setdefault(len(points.time), []).append(index)
    fits: dict[int, KineticFit] = {}
    for indices in by_length.values():
        fits.update(zip(indices, _fit_batch(name, [scaled[index] for index in indices], cumulative), strict=True))
    return [fits[index] for index in range(len(courses))]


def _scaled(course: TimeCourse, cumulative: bool) -> _Points:
    time, y = course.later
    if cumulative:
        time, y = course.later_means
    span = float(np.abs(y - course.start).max())
    duration = float(time.max())
    return _Points(time / duration, (y - course.start) / span, course.start, span, duration)


def _fit_batch(name: str, batch: list[_Points], cumulative: bool) -> list[KineticFit]:
    """Fits courses with equally many points."""
    guesses = np.array([_best_starts(name, points) for points in batch])
    _, tries, size = guesses.shape
    times = np.repeat([points.time for points in batch], tries, axis=0)
    rises = np.repeat([points.rise for points in batch], tries, axis=0)

    def residuals(free: Floats, curves: Ints) -> Floats:
        log_amplitude, *of_shape = np.moveaxis(free, -1, 0)[..., None]
        misses = np.exp(log_amplitude) * MODELS[name].shape(times[curves], *of_shape) - rises[curves]
        if cumulative:
            return np.diff(misses, prepend=0)
        return misses

    found = fit_curves(residuals, guesses.reshape(-1, size), -BOUND, BOUND)
    sse = (found.residuals**2).sum(axis=1).reshape(-1, tries)
    winners = tries * np.arange(len(batch)) + sse.argmin(axis=1)
    return [
        _with_errors(name, points, found.parameters[best], found.residuals[best], found.jacobian[best], cumulative)
        for points, best in zip(batch, winners, strict=True)
    ]


def _with_errors(
    name: str, points: _Points, free: Floats, residuals: Floats, jacobian: Floats, cumulative: bool
) -> KineticFit:
    """The fitted curve, with the covariance of its parameters."""
    if name == "two-site" and free[1] < free[2]:
        # The fast site comes first: swap the rates, and turn the share f into 1 − f.
        swapped = [0, 2, 1, 3]
        signs = [1, 1, 1, -1]
        free = free[swapped] * signs
        jacobian = jacobian[:, swapped] * signs
    # With J = U S Vᵀ, the covariance s² (JᵀJ)⁻¹ is (s V / S)(s V / S)ᵀ.
    of_points, singular, directions = np.linalg.svd(jacobian, full_matrices=False)
    inverse = directions.T / np.maximum(singular, 1e-12)
    influence = inverse @ of_points.T
    sse = float(residuals @ residuals)
    df = len(residuals) - len(free)
    spread = inverse * np.sqrt(max(sse / df, 1e-18))
    if cumulative:
        leverage = np.minimum((of_points**2).sum(axis=1), _MOST_LEVERAGE)
        spread = _widened(spread, influence * residuals / (1 - leverage))
    return KineticFit(
        name=name,
        free=free,
        spread=spread,
        df=df,
        influence=influence / points.span,
        start=points.start,
        span=points.span,
        duration=points.duration,
        n=len(residuals),
        sse=sse * points.span**2,
    )


def _widened(spread: Floats, sandwich: Floats) -> Floats:
    """Widens a spread wherever the sandwich estimate (HC3) is wider, as large fractions often have larger errors."""
    # In units of the plain spread, each direction keeps the larger of 1 and the sandwich's SD.
    axes, sds, _ = np.linalg.svd(np.linalg.pinv(spread) @ sandwich, full_matrices=False)
    return spread @ axes * np.maximum(sds, 1)


def _best_starts(name: str, points: _Points) -> Floats:
    """The grid's closest curves, one for each parameter of the shape.

    A shape g fits best with the amplitude a = Σgy / Σg², and its SSE is a (a Σg² − 2 Σgy) plus a constant.
    """
    model = MODELS[name]
    times, time_of_point, counts = np.unique(points.time, return_inverse=True, return_counts=True)
    thinned = slice(None, None, len(times) // _MOST_START_TIMES + 1)
    shapes = _grid_shapes(name, tuple(times[thinned]))
    products = shapes @ np.bincount(time_of_point, points.rise)[thinned]
    squares = shapes**2 @ counts[thinned]
    amplitudes = np.clip(products / squares, 1e-4, 1e4)  # positive, and well within the bounds
    tries = model.size - 1
    closest = np.argpartition(amplitudes * (amplitudes * squares - 2 * products), tries)[:tries]
    return np.column_stack([np.log(amplitudes[closest]), model.starts[closest]])


@lru_cache(maxsize=1)  # the courses of a table mostly share their times
def _grid_shapes(name: str, times: tuple[float, ...]) -> Floats:
    model = MODELS[name]
    return model.shape(np.array(times), *model.starts.T[..., None])
