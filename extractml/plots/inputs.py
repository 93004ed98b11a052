"""What the figures draw on, worked out once."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from extractml.arrays import Floats
from extractml.config.figures import FiguresSpec
from extractml.config.models.families import Family, family_of
from extractml.experiment.explored_region import ExploredRegion
from extractml.plots.plot import Request
from extractml.results.importance import importance, sobol_of
from extractml.results.model_choice import ModelChoice, polynomials_of
from extractml.results.optimum import Recommendation, recommend, recommend_all
from extractml.results.progress import has_progress, progress_history
from extractml.storage.run import Run
from extractml.typeset.labels import Labels
from extractml.workers import Workers

TablesByModel = dict[tuple[str, str], pd.DataFrame]  # by response and label


@dataclass(frozen=True)
class PlotInputs:
    """A run, the models to follow, and the results that several figures need."""

    run: Run
    choice: ModelChoice
    workers: Workers

    @cached_property
    def shown(self) -> Labels:
        return Labels(self.run.config, self.run.dataset)

    @property
    def figure_spec(self) -> FiguresSpec:
        return self.run.config.report.figures

    @property
    def responses(self) -> list[str]:
        return list(self.choice.labels)

    @property
    def follows_one_model(self) -> bool:
        return self.choice.name != "best"

    def labels(self, response: str) -> list[str]:
        """The models of a response whose details are shown."""
        if self.follows_one_model:
            return [self.choice.labels[response]]
        return self.run.labels(response)

    @property
    def shown_models(self) -> list[tuple[str, str]]:
        """The same for all responses, as pairs of response and label."""
        return [(response, label) for response in self.responses for label in self.labels(response)]

    def chosen_for(self, request: Request) -> list[tuple[str, str]]:
        """The models that a request names, or else the chosen one of each of its responses."""
        return _within(request, list(self.choice.labels.items()))

    def shown_for(self, request: Request) -> list[tuple[str, str]]:
        """The models that a request names, or else every shown one of its responses."""
        return _within(request, self.shown_models)

    def tables_by_model(self, name: str, request: Request | None = None) -> TablesByModel:
        """Splits one of the run's tables by model, for the requested or shown models that have rows in it."""
        if self.run.table(name).empty:
            return {}
        tables = {model: self.run.rows_of(name, *model) for model in self.shown_for(request or Request())}
        return {model: rows for model, rows in tables.items() if len(rows)}

    def family(self, label: str) -> Family:
        return family_of(self.run.config.models[label])

    def axis_label(self, name: str) -> str:
        """A factor's or response's label with its unit."""
        return str(self.shown.with_unit(name))

    @cached_property
    def polynomials(self) -> dict[str, str]:
        """The label of each response's main polynomial: the model followed, else its first surface, else any."""
        main = {}
        for response in self.responses:
            labels = polynomials_of(self.run, response)
            if self.choice.name in labels:
                main[response] = self.choice.name
            elif labels:
                main[response] = labels[0]
        return main

    @cached_property
    def optimum(self) -> Recommendation | None:
        """The best conditions by the chosen models, if they give ground for any."""
        if self.recommendation is None or self.recommendation.is_flat:
            return None
        return self.recommendation

    @cached_property
    def recommendation(self) -> Recommendation | None:
        """The optimum or, by the mean, the best measured row; None with no goal, or no factor that can be set."""
        config = self.run.config
        if all(factor.covariate for factor in self.run.dataset.factors):
            return None
        if config.optimize.goals or any(spec.goal != "none" for spec in config.responses.values()):
            return recommend(self.run, self.choice)
        return None

    @property
    def why_no_optimum(self) -> str:
        if self.recommendation:
            return "this study has no optimum, as its model is the mean, the same at every setting."
        return "this study has no optimum, as it has no goal or no factor that can be set."

    @cached_property
    def rival_optima(self) -> list[Recommendation]:
        """Each model's own optimum, unless one model is followed."""
        if not self.optimum or self.follows_one_model:
            return []
        return recommend_all(self.run)[0]

    @cached_property
    def history(self) -> pd.DataFrame:
        """What was known after each batch; empty unless the study was made in batches."""
        if not has_progress(self.run):
            return pd.DataFrame()
        return progress_history(self.run)

    @cached_property
    def importance(self) -> pd.DataFrame:
        """Each factor's importance to each chosen model."""
        return importance(self.run, list(self.choice.labels.items()), self.workers)

    def ranked_columns(self, response: str | None = None) -> list[int]:
        """Ranks the factors' columns, the most important first, for one response or over all."""
        responses = self.responses if response is None else [response]
        total = np.nansum([self._total_indices[each] for each in responses], axis=0)
        return np.argsort(-total, kind="stable").tolist()

    @cached_property
    def _total_indices(self) -> dict[str, Floats]:
        return {response: sobol_of(self.run, response, label)[1] for response, label in self.choice.labels.items()}

    @cached_property
    def explored(self) -> ExploredRegion:
        return ExploredRegion.of(self.run.dataset.factors, self.run.dataset.x)

    @cached_property
    def grids(self) -> dict[tuple[Any, ...], Any]:
        """The grids and predictions that surfaces and contours share."""
        return {}


def one_table(tables: TablesByModel) -> pd.DataFrame:
    """Joins the models' tables, led by the columns `response` and `model`."""
    return pd.concat(tables, names=["response", "model"]).reset_index(level=[0, 1]).reset_index(drop=True)


def _within(request: Request, usual: list[tuple[str, str]]) -> list[tuple[str, str]]:
    models = request.models or usual
    return [model for model in models if not request.responses or model[0] in request.responses]
