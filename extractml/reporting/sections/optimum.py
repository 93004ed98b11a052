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
from extractml.reporting.inputs import Material
from extractml.reporting.sections.effects import factor_pairs
from extractml.results import optimum_tables


def optimum(material: Material) -> Iterator[Block]:
    if not (found := material.found):
        return
    landscape, spec = found.landscape, material.run.config.optimize
    aims = [landscape.goals.goals[index] for index in landscape.goals.aims]
    listed = "The Pareto front" if spec.combine == "pareto" else "The best conditions, and distinct alternatives"
    yield Table("Alternatives", f"{listed}.", optimum_tables.alternatives(found), found.table, appendix=material.brief)
    if len(material.rivals) > 1:
        caption = "Each model's optimum, and what every model predicts there."
        yield Table(
            "Each model's optimum", caption, optimum_tables.side_by_side(material.rivals), appendix=len(aims) > 2
        )
    searched = [one for one in material.rivals or [found] if len(one.convergence)]
    if searched:
        column, measure = (
            ("desirability",) * 2 if len(aims) != 1 else (f"{aims[0].name}_predicted", material.with_unit(aims[0].name))
        )
        panels = {one.choice.name: (one.convergence[column], measure) for one in searched}
        caption = f"The {spec.method.upper()} search for the best conditions: the best point after each generation."
        yield Figure("optimum-search", caption, training.convergence, (panels,))
    if (len(aims) > 1 or any(goal.limited for goal in landscape.goals.goals)) and (pairs := factor_pairs(material)[:3]):
        caption = "Desirability, with the other factors at the best conditions."
        yield Figure("desirability", caption, overlay, (material.cuts, landscape, pairs))
    if 1 < len(aims) <= 5:
        rng = np.random.default_rng(seed_of(material.run.config.seed, "front"))
        front = (
            found.x
            if spec.combine == "pareto"
            else pareto_front(landscape, replace(found.best, points=found.x), 25, rng)
        )
        values = pd.DataFrame(
            landscape.values(front)[:, landscape.goals.aims], columns=[material.with_unit(aim.name) for aim in aims]
        )
        if len(front) > 1:
            yield Figure(
                "pareto-front",
                "The Pareto front: no goal can gain there without another losing.",
                fits.pareto,
                (values,),
            )


def confirmation(material: Material) -> Iterator[Block]:
    for name, confirmed in material.confirmations:
        chosen, keys = confirmed.of(material.choice.labels), {"measurements": name}
        caption = f"New measurements ({name}) against the predictions, with 95% limits for the mean of n runs."
        yield Table("Confirmation", caption, chosen.summary, chosen.table, keys, len(chosen.table) > 40)
        scores = confirmed.metrics
        shown = scores[["response", "model", "n", "rmse", "mae", "mre_pct", "tic", "r2"]].dropna(axis=1, how="all")
        yield Table("Confirmation errors", f"Each model's error on {name}.", shown, scores, keys, len(scores) > 40)
