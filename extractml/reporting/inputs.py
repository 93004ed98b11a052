"""What the report's sections draw on, worked out once."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from extractml.config.models.families import Family, family_of
from extractml.errors import InputError
from extractml.experiment.explored_region import ExploredRegion
from extractml.figures.slices import Pair, PlottedResponse, Slices
from extractml.results.confirmation import Confirmation, confirm_with
from extractml.results.importance import importance
from extractml.results.model_choice import ModelChoice, load_model, polynomials_of
from extractml.results.optimum import Recommendation, recommend, recommend_all
from extractml.storage.results import confirmations
from extractml.storage.run import Run
from extractml.text import with_unit
from extractml.workers import Workers

_FEW_RESPONSES = 4  # with more, a page of tables and figures for each would make the report unreadable
_MOST_PAIRED_FACTORS = 6  # their 15 pairs fill two pages


@dataclass(frozen=True)
class ReportInputs:
    """A run, the models that the report follows, and the results that several sections need."""

    run: Run
    choice: ModelChoice
    workers: Workers

    @property
    def responses(self) -> list[str]:
        return list(self.choice.labels)

    @property
    def brief(self) -> bool:
        """Whether the responses are so many that the report summarizes them, with the details in its appendix."""
        return len(self.responses) > _FEW_RESPONSES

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

    def family(self, label: str) -> Family:
        return family_of(self.run.config.models[label])

    def with_unit(self, name: str) -> str:
        """Labels a factor or a response with its unit, as in "time (min)"."""
        dataset = self.run.dataset
        units = {factor.name: factor.unit for factor in dataset.factors}
        units |= {response.name: response.unit for response in dataset.responses}
        return with_unit(name, units[name])

    @cached_property
    def plotted(self) -> dict[str, PlottedResponse]:
        """Each response with its chosen model, ready to give intervals."""
        return {
            response: PlottedResponse(self.with_unit(response), load_model(self.run, response, label, checked=True))
            for response, label in self.choice.labels.items()
        }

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
    def confirmations(self) -> list[tuple[str, Confirmation]]:
        """Each set of new measurements that has any of the report's responses, with its name."""
        relevant = []
        for name, measured in confirmations(self.run):
            confirmed = confirm_with(self.run, measured, self.shown_models)
            if confirmed:
                relevant.append((name, confirmed))
        return relevant

    @cached_property
    def optimum(self) -> Recommendation | None:
        """The best conditions by the chosen models; None if no response has a goal, or no factor can be set."""
        config = self.run.config
        if all(factor.covariate for factor in self.run.dataset.factors):
            return None
        if config.optimize.goals or any(spec.goal != "none" for spec in config.responses.values()):
            return recommend(self.run, self.choice)
        return None

    @cached_property
    def rival_optima(self) -> list[Recommendation]:
        """Each model's own optimum, where the report sets them side by side."""
        if not self.optimum or self.follows_one_model or self.brief:
            return []
        return recommend_all(self.run)[0]

    @cached_property
    def surface_optimum(self) -> Recommendation | None:
        """The response surface's optimum, where that is not the answer already."""
        surfaces = {
            response: label for response, label in self.polynomials.items() if self.family(label).is_response_surface
        }
        if not self.optimum or not surfaces:
            return None
        if surfaces.items() <= self.optimum.choice.labels.items():
            return None
        for rival in self.rival_optima:
            if rival.choice.labels == surfaces:
                return rival
        name = next(iter(surfaces.values()))
        try:
            return recommend(self.run, ModelChoice(name, self.choice.labels | surfaces, {}))
        except InputError:  # by the surface, the hard limits cannot be met
            return None

    @cached_property
    def importance(self) -> pd.DataFrame:
        """Each factor's importance to each chosen model."""
        return importance(self.run, list(self.choice.labels.items()), self.workers)

    def ranked_columns(self, response: str | None = None) -> list[int]:
        """Ranks the factors' columns, the most important first, for one response or over all."""
        rows = self.importance
        if response is not None:
            rows = rows[rows["response"] == response]
        total_index = rows["sobol_total"].fillna(0).groupby(rows["factor"]).sum()
        names = list(self.run.config.factors)
        return sorted(range(len(names)), key=lambda column: -total_index[names[column]])

    def ranked_pairs(self, response: str | None = None) -> list[Pair]:
        """Lists the pairs of numeric factors that are worth drawing, the most important first."""
        factors = self.run.dataset.factors
        numeric = [column for column in self.ranked_columns(response) if not factors[column].categorical]
        blend = set(self.slices.blend.tolist())
        pairs = []
        has_triangle = False
        for pair in combinations(numeric[:_MOST_PAIRED_FACTORS], 2):
            if set(pair) == blend:  # each component fixes the other
                continue
            if self.slices.is_ternary(pair):
                if has_triangle:  # any two components of three show the whole triangle
                    continue
                has_triangle = True
            pairs.append((min(pair), max(pair)))
        return pairs

    @cached_property
    def slices(self) -> Slices:
        """The slices that figures show: through the optimum, or else through the middle of the design."""
        factors = self.run.dataset.factors
        x = self.run.dataset.x
        if self.optimum:
            point = self.optimum.x[0]
        else:
            point = np.where([factor.categorical for factor in factors], x[0], x.mean(axis=0))
        return Slices(factors, x, ExploredRegion.of(factors, x), point, at_optimum=bool(self.optimum))
