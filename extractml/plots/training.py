"""How models were tuned and trained: convergence, learning curves, the error at each hidden size, and the layers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial, singledispatch
from typing import Any

import numpy as np
import pandas as pd

from extractml.config.models.base import FamilySpec
from extractml.config.models.kernel import KernelSpec
from extractml.config.models.network import AnnSpec
from extractml.figures.axis import Axis
from extractml.figures.canvas import DASHED, Ink
from extractml.figures.chart import BEST, CURVE, POINT, Chart, series
from extractml.figures.layers import LayerDiagram
from extractml.figures.page import Page, Panel
from extractml.figures.palette import BLACK, BLUE, VERMILION
from extractml.plots.captions import first_of, stacked, subject, titles
from extractml.plots.inputs import PlotInputs, TablesByModel
from extractml.plots.plot import MOST_PANELS, NothingToPlot, Plot, Request

_POPULATION_SEARCHES = ("ga", "foa", "ifoa")  # they go by generations, so they have a curve of convergence
_MOST_NETWORKS = 10  # whose curves can be told apart in one panel
_MOST_DIAGRAMS = 4
_ANY_RESPONSE = "Response"
_LEAST_CHANGE = 0.002  # of a score; an axis that spread out a smaller one would need ticks of seven digits
_LOG_SCALE_RATIO = 30  # errors that span less would get hardly a tick on a log scale
_CURVES = {"train": ("Training", Ink(BLUE, 0.8)), "validation": ("Validation", Ink(VERMILION, 0.8, dashes=DASHED))}
_KEPT_EPOCH = Ink(BLACK, 0.7, marker="o", size=4.5)


@singledispatch
def _tuner_score(spec: FamilySpec) -> str | None:
    """Names the score in the model's `convergence` table; None if that is no curve worth drawing."""
    return "Best score"


@_tuner_score.register
def _kernel_score(spec: KernelSpec) -> str | None:
    if spec.tuner.method not in _POPULATION_SEARCHES:
        return None
    return "Inner held-out RMSE"


@_tuner_score.register
def _network_score(spec: AnnSpec) -> str | None:
    if spec.tuner.method not in _POPULATION_SEARCHES:
        return None
    if spec.tuner.target == "weights":
        return "Maximum error"
    return "Inner held-out MSE"


def _size_errors(spec: Any, tried: pd.DataFrame) -> tuple[pd.Series, str]:
    """The errors in the `topologies` table by which a network's sizes were ranked, and their name."""
    if spec.tuner.each_size:  # the larger of the two, on the inner training and test runs
        return tried.filter(["max_error", "train_max_error"]).max(axis=1), "Maximum error"
    return tried["mse"], "Inner held-out MSE"


def progress_chart(title: str, best: pd.Series, measure: str) -> Chart:
    """The best score after each generation of a search."""
    scores = best.replace([np.inf, -np.inf], np.nan).to_numpy(float)
    generations = np.arange(1, len(scores) + 1)
    drawn = [series(np.repeat(generations, 2)[1:], np.repeat(scores, 2)[:-1], CURVE)]
    if len(scores) < 3:  # so few make no line to see
        drawn.append(series(generations, scores, POINT))
    upright = Axis(measure).covering(np.outer(scores, [1 - _LEAST_CHANGE, 1 + _LEAST_CHANGE]))
    return Chart(title, Axis("Generation", whole=True), upright, tuple(drawn), aspect=0.7)


def convergence(inputs: PlotInputs, request: Request) -> Iterator[Plot]:
    """The convergence of each tuner that went by generations."""
    specs = inputs.run.config.models
    tuned = inputs.tables_by_model("convergence", request)
    tables = {model: rows for model, rows in tuned.items() if _tuner_score(specs[model[1]])}
    if not tables:
        raise NothingToPlot("no model was tuned by a search with generations (`ga`, `foa` or `ifoa`).")
    panels = [
        progress_chart(title, rows["best"], _tuner_score(specs[label]) or "")
        for title, ((_, label), rows) in zip(titles(inputs, list(tables)), tables.items(), strict=True)
    ]
    yield _plot("convergence", inputs, tables, panels, "The best score after each generation, in tuning for {}.")


def learning_curves(inputs: PlotInputs, request: Request) -> Iterator[Plot]:
    """The error after each epoch, for the networks that make the predictions."""
    tables = {}
    for model, curves in inputs.tables_by_model("learning_curves", request).items():
        training = inputs.run.rows_of("training", *model)
        kept = training[training["kept"].astype(bool)][:_MOST_NETWORKS].set_index("network")
        curves = curves[curves["network"].isin(kept.index)]
        # Runs that were stored without `best_epoch` get no mark.
        kept_epochs = kept.reindex(columns=["best_epoch"])["best_epoch"]
        tables[model] = curves.assign(kept=curves["epoch"] == curves["network"].map(kept_epochs))
    if not tables:
        raise NothingToPlot("it takes a network (`family: ann`).")
    panels = [_learning_chart(*pair) for pair in zip(titles(inputs, list(tables)), tables.values(), strict=True)]
    caption = "Learning curves of the networks for {}: the mean squared error (MSE) after each epoch."
    yield _plot("learning-curves", inputs, tables, panels, caption)


