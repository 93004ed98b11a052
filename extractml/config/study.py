"""The whole config."""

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
SCREENING_MODELS = ("mean", "rsm", "gp")  # those of the default models that a screening design gets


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
    """A mapping from a label of your choice to a model's settings. Default for a screening design: mean, rsm and gp."""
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

    def models_of(self, response: str) -> dict[str, ModelSpec]:
        """The specs that are fitted to a response, each with its normalization settled."""
        return {
            label: spec.model_copy(update={"normalization": spec.normalization or self.normalization})
            for label, spec in self.models.items()
            if spec.responses is None or response in spec.responses
        }
