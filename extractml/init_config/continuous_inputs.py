"""Finds the inputs that do not reuse their levels, for which names and places are the only hints."""

import re
from collections.abc import Sequence

import numpy as np

from extractml.init_config.columns import ReadColumn
from extractml.init_config.dependence import main_effects, residuals
from extractml.init_config.design_evidence import kind_of_design
from extractml.init_config.grounds import Grounds, Guess, Guesses, with_role
from extractml.tables import column_roles as words

_MOST_EXPLAINED_OF_AN_INPUT = 0.3  # adjusted R² on the factors; a response's is mostly far higher


def guess_inputs(guesses: Guesses, responses_named: bool) -> None:
    """Enters the inputs that do not reuse their levels: covariates beside a design, or else the factors."""
    places = {column: place for place, column in enumerate(guesses)}
    measured = {
        places[column]: column
        for column, guess in guesses.items()
        if guess.grounds in (Grounds.MANY_VALUES, Grounds.OUTSIDE_DESIGN)
    }
    if not measured:
        return
    named = [place for place, column in measured.items() if _named_as_factor(column)]
    if not responses_named:  # the last column is then left to be one
        named = [place for place in named if place < max(measured)]
    factors = with_role(guesses, "factor")
    last_factor = max((places[factor] for factor in factors), default=0)
    if len(factors) > 1 and kind_of_design(factors) != "other":
        for place in _covariates(measured, named, factors, last_factor):
            column = measured[place]
            if column.levels <= len(column.known) / 3:
                guesses[column] = Guess(column, "factor", Grounds.NAME_OR_PLACE)
            else:
                guesses[column] = Guess(column, "covariate", Grounds.MEASURED_INPUT)
        return
    if factors:
        joining = _beside_factors(measured, named, last_factor)
    else:
        joining = _before_responses(measured, named, responses_named)
    for place in joining:
        guesses[measured[place]] = Guess(measured[place], "factor", Grounds.NAME_OR_PLACE)


def _covariates(
    measured: dict[int, ReadColumn], named: list[int], factors: Sequence[ReadColumn], last_factor: int
) -> list[int]:
    """The columns that are named or placed as inputs, and that the factors do not explain."""
    among_factors = [place for place in measured if place < last_factor]
    covariates = []
    for place, column in measured.items():
        if column.named_as_outcome or place == max(measured):
            continue
        stem = column.header.stem
        leads = place < last_factor or all(earlier in covariates for earlier in measured if earlier < place)
        named_so = words.MEASURED_INPUT.search(stem) or (leads and words.SURE_SETTING.search(stem))
        placed_so = place < last_factor and (place in named or among_factors == [place])
        if (named_so or placed_so) and _adjusted_r2(column, factors) < _MOST_EXPLAINED_OF_AN_INPUT:
            covariates.append(place)
    return covariates


def _adjusted_r2(column: ReadColumn, factors: Sequence[ReadColumn]) -> float:
    """How much of a column the factors explain. It is 1 where too few rows are left to tell."""
    left, spare_rows = residuals(column.known, main_effects(factors)[~np.isnan(column.values)])
    if spare_rows < 2:
        return 1
    return float(1 - left @ left / spare_rows / column.known.var(ddof=1))


def _before_responses(measured: dict[int, ReadColumn], named: list[int], responses_named: bool) -> list[int]:
    """The factors where no column reuses its levels, as in a time course or a space-filling design."""
    outcomes = [place for place, column in measured.items() if column.named_as_outcome]
    if outcomes:
        first_response = min(outcomes)
    elif named:
        first_response = max(named) + 1
    elif responses_named:
        first_response = max(measured) + 1
    else:
        first_response = max(measured)
    return [place for place in measured if place < first_response or place in named]


def _named_as_factor(column: ReadColumn) -> bool:
    """Whether a header names a setting, or is a symbol such as X1."""
    is_symbol = bool(re.fullmatch(r"[Xx]_?\d+", column.header.tag or column.header.stem))
    return (column.named_as_setting or is_symbol) and not column.named_as_outcome


def _beside_factors(measured: dict[int, ReadColumn], named: list[int], last_factor: int) -> list[int]:
    """The columns that join the factors found so far: settings stand together, before the responses."""
    joining = []
    for index, column in measured.items():
        if index < last_factor:
            few_levels = column.levels <= len(column.known) / 3
            joins = index in named or (few_levels and last_factor < max(measured))
        else:
            follows_settings = all(earlier in named for earlier in measured if earlier <= index)
            joins = follows_settings and bool(words.SURE_SETTING.search(column.header.stem))
        if joins:
            joining.append(index)
    return joining
