"""The batch interface: a family takes tasks, and gives a `Model` or a `Failure` for each.

A run stores a model field by field, so the fields of `Model` and of every predictor are part of the run format.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Protocol, runtime_checkable

import numpy as np

from extractml.arrays import Bools, Columns, Floats, Ints
from extractml.findings import Finding
from extractml.models.held_out import HeldOutErrors
from extractml.models.scaling import Scaling
from extractml.models.transform import Transform

# Rows are predicted this many at a time, so that memory does not grow with the table.
_ROWS_AT_ONCE = 4096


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

    def predict(self, inputs: Floats) -> Floats:
        """The scaled response at each row of scaled inputs."""


@runtime_checkable
class Uncertain(Protocol):
    """A predictor with a predictive distribution of its own."""

    def quantiles(self, inputs: Floats, probabilities: Floats, runs: int) -> Floats:
        """Quantiles of the mean of `runs` new measurements, (rows, probabilities); NaN where there are none."""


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
        """Predicts the response in its own units.

        Args:
            x: The settings in actual units, (rows, factors).
            blocks: Each row's block. Without it, predictions are those of the average block.

        Returns:
            One prediction for each row.
        """
        return self.transform.back(self.transformed(x, blocks))

    def transformed(self, x: Floats, blocks: Ints | None = None) -> Floats:
        """Predicts like `predict`, but on the scale on which the model was fitted."""
        targets = np.concatenate([self.predictor.predict(inputs) for inputs in self._input_chunks(x)])
        shifts = 0 if blocks is None else self._block_shifts(blocks)
        return self.scaling.responses(targets) + shifts

    def in_block(self, block: int) -> "Model":
        """The model of one block, in place of the average one."""
        shift = float(self._block_shifts(np.array(block)))
        shifted = replace(self.scaling, y_offset=self.scaling.y_offset + shift)
        return replace(self, scaling=shifted)

    @property
    def has_own_interval(self) -> bool:
        """Whether intervals come from the predictor, and need no held-out errors."""
        return isinstance(self.predictor, Uncertain)

    def quantiles(self, x: Floats, probabilities: Floats, runs: int = 1, cross_validated: bool = False) -> Floats:
        """Predicts quantiles of new measurements, in the response's own units.

        Args:
            x: The settings in actual units, (rows, factors).
            probabilities: Which quantiles are wanted.
            runs: How many new measurements are averaged.
            cross_validated: Whether to use the held-out errors even where the predictor has quantiles of its own.

        Returns:
            The quantiles, (rows, probabilities); NaN where the model cannot tell.
        """
        # A negative power reverses the responses' order.
        if self.transform.power < 0:
            probabilities = 1 - probabilities
        if isinstance(self.predictor, Uncertain) and not cross_validated:
            parts = [self.predictor.quantiles(inputs, probabilities, runs) for inputs in self._input_chunks(x)]
            return self._in_own_units(np.concatenate(parts))
        if self.held_out is None:
            errors = np.full(len(probabilities), np.nan)
        else:
            errors = self.held_out.quantiles(probabilities, runs)
        return self.transform.back(self.transformed(x)[:, None] + errors)

    def interval(
        self, x: Floats, level: float = 0.95, runs: int = 1, cross_validated: bool = False
    ) -> tuple[Floats, Floats]:
        """The lower and upper ends of each row's central prediction interval. See `quantiles` for the arguments."""
        tails = np.array([1 - level, 1 + level]) / 2
        low, high = self.quantiles(x, tails, runs, cross_validated).T
        return low, high

    def sample(self, x: Floats, count: int, rng: np.random.Generator) -> Floats:
        """Draws the noise-free response jointly at all rows, (count, rows). The family must have a posterior."""
        draws = self.predictor.sample(self.scaling.inputs(x), count, rng)  # type: ignore[attr-defined]
        return self._in_own_units(draws)

    def _block_shifts(self, blocks: Ints) -> Floats:
        """Each block's effect. One in which the response was never measured counts as the average one."""
        unknown = len(self.block_effects)
        effects = np.append(self.block_effects, 0)
        return effects[np.minimum(blocks, unknown)]

    def _input_chunks(self, x: Floats) -> Iterator[Floats]:
        """Yields the scaled inputs a few rows at a time. No rows make one empty chunk."""
        for start in range(0, max(len(x), 1), _ROWS_AT_ONCE):
            yield self.scaling.inputs(x[start : start + _ROWS_AT_ONCE])

    def _in_own_units(self, targets: Floats) -> Floats:
        return self.transform.back(self.scaling.responses(targets))
