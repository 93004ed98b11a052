"""The splits of one response's rows, which every model shares."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from extractml.arrays import Bools, seed_of
from extractml.config.models.families import ModelSpec, family_of
from extractml.config.models.polynomial import PolynomialSpec
from extractml.config.validation import ValidationSpec
from extractml.errors import InputError
from extractml.experiment.data import Data
from extractml.models.polynomial.family import SplitRequirements
from extractml.validation.held_out_units import never_held_out
from extractml.validation.splitter import FEW_FOLDS, Split, Splitter, count_groups, repeated

_WIDE_TABLE_FOLDS = 10
# A score on fewer held-out groups means nothing.
_FEWEST_HELD_OUT_GROUPS = 3
# With `scheme: auto`, one polynomial may not cut what all models are scored on below this share of the groups.
_LEAST_SCORED_SHARE = 0.5
# On a holdout of fewer groups, luck decides which model wins, so cross-validation ranks them.
_FEWEST_GROUPS_TO_RANK_ON = 8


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
    candidates = count_groups(data.groups, ~centre)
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
    splitter = Splitter(data.groups, ~kept, needs, np.random.default_rng(seed_of(seed, "splits")))
    if spec.scheme == "holdout":
        return _plan_holdout(spec, splitter, models)
    if spec.scheme == "auto" and splitter.is_slow_to_leave_one_out(len(data.factors)):
        description, splits = splitter.few_folds("test", _WIDE_TABLE_FOLDS)
    else:
        description, splits = splitter.cross_validation(spec, "test")
    return ValidationPlan(description, tuple(splits), kept, tuple(unscored))


def in_few_folds(plan: ValidationPlan, data: Data, seed: int) -> ValidationPlan:
    """A quicker plan for a model that is no polynomial: one cross-validation in a few folds."""
    if len(plan.splits) <= FEW_FOLDS:
        return plan
    splitter = Splitter(data.groups, ~plan.kept, {}, np.random.default_rng(seed_of(seed, "splits")))
    description, splits = splitter.few_folds("test")
    return ValidationPlan(description, tuple(splits), plan.kept)


def _plan_holdout(spec: ValidationSpec, splitter: Splitter, models: Mapping[str, ModelSpec]) -> ValidationPlan:
    """Plans a holdout, with a cross-validation beside it if asked, or if the holdout cannot rank the models."""
    splits, beyond = _holdouts_for_most(spec, splitter, models)
    kept = ~splitter.free
    description = repeated(f"holdout of {splits[0].test.sum()} rows", spec.repeats)
    tested = np.any([split.test for split in splits], axis=0)
    has_rivals = len(_contenders(models)) > 1
    too_small = has_rivals and count_groups(splitter.groups, tested) < _FEWEST_GROUPS_TO_RANK_ON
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
    spec: ValidationSpec, splitter: Splitter, models: Mapping[str, ModelSpec]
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
        fewest_left = max(fewest_left, _LEAST_SCORED_SHARE * count_groups(data.groups, ~centre))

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
        if count_groups(data.groups, ~wanted) >= fewest_left:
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
