"""What the settings alone tell about a design: its coding, its centre, whether it is a blend."""

import numpy as np

from extractml.arrays import Bools, Floats, Ints
from extractml.experiment.data import Data, Factor, numeric_columns

# Published designs have unevenly spaced levels, which put the centre up to a third of the way to the edge.
NEAR_CENTRE = 0.35
_LARGEST_DESIGN = 300  # distinct settings; a central composite design of eight factors has 273


def coding(factors: tuple[Factor, ...], x: Floats) -> tuple[Floats, Floats]:
    """The values coded -1 and +1: as declared, else a central composite's factorial levels, else the range."""
    low, high = x.min(axis=0), x.max(axis=0)
    numeric = numeric_columns(factors)
    # On three levels, the factorial ones are the range.
    more_levels = (np.diff(np.sort(x[:, numeric], axis=0), axis=0) > 0).sum(axis=0).max(initial=0) > 2
    if more_levels and (cube := _factorial_levels(np.unique(x[:, numeric], axis=0))) is not None:
        low[numeric], high[numeric] = cube
    for column, factor in enumerate(factors):
        if factor.low is not None and factor.high is not None:
            low[column], high[column] = factor.low, factor.high
    return low, high


def _factorial_levels(settings: Floats) -> tuple[Floats, Floats] | None:
    """The cube of a central composite design, which may have lost, gained or misprinted a few runs."""
    count = settings.shape[1]
    if count < 2 or len(settings) > _LARGEST_DESIGN:
        return None
    # The centre is the setting from which the most factors were moved alone, both down and up.
    moves = np.sign(settings - settings[:, None])
    alone = moves * (np.abs(moves).sum(axis=2, keepdims=True) == 1)
    centre = settings[((alone > 0).any(axis=1) & (alone < 0).any(axis=1)).sum(axis=1).argmax()]
    moved = (settings != centre).sum(axis=1)
    corners = settings[moved == count]
    if (moved == 1).sum() < count or not ((corners < centre).any(axis=0) & (corners > centre).any(axis=0)).all():
        return None
    low = np.array([commonest(values[values < mid]) for values, mid in zip(corners.T, centre, strict=True)])
    high = np.array([commonest(values[values > mid]) for values, mid in zip(corners.T, centre, strict=True)])
    on_cube = ((corners == low) | (corners == high)).all(axis=1).sum()
    return (low, high) if on_cube >= max(3, len(corners) / 2) else None


def commonest(values: Floats) -> float:
    levels, counts = np.unique(values, return_counts=True)
    return float(levels[counts.argmax()])


def centre_rows(data: Data) -> Bools:
    """The centre runs of a response-surface design, which no split holds out.

    They alone pin down the curvature, and as replicates they would outweigh every other setting in a score.
    """
    none = np.zeros(len(data.x), bool)
    x = data.x[:, numeric_columns(data.factors)]
    x = x[:, np.ptp(x, axis=0) > 0]
    if x.shape[1] < 2:
        return none
    settings = np.unique(x, axis=0)
    distance = np.abs(2 * (settings - x.min(axis=0)) / np.ptp(x, axis=0) - 1).max(axis=1)
    # A planned design reuses its levels; measured or space-filling inputs have no centre point.
    if any(len(np.unique(values)) > max(3, 0.7 * len(settings)) for values in settings.T):
        return none
    medians = np.sort(settings, axis=0)[[(len(settings) - 1) // 2, len(settings) // 2]]
    central = (settings[:, None] == medians).any(axis=1).all(axis=1) & (distance < NEAR_CENTRE)
    # Runs that were added later can shift a median, but not make a replicated middle setting less of a centre.
    for index in np.flatnonzero((distance < NEAR_CENTRE) & ~central)[:100]:
        central[index] = (
            distance[index] < 1e-9 or ((settings == settings[index]).sum(axis=0) >= 0.2 * len(settings)).all()
        )
    if not central.any():
        return none
    at_centre = (x == settings[np.where(central, distance, np.inf).argmin()]).all(axis=1)
    # A declared group that also holds other settings has to leave as a whole.
    return at_centre & ~np.isin(data.groups, data.groups[~at_centre])


def blend_columns(factors: tuple[Factor, ...], x: Floats) -> Ints:
    """The numeric factors that add up to the same total in every run (a mixture), allowing for rounding."""
    numeric = numeric_columns(factors)
    numeric = numeric[np.ptp(x[:, numeric], axis=0) > 0]
    if len(numeric) < 2 or len(np.unique(x[:, numeric], axis=0)) <= len(numeric):
        return numeric[:0]
    spread = np.ptp(x[:, numeric], axis=0)
    flattest = np.linalg.svd((x[:, numeric] - x[:, numeric].mean(axis=0)) / spread, full_matrices=False)[2][-1]
    order = numeric[np.argsort(-np.abs(flattest), kind="stable")]
    # A minor component hardly shows in that direction, but adding it makes the total much more constant.
    parts, wobble = order[:0], np.inf
    for count in range(2, len(order) + 1):
        if (spread_of_total := np.ptp(x[:, order[:count]].sum(axis=1))) < wobble / 2 - 1e-9 * spread.max():
            parts, wobble = np.sort(order[:count]), float(spread_of_total)
    constant = wobble <= 0.025 * np.ptp(x[:, parts], axis=0).max()
    return parts if constant and (x[:, parts] >= 0).all() else numeric[:0]
