"""What the report's sections draw on, worked out once."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from extractml.config.study import DEFAULT_MODELS
from extractml.errors import InputError
from extractml.experiment.design_structure import blend_columns
from extractml.experiment.recognition import design_of
from extractml.experiment.recognized_design import RecognizedDesign
from extractml.export.joining import join_columns
from extractml.plots.inputs import PlotInputs
from extractml.reporting.included.step import IncludedStep
from extractml.results.confirmation import Confirmation, confirm_with
from extractml.results.importance import importance_without_refits
from extractml.results.model_choice import ModelChoice
from extractml.results.optimum import Recommendation, recommend
from extractml.results.optimum_certainty import sureness_of
from extractml.results.screening_answer import ScreeningAnswer, screening_answer
from extractml.storage.results import confirmations
from extractml.typeset.numbers import decimals_for, fixed, number, typed_decimals
from extractml.typeset.spans import Text
from extractml.validation.verdicts import USELESS

_FEW_RESPONSES = 4  # with more, a figure for each would make the supplement unreadable
_FEW_ROWS = 200  # with more, refitting without each factor takes longer than all the rest of the report
_FEW_FACTORS = 20  # the work of those refits grows with the square of the factors
_MOST_REFITTED_ROWS = 2000  # with more, they take minutes, whichever models were asked for
_MOST_DECIMALS = 6  # with more, a power of ten is easier to read
_LARGEST_WRITTEN_OUT = 1e7


@dataclass(frozen=True)
class ReportInputs(PlotInputs):
    """A run, the models that the report follows, and the results that several sections need."""

    included: tuple[IncludedStep, ...] = ()

    @property
    def brief(self) -> bool:
        """Whether the responses are so many that the report only summarizes them."""
        return len(self.responses) > _FEW_RESPONSES

    @property
    def goes_into_each_model(self) -> bool:
        """Whether to work out the slow details of the models: where the config names them, or the study is small."""
        rows = len(self.run.dataset.rows)
        if len(self.run.config.factors) > _FEW_FACTORS or rows > _MOST_REFITTED_ROWS:
            return False
        if self.run.config.models.keys() != DEFAULT_MODELS.keys():
            return True
        return len(self.responses) == 1 and rows <= _FEW_ROWS

    @cached_property
    def importance(self) -> pd.DataFrame:
        """Each factor's importance to each chosen model. The sensitivity ratios take many refits."""
        if self.goes_into_each_model:
            return super().importance
        return importance_without_refits(self.run, list(self.choice.labels.items()))

    @cached_property
    def design(self) -> RecognizedDesign:
        return design_of(self.run.dataset)

    @cached_property
    def components(self) -> list[str]:
        """The factors that make up a mixture."""
        dataset = self.run.dataset
        return [dataset.factors[column].name for column in blend_columns(dataset.factors, dataset.x)]

    @cached_property
    def screening(self) -> dict[str, ScreeningAnswer]:
        """Each response's answer, if the design is one for screening."""
        answers = {response: screening_answer(self.run, response, self.shown) for response in self.responses}
        return {response: answer for response, answer in answers.items() if answer}

    @cached_property
    def useless(self) -> list[str]:
        """The responses whose chosen model predicts unseen rows little or no better than their mean."""
        warned = {(finding.response, finding.model) for finding in self.run.findings if finding.code in USELESS}
        return [
            response
            for response, label in self.choice.labels.items()
            if (response, label) in warned or self.family(label).is_baseline
        ]

    @cached_property
    def ranked_beside_a_holdout(self) -> bool:
        """Whether a test set was held out, but the models were ranked by cross-validation."""
        splits = self.run.table("metrics").groupby("response")["split"].agg(set)
        return all({"test", "cross-validation"} <= splits.get(response, set()) for response in self.responses)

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
        """The best conditions by the chosen models, with how sure they are."""
        found = super().optimum
        if found is None or self.screening:
            return found
        sureness = sureness_of(self.run, found.choice, found.landscape, found.best, found.x)
        table = join_columns(found.table, after=sureness.columns(found.landscape, found.x))
        return replace(found, table=table, sureness=sureness)

    @cached_property
    def surface_optimum(self) -> Recommendation | None:
        """The optimum by the printed equations, where that is not the answer already."""
        if not self.optimum or self.screening or self.polynomials.items() <= self.optimum.choice.labels.items():
            return None
        labels = self.choice.labels | self.polynomials
        for rival in self.compared_rivals:
            if rival.choice.labels == labels:
                return rival
        name = next(iter(self.polynomials.values()))
        try:
            return recommend(self.run, ModelChoice(name, labels, {}))
        except InputError:  # by the surface, the hard limits cannot be met
            return None

    @cached_property
    def compared_rivals(self) -> list[Recommendation]:
        """Each model's own optimum, for a lone response, or for a few whose models the config sets side by side."""
        if self.brief or self.screening or not self.goes_into_each_model:
            return []
        return self.rival_optima

    @cached_property
    def optima(self) -> list[Recommendation]:
        """The answer, then the optimum by the printed equations, then those by the other models, each once."""
        distinct: list[Recommendation] = []
        for found in (self.optimum, self.surface_optimum, *self.compared_rivals):
            if found and all(found.choice.labels != known.choice.labels for known in distinct):
                distinct.append(found)
        return distinct

    def models_named(self, labels: dict[str, str]) -> str:
        """Names the models of several responses at once, as in "GP" or "GP/RSM"."""
        return "/".join(self.shown.model(label) for label in dict.fromkeys(labels.values()))

    def written(self, response: str, value: float, more_decimals: int = 0) -> Text:
        """Writes a value that was worked out for a response, such as a prediction or a mean."""
        decimals = self._decimals[response] + more_decimals
        if decimals > _MOST_DECIMALS or abs(value) >= _LARGEST_WRITTEN_OUT:
            return number(value, 3)
        return fixed(value, decimals)

    def measured(self, response: str, value: float) -> Text:
        """Writes a measurement with the decimals that its response was typed with, if it was typed."""
        decimals = self._typed_decimals[response]
        if decimals is None or abs(value) >= _LARGEST_WRITTEN_OUT:
            return self.written(response, value)
        # A confirmation run may have been measured more finely than the study.
        return fixed(value, max(decimals, typed_decimals([value]) or 0))

    @cached_property
    def _typed_decimals(self) -> dict[str, int | None]:
        """None for a response that was computed. Means of replicates were, as the digits of their SDs show."""
        dataset = self.run.dataset
        decimals: dict[str, int | None] = {}
        for response, y, sd in zip(dataset.responses, dataset.y.T, dataset.sd.T, strict=True):
            decimals[response.name] = None
            if typed_decimals(sd) is not None:
                decimals[response.name] = typed_decimals(y)
        return decimals

    @cached_property
    def _decimals(self) -> dict[str, int]:
        """As typed, but enough for two digits of the response's spread, and no more than for four."""
        decimals = {}
        for response in self.run.dataset.responses:
            y = self.run.dataset.data(response.name).y
            if not len(y):
                decimals[response.name] = 0
                continue
            # Where the values span decades, the small ones need their digits too.
            size = min(float(y.std()), float(np.median(np.abs(y)))) or float(np.abs(y).max())
            typed = typed_decimals(y)
            if typed is None:
                typed = decimals_for(size, 3)
            decimals[response.name] = int(np.clip(typed, decimals_for(size, 2), decimals_for(size, 4)))
        return decimals
