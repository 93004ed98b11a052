"""The residuals of any model: a normal Q-Q plot, and against the prediction and the row."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from extractml.analysis.diagnostics import normal_scores
from extractml.figures.axis import Axis
from extractml.figures.chart import GUIDE, LIMIT, POINT, Chart, level_line, series
from extractml.figures.page import Page
from extractml.plots.captions import figure_name, one_or_each, stacked, subject, titles
from extractml.plots.fits import marks, one_fit
from extractml.plots.inputs import PlotInputs
from extractml.plots.plot import MOST_PANELS, NothingToPlot, Plot, Request

# With two or three degrees of freedom the outlier limit is so far out that it would flatten the points.
_FARTHEST_LIMIT = 4  # times the largest residual
_ROUNDING = 1e-9  # of the predictions' size


def residuals(inputs: PlotInputs, request: Request) -> Iterator[Plot]:
    """Three panels for each model; only the Q-Q plot where there is no room for them."""
    tables = {model: _residual_table(inputs, *model) for model in inputs.chosen_for(request)}
    models = [model for model, rows in tables.items() if _has_residuals(rows)]
    if not models:
        raise NothingToPlot("the model fits every run exactly, so it has no residuals.")
    for group, cut_note in one_or_each(request, models):
        each = 3 if 3 * len(group) <= MOST_PANELS else 1
        panels = []
        for model, title in zip(group, titles(inputs, group), strict=True):
            panels += _charts(inputs, *model, title if len(group) > 1 else "", tables[model])[:each]
        caption = f"Normal Q–Q plots of the residuals of {subject(inputs, group)}."
        if each > 1:
            caption = (
                f"Residuals of {subject(inputs, group, each)}: from left to right, against normal quantiles (Q–Q plot),"
                " the predicted value and the run."
            )
        if any("studentized" in tables[model] for model in group):
            caption += " Those of a polynomial are externally studentized."
        name = figure_name("residuals", inputs, request, group)
        numbers = partial(stacked, group, [tables[model] for model in group])
        yield Plot(name, caption + cut_note, Page(tuple(panels), 3 if each > 1 else None), numbers)


def _residual_table(inputs: PlotInputs, response: str, label: str) -> pd.DataFrame:
    """Each row's residual with its normal quantile; studentized too, where the model has such."""
    rows = inputs.run.rows_of("diagnostics", response, label)
    if len(rows) and rows["studentized"].notna().any():
        column = "studentized"
        rows = rows[["row", "observed", "predicted", "residual", column]]
    else:
        column = "residual"
        rows = one_fit(inputs.run, response, label).drop(columns="split")
        rows = rows.assign(residual=rows["observed"] - rows["predicted"])
    rows = rows[np.isfinite(rows[column])]
    ranks = rows[column].rank(method="first").to_numpy(int)
    return rows.assign(normal_quantile=normal_scores(len(rows))[ranks - 1])


def _has_residuals(rows: pd.DataFrame) -> bool:
    return bool(rows["residual"].abs().max() > _ROUNDING * rows["predicted"].abs().max())


def _charts(inputs: PlotInputs, response: str, label: str, title: str, rows: pd.DataFrame) -> list[Chart]:
    shown = inputs.shown
    guides = [level_line(0, GUIDE)]
    ends = np.array([rows["normal_quantile"].min(), rows["normal_quantile"].max()])
    if "studentized" in rows:
        values = rows["studentized"]
        upright = Axis("Studentized residual")
        normal = series(ends, ends, GUIDE)
        limit = inputs.run.rows_of("statistics", response, label)["outlier_limit"].iloc[0]
        if limit < _FARTHEST_LIMIT * values.abs().max():
            guides += [level_line(height, LIMIT, "Outlier limit (Bonferroni, 5%)") for height in (limit, -limit)]
    else:
        values = rows["residual"]
        upright = Axis(f"Residual{shown.bracketed_unit(response)}")
        normal = series(ends, values.mean() + ends * values.std(), GUIDE)
    predicted = Axis(f"Predicted {shown.in_sentence(response)}{shown.bracketed_unit(response)}")
    return [
        Chart(title, Axis("Normal quantile"), upright, (normal, marks(rows["normal_quantile"], values, POINT))),
        Chart(title, predicted, upright, (*guides, marks(rows["predicted"], values, POINT))),
        Chart(title, Axis("Run", whole=True), upright, (*guides, marks(rows["row"], values, POINT))),
    ]
