"""Cuts a model's fits into batches, the same way wherever they run, and runs one."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from extractml.arrays import Floats, seed_of
from extractml.config.models.families import ModelSpec, family_of
from extractml.config.models.polynomial import PolynomialSpec
from extractml.experiment.data import Data
from extractml.models.fitting import fit_models
from extractml.models.model import Failure, Model, Task
from extractml.models.transform import Transform
from extractml.threads import one_thread
from extractml.validation.splits import Split

_SMALL_TABLE = 100  # rows


@dataclass(frozen=True)
class Outcome:
    """For each split of a batch: its predictions on the transformed scale, or why there are none."""

    predictions: tuple[Floats | Failure, ...]  # for all rows; NaN for those that nobody asks about
    final: Model | None  # the fit to all rows, if the batch had it
    seconds: float


@dataclass(frozen=True)
class Batch:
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
        tuner = getattr(self.spec, "tuner", None)
        searching = self.spec.family in ("ann", "svr") and getattr(tuner, "method", None) in ("ga", "foa", "ifoa")
        simple = isinstance(self.spec, PolynomialSpec) or self.spec.family == "mean"
        return searching or (len(self.data.y) > 4 * _SMALL_TABLE and not simple)

    def __call__(self) -> Outcome:
        tasks = [self._task(split) for split in self.splits]
        with one_thread():
            start = time.perf_counter()
            models = fit_models(self.spec, self.data, tasks, self.transform)
            seconds = time.perf_counter() - start
            predictions = tuple(map(self._predictions, models, self.splits))
        final = models[0] if self.splits[0] is None and isinstance(models[0], Model) else None
        return Outcome(predictions, final, seconds)

    def _task(self, split: Split | None) -> Task:
        identity = (self.seed, self.data.response, self.label)
        if split is None:
            return Task(np.ones(len(self.data.y), bool), seed_of(*identity), details=True)
        return Task(split.train, seed_of(*identity, split.name, split.repeat, split.fold), split.validation)

    def _predictions(self, model: Model | Failure, split: Split | None) -> Floats | Failure:
        if isinstance(model, Failure):
            return model
        everything = split is None or (self.score_training and split.name == "test")
        rows = slice(None) if split is None or everything else split.test
        predictions = np.full(len(self.data.y), np.nan)
        predictions[rows] = model.transformed(self.data.x[rows], self.data.blocks[rows])
        if not np.isfinite(predictions[rows]).all():
            return Failure("diverged", "The fit gave no finite predictions. Try another `normalization`.")
        return predictions


def cut(spec: ModelSpec, rows: int, splits: Sequence[Split | None]) -> list[tuple[Split | None, ...]]:
    """Evenly, into as few batches as the family's stack allows. Large tables gain nothing from stacking."""
    stack = max(family_of(spec).batch_size * _SMALL_TABLE**2 // max(rows, _SMALL_TABLE) ** 2, 1)
    count = -(-len(splits) // stack)
    ends = [len(splits) * index // count for index in range(count + 1)] if count else []
    return [tuple(splits[start:end]) for start, end in pairwise(ends)]
