"""The whole config."""

import math
from collections import Counter
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from extractml.config.base import Spec, short_for
from extractml.config.dataset import DatasetSpec, FactorSpec, ResponseSpec
from extractml.config.design import DesignSpec
from extractml.config.models.base import Normalization
from extractml.config.models.families import ModelSpec
from extractml.config.optimize import OptimizeSpec
from extractml.config.references import References
from extractml.config.report import ReportSpec
from extractml.config.validation import ValidationSpec

DEFAULT_MODELS = {family: {"family": family} for family in ("mean", "rsm", "gp", "lssvm", "ann")}
SCREENING_MODELS = ("mean", "rsm", "gp")  # the default models of a screening design or an adaptive study
# An adaptive study's usual budget, for each coefficient of the quadratic: about two thirds of a Box-Behnken design.
_RUNS_PER_COEFFICIENT = 4 / 3
_SMALLEST_USUAL_BUDGET = 12


def by_name(value: Any) -> Any:
    """Factors or responses as a mapping, from a name, a list of names, or a mapping with empty entries."""
    if isinstance(value, str):
        value = [value]
    if isinstance(value, list):
        if not all(isinstance(name, str | int | float) for name in value):
            raise ValueError("write either a list of names, or a mapping from each name to its settings")
        for name, count in Counter(map(str, value)).items():
            if count > 1:
                raise ValueError(f"'{name}' is listed twice")
        value = dict.fromkeys(map(str, value))
    if isinstance(value, dict):
        return {name: {} if spec is None else spec for name, spec in value.items()}
    return value


def _columns(spec: Any) -> BeforeValidator:
    """Lets the factors or responses be written as a list of names."""
    return BeforeValidator(by_name, json_schema_input_type=list[str] | dict[str, spec | None])


class Config(Spec):
    """An extractml study."""

    name: str = "study"
    """Default: the file's stem."""
    seed: int = Field(0, ge=0)
    dataset: Annotated[
        DatasetSpec | None, BeforeValidator(short_for("path"), json_schema_input_type=str | DatasetSpec | None)
    ] = None
    """The table of runs. Only `design` can do without one."""
    factors: Annotated[dict[str, FactorSpec], _columns(FactorSpec), Field(min_length=1)]
    """What was varied: a list of names, or a mapping from name to settings."""
    responses: Annotated[dict[str, ResponseSpec], _columns(ResponseSpec), Field(min_length=1)]
    """What was measured: a list of names (maximized), or a mapping from name to settings."""
    normalization: Normalization = "minmax"
    """How networks and kernel machines scale their data. `minmax` is to [-1, 1]."""
    validation: ValidationSpec = Field(default_factory=ValidationSpec)
    models: dict[str, ModelSpec] = Field(DEFAULT_MODELS, validate_default=True, min_length=1)
    """A mapping from a label of your choice to a model's settings. Default for a screening design or an adaptive
    study: mean, rsm and gp."""
    optimize: OptimizeSpec = Field(default_factory=OptimizeSpec)
    design: DesignSpec | None = None
    report: ReportSpec = Field(default_factory=ReportSpec)

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        references = References(dict(self.factors), self.responses, dict(self.models))
        faults = [*references.faults(), *references.in_optimize(self.optimize)]
        if faults:
            raise faults[0]  # the loader goes on to find them all
        return self

    @property
    def is_adaptive(self) -> bool:
        """Whether the runs are chosen batch by batch."""
        return self.design is not None and self.design.design_type.is_adaptive

    @property
    def budget(self) -> int | None:
        """How many runs an adaptive study may make in all; None for any other study."""
        if self.design is None or not self.is_adaptive:
            return None
        if self.design.runs:
            return self.design.runs
        factors = [factor for factor in self.factors.values() if factor.role == "factor"]
        count = len(factors) - bool(self.design.components)
        further_levels = sum(len(factor.levels) - 2 for factor in factors if factor.levels)
        coefficients = math.comb(count + 2, 2) + 2 * further_levels
        usual = max(_RUNS_PER_COEFFICIENT * coefficients, _SMALLEST_USUAL_BUDGET, 2 * self.design.batch)
        return math.ceil(round(usual / self.design.batch, 9)) * self.design.batch

    @property
    def components(self) -> tuple[str, ...]:
        """The factors that the design declares to be a mixture."""
        if self.design is None:
            return ()
        if self.design.components or not self.design.design_type.is_mixture:
            return self.design.components
        return tuple(name for name, spec in self.factors.items() if spec.type == "numeric" and spec.role == "factor")

    @property
    def mixture_total(self) -> float:
        """What the `components` add up to. By default, their ranges tell percentages from fractions."""
        if self.design and self.design.total:
            return self.design.total
        if any((factor.high or 0) > 1 for name, factor in self.factors.items() if name in self.components):
            return 100.0
        return 1.0

    def models_of(self, response: str) -> dict[str, ModelSpec]:
        """The specs that are fitted to a response, each with its normalization settled."""
        return {
            label: spec.model_copy(update={"normalization": spec.normalization or self.normalization})
            for label, spec in self.models.items()
            if spec.responses is None or response in spec.responses
        }
