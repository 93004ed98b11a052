"""From a config to the experiments, in the order in which to make them."""

from dataclasses import dataclass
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


def plan_runs(config: Config, spec: DesignSpec, dataset: Dataset | None, generator: np.random.Generator) -> DesignPlan:
    """Builds the design, replicates it, splits it into blocks and shuffles each. `dataset` is what it adds to."""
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


def _build(request: DesignRequest) -> DesignLayout:
    """Calls the builder that the registry names."""
    module, _, function = request.spec.design_type.builder.rpartition(".")
    builder = getattr(import_module(f"extractml.designs.{module}"), function)
    return builder(request)


def _blocks(request: DesignRequest, layout: DesignLayout, x: Floats) -> Ints:
    """Gives the block of each row of `x`, which holds all the replicates."""
    count = request.spec.blocks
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
