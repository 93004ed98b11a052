"""Recognises a screening design or an orthogonal array in a table, and lists the effects that it can estimate."""

from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from extractml.arrays import Bools, Floats, Ints
from extractml.experiment.data import Data, numeric_columns

# The usual orthogonal arrays have no more levels than this.
_MOST_LEVELS = 8
# Definitive screening designs begin at four factors.
_FEWEST_DEFINITIVE_FACTORS = 4
# With more factors, interactions are too many to compare with each other.
_MOST_FACTORS_WITH_INTERACTIONS = 20
# Up to this many factors every interaction is listed, and beyond it those of at most three factors.
_MOST_FACTORS_WITH_ALL_INTERACTIONS = 5
# A design that has lost a row is still that design. These allow for the imbalance and correlation that it leaves.
_MOST_IMBALANCE = 0.2
_MOST_CORRELATION = 0.35


@dataclass
class ScreeningTerm:
    """An effect that a design can estimate."""

    name: str
    columns: Floats  # (rows, degrees of freedom)
    effect: float | None = None  # None: twice the coefficient, the change from low to high
    aliases: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class ScreeningDesign:
    """What a recognised design offers to the analysis."""

    terms: list[ScreeningTerm]
    planned: Data  # the rows that count towards level means: all but a two-level design's centre points


def recognise_design(data: Data) -> ScreeningDesign | None:
    """Reads the rows as a two-level design, an orthogonal array or a definitive screening design, if they are one."""
    centre = _centre_points(data)
    off_centre = data.take(~centre)
    if not off_centre.y.size:
        return None
    off_centre_levels = _level_indices(off_centre.x)
    if (off_centre_levels.max(axis=0) == 1).all() and _nearly_orthogonal(off_centre_levels):
        signs = 2.0 * off_centre_levels - 1
        return ScreeningDesign(_two_level_terms(data, centre, signs), off_centre)
    levels = _level_indices(data.x)
    if _is_orthogonal_array(levels):
        return ScreeningDesign(_array_terms(data, levels), data)
    if _is_definitive(data, levels, off_centre_levels):
        coded = 2.0 * levels / levels.max(axis=0) - 1
        return ScreeningDesign(_main_effects(data, coded), data)
    return None


def _centre_points(data: Data) -> Bools:
    """The rows at which no numeric factor is at an end of its range."""
    x = data.x[:, numeric_columns(data.factors)]
    if not x.shape[1]:
        return np.zeros(len(x), bool)
    return ((x > x.min(axis=0)) & (x < x.max(axis=0))).all(axis=1)


def _level_indices(x: Floats) -> Ints:
    """Numbers each factor's levels from 0, lowest first."""
    return np.column_stack([np.unique(column, return_inverse=True)[1] for column in x.T])


def _nearly_orthogonal(levels: Ints) -> bool:
    """Whether the factors are about balanced, and hardly correlated."""
    imbalance = np.abs(levels.mean(axis=0) / levels.max(axis=0) - 0.5)
    if not (imbalance < _MOST_IMBALANCE).all():
        return False
    correlations = np.corrcoef(levels.T) - np.eye(levels.shape[1])
    return bool(np.abs(correlations).max() <= _MOST_CORRELATION)


def _is_orthogonal_array(levels: Ints) -> bool:
    """Whether every two factors meet in proportion at all their levels."""
    counts = [np.bincount(column) for column in levels.T]
    if not all(2 <= len(count) <= _MOST_LEVELS for count in counts):
        return False
    unbalanced_factors = sum(np.ptp(count) > 0 for count in counts)
    if unbalanced_factors > 1:  # one factor may repeat a level (a dummy level)
        return False
    for first, second in combinations(range(len(counts)), 2):
        expected = np.outer(counts[first], counts[second]).ravel()
        level_pairs = levels[:, first] * len(counts[second]) + levels[:, second]
        met = np.bincount(level_pairs, minlength=len(expected))
        if (met * len(levels) != expected).any():
            return False
    return True


