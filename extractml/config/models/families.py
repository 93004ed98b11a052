"""The registry of model families. Callers ask a family for an ability, and never for its name."""

import operator
from dataclasses import dataclass
from functools import reduce
from typing import TYPE_CHECKING, Annotated, TypeAlias, get_args

from pydantic import Field

from extractml.config.models.base import FamilySpec, MeanSpec
from extractml.config.models.gp import GpSpec
from extractml.config.models.kernel import LssvmSpec, SvrSpec
from extractml.config.models.network import AnnSpec
from extractml.config.models.polynomial import LinearSpec, RsmSpec, StepwiseSpec


@dataclass(frozen=True)
class Family:
    """A kind of model: its spec, its code and its abilities."""

    spec: type[FamilySpec]
    module: str  # below `extractml.models`, with `fit(spec, data, tasks)`; imported when first needed
    predictor: str  # the dataclass in that module which a run stores
    batch_size: int = 1000  # how many tasks of a small table gain from being fitted together
    is_baseline: bool = False  # it predicts the same at every setting
    is_polynomial: bool = False  # it has terms, coefficients and an ANOVA
    is_response_surface: bool = False  # it also has a fit summary and a canonical analysis
    has_posterior: bool = False  # it gives joint draws of the response, and is the default choice

    @property
    def name(self) -> str:
        """What a config writes after `family:`."""
        return get_args(self.spec.model_fields["family"].annotation)[0]


_REGISTRY = (
    Family(MeanSpec, "mean", "Constant", is_baseline=True),
    Family(LinearSpec, "polynomial.family", "Polynomial", is_polynomial=True),
    Family(StepwiseSpec, "polynomial.family", "Polynomial", is_polynomial=True),
    Family(RsmSpec, "polynomial.family", "Polynomial", is_polynomial=True, is_response_surface=True),
    Family(LssvmSpec, "kernel.lssvm", "Machine", batch_size=8),
    Family(SvrSpec, "kernel.svr", "Machine", batch_size=4),
    Family(AnnSpec, "network.family", "Networks", batch_size=32),
    Family(GpSpec, "gp.family", "Posterior", has_posterior=True),
)
FAMILIES = {family.name: family for family in _REGISTRY}

if TYPE_CHECKING:
    ModelSpec: TypeAlias = FamilySpec
else:
    # The spec of any registered family, told apart by its `family` key.
    ModelSpec = Annotated[reduce(operator.or_, (family.spec for family in _REGISTRY)), Field(discriminator="family")]


def family_of(spec: FamilySpec) -> Family:
    """The registry's entry for a model's spec."""
    return FAMILIES[spec.family]
