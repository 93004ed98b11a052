"""Tunes a kernel machine's open values on a log scale, by a refined grid or by a population search."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from extractml.arrays import Bools, Columns, Floats, Ints
from extractml.config.models.kernel import KernelSpec
from extractml.models.problem import Problem
from extractml.search import Objective, SearchResult, minimize
from extractml.stats.folds import draw_rows

# σ² moves in steps of 1/48 of a decade (5%), far finer than a score can tell apart, so that work on it is reused.
_SIGMA2_STEPS = 48
# The best values hardly move with further rows, while the cost of trying them grows as the cube.
_MOST_TUNING_ROWS = 600
# Other values move in steps so fine that they are as good as continuous.
_FINE_STEPS = 1e9
# With fewer groups to hold out, a score says nothing, and the defaults are used.
_LEAST_GROUPS = 3
# A draw of tuning rows with fewer groups cannot stand for the table.
_LEAST_DRAWN_GROUPS = 20
# A value with more grid points than this is a cheap one, and may follow a slanting valley for this many steps.
_MANY_POINTS = 15
_LONG_REACH = 6


@dataclass(frozen=True)
class TuningRange:
    """Where a hyperparameter is sought."""

    name: str
    default: float  # where nothing is tuned
    low: float
    high: float
    points: int  # of the first grid


def sigma2_range(spec: KernelSpec, problem: Problem, points: int) -> TuningRange:
    """Gives the range of σ². It follows the spread of the inputs, so that it suits every normalization."""
    if spec.kernel == "linear":
        return TuningRange("sigma2", default=1, low=1, high=1, points=1)
    spread = 2 * float(problem.inputs.var(axis=0).sum()) or 1.0  # the mean squared distance between rows
    return TuningRange("sigma2", default=spread, low=spread / 30, high=spread * 300, points=points)


def tune(
    spec: KernelSpec,
    ranges: list[TuningRange],
    problem: Problem,
    objective_on: Callable[[Bools], Objective],
    refinements: int,
) -> tuple[dict[str, float], dict[str, Columns]]:
    """Chooses the hyperparameters that the spec leaves open.

    Args:
        spec: Gives the fixed values and the tuner.
        ranges: One for each hyperparameter. One without width does not apply to this kernel.
        problem: The training rows.
        objective_on: Takes the rows to tune on. Its objective gives held-out RMSEs for rows of values, as in `ranges`.
        refinements: How often the `auto` tuner refines its grid.

    Returns:
        The value of every hyperparameter by name, and tables about the tuning.
    """
    values = np.array([limits.default for limits in ranges], float)
    open_ranges = {}
    for index, limits in enumerate(ranges):
        given = getattr(spec, limits.name)
        if given is not None:
            values[index] = given
        elif limits.low < limits.high:
            open_ranges[index] = limits

    tables: dict[str, Columns] = {}
    scores = {}
    free_groups = np.unique(problem.training.groups[problem.free])
    if open_ranges and spec.tuner.method != "none" and len(free_groups) >= _LEAST_GROUPS:
        space = _LogSpace(spec, values, open_ranges)
        found = _search(spec, space, problem, objective_on(_tuning_rows(problem)), refinements)
        values = space.values_at(found.point[None])[0]
        tables["convergence"] = found.convergence()
        scores["inner held-out RMSE"] = found.score

    chosen = {limits.name: float(value) for limits, value in zip(ranges, values, strict=True)}
    reported = {limits.name: chosen[limits.name] for limits in ranges if limits.low < limits.high} | scores
    tables["tuning"] = {"parameter": list(reported), "value": list(reported.values())}
    return chosen, tables


class _LogSpace:
    """The box that a search sees: the base-10 logarithms of the open hyperparameters."""

    def __init__(self, spec: KernelSpec, values: Floats, open_ranges: dict[int, TuningRange]) -> None:
        """`open_ranges` are keyed by their places in `values`; the other values stay fixed."""
        given_bounds = {str(name): ends for name, ends in spec.tuner.bounds.items()}
        ranges = list(open_ranges.values())
        self.values = values
        self.open_places = list(open_ranges)
        self.bounds = np.array([given_bounds.get(limits.name, (limits.low, limits.high)) for limits in ranges])
        self.low, self.high = np.log10(self.bounds).T
        self.steps = np.array([_SIGMA2_STEPS if limits.name == "sigma2" else _FINE_STEPS for limits in ranges])
        self.points = np.array([limits.points for limits in ranges])

    def values_at(self, logs: Floats) -> Floats:
        """Turns points of the box into rows of all values, rounded to their steps."""
        rounded = 10 ** (np.rint(logs * self.steps) / self.steps)
        values = np.tile(self.values, (len(logs), 1))
        values[:, self.open_places] = rounded.clip(self.bounds[:, 0], self.bounds[:, 1])
        return values


def _search(
    spec: KernelSpec, space: _LogSpace, problem: Problem, objective: Objective, refinements: int
) -> SearchResult:
    """Runs the spec's tuner, on scores in the response's units."""

    def score(logs: Floats) -> Floats:
        return objective(space.values_at(logs)) * problem.scaling.y_scale

    if spec.tuner.method == "auto":
        return _grid_search(score, space.low, space.high, space.points, refinements)
    if spec.tuner.method == "grid":
        # A single grid, twice as fine.
        return _grid_search(score, space.low, space.high, 2 * space.points - 1, refinements=0)
    return minimize(spec.tuner, score, space.low, space.high, problem.rng)


def _tuning_rows(problem: Problem) -> Bools:
    """Chooses the rows to tune on: all of them or, of a large table, a draw of whole groups."""
    all_rows = np.ones(len(problem.targets), bool)
    if len(all_rows) <= _MOST_TUNING_ROWS:
        return all_rows
    groups = problem.training.groups
    drawn = draw_rows(groups, problem.free, _MOST_TUNING_ROWS, problem.rng)
    if len(np.unique(groups[drawn])) < _LEAST_DRAWN_GROUPS:
        return all_rows
    return drawn


def _grid_search(score: Objective, low: Floats, high: Floats, points: Ints, refinements: int) -> SearchResult:
    """Scores a full grid, and then ever finer ones around the best point."""
    axes = [np.linspace(start, end, int(count)) for start, end, count in zip(low, high, points, strict=True)]
    spacing = (high - low) / (points - 1)
    reach = np.where(points > _MANY_POINTS, _LONG_REACH, 1)
    best_point = (low + high) / 2
    best_score = np.inf
    best = []
    means = []
    for _ in range(refinements + 1):
        grid = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, len(axes)).clip(low, high)
        scores = np.fmin(score(grid), np.inf)  # NaN becomes ∞
        if scores.min() < best_score:
            best_point = grid[scores.argmin()]
            best_score = float(scores.min())
        best.append(best_score)
        means.append(scores.mean())
        spacing = spacing / 2
        axes = [
            centre + gap * np.arange(-steps, steps + 1)
            for centre, gap, steps in zip(best_point, spacing, reach, strict=True)
        ]
    return SearchResult(best_point, best_score, np.array(best), np.array(means))
