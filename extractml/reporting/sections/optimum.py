"""The report's sections on the optimum and on its confirmation."""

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
from extractml.reporting.sections.effects import factor_pairs
from extractml.results import optimum_tables


def optimum(inputs: ReportInputs) -> Iterator[Block]:
    if not (found := inputs.found):
        return
    landscape, spec = found.landscape, inputs.run.config.optimize
    aims = [landscape.goals.goals[index] for index in landscape.goals.aims]
    listed = "The Pareto front" if spec.combine == "pareto" else "The best conditions, and distinct alternatives"
    yield Table("Alternatives", f"{listed}.", optimum_tables.alternatives(found), found.table, appendix=inputs.brief)
    if len(inputs.rivals) > 1:
        caption = "Each model's optimum, and what every model predicts there."
        yield Table("Each model's optimum", caption, optimum_tables.side_by_side(inputs.rivals), appendix=len(aims) > 2)
    searched = [one for one in inputs.rivals or [found] if len(one.convergence)]
    if searched:
        column, measure = (
            ("desirability",) * 2 if len(aims) != 1 else (f"{aims[0].name}_predicted", inputs.with_unit(aims[0].name))
        )
        panels = {one.choice.name: (one.convergence[column], measure) for one in searched}
        caption = f"The {spec.method.upper()} search for the best conditions: the best point after each generation."
        yield Figure("optimum-search", caption, training.convergence, (panels,))
    if (len(aims) > 1 or any(goal.limited for goal in landscape.goals.goals)) and (pairs := factor_pairs(inputs)[:3]):
        caption = "Desirability, with the other factors at the best conditions."
        yield Figure("desirability", caption, overlay, (inputs.cuts, landscape, pairs))
    if 1 < len(aims) <= 5:
        rng = np.random.default_rng(seed_of(inputs.run.config.seed, "front"))
        front = (
            found.x
            if spec.combine == "pareto"
            else pareto_front(landscape, replace(found.best, points=found.x), 25, rng)
        )
        values = pd.DataFrame(
            landscape.values(front)[:, landscape.goals.aims], columns=[inputs.with_unit(aim.name) for aim in aims]
        )
        if len(front) > 1:
            yield Figure(
                "pareto-front",
                "The Pareto front: no goal can gain there without another losing.",
                fits.pareto,
                (values,),
            )


def confirmation(inputs: ReportInputs) -> Iterator[Block]:
    for name, confirmed in inputs.confirmations:
        chosen, keys = confirmed.of(inputs.choice.labels), {"measurements": name}
        caption = f"New measurements ({name}) against the predictions, with 95% limits for the mean of n runs."
        yield Table("Confirmation", caption, chosen.summary, chosen.table, keys, len(chosen.table) > 40)
        scores = confirmed.metrics
        shown = scores[["response", "model", "n", "rmse", "mae", "mre_pct", "tic", "r2"]].dropna(axis=1, how="all")
        yield Table("Confirmation errors", f"Each model's error on {name}.", shown, scores, keys, len(scores) > 40)
