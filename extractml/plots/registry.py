"""Every kind of figure. The report and `plot` both draw from here; a new kind is one function and one line."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from extractml.plots import effects, fits, goals, profiles, progress, residuals, surfaces, training
from extractml.plots.inputs import PlotInputs
from extractml.plots.plot import NothingToPlot, Plot, Request

_SLICE = ("x", "hold", "whole_range")
_PLANE = (*_SLICE, "y")


@dataclass(frozen=True)
class FigureKind:
    """The function that plans a kind's figures, or raises `NothingToPlot`, and the options that it heeds."""

    figures: Callable[[PlotInputs, Request], Iterator[Plot]]
    options: tuple[str, ...] = ()
    is_by_response: bool = True  # otherwise it shows the goals on all responses together


KINDS = {
    "surface": FigureKind(surfaces.surfaces, (*_PLANE, "view")),
    "contour": FigureKind(surfaces.contours, _PLANE),
    "profiles": FigureKind(profiles.profiles, _SLICE),
    "overlay": FigureKind(goals.overlay, _PLANE, is_by_response=False),
    "desirability": FigureKind(goals.desirability, _PLANE, is_by_response=False),
    "pareto-front": FigureKind(goals.trade_offs, is_by_response=False),
    "optimum-search": FigureKind(goals.optimum_search, is_by_response=False),
    "progress": FigureKind(progress.progress, is_by_response=False),
    "predicted": FigureKind(fits.predicted),
    "regression": FigureKind(fits.regression),
    "deviations": FigureKind(fits.deviations),
    "comparison": FigureKind(fits.comparison),
    "residuals": FigureKind(residuals.residuals),
    "pareto": FigureKind(effects.pareto_chart),
    "half-normal": FigureKind(effects.half_normal),
    "importance": FigureKind(effects.importance),
    "convergence": FigureKind(training.convergence),
    "learning-curves": FigureKind(training.learning_curves),
    "hidden-sizes": FigureKind(training.hidden_sizes),
    "networks": FigureKind(training.networks),
}


def plan(inputs: PlotInputs, kind: str, request: Request | None = None) -> list[Plot]:
    """Plans the figures of one kind; none if the study cannot have them."""
    try:
        return list(KINDS[kind].figures(inputs, request or Request()))
    except NothingToPlot:
        return []
