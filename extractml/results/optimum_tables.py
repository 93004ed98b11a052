"""The best conditions, laid out for reading. The terminal and the report both show these."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from extractml.arrays import Floats
from extractml.experiment.data import Factor
from extractml.experiment.dataset import factor_frame
from extractml.export.joining import join_columns
from extractml.models.model import Model
from extractml.optimization import uncertainty
from extractml.optimization.goals import Goal
from extractml.results.optimum import Recommendation
from extractml.storage.run import Run
from extractml.text import significant

REGIONS = {
    "explored": "the convex hull of the runs",
    "factorial": "the coded ±1 box",
    "range": "the factors' whole ranges",
}


def conditions(found: Recommendation) -> pd.DataFrame:
    """A row per factor at the best point."""
    region, point = found.landscape.region, found.x[0]
    low, high = uncertainty.windows(found.landscape, found.x[:1])[:, 0]
    return pd.DataFrame(
        {
            "factor": [factor.name for factor in region.factors],
            "setting": region.written(point),
            "unit": [factor.unit or "" for factor in region.factors],
            "nearly as good within": [
                _window(*ends) if movable else ""
                for movable, *ends in zip(region.movable, region.factors, low, high, region.span, strict=True)
            ],
        }
    ).pipe(_without_empty_columns)


def expectations(run: Run, found: Recommendation) -> pd.DataFrame:
    """A row per response at the best point."""
    goals = {goal.name: goal for goal in found.landscape.goals.goals}
    units = {response.name: response.unit or "" for response in run.dataset.responses}
    rows = []
    for response, model in found.landscape.models.items():
        ends = {name: values[0] for name, values in uncertainty.intervals(model, found.x[:1]).items()}
        rows.append(
            {"response": response, "goal": describe(goals.get(response)), "model": found.choice.labels[response]}
            | {"predicted": significant(model.predict(found.x[:1])[0]), "unit": units[response]}
            | {
                title: _span(ends.get(f"{kind}low", np.nan), ends.get(f"{kind}high", np.nan))
                for title, kind in (("95% interval", ""), ("textbook", "textbook_"), ("cross-validated", "cv_"))
            }
        )
    return _without_empty_columns(pd.DataFrame(rows))


def alternatives(found: Recommendation) -> pd.DataFrame:
    region, table = found.landscape.region, found.table
    figures = {response: model.predict(found.x) for response, model in found.landscape.models.items()}
    figures |= {"desirability": found.landscape.goals.desirability(found.landscape.values(found.x))}
    if not np.isnan(chance := uncertainty.chance_of_limits(found.landscape, found.x)).all():
        figures["chance of limits"] = chance
    return join_columns(factor_frame(region.factors, found.x), {"rank": np.arange(1, len(table) + 1)}, dict(figures))


def side_by_side(founds: Sequence[Recommendation]) -> pd.DataFrame:
    """Each model's optimum, and what every model predicts there."""
    x = np.array([found.x[0] for found in founds])
    settings = factor_frame(founds[0].landscape.region.factors, x)
    return join_columns(
        settings, {"optimum of": [found.choice.name for found in founds]}, dict(rival_predictions(founds, x, " by "))
    )


def rival_predictions(founds: Sequence[Recommendation], x: Floats, join: str) -> dict[str, Floats]:
    models: dict[str, Model] = {
        f"{response}{join}{found.choice.labels[response]}": found.landscape.models[response]
        for response in dict.fromkeys(response for found in founds for response in found.landscape.models)
        for found in founds
        if response in found.landscape.models
    }
    return {name: model.predict(x) for name, model in models.items()}


def describe(goal: Goal | None) -> str:
    if goal is None:
        return "none"
    aim = {"none": "", "target": f"target {goal.target:g}"}.get(goal.direction, goal.direction)
    return ", ".join(filter(None, [aim, goal.limits_text]))


def _window(factor: Factor, low: float, high: float, span: float) -> str:
    ends = [factor.written(end, 10 * span) for end in (low, high)]
    return " to ".join(ends) if high - low > 1e-3 * span else "no room to move alone"


def _span(low: float, high: float) -> str:
    return "" if np.isnan(low) else f"{significant(low)} to {significant(high)}"


def _without_empty_columns(table: pd.DataFrame) -> pd.DataFrame:
    return table.loc[:, (table != "").any()]
