"""Draws folds and holdouts that keep groups whole and leave the polynomials estimable."""

from dataclasses import dataclass

import numpy as np

from extractml.arrays import Bools, Ints
from extractml.config.validation import ValidationSpec
from extractml.errors import InputError
from extractml.models.polynomial.family import SplitRequirements
from extractml.stats.folds import deal_folds, draw_rows

# Up to this many groups, `scheme: auto` leaves each out alone; more would cost many fits for little gain.
LEAVE_ONE_OUT_UP_TO = 60
# With many factors each fit is slow, so past this many groups times factors it uses ten folds instead.
_LEAVE_ONE_OUT_CELLS = 500
FEW_FOLDS = 5
# A polynomial with terms for more than this share of the groups can hardly spare a fold.
_LARGEST_SHARE_OF_TERMS = 2 / 3
MOST_SPLITS = 5000
_FEWEST_TRAINING_GROUPS = 2
# How often to try for folds that the polynomials can do without, before taking one more fold.
_PACKING_ATTEMPTS = 8


@dataclass(frozen=True)
class Split:
    """The rows that one fit holds out. The others train."""

    name: str  # what its held-out rows are called in the tables
    repeat: int
    fold: int
    test: Bools
    validation: Bools | None = None  # rows on which a network may stop early

    @property
    def train(self) -> Bools:
        if self.validation is None:
            return ~self.test
        return ~(self.test | self.validation)


