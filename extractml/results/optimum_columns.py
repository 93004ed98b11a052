"""The columns of `optimize`'s tables, as scripts read them."""

import numpy as np
import pandas as pd

from extractml.arrays import Columns, Floats
from extractml.experiment.dataset import factor_frame
from extractml.export.joining import join_columns
from extractml.optimization.best import Best
from extractml.optimization.landscape import Landscape
from extractml.optimization.region import SearchRegion
from extractml.optimization.windows import Windows
from extractml.text import unused_name


def settings_table(landscape: Landscape, x: Floats, chance: Floats, windows: Windows, further: Columns) -> pd.DataFrame:
    """A row for each listed setting, with its predictions, its windows and some `further` columns."""
    region = landscape.region
    columns = _prediction_columns(landscape, x, chance)
    for name, values in [*_window_columns(region, windows).items(), *further.items()]:
        columns[unused_name(name, columns)] = values
    return join_columns(factor_frame(region.factors, x), {"rank": np.arange(1, len(x) + 1)}, columns)


def _prediction_columns(landscape: Landscape, x: Floats, chance: Floats) -> Columns:
    """What is predicted at each listed setting, with the columns that are read most first."""
    columns: Columns = {}
    details: Columns = {"chance": chance}
    for response, model in landscape.models.items():
        for end, values in model.forecast(x).items():
            if end in ("predicted", "low", "high"):
                columns[f"{response}_{end}"] = values
            else:
                details[f"{response}_{end}"] = values
    columns["desirability"] = landscape.goals.desirability(landscape.values(x))
    columns["outside"] = ~landscape.region.was_explored(x)
    for name, detail in details.items():
        columns[unused_name(name, columns)] = detail
    return columns


def _window_columns(region: SearchRegion, windows: Windows) -> Columns:
    """The ends of each window, and then whether the region sets them."""
    ends: Columns = {}
    edges: Columns = {}
    for column, factor in enumerate(region.factors):
        if factor.categorical or factor.covariate:
            continue
        for side, word in enumerate(("from", "to")):
            ends[f"{factor.name}_{word}"] = windows.ends[side, :, column]
            edges[f"{factor.name}_{word}_edge"] = windows.at_edge[side, :, column]
    return ends | edges


def convergence_table(landscape: Landscape, best: Best) -> pd.DataFrame:
    """The leader of each generation of a population search."""
    if best.leaders is None:
        return pd.DataFrame()
    goals = landscape.goals
    values = landscape.values(best.leaders)
    table: Columns = {"generation": np.arange(1, len(values) + 1), "desirability": goals.desirability(values)}
    for goal, column in zip(goals.goals, values.T, strict=True):
        table[f"{goal.name}_predicted"] = column
    table["meets_limits"] = goals.violation(values) == 0
    return pd.DataFrame(table)
