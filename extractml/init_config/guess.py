"""Guesses the role of each column of a table: by its numbers, with its header and its place as hints."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from extractml.init_config.assays import as_assays, find_assays
from extractml.init_config.columns import Column
from extractml.init_config.dependence import determines, main_effects, residuals, settings_of_columns
from extractml.init_config.design_evidence import design_columns, kind_of_design, may_be_planned
from extractml.init_config.factor_echoes import find_echoes, formula_guess
from extractml.init_config.grounds import Grounds, Guess, Role
from extractml.init_config.measurements import guess_measurements
from extractml.tables import column_roles as words
from extractml.tables.derived_columns import is_counter

Guesses = dict[Column, Guess]

_ROWS_TO_JUDGE = 2000  # enough, however long the table
_FEWEST_RUNS_IN_A_COUNT = 4  # that starts again in each block
_MOST_EXPLAINED_OF_AN_INPUT = 0.3  # adjusted R² on the factors; a response's is mostly far higher


def guess_roles(columns: Sequence[Column], given: dict[int, Role]) -> list[Guess]:
    """A guess for each column. `given` holds the roles that the user named, by index; no other column gets those."""
    judged = _with_fewer_rows(columns)
    guesses: Guesses = {}
    for index, column in enumerate(judged):
        guess = _at_sight(columns[index])
        if index in given:
            guesses[column] = Guess(column, given[index], Grounds.NAMED_BY_USER)
        elif guess:
            guesses[column] = replace(guess, column=column)
        elif column.levels < 2:
            guesses[column] = Guess(column, "ignored", Grounds.CONSTANT)

    _guess_design(judged, guesses)
    _guess_outside_design(judged, guesses)
    guesses = {column: guesses[column] for column in judged}
    if "factor" not in given.values():
        _guess_inputs(guesses, responses_named="response" in given.values())
    _guess_calculated(guesses)
    if not _with_role(guesses, "response"):
        _guess_responses_of_last_resort(guesses)
    _keep_one(guesses, "block")
    _keep_one(guesses, "whole plot")

    denied = {"factor": Grounds.NOT_A_NAMED_FACTOR, "response": Grounds.NOT_A_NAMED_RESPONSE}
    for column, guess in guesses.items():
        if guess.role in given.values() and guess.grounds is not Grounds.NAMED_BY_USER:
            guesses[column] = Guess(column, "ignored", denied[guess.role])
    named_responses = [judged[index] for index, role in given.items() if role == "response"]
    for members in find_assays([column for column in named_responses if column.levels > 1]):
        guesses |= {guess.column: guess for guess in as_assays(members)}
    return [replace(guesses[sample], column=column) for sample, column in zip(judged, columns, strict=True)]


def _with_fewer_rows(columns: Sequence[Column]) -> list[Column]:
    """The columns, or a fixed random choice of a long table's rows."""
    count = len(columns[0].values) if columns else 0
    if count <= _ROWS_TO_JUDGE:
        return list(columns)
    rows = np.sort(np.random.default_rng(0).choice(count, _ROWS_TO_JUDGE, replace=False))
    return [replace(column, values=column.values[rows]) for column in columns]


def _with_role(guesses: Guesses, role: Role) -> list[Column]:
    return [column for column, guess in guesses.items() if guess.role == role]


def _at_sight(column: Column) -> Guess | None:
    """The guess for a column whose role needs no look at the others."""
    header = column.header
    if column.levels == 0:
        return Guess(column, "ignored", Grounds.BOOKKEEPING if _is_aside_by_name(column) else Grounds.EMPTY)
    if column.levels == 1:
        return Guess(column, "ignored", Grounds.CONSTANT)
    if column.labels and all(words.FOLLOW_UP.fullmatch(label) for label in column.labels):
        return Guess(column, "ignored", Grounds.BOOKKEEPING)
    if column.listed:
        return Guess(column, "factor", Grounds.LISTED)
    if words.BLOCK.fullmatch(header.stem):
        return Guess(column, "block", Grounds.ITS_NAME)
    if words.WHOLE_PLOT.fullmatch(header.stem) and (column.categorical or column.is_numbering):
        return Guess(column, "whole plot", Grounds.ITS_NAME)
    if column.counts_replicates:
        return Guess(column, "ignored", Grounds.REPLICATE_COUNTER)
    if _is_bookkeeping(column):
        return Guess(column, "ignored", Grounds.BOOKKEEPING)
    if _is_named_as_calculated(column):
        return Guess(column, "ignored", Grounds.CALCULATED)
    if column.categorical:
        is_sparse = len(column.known) < len(column.values) / 2
        if is_sparse or not may_be_planned(column):
            return Guess(column, "ignored", Grounds.FREE_TEXT)
    elif not column.unit and not column.named_as_setting and not column.fault and is_counter(column.values):
        return Guess(column, "ignored", Grounds.ROW_COUNTER)
    return None


