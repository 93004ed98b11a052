"""The batch interface: a family takes tasks, and gives a `Model` or a `Failure` for each.

A run stores a model field by field, so the fields of `Model` and of every predictor are part of the run format.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Protocol, runtime_checkable

import numpy as np

from extractml.arrays import Bools, Columns, Floats, Ints
from extractml.experiment.design_structure import with_exact_total
from extractml.experiment.factor_scale import settings_on_scales
from extractml.experiment.response_limits import NO_LIMITS
from extractml.findings import Finding
from extractml.models.held_out import HeldOutErrors
from extractml.models.scaling import Scaling
from extractml.models.transform import Transform

# Rows are predicted this many at a time, so that memory does not grow with the table.
_ROWS_AT_ONCE = 4096
_TAILS = np.array([0.025, 0.975])  # of a 95% interval
_NUDGE = 0.01  # of an SD: small enough for a transform to be straight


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


@runtime_checkable
class Textbook(Protocol):
    """A predictor whose quantiles rest on its residual mean square."""

    mse: float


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
    limits: tuple[float, float] = NO_LIMITS  # what the response can be, in its own units
    factor_scales: tuple[str, ...] = ()  # empty where all are linear
    blend: tuple[int, ...] = ()  # the factors that add up to `blend_total`
    blend_total: float = 1.0
    relative_blocks: bool = False  # whether `block_effects` are shares of the prediction
    # Version 0.1 gave the textbook interval in `predict`, and its stored runs still predict the same.
    predicts_textbook_interval: bool = True

    def predict(self, x: Floats, blocks: Ints | None = None) -> Floats:
        """Predicts the response in its own units, within its limits.

        Args:
            x: The settings in actual units, (rows, factors).
            blocks: Each row's block. Without it, predictions are those of the average block.

        Returns:
            One prediction for each row.
        """
        return self.within_limits(self.transform.back(self.transformed(x, blocks)))

    def transformed(self, x: Floats, blocks: Ints | None = None) -> Floats:
        """Predicts like `predict`, but on the scale on which the model was fitted, and with no limits."""
        setting_of_row: Ints | slice = slice(None)
        if all(map(len, self.scaling.seen)):  # categorical factors alone have few settings, so each is predicted once
            x, setting_of_row = np.unique(x, axis=0, return_inverse=True)
        targets = np.concatenate([self.predictor.predict(inputs) for inputs in self._input_chunks(x)])
        responses = self.scaling.responses(targets[setting_of_row])
        if blocks is None:
            return responses
        if self.relative_blocks:
            return responses * (1 + self._block_shifts(blocks))
        return responses + self._block_shifts(blocks)

    def in_block(self, block: int) -> "Model":
        """The model of one block, in place of the average one."""
        shift = float(self._block_shifts(np.array(block)))
        scaling = self.scaling
        if self.relative_blocks:
            scaling = replace(scaling, y_offset=scaling.y_offset * (1 + shift), y_scale=scaling.y_scale * (1 + shift))
        else:
            scaling = replace(scaling, y_offset=scaling.y_offset + shift)
        return replace(self, scaling=scaling)

    def without_limits(self) -> "Model":
        """The same model, free to pass the response's limits. A search ranks by it, as it has no plateau there."""
        return replace(self, limits=NO_LIMITS)

    def within_limits(self, values: Floats) -> Floats:
        """Sets values in the response's own units that lie beyond a limit to that limit."""
        return np.clip(values, *self.limits)

    def transformed_within_limits(self, values: Floats) -> Floats:
        """Like `within_limits`, but on the scale on which the model was fitted."""
        if self.limits == NO_LIMITS:
            return values
        return np.clip(values, *self.transform.ends(self.limits))

    @property
    def has_textbook_interval(self) -> bool:
        """Whether the predictor's interval is that of least squares, which takes the model's form to be true."""
        return isinstance(self.predictor, Textbook)

    @property
    def has_own_interval(self) -> bool:
        """Whether the predictor's interval can be trusted alone, and needs no held-out errors."""
        return isinstance(self.predictor, Uncertain) and not self.has_textbook_interval

    def quantiles(self, x: Floats, probabilities: Floats, runs: int = 1) -> Floats:
        """Predicts quantiles of new measurements, in the response's own units. Every command leads with these.

        A textbook interval is often too narrow, so the held-out errors take its place wherever they are wider.

        Args:
            x: The settings in actual units, (rows, factors).
            probabilities: Which quantiles are wanted.
            runs: How many new measurements are averaged.

        Returns:
            The quantiles, (rows, probabilities); NaN where the model cannot tell.
        """
        centre, errors = self._errors(x, probabilities, runs)
        return self._limited(centre, errors["leading"])

    def interval(self, x: Floats, level: float = 0.95, runs: int = 1) -> tuple[Floats, Floats]:
        """The lower and upper ends of each row's central prediction interval. See `quantiles` for the arguments."""
        tails = np.array([1 - level, 1 + level]) / 2
        low, high = self.quantiles(x, tails, runs).T
        return low, high

    def forecast(self, x: Floats, runs: int = 1) -> dict[str, Floats]:
        """Predicts the response with its 95% prediction intervals, in one pass.

        Args:
            x: The settings in actual units, (rows, factors).
            runs: How many new measurements are averaged.

        Returns:
            The columns `predicted`, `low` and `high`. A model with a textbook interval adds the two of which that
            is the wider: `textbook_low` and `textbook_high`, and `cv_low` and `cv_high`.
        """
        centre, errors = self._errors(x, _TAILS, runs)
        columns = {"predicted": self.within_limits(self.transform.back(centre[:, 0]))}
        columns["low"], columns["high"] = self._limited(centre, errors.pop("leading")).T
        for source, its_errors in errors.items():
            columns[f"{source}_low"], columns[f"{source}_high"] = self._limited(centre, its_errors).T
        return columns

    def sample(self, x: Floats, count: int, rng: np.random.Generator) -> Floats:
        """Draws the noise-free response jointly at all rows, (count, rows). The family must have a posterior."""
        draws = self.predictor.sample(self.inputs(x), count, rng)  # type: ignore[attr-defined]
        return self.within_limits(self.transform.back(self.scaling.responses(draws)))

    def sds_at(self, point: Floats) -> Floats:
        """The SD of one measurement and that of a block's shift at a setting. The family must have a posterior."""
        inputs = self.inputs(point[None])
        centre = self.predictor.predict(inputs)
        nudges = _NUDGE * self.predictor.sds_at(inputs)  # type: ignore[attr-defined]
        responses = self.transform.back(self.scaling.responses(centre + np.append(0, nudges)))
        return np.nan_to_num(np.abs(responses[1:] - responses[0]) / _NUDGE, posinf=0)

    def inputs(self, x: Floats) -> Floats:
        """Turns settings in actual units into what the predictor sees."""
        exact = with_exact_total(x, np.array(self.blend, int), self.blend_total)
        return self.scaling.inputs(settings_on_scales(self.factor_scales, exact))

    def _errors(self, x: Floats, probabilities: Floats, runs: int) -> tuple[Floats, dict[str, Floats]]:
        """The transformed predictions as a column, and how far each quantile lies from them.

        The distances are by source: `leading` and, where that is the wider of the two, `textbook` and `cv`.
        """
        if not isinstance(self.predictor, Uncertain):
            return self.transformed(x)[:, None], {"leading": self._held_out_errors(probabilities, runs)}
        with_median = np.append(0.5, self._on_fitted_scale(probabilities))
        parts = [self.predictor.quantiles(inputs, with_median, runs) for inputs in self._input_chunks(x)]
        quantiles = self.scaling.responses(np.concatenate(parts))
        # The prediction is the median, which comes at no cost where there is one.
        centre = quantiles[:, :1]
        if np.isnan(centre).any():
            centre = self.transformed(x)[:, None]
        own = quantiles[:, 1:] - centre
        if not self.has_textbook_interval:
            return centre, {"leading": own}
        held_out = self._held_out_errors(probabilities, runs)
        wider = np.where(np.isnan(own) | (np.abs(held_out) > np.abs(own)), held_out, own)
        return centre, {"leading": wider, "textbook": own, "cv": held_out}

    def _held_out_errors(self, probabilities: Floats, runs: int) -> Floats:
        if self.held_out is None:
            return np.full(len(probabilities), np.nan)
        return self.held_out.quantiles(self._on_fitted_scale(probabilities), runs)

    def _on_fitted_scale(self, probabilities: Floats) -> Floats:
        """The transformed response's quantiles that become these. A negative power reverses the responses' order."""
        if self.transform.power < 0:
            return 1 - probabilities
        return probabilities

    def _limited(self, centre: Floats, errors: Floats) -> Floats:
        """Quantiles in the response's own units, within its limits.

        A prediction beyond a limit is moved to it together with its errors. Otherwise the interval would shrink to
        nothing just where the model is most plainly wrong.
        """
        return self.within_limits(self.transform.back(self.transformed_within_limits(centre) + errors))

    def _block_shifts(self, blocks: Ints) -> Floats:
        """Each block's effect. One in which the response was never measured counts as the average one."""
        unknown = len(self.block_effects)
        effects = np.append(self.block_effects, 0)
        return effects[np.minimum(blocks, unknown)]

    def _input_chunks(self, x: Floats) -> Iterator[Floats]:
        """Yields the scaled inputs a few rows at a time. No rows make one empty chunk."""
        for start in range(0, max(len(x), 1), _ROWS_AT_ONCE):
            yield self.inputs(x[start : start + _ROWS_AT_ONCE])
