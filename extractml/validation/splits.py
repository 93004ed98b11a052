"""The splits of one response's rows, which every model shares."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from extractml.arrays import Bools, Ints, seed_of
from extractml.config.models.families import ModelSpec, family_of
from extractml.config.models.polynomial import PolynomialSpec
from extractml.config.validation import ValidationSpec
from extractml.errors import InputError
from extractml.experiment.data import Data
from extractml.models.polynomial.family import SplitRequirements
from extractml.stats.folds import deal_folds, draw_rows
from extractml.validation.held_out_units import never_held_out

# Up to this many groups, `scheme: auto` leaves each out alone; more would cost many fits for little gain.
LEAVE_ONE_OUT_UP_TO = 60
# With many factors each fit is slow, so past this many groups times factors it uses ten folds instead.
_LEAVE_ONE_OUT_CELLS = 500
_WIDE_TABLE_FOLDS = 10
_FEW_FOLDS = 5
# A polynomial with terms for more than this share of the groups can hardly spare a fold.
_LARGEST_SHARE_OF_TERMS = 2 / 3
MOST_SPLITS = 5000
# A score on fewer held-out groups means nothing.
_FEWEST_HELD_OUT_GROUPS = 3
# With `scheme: auto`, one polynomial may not cut what all models are scored on below this share of the groups.
_LEAST_SCORED_SHARE = 0.5
_FEWEST_TRAINING_GROUPS = 2
# On a holdout of fewer groups, luck decides which model wins, so cross-validation ranks them.
_FEWEST_GROUPS_TO_RANK_ON = 8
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
class ValidationPlan:
    """How one response's models are validated."""

    description: str
    splits: tuple[Split, ...]
    kept: Bools  # rows that always train, and are never scored
    unscored: tuple[str, ...] = ()  # models that need too many of the rows to be validated
    beyond_holdout: tuple[str, ...] = ()  # models that need more rows than a holdout leaves, and skip it

    def splits_of(self, label: str) -> tuple[Split, ...]:
        """The splits on which a model is fitted."""
        if label in self.unscored:
            return ()
        if label in self.beyond_holdout:
            return tuple(split for split in self.splits if split.name != "test")
        return self.splits


def plan_splits(spec: ValidationSpec, data: Data, models: Mapping[str, ModelSpec], seed: int) -> ValidationPlan:
    """Plans the splits. The centre point, and any setting that a polynomial cannot do without, stay in training.

    Args:
        spec: The config's `validation` section.
        data: The rows of one response.
        models: Each model's spec, by its label.
        seed: The config's seed.

    Raises:
        InputError: The table is too small for the scheme. The message says what would work.
    """
    centre = never_held_out(data)
    no_validation = ValidationPlan("none", (), np.zeros_like(centre))
    if spec.scheme == "none":
        return no_validation
    candidates = _group_count(data.groups, ~centre)
    if candidates < _FEWEST_HELD_OUT_GROUPS:
        if spec.scheme == "auto":
            return no_validation
        raise InputError(
            f"only {candidates} settings could be held out, and it takes {_FEWEST_HELD_OUT_GROUPS}. "
            "Use `scheme: none`.",
            key="validation.scheme",
        )

    kept, needs, unscored = _reserve_rows(spec, data, models, centre)
    # The seed leaves out the response's name, so that responses with the same rows get the same splits.
    splitter = _Splitter(data.groups, ~kept, needs, np.random.default_rng(seed_of(seed, "splits")))
    if spec.scheme == "holdout":
        return _plan_holdout(spec, splitter, models)
    if spec.scheme == "auto" and splitter.is_slow_to_leave_one_out(len(data.factors)):
        description, splits = splitter.few_folds("test", _WIDE_TABLE_FOLDS)
    else:
        description, splits = splitter.cross_validation(spec, "test")
    return ValidationPlan(description, tuple(splits), kept, tuple(unscored))


def in_few_folds(plan: ValidationPlan, data: Data, seed: int) -> ValidationPlan:
    """A quicker plan for a model that is no polynomial: one cross-validation in a few folds."""
    if len(plan.splits) <= _FEW_FOLDS:
        return plan
    splitter = _Splitter(data.groups, ~plan.kept, {}, np.random.default_rng(seed_of(seed, "splits")))
    description, splits = splitter.few_folds("test")
    return ValidationPlan(description, tuple(splits), plan.kept)


