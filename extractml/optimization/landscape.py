"""Goals, models and a region together: what a search walks over."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from extractml.arrays import Floats
from extractml.experiment.response_limits import NO_LIMITS
from extractml.models.model import Model
from extractml.optimization.goals import UNMET, Goals
from extractml.optimization.region import SearchRegion

_DIFFERENCE = 1e-5  # of a central difference, in spans
# What a prediction counts for beyond its response's limit: enough to break ties, and too little to trade for a goal.
TRACE = 1e-3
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
        return self.held(self._free_values(x), ranking)

    def draws(self, x: Floats, count: int, rng: np.random.Generator, ranking: bool = False) -> Floats:
        """(count, points, goals): like `values`, on random surfaces. Those of different responses are independent."""
        draws = np.empty((count, len(x), len(self.goals.goals)))
        for index, goal in enumerate(self.goals.goals):
            if goal.name in self.columns:
                draws[..., index] = x[:, self.columns[goal.name]]
            else:
                draws[..., index] = self._unlimited[goal.name].sample(x, count, rng)
        return self.held(draws, ranking)

    @cached_property
    def limits(self) -> Floats:
        """(2, goals): the lowest and the highest value that each goal's response can have."""
        ends = [self.models[goal.name].limits if goal.name in self.models else NO_LIMITS for goal in self.goals.goals]
        return np.array(ends, float).reshape(-1, 2).T

    def held(self, free: Floats, ranking: bool) -> Floats:
        """Holds predictions, (..., goals), within their responses' limits. See `values` for `ranking`."""
        free = free.clip(-_HUGE, _HUGE)
        held = free.clip(*self.limits)
        if ranking:
            return held + TRACE * (free - held)
        return held

    def loss(self, x: Floats) -> Floats:
        """Scores each point; lower is better. See `Goals.loss`."""
        return self.goals.loss(self.values(x, ranking=True))

    def best_first(self, x: Floats) -> Floats:
        """Sorts points by their loss. Equal ones keep their order."""
        return x[np.argsort(self.loss(x), kind="stable")]

    def meets_limits(self, point: Floats) -> bool:
        """Tells whether a point is predicted to meet every hard limit."""
        return bool(self.loss(point[None])[0] < UNMET)

    def free_values_and_slopes(self, point: Floats, directions: Floats) -> tuple[Floats, Floats]:
        """The values (goals,) at a scaled point, not held at any limit, and their slopes (goals, directions)."""
        moves = _DIFFERENCE * directions
        x = self.region.actual(np.vstack([point, point + moves, point - moves]))
        values = self._free_values(x).clip(-_HUGE, _HUGE)
        ahead = values[1 : 1 + len(moves)]
        behind = values[1 + len(moves) :]
        return values[0], (ahead - behind).T / (2 * _DIFFERENCE)

    @cached_property
    def _unlimited(self) -> dict[str, Model]:
        return {response: model.without_limits() for response, model in self.models.items()}

    def _free_values(self, x: Floats) -> Floats:
        columns = []
        for goal in self.goals.goals:
            if goal.name in self.columns:
                columns.append(x[:, self.columns[goal.name]])
            else:
                columns.append(self._unlimited[goal.name].predict(x))
        return np.column_stack(columns)
