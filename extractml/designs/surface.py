"""Central composite and Box-Behnken designs."""

import math

import numpy as np

from extractml.arrays import Floats
from extractml.config.design import DesignSpec
from extractml.designs.blocking import assign_blocks
from extractml.designs.fractions import MOST_BASE_FACTORS, fraction
from extractml.designs.layout import DesignLayout, DesignRequest
from extractml.designs.space import DesignSpace
from extractml.errors import InputError

_HALVINGS = {"full": 0, "half": 1, "quarter": 2, "eighth": 3}
_LEAST_RESOLUTION = 5  # no two-factor interaction is aliased with another


def central_composite(request: DesignRequest) -> DesignLayout:
    """Lays out a cube, axial points and centre points. The axial points form the last block."""
    space = request.space
    spec = request.spec
    if spec.blocks_are_replicates:
        spec = spec.model_copy(update={"blocks": 1})
    count = _numeric_count(space, spec, 2, 10)
    corners = _core(count, spec)
    centres = _centre_count(spec, usual=5 if count == 2 else 6)
    star_centres = _centres_in_star(centres, len(corners), 2 * count, spec.blocks)
    cube_centres = centres - star_centres
    alpha = _alpha(spec, count, len(corners), cube_centres, star_centres)
    star = np.kron(np.eye(count), [[-alpha], [alpha]])
    coded = np.vstack([corners, np.zeros((cube_centres, count)), star, np.zeros((star_centres, count))])
    if spec.alpha == "inscribed":
        coded = coded / alpha
    x = space.actual(space.crossed(coded))

    in_cube = np.resize(np.arange(len(coded)) < len(corners) + cube_centres, len(x))
    blocks = np.full(len(x), spec.blocks - 1)
    if spec.blocks > 2:
        blocks[in_cube] = assign_blocks(space, x[in_cube], spec.blocks - 1, "interactions", request.generator)
    else:
        blocks[in_cube] = 0
    return DesignLayout(x, "quadratic", blocks)


def box_behnken(request: DesignRequest) -> DesignLayout:
    """Lays out the midpoints of the cube's edges, and centre points."""
    import pydoe

    space = request.space
    count = _numeric_count(space, request.spec, 3, 7)
    centres = _centre_count(request.spec, usual=5 if count < 5 else 6)
    coded = pydoe.bbdesign(count, center=centres)
    return DesignLayout(space.actual(space.crossed(coded)), "quadratic")


def _centres_in_star(centres: int, corners: int, axial_points: int, blocks: int) -> int:
    """Gives the axial block its share of the centre points, and any that the cube's blocks cannot share evenly."""
    if blocks == 1:
        return 0
    share = centres * axial_points // (corners + axial_points)
    if centres >= 2:
        share = max(share, 1)
    return share + (centres - share) % (blocks - 1)


def _numeric_count(space: DesignSpace, spec: DesignSpec, fewest: int, most: int) -> int:
    """Counts the numeric factors, and refuses too few or too many."""
    count = len(space.numeric)
    if not fewest <= count <= most:
        if count > most:
            other = "definitive-screening"
        elif count == 2:
            other = "central-composite"
        else:
            other = "full-factorial"
        raise InputError(
            f"design.type: a {spec.type} design takes {fewest} to {most} numeric factors, and there are {count}. "
            f"Use {other} or i-optimal.",
            key="design.type",
        )
    return count


def _centre_count(spec: DesignSpec, usual: int) -> int:
    """Gives the centre points asked for, or else the usual number, rounded up to fill the blocks evenly."""
    if spec.centre_points is not None:
        return spec.centre_points
    return math.ceil(usual / spec.blocks) * spec.blocks


def _core(count: int, spec: DesignSpec) -> Floats:
    """Gives the corners of the cube, or of the fraction of it that `core` names."""
    base = count - _HALVINGS[spec.core]
    if base == count or (count < 2 ** max(base, 0) and base <= MOST_BASE_FACTORS):
        corners, resolution = fraction(count, base)
        if resolution >= _LEAST_RESOLUTION:
            return corners
    if base > MOST_BASE_FACTORS:
        raise InputError(f"design.core: for {count} factors, choose full, quarter or eighth.", key="design.core")
    raise InputError(
        f"design.core: a {spec.core} of the cube of {count} factors would mix up their interactions. "
        "A half needs 5 factors, a quarter 8 and an eighth 10; choose a larger core.",
        key="design.core",
    )


def rotatable_alpha(corners: int) -> float:
    """The axial distance at which predictions are equally precise in every direction."""
    return corners**0.25


def _alpha(spec: DesignSpec, count: int, corners: int, in_cube: int, in_star: int) -> float:
    """Gives the axial distance in coded units. `in_cube` and `in_star` count centre points."""
    match spec.alpha:
        case "face-centred":
            return 1.0
        case "rotatable" | "inscribed":
            return rotatable_alpha(corners)
        case "orthogonal" if spec.blocks > 1:  # the blocks are orthogonal to the model
            return math.sqrt(corners * (2 * count + in_star) / (2 * (corners + in_cube)))
        case "orthogonal":  # the squared terms are orthogonal to each other
            return math.sqrt((math.sqrt(corners * (corners + 2 * count + in_cube)) - corners) / 2)
    return spec.alpha
