"""One spec per model family."""

from typing import Annotated

from pydantic import Field

from extractml.config.models.base import MeanSpec
from extractml.config.models.gp import GpSpec
from extractml.config.models.kernel import LssvmSpec, SvrSpec
from extractml.config.models.network import AnnSpec
from extractml.config.models.polynomial import LinearSpec, RsmSpec, StepwiseSpec

ModelSpec = Annotated[
    MeanSpec | LinearSpec | StepwiseSpec | RsmSpec | LssvmSpec | SvrSpec | AnnSpec | GpSpec,
    Field(discriminator="family"),
]
