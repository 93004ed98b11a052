"""How a study that was made in batches closed in on its optimum."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from extractml.figures.axis import Axis
from extractml.figures.canvas import Ink
from extractml.figures.chart import CURVE, GUIDE, POINT, Chart, series, strokes, upright_line
from extractml.figures.page import Page
from extractml.figures.palette import VERMILION
from extractml.plots.inputs import PlotInputs
from extractml.plots.plot import MOST_PANELS, NothingToPlot, Plot, Request

_EXPECTED = Ink(VERMILION, fill=VERMILION, marker="s", size=3.6)
_INTERVAL = Ink(VERMILION, 0.8)


def progress(inputs: PlotInputs, request: Request) -> Iterator[Plot]:
    """Each run's result in the order of the batches, and what was expected at the best conditions after each."""
    history = inputs.history
    if history.empty:
        raise NothingToPlot("this study has no goal, or no batches from `suggest`.")
    dataset = inputs.run.dataset
    in_order = np.argsort(dataset.blocks, kind="stable")
    ends = history["runs"].to_numpy() + 0.5
    panels = []
    for response, measured in zip(dataset.responses, dataset.y[in_order].T, strict=True):
        name = response.name
        if f"{name}_predicted" not in history:
            continue
        intervals = strokes((ends, history[f"{name}_low"]), (ends, history[f"{name}_high"]), _INTERVAL)
        drawn = (
            *(upright_line(end, GUIDE) for end in ends[:-1]),
            series(np.arange(1, len(measured) + 1), measured, POINT, "Measured"),
            replace(intervals, sets_range=False),  # the first would dwarf all else
            series(ends, history[f"{name}_predicted"], _EXPECTED, "Expected at the best conditions"),
        )
        panels.append(Chart("", Axis("Run", whole=True), Axis(inputs.axis_label(name)), drawn, aspect=0.7))
    shortfalls = 100 * history["shortfall"]
    remaining = (series(history["runs"], shortfalls, CURVE), series(history["runs"], shortfalls, POINT))
    last = Chart("", Axis("Runs made", whole=True), Axis("Expected shortfall (%)", low=0), remaining, aspect=0.7)
    caption = (
        "Progress of the study. Each run’s result is shown with the prediction at the best conditions after each batch "
        "(bars: 95% prediction intervals). The last panel shows how far those conditions were expected to fall short "
        "of the true optimum, as a share of the observed range."
    )
    yield Plot("progress", caption, Page((*panels[: MOST_PANELS - 1], last)), history.copy)
