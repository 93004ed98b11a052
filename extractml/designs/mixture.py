"""Simplex designs for mixtures. Lower bounds shrink the simplex; other factors are crossed with it."""

import math

import numpy as np

from extractml.arrays import Floats
from extractml.config.design import DesignSpec
from extractml.designs.fractions import cube
from extractml.designs.space import DesignSpace, check_size
from extractml.errors import InputError


def simplex(space: DesignSpace, spec: DesignSpec) -> Floats:
    import pydoe

    count = len(space.blend)
    if not count:
        raise InputError("design.type: a mixture needs two or more numeric factors as its components.")
    lattice = spec.type == "simplex-lattice"
    process = np.setdiff1d(space.numeric, space.blend)
    check_size((math.comb(count + spec.degree - 1, spec.degree) if lattice else 2**count - 1) * 2 ** len(process))
    shares = pydoe.simplex_lattice_design(count, spec.degree) if lattice else pydoe.simplex_centroid_design(count)
    centre = np.full((1, count), 1 / count)
    shares = shares[~np.isclose(shares, centre).all(axis=1)]
    if spec.axial_blends:
        axial = (np.eye(count) + centre) / 2
        shares = np.vstack([shares, axial[~np.isclose(axial[:, None], shares).all(axis=2).any(axis=1)]])
    own_centre = not lattice or spec.degree % count == 0
    centres = 1 if spec.centre_points is None else max(spec.centre_points, own_centre)
    shares = np.vstack([shares, centre.repeat(centres, axis=0)])

    low, high = space.low[space.blend], space.high[space.blend]
    room = space.total - low.sum()
    for column in space.blend[high < (low + room) * (1 - 1e-9)]:
        raise InputError(
            f"factors.{space.factors[column].name}: a simplex design goes up to {space.low[column] + room:g} "
            f"of a total of {space.total:g}, past this factor's high. Raise it, or set design.total, or use "
            "`type: i-optimal` with the mixture's factors under `components`."
        )
    corners = cube(len(process))
    coded = np.empty((len(corners) * len(shares), len(space.factors)))
    coded[:, space.blend] = np.tile(2 * shares * room / (high - low) - 1, (len(corners), 1))
    coded[:, process] = corners.repeat(len(shares), axis=0)
    return space.actual(space.crossed(coded[:, space.numeric]))
