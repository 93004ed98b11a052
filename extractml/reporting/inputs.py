"""What the report's sections draw on, worked out once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from extractml.errors import InputError
from extractml.experiment.explored_region import ExploredRegion
from extractml.figures.slices import PlottedResponse, Slices
from extractml.results.confirmation import Confirmation, confirm_with
from extractml.results.importance import importance
from extractml.results.model_choice import ModelChoice, load_model, polynomials_of
from extractml.results.optimum import Recommendation, recommend, recommend_all
from extractml.storage.results import confirmations
from extractml.storage.run import Run
from extractml.text import with_unit
from extractml.workers import Workers

_FEW_RESPONSES = 4


@dataclass(frozen=True)
class ReportInputs:
    run: Run
    choice: ModelChoice
    workers: Workers

    @property
    def responses(self) -> list[str]:
        return list(self.choice.labels)

    @property
    def brief(self) -> bool:
        """With many responses the report summarizes them, and leaves the details to its appendix."""
        return len(self.responses) > _FEW_RESPONSES

    @property
    def follows_one(self) -> bool:
        return self.choice.name != "best"

    def labels(self, response: str) -> list[str]:
        """The models whose workings are shown."""
        return [self.choice.labels[response]] if self.follows_one else self.run.labels(response)

    def with_unit(self, name: str) -> str:
        dataset = self.run.dataset
        units = {factor.name: factor.unit for factor in dataset.factors} | {r.name: r.unit for r in dataset.responses}
        return with_unit(name, units[name])

    @cached_property
    def curves(self) -> dict[str, PlottedResponse]:
        return {
            response: PlottedResponse(self.with_unit(response), load_model(self.run, response, label, checked=True))
            for response, label in self.choice.labels.items()
        }

    @cached_property
    def surfaces(self) -> dict[str, str]:
        """Each response's main polynomial: the model followed, else its first `rsm`, else any."""
        listed = {response: polynomials_of(self.run, response) for response in self.responses}
        name = self.choice.name
        return {response: name if name in labels else labels[0] for response, labels in listed.items() if labels}

    @cached_property
    def confirmations(self) -> list[tuple[str, Confirmation]]:
        """Each set of new measurements that has any of the report's responses, by name."""
        pairs = [(response, label) for response in self.responses for label in self.labels(response)]
        made = ((name, confirm_with(self.run, measured, pairs)) for name, measured in confirmations(self.run))
        return [(name, confirmed) for name, confirmed in made if confirmed]

    @cached_property
    def found(self) -> Recommendation | None:
        config = self.run.config
        wanted = config.optimize.goals or any(spec.goal != "none" for spec in config.responses.values())
        return recommend(self.run, self.choice) if wanted else None

    @cached_property
    def rivals(self) -> list[Recommendation]:
        """Each model's own optimum."""
        return recommend_all(self.run)[0] if self.found and not self.follows_one and not self.brief else []

    @cached_property
    def by_surface(self) -> Recommendation | None:
        """The response surface's optimum, where that is not the answer already."""
        surfaces = {
            name: label for name, label in self.surfaces.items() if self.run.config.models[label].family == "rsm"
        }
        if not self.found or not surfaces or surfaces.items() <= self.found.choice.labels.items():
            return None
        if same := [rival for rival in self.rivals if rival.choice.labels == surfaces]:
            return same[0]
        try:
            return recommend(self.run, ModelChoice(next(iter(surfaces.values())), self.choice.labels | surfaces, {}))
        except InputError:  # by the surface, the hard limits cannot be met
            return None

    @cached_property
    def importance(self) -> pd.DataFrame:
        return importance(self.run, list(self.choice.labels.items()), self.workers)

    def ranked_columns(self, response: str | None = None) -> list[int]:
        """The factors' columns, the most important first, for one response or over all."""
        rows = self.importance if response is None else self.importance[self.importance["response"] == response]
        weight = rows["sobol_total"].fillna(0).groupby(rows["factor"]).sum()
        names = list(self.run.config.factors)
        return sorted(range(len(names)), key=lambda column: -weight[names[column]])

    @cached_property
    def cuts(self) -> Slices:
        factors, x = self.run.dataset.factors, self.run.dataset.x
        middle = np.where([factor.categorical for factor in factors], x[0], x.mean(axis=0))
        return Slices(
            factors, x, ExploredRegion.of(factors, x), self.found.x[0] if self.found else middle, bool(self.found)
        )
