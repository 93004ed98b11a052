"""Says how sure a recommendation is, by models whose surfaces can be drawn at random."""

from dataclasses import dataclass, replace

import numpy as np

from extractml.arrays import Columns, Floats, seed_of
from extractml.config.models.families import family_of
from extractml.config.models.gp import GpSpec
from extractml.config.study import Config
from extractml.errors import InputError
from extractml.experiment.data import Data
from extractml.models.fitting import fit_models
from extractml.models.model import Failure, Model, Task
from extractml.models.transform import Transform
from extractml.optimization.best import Best
from extractml.optimization.certainty import Certainty
from extractml.optimization.landscape import Landscape
from extractml.optimization.polynomial_draws import with_coefficient_draws
from extractml.results.credible_values import credible_dataset
from extractml.results.model_choice import ModelChoice
from extractml.stages import stage
from extractml.storage.run import Run

# To more rows, a Gaussian process is not fitted in a moment.
_MOST_ROWS_FOR_A_STAND_IN = 150


@dataclass(frozen=True)
class Sureness:
    """How sure a recommendation is, and on whose word."""

    certainty: Certainty | None  # None if it cannot be told
    stand_ins: tuple[str, ...] = ()  # the responses whose own model cannot tell, so that a Gaussian process was asked

    def columns(self, landscape: Landscape, x: Floats) -> Columns:
        """The columns of the result's table, for the recommended points `x`."""
        if self.certainty is None:
            return {}
        region = landscape.region
        columns: Columns = {"beats_best_run": self.certainty.beats_best_row}
        for column, factor in enumerate(region.factors):
            if column in self.certainty.level_chances:
                columns[f"{factor.name}_best_chance"] = self.certainty.level_chances[column][x[:, column].astype(int)]
            elif region.movable[column]:
                columns[f"{factor.name}_best_low"] = np.full(len(x), self.certainty.low[column])
                columns[f"{factor.name}_best_high"] = np.full(len(x), self.certainty.high[column])
        return columns


@stage("Finding how sure the optimum is")
def sureness_of(run: Run, choice: ModelChoice, landscape: Landscape, best: Best, x: Floats) -> Sureness:
    """Finds how sure the recommended points `x` are. Goals that only set limits have no best point to be sure of."""
    responses = [goal.name for goal in landscape.goals.goals if goal.name in landscape.models]
    if not landscape.goals.aims or not responses:
        return Sureness(None)
    rng = np.random.default_rng(seed_of(run.config.seed, "certainty"))
    models = {}
    for response in responses:
        model: Model | None = landscape.models[response]
        if not family_of(run.config.models[choice.labels[response]]).has_posterior:
            model = with_coefficient_draws(landscape.models[response])
        if model is not None:
            models[response] = model
    stand_ins = tuple(response for response in responses if response not in models)
    for response in stand_ins:
        if label_with_posterior(run, response) is None and len(run.dataset.x) > _MOST_ROWS_FOR_A_STAND_IN:
            return Sureness(None, stand_ins)
        try:
            models[response] = model_with_posterior(run, response)
        except InputError:
            return Sureness(None, stand_ins)
    return Sureness(Certainty.of(replace(landscape, models=models), credible_dataset(run), best, x, rng), stand_ins)


def model_with_posterior(run: Run, response: str) -> Model:
    """The run's own, or else a Gaussian process fitted now."""
    label = label_with_posterior(run, response)
    if label is not None:
        return run.model(response, label)
    return stand_in_model(run.config, run.dataset.data(response))


def stand_in_model(config: Config, data: Data) -> Model:
    """A Gaussian process fitted now to some rows."""
    response = data.response
    transform = Transform.named(config.responses[response].transform)
    task = Task(np.ones(len(data.y), bool), seed_of(config.seed, response, "gp"))
    (model,) = fit_models(GpSpec(family="gp"), data, [task], transform)
    if isinstance(model, Failure):
        raise InputError(f"{response}: {model.message}")
    return model


def label_with_posterior(run: Run, response: str) -> str | None:
    """The run's first model of a response that has a posterior, if any has."""
    return next((label for label in run.labels(response) if family_of(run.config.models[label]).has_posterior), None)
