"""The report's section on the optimum."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from extractml.arrays import seed_of
from extractml.figures import fits, training
from extractml.figures.contours import overlay
from extractml.optimization.pareto import pareto_front
from extractml.reporting.blocks import Block, Figure, Table
from extractml.reporting.inputs import ReportInputs
from extractml.results import optimum_tables
from extractml.results.optimum import Recommendation

_MOST_OVERLAYS = 3  # one row of panels
_MOST_PARETO_AIMS = 5  # with more, nearly every point is on the front
_FRONT_POINTS = 25  # enough to show the front's shape


def optimum(inputs: ReportInputs) -> Iterator[Block]:
    """Shows the alternatives to the best conditions, each model's own optimum, and how the goals trade off."""
    found = inputs.optimum
    if not found:
        return
    caption = "The best conditions, and distinct alternatives."
    if inputs.run.config.optimize.combine == "pareto":
        caption = "The Pareto front."
    yield Table("Alternatives", caption, optimum_tables.alternatives(found), found.table, appendix=inputs.brief)
    if len(inputs.rival_optima) > 1:
        caption = "Each model's optimum, and what every model predicts there."
        is_wide = len(found.landscape.goals.aims) > 2  # it has a column for each response and model
        yield Table("Each model's optimum", caption, optimum_tables.side_by_side(inputs.rival_optima), appendix=is_wide)
    yield from _search_progress(inputs, found)
    yield from _desirability(inputs, found)
    yield from _pareto_front(inputs, found)


def _aimed_responses(found: Recommendation) -> list[str]:
    """The responses that are to be raised, lowered or brought to a target, and not just kept within limits."""
    goals = found.landscape.goals
    return [goals.goals[index].name for index in goals.aims]


def _search_progress(inputs: ReportInputs, found: Recommendation) -> Iterator[Figure]:
    """Draws the convergence of each search that went by generations."""
    searched = [optimum for optimum in inputs.rival_optima or [found] if len(optimum.convergence)]
    if not searched:
        return
    aims = _aimed_responses(found)
    column = measure = "desirability"
    if len(aims) == 1:
        column = f"{aims[0]}_predicted"
        measure = inputs.with_unit(aims[0])
    panels = {optimum.choice.name: (optimum.convergence[column], measure) for optimum in searched}
    method = inputs.run.config.optimize.method.upper()
    caption = f"The {method} search for the best conditions: the best point after each generation."
    yield Figure("optimum-search", caption, training.convergence, (panels,))


def _desirability(inputs: ReportInputs, found: Recommendation) -> Iterator[Figure]:
    """Draws the desirability, where it says more than the contours of one response do."""
    goals = found.landscape.goals
    if len(goals.aims) <= 1 and not any(goal.limited for goal in goals.goals):
        return
    pairs = inputs.ranked_pairs()[:_MOST_OVERLAYS]
    if pairs:
        caption = "Desirability, with the other factors at the best conditions."
        yield Figure("desirability", caption, overlay, (inputs.slices, found.landscape, pairs))


def _pareto_front(inputs: ReportInputs, found: Recommendation) -> Iterator[Figure]:
    """Draws how the aims trade off, if they do."""
    aims = _aimed_responses(found)
    if not 1 < len(aims) <= _MOST_PARETO_AIMS:
        return
    landscape = found.landscape
    config = inputs.run.config
    if config.optimize.combine == "pareto":
        front = found.x
    else:
        rng = np.random.default_rng(seed_of(config.seed, "front"))
        front = pareto_front(landscape, replace(found.best, points=found.x), _FRONT_POINTS, rng)
    if len(front) > 1:
        predicted = landscape.values(front)[:, landscape.goals.aims]
        values = pd.DataFrame(predicted, columns=[inputs.with_unit(name) for name in aims])
        caption = "The Pareto front: no goal can gain there without another losing."
        yield Figure("pareto-front", caption, fits.pareto, (values,))
