"""Cuts a model's fits into batches, the same way wherever they run, and runs one."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from extractml.arrays import Bools, Floats, seed_of
from extractml.config.models.families import ModelSpec, family_of
from extractml.experiment.data import Data
from extractml.models.fitting import fit_models
from extractml.models.model import Failure, Model, Task
from extractml.models.transform import Transform
from extractml.threads import one_thread
from extractml.validation.splitter import Split

# Up to this many rows, a batch holds as many fits as the family asks for.
_SMALL_TABLE = 100
# Past this many rows, only the baseline and polynomials still fit in less time than workers take to start.
_LARGE_TABLE = 400


@dataclass(frozen=True)
class Outcome:
    """For each split of a batch: its predictions on the transformed scale, or why there are none."""

    predictions: tuple[Floats | Failure, ...]  # for all rows; NaN for those that nobody asks about
    final: Model | None  # the fit to all rows, if the batch had it
    seconds: float


@dataclass(frozen=True)
class Batch:
    """Some fits of one model to one response, which run together in one process."""

    label: str
    spec: ModelSpec
    data: Data
    transform: Transform
    splits: tuple[Split | None, ...]  # None is the fit to all rows
    seed: int
    score_training: bool = False

    @property
    def kind(self) -> str:
        """Batches of one kind take about as long."""
        return self.label

    @property
    def size(self) -> int:
        return len(self.splits)

    @property
    def heavy(self) -> bool:
        """Whether this is sure to take longer than starting a pool of workers."""
        if self.spec.has_slow_search:
            return True
        family = family_of(self.spec)
        if family.is_polynomial or family.is_baseline:
            return False
        return len(self.data.y) > _LARGE_TABLE

    def __call__(self) -> Outcome:
        """Fits the model on each split, and predicts the rows that will be scored."""
        tasks = [self._task(split) for split in self.splits]
        with one_thread():
            start = time.perf_counter()
            models = fit_models(self.spec, self.data, tasks, self.transform)
            seconds = time.perf_counter() - start
            predictions = tuple(map(self._predictions, models, self.splits))
        final = None
        if self.splits[0] is None and isinstance(models[0], Model):
            final = models[0]
        return Outcome(predictions, final, seconds)

    def _task(self, split: Split | None) -> Task:
        """Makes a split's task, with a seed that does not depend on how the batches were cut."""
        identity = (self.seed, self.data.response, self.label)
        if split is None:
            return Task(np.ones(len(self.data.y), bool), seed_of(*identity), details=True)
        return Task(split.train, seed_of(*identity, split.name, split.repeat, split.fold), split.validation)

    def _predictions(self, model: Model | Failure, split: Split | None) -> Floats | Failure:
        """Predicts the rows that will be scored, and leaves NaN in the others."""
        if isinstance(model, Failure):
            return model
        rows = self._scored_rows(split)
        predictions = np.full(len(self.data.y), np.nan)
        fitted = model.transformed(self.data.x[rows], self.data.blocks[rows])
        predictions[rows] = model.transformed_within_limits(fitted)
        if model.transform != self.transform:  # it chose the logarithm, and is scored beside models that did not
            predictions[rows] = model.transform.back(predictions[rows])
        if not np.isfinite([fitted, predictions[rows]]).all():
            return Failure("diverged", "The fit gave no finite predictions. Try another `normalization`.")
        return predictions

    def _scored_rows(self, split: Split | None) -> Bools | slice:
        """Selects a split's test rows, or all rows where the training rows are scored too."""
        if split is None or (self.score_training and split.name == "test"):
            return slice(None)
        return split.test


def cut_into_batches(spec: ModelSpec, rows: int, splits: Sequence[Split | None]) -> list[tuple[Split | None, ...]]:
    """Cuts the splits evenly into as few batches as the family allows."""
    if not splits:
        return []
    # Large tables gain nothing from being fitted together, so a batch shrinks with the square of the rows.
    batch_size = family_of(spec).batch_size * _SMALL_TABLE**2 // max(rows, _SMALL_TABLE) ** 2
    count = math.ceil(len(splits) / max(batch_size, 1))
    ends = [len(splits) * index // count for index in range(count + 1)]
    return [tuple(splits[start:end]) for start, end in pairwise(ends)]
