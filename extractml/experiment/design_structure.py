"""What the settings alone tell about a design: its coding, its centre, whether it is a blend."""

from dataclasses import replace

import numpy as np

from extractml.arrays import Bools, Floats, Ints
from extractml.experiment.data import Data, Factor, numeric_columns, settings_of

# Published designs have unevenly spaced levels, which put the centre up to a third of the way to the edge.
NEAR_CENTRE = 0.35
# Distinct settings; a central composite design of eight factors has 273.
_LARGEST_DESIGN = 300
# A cube is believed if this many settings lie on it, and this share of those that move every factor.
_FEWEST_CORNERS = 3
_LEAST_CORNER_SHARE = 0.5

# A planned design reuses its levels: a factor has three at most, or no more than this many for each setting.
_USUAL_LEVELS = 3
_MOST_LEVELS_PER_SETTING = 0.7
# Each level of a design's centre recurs in at least this share of the settings.
_CENTRE_LEVEL_SHARE = 0.2
# Bounds the search for a centre in a large table.
_MOST_CENTRE_CANDIDATES = 100

# Rounded shares of a blend may miss their total by this much of the widest component's range.
_BLEND_TOLERANCE = 0.025
# A smaller share of a range is floating-point rounding.
_ROUNDING = 1e-9


def coding(factors: tuple[Factor, ...], x: Floats) -> tuple[Floats, Floats]:
    """Finds each factor's values coded -1 and +1.

    They are as declared, else a central composite design's factorial levels, else the ends of the range.
    """
    low = x.min(axis=0)
    high = x.max(axis=0)
    numeric = numeric_columns(factors)
    # On three levels, the factorial ones are the range.
    if _USUAL_LEVELS < level_counts(x[:, numeric]).max(initial=0) <= _LARGEST_DESIGN:
        cube = _factorial_levels(np.unique(x[:, numeric], axis=0))
        if cube is not None:
            low[numeric], high[numeric] = cube
    for column, factor in enumerate(factors):
        if factor.low is not None and factor.high is not None:
            low[column] = factor.low
            high[column] = factor.high
    return low, high


def level_counts(x: Floats) -> Ints:
    """Counts the distinct values in each column."""
    steps = np.diff(np.sort(x, axis=0), axis=0)
    return 1 + (steps > 0).sum(axis=0)


def _factorial_levels(settings: Floats) -> tuple[Floats, Floats] | None:
    """Finds the cube of a central composite design, which may have lost, gained or misprinted a few settings."""
    factor_count = settings.shape[1]
    if factor_count < 2 or len(settings) > _LARGEST_DESIGN:
        return None
    centre = _axial_centre(settings)
    factors_moved = (settings != centre).sum(axis=1)
    axial_count = (factors_moved == 1).sum()
    corners = settings[factors_moved == factor_count]
    on_both_sides = (corners < centre).any(axis=0) & (corners > centre).any(axis=0)
    if axial_count < factor_count or not on_both_sides.all():
        return None

    low = np.empty(factor_count)
    high = np.empty(factor_count)
    for column, values in enumerate(corners.T):
        low[column] = commonest(values[values < centre[column]])
        high[column] = commonest(values[values > centre[column]])
    on_cube = ((corners == low) | (corners == high)).all(axis=1)
    if on_cube.sum() < max(_FEWEST_CORNERS, _LEAST_CORNER_SHARE * len(corners)):
        return None
    return low, high


def _axial_centre(settings: Floats) -> Floats:
    """The setting from which the most factors were moved alone, both down and up."""
    moves = np.sign(settings - settings[:, None])  # (from, to, factors)
    moves_one_factor = np.abs(moves).sum(axis=2, keepdims=True) == 1
    axial_moves = moves * moves_one_factor
    both_ways = (axial_moves > 0).any(axis=1) & (axial_moves < 0).any(axis=1)
    return settings[both_ways.sum(axis=1).argmax()]


def commonest(values: Floats) -> float:
    """The most frequent value, or the smallest of those that tie."""
    levels, counts = np.unique(values, return_counts=True)
    return float(levels[counts.argmax()])


def centre_rows(data: Data) -> Bools:
    """Marks the rows at the centre of a response-surface design, which no split holds out.

    They alone pin down the curvature, and as replicates they would outweigh every other setting in a score.
    """
    x = data.on_natural_scales().x[:, numeric_columns(data.factors)]
    x = x[:, np.ptp(x, axis=0) > 0]
    centre = _centre_setting(x)
    if centre is None:
        return np.zeros(len(x), bool)
    at_centre = (x == centre).all(axis=1)
    # A declared group that also holds other settings has to leave as a whole.
    in_mixed_group = np.isin(data.groups, data.groups[~at_centre])
    return at_centre & ~in_mixed_group


