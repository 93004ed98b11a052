"""How well models fit: predicted against observed, the regression plot, deviations by row, and the comparison."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import cycle

import numpy as np
import pandas as pd

from extractml.figures.axis import Axis, numerals
from extractml.figures.canvas import DASHED, Ink, solid
from extractml.figures.chart import GUIDE, Chart, Series, bars, level_line, listed, series
from extractml.figures.page import Page
from extractml.figures.palette import BLACK, BLUE, COLOURS, GREEN, SKY_BLUE, VERMILION, WHITE
from extractml.plots.captions import figure_name, first_of, in_words, lettered, stacked, subject, titles
from extractml.plots.inputs import PlotInputs
from extractml.plots.plot import MOST_PANELS, NothingToPlot, Plot, Request
from extractml.results.comparison import ranked
from extractml.storage.run import Run

_SPLITS = {
    "train": ("Training", Ink(BLUE, marker="o")),
    "validation": ("Validation", Ink(GREEN, 0.3, GREEN, marker="s", size=2.9)),
    "test": ("Test", Ink(VERMILION, 0.3, VERMILION, marker="^")),
    "cross-validation": ("Cross-validation", Ink(VERMILION, 0.3, VERMILION, marker="D", size=2.3)),
}
_DIAGONAL = replace(GUIDE, dashes=DASHED)
_MOST_POINTS = 1500  # of one series; more are thinned, as they would only cover each other
_MANY_POINTS = 300  # from here on, marks are small
_MOST_JOINED_ROWS = 100  # lines between more would be a blur


def marks(x: pd.Series | np.ndarray, y: pd.Series | np.ndarray, ink: Ink, name: str = "") -> Series:
    """A mark at each finite point; smaller, and then fewer, if there are many."""
    points = series(x, y, ink).points
    points = points[np.isfinite(points).all(axis=1)]
    if len(points) > _MANY_POINTS:
        ink = replace(ink, size=ink.size / 2, width=ink.width / 2)
    return Series(points[:: len(points) // _MOST_POINTS + 1], ink, name)


def one_fit(run: Run, response: str, label: str) -> pd.DataFrame:
    """One fit's prediction of each row. Under a holdout, those are spread over three splits."""
    predictions = run.rows_of("predictions", response, label)
    rows = predictions[predictions["split"] == "train"]
    if (rows["fold"] > 0).any():
        rows = predictions[predictions["split"].isin(["train", "validation", "test"])]
        rows = rows[rows["repeat"] == rows["repeat"].min()]
    return rows.sort_values("row")[["row", "split", "observed", "predicted"]]


def predicted(inputs: PlotInputs, request: Request) -> Iterator[Plot]:
    """Predicted against observed values, with a panel for each model."""
    models = inputs.chosen_for(request)
    if len(models) == 1 and not request.models:  # a lone response has room for its rivals
        models = _but_for_baselines(inputs, inputs.shown_for(request))
    cut_note = first_of(MOST_PANELS, len(models))
    models = models[:MOST_PANELS]
    tables = [_named_splits(inputs.run, *model) for model in models]
    panels = []
    for (response, _), title, rows in zip(models, titles(inputs, models), tables, strict=True):
        panels.append(_parity(inputs, response, title, rows, rows))
    caption = f"Predicted against observed values of {subject(inputs, models)}. On the dashed line, they are equal."
    if any((rows["split"] == "test").any() for rows in tables):
        caption += " The predictions are those of the fit to the training runs."
    name = figure_name("predicted", inputs, replace(request, summary=not request.responses), models)
    yield Plot(name, caption + cut_note, Page(tuple(panels)), partial(stacked, models, tables))