def _plan_holdout(spec: ValidationSpec, splitter: "_Splitter", models: Mapping[str, ModelSpec]) -> ValidationPlan:
    """Plans a holdout, with a cross-validation beside it if asked, or if the holdout cannot rank the models."""
    splits, beyond = _holdouts_for_most(spec, splitter, models)
    kept = ~splitter.free
    description = _repeated(f"holdout of {splits[0].test.sum()} rows", spec.repeats)
    tested = np.any([split.test for split in splits], axis=0)
    has_rivals = len(_contenders(models)) > 1
    too_small = has_rivals and _group_count(splitter.groups, tested) < _FEWEST_GROUPS_TO_RANK_ON
    if not (spec.cross_validate or beyond or too_small):
        return ValidationPlan(description, tuple(splits), kept)

    if not spec.cross_validate and any(model.has_slow_search for model in models.values()):
        # Nobody asked for this wait, so it is kept short.
        scheme, folds = splitter.few_folds("cross-validation")
    else:
        scheme, folds = splitter.cross_validation(ValidationSpec(), "cross-validation")
    if too_small and not spec.cross_validate:
        description += ", too few to rank models on"
    return ValidationPlan(f"{scheme} (beside a {description})", (*splits, *folds), kept, beyond_holdout=tuple(beyond))


def _holdouts_for_most(
    spec: ValidationSpec, splitter: "_Splitter", models: Mapping[str, ModelSpec]
) -> tuple[list[Split], list[str]]:
    """Draws the holdouts, giving up the largest polynomials until the others fit. Also returns those given up.

    Raises:
        InputError: The holdout could carry no model but the mean.
    """
    needs = dict(splitter.needs)
    beyond: list[str] = []
    while True:
        try:
            return replace(splitter, needs=needs).holdouts(spec), beyond
        except InputError:
            if not needs or len(beyond) + 1 == len(_contenders(models)):
                raise
        largest = max(needs, key=lambda label: len(needs[label].terms))
        del needs[largest]
        beyond.append(largest)


def _contenders(models: Mapping[str, ModelSpec]) -> list[str]:
    """The labels of all models but the mean."""
    return [label for label, model in models.items() if not family_of(model).is_baseline]


def _reserve_rows(
    spec: ValidationSpec, data: Data, models: Mapping[str, ModelSpec], centre: Bools
) -> tuple[Bools, dict[str, SplitRequirements], list[str]]:
    """Keeps in training, beside the centre, the rows that each polynomial cannot do without.

    Returns:
        The rows that always train, what the validated polynomials ask of a split, and the labels of the others.
    """
    fewest_left: float = _FEWEST_HELD_OUT_GROUPS
    if spec.scheme == "auto":
        fewest_left = max(fewest_left, _LEAST_SCORED_SHARE * _group_count(data.groups, ~centre))

    kept = centre
    needs = {}
    unscored = []
    for label, model in models.items():
        if not family_of(model).is_polynomial:
            continue
        need = SplitRequirements.of(cast(PolynomialSpec, model), data)
        if need is None:
            continue
        wanted = kept | need.indispensable()
        if _group_count(data.groups, ~wanted) >= fewest_left:
            kept = wanted
            needs[label] = need
        elif spec.scheme == "auto":
            unscored.append(label)
        else:
            raise InputError(
                f"the model '{label}' needs nearly every setting, so no size of split would work. "
                "Give it fewer terms, or use `scheme: auto` to validate the other models.",
                key="validation.scheme",
            )
    return kept, needs, unscored


@dataclass(frozen=True)
class _Splitter:
    """Draws splits that keep groups whole and leave the polynomials estimable."""

    groups: Ints
    free: Bools  # rows that may be held out
    needs: dict[str, SplitRequirements]  # by label
    rng: np.random.Generator

    def cross_validation(self, spec: ValidationSpec, name: str) -> tuple[str, list[Split]]:
        """The description and the splits of leave-one-out or k-fold cross-validation."""
        group_count = _group_count(self.groups, self.free)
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
        return _repeated(f"{fold_count}-fold cross-validation", spec.repeats), splits

    def is_slow_to_leave_one_out(self, factor_count: int) -> bool:
        """Whether the table is short enough for leave-one-out, but so wide that folds serve better."""
        group_count = _group_count(self.groups, self.free)
        if group_count > LEAVE_ONE_OUT_UP_TO or group_count * factor_count <= _LEAVE_ONE_OUT_CELLS:
            return False
        return all(len(need.terms) <= _LARGEST_SHARE_OF_TERMS * group_count for need in self.needs.values())

    def few_folds(self, name: str, count: int = _FEW_FOLDS) -> tuple[str, list[Split]]:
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
        if len(dealt) == _group_count(self.groups, self.free):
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
        cannot_be_parted = validation_count > 0 and _group_count(self.groups, held_out) < 2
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
        return _group_count(self.groups, ~held_out) >= _FEWEST_TRAINING_GROUPS and self._can_spare(held_out)


def _group_count(groups: Ints, rows: Bools) -> int:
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


def _repeated(description: str, repeats: int) -> str:
    if repeats > 1:
        return f"{description}, repeated {repeats} times"
    return description
