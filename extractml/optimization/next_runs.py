"""Chooses the batch of rows that is expected to improve the final recommendation most."""

from dataclasses import dataclass

import numpy as np

from extractml.arrays import Bools, Floats, Ints
from extractml.errors import InputError
from extractml.optimization.knowledge_gradient import KnowledgeGradient
from extractml.optimization.landscape import Landscape
from extractml.optimization.outlook import Outlook
from extractml.optimization.region import SearchRegion
from extractml.stages import counted

_MOST_REPEATABLE = 60  # of a large study, only the most promising settings are worth making again
_MOST_PENDING = 100  # and only the latest pending rows are allowed for
_MOST_AVOIDED = 5000  # and only so many settings are checked for near repeats
_SAME = 0.02  # settings closer than this share of every factor's range are repeats
_MOST_RECONSIDERED = 12  # in a larger batch, the order in which rows were chosen hardly matters
_TIE_BREAK = 1e-6  # where nothing is to be learned, the most promising point still wins
# What a row far below the optimum says about the optimum rests on the model's shape. So it counts as having a further
# error, of this share of its distance from the best response. The share grows as the budget is spent, which draws the
# last rows in.
_EARLY_DISTRUST = 0.2
_LATE_DISTRUST = 0.4
_DISTRUST_AFTER_A_DESIGN = 0.1  # a classical design has already shown the shape over the whole region
# In a smaller batch, a new setting gains more than a repeat that shows the shift, even where the shift is 10%.
_FEWEST_WITH_A_REPEAT = 4


@dataclass(frozen=True)
class NextRuns:
    """A batch of suggested settings."""

    x: Floats
    repeats: Bools  # which of them make a finished setting again
    gain: float  # the expected rise of the recommendation's true desirability, from the whole batch
    outlook: Outlook  # before the batch


def next_runs(
    landscape: Landscape, pending: Floats, count: int, spent: float | None, rng: np.random.Generator
) -> NextRuns:
    """Chooses settings one by one for the largest knowledge gradient, and then thinks each over once more.

    Args:
        landscape: The region and the goals, with models that have a posterior.
        pending: The rows that are planned but not yet measured. None of them is suggested again.
        count: How many rows to choose.
        spent: The share of an adaptive study's budget that is used after this batch; any row may then be a repeat.
            With None, only a larger batch has one, which shows its shift to models of any kind.
        rng: Decides the candidates and the draws.
    """
    region = landscape.region
    # A row's covariates were its luck, so settings are compared at the values that are held.
    covariates = [factor.covariate for factor in region.factors]
    finished = landscape.best_first(np.unique(np.where(covariates, region.low, region.runs), axis=0))
    pending = np.where(covariates, region.low, pending)
    repeatable = _settable(region, finished)[:_MOST_REPEATABLE]
    allowed_for = pending[-_MOST_PENDING:]
    outlook = Outlook.of(landscape, np.vstack([repeatable, allowed_for]), rng, fewest=count)
    points = outlook.points

    positions = np.arange(len(points))
    first_pending = len(points) - len(allowed_for)
    free = _apart_from(region, points, pending) & (positions < first_pending) & (positions > 0)
    is_repeat = free & (positions >= outlook.candidates)
    is_new = free & ~is_repeat & _apart_from(region, points, finished[:_MOST_AVOIDED])
    choices = [is_new] * count
    if spent is not None:
        choices = [is_new | is_repeat] * count
    elif count >= _FEWEST_WITH_A_REPEAT and is_repeat.any():
        choices[-1] = is_repeat

    gradient = _gradient(outlook, positions[first_pending:], count, spent, rng)
    chosen = _choose(outlook, gradient, choices, may_double=spent is not None)
    in_random_order = rng.permutation(np.array(chosen, int))
    return NextRuns(points[in_random_order], is_repeat[in_random_order], gradient.of_batch(chosen), outlook)


def _choose(outlook: Outlook, gradient: KnowledgeGradient, choices: list[Bools], may_double: bool) -> list[int]:
    """Fills each place in the batch from its own `choices`. With `may_double`, a small region's settings can recur."""
    region = outlook.landscape.region
    promise = _TIE_BREAK * outlook.utility.mean(axis=0)

    def best_beside(others: list[int], allowed: Bools) -> int:
        available = allowed & _apart_from(region, outlook.points, outlook.points[others])
        if may_double and not available.any():
            available = allowed
        if not available.any():
            raise InputError(
                f"suggest: the ranges, steps, levels and constraints allow only {len(others)} new runs, "
                f"not {len(choices)}."
            )
        return int(np.where(available, gradient.of_one_more(others) + promise, -np.inf).argmax())

    chosen: list[int] = []
    for allowed in counted("Choosing the next runs", choices):
        chosen.append(best_beside(chosen, allowed))
    if 1 < len(chosen) <= _MOST_RECONSIDERED:
        for place, allowed in enumerate(choices):
            chosen[place] = best_beside(chosen[:place] + chosen[place + 1 :], allowed)
    return chosen


def _gradient(
    outlook: Outlook, pending: Ints, count: int, spent: float | None, rng: np.random.Generator
) -> KnowledgeGradient:
    """Sets out what a row measures, and how exactly. Each response is taken in units of its ramp."""
    landscape = outlook.landscape
    distrust = _DISTRUST_AFTER_A_DESIGN
    if spent is not None:
        distrust = float(np.interp(spent, [0, 1], [_EARLY_DISTRUST, _LATE_DISTRUST]))
    responses = []
    noise = []
    shift = []
    for index, goal in enumerate(landscape.goals.goals):
        if goal.name not in landscape.models:
            continue
        ramp = goal.high - goal.low
        draws = outlook.draws[..., index] / ramp
        expected = draws.mean(axis=0)
        row_sd, block_sd = landscape.models[goal.name].sds_at(outlook.best) / ramp
        responses.append(draws)
        noise.append(row_sd**2 + (distrust * (expected - expected[0])) ** 2)
        # A few batches that agreed do not show that the next one will.
        shift.append(max(block_sd, row_sd) ** 2)
    if not responses:
        raise InputError("suggest: no response has a goal, so there is nothing that a run could teach.", key="optimize")
    return KnowledgeGradient(
        outlook.utility, np.array(responses), np.array(noise), np.array(shift), pending, count, rng
    )


def _settable(region: SearchRegion, settings: Floats) -> Floats:
    """Those of the finished settings that today's ranges, constraints and steps still allow."""
    in_steps = settings / np.where(region.steps > 0, region.steps, np.inf)
    on_grid = np.isclose(in_steps, np.rint(in_steps), rtol=0).all(axis=1)
    in_ranges = ((settings >= region.low) & (settings <= region.high)).all(axis=1)
    return settings[on_grid & in_ranges & region.holds(settings)]


def _apart_from(region: SearchRegion, points: Floats, settings: Floats) -> Bools:
    """Marks the points that repeat none of the settings."""
    apart = np.ones(len(points), bool)
    for setting in settings:
        apart &= region.distances(points, setting) >= _SAME
    return apart
