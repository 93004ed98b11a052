"""Puts the plots of a kind into the report."""

from collections.abc import Iterator

from extractml.plots.plot import Request
from extractml.plots.registry import plan
from extractml.reporting.inputs import ReportInputs
from extractml.typeset.blocks import Figure, Place


def figures(
    inputs: ReportInputs, kind: str, place: Place = Place.SUPPLEMENT, priority: int = 5, request: Request | None = None
) -> Iterator[Figure]:
    """Gives the figures of one kind, if the study can have any. References name the first by its kind."""
    for plot in plan(inputs, kind, request):
        yield Figure(kind, plot.name, plot.caption, plot, place, priority)