def _centre_setting(x: Floats) -> Floats | None:
    """Finds the centre point among rows of varying numeric factors, if they are a planned design that has one."""
    if x.shape[1] < 2:
        return None
    settings = x[np.unique(settings_of(x), return_index=True)[1]]
    count = len(settings)
    # Measured or space-filling inputs have no centre point.
    if level_counts(settings).max() > max(_USUAL_LEVELS, _MOST_LEVELS_PER_SETTING * count):
        return None

    coded = 2 * (settings - x.min(axis=0)) / np.ptp(x, axis=0) - 1
    distance = np.abs(coded).max(axis=1)
    near_middle = distance < NEAR_CENTRE
    both_medians = np.sort(settings, axis=0)[[(count - 1) // 2, count // 2]]
    at_medians = (settings[:, None] == both_medians).any(axis=1).all(axis=1)
    central = near_middle & at_medians
    # Rows that were added later can shift a median, but not make a design's middle setting less of a centre.
    for index in np.flatnonzero(near_middle & ~at_medians)[:_MOST_CENTRE_CANDIDATES]:
        level_uses = (settings == settings[index]).sum(axis=0)
        central[index] = distance[index] < _ROUNDING or (level_uses >= _CENTRE_LEVEL_SHARE * count).all()
    if not central.any():
        return None
    return settings[central][distance[central].argmin()]


def blend_columns(factors: tuple[Factor, ...], x: Floats) -> Ints:
    """Finds the numeric factors that add up to the same total in every row (a mixture), allowing for rounding."""
    numeric = numeric_columns(factors)
    varying = numeric[np.ptp(x[:, numeric], axis=0) > 0]
    no_blend = varying[:0]
    if len(varying) < 2 or not _one_makes_way(x[:, varying]):
        return no_blend
    # So few settings always lie in one plane.
    if len(np.unique(x[:, varying], axis=0)) <= len(varying):
        return no_blend
    components, total_range = _steadiest_sum(x, varying)
    amounts = x[:, components]
    constant_total = total_range <= _BLEND_TOLERANCE * np.ptp(amounts, axis=0).max()
    if constant_total and (amounts >= 0).all():
        return components
    return no_blend


def blend_total(x: Floats, blend: Ints) -> float:
    """What a blend's components add up to, in the rows that were not rounded."""
    if not len(blend):
        return 1.0
    return float(np.median(np.unique(x[:, blend], axis=0).sum(axis=1)))


def with_exact_total(x: Floats, blend: Ints, total: float) -> Floats:
    """Scales each row's components to add up to the total, so that 0.33, 0.33 and 0.33 become thirds."""
    if not len(blend):
        return x
    totals = x[:, blend].sum(axis=1)
    rounded = (np.abs(totals - total) > _ROUNDING * total) & (totals > 0)
    exact = x.astype(float)
    exact[np.ix_(rounded, blend)] *= total / totals[rounded, None]
    return exact


def has_other_total(x: Floats, blend: Ints, study_x: Floats) -> Bools:
    """Marks the new settings whose components miss the study's total by more than rounding explains."""
    total = blend_total(study_x, blend)
    tolerance = _BLEND_TOLERANCE * np.ptp(study_x[:, blend], axis=0).max()
    return np.abs(x[:, blend].sum(axis=1) - total) > tolerance + _ROUNDING * total


def as_modelled(data: Data) -> Data:
    """The rows as every family sees them: a blend's rounded shares made exact, and each factor on its scale."""
    blend = blend_columns(data.factors, data.x)
    if len(blend):
        data = replace(data, x=with_exact_total(data.x, blend, blend_total(data.x, blend)))
    return data.on_natural_scales()


def _one_makes_way(x: Floats) -> bool:
    """Whether some column falls as others rise, by enough to keep a total. This rules out most designs quickly."""
    centred = x - x.mean(axis=0)
    products = centred.T @ centred
    made_up_for = -np.minimum(products, 0).sum(axis=1)
    # In an exact blend the others make up for all of a component's variance; half allows for any rounding.
    return bool((made_up_for >= products.diagonal() / 2).any())


def _steadiest_sum(x: Floats, columns: Ints) -> tuple[Ints, float]:
    """Picks from these columns the ones whose sum varies least. Returns them and the range of their sum."""
    ranges = np.ptp(x[:, columns], axis=0)
    standardized = (x[:, columns] - x[:, columns].mean(axis=0)) / ranges
    flattest_direction = np.linalg.svd(standardized, full_matrices=False).Vh[-1]
    likeliest_first = columns[np.argsort(-np.abs(flattest_direction), kind="stable")]

    # A minor component hardly shows in that direction, but adding it more than halves the range of the total.
    components = columns[:0]
    least_range = np.inf
    for count in range(2, len(columns) + 1):
        candidates = likeliest_first[:count]
        total_range = float(np.ptp(x[:, candidates].sum(axis=1)))
        if total_range < least_range / 2 - _ROUNDING * ranges.max():
            components = np.sort(candidates)
            least_range = total_range
    return components, least_range
