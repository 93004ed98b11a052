"""What the user should know before trusting the best conditions."""

from collections.abc import Iterator

import numpy as np

from extractml.arrays import Floats
from extractml.config.models.families import family_of
from extractml.findings import Finding
from extractml.optimization.best import Best
from extractml.optimization.edge import edge_finding
from extractml.optimization.landscape import Landscape
from extractml.optimization.region import SearchRegion
from extractml.results.model_choice import ModelChoice
from extractml.storage.run import Run
from extractml.text import plain

# Desirabilities that are closer than this differ only by rounding.
_TIE = 1e-9


def flat_model_findings(run: Run, choice: ModelChoice) -> Iterator[Finding]:
    """Names each response whose model is the mean."""
    for response, label in choice.labels.items():
        if family_of(run.config.models[label]).is_baseline:
            message = "This model predicts the same everywhere, so the response has no say in the best conditions."
            yield Finding("flat-model", message, response, label)


def optimum_findings(choice: ModelChoice, landscape: Landscape, best: Best) -> Iterator[Finding]:
    """Says if the best point lies on an edge, outside the runs or at a limit, or is undesirable or tied."""
    edge = edge_finding(landscape, best.exact)
    if edge:
        yield edge
    if not landscape.region.was_explored(best.points[:1])[0]:
        yield _extrapolation(landscape.region, best.points[0])
    yield from _past_limits(choice, landscape, best.points[:1])
    desirability = landscape.goals.desirability(landscape.values(best.points))
    if desirability[0] <= 0:
        message = "No conditions lift every goal onto its ramp, so desirability is 0; these come nearest."
        yield Finding("zero-desirability", message)
    elif len(desirability) > 1 and desirability[1] >= desirability[0] - _TIE:
        yield Finding("tied-optima", "Several conditions are equally good by these goals; choose the most convenient.")


def _past_limits(choice: ModelChoice, landscape: Landscape, x: Floats) -> Iterator[Finding]:
    """Names each response whose prediction at the best point is held at what the response can be."""
    for response, model in landscape.models.items():
        (limited,) = model.predict(x)
        (unlimited,) = model.without_limits().predict(x)
        if not np.isclose(limited, unlimited, rtol=_TIE, atol=0):
            message = (
                f"At the best point the model runs on to {plain(unlimited)}, past what the response can be, so it is "
                f"given as {plain(limited)}. Expect a result near that limit, and not at it."
            )
            yield Finding("at-limit", message, response, choice.labels[response])


def _extrapolation(region: SearchRegion, point: Floats) -> Finding:
    """Says that a point lies outside the explored region, and which factors are beyond their range."""
    beyond = []
    deciding = region.explored.designs.deciding
    at_its_levels = region.runs[(region.runs[:, deciding] == point[deciding]).all(axis=1)]
    if not len(at_its_levels):
        beyond.append("no run had this combination of levels")
        at_its_levels = region.runs
    for factor, value, tried in zip(region.factors, point, at_its_levels.T, strict=True):
        low = tried.min()
        high = tried.max()
        if not factor.categorical and not low <= value <= high:
            beyond.append(f"{factor.name} is {plain(value)}, and the runs went from {plain(low)} to {plain(high)}")
    message = "The best point lies outside the region that the runs explored, so its prediction is an extrapolation"
    if beyond:
        message += ": " + "; ".join(beyond)
    return Finding("outside", f"{message}.")
