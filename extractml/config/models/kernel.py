"""Specs of the kernel machines."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from extractml.config.base import short_for
from extractml.config.models.base import FamilySpec
from extractml.config.search import SearchSpec

Method = Literal["auto", "grid", "foa", "ifoa", "ga", "none"]


class KernelTunerSpec(SearchSpec):
    method: Method = "auto"
    """`auto` is a grid that is refined around its best point; `none` takes the classic defaults."""
    bounds: dict[Literal["gamma", "sigma2", "c", "epsilon"], tuple[float, float]] = Field(default_factory=dict)
    """The range in which a value is sought, on a log scale."""

    @model_validator(mode="after")
    def _check_bounds(self) -> Self:
        if not all(0 < low < high for low, high in self.bounds.values()):
            raise ValueError("bounds are [low, high], both above 0")
        return self


class KernelSpec(FamilySpec):
    """A value that is given stays fixed; the others are tuned."""

    kernel: Literal["rbf", "polynomial", "linear"] = "rbf"
    sigma2: float | None = Field(None, gt=0)
    """The width σ² in exp(-d²/σ²), or in (1 + x·x'/σ²)^degree."""
    degree: int = Field(2, ge=1, le=6)
    """The polynomial kernel's degree."""
    tuner: Annotated[
        KernelTunerSpec, BeforeValidator(short_for("method"), json_schema_input_type=Method | KernelTunerSpec)
    ] = Field(default_factory=KernelTunerSpec)


class LssvmSpec(KernelSpec):
    family: Literal["lssvm"]
    gamma: float | None = Field(None, gt=0)
    """The weight of the errors against smoothness."""


class SvrSpec(KernelSpec):
    family: Literal["svr"]
    c: float | None = Field(None, gt=0)
    """The weight of the errors against smoothness."""
    epsilon: float | None = Field(None, ge=0)
    """Errors below this, in scaled units, cost nothing."""

    @property
    def has_slow_search(self) -> bool:
        """Whether a population search is used, which refits the machine for every candidate."""
        return self.tuner.method in ("ga", "foa", "ifoa")
