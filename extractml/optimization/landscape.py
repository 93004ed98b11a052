"""Goals, models and a region together: what a search walks over."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from extractml.arrays import Floats
from extractml.models.model import Model
from extractml.optimization.goals import UNMET, Goals
from extractml.optimization.region import SearchRegion

_DIFFERENCE = 1e-5  # of a central difference, in spans
# What a prediction counts for beyond its response's limit: enough to break ties, and too little to trade for a goal.
_TRACE = 1e-3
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

    def values(self, x: Floats, ranking: bool = False) -> Floats:
        """(points, goals): each goal's predicted response, or its factor.

        For `ranking`, a prediction that is held at a response's limit keeps a trace of how far it would go.
        """
        columns = []
        for goal in self.goals.goals:
            if goal.name in self.columns:
                columns.append(x[:, self.columns[goal.name]])
            else:
                columns.append(self._limited(goal.name, self._unlimited[goal.name].predict(x), ranking))
        return np.column_stack(columns)

    def draws(self, x: Floats, count: int, rng: np.random.Generator, ranking: bool = False) -> Floats:
        """(count, points, goals): like `values`, on random surfaces. Those of different responses are independent."""
        draws = np.empty((count, len(x), len(self.goals.goals)))
        for index, goal in enumerate(self.goals.goals):
            if goal.name in self.columns:
                draws[..., index] = x[:, self.columns[goal.name]]
            else:
                draws[..., index] = self._limited(goal.name, self._unlimited[goal.name].sample(x, count, rng), ranking)
        return draws

    def loss(self, x: Floats) -> Floats:
        """Scores each point; lower is better. See `Goals.loss`."""
        return self.goals.loss(self.values(x, ranking=True))

    def best_first(self, x: Floats) -> Floats:
        """Sorts points by their loss. Equal ones keep their order."""
        return x[np.argsort(self.loss(x), kind="stable")]

    def meets_limits(self, point: Floats) -> bool:
        """Tells whether a point is predicted to meet every hard limit."""
        return bool(self.loss(point[None])[0] < UNMET)

    def values_and_slopes(self, point: Floats, directions: Floats) -> tuple[Floats, Floats]:
        """The values (goals,) at a scaled point and their slopes (goals, directions), from one call of each model."""
        moves = _DIFFERENCE * directions
        x = self.region.actual(np.vstack([point, point + moves, point - moves]))
        values = self.values(x, ranking=True)
        ahead = values[1 : 1 + len(moves)]
        behind = values[1 + len(moves) :]
        return values[0], (ahead - behind).T / (2 * _DIFFERENCE)

    @cached_property
    def _unlimited(self) -> dict[str, Model]:
        return {response: model.without_limits() for response, model in self.models.items()}

    def _limited(self, response: str, unlimited: Floats, ranking: bool) -> Floats:
        unlimited = unlimited.clip(-_HUGE, _HUGE)
        limited = self.models[response].within_limits(unlimited)
        if ranking:
            return limited + _TRACE * (unlimited - limited)
        return limited
