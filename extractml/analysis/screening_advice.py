"""What to do after a screening design: which factors to keep, where to hold the others, and which way to move."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product

import numpy as np

from extractml.analysis.screening import EffectsFit
from extractml.analysis.screening_designs import CURVATURE, ScreeningDesign, ScreeningTerm
from extractml.arrays import Floats
from extractml.config.models.polynomial import Term
from extractml.experiment.data import Factor
from extractml.findings import SIGNIFICANT

# Where no test has the power to choose, this many of the strongest factors go on. Most surfaces have three.
_USUAL_FACTORS = 3
# Every corner of the interacting factors is compared, if they are no more than this.
_MOST_INTERACTING = 12
# Ceilings that a setting below them seldom can pass: a fraction, and a percentage or water's boiling point.
_CEILINGS = (1.0, 100.0)
_UNITS_WITH_A_CEILING = ("%", "°C", "v/v", "w/w")
_HIGHEST_PH = 14.0


@dataclass(frozen=True)
class FactorAdvice:
    """What the next design does with one factor."""

    factor: Factor
    keep: bool  # whether it matters, or may
    best: float | None  # the best level that was run; None if the response has no direction
    move: str  # up, down or stay
    next_range: tuple[float, float] | None  # of a numeric factor that is kept


@dataclass(frozen=True)
class ScreeningAdvice:
    """The conclusions from a screening design, for one response."""

    factors: list[FactorAdvice]  # the strongest first
    untested: list[str]  # the factors that have no error to be tested against
    is_tentative: bool  # nothing was significant, but the design has too little to test with
    is_curved: bool  # the centre points lie off the plane
    centre_is_best: bool


def advise(screening: ScreeningDesign, p_values: Mapping[str, float], can_test: bool, sign: int) -> ScreeningAdvice:
    """Draws the conclusions from a screening design's tests.

    Args:
        screening: The design, with the response in its own units.
        p_values: Each effect's p-value by its name, the largest effect first. NaN where it cannot be tested.
        can_test: Whether the design has rows to spare for an estimate of the error.
        sign: +1 if a higher response is better, −1 if a lower one, and 0 if neither.
    """
    terms = {screening.name(term.members): term for term in screening.terms}
    ranked = [terms[name] for name in p_values if name in terms]
    significant = [term for term in ranked if p_values[screening.name(term.members)] < SIGNIFICANT]
    main_effects = [term for term in ranked if len(term.members) == 1]
    kept = {term.members[0] for term in significant if len(term.members) == 1}
    interactions = [_likeliest(term, kept) for term in significant if len(term.members) > 1]
    kept.update(*interactions)
    is_tentative = not kept and not can_test
    if is_tentative:
        kept = {term.members[0] for term in main_effects[:_USUAL_FACTORS]}
    # A factor that cannot be tested cannot be ruled out.
    untested = [term.members[0] for term in main_effects if np.isnan(p_values[screening.name(term.members)])]
    kept.update(untested)

    best, best_gain = _best_levels(screening, main_effects, interactions, sign)
    curvature = [term for term in significant if term.members == CURVATURE]
    centre_is_best = False
    if curvature:
        y = screening.data.y
        at_centre = curvature[0].columns[:, 0] == 0
        centre_is_best = bool(sign * (y[at_centre].mean() - y[~at_centre].mean()) > best_gain)
    advice = []
    for term in main_effects:
        (at,) = term.members
        level = best[at] if sign else None
        advice.append(_about(screening.data.factors[at], screening.levels[at], at in kept, level, centre_is_best))
    untested_names = [screening.data.factors[at].name for at in untested]
    return ScreeningAdvice(advice, untested_names, is_tentative, bool(curvature), centre_is_best)


def _likeliest(term: ScreeningTerm, active: set[int]) -> Term:
    """The interaction of an alias chain that has the most factors which matter on their own."""
    return max([term.members, *term.aliases], key=lambda members: len(active.intersection(members)))


def _best_levels(
    screening: ScreeningDesign, main_effects: list[ScreeningTerm], interactions: list[Term], sign: int
) -> tuple[dict[int, float], float]:
    """Each factor's best level by the main effects and these interactions, and the gain there over the mean."""
    data = screening.data
    columns_of = {term.members[0]: term.columns for term in main_effects}
    products = [
        ScreeningTerm(members, np.prod([columns_of[at] for at in members], axis=0))
        for members in interactions
        if columns_of.keys() >= set(members)
    ]
    fitted = EffectsFit.of(data, main_effects + products)
    gains = {
        term.members: sign * fitted.fit.coefficients[columns]
        for term, columns in zip(fitted.terms, fitted.columns, strict=True)
    }
    interacting = sorted({at for term in products for at in term.members})
    if len(interacting) > _MOST_INTERACTING:
        interacting = []

    best = {}
    total_gain = 0.0
    for at in columns_of.keys() - set(interacting):
        levels = screening.levels[at]
        row_at_level = (data.x[:, at, None] == levels).argmax(axis=0)
        gain_at_level = columns_of[at][row_at_level] @ gains.get((at,), np.zeros(columns_of[at].shape[1]))
        best[at] = levels[gain_at_level.argmax()]
        total_gain += gain_at_level.max()
    if interacting:  # only two-level designs have interactions
        corners = np.array(list(product((-1, 1), repeat=len(interacting))))
        gain_at_corner = np.zeros(len(corners))
        for members, gain in gains.items():
            if set(members) <= set(interacting):
                gain_at_corner += gain[0] * corners[:, np.searchsorted(interacting, members)].prod(axis=1)
        for at, side in zip(interacting, corners[gain_at_corner.argmax()], strict=True):
            best[at] = screening.levels[at][int(side > 0)]
        total_gain += gain_at_corner.max()
    return best, total_gain


def _about(factor: Factor, levels: Floats, keep: bool, best: float | None, centre_is_best: bool) -> FactorAdvice:
    """Centres a kept factor's next range on its best level."""
    if factor.categorical or not keep:
        return FactorAdvice(factor, keep, best, "stay", None)
    if best is None or centre_is_best:
        return FactorAdvice(factor, keep, best, "stay", (levels[0], levels[-1]))
    position = int(np.searchsorted(levels, best))
    if 0 < position < len(levels) - 1:
        return FactorAdvice(factor, keep, best, "stay", (levels[position - 1], levels[position + 1]))

    # It reaches as far beyond the best level as back: half of a two-level range, or one step of an array.
    neighbour = levels[1] if position == 0 else levels[-2]
    end, inner = factor.to_scale(np.array([best, neighbour]))
    reach = (end - inner) / (2 if len(levels) == 2 else 1)
    back, beyond = factor.from_scale(np.array([end - reach, end + reach]))
    if np.isnan(beyond):  # a reciprocal has passed 0
        beyond = 2 * best
    beyond = _possible(factor, beyond, levels)
    move = "down" if position == 0 else "up"
    if beyond == best:
        move = "stay"
    return FactorAdvice(factor, keep, best, move, (min(back, beyond), max(back, beyond)))


def _possible(factor: Factor, value: float, levels: Floats) -> float:
    """Holds a new setting within what the factor can likely be."""
    if factor.only_coded or levels[0] < 0:
        return value
    ceilings = [np.inf]
    if not factor.unit or any(mark in factor.unit for mark in _UNITS_WITH_A_CEILING):
        ceilings += _CEILINGS
    if factor.name.casefold() == "ph":
        ceilings.append(_HIGHEST_PH)
    ceiling = min(ceiling for ceiling in ceilings if ceiling >= levels[-1])
    return float(np.clip(value, levels[0] / 2, ceiling))  # a time or an amount must not reach 0