def _is_aside_by_name(column: Column) -> bool:
    return _is_bookkeeping(column) or _is_named_as_calculated(column) or column.counts_replicates


def _is_bookkeeping(column: Column) -> bool:
    header = column.header
    if column.categorical and words.SAMPLE.fullmatch(header.stem) and column.levels <= len(column.known) / 3:
        return False
    whole_numbers = (column.known % 1 == 0).all()  # NO may be nitric oxide
    named = words.STUDY_BOOKKEEPING.fullmatch(header.stem) or words.STUDY_BOOKKEEPING.fullmatch(header.text)
    return bool(whole_numbers and named)


def _is_named_as_calculated(column: Column) -> bool:
    named = column.header.derived or words.CALCULATED.search(column.name)
    return bool(named) and "coded" not in column.name.lower()


def _guess_design(columns: Sequence[Column], guesses: Guesses) -> None:
    """Enters the factors, and the columns that restate them."""
    certain = _with_role(guesses, "factor")
    candidates = [
        column for column in columns if column in certain or (column not in guesses and may_be_planned(column))
    ]
    for column in list(candidates):
        if column not in certain and _is_occasion(column, candidates):
            guesses[column] = Guess(column, "block", Grounds.ITS_NAME)
            candidates.remove(column)
    certain = [column for column in certain if column.levels > 1]
    candidates = [column for column in candidates if column.levels > 1]
    guesses |= {guess.column: guess for guess in find_echoes(candidates, certain)}
    candidates = [column for column in candidates if column in certain or column not in guesses]
    factors = design_columns(candidates, certain)
    for column in candidates:
        if column in factors or _is_leading_text(column, columns, factors, guesses):
            guesses.setdefault(column, Guess(column, "factor", Grounds.FEW_LEVELS))


def _is_leading_text(column: Column, columns: Sequence[Column], factors: Sequence[Column], guesses: Guesses) -> bool:
    """Whether text that fits the design badly is a factor all the same: observations stand after a measurement."""
    if not column.categorical or column.named_as_outcome or not factors or determines(factors, column):
        return False
    measured = [place for place, other in enumerate(columns) if other not in guesses and not may_be_planned(other)]
    return all(place > columns.index(column) for place in measured)


def _is_occasion(column: Column, candidates: Sequence[Column]) -> bool:
    """Whether a column labels days or batches, and is not one of the factors of a design that needs it."""
    if not words.OCCASION.fullmatch(column.header.stem) or len(candidates) < 2:
        return False
    if column.categorical:
        return True
    needs_every_factor = ("box-behnken", "central-composite", "orthogonal-array", "definitive-screening")
    return column.is_numbering and kind_of_design(candidates) not in needs_every_factor


def _guess_outside_design(columns: Sequence[Column], guesses: Guesses) -> None:
    """Enters the remaining columns, most of which were measured."""
    factors = [column for column in _with_role(guesses, "factor") if column.levels > 1]
    counters = [column for column, guess in guesses.items() if guess.role == "ignored" and is_counter(column.values)]
    for column in columns:
        if column in guesses:
            continue
        if not may_be_planned(column):
            guess = Guess(column, "response", Grounds.MANY_VALUES)
        elif column.categorical:
            guess = Guess(column, "ignored", Grounds.OBSERVED_TEXT)
        elif _counts_within(column, _with_role(guesses, "block")):
            guess = Guess(column, "ignored", Grounds.ROW_COUNTER)
        elif _numbers_stretches(column, counters):
            guess = Guess(column, "block", Grounds.STRETCHES)
        else:
            guess = Guess(column, "response", Grounds.OUTSIDE_DESIGN)
        if guess.role == "response" and not column.named_as_outcome:
            guess = formula_guess(column, factors) or guess
        guesses[column] = guess


