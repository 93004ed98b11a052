"""Lists the effects that a screening design or an orthogonal array can estimate."""

from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from extractml.arrays import Bools, Floats
from extractml.config.models.polynomial import Term
from extractml.experiment.data import Data
from extractml.experiment.recognition import centre_points, design_of, planned_columns
from extractml.experiment.recognized_design import RecognizedDesign
from extractml.experiment.terms import term_name

# The smallest screening design has four rows, and a table of thousands is no screening design.
_FEWEST_ROWS = 4
_MOST_ROWS = 2000
# The usual orthogonal arrays have no more levels than this.
_MOST_LEVELS = 8
# With more factors, interactions are too many to compare with each other.
_MOST_FACTORS_WITH_INTERACTIONS = 20
# Up to this many factors every interaction is listed, and beyond it those of at most three factors.
_MOST_FACTORS_WITH_ALL_INTERACTIONS = 5
# Two effects whose signs agree this well are one alias chain, but for a misprinted row.
_LEAST_AGREEMENT = 0.7

CURVATURE: Term = ()


@dataclass
class ScreeningTerm:
    """An effect that a design can estimate."""

    members: Term  # the factors in it; none for the curvature
    columns: Floats  # (rows, degrees of freedom)
    effect: float | None = None  # None: twice the coefficient, the change from low to high
    aliases: list[Term] = field(default_factory=list)


@dataclass(frozen=True)
class ScreeningDesign:
    """What a recognized design offers to the analysis."""

    design: RecognizedDesign
    data: Data  # the rows that are analysed: all but strays, off the design's levels
    levels: dict[int, Floats]  # each planned factor's levels, by its position
    terms: list[ScreeningTerm]

    @classmethod
    def of(cls, data: Data) -> "ScreeningDesign | None":
        """Reads the rows as a two-level design, an array or a definitive screening design, if they are one."""
        if not _FEWEST_ROWS <= len(data.y) <= _MOST_ROWS:
            return None
        design = design_of(data)
        planned = planned_columns(data.factors, data.x)
        if design.kind == "definitive-screening":
            levels = {at: _recurring_values(data.x[:, at]) for at in planned}
            return cls(design, data, levels, _main_effects(data, levels))
        if not design.levels or max(design.levels) > _MOST_LEVELS:
            return None
        levels = {at: np.array(values) for at, values in zip(planned, design.level_values, strict=True)}
        if design.is_two_level:
            data = data.take(np.all([_is_codable(data, at, values) for at, values in levels.items()], axis=0))
            return cls(design, data, levels, _two_level_terms(design, data, levels))
        if design.centre_points:  # it was planned for a surface
            return None
        data = data.take(np.all([np.isin(data.x[:, at], values) for at, values in levels.items()], axis=0))
        return cls(design, data, levels, _array_terms(data, levels))

    def name(self, members: Term) -> str:
        """What the table of effects calls a term."""
        if members == CURVATURE:
            return "curvature"
        return term_name(members, [factor.name for factor in self.data.factors])


def _is_codable(data: Data, at: int, levels: Floats) -> Bools:
    """Marks the rows in which a factor is at one of its two levels, or at a number between them."""
    values = data.x[:, at]
    if data.factors[at].categorical:
        return np.isin(values, levels)
    return (levels[0] <= values) & (values <= levels[1])


def _recurring_values(values: Floats) -> Floats:
    levels, counts = np.unique(values, return_counts=True)
    return levels[counts > 1]


def _main_effects(data: Data, levels: dict[int, Floats]) -> list[ScreeningTerm]:
    """Each factor as a straight line through its levels, from −1 at the lowest to +1 at the highest."""
    terms = []
    for at, values in levels.items():
        coded = np.interp(data.x[:, at], values, np.linspace(-1, 1, len(values)))
        terms.append(ScreeningTerm((at,), coded[:, None]))
    return terms


def _two_level_terms(design: RecognizedDesign, data: Data, levels: dict[int, Floats]) -> list[ScreeningTerm]:
    """The main effects, a regular design's interactions, and the curvature."""
    at_centre = centre_points(design, data)
    terms = _main_effects(data, levels)
    for term in terms:
        if not data.factors[term.members[0]].categorical:  # a category has a level at the centre points too
            term.columns[at_centre] = 0
    # In a Plackett-Burman design, interactions overlap in part with each other and with the main effects.
    if design.kind != "plackett-burman" and len(terms) <= _MOST_FACTORS_WITH_INTERACTIONS:
        terms += _interactions(terms)
    if at_centre.any():
        terms.append(ScreeningTerm(CURVATURE, (~at_centre)[:, None] * 2.0))  # the corners less the centre
    return terms


def _interactions(main_effects: list[ScreeningTerm]) -> list[ScreeningTerm]:
    """One interaction for each new alias chain. Other two-factor ones are noted as aliases of their chain's term."""
    count = len(main_effects)
    coded = np.hstack([term.columns for term in main_effects])
    at_corner = (np.abs(coded) == 1).all(axis=1)
    corners = np.unique(coded[at_corner], axis=0)
    highest_order = count if count <= _MOST_FACTORS_WITH_ALL_INTERACTIONS else 3
    if len(corners).bit_count() > 1:  # a corner was lost, and fitting every chain would blur them all
        highest_order = 2
    chains = list(main_effects)
    chain_signs = corners
    for order in range(2, highest_order + 1):
        for chosen in combinations(range(count), order):
            members = tuple(main_effects[index].members[0] for index in chosen)
            signs = corners[:, chosen].prod(axis=1)
            agreement = np.abs(signs @ chain_signs) / len(signs)
            if agreement.max() > _LEAST_AGREEMENT:
                if order == 2:
                    chains[agreement.argmax()].aliases.append(members)
            elif abs(signs.mean()) < _LEAST_AGREEMENT:
                chains.append(ScreeningTerm(members, coded[:, chosen].prod(axis=1, keepdims=True)))
                chain_signs = np.column_stack([chain_signs, signs])
    return chains[count:]


def _array_terms(data: Data, levels: dict[int, Floats]) -> list[ScreeningTerm]:
    """Each factor as orthogonal polynomial contrasts, with the range of its level means as its effect."""
    terms = []
    for at, values in levels.items():
        level = np.searchsorted(values, data.x[:, at])
        powers = np.vander(level - level.mean(), len(values), increasing=True)
        contrasts = np.linalg.qr(powers)[0][:, 1:]
        level_means = np.bincount(level, data.y) / np.bincount(level).clip(1)
        terms.append(ScreeningTerm((at,), contrasts, float(np.ptp(level_means))))
    return terms
