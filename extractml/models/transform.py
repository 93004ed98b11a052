"""Fits a function of the response, and answers in the response's own units."""

from dataclasses import dataclass, replace

import numpy as np

from extractml.arrays import Bools, Floats
from extractml.experiment.data import Data

_POWERS = {"none": 1.0, "log": 0.0, "log10": 0.0, "sqrt": 0.5, "inverse": -1.0}


@dataclass(frozen=True)
class Transform:
    power: float = 1.0  # 0 is the logarithm
    base: float = np.e

    @classmethod
    def named(cls, name: str | float) -> "Transform":
        return cls(_POWERS[name] if isinstance(name, str) else name, 10.0 if name == "log10" else np.e)

    def allows(self, y: Floats) -> Bools:
        return np.isfinite(y) if self.power == 1 else y >= 0 if self.power > 0 else y > 0

    def forward(self, y: Floats) -> Floats:
        return np.log(y) / np.log(self.base) if self.power == 0 else y**self.power

    def of(self, data: Data) -> Data:
        return replace(data, y=self.forward(data.y))

    def written(self, name: str) -> str:
        """The transformed response, as an equation shows it."""
        if self.power == 0:
            return f"{'log10' if self.base == 10 else 'ln'}({name})"
        return {1: name, 0.5: f"sqrt({name})", -1: f"1/{name}"}.get(self.power, f"{name}^{self.power:g}")

    def back(self, z: Floats) -> Floats:
        """A value that no response maps to goes to the nearest end of the scale: 0, or infinity."""
        if self.power == 1:
            return z
        with np.errstate(divide="ignore", over="ignore"):
            return self.base**z if self.power == 0 else np.maximum(z, 0) ** (1 / self.power)