def regression(inputs: PlotInputs, request: Request) -> Iterator[Plot]:
    """For each model, a panel for each split and one for all the rows, with R and the fitted line."""
    models = inputs.chosen_for(request)
    models = [model for model in models if not inputs.family(model[1]).is_baseline]
    if not models:
        raise NothingToPlot("the model is the mean, the same at every setting. Name another.")
    groups = [[model] for model in models]
    if request.summary:
        groups = [models[: MOST_PANELS // 3]]
    for group in groups:
        tables = [_named_splits(inputs.run, *model) for model in group]
        parts = [_by_split(rows) for rows in tables]
        panels = []
        for (response, label), rows, splits in zip(group, tables, parts, strict=True):
            for split, own in splits.items():
                title = split if len(group) == 1 else f"{inputs.shown.model(label)}: {split.lower()}"
                panels.append(_with_fitted_line(_parity(inputs, response, title, own, rows), own))
        counts = {len(splits) for splits in parts}
        each = max(counts)
        named = subject(inputs, group, each) if len(counts) == 1 else in_words([subject(inputs, [m]) for m in group])
        caption = (
            f"Regression of predicted on observed values of {named}, with the correlation coefficient R and the "
            "fitted line. On the dashed line, they are equal."
        )
        if request.summary:
            caption += first_of(len(group), len(models))
        columns = each if each > 2 else 4
        page = Page(tuple(panels), 2 if len(panels) == 4 else columns)
        yield Plot(figure_name("regression", inputs, request, group), caption, page, partial(stacked, group, tables))


def deviations(inputs: PlotInputs, request: Request) -> Iterator[Plot]:
    """Each model's deviation from the observed value, row by row, with a panel for each response."""
    models = _but_for_baselines(inputs, inputs.shown_for(request))
    labels = dict.fromkeys(label for _, label in models)
    inks = {label: Ink(c, 0.6, WHITE, marker=m) for label, c, m in zip(labels, cycle(COLOURS), cycle("os^Dv<>"))}
    responses = list(dict.fromkeys(response for response, _ in models))
    cut_note = first_of(MOST_PANELS, len(responses))
    responses = responses[:MOST_PANELS]
    models = [model for model in models if model[0] in responses]
    tables = [one_fit(inputs.run, *model).eval("deviation = predicted - observed") for model in models]
    panels = []
    for response in responses:
        drawn = [level_line(0, GUIDE)]
        for (own, label), rows in zip(models, tables, strict=True):
            if own != response:
                continue
            deviation = rows["deviation"].replace([np.inf, -np.inf], np.nan)
            if len(rows) <= _MOST_JOINED_ROWS:
                drawn.append(series(rows["row"], deviation, Ink(inks[label].colour, 0.5)))
            drawn.append(marks(rows["row"], deviation, inks[label], inputs.shown.model(label)))
        upright = Axis(f"Deviation{inputs.shown.bracketed_unit(response)}")
        panels.append(Chart(inputs.shown.name(response), Axis("Run", whole=True), upright, tuple(drawn), aspect=0.7))
    caption = (
        f"Deviation (predicted − observed) of {lettered([inputs.shown.in_sentence(each) for each in responses])}"
        f" in each run, for {in_words([inputs.shown.model(label) for label in labels])}.{cut_note}"
    )
    name = figure_name("deviations", inputs, replace(request, summary=not request.responses), models)
    yield Plot(name, caption, Page(tuple(panels), 2 if len(panels) == 4 else None), partial(stacked, models, tables))


def comparison(inputs: PlotInputs, request: Request) -> Iterator[Plot]:
    """Each model's held-out and training RMSE, for each response that has several validated models."""
    rankings = {
        each: ranked([inputs.run], each).dropna(subset="rank") for each in request.responses or inputs.responses
    }
    rankings = {response: rows for response, rows in rankings.items() if len(rows) > 1}
    if not rankings:
        raise NothingToPlot("it takes two models or more, and a validation scheme.")
    responses = list(rankings)[:MOST_PANELS]
    panels = []
    for response in responses:
        rows = rankings[response]
        places = np.arange(len(rows))
        held_out = bars(places - 0.19, rows["rmse"], 0.36, solid(VERMILION), "Held-out runs")
        training = bars(places + 0.19, rows["train_rmse"], 0.36, solid(SKY_BLUE), "Training runs")
        axis = Axis(f"RMSE{inputs.shown.bracketed_unit(response)}", low=0)
        names = listed([inputs.shown.model(label) for label in rows["model"]])
        panels.append(Chart(inputs.shown.name(response), axis, names, (held_out, training)))
    named = lettered([inputs.shown.in_sentence(response) for response in responses])
    caption = f"Root mean square error (RMSE) of each model of {named}, on held-out runs and on the training runs."
    table = pd.concat([rankings[each][["response", "model", "rmse", "train_rmse"]] for each in responses])
    caption += first_of(MOST_PANELS, len(rankings))
    yield Plot("comparison", caption, Page(tuple(panels)), table.reset_index(drop=True).copy)


def _but_for_baselines(inputs: PlotInputs, models: list[tuple[str, str]]) -> list[tuple[str, str]]:
    return [model for model in models if not inputs.family(model[1]).is_baseline] or models


def _named_splits(run: Run, response: str, label: str) -> pd.DataFrame:
    """One fit's predictions and, unless it held some rows out, those from cross-validation."""
    fitted = one_fit(run, response, label)
    if fitted["split"].nunique() > 1:
        return fitted
    predictions = run.rows_of("predictions", response, label)
    crossed = predictions[predictions["split"].isin(["test", "cross-validation"])]
    return pd.concat([fitted, crossed[fitted.columns].assign(split="cross-validation")], ignore_index=True)


def _by_split(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The rows of each panel: each split of one fit and all of them, or else training and cross-validation."""
    parts = {name: rows[rows["split"] == split] for split, (name, _) in _SPLITS.items()}
    if rows["split"].isin(["validation", "test"]).any():
        parts["All"] = rows
    return {name: part for name, part in parts.items() if len(part)}


def _parity(inputs: PlotInputs, response: str, title: str, rows: pd.DataFrame, all_rows: pd.DataFrame) -> Chart:
    """Draws some rows on axes that both cover all of them."""
    axis = Axis().covering(all_rows[["observed", "predicted"]].to_numpy(float))
    drawn = [series([axis.low, axis.high], [axis.low, axis.high], _DIAGONAL)]
    for split, (name, ink) in _SPLITS.items():
        own = rows[rows["split"] == split]
        drawn.append(marks(own["observed"], own["predicted"], ink, name))
    label = str(inputs.shown.bracketed_unit(response))
    if not title.startswith(inputs.shown.name(response)):
        label = f" {inputs.shown.in_sentence(response)}{label}"
    across = replace(axis, label=f"Observed{label}")
    return Chart(title, across, replace(axis, label=f"Predicted{label}"), tuple(drawn), aspect=1)


def _with_fitted_line(chart: Chart, rows: pd.DataFrame) -> Chart:
    """Adds the least-squares line, its equation and R, if the rows determine them."""
    values = rows[["observed", "predicted"]].to_numpy(float)
    observed, fitted = values[np.isfinite(values).all(axis=1)].T
    count = f"n = {rows['row'].nunique()}"
    if len(observed) < 3 or not np.ptp(observed) or not np.ptp(fitted):
        return replace(chart, note=(count,))
    covariance = np.cov(observed, fitted)
    slope = covariance[0, 1] / covariance[0, 0]
    intercept = fitted.mean() - slope * observed.mean()
    correlation = covariance[0, 1] / np.sqrt(covariance[0, 0] * covariance[1, 1])
    ends = np.array([chart.x.low, chart.x.high])
    line = series(ends, intercept + slope * ends, Ink(BLACK, 0.8), "Fitted line", sets_range=False)
    (size,) = numerals(np.array([float(f"{abs(intercept):.3g}")]))
    equation = f"y = {slope:.3f}x {'−' if intercept < 0 else '+'} {size}"
    note = (f"R = {correlation:.4f}".replace("-", "−"), count)
    return replace(chart, series=(line, *chart.series), note=note, footnote=equation.replace("-", "−"))
