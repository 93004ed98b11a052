"""Simplex designs for mixtures. Lower bounds shrink the simplex; other factors are crossed with it."""

import math

import numpy as np

from extractml.arrays import Floats
from extractml.config.design import DesignSpec
from extractml.designs.fractions import cube
from extractml.designs.layout import DesignLayout, DesignRequest
from extractml.designs.space import DesignSpace, check_size
from extractml.errors import InputError


def simplex_lattice(request: DesignRequest) -> DesignLayout:
    """Lays out every blend whose proportions are multiples of 1/degree."""
    import pydoe

    count = _component_count(request.space)
    degree = request.spec.degree
    _check_blend_count(request.space, math.comb(count + degree - 1, degree))
    return _simplex(request, pydoe.simplex_lattice_design(count, degree), includes_centre=degree % count == 0)


def simplex_centroid(request: DesignRequest) -> DesignLayout:
    """Lays out equal parts of every subset of the components."""
    import pydoe

    count = _component_count(request.space)
    _check_blend_count(request.space, 2**count - 1)
    return _simplex(request, pydoe.simplex_centroid_design(count), includes_centre=True)


def _component_count(space: DesignSpace) -> int:
    if not space.blend.size:
        raise InputError(
            "design.type: a mixture needs two or more numeric factors as its components.", key="design.type"
        )
    return len(space.blend)


def _check_blend_count(space: DesignSpace, blends: int) -> None:
    check_size(blends * 2 ** len(space.process))


def _simplex(request: DesignRequest, shares: Floats, includes_centre: bool) -> DesignLayout:
    """Completes the blends, whose `shares` add up to 1, and repeats them at each corner of the process factors."""
    space = request.space
    shares = _with_inner_blends(shares, request.spec, includes_centre)
    corners = cube(len(space.process))
    coded = np.empty((len(corners) * len(shares), len(space.factors)))
    coded[:, space.blend] = np.tile(_coded_blends(space, shares), (len(corners), 1))
    coded[:, space.process] = corners.repeat(len(shares), axis=0)
    x = space.actual(space.crossed(coded[:, space.numeric]))
    if request.spec.degree == 1:
        return DesignLayout(x, "linear")
    if space.process.size:  # these have two levels, and so no square
        return DesignLayout(x, "interactions")
    return DesignLayout(x, "quadratic")


def _with_inner_blends(shares: Floats, spec: DesignSpec, includes_centre: bool) -> Floats:
    """Appends the axial blends, and then the centre points."""
    count = shares.shape[1]
    centre = np.full((1, count), 1 / count)
    shares = shares[~np.isclose(shares, centre).all(axis=1)]
    if spec.axial_blends:
        axial = (np.eye(count) + centre) / 2
        present = np.isclose(axial[:, None], shares).all(axis=2).any(axis=1)
        shares = np.vstack([shares, axial[~present]])
    centres = 1
    if spec.centre_points is not None:
        centres = max(spec.centre_points, int(includes_centre))
    return np.vstack([shares, centre.repeat(centres, axis=0)])


def _coded_blends(space: DesignSpace, shares: Floats) -> Floats:
    """Codes the blends. Each component has its low, plus its share of what the lows leave of the total."""
    low = space.low[space.blend]
    high = space.high[space.blend]
    room = space.total - low.sum()
    too_narrow = space.blend[high < (low + room) * (1 - 1e-9)]
    if too_narrow.size:
        column = too_narrow[0]
        raise InputError(
            f"factors.{space.factors[column].name}: a simplex design goes up to {space.low[column] + room:g} "
            f"of a total of {space.total:g}, past this factor's high. Raise it, or set design.total, or use "
            "`type: i-optimal` with the mixture's factors under `components`.",
            key=f"factors.{space.factors[column].name}",
        )
    return 2 * shares * room / (high - low) - 1
