"""The spec of the Gaussian process."""

from typing import Literal

from extractml.config.models.base import FamilySpec


class GpSpec(FamilySpec):
    """A Gaussian process around the quadratic. It has no options, and codes the factors itself."""

    family: Literal["gp"]
