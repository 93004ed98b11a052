"""Tunes a kernel machine's open values on a log scale, by a refined grid or by a population search."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from extractml.arrays import Bools, Columns, Floats, Ints
from extractml.config.models.kernel import KernelSpec
from extractml.models.problem import Problem
from extractml.search import Found, Objective, minimize
from extractml.stats.folds import draw_rows

# σ² moves in steps of 1/48 of a decade (5%), far finer than a score can tell apart, so that work on it is reused.
_SIGMA2_STEPS = 48
# The best values hardly move with further rows, while the cost of trying them grows as the cube.
_MOST_TUNING_ROWS = 600


@dataclass(frozen=True)
class TuningRange:
    name: str
    default: float  # where nothing is tuned
    low: float
    high: float
    points: int  # of the first grid


def sigma2_knob(spec: KernelSpec, problem: Problem, points: int) -> TuningRange:
    """Its range follows the spread of the inputs, so that it suits every normalization."""
    if spec.kernel == "linear":
        return TuningRange("sigma2", 1, 1, 1, 1)
    spread = 2 * float(problem.inputs.var(axis=0).sum()) or 1.0  # the mean squared distance between rows
    return TuningRange("sigma2", spread, spread / 30, spread * 300, points)


def tune(
    spec: KernelSpec, knobs: list[TuningRange], problem: Problem, scorer: Callable[[Bools], Objective], refinements: int
) -> tuple[dict[str, float], dict[str, Columns]]:
    """The values to use, and tables about them.

    `scorer` takes the rows to tune on. Its objective gives held-out RMSEs for rows of the knobs' values.
    """
    given = [getattr(spec, knob.name) for knob in knobs]
    values = np.array(
        [knob.default if value is None else value for knob, value in zip(knobs, given, strict=True)], float
    )
    open_ = [index for index, knob in enumerate(knobs) if given[index] is None and knob.low < knob.high]
    shown = [index for index, knob in enumerate(knobs) if knob.low < knob.high]
    tables: dict[str, Columns] = {}
    scores: dict[str, float] = {}
    if open_ and spec.tuner.method != "none" and len(np.unique(problem.training.groups[problem.free])) >= 3:
        bounds: dict[str, tuple[float, float]] = {str(name): ends for name, ends in spec.tuner.bounds.items()}
        ends = np.array([bounds.get(knobs[index].name, (knobs[index].low, knobs[index].high)) for index in open_])
        low, high = np.log10(ends).T
        steps = np.array([_SIGMA2_STEPS if knobs[index].name == "sigma2" else 1e9 for index in open_])
        objective, fixed = scorer(_tuning_rows(problem)), values

        def candidates(logs: Floats) -> Floats:
            filled = np.tile(fixed, (len(logs), 1))
            filled[:, open_] = (10 ** (np.rint(logs * steps) / steps)).clip(ends[:, 0], ends[:, 1])
            return filled

        def score(logs: Floats) -> Floats:
            return objective(candidates(logs)) * problem.scaling.y_scale

        if spec.tuner.method in ("auto", "grid"):
            points = np.array([knobs[index].points for index in open_])
            plain = spec.tuner.method == "grid"
            found = _grid(score, low, high, 2 * points - 1 if plain else points, 0 if plain else refinements)
        else:
            found = minimize(spec.tuner, score, low, high, problem.rng)
        values = candidates(found.point[None])[0]
        tables["convergence"], scores["inner held-out RMSE"] = found.convergence(), found.score
    reported = {knobs[index].name: float(values[index]) for index in shown} | scores
    tables["tuning"] = {"parameter": list(reported), "value": list(reported.values())}
    return {knob.name: float(value) for knob, value in zip(knobs, values, strict=True)}, tables


def _tuning_rows(problem: Problem) -> Bools:
    groups, rows = problem.training.groups, np.ones(len(problem.targets), bool)
    if len(rows) <= _MOST_TUNING_ROWS:
        return rows
    drawn = draw_rows(groups, problem.free, _MOST_TUNING_ROWS, problem.rng)
    return drawn if len(np.unique(groups[drawn])) >= 20 else rows


def _grid(score: Objective, low: Floats, high: Floats, points: Ints, refinements: int) -> Found:
    """A full grid, and then ever finer ones around its best point."""
    axes = [np.linspace(start, end, int(count)) for start, end, count in zip(low, high, points, strict=True)]
    spacing = (high - low) / (points - 1)
    point, best, means = (low + high) / 2, [np.inf], []
    for _ in range(refinements + 1):
        grid = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, len(axes)).clip(low, high)
        scores = np.fmin(score(grid), np.inf)
        if scores.min() < best[-1]:
            point = grid[scores.argmin()]
        best.append(min(float(scores.min()), best[-1]))
        means.append(scores.mean())
        spacing = spacing / 2
        # A knob with many points is a cheap one, and can follow a slanting valley further.
        reach = np.where(points > 15, 6, 1)
        axes = [at + gap * np.arange(-far, far + 1) for at, gap, far in zip(point, spacing, reach, strict=True)]
    return Found(point, best[-1], np.array(best[1:]), np.array(means))