def _counts_within(column: Column, blocks: Sequence[Column]) -> bool:
    """Whether a column numbers the runs anew in each block."""
    if not blocks or not column.is_numbering or column.levels < _FEWEST_RUNS_IN_A_COUNT:
        return False
    return bool(settings_of_columns([column, *blocks]).max() + 1 == len(column.values))


def _numbers_stretches(column: Column, counters: Sequence[Column]) -> bool:
    """Whether a column goes 1, 1, 2, 2, 3, down the table or in the order of the runs."""
    if not column.is_numbering or column.named_as_outcome:
        return False
    orders = [np.arange(len(column.values)), *(np.argsort(counter.values) for counter in counters)]
    return any((np.diff(column.values[order]) >= 0).all() for order in orders)


def _guess_inputs(guesses: Guesses, responses_named: bool) -> None:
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
    factors = _with_role(guesses, "factor")
    last_factor = max((places[factor] for factor in factors), default=0)
    if len(factors) > 1 and kind_of_design(factors) != "other":
        for place in _covariates(measured, named, factors, last_factor):
            guesses[measured[place]] = Guess(measured[place], "covariate", Grounds.MEASURED_INPUT)
        return
    if factors:
        joining = _beside_factors(measured, named, last_factor)
    else:
        joining = _before_responses(measured, named, responses_named)
    for place in joining:
        guesses[measured[place]] = Guess(measured[place], "factor", Grounds.NAME_OR_PLACE)


def _covariates(
    measured: dict[int, Column], named: list[int], factors: Sequence[Column], last_factor: int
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


def _adjusted_r2(column: Column, factors: Sequence[Column]) -> float:
    """How much of a column the factors explain. It is 1 where too few rows are left to tell."""
    left, spare_rows = residuals(column.known, main_effects(factors)[~np.isnan(column.values)])
    if spare_rows < 2:
        return 1
    return float(1 - left @ left / spare_rows / column.known.var(ddof=1))


def _before_responses(measured: dict[int, Column], named: list[int], responses_named: bool) -> list[int]:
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


def _named_as_factor(column: Column) -> bool:
    """Whether a header names a setting, or is a symbol such as X1."""
    is_symbol = bool(re.fullmatch(r"[Xx]_?\d+", column.header.tag or column.header.stem))
    return (column.named_as_setting or is_symbol) and not column.named_as_outcome


def _beside_factors(measured: dict[int, Column], named: list[int], last_factor: int) -> list[int]:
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


def _guess_calculated(guesses: Guesses) -> None:
    """Enters the assays, and what was calculated from the responses."""
    measured = [column for column in _with_role(guesses, "response") if column.levels > 1 and not column.categorical]
    factors = [column for column in _with_role(guesses, "factor") if column.levels > 1]
    aside = [column for column, guess in guesses.items() if guess.grounds is Grounds.CALCULATED and column.levels > 1]
    for guess in guess_measurements([column for column in measured if not column.fault], factors, aside):
        if guesses[guess.column].grounds is not Grounds.NAMED_BY_USER:
            guesses[guess.column] = guess


def _guess_responses_of_last_resort(guesses: Guesses) -> None:
    """Where nothing looks measured: the empty columns, or else the last numeric one that was taken for less."""
    empty = [column for column, guess in guesses.items() if guess.grounds is Grounds.EMPTY]
    guesses |= {column: Guess(column, "response", Grounds.TO_BE_FILLED) for column in empty}
    doubtful = (Grounds.FEW_LEVELS, Grounds.NAME_OR_PLACE, Grounds.FORMULA, Grounds.TWIN, Grounds.ROW_COUNTER)
    numeric = [column for column, guess in guesses.items() if guess.grounds in doubtful and not column.categorical]
    if numeric and not empty:
        guesses[numeric[-1]] = Guess(numeric[-1], "response", Grounds.STANDS_LAST)


def _keep_one(guesses: Guesses, role: Role) -> None:
    """A config takes one column of blocks and one of whole plots. A named one comes first, and then the finest."""
    columns = _with_role(guesses, role)
    columns.sort(key=lambda column: (guesses[column].grounds is not Grounds.ITS_NAME, -column.levels))
    for column in columns[1:]:
        guesses[column] = Guess(column, "ignored", Grounds.BOOKKEEPING)
