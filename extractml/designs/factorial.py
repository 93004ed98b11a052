"""Factorial and screening designs."""

import math
from itertools import product

import numpy as np

from extractml.arrays import Floats
from extractml.config.design import DesignSpec
from extractml.designs.fractions import MOST_BASE_FACTORS, fraction, from_generators
from extractml.designs.layout import DesignLayout, DesignRequest
from extractml.designs.space import DesignSpace, check_size, level_values
from extractml.errors import InputError, listing

_USUAL_RESOLUTION = 4  # main effects are clear of two-factor interactions
_SMALLEST_PLACKETT_BURMAN = 12  # the smaller ones are fractional factorials, with complete aliasing
_LARGEST_PLACKETT_BURMAN = 48
_COLUMN_CHOICES = 60  # enough to find distinct rows wherever a Plackett-Burman design has them
_SMALLEST_DEFINITIVE = 13  # six columns; with fewer, the design cannot fit a surface in any three factors
_MOST_SPARE_COLUMNS = 10


def full_factorial(request: DesignRequest) -> DesignLayout:
    """Lays out every combination of the levels, with the first factor changing fastest."""
    space = request.space
    levels = level_values(space, request.spec, 2)
    check_size(math.prod(map(len, levels)))
    combinations = np.array(list(product(*levels[::-1])))[:, ::-1]
    x = _with_centre(space, combinations, request.spec.centre_points)
    fewest_levels = min((len(levels[column]) for column in space.numeric), default=2)
    if fewest_levels > 2:
        return DesignLayout(x, "quadratic")
    return DesignLayout(x, "interactions")


def fractional_factorial(request: DesignRequest) -> DesignLayout:
    """Lays out a regular two-level fraction, chosen by its generators, its size or its resolution."""
    space = request.space
    spec = request.spec
    count = _two_level_count(space, spec, 3)
    if spec.generators:
        return _two_level(space, spec, from_generators(count, spec.generators))
    bases = range(count.bit_length(), min(count, MOST_BASE_FACTORS) + 1)
    if spec.runs:
        _check_runs(spec, [2**base for base in bases])
        signs, _ = fraction(count, spec.runs.bit_length() - 1)
        return _two_level(space, spec, signs)
    for base in bases:
        signs, resolution = fraction(count, base)
        if resolution >= (spec.resolution or _USUAL_RESOLUTION):
            return _two_level(space, spec, signs)
    raise InputError(
        f"design.resolution: {count} factors would need over {2**MOST_BASE_FACTORS} runs. Lower it.",
        key="design.resolution",
    )


def plackett_burman(request: DesignRequest) -> DesignLayout:
    """Lays out a two-level screening design whose size is a multiple of four."""
    space = request.space
    spec = request.spec
    count = _two_level_count(space, spec, 2)
    sizes = list(range(4 * (count // 4 + 1), _LARGEST_PLACKETT_BURMAN + 1, 4))
    _check_runs(spec, sizes)
    size = spec.runs or max(sizes[0], _SMALLEST_PLACKETT_BURMAN)
    return _two_level(space, spec, _screening_columns(count, size))


def _screening_columns(count: int, size: int) -> Floats:
    """Chooses `count` orthogonal columns of ±1 in `size` rows, with as many distinct rows as can be found.

    A design that is at least twice as large as it has to be is folded over, so that main effects are clear of
    two-factor interactions (resolution IV).
    """
    import pydoe

    base = size.bit_length() - 1
    can_fold = size % 8 == 0 and count <= size // 2
    if can_fold and size == 2**base:
        signs, _ = fraction(count, base)
        return np.resize(signs, (size, count))  # few factors have fewer corners than rows
    if can_fold:
        half = np.column_stack([pydoe.pbdesign(size // 2 - 1), np.ones(size // 2)])
        columns = np.vstack([half, -half])
    else:
        columns = pydoe.pbdesign(size - 1)
    # The textbook's choice, the first columns, wins a tie. The others never depend on the study's seed.
    generator = np.random.default_rng(0)
    choices = [np.arange(count)]
    choices += [np.sort(generator.permutation(columns.shape[1])[:count]) for _ in range(_COLUMN_CHOICES)]
    best = max(choices, key=lambda choice: len(np.unique(columns[:, choice], axis=0)))
    return columns[:, best]


def definitive_screening(request: DesignRequest) -> DesignLayout:
    """Lays out a three-level screening design. Spare columns, which no factor uses, make it larger."""
    import pydoe

    space = request.space
    spec = request.spec
    _two_level_count(space, spec, 3)
    numeric_count = len(space.numeric)
    if numeric_count < 2:
        raise InputError(
            "design.type: definitive screening needs two or more numeric factors. Use plackett-burman.",
            key="design.type",
        )
    by_size = {}
    for spare in range(_MOST_SPARE_COLUMNS, -1, -1):
        design = pydoe.definitive_screening_design(numeric_count, len(space.categorical), n_fake_factors=spare)
        by_size[len(design)] = design
    _check_runs(spec, sorted(by_size))
    design = by_size[spec.runs or min(size for size in by_size if size >= _SMALLEST_DEFINITIVE)]

    numeric = design[:, :numeric_count]
    categorical = design[:, numeric_count:]
    coded = np.empty(design.shape)
    coded[:, space.numeric] = numeric
    coded[:, space.categorical] = categorical == categorical.max(axis=0, initial=0)
    own_centres = int((numeric == 0).all(axis=1).sum())
    added_centres = max((spec.centre_points or 0) - own_centres, 0)
    return DesignLayout(_with_centre(space, space.actual(coded), added_centres), "linear")


def _two_level_count(space: DesignSpace, spec: DesignSpec, fewest: int) -> int:
    """Counts the factors, and refuses too few or any with more than two levels."""
    if len(space.factors) < fewest:
        raise InputError(
            f"design.type: a {spec.type} design needs {fewest} or more factors. Use full-factorial.", key="design.type"
        )
    for factor in space.factors:
        if len(factor.levels) > 2:
            raise InputError(
                f"factors.{factor.name}: a {spec.type} design takes two levels, not {len(factor.levels)}. "
                "Use orthogonal-array, full-factorial or d-optimal.",
                key=f"factors.{factor.name}",
            )
    return len(space.factors)


def _check_runs(spec: DesignSpec, sizes: list[int]) -> None:
    """Refuses a size that the design does not come in."""
    if spec.runs and spec.runs not in sizes:
        raise InputError(
            f"design.runs: for these factors, a {spec.type} design has {listing(sizes, 12)} runs.", key="design.runs"
        )


def _two_level(space: DesignSpace, spec: DesignSpec, signs: Floats) -> DesignLayout:
    """Turns a matrix of ±1 into a screening design."""
    coded = signs.astype(float)
    coded[:, space.categorical] = signs[:, space.categorical] > 0
    return DesignLayout(_with_centre(space, space.actual(coded), spec.centre_points), "linear")


def _with_centre(space: DesignSpace, x: Floats, count: int | None) -> Floats:
    """Appends centre points. Categorical factors have no centre, so these take their levels in turn."""
    if not count:
        return x
    if not space.numeric.size:
        raise InputError(
            "design.centre_points: categorical factors have no centre. Use `replicates` instead.",
            key="design.centre_points",
        )
    # The ends go along so that `actual` refuses steps that leave no room for a centre between them.
    ends_and_centre = space.actual(space.crossed(np.outer([0, -1, 1], np.ones(len(space.numeric)))))
    centres = ends_and_centre[::3]
    return np.vstack([x, np.resize(centres, (count, x.shape[1]))])
