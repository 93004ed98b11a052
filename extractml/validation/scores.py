"""One model's predictions on every split, and their metrics."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from extractml.arrays import Columns, Floats, Ints
from extractml.experiment.data import Data
from extractml.models.held_out import HeldOutErrors
from extractml.models.transform import Transform
from extractml.stats.folds import held_out_name
from extractml.stats.metrics import metrics
from extractml.validation.splits import Split


@dataclass(frozen=True)
class Part:
    """The predictions of one split's name: train, validation, test or cross-validation."""

    positions: Ints  # into the response's rows
    repeats: Ints
    folds: Ints  # 0: the fit to all rows
    transformed: Floats


@dataclass(frozen=True)
class Scores:
    data: Data
    transform: Transform
    parts: dict[str, Part]

    @classmethod
    def of(
        cls, data: Data, transform: Transform, fits: Sequence[tuple[Split | None, Floats]], holdout: bool
    ) -> "Scores":
        """After a holdout, `train` is the split's own training rows; otherwise it is the fit to all rows."""
        pieces: dict[str, list[tuple[Ints, Ints, Ints, Floats]]] = {}
        for split, predicted in fits:
            if split is None:
                masks = {} if holdout else {"train": np.ones(len(predicted), bool)}
            elif holdout and split.name == "test":
                stopping = {} if split.validation is None else {"validation": split.validation}
                masks = {"train": split.train, **stopping, "test": split.test}
            else:
                masks = {split.name: split.test}
            for name, mask in masks.items():
                rows = np.flatnonzero(mask)
                repeat, fold = (split.repeat, split.fold) if split else (0, 0)
                piece = (rows, np.full(len(rows), repeat), np.full(len(rows), fold), predicted[rows])
                pieces.setdefault(name, []).append(piece)
        parts = {name: Part(*map(np.concatenate, zip(*piece, strict=True))) for name, piece in pieces.items()}
        return cls(data, transform, parts)

    @property
    def held_out(self) -> str | None:
        return held_out_name(self.parts)

    def predicted(self, name: str) -> Floats:
        return self.transform.back(self.parts[name].transformed)

    def errors(self, name: str) -> Floats:
        return self.predicted(name) - self.data.y[self.parts[name].positions]

    def metrics(self, name: str) -> dict[str, float]:
        rows = self.parts[name].positions
        return {
            "n": len(np.unique(rows)),
            **metrics(self.data.y[rows], self.predicted(name), self.data.block_means[rows]),
        }

    def predictions(self, name: str) -> Columns:
        part = self.parts[name]
        return {
            "repeat": part.repeats,
            "fold": part.folds,
            "row": self.data.rows[part.positions],
            "observed": self.data.y[part.positions],
            "predicted": self.predicted(name),
        }

    def held_out_errors(self) -> HeldOutErrors | None:
        """For prediction intervals, unless a small holdout leaves too few settings to rest them on."""
        if self.held_out is None:
            return None
        part, data = self.parts[self.held_out], self.transform.of(self.data)
        errors = HeldOutErrors.of(data, part.positions, part.transformed - data.y[part.positions])
        return errors if errors.df >= min(20, len(np.unique(data.groups)) / 2) else None
