"""A run's best conditions under one choice of models."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from extractml.arrays import Columns, Floats, seed_of
from extractml.errors import InputError
from extractml.experiment.dataset import factor_frame
from extractml.experiment.explored_region import ExploredRegion
from extractml.export.joining import join_columns
from extractml.findings import Finding
from extractml.optimization import uncertainty
from extractml.optimization.best import Best, find_best
from extractml.optimization.goals import Goals
from extractml.optimization.landscape import Landscape
from extractml.optimization.pareto import pareto_front
from extractml.optimization.region import SearchRegion
from extractml.results.model_choice import ModelChoice, choose, covering, load_model
from extractml.storage.run import Run
from extractml.text import plain


@dataclass(frozen=True)
class Recommendation:
    choice: ModelChoice
    landscape: Landscape
    best: Best
    x: Floats  # the conditions listed, best first
    table: pd.DataFrame
    convergence: pd.DataFrame  # no rows, unless a population search was asked for
    findings: tuple[Finding, ...]


def recommend(run: Run, choice: ModelChoice) -> Recommendation:
    config, dataset, spec = run.config, run.dataset, run.config.optimize
    region = SearchRegion.of(config, dataset.factors, dataset.x, spec.region)
    goals = Goals.of(config, dataset, region)
    choice = covering(run, choice, [goal.name for goal in goals.goals if goal.name in config.responses])
    models = {response: load_model(run, response, label, checked=True) for response, label in choice.labels.items()}
    landscape, rng = Landscape(region, goals, models), np.random.default_rng(seed_of(config.seed, "optimize"))
    best = find_best(landscape, spec, rng)
    x = best.points
    if spec.combine == "pareto":
        if len(goals.aims) < 2:
            raise InputError("optimize.combine: a Pareto front takes two goals or more. Add one, on a factor perhaps.")
        x = pareto_front(landscape, best, spec.solutions or 25, rng)
    landscape = replace(landscape, goals=goals.topped(landscape.values(np.vstack([x, best.exact, best.scanned]))))
    outside = ~ExploredRegion.of(dataset.factors, dataset.x).holds(x)
    table = join_columns(
        factor_frame(dataset.factors, x), {"rank": np.arange(1, len(x) + 1)}, _figures(landscape, x, outside)
    )
    findings = tuple(_findings(run, choice, landscape, best, bool(outside[0])))
    return Recommendation(choice, landscape, best, x, table, _convergence(landscape, best), findings)


def recommend_all(run: Run) -> tuple[list[Recommendation], list[Finding]]:
    """Each model's optimum, and why there is none for a model that cannot meet the hard limits."""
    choices = choose(run, "all")
    found, refusals = [], []
    for choice in [choice for choice in choices if run.config.models[choice.name].family != "mean"] or choices:
        try:
            found.append(recommend(run, choice))
        except InputError as error:
            refusals.append(Finding("no-solution", str(error), model=choice.name))
    if not found:
        raise InputError(str(refusals[0]))
    return found, refusals


def _figures(landscape: Landscape, x: Floats, outside: np.ndarray) -> Columns:
    main: Columns = {}
    more: Columns = {"chance": uncertainty.chance_of_limits(landscape, x)}
    for response, model in landscape.models.items():
        main[f"{response}_predicted"] = model.predict(x)
        for end, values in uncertainty.intervals(model, x).items():
            (main if end in ("low", "high") else more)[f"{response}_{end}"] = values
    low, high = uncertainty.windows(landscape, x)
    for column in np.flatnonzero(~landscape.region.categorical):
        name = landscape.region.factors[column].name
        more |= {f"{name}_from": low[:, column], f"{name}_to": high[:, column]}
    main |= {"desirability": landscape.goals.desirability(landscape.values(x)), "outside": outside}
    return main | {name + "_" * (name in main): values for name, values in more.items()}


def _convergence(landscape: Landscape, best: Best) -> pd.DataFrame:
    if best.leaders is None:
        return pd.DataFrame()
    values, goals = landscape.values(best.leaders), landscape.goals
    table = {"generation": np.arange(1, len(values) + 1), "desirability": goals.desirability(values)}
    table |= {f"{goal.name}_predicted": column for goal, column in zip(goals.goals, values.T, strict=True)}
    return pd.DataFrame(table | {"meets_limits": goals.violation(values) == 0})


def _findings(run: Run, choice: ModelChoice, landscape: Landscape, best: Best, outside: bool) -> Iterator[Finding]:
    for response, label in choice.labels.items():
        if run.config.models[label].family == "mean":
            message = "This model predicts the same everywhere, so the response has no say in the best conditions."
            yield Finding("flat-model", message, response, label)
    if edge := uncertainty.edge_finding(landscape, best.exact):
        yield edge
    if outside:
        runs, point = landscape.region.runs, best.points[0]
        beyond = [
            f"{factor.name} is {plain(value)}, and the runs went from {plain(low)} to {plain(high)}"
            for factor, value, low, high in zip(
                run.dataset.factors, point, runs.min(axis=0), runs.max(axis=0), strict=True
            )
            if not low <= value <= high
        ]
        message = "The best point lies outside the region that the runs explored, so its prediction is an extrapolation"
        yield Finding("outside", f"{message}{': ' if beyond else ''}{'; '.join(beyond)}.")
    desirability = landscape.goals.desirability(landscape.values(best.points))
    if desirability[0] <= 0:
        message = "No conditions lift every goal onto its ramp, so desirability is 0; these come nearest."
        yield Finding("zero-desirability", message)
    elif len(desirability) > 1 and desirability[1] >= desirability[0] - 1e-9:
        yield Finding("tied-optima", "Several conditions are equally good by these goals; choose the most convenient.")
