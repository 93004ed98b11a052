"""The spec of neural networks."""

from typing import Literal

from extractml.config.models.base import FamilySpec


class AnnSpec(FamilySpec):
    family: Literal["ann"]
