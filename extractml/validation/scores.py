"""One model's predictions on every split, and their metrics."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from extractml.arrays import Bools, Columns, Floats, Ints
from extractml.experiment.data import Data
from extractml.models.held_out import HeldOutErrors
from extractml.models.transform import Transform
from extractml.stats.folds import held_out_name
from extractml.stats.metrics import metrics
from extractml.validation.splitter import Split

# Prediction intervals rest on held-out errors only if those cover this many groups, or this share of all groups.
_ENOUGH_GROUPS = 20
_ENOUGH_SHARE = 0.5


@dataclass(frozen=True)
class SplitPredictions:
    """The predictions that go under one name: train, validation, test or cross-validation."""

    positions: Ints  # into the response's rows
    repeats: Ints
    folds: Ints  # 0: the fit to all rows
    transformed: Floats

    @classmethod
    def of(cls, split: Split | None, rows: Bools, predicted: Floats) -> "SplitPredictions":
        """Picks these rows from one fit's predictions of all rows."""
        positions = np.flatnonzero(rows)
        repeat, fold = _repeat_and_fold(split)
        return cls(positions, np.full(len(positions), repeat), np.full(len(positions), fold), predicted[positions])

    @property
    def is_pooled(self) -> bool:
        """Whether the predictions come from several fits, as in cross-validation."""
        return bool(np.ptp(self.repeats) or np.ptp(self.folds))

    def without(self, rows: Bools) -> "SplitPredictions":
        """Drops the predictions of the marked rows."""
        kept = ~rows[self.positions]
        return SplitPredictions(self.positions[kept], self.repeats[kept], self.folds[kept], self.transformed[kept])

    @classmethod
    def joined(cls, pieces: Sequence["SplitPredictions"]) -> "SplitPredictions":
        return cls(
            positions=np.concatenate([piece.positions for piece in pieces]),
            repeats=np.concatenate([piece.repeats for piece in pieces]),
            folds=np.concatenate([piece.folds for piece in pieces]),
            transformed=np.concatenate([piece.transformed for piece in pieces]),
        )


@dataclass(frozen=True)
class Scores:
    """One model's predictions of one response. Methods take the name of one of the `parts`."""

    data: Data
    transform: Transform
    parts: dict[str, SplitPredictions]

    @classmethod
    def of(
        cls, data: Data, transform: Transform, fits: Sequence[tuple[Split | None, Floats]], holdout: bool
    ) -> "Scores":
        """Gathers the predictions of all fits under their names.

        Args:
            data: The response's rows, in its own units.
            transform: The scale on which the model was fitted.
            fits: Each split, or None for the fit to all rows, with its transformed predictions of all rows.
            holdout: Whether `train` means a holdout's own training rows. Otherwise it is the fit to all rows.
        """
        pieces: dict[str, list[SplitPredictions]] = {}
        for split, predicted in fits:
            for name, rows in _scored_rows(split, len(predicted), holdout).items():
                pieces.setdefault(name, []).append(SplitPredictions.of(split, rows, predicted))
        parts = {name: SplitPredictions.joined(named) for name, named in pieces.items()}
        return cls(data, transform, parts)

    @property
    def held_out(self) -> str | None:
        """The name of the part by which the model is judged, if it was validated."""
        return held_out_name(self.parts)

    def without(self, rows: Bools) -> "Scores":
        """Leaves the marked rows unscored, except in a part that has no others."""
        parts = dict(self.parts)
        for name, part in self.parts.items():
            if not rows[part.positions].all():
                parts[name] = part.without(rows)
        return replace(self, parts=parts)

    def predicted(self, name: str) -> Floats:
        """The predictions, in the response's own units."""
        return self.transform.back(self.parts[name].transformed)

    def errors(self, name: str) -> Floats:
        """Predicted less observed, in the response's own units."""
        return self.predicted(name) - self.data.y[self.parts[name].positions]

    def metrics(self, name: str) -> dict[str, float]:
        """The number of distinct rows, and each metric over all repeats and folds together."""
        rows = self.parts[name].positions
        return {
            "n": len(np.unique(rows)),
            **metrics(self.data.y[rows], self.predicted(name), self.data.block_means[rows]),
        }

    def q2(self, name: str) -> float:
        """Like R², but measured from the mean of all rows where the predictions come from cross-validation.

        That never holds out a centre point. Around a peak the other rows are all alike, so that measured from their
        own mean an excellent model would seem to explain nothing.
        """
        scored = self.metrics(name)
        if not self.parts[name].is_pooled:
            return scored["r2"]
        rows = self.parts[name].positions
        variance = np.mean((self.data.y - self.data.block_means)[rows] ** 2)
        if variance == 0:
            return np.nan
        return float(1 - scored["mse"] / variance)

    def predictions(self, name: str) -> Columns:
        """The part's columns of the predictions table."""
        part = self.parts[name]
        return {
            "repeat": part.repeats,
            "fold": part.folds,
            "row": self.data.rows[part.positions],
            "observed": self.data.y[part.positions],
            "predicted": self.predicted(name),
        }

    def held_out_errors(self, transform: Transform) -> HeldOutErrors | None:
        """The errors on the final model's scale, for its intervals, unless too few settings were held out."""
        if self.held_out is None:
            return None
        part = self.parts[self.held_out]
        predicted = part.transformed
        if transform != self.transform:
            in_own_units = self.predicted(self.held_out)
            if not transform.allows(in_own_units).all():
                return None
            predicted = transform.forward(in_own_units)
        data = transform.of(self.data)
        errors = HeldOutErrors.of(data, part.positions, predicted - data.y[part.positions])
        if errors.df < min(_ENOUGH_GROUPS, _ENOUGH_SHARE * len(np.unique(data.groups))):
            return None
        return errors


def _repeat_and_fold(split: Split | None) -> tuple[int, int]:
    if split is None:
        return 0, 0
    return split.repeat, split.fold


def _scored_rows(split: Split | None, row_count: int, holdout: bool) -> dict[str, Bools]:
    """The rows on which one fit is scored, under each name."""
    if split is None:
        if holdout:
            return {}
        return {"train": np.ones(row_count, bool)}
    if not holdout or split.name != "test":
        return {split.name: split.test}
    if split.validation is None:
        return {"train": split.train, "test": split.test}
    return {"train": split.train, "validation": split.validation, "test": split.test}
