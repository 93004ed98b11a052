"""Settings of the population searches, which tuners and `optimize` share."""

from typing import Literal, Self

from pydantic import Field, model_validator

from extractml.config.base import Spec

# A larger search is a slip of the keyboard, and would run for hours.
MOST_CANDIDATES = 10_000_000

# The keys that only some methods read.
_METHODS_OF_KEY = {
    "selection": ("ga",),
    "tournament_size": ("ga",),
    "elites": ("ga",),
    "crossover": ("ga",),
    "mutation": ("ga",),
    "start": ("foa", "ifoa"),
    "flight_range": ("foa", "ifoa"),
    "a": ("ifoa",),
    "w_max": ("ifoa",),
    "w_min": ("ifoa",),
    "step": ("foa", "ifoa"),
}


class SearchSpec(Spec):
    """Each user of the searches narrows `method` to its own choices."""

    method: str
    population: int = Field(40, ge=2, le=10_000)
    """Individuals or flies in a generation."""
    generations: int = Field(100, ge=1, le=100_000)
    selection: Literal["tournament", "roulette"] = "tournament"
    """GA: how parents are chosen."""
    tournament_size: int = Field(3, ge=1, le=100)
    elites: int = Field(1, ge=0)
    """GA: how many of the best pass on unchanged."""
    crossover: float = Field(0.85, ge=0, le=1)
    """GA: the chance that a child blends its parents."""
    mutation: float = Field(0.1, ge=0, le=1)
    """GA: the chance that a gene mutates."""
    start: tuple[float, float] = (2.5, 2.5)
    """FOA, IFOA: the swarm's first position, which stands for the middle of each range."""
    flight_range: float = Field(15, gt=0)
    """FOA, IFOA: no fly leaves the square of this half-width."""
    step: float = Field(2, gt=0)
    """FOA: the fixed step. IFOA: the step that its law multiplies."""
    a: float = Field(5, gt=0)
    """IFOA: the larger, the longer the step stays wide."""
    w_max: float = Field(2, gt=0)
    """IFOA: the step factor at the start."""
    w_min: float = Field(0.001, gt=0)
    """IFOA: the step factor at the end."""

    @model_validator(mode="after")
    def _check_search(self) -> Self:
        for key, methods in _METHODS_OF_KEY.items():
            is_changed = getattr(self, key) != type(self).model_fields[key].default
            if is_changed and self.method not in methods:
                raise ValueError(f"'{key}' is a setting of {' and '.join(methods)}, but the method is {self.method}")
        if self.population * self.generations > MOST_CANDIDATES:
            raise ValueError(f"population × generations is past the limit of {MOST_CANDIDATES:,}; lower one of them")
        if self.elites >= self.population:
            raise ValueError("elites must be fewer than the population")
        if self.w_min > self.w_max:
            raise ValueError("w_min must not be above w_max")
        if not 0 < max(map(abs, self.start)) < self.flight_range:
            raise ValueError("start must lie inside flight_range, and not at (0, 0)")
        return self
