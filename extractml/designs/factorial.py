"""Factorial and screening designs, and orthogonal arrays."""

import math
import re
from itertools import product

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.config.design import DesignSpec
from extractml.designs.fractions import MOST_BASE_FACTORS, fraction, from_generators
from extractml.designs.space import DesignSpace, check_size
from extractml.errors import InputError, listing

# The levels that an array's name implies where that is not three, and for how many factors; more get two levels.
_USUAL_LEVELS: dict[str | None, tuple[int, float]] = {
    **dict.fromkeys(("L4", "L8", "L12"), (2, math.inf)),
    **{"L16": (4, 5), "L32": (4, 9), "L64": (4, 21), "L25": (5, math.inf), "L50": (5, math.inf)},
}


def level_values(space: DesignSpace, spec: DesignSpec, usual: int) -> list[Floats]:
    """Each factor's levels in actual units: its own values, or so many evenly spaced ones."""
    levels = []
    for column, factor in enumerate(space.factors):
        asked = spec.levels.get(factor.name, usual) if isinstance(spec.levels, dict) else spec.levels or usual
        if factor.categorical:
            levels.append(np.arange(len(factor.levels), dtype=float))
        elif isinstance(asked, tuple):
            levels.append(np.array(asked))
        else:
            even = np.linspace(space.low, space.high, asked)
            levels.append(np.unique((even if column in space.blend else space.snap(even))[:, column]))
    return levels


def full_factorial(space: DesignSpace, spec: DesignSpec) -> Floats:
    levels = level_values(space, spec, 2)
    check_size(math.prod(map(len, levels)))
    return _with_centre(space, np.array(list(product(*levels[::-1])))[:, ::-1], spec.centre_points)


def fractional_factorial(space: DesignSpace, spec: DesignSpec) -> Floats:
    count = _two_level_count(space, spec, 3)
    if spec.generators:
        return _two_level(space, spec, from_generators(count, spec.generators))
    bases = range(count.bit_length(), min(count, MOST_BASE_FACTORS) + 1)
    if spec.runs:
        _check_runs(spec, [2**base for base in bases])
        return _two_level(space, spec, fraction(count, spec.runs.bit_length() - 1)[0])
    for base in bases:
        signs, resolution = fraction(count, base)
        if resolution >= (spec.resolution or 4):
            return _two_level(space, spec, signs)
    raise InputError(f"design.resolution: {count} factors would need over {2**MOST_BASE_FACTORS} runs. Lower it.")


def plackett_burman(space: DesignSpace, spec: DesignSpec) -> Floats:
    import pydoe

    count = _two_level_count(space, spec, 2)
    sizes = range(4 * (count // 4 + 1), 49, 4)
    _check_runs(spec, list(sizes))
    runs = spec.runs or max(sizes[0], 12)  # the smaller ones are fractional factorials, with complete aliasing
    return _two_level(space, spec, pydoe.pbdesign(runs - 1)[:, :count])


def definitive_screening(space: DesignSpace, spec: DesignSpec) -> Floats:
    import pydoe

    _two_level_count(space, spec, 3)
    numeric, categorical = len(space.numeric), len(space.categorical)
    if numeric < 2:
        raise InputError("design.type: definitive screening needs two or more numeric factors. Use plackett-burman.")
    # Unused columns add runs. Below six columns, the design cannot fit a surface in any three factors.
    designs = {
        len(design := pydoe.definitive_screening_design(numeric, categorical, n_fake_factors=spare)): design
        for spare in range(10, -1, -1)
    }
    _check_runs(spec, sorted(designs))
    design = designs[spec.runs or min(size for size in designs if size >= 13)]
    coded = np.empty(design.shape)
    coded[:, space.numeric] = design[:, :numeric]
    coded[:, space.categorical] = design[:, numeric:] == design[:, numeric:].max(axis=0, initial=0)
    present = int((design[:, :numeric] == 0).all(axis=1).sum())
    return _with_centre(space, space.actual(coded), max((spec.centre_points or 0) - present, 0))


def orthogonal_array(space: DesignSpace, spec: DesignSpec) -> Floats:
    import pydoe

    usual, most_factors = _USUAL_LEVELS.get(spec.array, (3, math.inf))
    levels = level_values(space, spec, usual if len(space.factors) <= most_factors else 2)
    counts = [len(values) for values in levels]
    for name in sorted(pydoe.list_orthogonal_arrays(), key=lambda name: int(re.findall(r"\d+", name)[0])):
        if spec.array is None or name.startswith(f"{spec.array}("):
            array = _pick_columns(np.array(pydoe.get_orthogonal_array(name)), counts)
            if array is not None:
                return np.column_stack([values[column] for values, column in zip(levels, array.T, strict=True)])
    mend = "Leave out `array`, or change" if spec.array else "Use d-optimal with `order: linear`, or change"
    raise InputError(
        f"design.array: {f'{spec.array} does not hold' if spec.array else 'no array holds'} {len(counts)} factors "
        f"with {listing(counts, 20)} levels. {mend} `levels`."
    )


def _pick_columns(array: Ints, counts: list[int]) -> Ints | None:
    """A column for each factor. One of four or six levels also serves, evenly, for two or three."""
    free, picked = list(range(array.shape[1])), {}
    for factor in sorted(range(len(counts)), key=lambda factor: -counts[factor]):
        fitting = [column for column in free if (array[:, column].max() + 1) % counts[factor] == 0]
        if not fitting:
            return None
        picked[factor] = min(fitting, key=lambda column: array[:, column].max())
        free.remove(picked[factor])
    return array[:, [picked[factor] for factor in range(len(counts))]] % counts


def _two_level_count(space: DesignSpace, spec: DesignSpec, fewest: int) -> int:
    if len(space.factors) < fewest:
        raise InputError(f"design.type: a {spec.type} design needs {fewest} or more factors. Use full-factorial.")
    for factor in space.factors:
        if len(factor.levels) > 2:
            raise InputError(
                f"factors.{factor.name}: a {spec.type} design takes two levels, not {len(factor.levels)}. "
                "Use orthogonal-array, full-factorial or d-optimal."
            )
    return len(space.factors)


def _check_runs(spec: DesignSpec, sizes: list[int]) -> None:
    if spec.runs and spec.runs not in sizes:
        raise InputError(f"design.runs: for these factors, a {spec.type} design has {listing(sizes, 12)} runs.")


def _two_level(space: DesignSpace, spec: DesignSpec, signs: Floats) -> Floats:
    coded = signs.astype(float)
    coded[:, space.categorical] = signs[:, space.categorical] > 0
    return _with_centre(space, space.actual(coded), spec.centre_points)


def _with_centre(space: DesignSpace, x: Floats, count: int | None) -> Floats:
    """Categorical factors have no centre, so the centre runs take their levels in turn."""
    if not count:
        return x
    if not space.numeric.size:
        raise InputError("design.centre_points: categorical factors have no centre. Use `replicates` instead.")
    ends_and_centre = space.actual(space.crossed(np.outer([0, -1, 1], np.ones(len(space.numeric)))))
    return np.vstack([x, np.resize(ends_and_centre[::3], (count, x.shape[1]))])
