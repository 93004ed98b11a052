"""What the builder of a design type is given, and what it gives back."""

from dataclasses import dataclass

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.config.design import DesignSpec
from extractml.config.models.polynomial import Order
from extractml.designs.space import DesignSpace


@dataclass(frozen=True)
class DesignRequest:
    """Everything that a builder may need."""

    space: DesignSpace
    spec: DesignSpec
    existing: Floats  # the rows that the design adds to; none without `augment`
    generator: np.random.Generator


@dataclass(frozen=True)
class DesignLayout:
    """One replicate of a design, in standard order."""

    x: Floats  # (rows, factors), in actual units
    order: Order  # the model that the design is meant for
    blocks: Ints | None = None  # each row's block, where the type has its own way to split them
