"""A run's best conditions under one choice of models."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from extractml.arrays import Columns, Floats, seed_of
from extractml.config.models.families import family_of
from extractml.errors import InputError
from extractml.findings import Finding
from extractml.optimization.best import Best, find_best
from extractml.optimization.best_run import BestRun
from extractml.optimization.chance import chance_of_limits
from extractml.optimization.goals import Goals
from extractml.optimization.landscape import Landscape
from extractml.optimization.pareto import pareto_front
from extractml.optimization.region import SearchRegion
from extractml.optimization.windows import Windows
from extractml.results.credible_values import credible_dataset
from extractml.results.model_choice import ModelChoice, choose_models, load_model, with_best_for_missing
from extractml.results.optimum_certainty import Sureness, sureness_of
from extractml.results.optimum_columns import convergence_table, settings_table
from extractml.results.optimum_findings import flat_model_findings, optimum_findings
from extractml.stages import stage
from extractml.storage.run import Run

# Enough points to show a Pareto front's shape, and few enough to read.
_PARETO_SOLUTIONS = 25


@dataclass(frozen=True)
class Recommendation:
    """The best conditions, with the models and the search that led to them."""

    choice: ModelChoice
    landscape: Landscape
    best: Best
    x: Floats  # the conditions listed, best first
    table: pd.DataFrame
    convergence: pd.DataFrame  # no rows, unless a population search was asked for
    findings: tuple[Finding, ...]
    windows: Windows
    chance: Floats  # that one new row at each of `x` meets every hard limit; NaN if there are none
    sureness: Sureness  # it holds nothing unless it was asked for
    best_run: BestRun | None = None  # where the models are flat: `x` is then its setting, and no optimum

    @property
    def is_flat(self) -> bool:
        """Whether the models give no ground for choosing conditions."""
        return self.best_run is not None


@stage("Searching")
def recommend(run: Run, choice: ModelChoice, how_sure: bool = False) -> Recommendation:
    """Searches for the conditions that best meet the config's goals.

    Args:
        run: The finished run.
        choice: The models to predict with. A response that has a goal and no model here gets its best one.
        how_sure: Whether to work out how sure the optimum is, which takes longer than the search.

    Returns:
        The conditions, their predictions and what the user should know about them.
    """
    config = run.config
    dataset = run.dataset
    region = SearchRegion.of(config, dataset.factors, dataset.x, config.optimize.region)
    goals = Goals.of(config, credible_dataset(run), region)
    choice = with_best_for_missing(run, choice, [goal.name for goal in goals.goals if goal.name in config.responses])
    models = {response: load_model(run, response, label) for response, label in choice.labels.items()}
    landscape = Landscape(region, goals, models)

    rng = np.random.default_rng(seed_of(config.seed, "optimize"))
    best = find_best(landscape, config.optimize, rng)
    if _is_flat(run, choice, goals):  # only now, as the search refuses limits that cannot be met
        return _best_measured(run, choice, landscape, best.scanned)
    x = best.points
    if config.optimize.combine == "pareto":
        if len(goals.aims) < 2:
            raise InputError(
                "optimize.combine: a Pareto front takes two goals or more. Add one, on a factor perhaps.",
                key="optimize.combine",
            )
        x = pareto_front(landscape, best, config.optimize.solutions or _PARETO_SOLUTIONS, rng)

    # An open-ended ramp gets its top only now, from the best that the search reached.
    reached = landscape.values(np.vstack([x, best.exact, best.scanned]))
    landscape = replace(landscape, goals=goals.topped(reached))
    windows = Windows.of(landscape, x)
    chance = chance_of_limits(landscape, dataset, x, rng)
    sureness = Sureness(None)
    if how_sure:
        sureness = sureness_of(run, choice, landscape, best, x)

    table = settings_table(landscape, x, chance, windows, sureness.columns(landscape, x))
    findings = (*flat_model_findings(run, choice), *optimum_findings(choice, landscape, best))
    convergence = convergence_table(landscape, best)
    return Recommendation(choice, landscape, best, x, table, convergence, findings, windows, chance, sureness)


def recommend_all(run: Run, how_sure: bool = False) -> tuple[list[Recommendation], list[Finding]]:
    """Each model's optimum, and why there is none for a model that cannot meet the hard limits."""
    choices = choose_models(run, "all")
    # A baseline has no optimum to speak of, so it is used only where there is nothing else.
    informative = [choice for choice in choices if not family_of(run.config.models[choice.name]).is_baseline]
    found = []
    refusals = []
    for choice in informative or choices:
        try:
            found.append(recommend(run, choice, how_sure))
        except InputError as error:
            refusals.append(Finding("no-solution", str(error), model=choice.name))
    if not found:
        raise InputError(str(refusals[0]))
    # Beside a model that has an optimum, a measured run would pass for another.
    return [one for one in found if not one.is_flat] or found[:1], refusals


def _is_flat(run: Run, choice: ModelChoice, goals: Goals) -> bool:
    """Whether the mean is the model of every response that has a goal, or of all that is to be improved."""
    flat = {response for response, label in choice.labels.items() if family_of(run.config.models[label]).is_baseline}
    responses = {goal.name for goal in goals.goals if goal.name in choice.labels}
    aims = {goals.goals[index].name for index in goals.aims}
    return any(names and names <= flat for names in (responses, aims))


def _best_measured(run: Run, choice: ModelChoice, landscape: Landscape, scanned: Floats) -> Recommendation:
    """Gives the best row in place of an optimum, which on flat models would be any setting at all."""
    best_run = BestRun.of(landscape.region, landscape.goals, run.dataset)
    x = best_run.x[None]
    shape = (2, *x.shape)
    windows = Windows(np.full(shape, np.nan), np.zeros(shape, bool))
    chance = np.full(1, np.nan)
    measured: Columns = {"best_measured_row": [best_run.row]}
    measured |= {f"{response}_measured": [mean] for response, mean in best_run.means.items()}
    return Recommendation(
        choice=choice,
        landscape=landscape,
        best=Best(x, best_run.x, scanned),
        x=x,
        table=settings_table(landscape, x, chance, windows, measured),
        convergence=pd.DataFrame(),
        findings=tuple(flat_model_findings(run, choice)),
        windows=windows,
        chance=chance,
        sureness=Sureness(None),
        best_run=best_run,
    )
