"""From a config to the experiments, in the order in which to make them."""

from dataclasses import dataclass, replace
from importlib import import_module

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.config.dataset import FactorSpec
from extractml.config.design import DesignSpec
from extractml.config.models.polynomial import Order
from extractml.config.study import Config
from extractml.designs.blocking import assign_blocks
from extractml.designs.layout import DesignLayout, DesignRequest
from extractml.designs.possible_levels import possible_range
from extractml.designs.space import DesignSpace, check_size, space_of
from extractml.errors import InputError
from extractml.experiment.dataset import Dataset


@dataclass(frozen=True)
class DesignPlan:
    """A design that is ready to be carried out."""

    space: DesignSpace
    x: Floats  # the new rows in actual units, in the order in which to make them
    blocks: Ints
    existing: Floats  # the rows that they add to
    order: Order  # the model that the design is meant for

    @property
    def all_rows(self) -> Floats:
        """The existing rows, and then the new ones."""
        return np.vstack([self.existing, self.x])

    @property
    def all_blocks(self) -> Ints:
        """The block of each of `all_rows`. The existing ones count as one block of their own."""
        return np.r_[np.zeros(len(self.existing), int), self.blocks + bool(len(self.existing))]


def plan_runs(config: Config, spec: DesignSpec, dataset: Dataset | None, generator: np.random.Generator) -> DesignPlan:
    """Builds the design, replicates it, splits it into blocks and shuffles each. `dataset` is what it adds to."""
    spec = spec.model_copy(update={"runs": config.budget or spec.runs})
    config, dataset = _without_covariates(config, dataset)
    space = space_of(config, spec, dataset)
    existing = np.empty((0, len(space.factors)))
    if dataset:
        existing = np.vstack([dataset.x, dataset.pending])
    request = DesignRequest(space, spec, existing, generator)
    layout = _build(request)
    for (name, factor), values in zip(config.factors.items(), layout.x.T, strict=True):
        _check_limits(name, factor, values, spec)
    check_size(len(layout.x) * spec.replicates)

    x = np.tile(layout.x, (spec.replicates, 1))
    blocks = _blocks(request, layout, x)
    within_block = generator.permutation(len(x)) if spec.randomize else np.arange(len(x))
    sequence = np.lexsort([within_block, blocks])
    return DesignPlan(space, x[sequence], blocks[sequence], existing, layout.order)


def _without_covariates(config: Config, dataset: Dataset | None) -> tuple[Config, Dataset | None]:
    """Keeps only the factors that can be set."""
    settable = {name: factor for name, factor in config.factors.items() if factor.role == "factor"}
    if not settable:
        raise InputError("factors: a design needs a factor that is set, but every one is a covariate.", key="factors")
    if dataset:
        kept = [name in settable for name in config.factors]
        factors = tuple(factor for factor in dataset.factors if factor.name in settable)
        dataset = replace(dataset, factors=factors, x=dataset.x[:, kept], pending=dataset.pending[:, kept])
    return config.model_copy(update={"factors": settable}), dataset


def _build(request: DesignRequest) -> DesignLayout:
    """Calls the builder that the registry names."""
    module, _, function = request.spec.design_type.builder.rpartition(".")
    builder = getattr(import_module(f"extractml.designs.{module}"), function)
    return builder(request)


def _blocks(request: DesignRequest, layout: DesignLayout, x: Floats) -> Ints:
    """Gives the block of each row of `x`, which holds all the replicates."""
    count = request.spec.blocks
    if request.spec.design_type.is_adaptive and layout.blocks is not None:
        return layout.blocks
    if request.spec.blocks_are_replicates:
        return np.arange(count).repeat(len(x) // count)
    if layout.blocks is not None:
        return np.resize(layout.blocks, len(x))
    protected = "interactions" if layout.order == "linear" else layout.order
    return assign_blocks(request.space, x, count, protected, request.generator)


def _check_limits(name: str, factor: FactorSpec, values: Floats, spec: DesignSpec) -> None:
    """Refuses values that a factor cannot physically take."""
    lowest, highest = possible_range(name, factor)
    outside = values[(values < lowest) | (values > highest)]
    if not outside.size:
        return
    range_fits = factor.low is not None and factor.high is not None and lowest <= factor.low and factor.high <= highest
    if spec.design_type.has_axial_runs and range_fits:
        culprit = "an axial run"
        advice = "Set design.alpha to inscribed or face-centred, or narrow its low and high."
    else:
        culprit = "a run"
        advice = "Narrow its low and high."
    value = f"{outside[0]:.4g} {factor.unit or ''}".strip()
    problem = f"outside its limits [{lowest:g}, {highest:g}]"
    if factor.limits is None:
        problem = "which cannot be set"
        advice += " If it can be set after all, give the factor its `limits`."
    raise InputError(f"factors.{name}: {culprit} would be at {value}, {problem}. {advice}", key=f"factors.{name}")
