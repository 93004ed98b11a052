"""The splits of one response's rows, which every model shares."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from extractml.arrays import Bools, Ints, seed_of
from extractml.config.models.families import ModelSpec
from extractml.config.models.polynomial import PolynomialSpec
from extractml.config.validation import ValidationSpec
from extractml.errors import InputError, listing
from extractml.experiment.data import Data
from extractml.experiment.design_structure import centre_rows
from extractml.models.polynomial.family import Needs
from extractml.stats.folds import deal_folds, draw_rows

LEAVE_ONE_OUT_UP_TO = 60  # groups
MOST_SPLITS = 5000
_DEALS = 8

Spare = Callable[[Bools], bool]  # whether training can do without these rows


@dataclass(frozen=True)
class Split:
    name: str  # what its held-out rows are called in the tables
    repeat: int
    fold: int
    test: Bools
    validation: Bools | None = None

    @property
    def train(self) -> Bools:
        return ~self.test if self.validation is None else ~(self.test | self.validation)


@dataclass(frozen=True)
class ValidationPlan:
    description: str
    splits: tuple[Split, ...]
    kept: Bools  # rows that always train, and are never scored
    unscored: tuple[str, ...] = ()  # models that need too many of the rows to be validated


def plan_splits(spec: ValidationSpec, data: Data, models: Mapping[str, ModelSpec], seed: int) -> ValidationPlan:
    """The centre point, and any setting that one of the polynomials cannot do without, stay in training."""
    kept = centre_rows(data)
    if spec.scheme == "none":
        return ValidationPlan("none", (), np.zeros_like(kept))
    candidates = _count(data.groups, ~kept)
    if candidates < 3:
        if spec.scheme == "auto":
            return ValidationPlan("none", (), np.zeros_like(kept))
        raise InputError(f"only {candidates} settings could be held out, and it takes 3. Use `scheme: none`.")
    needs, unscored = [], []
    for label, model in models.items():
        if isinstance(model, PolynomialSpec) and (need := Needs.of(model, data)):
            wanted = kept | need.indispensable()
            if _count(data.groups, ~wanted) >= max(3, candidates / 2 if spec.scheme == "auto" else 0):
                kept = wanted
                needs.append(need)
            elif spec.scheme == "auto":
                unscored.append(label)
            else:
                raise InputError(
                    f"the model '{label}' needs nearly every setting, so no size of split would work. "
                    "Give it fewer terms, or use `scheme: auto` to validate the other models."
                )

    def spare(rows: Bools) -> bool:
        return all(need.can_spare(rows) for need in needs)

    # The seed leaves out the response's name, so that responses with the same rows get the same splits.
    rng = np.random.default_rng(seed_of(seed, "splits"))
    if spec.scheme != "holdout":
        description, splits = _cross_validation(spec, "test", data.groups, ~kept, spare, rng)
    else:
        splits = [_holdout(spec, repeat, data.groups, ~kept, spare, rng) for repeat in range(1, spec.repeats + 1)]
        description = f"holdout of {splits[0].test.sum()} rows" + _times(spec.repeats)
        if spec.cross_validate:
            also, folds = _cross_validation(ValidationSpec(), "cross-validation", data.groups, ~kept, spare, rng)
            description, splits = f"{also} (beside a {description})", splits + folds
    return ValidationPlan(description, tuple(splits), kept, tuple(unscored))


def _count(groups: Ints, rows: Bools) -> int:
    return len(np.unique(groups[rows]))


def _times(repeats: int) -> str:
    return f", repeated {repeats} times" if repeats > 1 else ""


def _cross_validation(
    spec: ValidationSpec, name: str, groups: Ints, free: Bools, spare: Spare, rng: np.random.Generator
) -> tuple[str, list[Split]]:
    count = _count(groups, free)
    one_out = spec.scheme == "leave-one-out" or (spec.scheme == "auto" and count <= LEAVE_ONE_OUT_UP_TO)
    if (count if one_out else spec.folds * spec.repeats) > MOST_SPLITS:
        raise InputError(f"this makes more than {MOST_SPLITS:,} splits, the limit. Use `scheme: kfold` with fewer.")
    if one_out:
        labels = dict.fromkeys(groups[free].tolist())
        return "leave-one-out", [Split(name, 1, fold, groups == label) for fold, label in enumerate(labels, 1)]
    if spec.folds > count:
        raise InputError(
            f"{spec.folds} folds, but only {count} settings can be held out. Use `folds: {count}` or fewer."
        )
    splits = []
    for repeat in range(1, spec.repeats + 1):
        folds = spec.folds
        while (dealt := _estimable_folds(groups, free, folds, spare, rng)) is None:
            folds += 1
        if folds > spec.folds and spec.scheme != "auto":
            raise InputError(
                f"{spec.folds} folds leave too few settings to estimate the polynomials. "
                f"`folds: {folds}` would work, and so would `scheme: leave-one-out`."
            )
        splits += [Split(name, repeat, fold, test) for fold, test in enumerate(dealt, 1)]
    return f"{folds}-fold cross-validation" + _times(spec.repeats), splits


def _estimable_folds(groups: Ints, free: Bools, count: int, spare: Spare, rng: np.random.Generator) -> Bools | None:
    folds = deal_folds(groups, free, count, rng)
    # With one group a fold there is nothing left to try; should such a fold still fail, its model says so.
    if len(folds) == _count(groups, free) or all(map(spare, folds)):
        return folds
    for _ in range(_DEALS):  # small designs rarely split well by luck, so each group goes where it can be spared
        folds = np.zeros_like(folds)
        for label in rng.permutation(np.unique(groups[free])):
            smallest_first = np.argsort(folds.sum(axis=1), kind="stable")
            fold = next((fold for fold in smallest_first if spare(folds[fold] | (groups == label))), None)
            if fold is None:
                break
            folds[fold] |= groups == label
        else:
            return folds
    return None


def _holdout(
    spec: ValidationSpec, repeat: int, groups: Ints, free: Bools, spare: Spare, rng: np.random.Generator
) -> Split:
    test_rows, validation_rows = (
        int(size) if size >= 1 or size == 0 else max(round(size * len(groups)), 1)
        for size in (spec.test_size, spec.validation_size)
    )
    wanted, largest = test_rows + validation_rows, int(np.bincount(groups[free]).max())

    def enough(rows: Bools) -> bool:
        return _count(groups, ~rows) >= 2 and spare(rows)

    out = draw_rows(groups, free, wanted, rng)
    if not enough(out):
        out = draw_rows(groups, free, wanted, rng, enough)
    if out.sum() < wanted - largest / 2 or (validation_rows and _count(groups, out) < 2):
        keys = listing(["test_size", *(["validation_size"] if validation_rows else [])]).replace(",", " and")
        raise InputError(
            f"holding out {wanted} of {len(groups)} rows leaves too few settings to estimate the models. "
            f"With {keys} at {out.sum()} rows or fewer in all it would work, and so would `scheme: leave-one-out`."
        )
    if not validation_rows:
        return Split("test", repeat, 1, out)
    test = draw_rows(groups, out, test_rows, rng, lambda rows: bool((out & ~rows).any()))
    return Split("test", repeat, 1, test, out & ~test)
