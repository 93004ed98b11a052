"""Central composite and Box-Behnken designs."""

import math

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.config.design import DesignSpec
from extractml.designs.blocking import assign_blocks
from extractml.designs.fractions import MOST_BASE_FACTORS, fraction
from extractml.designs.space import DesignSpace
from extractml.errors import InputError

_HALVINGS = {"full": 0, "half": 1, "quarter": 2, "eighth": 3}


def central_composite(space: DesignSpace, spec: DesignSpec, generator: np.random.Generator) -> tuple[Floats, Ints]:
    """The runs and their blocks. The axial runs form the last block, and the cube is split over the others."""
    count = _numeric_count(space, spec, 2, 10)
    corners = _core(count, spec)
    centres = _centre_count(spec, 5 if count == 2 else 6)
    in_star = 0
    if spec.blocks > 1:
        in_star = max(centres * 2 * count // (len(corners) + 2 * count), min(centres // 2, 1))
        in_star += (centres - in_star) % (spec.blocks - 1)
    alpha = _alpha(spec, count, len(corners), centres - in_star, in_star)
    star = np.kron(np.eye(count), [[-alpha], [alpha]])
    coded = np.vstack([corners, np.zeros((centres - in_star, count)), star, np.zeros((in_star, count))])
    x = space.actual(space.crossed(coded / alpha if spec.alpha == "inscribed" else coded))
    in_cube = np.resize(np.arange(len(coded)) < len(corners) + centres - in_star, len(x))
    blocks = np.full(len(x), spec.blocks - 1)
    if spec.blocks > 2:
        blocks[in_cube] = assign_blocks(space, x[in_cube], spec.blocks - 1, "interactions", generator)
    else:
        blocks[in_cube] = 0
    return x, blocks


def box_behnken(space: DesignSpace, spec: DesignSpec) -> Floats:
    import pydoe

    count = _numeric_count(space, spec, 3, 7)
    return space.actual(space.crossed(pydoe.bbdesign(count, center=_centre_count(spec, 5 if count < 5 else 6))))


def _numeric_count(space: DesignSpace, spec: DesignSpec, fewest: int, most: int) -> int:
    count = len(space.numeric)
    if not fewest <= count <= most:
        other = "definitive-screening" if count > most else "central-composite" if count == 2 else "full-factorial"
        raise InputError(
            f"design.type: a {spec.type} design takes {fewest} to {most} numeric factors, and there are {count}. "
            f"Use {other} or i-optimal."
        )
    return count


def _centre_count(spec: DesignSpec, usual: int) -> int:
    return math.ceil(usual / spec.blocks) * spec.blocks if spec.centre_points is None else spec.centre_points


def _core(count: int, spec: DesignSpec) -> Floats:
    base = count - _HALVINGS[spec.core]
    if base == count or (count < 2 ** max(base, 0) and base <= MOST_BASE_FACTORS):
        corners, resolution = fraction(count, base)
        if resolution >= 5:
            return corners
    if base > MOST_BASE_FACTORS:
        raise InputError(f"design.core: for {count} factors, choose full, quarter or eighth.")
    raise InputError(
        f"design.core: a {spec.core} of the cube of {count} factors would mix up their interactions. "
        "A half needs 5 factors, a quarter 8 and an eighth 10; choose a larger core."
    )


def _alpha(spec: DesignSpec, count: int, corners: int, in_cube: int, in_star: int) -> float:
    match spec.alpha:
        case "face-centred":
            return 1.0
        case "rotatable" | "inscribed":
            return corners**0.25
        case "orthogonal" if spec.blocks > 1:  # the blocks are orthogonal to the model
            return math.sqrt(corners * (2 * count + in_star) / (2 * (corners + in_cube)))
        case "orthogonal":  # the squared terms are orthogonal to each other
            return math.sqrt((math.sqrt(corners * (corners + 2 * count + in_cube)) - corners) / 2)
    return spec.alpha