def hidden_sizes(inputs: PlotInputs, request: Request) -> Iterator[Plot]:
    """The lowest held-out error at each number of hidden neurons."""
    tables = {}
    for model, tried in inputs.tables_by_model("topologies", request).items():
        neurons = [sum(map(int, topology.split("-")[1:-1])) for topology in tried["topology"]]
        best = tried.assign(neurons=neurons).sort_values("rank").drop_duplicates("neurons").sort_values("neurons")
        if len(best) > 1:
            tables[model] = best
    if not tables:
        raise NothingToPlot("it takes a network whose size was searched, as with `hidden: {min: 3, max: 9}`.")
    panels = []
    for title, ((_, label), rows) in zip(titles(inputs, list(tables)), tables.items(), strict=True):
        errors, measure = _size_errors(inputs.run.config.models[label], rows)
        errors = errors.replace(np.inf, np.nan)
        chosen = rows["rank"].idxmin()
        drawn = (
            series(rows["neurons"], errors, replace(CURVE, width=0.7)),
            series(rows["neurons"], errors, POINT),
            series(rows["neurons"][chosen], errors[chosen], BEST, "Lowest error"),
        )
        upright = _error_axis(measure, errors.to_numpy())
        panels.append(Chart(title, Axis("Hidden neurons", whole=True), upright, drawn, aspect=0.7))
    caption = "The error by which the size of the network was chosen, at each number of hidden neurons, for {}."
    yield _plot("hidden-sizes", inputs, tables, panels, caption)


def networks(inputs: PlotInputs, request: Request) -> Iterator[Plot]:
    """Each network's layers, once for all the responses that gave a model the same ones."""
    shown = inputs.shown
    names = []
    for factor in inputs.run.dataset.factors:
        levels = f" ({len(factor.levels)} levels)" if factor.categorical else ""
        names.append(shown.name(factor.name) + levels)
    diagrams: dict[tuple[str, ...], LayerDiagram] = {}
    tables = {}
    for (response, label), training in inputs.tables_by_model("training", request).items():
        network: Any = inputs.run.model(response, label).predictor
        title = f"{shown.model(label)}: {'–'.join(map(str, network.sizes))}"
        layout = (title, network.wiring, *network.activations)
        if layout in diagrams:
            diagrams[layout] = replace(diagrams[layout], output=_ANY_RESPONSE)
        elif len(diagrams) < _MOST_DIAGRAMS:
            layers = (tuple(network.sizes[1:]), tuple(network.activations))
            diagrams[layout] = LayerDiagram(
                title, tuple(names), *layers, network.wiring == "cascade", shown.name(response)
            )
            tables[response, label] = training.loc[training["kept"].astype(bool), ["wiring", "topology", "functions"]][
                :1
            ]
    if not diagrams:
        raise NothingToPlot("it takes a network (`family: ann`).")
    caption = "Layers of the networks for {}, with each layer's activation function and size."
    if any(diagram.output == _ANY_RESPONSE for diagram in diagrams.values()):
        caption += " A diagram that ends in “Response” holds for other responses too."
    yield _plot("networks", inputs, tables, list(diagrams.values()), caption, columns=2)


def _plot(
    name: str,
    inputs: PlotInputs,
    tables: TablesByModel,
    panels: Sequence[Panel],
    caption: str,
    columns: int | None = None,
) -> Plot:
    """Makes the figure of a panel for each model. The caption has `{}` where the models are to be named."""
    models = list(tables)[:MOST_PANELS]
    caption = caption.format(subject(inputs, models)) + first_of(len(models), len(tables))
    numbers = partial(stacked, models, [tables[model] for model in models])
    return Plot(name, caption, Page(tuple(panels[:MOST_PANELS]), columns), numbers)


def _learning_chart(title: str, curves: pd.DataFrame) -> Chart:
    errors = curves[list(_CURVES)].clip(1e-30, 1e30)  # a log scale has no room for 0 or infinity
    drawn = []
    for _, own in errors.groupby(curves["network"]):
        for column, (name, ink) in _CURVES.items():
            if own[column].notna().any():
                drawn.append(series(curves.loc[own.index, "epoch"], own[column], ink, name))
    kept = errors[curves["kept"]]
    at_kept = kept["validation"].fillna(kept["train"])
    drawn.append(series(curves.loc[kept.index, "epoch"], at_kept, _KEPT_EPOCH, "Kept epoch"))
    return Chart(title, Axis("Epoch", whole=True), _error_axis("MSE", errors.to_numpy()), tuple(drawn), aspect=0.7)


def _error_axis(label: str, errors: np.ndarray) -> Axis:
    """An axis that is logarithmic if the errors span enough for that."""
    known = errors[np.isfinite(errors)]
    return Axis(label, log=bool(len(known) and 0 < _LOG_SCALE_RATIO * known.min() < known.max()))
