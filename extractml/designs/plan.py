"""From a config to the runs, in the order in which to make them."""

from dataclasses import dataclass

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.config.design import SCREENING, DesignSpec
from extractml.config.models.polynomial import Order
from extractml.config.study import Config
from extractml.designs import factorial
from extractml.designs.blocking import assign_blocks
from extractml.designs.mixture import simplex
from extractml.designs.optimal import optimal
from extractml.designs.space import DesignSpace, check_size, space_of
from extractml.designs.space_filling import space_filling
from extractml.designs.surface import box_behnken, central_composite
from extractml.errors import InputError
from extractml.experiment.dataset import Dataset

_CLASSICAL = {
    "box-behnken": box_behnken,
    "full-factorial": factorial.full_factorial,
    "fractional-factorial": factorial.fractional_factorial,
    "plackett-burman": factorial.plackett_burman,
    "definitive-screening": factorial.definitive_screening,
    "orthogonal-array": factorial.orthogonal_array,
    "simplex-lattice": simplex,
    "simplex-centroid": simplex,
}
_COMPUTED = {"d-optimal": optimal, "i-optimal": optimal, "space-filling": space_filling}


@dataclass(frozen=True)
class DesignPlan:
    space: DesignSpace
    x: Floats  # the new runs in actual units, in run order
    blocks: Ints
    existing: Floats  # the runs that they add to
    order: Order  # the model that the design is meant for


def plan_runs(config: Config, spec: DesignSpec, dataset: Dataset | None, generator: np.random.Generator) -> DesignPlan:
    space = space_of(config, spec, dataset)
    existing = np.vstack([dataset.x, dataset.pending]) if dataset else np.empty((0, len(space.factors)))
    whole_blocks = spec.replicates % spec.blocks == 0  # each block holds the whole design
    blocks = None
    if spec.type == "central-composite":
        x, blocks = central_composite(space, spec.model_copy(update={"blocks": 1}) if whole_blocks else spec, generator)
    elif spec.type in _CLASSICAL:
        x = _CLASSICAL[spec.type](space, spec)
    else:
        x = _COMPUTED[spec.type](space, spec, existing, generator)
    _check_limits(config, spec, x)
    check_size(len(x) * spec.replicates)
    order = _intended_order(space, spec)
    if whole_blocks:
        blocks = np.arange(spec.blocks).repeat(len(x) * spec.replicates // spec.blocks)
    x = np.tile(x, (spec.replicates, 1))
    if blocks is None:
        blocks = assign_blocks(space, x, spec.blocks, "interactions" if order == "linear" else order, generator)
    blocks = np.resize(blocks, len(x))
    sequence = np.lexsort([generator.permutation(len(x)) if spec.randomize else np.arange(len(x)), blocks])
    return DesignPlan(space, x[sequence], blocks[sequence], existing, order)


def _intended_order(space: DesignSpace, spec: DesignSpec) -> Order:
    if spec.type in SCREENING:
        return "linear"
    match spec.type:
        case "full-factorial":
            levels = factorial.level_values(space, spec, 2)
            return "quadratic" if min((len(levels[c]) for c in space.numeric), default=2) > 2 else "interactions"
        case "simplex-lattice" | "simplex-centroid":
            crossed = len(space.numeric) > len(space.blend)  # with factors at two levels, which have no square
            return "linear" if spec.degree == 1 else "interactions" if crossed else "quadratic"
    return spec.order


def _check_limits(config: Config, spec: DesignSpec, x: Floats) -> None:
    for (name, factor), values in zip(config.factors.items(), x.T, strict=True):
        if factor.limits is None:
            continue
        lowest, highest = factor.limits
        for value in values[(values < lowest) | (values > highest)]:
            setting = f"{value:.4g} {factor.unit or ''}".strip()
            ends = (value, value) if factor.low is None or factor.high is None else (factor.low, factor.high)
            axial = spec.type == "central-composite" and lowest <= ends[0] and ends[1] <= highest
            mend = "Set design.alpha to inscribed or face-centred, or narrow" if axial else "Narrow"
            raise InputError(
                f"factors.{name}: {'an axial' if axial else 'a'} run would be at {setting}, outside its limits "
                f"[{lowest:g}, {highest:g}]. {mend} its low and high."
            )
