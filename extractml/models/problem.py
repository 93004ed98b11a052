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


@dataclass(frozen=True)
class Problem:
    training: Data  # in actual units, less the block effects
    scaling: Scaling
    block_effects: Floats
    inputs: Floats
    targets: Floats
    validation_inputs: Floats  # no rows, unless the task has validation rows
    validation_targets: Floats
    rng: np.random.Generator

    @classmethod
    def of(cls, data: Data, task: Task, normalization: Normalization | None) -> "Problem":
        effects = block_effects(data.take(task.train), data.blocks.max() + 1)
        data = replace(data, y=data.y - effects[data.blocks])
        training = data.take(task.train)
        validation = data.take(np.empty(0, int) if task.validation is None else task.validation)
        scaling = Scaling.learn(training, normalization or "minmax")
        return cls(
            training,
            scaling,
            effects,
            scaling.inputs(training.x),
            scaling.targets(training.y),
            scaling.inputs(validation.x),
            scaling.targets(validation.y),
            np.random.default_rng(task.seed),
        )

    @cached_property
    def free(self) -> Bools:
        """The training rows that an inner split may hold out."""
        return ~centre_rows(self.training)

    def model(
        self, predictor: Predictor, tables: dict[str, Columns] | None = None, findings: tuple[Finding, ...] = ()
    ) -> Model:
        return Model(self.scaling, predictor, self.block_effects, tables=tables or {}, findings=findings)


def block_effects(training: Data, count: int) -> Floats:
    """Each block's shift from the average block, for families with no term for blocks; 0 for a block not seen.

    Blocks hold different settings, so the shifts are fitted beside the fullest polynomial that leaves them estimable.
    """
    effects = np.zeros(count)
    seen = np.unique(training.blocks)
    if len(seen) < 2:
        return effects
    scaling = Scaling.learn(training, "minmax")
    linear = scaling.inputs(training.x)
    numeric = linear[:, np.isin(scaling.owners, numeric_columns(training.factors))]
    first, second = np.triu_indices(numeric.shape[1])
    contrasts = sum_contrasts(training.blocks)
    for terms in ([linear, numeric[:, first] * numeric[:, second]], [linear], []):
        trend = np.hstack([np.ones((len(linear), 1)), *terms])
        full = np.hstack([contrasts, trend])
        if np.linalg.matrix_rank(full) == np.linalg.matrix_rank(trend) + len(seen) - 1:
            break
    shifts = np.linalg.lstsq(full, training.y)[0][: len(seen) - 1]
    effects[seen] = [*shifts, -shifts.sum()]
    return effects
