"""Goals, models and a region together: what a search walks over."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from extractml.arrays import Floats
from extractml.models.model import Model
from extractml.optimization.goals import Goals
from extractml.optimization.region import SearchRegion

_DIFFERENCE = 1e-5  # in spans
_HUGE = 1e30  # stands in for the infinity that an inverse transform can predict


@dataclass(frozen=True)
class Landscape:
    region: SearchRegion
    goals: Goals
    models: dict[str, Model]  # by response

    @cached_property
    def columns(self) -> dict[str, int]:
        return {factor.name: column for column, factor in enumerate(self.region.factors)}

    def values(self, x: Floats) -> Floats:
        """(points, goals): each goal's predicted response, or its factor."""
        columns = [
            x[:, self.columns[goal.name]] if goal.name in self.columns else self.models[goal.name].predict(x)
            for goal in self.goals.goals
        ]
        return np.column_stack(columns).clip(-_HUGE, _HUGE)

    def loss(self, x: Floats) -> Floats:
        return self.goals.loss(self.values(x))

    def values_and_slopes(self, point: Floats, directions: Floats) -> tuple[Floats, Floats]:
        """The values (goals,) and their slopes (goals, directions), from one call of each model."""
        moves = _DIFFERENCE * directions
        values = self.values(np.vstack([point, point + moves, point - moves]))
        return values[0], (values[1 : 1 + len(moves)] - values[1 + len(moves) :]).T / (2 * _DIFFERENCE)
