"""The batch interface: a family takes tasks, and gives a `Model` or a `Failure` for each.

A run stores a model field by field, so the fields of `Model` and of every predictor are part of the run format.
"""

from dataclasses import dataclass, field, replace
from typing import Protocol, runtime_checkable

import numpy as np

from extractml.arrays import Bools, Columns, Floats, Ints
from extractml.findings import Finding
from extractml.models.held_out import HeldOutErrors
from extractml.models.scaling import Scaling
from extractml.models.transform import Transform

# Rows are predicted this many at a time, so that memory does not grow with the table.
_CHUNK = 4096


@dataclass(frozen=True)
class Task:
    """One training problem. Its model may depend on the responses of `train` and `validation` rows only."""

    train: Bools
    seed: int
    validation: Bools | None = None  # rows on which a network may stop early
    details: bool = False  # whether the model's `tables` and `findings` are wanted


@dataclass(frozen=True)
class Failure:
    """Why a task has no model, and what to do about it."""

    code: str
    message: str


class Predictor(Protocol):
    """A frozen dataclass of arrays, numbers, text, tuples and such dataclasses. It works in scaled units."""

    def predict(self, inputs: Floats) -> Floats: ...


@runtime_checkable
class Uncertain(Protocol):
    """A predictor with a predictive distribution of its own."""

    def quantiles(self, inputs: Floats, probabilities: Floats, runs: int) -> Floats:
        """(rows, probabilities): quantiles of the mean of `runs` new measurements; NaN where there are none."""


@dataclass(frozen=True)
class Model:
    """The one prediction path: settings in actual units go in, and the response's own units come out."""

    scaling: Scaling
    predictor: Predictor
    block_effects: Floats = field(default_factory=lambda: np.zeros(1))  # per block, in transformed units
    transform: Transform = field(default_factory=Transform)
    held_out: HeldOutErrors | None = None
    tables: dict[str, Columns] = field(default_factory=dict)  # each becomes NAME.csv in the run
    findings: tuple[Finding, ...] = ()

    def predict(self, x: Floats, blocks: Ints | None = None) -> Floats:
        """Averaged over blocks, unless each row's block is given."""
        return self.transform.back(self.transformed(x, blocks))

    def transformed(self, x: Floats, blocks: Ints | None = None) -> Floats:
        """Predictions on the scale on which the model was fitted."""
        targets = np.concatenate([self.predictor.predict(self.scaling.inputs(part)) for part in _chunks(x)])
        return self.scaling.responses(targets) + (0 if blocks is None else self._shift(blocks))

    def in_block(self, block: int) -> "Model":
        """The model of one block, in place of the average one."""
        shift = float(self._shift(np.array(block)))
        return replace(self, scaling=replace(self.scaling, y_offset=self.scaling.y_offset + shift))

    def _shift(self, blocks: Ints) -> Floats:
        """A block in which the response was never measured counts as the average one."""
        return np.append(self.block_effects, 0)[np.minimum(blocks, len(self.block_effects))]

    @property
    def has_own_interval(self) -> bool:
        return isinstance(self.predictor, Uncertain)

    def quantiles(self, x: Floats, probabilities: Floats, runs: int = 1, cross_validated: bool = False) -> Floats:
        """(rows, probabilities) for the mean of `runs` new measurements; NaN where the model cannot tell.

        They are the predictor's own where it has them, unless `cross_validated`; else they come from `held_out`.
        """
        if self.transform.power < 0:
            probabilities = 1 - probabilities
        if isinstance(self.predictor, Uncertain) and not cross_validated:
            parts = [self.predictor.quantiles(self.scaling.inputs(part), probabilities, runs) for part in _chunks(x)]
            return self.transform.back(self.scaling.responses(np.concatenate(parts)))
        errors = self.held_out.quantiles(probabilities, runs) if self.held_out else np.full(len(probabilities), np.nan)
        return self.transform.back(self.transformed(x)[:, None] + errors)

    def sample(self, x: Floats, count: int, rng: np.random.Generator) -> Floats:
        """(count, rows): joint draws of the noise-free response. Only a `gp` has them."""
        draws = self.predictor.sample(self.scaling.inputs(x), count, rng)  # type: ignore[attr-defined]
        return self.transform.back(self.scaling.responses(draws))

    def interval(
        self, x: Floats, level: float = 0.95, runs: int = 1, cross_validated: bool = False
    ) -> tuple[Floats, Floats]:
        low, high = self.quantiles(x, np.array([1 - level, 1 + level]) / 2, runs, cross_validated).T
        return low, high


def _chunks(x: Floats) -> list[Floats]:
    return [x[start : start + _CHUNK] for start in range(0, max(len(x), 1), _CHUNK)]
