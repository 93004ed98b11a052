"""A task's training rows, scaled. A family that works from these cannot see a held-out row."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from extractml.arrays import Bools, Columns, Floats
from extractml.config.models.base import Normalization
from extractml.experiment.data import Data, numeric_columns
from extractml.experiment.design_structure import centre_rows
from extractml.findings import Finding
from extractml.models.model import Model, Predictor, Task
from extractml.models.scaling import Scaling, sum_contrasts
from extractml.stats.least_squares import least_squares

# With more numeric factors, a quadratic has over 500 terms, and fitting it on every fold takes too long.
_MOST_FACTORS_FOR_A_QUADRATIC = 30


@dataclass(frozen=True)
class Problem:
    """What a family needs to fit one task: scaled inputs and targets, free of block effects."""

    training: Data  # with each factor on its scale, and less the block effects
    scaling: Scaling
    block_effects: Floats
    inputs: Floats
    targets: Floats
    validation_inputs: Floats  # no rows, unless the task has validation rows
    validation_targets: Floats
    rng: np.random.Generator

    @classmethod
    def of(cls, data: Data, task: Task, normalization: Normalization | None) -> "Problem":
        """Takes off the block effects and scales the rows. Both are learned from the training rows alone."""
        effects = block_effects(data.take(task.train), data.blocks.max() + 1)
        data = replace(data, y=data.y - effects[data.blocks])
        training = data.take(task.train)
        if task.validation is None:
            validation = data.take(np.empty(0, int))
        else:
            validation = data.take(task.validation)
        scaling = Scaling.learn(training, normalization or "minmax")
        return cls(
            training=training,
            scaling=scaling,
            block_effects=effects,
            inputs=scaling.inputs(training.x),
            targets=scaling.targets(training.y),
            validation_inputs=scaling.inputs(validation.x),
            validation_targets=scaling.targets(validation.y),
            rng=np.random.default_rng(task.seed),
        )

    @cached_property
    def free(self) -> Bools:
        """The training rows that an inner split may hold out."""
        return ~centre_rows(self.training)

    def model(
        self, predictor: Predictor, tables: dict[str, Columns] | None = None, findings: tuple[Finding, ...] = ()
    ) -> Model:
        """Wraps a predictor of these targets as a model in actual units."""
        return Model(self.scaling, predictor, self.block_effects, tables=tables or {}, findings=findings)


def block_effects(training: Data, count: int) -> Floats:
    """Estimates each of `count` blocks' shift from the average block; 0 for a block with no training rows.

    Blocks hold different settings, so the shifts are fitted beside the fullest polynomial that leaves them estimable.
    """
    effects = np.zeros(count)
    seen = np.unique(training.blocks)
    if len(seen) < 2:
        return effects
    contrasts = sum_contrasts(training.blocks)
    contrast_count = contrasts.shape[1]
    for trend in _trends(training):
        matrix = np.hstack([contrasts, trend])
        if np.linalg.matrix_rank(matrix) == np.linalg.matrix_rank(trend) + contrast_count:
            break
    shifts = least_squares(matrix, training.y).coefficients[:contrast_count]
    effects[seen] = [*shifts, -shifts.sum()]
    return effects


def _trends(training: Data) -> list[Floats]:
    """The model matrices of a quadratic, a plane and a constant. The last is never aliased with blocks."""
    scaling = Scaling.learn(training, "minmax")
    linear = scaling.inputs(training.x)
    intercept = np.ones((len(linear), 1))
    numeric = linear[:, np.isin(scaling.owners, numeric_columns(training.factors))]
    plane = np.hstack([intercept, linear])
    if numeric.shape[1] > _MOST_FACTORS_FOR_A_QUADRATIC:
        return [plane, intercept]
    first, second = np.triu_indices(numeric.shape[1])
    second_order = numeric[:, first] * numeric[:, second]
    return [np.hstack([plane, second_order]), plane, intercept]
