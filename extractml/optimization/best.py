"""Searches a landscape for the best conditions, and for distinct alternatives."""

from dataclasses import dataclass

import numpy as np

from extractml.arrays import Floats
from extractml.config.optimize import OptimizeSpec
from extractml.errors import InputError
from extractml.optimization.conflict import conflict_error
from extractml.optimization.goals import UNMET, rank_within_limits
from extractml.optimization.landscape import Landscape
from extractml.optimization.polish import climb
from extractml.optimization.region import SearchRegion
from extractml.optimization.rounding import rounded, settle
from extractml.search import minimize

PEAKS_APART = 0.25  # of a factor's range: closer starts would climb the same peak
_ALTERNATIVES_APART = 0.15  # closer conditions are no real alternative
_SAME_OPTIMUM = 1e-3  # closer results of two climbs are one optimum
_SCAN = 2048  # points, in a region of up to four factors
_MOST_EFFORT = 32  # times that, in a large one
_MOST_VISITED = 4 * _SCAN  # of a population search's points, kept as alternatives
_STARTS = 6
_USUAL_SOLUTIONS = 5


@dataclass(frozen=True)
class Best:
    """What a search found."""

    points: Floats  # settable, best first
    exact: Floats  # the best before rounding
    scanned: Floats  # all over the region
    leaders: Floats | None = None  # a population search's best point after each generation


def find_best(landscape: Landscape, spec: OptimizeSpec, rng: np.random.Generator) -> Best:
    """Finds the exact optima by the spec's method, and then the best points that the apparatus can set."""
    region = landscape.region
    scanned = region.sample(_scan_size(region), rng)
    _refuse_unbounded(landscape, scanned)
    if spec.method == "auto":
        visited = scanned
        leaders = None
        peaks = distinct(region, landscape.best_first(scanned), _STARTS, PEAKS_APART)
        optima = np.array([climb(landscape, start) for start in peaks])
    else:
        visited, leaders = _evolve(landscape, spec, rng)
        optima = leaders[-1:]
        if landscape.loss(optima)[0] >= UNMET:  # whether limits can be met must not depend on the search's luck
            optima = find_best(landscape, OptimizeSpec(), rng).exact[None]
    optima = distinct(region, landscape.best_first(optima), _STARTS, _SAME_OPTIMUM)
    if landscape.loss(optima[:1])[0] >= UNMET:
        raise conflict_error(landscape, optima[0], scanned)

    settable = _settable_points(landscape, spec, optima, visited, rng)
    losses = landscape.loss(settable)
    if losses.min() >= UNMET:
        raise conflict_error(landscape, settable[losses.argmin()], scanned, " at the factors' steps")
    ranked = settable[rank_within_limits(losses)]
    points = distinct(region, ranked, spec.solutions or _USUAL_SOLUTIONS, _ALTERNATIVES_APART)
    return Best(points, optima[0], scanned, leaders)


def distinct(region: SearchRegion, ranked: Floats, count: int, apart: float) -> Floats:
    """Picks the first few points that lie at least so far from each other."""
    chosen: list[Floats] = []
    while len(ranked) and len(chosen) < count:
        chosen.append(ranked[0])
        ranked = ranked[region.distances(ranked, ranked[0]) >= apart]
    return np.array(chosen)


def _scan_size(region: SearchRegion) -> int:
    """Grows the scan with the numeric factors, and with the combinations of categorical levels."""
    level_counts = (region.high - region.low + 1)[region.categorical]
    combinations = float(np.prod(level_counts))
    effort = max(combinations**0.5, int(region.movable.sum()) / 4, 1)
    return int(_SCAN * min(effort, _MOST_EFFORT))


def _refuse_unbounded(landscape: Landscape, scanned: Floats) -> None:
    """Refuses to maximize a response whose inverse transform has a pole in the region."""
    for goal in landscape.goals.goals:
        model = landscape.models.get(goal.name)
        if not model or model.transform.power >= 0 or goal.direction != "maximize":
            continue
        if np.isinf(model.predict(scanned)).any():
            raise InputError(
                f"optimize: the fitted {model.transform.written(goal.name)} falls to 0 inside the region, so the model "
                f"puts no upper end to {goal.name}. Use `transform: log` or another model, or narrow the `bounds`.",
                key="optimize",
            )


def _settable_points(
    landscape: Landscape, spec: OptimizeSpec, optima: Floats, visited: Floats, rng: np.random.Generator
) -> Floats:
    """Gives the best settable point near each optimum, and then the visited points at their nearest steps."""
    region = landscape.region
    on_grid = rounded(region, visited)
    starts = list(optima)
    if region.steps.any() and spec.method == "auto":
        # With coarse steps, the best settable point need not be near an exact optimum.
        starts.extend(distinct(region, landscape.best_first(on_grid), _STARTS, _ALTERNATIVES_APART))
    settled = [settle(landscape, start, rng) for start in starts]
    settable = np.vstack([*settled, on_grid])
    if not len(settable):
        message = "optimize: no multiples of the factors' `step` lie in the region"
        if region.tied.any():
            message += " and add up to what the blend or the constraints ask"
        raise InputError(f"{message}. Use finer steps, or change `bounds` or `fixed`.", key="optimize")
    return settable


def _evolve(landscape: Landscape, spec: OptimizeSpec, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Searches with a GA, FOA or IFOA. Gives the early generations and the winner, and each generation's leader."""
    seen: list[Floats] = []
    leaders: list[Floats] = []
    best = np.inf

    def loss(unit: Floats) -> Floats:
        nonlocal best
        x = landscape.region.place(unit)
        losses = landscape.loss(x)
        if losses.min() < best:
            leaders.append(x[losses.argmin()].copy())  # a view would keep the whole generation in memory
        else:
            leaders.append(leaders[-1])
        best = min(best, float(losses.min()))
        if len(seen) * len(x) < _MOST_VISITED:
            seen.append(x)
        return losses

    count = len(landscape.region.low)
    minimize(spec, loss, np.zeros(count), np.ones(count), rng)
    return np.vstack([*seen, leaders[-1]]), np.array(leaders)
