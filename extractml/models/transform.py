"""Fits a function of the response, and answers in the response's own units."""

from dataclasses import dataclass, field, replace

import numpy as np

from extractml.arrays import Bools, Floats
from extractml.experiment.data import Data

_POWERS = {"none": 1.0, "log": 0.0, "log10": 0.0, "sqrt": 0.5, "inverse": -1.0}
# A limit is moved inwards by this share, so that the way there and back cannot round to a value beyond it.
_ROUNDING = 1e-14

# The logarithm is taken unasked only where the case is plain, so that a published ANOVA stays as it is.
_FEWEST_VALUES = 6
_LEAST_SPAN = 100  # the largest value over the smallest
_LEAST_INNER_SPAN = 20  # the same without those two, since one blank or one typo makes no span
_MOST_SCATTER_LEFT = 0.6  # the SD of the logarithms, in Box and Cox's units, as a share of the values' SD


@dataclass(frozen=True)
class Transform:
    """A power or a logarithm of the response."""

    power: float = 1.0  # 0 is the logarithm
    base: float = np.e
    automatic: bool = field(default=False, compare=False)  # none, unless `chosen_for` finds a need for the logarithm

    @classmethod
    def named(cls, name: str | float) -> "Transform":
        """The transform that a config gives by its name or its power."""
        if not isinstance(name, str):
            return cls(name)
        if name == "auto":
            return cls(automatic=True)
        if name == "log10":
            return cls(_POWERS[name], base=10.0)
        return cls(_POWERS[name])

    def chosen_for(self, y: Floats) -> "Transform":
        """The transform for a fit to these responses. An automatic one is the logarithm if they call for it."""
        if not self.automatic:
            return self
        if _calls_for_logarithm(y):
            return Transform(power=0.0)
        return Transform()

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


def _calls_for_logarithm(y: Floats) -> bool:
    """Whether positive responses span decades, and crowd at the low end unless their logarithm is taken."""
    y = np.sort(y)
    if len(y) < _FEWEST_VALUES or y[0] <= 0:
        return False
    if y[-1] < _LEAST_SPAN * y[0] or y[-2] < _LEAST_INNER_SPAN * y[1]:
        return False
    logarithms = np.log(y)
    geometric_mean = np.exp(logarithms.mean())
    return bool(geometric_mean * logarithms.std() <= _MOST_SCATTER_LEFT * y.std())
