"""Goals, models and a region together: what a search walks over."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from extractml.arrays import Floats
from extractml.models.model import Model
from extractml.optimization.goals import UNMET, Goals
from extractml.optimization.region import SearchRegion

_DIFFERENCE = 1e-5  # of a central difference, in spans
_HUGE = 1e30  # stands in for the infinity that an inverse transform can predict


@dataclass(frozen=True)
class Landscape:
    """Scores any setting by the goals, from the models' predictions there."""

    region: SearchRegion
    goals: Goals
    models: dict[str, Model]  # by response

    @cached_property
    def columns(self) -> dict[str, int]:
        """Each factor's column, by its name."""
        return {factor.name: column for column, factor in enumerate(self.region.factors)}

    def values(self, x: Floats) -> Floats:
        """(points, goals): each goal's predicted response, or its factor."""
        columns = []
        for goal in self.goals.goals:
            if goal.name in self.columns:
                columns.append(x[:, self.columns[goal.name]])
            else:
                columns.append(self.models[goal.name].predict(x))
        return np.column_stack(columns).clip(-_HUGE, _HUGE)

    def loss(self, x: Floats) -> Floats:
        """Scores each point; lower is better. See `Goals.loss`."""
        return self.goals.loss(self.values(x))

    def best_first(self, x: Floats) -> Floats:
        """Sorts points by their loss. Equal ones keep their order."""
        return x[np.argsort(self.loss(x), kind="stable")]

    def meets_limits(self, point: Floats) -> bool:
        """Tells whether a point is predicted to meet every hard limit."""
        return bool(self.loss(point[None])[0] < UNMET)

    def values_and_slopes(self, point: Floats, directions: Floats) -> tuple[Floats, Floats]:
        """The values (goals,) and their slopes (goals, directions), from one call of each model."""
        moves = _DIFFERENCE * directions
        values = self.values(np.vstack([point, point + moves, point - moves]))
        ahead = values[1 : 1 + len(moves)]
        behind = values[1 + len(moves) :]
        return values[0], (ahead - behind).T / (2 * _DIFFERENCE)
