"""Searches a landscape for the best conditions, and for distinct alternatives."""

from dataclasses import dataclass, replace

import numpy as np

from extractml.arrays import Floats
from extractml.config.optimize import OptimizeSpec
from extractml.errors import InputError
from extractml.optimization.goals import UNMET
from extractml.optimization.landscape import Landscape
from extractml.optimization.polish import polish
from extractml.optimization.region import SearchRegion
from extractml.optimization.rounding import rounded, settle
from extractml.search import minimize
from extractml.text import plain

_SCAN = 2048
_STARTS = 6
_DISTINCT = 0.15  # of a factor's range


@dataclass(frozen=True)
class Best:
    points: Floats  # settable, best first
    exact: Floats  # the best before rounding
    scanned: Floats  # all over the region
    leaders: Floats | None = None  # a population search's best point after each generation


def find_best(landscape: Landscape, spec: OptimizeSpec, rng: np.random.Generator) -> Best:
    region = landscape.region
    combinations = float(np.prod((region.high - region.low + 1)[region.categorical]))
    effort = min(max(combinations**0.5, int(region.movable.sum()) / 4, 1), 32)
    scanned = region.sample(int(_SCAN * effort), rng)
    _refuse_unbounded(landscape, scanned)
    pool, leaders = scanned, None
    if spec.method == "auto":
        peaks = distinct(region, scanned[np.argsort(landscape.loss(scanned), kind="stable")], _STARTS, 0.25)
        optima = np.array([_climb(landscape, start) for start in peaks])
    else:
        pool, leaders = _evolve(landscape, spec, rng)
        optima = leaders[-1:]
        if landscape.loss(optima)[0] >= UNMET:  # whether limits can be met must not depend on the search's luck
            optima = find_best(landscape, OptimizeSpec(), rng).exact[None]
    optima = distinct(region, optima[np.argsort(landscape.loss(optima), kind="stable")], _STARTS, 1e-3)
    if landscape.loss(optima[:1])[0] >= UNMET:
        raise _conflict(landscape, optima[0], scanned, "")
    on_grid = rounded(region, pool)
    # With coarse steps, the best settable point need not be near an exact optimum.
    rivals = distinct(region, on_grid[np.argsort(landscape.loss(on_grid), kind="stable")], _STARTS, _DISTINCT)
    starts = [*optima, *(rivals if region.steps.any() and spec.method == "auto" else ())]
    settable = np.vstack([*(settle(landscape, point, rng) for point in starts), on_grid])
    if not len(settable):
        raise InputError(
            "optimize: no multiples of the factors' `step` lie in the region"
            f"{' and add up to what the blend or the constraints ask' if len(region.planes) else ''}. "
            "Use finer steps, or change `bounds` or `fixed`."
        )
    losses = landscape.loss(settable)
    if losses.min() >= UNMET:
        raise _conflict(landscape, settable[losses.argmin()], scanned, " at the factors' steps")
    ranked = settable[np.argsort(losses, kind="stable")[: (losses < UNMET).sum()]]
    return Best(distinct(region, ranked, spec.solutions or 5, _DISTINCT), optima[0], scanned, leaders)


def _refuse_unbounded(landscape: Landscape, scanned: Floats) -> None:
    for goal in landscape.goals.goals:
        model = landscape.models.get(goal.name)
        if (
            model
            and model.transform.power < 0
            and goal.direction == "maximize"
            and np.isinf(model.predict(scanned)).any()
        ):
            raise InputError(
                f"optimize: the fitted {model.transform.written(goal.name)} falls to 0 inside the region, so the model "
                f"puts no upper end to {goal.name}. Use `transform: log` or another model, or narrow the `bounds`."
            )


def distinct(region: SearchRegion, ranked: Floats, count: int, apart: float) -> Floats:
    """The first few points that lie at least so far from each other."""
    chosen: list[Floats] = []
    while len(ranked) and len(chosen) < count:
        chosen.append(ranked[0])
        ranked = ranked[region.distances(ranked, ranked[0]) >= apart]
    return np.array(chosen)


def _climb(landscape: Landscape, point: Floats) -> Floats:
    """Polishes the numeric factors and tries each other level in turn, until neither gains."""
    region = landscape.region
    while True:
        point = polish(landscape, point, region.movable)
        others = [point]
        for column in np.flatnonzero(region.categorical):
            levels = np.arange(region.low[column], region.high[column] + 1)
            others += list(np.where(np.arange(len(point)) == column, levels[:, None], point))
        losses = landscape.loss(np.array(others)) if len(others) > 1 else np.zeros(1)
        if losses.min() >= losses[0] - 1e-9 * max(abs(losses[0]), 1):
            return point
        point = others[losses.argmin()]


def _evolve(landscape: Landscape, spec: OptimizeSpec, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """The points of the early generations and the leaders, and the leader after each generation."""
    seen: list[Floats] = []
    leaders: list[Floats] = []
    best = np.inf

    def loss(unit: Floats) -> Floats:
        nonlocal best
        x = landscape.region.place(unit)
        losses = landscape.loss(x)
        leaders.append(x[losses.argmin()] if losses.min() < best else leaders[-1])
        best = min(best, float(losses.min()))
        if len(seen) * len(x) < 4 * _SCAN:
            seen.append(x)
        return losses

    count = len(landscape.region.low)
    minimize(spec, loss, np.zeros(count), np.ones(count), rng)
    return np.vstack([*seen, leaders[-1]]), np.array(leaders)


def _conflict(landscape: Landscape, compromise: Floats, scanned: Floats, where: str) -> InputError:
    """Names the limits that cannot be met, whether alone or together, and the nearest compromise."""
    region, goals = landscape.region, landscape.goals
    values, asked, alone = landscape.values(compromise[None])[0], [], []
    limited = [(goal, value) for goal, value in zip(goals.goals, values, strict=True) if goal.limited]
    for goal, _ in limited:
        asked.append(f"{goal.name} {goal.limits_text}")
        single = replace(landscape, goals=replace(goals, goals=(replace(goal, direction="none"),)))
        nearest = _climb(single, scanned[single.loss(scanned).argmin()])[None]
        if single.loss(nearest)[0] >= UNMET:
            alone.append(f"{asked[-1]} is out of reach even alone (at best {plain(single.values(nearest)[0, 0])})")
    settings = (f"{f.name} = {text}" for f, text in zip(region.factors, region.written(compromise), strict=True))
    gives = (
        f"{goal.name} = {plain(value if abs(value) > 1e-6 * (goal.high - goal.low) else 0)}" for goal, value in limited
    )
    return InputError(
        f"optimize.goals: no conditions in the region meet {' together with '.join(asked)}{where}. "
        f"{'; '.join(alone) or 'Each limit can be met alone, but they conflict'}. "
        f"The nearest compromise is {', '.join(settings)}, which gives {', '.join(gives)}. "
        "Loosen a limit, or widen the region."
    )
