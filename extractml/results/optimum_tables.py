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
# Each kind of interval: its header, and the prefix of its ends in `uncertainty.intervals`.
_INTERVALS = {"95% interval": "", "textbook": "textbook_", "cross-validated": "cv_"}
_NARROWEST_WINDOW = 1e-3  # of a factor's range; no one can set it more finely


def conditions(found: Recommendation) -> pd.DataFrame:
    """Lays out the best point, with a row for each factor and the window in which it may move."""
    region = found.landscape.region
    lows, highs = uncertainty.windows(found.landscape, found.x[:1])[:, 0]
    windows = [""] * len(region.factors)
    for column in np.flatnonzero(region.movable):
        windows[column] = _window_text(region.factors[column], lows[column], highs[column], region.span[column])
    table = pd.DataFrame(
        {
            "factor": [factor.name for factor in region.factors],
            "setting": region.written(found.x[0]),
            "unit": [factor.unit or "" for factor in region.factors],
            "nearly as good within": windows,
        }
    )
    return _without_empty_columns(table)


def expectations(run: Run, found: Recommendation) -> pd.DataFrame:
    """Lays out what to expect at the best point, with a row for each response."""
    best = found.x[:1]
    goals = {goal.name: goal for goal in found.landscape.goals.goals}
    units = {response.name: response.unit or "" for response in run.dataset.responses}
    rows = []
    for response, model in found.landscape.models.items():
        ends = {name: values[0] for name, values in uncertainty.intervals(model, best).items()}
        row = {
            "response": response,
            "goal": describe(goals.get(response)),
            "model": found.choice.labels[response],
            "predicted": significant(model.predict(best)[0]),
            "unit": units[response],
        }
        for header, prefix in _INTERVALS.items():
            row[header] = interval_text(ends.get(f"{prefix}low", np.nan), ends.get(f"{prefix}high", np.nan))
        rows.append(row)
    return _without_empty_columns(pd.DataFrame(rows))


def alternatives(found: Recommendation) -> pd.DataFrame:
    """Lays out every recommended point, the best first, with its predictions and its desirability."""
    landscape = found.landscape
    outcomes = {response: model.predict(found.x) for response, model in landscape.models.items()}
    outcomes["desirability"] = landscape.goals.desirability(landscape.values(found.x))
    chance = uncertainty.chance_of_limits(landscape, found.x)
    if not np.isnan(chance).all():
        outcomes["chance of limits"] = chance
    settings = factor_frame(landscape.region.factors, found.x)
    ranks = np.arange(1, len(found.table) + 1)
    return join_columns(settings, {"rank": ranks}, dict(outcomes))


def side_by_side(optima: Sequence[Recommendation]) -> pd.DataFrame:
    """Lays out each model's optimum, and what every model predicts there."""
    x = np.array([optimum.x[0] for optimum in optima])
    settings = factor_frame(optima[0].landscape.region.factors, x)
    names = [optimum.choice.name for optimum in optima]
    return join_columns(settings, {"optimum of": names}, dict(rival_predictions(optima, x, " by ")))


def rival_predictions(optima: Sequence[Recommendation], x: Floats, join: str) -> dict[str, Floats]:
    """Predicts at `x` with every model behind the optima. A column's name is the response, `join` and the label."""
    responses = dict.fromkeys(response for optimum in optima for response in optimum.landscape.models)
    models: dict[str, Model] = {}
    for response in responses:
        for optimum in optima:
            if response in optimum.landscape.models:
                label = optimum.choice.labels[response]
                models[f"{response}{join}{label}"] = optimum.landscape.models[response]
    return {name: model.predict(x) for name, model in models.items()}


def describe(goal: Goal | None) -> str:
    """Puts a goal and its limits into words."""
    if goal is None:
        return "none"
    parts = []
    if goal.direction == "target":
        parts.append(f"target {goal.target:g}")
    elif goal.direction != "none":
        parts.append(goal.direction)
    if goal.limits_text:
        parts.append(goal.limits_text)
    return ", ".join(parts)


def interval_text(low: float, high: float) -> str:
    """Writes an interval as "low to high"; empty where the model gives none."""
    if np.isnan(low):
        return ""
    return f"{significant(low)} to {significant(high)}"


def _window_text(factor: Factor, low: float, high: float, span: float) -> str:
    if high - low > _NARROWEST_WINDOW * span:
        # The ends are rough, so they get one digit fewer than a setting.
        return " to ".join(factor.written(end, 10 * span) for end in (low, high))
    return "no room to move alone"


def _without_empty_columns(table: pd.DataFrame) -> pd.DataFrame:
    return table.loc[:, (table != "").any()]