@dataclass(frozen=True)
class Splitter:
    """Draws splits that keep groups whole and leave the polynomials estimable."""

    groups: Ints
    free: Bools  # rows that may be held out
    needs: dict[str, SplitRequirements]  # by label
    rng: np.random.Generator

    def cross_validation(self, spec: ValidationSpec, name: str) -> tuple[str, list[Split]]:
        """The description and the splits of leave-one-out or k-fold cross-validation."""
        group_count = count_groups(self.groups, self.free)
        if spec.scheme == "leave-one-out" or (spec.scheme == "auto" and group_count <= LEAVE_ONE_OUT_UP_TO):
            _check_split_count(group_count, key="validation.scheme")
            labels = dict.fromkeys(self.groups[self.free].tolist())
            splits = [Split(name, 1, fold, self.groups == label) for fold, label in enumerate(labels, 1)]
            return "leave-one-out", splits

        _check_split_count(spec.folds * spec.repeats, key="validation.folds")
        if spec.folds > group_count:
            raise InputError(
                f"{spec.folds} folds, but only {group_count} settings can be held out. "
                f"Use `folds: {group_count}` or fewer.",
                key="validation.folds",
            )
        splits = []
        for repeat in range(1, spec.repeats + 1):
            folds, fold_count = self._fewest_workable_folds(spec.folds)
            if fold_count > spec.folds and spec.scheme != "auto":
                raise InputError(
                    f"{spec.folds} folds leave too few settings to estimate the polynomials. "
                    f"`folds: {fold_count}` would work, and so would `scheme: leave-one-out`.",
                    key="validation.folds",
                )
            splits += [Split(name, repeat, fold, test) for fold, test in enumerate(folds, 1)]
        return repeated(f"{fold_count}-fold cross-validation", spec.repeats), splits

    def is_slow_to_leave_one_out(self, factor_count: int) -> bool:
        """Whether the table is short enough for leave-one-out, but so wide that folds serve better."""
        group_count = count_groups(self.groups, self.free)
        if group_count > LEAVE_ONE_OUT_UP_TO or group_count * factor_count <= _LEAVE_ONE_OUT_CELLS:
            return False
        return all(len(need.terms) <= _LARGEST_SHARE_OF_TERMS * group_count for need in self.needs.values())

    def few_folds(self, name: str, count: int = FEW_FOLDS) -> tuple[str, list[Split]]:
        """The description and the splits of a cross-validation in `count` folds, or as few more as work."""
        folds, _ = self._fewest_workable_folds(count)
        splits = [Split(name, 1, fold, test) for fold, test in enumerate(folds, 1)]
        return f"{len(splits)}-fold cross-validation", splits

    def holdouts(self, spec: ValidationSpec) -> list[Split]:
        """The splits of a holdout, one for each repeat."""
        return [self._holdout(spec, repeat) for repeat in range(1, spec.repeats + 1)]

    def _can_spare(self, rows: Bools) -> bool:
        """Whether the polynomials stay estimable without these rows."""
        return all(need.can_spare(rows) for need in self.needs.values())

    def _fewest_workable_folds(self, count: int) -> tuple[Bools, int]:
        """Deals `count` folds, or as many more as the polynomials need. Returns them and their count."""
        while True:
            folds = self._workable_folds(count)
            if folds is not None:
                return folds, count
            count += 1

    def _workable_folds(self, count: int) -> Bools | None:
        """Deals folds that can each be spared, (folds, rows), or gives None if it finds none."""
        dealt = deal_folds(self.groups, self.free, count, self.rng)
        # With one group a fold there is nothing left to try; should such a fold still fail, its model says so.
        if len(dealt) == count_groups(self.groups, self.free):
            return dealt
        training_rows = len(self.groups) - self.free.sum() / len(dealt)  # beside a fold of the average size
        if any(len(need.terms) > training_rows for need in self.needs.values()):
            return None
        if all(map(self._can_spare, dealt)):
            return dealt
        # Small designs rarely split well by luck.
        for _ in range(_PACKING_ATTEMPTS):
            packed = self._packed_folds(len(dealt))
            if packed is not None:
                return packed
        return None

    def _packed_folds(self, count: int) -> Bools | None:
        """Puts each group, in random order, into the smallest fold that can take it; None if one fits nowhere."""
        folds = np.zeros((count, len(self.groups)), bool)
        for label in self.rng.permutation(np.unique(self.groups[self.free])):
            rows = self.groups == label
            smallest_first = np.argsort(folds.sum(axis=1), kind="stable")
            fitting = (fold for fold in smallest_first if self._can_spare(folds[fold] | rows))
            chosen = next(fitting, None)
            if chosen is None:
                return None
            folds[chosen] |= rows
        return folds

    def _holdout(self, spec: ValidationSpec, repeat: int) -> Split:
        """Draws the held-out rows, and then parts them into test and validation rows."""
        test_count = _row_count(spec.test_size, len(self.groups))
        validation_count = _row_count(spec.validation_size, len(self.groups))
        wanted = test_count + validation_count
        held_out = draw_rows(self.groups, self.free, wanted, self.rng)
        if not self._leaves_enough(held_out):
            held_out = draw_rows(self.groups, self.free, wanted, self.rng, self._leaves_enough)

        # Whole groups can miss the wanted count by half a group.
        largest_group = int(np.bincount(self.groups[self.free]).max())
        too_few = held_out.sum() < wanted - largest_group / 2
        cannot_be_parted = validation_count > 0 and count_groups(self.groups, held_out) < 2
        if too_few or cannot_be_parted:
            keys = "test_size and validation_size" if validation_count else "test_size"
            raise InputError(
                f"holding out {wanted} of {len(self.groups)} rows leaves too few settings to estimate the models. "
                f"With {keys} at {held_out.sum()} rows or fewer in all it would work, "
                "and so would `scheme: leave-one-out`.",
                key="validation.test_size",
            )
        if not validation_count:
            return Split("test", repeat, 1, held_out)

        def leaves_validation_rows(test: Bools) -> bool:
            return bool((held_out & ~test).any())

        test = draw_rows(self.groups, held_out, test_count, self.rng, leaves_validation_rows)
        return Split("test", repeat, 1, test, held_out & ~test)

    def _leaves_enough(self, held_out: Bools) -> bool:
        """Whether every model can still be fitted without these rows."""
        return count_groups(self.groups, ~held_out) >= _FEWEST_TRAINING_GROUPS and self._can_spare(held_out)


def count_groups(groups: Ints, rows: Bools) -> int:
    """How many groups these rows belong to."""
    return len(np.unique(groups[rows]))


def _row_count(size: float, total: int) -> int:
    """The rows that a config's size means: it is a count or, between 0 and 1, a share of all rows."""
    if 0 < size < 1:
        return max(round(size * total), 1)
    return int(size)


def _check_split_count(count: int, key: str) -> None:
    if count > MOST_SPLITS:
        message = f"this makes more than {MOST_SPLITS:,} splits, the limit. Use `scheme: kfold` with fewer."
        raise InputError(message, key=key)


def repeated(description: str, repeats: int) -> str:
    """Adds to a scheme's description how often it is repeated."""
    if repeats > 1:
        return f"{description}, repeated {repeats} times"
    return description
