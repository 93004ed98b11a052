"""Recognizes a study's design from its settings alone."""

import math
from dataclasses import replace

import numpy as np

from extractml.arrays import Bools, Floats, Ints
from extractml.config.models.polynomial import Order
from extractml.experiment import design_patterns as patterns
from extractml.experiment.data import Data, Factor, numeric_columns, scales_of, settings_of
from extractml.experiment.dataset import Dataset
from extractml.experiment.design_structure import blend_columns, level_counts
from extractml.experiment.factor_scale import settings_on_scales
from extractml.experiment.recognized_design import AlphaName, RecognizedDesign
from extractml.experiment.supported_terms import supported_terms
from extractml.experiment.terms import has_order, term_columns

# No classical design has more distinct settings. A larger table is judged by this many of them.
_MOST_SETTINGS = 2048
# Axial levels are rounded to what can be set, which moves α by up to this share.
_ALPHA_TOLERANCE = 0.03


def recognize_design(
    factors: tuple[Factor, ...],
    x: Floats,
    blocks: Ints | None = None,
    whole_plots: Ints | None = None,
    adaptive: bool = False,
) -> RecognizedDesign:
    """Recognizes a design, even with a lost, added or misprinted row, or with unevenly spaced levels.

    Args:
        factors: The study's factors.
        x: Each row's setting, in actual units.
        blocks: Each row's block.
        whole_plots: Each row's whole plot, in a split-plot design.
        adaptive: Whether the rows were chosen batch by batch. Their two-level start is then no screening design.

    Returns:
        The design, whose `kind` is `other` if the settings follow no classical one.
    """
    if blocks is None:
        blocks = np.zeros(len(x), int)
    planned = planned_columns(factors, x)
    factors = tuple(factors[at] for at in planned)
    x = x[:, planned]
    _, first_rows, repeats = np.unique(settings_of(x), return_index=True, return_counts=True)
    design = RecognizedDesign(
        kind="other",
        rows=len(x),
        settings=len(first_rows),
        factors=len(factors),
        categorical_factors=sum(factor.categorical for factor in factors),
        blocks=len(np.unique(blocks)),
        whole_plots=0 if whole_plots is None else len(np.unique(whole_plots)),
    )
    if not factors:
        return design
    design = replace(design, replicates=int(np.sort(repeats)[(len(repeats) - 1) // 2]))
    settings = x[first_rows]
    blend = blend_columns(factors, settings[_sample(len(settings))])
    if len(blend):
        design = replace(design, kind="mixture", components=len(blend))
    elif not adaptive and len(factors) > 1 and len(settings) <= _MOST_SETTINGS:
        design = _classical(design, factors, settings, repeats)
    irregular_rows = repeats[repeats != design.replicates].sum()
    design = replace(design, evenly_replicated=irregular_rows in (0, design.centre_points))
    sample = _sample(len(x))
    modelled = settings_on_scales(scales_of(factors), x[sample])
    return replace(design, richest_order=_richest_order(design, factors, modelled, blocks[sample], blend.tolist()))


def design_of(data: Data | Dataset) -> RecognizedDesign:
    """Recognizes the design of a study, or of the rows in which one response was measured."""
    return recognize_design(data.factors, data.x, data.blocks, data.whole_plots, data.adaptive)


def planned_columns(factors: tuple[Factor, ...], x: Floats) -> list[int]:
    """The positions of the factors that make up the design: those that were set, and varied."""
    return [at for at, factor in enumerate(factors) if not factor.covariate and len(x) and np.ptp(x[:, at]) > 0]


def centre_points(design: RecognizedDesign, data: Data) -> Bools:
    """Marks a two-level design's centre points: the rows with every numeric factor between its two levels."""
    between = []
    if design.is_two_level:
        for at, (low, high) in zip(planned_columns(data.factors, data.x), design.level_values, strict=True):
            if not data.factors[at].categorical:
                between.append((low < data.x[:, at]) & (data.x[:, at] < high))
    if not between:
        return np.zeros(len(data.x), bool)
    return np.all(between, axis=0)


def curved_factors(design: RecognizedDesign, factors: tuple[Factor, ...], x: Floats) -> list[int]:
    """The factors with enough levels for a square. A two-level design's centre points cannot say which one bends."""
    if design.is_two_level and design.factors - design.categorical_factors > 1:
        return []
    numeric = numeric_columns(factors)
    return numeric[level_counts(x[:, numeric]) > 2].tolist()


def _sample(count: int) -> Ints:
    """The positions of all rows or, in a large table, of a fixed random choice of them."""
    if count <= _MOST_SETTINGS:
        return np.arange(count)
    return np.random.default_rng(0).choice(count, _MOST_SETTINGS, replace=False)


def _classical(
    design: RecognizedDesign, factors: tuple[Factor, ...], settings: Floats, repeats: Ints
) -> RecognizedDesign:
    """Adds the kind of design and its particulars, if the settings have the pattern of one."""
    numeric = numeric_columns(factors)
    on_grid = _factorial(design, patterns.LevelGrid.of(settings, numeric, two_level=False), repeats)
    if on_grid.kind == "other":  # centre points that differ a little can pass for a third level
        on_grid = _factorial(design, patterns.LevelGrid.of(settings, numeric, two_level=True), repeats)
    # Without its column of labels, an array may look like a composite design.
    if len(numeric) < 2 or (on_grid.kind == "orthogonal-array" and len(numeric) < len(factors)):
        return on_grid
    points = np.unique(settings[:, numeric], axis=0)
    at_centre = (settings[:, numeric] == patterns.middle_setting(points)).all(axis=1)
    centred = replace(design, centre_points=int(repeats[at_centre].sum()))
    # A 3 × 3 factorial is also a face-centred composite design, and is called one if its centre was run more often.
    repeats_centre = repeats[at_centre].max(initial=0) > design.replicates
    may_be_composite = repeats_centre and len(numeric) == 2 and max(on_grid.levels, default=0) == 3
    if on_grid.kind == "full-factorial" and not on_grid.is_two_level and not may_be_composite:
        return replace(on_grid, centre_points=centred.centre_points * int(repeats_centre))
    alpha = patterns.axial_distance(settings_on_scales([factors[at].scale for at in numeric], points))
    if alpha is not None:
        return replace(centred, kind="central-composite", alpha=alpha, alpha_name=_alpha_name(alpha, points))
    if patterns.is_box_behnken(points):
        return replace(centred, kind="box-behnken")
    if on_grid.kind == "other" and patterns.is_definitive(points):
        return replace(centred, kind="definitive-screening")
    return on_grid


def _factorial(design: RecognizedDesign, grid: patterns.LevelGrid | None, repeats: Ints) -> RecognizedDesign:
    """Adds the particulars of a full factorial, a fraction or an array, if the grid holds one."""
    if grid is None:
        return design
    level_values = tuple(tuple(values.tolist()) for values in grid.levels)
    found = replace(design, level_values=level_values, centre_points=int(repeats[grid.at_centre].sum()))
    if grid.is_full:
        missing = math.prod(grid.level_counts) - len(grid.indices)
        return replace(found, kind="full-factorial", missing_settings=missing)
    size = grid.array_size(repeats)
    if size is None:
        return design
    found = replace(found, array_size=size)
    if not found.is_two_level:
        return replace(found, kind="orthogonal-array")
    is_power_of_two = size.bit_count() == 1
    resolution = grid.resolution() if is_power_of_two else None
    if resolution is None:
        return replace(found, kind="plackett-burman")
    return replace(found, kind="fractional-factorial", resolution=resolution)


def _alpha_name(alpha: float, points: Floats) -> AlphaName | None:
    count = points.shape[1]
    corners = (points != patterns.middle_setting(points)).all(axis=1).sum()
    planned_corners = 2 ** round(np.log2(corners))
    if np.isclose(alpha, 1, rtol=_ALPHA_TOLERANCE):
        return "face-centred"
    if np.isclose(alpha, planned_corners**0.25, rtol=_ALPHA_TOLERANCE):
        return "rotatable"
    if np.isclose(alpha, count**0.5, rtol=_ALPHA_TOLERANCE):
        return "spherical"
    return None


def _richest_order(
    design: RecognizedDesign, factors: tuple[Factor, ...], x: Floats, blocks: Ints, blend: list[int]
) -> Order:
    """The highest order of which the default surface has every term."""
    inputs = []
    widths = []
    for at, (factor, values) in enumerate(zip(factors, x.T, strict=True)):
        if factor.categorical:
            inputs.append(values[:, None] == np.unique(values))
            widths.append(inputs[-1].shape[1])
            continue
        widths.append(0)
        if at in blend:
            inputs.append(values / x[:, blend].sum(axis=1))
        else:
            inputs.append((values - values.mean()) / (np.ptp(values) or 1))
    coded = np.column_stack(inputs).astype(float)
    in_block = (blocks[:, None] == np.unique(blocks)[1:]).astype(float)
    curved = curved_factors(design, factors, x)
    terms = supported_terms(factors, blend, curved, lambda terms: term_columns(terms, coded, widths), in_block)
    orders: tuple[Order, ...] = ("quadratic", "interactions")
    for order in orders:
        if has_order(terms, order, factors, blend):
            return order
    return "linear"
