"""The long work on an open study. Each task is a few calls of the public API, made in another process."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import extractml
from extractml.app.visit import Visit
from extractml.app.work import Bench
from extractml.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from extractml.api.explore import Explorer
    from extractml.api.result import Result


@dataclass(frozen=True)
class FittedStudy:
    """What the screens need of a fit.

    Attributes:
        chosen: The label of the model that each response's answers come from.
        held_out: By response, every model's predictions of the runs that it had not seen.
        anova: None if there is no polynomial.
    """

    run_path: Path
    comparison: "Result"
    chosen: dict[str, str]
    reasons: dict[str, str]
    labels: list[str]
    held_out: dict[str, "pd.DataFrame"]
    anova: "Result | None"


def fitted(visit: Visit) -> FittedStudy:
    """The open study's fit. Every other task waits for it, so that nothing is fitted twice."""
    return visit.result("Fitting the models", fit)


def best_conditions(visit: Visit) -> "Result":
    """The open study's optimum."""
    fitted(visit)
    return visit.result("Searching for the best conditions", optimize)


def is_optimum(found: "Result") -> bool:
    """Whether a search found an optimum. Where the models are flat, it gives the best measured run instead."""
    return "best_measured_row" not in found.table


def require_readable_table(visit: Visit) -> None:
    """Raises what is wrong with the table, if anything is."""
    view = visit.opened().view
    if len(view.pending_rows) == len(view.table):
        raise InputError("No run has a result yet. Type the results in, or upload the filled-in sheet.")
    if view.error:
        raise view.error


def fit(bench: Bench, study: "extractml.Study") -> FittedStudy:
    fitting = extractml.fit(study, **bench.options())
    (run,) = fitting.runs
    anova: Result | None
    try:
        anova = extractml.anova(run, "all")
    except InputError:
        anova = _screening_analysis(run)
    try:
        choice = extractml.explore(run).choice
        chosen = choice.labels
        reasons = choice.reasons
    except InputError:  # the comparison still says why a model failed
        chosen = {}
        reasons = {}
    comparison = extractml.compare(run)
    return FittedStudy(
        run.path,
        without_models(comparison, more_findings=fitting),
        chosen,
        reasons,
        [label for label in run.config.models if any(label in run.labels(name) for name in run.config.responses)],
        {response: run.held_out(response) for response in run.fitted_responses},
        anova,
    )


def explore(bench: Bench, study: "extractml.Study", model: str | None) -> "Explorer":
    return extractml.explore(study, model, **bench.options())


def optimize(bench: Bench, study: "extractml.Study", model: str | None = None) -> "Result":
    return without_models(extractml.optimize(study, model, **bench.options()))


def trade_offs(bench: Bench, study: "extractml.Study") -> "Result":
    return without_models(
        extractml.optimize(study, how_sure=False, overrides=["optimize.combine=pareto"], **bench.options())
    )


def _screening_analysis(run: "os.PathLike[str]") -> "Result | None":
    try:
        return extractml.anova(run)
    except InputError:
        return None


def without_models(result: "Result", more_findings: "Result | None" = None) -> "Result":
    """A result without its models: its main table, and as `details` the tables that a terminal would show."""
    from extractml.api.result import Result

    findings = (*result.findings, *(more_findings.findings if more_findings else ()))
    return Result(title=result.title, table=result.table, details=result.shown, notes=result.notes, findings=findings)
