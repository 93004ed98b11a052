"""Explains why no conditions meet the hard limits."""

from dataclasses import replace

from extractml.arrays import Floats
from extractml.errors import InputError
from extractml.optimization.goals import Goal
from extractml.optimization.landscape import Landscape
from extractml.optimization.polish import climb
from extractml.text import plain

_NEGLIGIBLE = 1e-6  # of a ramp: a smaller value is written as 0


def conflict_error(landscape: Landscape, compromise: Floats, scanned: Floats, where: str = "") -> InputError:
    """Names the limits that cannot be met, whether alone or together, and the nearest compromise."""
    asked = []
    out_of_reach = []
    results = []
    for goal, value in zip(landscape.goals.goals, landscape.values(compromise[None])[0], strict=True):
        if not goal.limited:
            continue
        limit = f"{goal.name} {goal.limits_text}"
        asked.append(limit)
        nearest = _nearest_miss(landscape, goal, scanned)
        if nearest is not None:
            out_of_reach.append(f"{limit} is out of reach even alone (at best {plain(nearest)})")
        shown = value if abs(value) > _NEGLIGIBLE * (goal.high - goal.low) else 0
        results.append(f"{goal.name} = {plain(shown)}")
    region = landscape.region
    values = [
        f"{factor.name} = {text}" for factor, text in zip(region.factors, region.written(compromise), strict=True)
    ]
    cause = "; ".join(out_of_reach) or "Each limit can be met alone, but they conflict"
    return InputError(
        f"optimize.goals: no conditions in the region meet {' together with '.join(asked)}{where}. {cause}. "
        f"The nearest compromise is {', '.join(values)}, which gives {', '.join(results)}. "
        "Loosen a limit, or widen the region.",
        key="optimize.goals",
    )


def _nearest_miss(landscape: Landscape, goal: Goal, scanned: Floats) -> float | None:
    """Finds how near a goal can come to its limits with no regard to the others. None if it can meet them."""
    limits_only = replace(goal, direction="none")
    alone = replace(landscape, goals=replace(landscape.goals, goals=(limits_only,)))
    nearest = climb(alone, scanned[alone.loss(scanned).argmin()])
    if alone.meets_limits(nearest):
        return None
    return alone.values(nearest[None])[0, 0]
