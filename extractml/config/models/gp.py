"""The spec of the Gaussian process."""

from typing import Literal

from extractml.config.models.base import FamilySpec


class GpSpec(FamilySpec):
    family: Literal["gp"]
