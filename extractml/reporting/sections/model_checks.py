"""The figures by which papers on learning machines check their models."""

from collections.abc import Iterator

from extractml.plots.plot import Request
from extractml.reporting.figure_blocks import figures
from extractml.reporting.inputs import ReportInputs
from extractml.typeset.blocks import Block, Place


def model_checks(inputs: ReportInputs) -> Iterator[Block]:
    """Draws each model's deviations under a holdout, and the residuals of the last network that was searched."""
    if len(inputs.responses) > 1 or inputs.screening:
        return
    models = tuple(pair for pair in inputs.shown_models if not inputs.family(pair[1]).is_baseline)
    if inputs.run.config.validation.scheme == "holdout" and models:
        yield from figures(inputs, "deviations", Place.PAPER, 3, Request(models=models))
    searched = [pair for pair in models if len(inputs.run.rows_of("topologies", *pair))]
    for pair in searched[-1:]:
        yield from figures(inputs, "residuals", Place.PAPER, 3, Request(models=(pair,)))
