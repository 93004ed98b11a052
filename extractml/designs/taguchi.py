"""Taguchi's orthogonal arrays."""

import math
import re

import numpy as np

from extractml.arrays import Ints
from extractml.designs.layout import DesignLayout, DesignRequest
from extractml.designs.space import level_values
from extractml.errors import InputError, listing

# The levels that an array's name implies where that is not three, and for how many factors; more get two levels.
_USUAL_LEVELS: dict[str | None, tuple[int, float]] = {
    "L4": (2, math.inf),
    "L8": (2, math.inf),
    "L12": (2, math.inf),
    "L16": (4, 5),
    "L25": (5, math.inf),
    "L32": (4, 9),
    "L50": (5, math.inf),
    "L64": (4, 21),
}


def orthogonal_array(request: DesignRequest) -> DesignLayout:
    """Lays the factors out on the named array, or else on the smallest that holds them."""
    import pydoe

    wanted = request.spec.array
    usual_levels, most_factors = _USUAL_LEVELS.get(wanted, (3, math.inf))
    if len(request.space.factors) > most_factors:
        usual_levels = 2
    levels = level_values(request.space, request.spec, usual_levels)
    counts = [len(values) for values in levels]
    for name in sorted(pydoe.list_orthogonal_arrays(), key=_row_count):
        if wanted is not None and not name.startswith(f"{wanted}("):
            continue
        array = _pick_columns(np.array(pydoe.get_orthogonal_array(name)), counts)
        if array is not None:
            columns = [values[indices] for values, indices in zip(levels, array.T, strict=True)]
            return DesignLayout(np.column_stack(columns), "linear")
    factors = f"{len(counts)} factors with {listing(counts, 20)} levels"
    if wanted:
        message = f"{wanted} does not hold {factors}. Leave out `array`, or change `levels`."
    else:
        message = f"no array holds {factors}. Use d-optimal with `order: linear`, or change `levels`."
    raise InputError(f"design.array: {message}", key="design.array")


def _row_count(name: str) -> int:
    """Reads the 9 in L9(3^4)."""
    return int(re.findall(r"\d+", name)[0])


def _pick_columns(array: Ints, counts: list[int]) -> Ints | None:
    """Picks a column for each factor, if it can. One of four or six levels also serves, evenly, for two or three."""
    column_levels = array.max(axis=0) + 1
    free = list(range(array.shape[1]))
    picked = {}
    for factor in sorted(range(len(counts)), key=lambda factor: -counts[factor]):
        fitting = [column for column in free if column_levels[column] % counts[factor] == 0]
        if not fitting:
            return None
        picked[factor] = min(fitting, key=lambda column: column_levels[column])
        free.remove(picked[factor])
    return array[:, [picked[factor] for factor in range(len(counts))]] % counts
