"""Finds the columns that together make a design: each reuses a few levels evenly, and none depends on the others."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from extractml.arrays import Floats
from extractml.experiment.data import Factor
from extractml.experiment.design_structure import blend_columns
from extractml.experiment.recognition import recognize_design
from extractml.experiment.recognized_design import DesignKind
from extractml.init_config.columns import ReadColumn
from extractml.init_config.dependence import determines, explained_share, main_effects, settings_of_columns

# The most levels per row. Text, or a setting's name, speaks for a factor already, so fewer repeats are asked of it.
_LEVEL_SHARE_IF_LIKELY = 0.7
_LEVEL_SHARE = 0.6
_COMPOSITE_LEVELS = 5  # those of a central composite design
_DOEHLERT_LEVELS = 7  # the most that a standard design gives a factor
_MOST_LEVELS = 30  # more are a rounded measurement, however often each occurs
_MOST_IMBALANCE = 0.25
_FEWEST_ROWS = 8  # fewer say nothing of balance or correlation
_FEWEST_CENTRAL_ROWS = 3  # so that a pair of axial rows cannot set the median
_MOST_CORRELATION = 0.3  # planned factors are all but uncorrelated, even with a row or two lost
# A factor's misfit is 0, and a lost or misprinted row adds about 0.1. A measurement's is mostly near 1 or above.
_MOST_MISFIT = 0.5
_LEAST_MISFIT = 0.15
_MISFIT_OF_A_FLAWED_FACTOR = 0.3
_MOST_SHARED_IN_AN_ARRAY = 0.1  # R² between two columns of an L9 that lost a row is below this
_MOST_REPLICATES = 12  # of a planned design
# The first so many candidates are weighed against each other. The largest design has 47 factors, and they stand first.
_MOST_WEIGHED = 50
_SURFACES = ("box-behnken", "central-composite")


def may_be_planned(column: ReadColumn) -> bool:
    """Whether a column repeats its values enough to be a factor."""
    rows = len(column.known)
    if column.categorical or _has_name_of_setting(column):
        return column.levels <= _LEVEL_SHARE_IF_LIKELY * rows and (column.categorical or column.levels <= _MOST_LEVELS)
    return column.levels <= min(max(3, rows * _LEVEL_SHARE), rows - 1, _MOST_LEVELS)


def design_columns(candidates: Sequence[ReadColumn], certain: Sequence[ReadColumn]) -> list[ReadColumn]:
    """The factors among columns that repeat their values. The `certain` ones are among the candidates, and stay."""
    if not candidates:
        return []
    blend = _blend(candidates)
    sure = {*certain, *blend}
    weighed = [column for place, column in enumerate(candidates) if place < _MOST_WEIGHED or column in sure]
    core = _classical_core(weighed, sure)
    # A survey's many rows fill any small grid, so finding one there says nothing against its other columns.
    if core and len(core[0].values) <= _MOST_REPLICATES * (settings_of_columns(core).max() + 1):
        return [column for column in candidates if column in core or _was_set_too(column, core)]
    planned = [column for column in candidates if column in sure or _looks_planned(column)]
    return [column for column in planned if column in sure or not _breaks_design(column, planned[:_MOST_WEIGHED])]


def kind_of_design(columns: Sequence[ReadColumn]) -> DesignKind:
    """The classical design that these columns make, in the rows that have them all."""
    x = _complete_rows(columns)
    if len(x) <= len(columns[0].values) / 2:
        return "other"
    factors = tuple(Factor(column.name, ("any",) * column.levels * column.categorical) for column in columns)
    return recognize_design(factors, x).kind


def imbalance(column: ReadColumn) -> float:
    """The share of rows by which the low levels are used more or less often than the high ones that mirror them."""
    counts = column.counts
    if column.categorical:
        counts = np.sort(counts)
    unmatched = np.abs(counts - counts[::-1]).sum()
    if not column.categorical and len(counts) > 3:
        # A lost axial run, or a misprint, leaves a lone level at one end, which shifts the mirror.
        for end, rest in ((counts[0], counts[1:]), (counts[-1], counts[:-1])):
            if end == 1:
                unmatched = min(unmatched, 1 + np.abs(rest - rest[::-1]).sum())
    return float(unmatched / counts.sum())


def _complete_rows(columns: Sequence[ReadColumn]) -> Floats:
    x = np.column_stack([column.values for column in columns])
    return x[~np.isnan(x).any(axis=1)]


def _has_name_of_setting(column: ReadColumn) -> bool:
    return column.named_as_setting and not column.named_as_outcome


def _blend(columns: Sequence[ReadColumn]) -> list[ReadColumn]:
    """The parts of a mixture, which depend on each other by design."""
    numeric = [column for column in columns if not column.categorical]
    if len(numeric) < 2 or not len(_complete_rows(numeric)):
        return []
    places = blend_columns(tuple(Factor(column.name) for column in numeric), _complete_rows(numeric))
    return [numeric[place] for place in places]


def _classical_core(candidates: Sequence[ReadColumn], certain: Collection[ReadColumn]) -> list[ReadColumn]:
    """Drops the column that fits the others worst, until a classical design is left. Empty if none ever is."""
    kept = list(candidates)
    while len(kept) > 1:
        misfits = {column: _misfit(column, kept) for column in reversed(kept) if column not in certain}
        worst = max(misfits, key=misfits.__getitem__, default=kept[-1])
        misfit = misfits.get(worst, 0)
        if misfit <= _MOST_MISFIT:
            kind = kind_of_design(kept)
            if kind in _SURFACES:
                return [column for column in kept if column in certain or _is_crossed(column, kept)]
            if kind != "other":
                return kept
            if misfit < _LEAST_MISFIT:
                return _surface_without_a_label(kept, certain)
        kept.remove(worst)
    return []


def _misfit(column: ReadColumn, columns: Sequence[ReadColumn]) -> float:
    """How unlike a factor a column is: it depends on the others, uses its levels unevenly, or has too many."""
    others = [other for other in columns if other is not column]
    # Ranks, so that a misprinted level weighs no more than any other.
    ranked = replace(column, values=pd.Series(column.values).rank().to_numpy())
    dependence = explained_share(main_effects([ranked], squares=False), main_effects(others))
    if column.categorical:
        return round(dependence + imbalance(column), 6)
    spare_levels = max(0, column.levels - _COMPOSITE_LEVELS) / len(column.known)
    return round(dependence + imbalance(column) + spare_levels, 6)


def _is_crossed(column: ReadColumn, design: Sequence[ReadColumn]) -> bool:
    """Whether a text column is crossed with a response-surface design: with its settings, or with each factor."""
    if not column.categorical:
        return True
    # Any two columns of an L9 make a face-centred design.
    if all(_is_independent_of_any(column, [other]) for other in design if other is not column):
        return True
    settings = settings_of_columns([other for other in design if not other.categorical])
    return bool((pd.Series(column.values).groupby(settings).nunique() > 1).mean() > 0.5)


def _surface_without_a_label(columns: list[ReadColumn], certain: Collection[ReadColumn]) -> list[ReadColumn]:
    """The response-surface design that is left without a column of 1 and 2 or of 0 and 1, as for orthogonal blocks."""
    for column in columns:
        rest = [other for other in columns if other is not column]
        is_label = column.levels == 2 and column.known.max() <= 2 and not column.unit and column not in certain
        if is_label and not _is_independent_of_any(column, rest) and kind_of_design(rest) in _SURFACES:
            return rest
    return []


def _was_set_too(column: ReadColumn, core: Sequence[ReadColumn]) -> bool:
    """Whether a column outside a classical design is still a factor, such as one whose range differs by solvent."""
    if column.named_as_outcome:
        return False
    if _fills_up(column, core):
        return True
    if column.categorical or determines(core, column):
        return False
    if column.levels > 2 and _misfit(column, core) <= _MISFIT_OF_A_FLAWED_FACTOR:
        return True
    if column.counts.min() < 2:
        return False
    if column.named_as_setting and column.levels <= _DOEHLERT_LEVELS:
        return True
    return column.levels > 2 and not column.is_numbering and _is_independent_of_any(column, core)


def _fills_up(column: ReadColumn, core: Sequence[ReadColumn]) -> bool:
    """Whether a column is part of a crowded array that lost a row: the others explain it, but none alone."""
    rows = len(column.known)
    is_crowded = main_effects(core).shape[1] >= rows / 2
    is_like_others = any(other.levels == column.levels for other in core) and imbalance(column) <= 2 / rows
    if not is_crowded or not is_like_others:
        return False
    own = main_effects([column], squares=False)
    return all(explained_share(own, main_effects([other])) <= _MOST_SHARED_IN_AN_ARRAY for other in core)


def fits_badly(column: ReadColumn, factors: Sequence[ReadColumn]) -> bool:
    """Whether a column depends on the other factors, or uses its levels unevenly, far more than a factor does."""
    return _misfit(column, factors[:_MOST_WEIGHED]) > _MOST_MISFIT


def _is_independent_of_any(column: ReadColumn, others: Sequence[ReadColumn]) -> bool:
    """Whether it has exactly the same mix of values at every level of some other column, which chance seldom gives."""
    for other in others:
        x = _complete_rows([column, other])
        own_levels, other_levels = (pd.factorize(values)[0] for values in x.T)
        counts = np.zeros((column.levels, other.levels), int)
        np.add.at(counts, (own_levels, other_levels), 1)
        if np.array_equal(counts * counts.sum(), np.outer(counts.sum(axis=1), counts.sum(axis=0))):
            return True
    return False


def _looks_planned(column: ReadColumn) -> bool:
    """Whether a column, taken alone, reuses its levels as a factor does."""
    if column.categorical or _has_name_of_setting(column):
        return True
    if column.named_as_outcome and not column.named_as_setting:
        return False
    counts = column.counts
    # As for a compound that is seldom found: the lowest value is common, and most others occur once.
    lowest_is_common = counts.argmax() == 0 and counts[0] > counts.sum() / 3
    if lowest_is_common and (counts == 1).sum() > max(2, len(counts) / 2):
        return False
    if imbalance(column) <= _MOST_IMBALANCE and column.levels <= _COMPOSITE_LEVELS:
        return True
    return bool(column.levels <= min(counts.sum() / 2, _DOEHLERT_LEVELS) or counts.min() >= 2)


def _breaks_design(column: ReadColumn, planned: Sequence[ReadColumn]) -> bool:
    """Whether a column that looks planned is rather a score: neither balanced nor independent of the factors."""
    numeric = [other for other in planned if not other.categorical and other is not column]
    if column.categorical or len(numeric) < 2 or column.named_as_setting:
        return False
    x = _complete_rows([column, *numeric])
    if len(x) < _FEWEST_ROWS or (np.ptp(x, axis=0) == 0).any():
        return False
    if imbalance(column) <= _MOST_IMBALANCE or column.levels < max(other.levels for other in numeric):
        return False
    # At the centre of the other factors, a factor is at its own centre or at a pair of axial rows.
    own = x[:, 0]
    central = own[(x[:, 1:] == np.median(x[:, 1:], axis=0)).all(axis=1)]
    if len(central) >= _FEWEST_CENTRAL_ROWS and np.median(central) != np.median(own):
        return True
    correlations = pd.DataFrame(x).corr("spearman").to_numpy()[0, 1:]
    return bool(np.abs(correlations).max() > _MOST_CORRELATION)