def _is_definitive(data: Data, levels: Ints, off_centre_levels: Ints) -> bool:
    """Whether each numeric factor is at its middle level in just two settings, besides the centre."""
    numeric = numeric_columns(data.factors)
    if len(data.factors) < _FEWEST_DEFINITIVE_FACTORS or not numeric.size:
        return False
    level_counts = [2 if factor.categorical else 3 for factor in data.factors]
    if (levels.max(axis=0) + 1 != level_counts).any():
        return False
    settings = np.unique(off_centre_levels, axis=0)
    if not np.ptp(settings, axis=0).all():
        return False
    at_middle = (settings[:, numeric] == 1).sum(axis=0)
    return bool((at_middle == 2).all()) and _nearly_orthogonal(settings)


def _main_effects(data: Data, coded: Floats) -> list[ScreeningTerm]:
    return [ScreeningTerm(factor.name, coded[:, [column]]) for column, factor in enumerate(data.factors)]


def _two_level_terms(data: Data, centre: Bools, signs: Floats) -> list[ScreeningTerm]:
    """The main effects, a regular design's interactions, and the curvature. `signs` codes the rows off the centre."""
    coded = np.zeros(data.x.shape)
    coded[~centre] = signs
    for column, factor in enumerate(data.factors):
        if factor.categorical:  # it has a level at the centre points too
            coded[:, column] = np.where(data.x[:, column] > data.x[:, column].min(), 1, -1)
    terms = _main_effects(data, coded)
    if _is_regular(signs):
        terms += _interactions(terms, coded, signs)
    if centre.any():
        terms.append(ScreeningTerm("curvature", (~centre)[:, None] * 2.0))  # the corners less the centre
    return terms


def _interactions(main_effects: list[ScreeningTerm], coded: Floats, signs: Floats) -> list[ScreeningTerm]:
    """One interaction for each new alias chain. Other two-factor ones are noted as aliases of their chain's term."""
    count = len(main_effects)
    highest_order = count if count <= _MOST_FACTORS_WITH_ALL_INTERACTIONS else 3
    chains = {_alias_chain(signs[:, column]): term for column, term in enumerate(main_effects)}
    interactions = []
    for order in range(2, highest_order + 1):
        for members in combinations(range(count), order):
            name = ":".join(main_effects[member].name for member in members)
            product = signs[:, members].prod(axis=1)
            chain = _alias_chain(product)
            if chain not in chains and np.ptp(product) > 0:
                chains[chain] = ScreeningTerm(name, coded[:, members].prod(axis=1, keepdims=True))
                interactions.append(chains[chain])
            elif order == 2:
                chains[chain].aliases.append(name)
    return interactions


def _alias_chain(signs: Floats) -> bytes:
    """A key that is equal for two effects that the design cannot tell apart."""
    return (signs == signs[0]).tobytes()


def _is_regular(signs: Floats) -> bool:
    """Whether any two effects are either independent or the same. In a Plackett-Burman design they overlap in part."""
    if signs.shape[1] > _MOST_FACTORS_WITH_INTERACTIONS:
        return False
    first, second = np.triu_indices(signs.shape[1], 1)
    columns = np.column_stack([np.ones(len(signs)), signs, signs[:, first] * signs[:, second]])
    return bool(np.isin(np.abs(columns.T @ columns), [0, len(signs)]).all())


def _array_terms(data: Data, levels: Ints) -> list[ScreeningTerm]:
    """Each factor as orthogonal polynomial contrasts, with the range of its level means as its effect."""
    terms = []
    for factor, level in zip(data.factors, levels.T, strict=True):
        powers = np.vander(level - level.mean(), level.max() + 1, increasing=True)
        contrasts = np.linalg.qr(powers)[0][:, 1:]
        level_means = np.bincount(level, data.y) / np.bincount(level)
        terms.append(ScreeningTerm(factor.name, contrasts, float(np.ptp(level_means))))
    return terms
