"""Fits a function of the response, and answers in the response's own units."""

from dataclasses import dataclass, replace

import numpy as np

from extractml.arrays import Bools, Floats
from extractml.experiment.data import Data

_POWERS = {"none": 1.0, "log": 0.0, "log10": 0.0, "sqrt": 0.5, "inverse": -1.0}
# A limit is moved inwards by this share, so that the way there and back cannot round to a value beyond it.
_ROUNDING = 1e-14


@dataclass(frozen=True)
class Transform:
    """A power or a logarithm of the response."""

    power: float = 1.0  # 0 is the logarithm
    base: float = np.e

    @classmethod
    def named(cls, name: str | float) -> "Transform":
        """The transform that a config gives by its name or its power."""
        if not isinstance(name, str):
            return cls(name)
        if name == "log10":
            return cls(_POWERS[name], base=10.0)
        return cls(_POWERS[name])

    def allows(self, y: Floats) -> Bools:
        """Which responses can be transformed."""
        if self.power == 1:
            return np.isfinite(y)
        if self.power > 0:
            return y >= 0
        return y > 0

    def forward(self, y: Floats) -> Floats:
        """Transforms responses."""
        if self.power == 0:
            return np.log(y) / np.log(self.base)
        return y**self.power

    def back(self, z: Floats) -> Floats:
        """Undoes `forward`. A value that no response maps to goes to the nearest end of the scale: 0, or infinity."""
        if self.power == 1:
            return z
        with np.errstate(divide="ignore", over="ignore"):
            if self.power == 0:
                return self.base**z
            return np.maximum(z, 0) ** (1 / self.power)

    def ends(self, limits: tuple[float, float]) -> tuple[float, float]:
        """The lowest and highest transformed value of a response that has these limits."""
        if self.power == 1:
            return limits
        inside = np.maximum(limits, 0) * [1 + _ROUNDING, 1 - _ROUNDING]
        with np.errstate(divide="ignore"):
            low, high = np.sort(self.forward(inside))
        return low, high

    def of(self, data: Data) -> Data:
        """The same rows, with the response transformed."""
        return replace(data, y=self.forward(data.y))

    def written(self, name: str) -> str:
        """The transformed response, as an equation shows it."""
        if self.power == 0 and self.base == 10:
            return f"log10({name})"
        usual = {1: name, 0: f"ln({name})", 0.5: f"sqrt({name})", -1: f"1/{name}"}
        return usual.get(self.power, f"{name}^{self.power:g}")
