"""Guesses the role of each column of a table: by its numbers, with its header and its place as hints."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from extractml.init_config.assays import as_assays, find_assays
from extractml.init_config.at_sight import guess_at_sight
from extractml.init_config.columns import ReadColumn
from extractml.init_config.continuous_inputs import guess_inputs
from extractml.init_config.dependence import determines, settings_of_columns
from extractml.init_config.design_evidence import design_columns, fits_badly, kind_of_design, may_be_planned
from extractml.init_config.factor_echoes import find_echoes, formula_guess
from extractml.init_config.grounds import Grounds, Guess, Guesses, Role, with_role
from extractml.init_config.measurements import guess_measurements
from extractml.init_config.workings import find_workings
from extractml.stages import stage
from extractml.tables import column_roles as words
from extractml.tables.derived_columns import is_counter
from extractml.tables.layout.cell_kinds import is_monotonic

_ROWS_TO_JUDGE = 2000  # enough, however long the table
_FEWEST_RUNS_IN_A_COUNT = 4  # that starts again in each block
_FEWEST_STANDARDS = 5  # fewer results may rise by chance


@stage("Telling factors from responses")
def guess_roles(columns: Sequence[ReadColumn], given: dict[int, Role]) -> list[Guess]:
    """A guess for each column. `given` holds the roles that the user named, by index; no other column gets those."""
    judged = _with_fewer_rows(columns)
    guesses: Guesses = {}
    for index, column in enumerate(judged):
        guess = guess_at_sight(columns[index])
        if index in given:
            guesses[column] = Guess(column, given[index], Grounds.NAMED_BY_USER)
        elif guess:
            guesses[column] = replace(guess, column=column)
        elif column.levels < 2:
            guesses[column] = Guess(column, "ignored", Grounds.CONSTANT)

    for column in _standard_curve(judged):
        guesses.setdefault(column, Guess(column, "ignored", Grounds.SIDE_TABLE))
    _guess_design(judged, guesses)
    _guess_outside_design(judged, guesses)
    guesses = {column: guesses[column] for column in judged}
    for guess in find_workings(_measured(guesses)):
        if guesses[guess.column].grounds is not Grounds.NAMED_BY_USER:
            guesses[guess.column] = guess
    if "factor" not in given.values():
        guess_inputs(guesses, responses_named="response" in given.values())
    _guess_calculated(guesses)
    if not with_role(guesses, "response"):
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


def _with_fewer_rows(columns: Sequence[ReadColumn]) -> list[ReadColumn]:
    """The columns, or a fixed random choice of a long table's rows."""
    count = len(columns[0].values) if columns else 0
    if count <= _ROWS_TO_JUDGE:
        return list(columns)
    rows = np.sort(np.random.default_rng(0).choice(count, _ROWS_TO_JUDGE, replace=False))
    return [replace(column, values=column.values[rows]) for column in columns]


def _standard_curve(columns: Sequence[ReadColumn]) -> Sequence[ReadColumn]:
    """The last columns, where they end together in the upper half, and the first two rise or fall throughout."""
    for place, (first, second) in enumerate(pairwise(columns)):
        height = len(first.known)
        if first.categorical or not _FEWEST_STANDARDS <= height <= len(first.values) / 2:
            continue
        end_together = all(np.isnan(column.values[height:]).all() for column in columns[place:])
        has_response = any(not may_be_planned(column) and not is_counter(column.values) for column in columns[:place])
        if end_together and has_response and is_monotonic(first.known) and is_monotonic(second.known):
            return columns[place:]
    return []


def _measured(guesses: Guesses) -> list[ReadColumn]:
    """The responses so far that have numbers to compare."""
    responses = with_role(guesses, "response")
    return [column for column in responses if column.levels > 1 and not column.categorical and not column.fault]


def _guess_design(columns: Sequence[ReadColumn], guesses: Guesses) -> None:
    """Enters the factors, and the columns that restate them."""
    certain = with_role(guesses, "factor")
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
    # Where the numbers leave a doubt, the usual order settles it: factors stand before the first measurement.
    measured = [place for place, column in enumerate(columns) if column not in guesses and not may_be_planned(column)]
    leading = set(columns[: min(measured, default=len(columns))])
    outcomes = _trailing_outcomes(factors, leading)
    for column in candidates:
        if column in factors:
            is_factor = column not in outcomes
        else:
            is_factor = column in leading and _may_be_text_factor(column, factors)
        if is_factor:
            guesses.setdefault(column, Guess(column, "factor", Grounds.FEW_LEVELS))


def _trailing_outcomes(factors: Sequence[ReadColumn], leading: set[ReadColumn]) -> set[ReadColumn]:
    """The seeming factors that stand among the measurements, and follow from the two or more before them."""
    before = [factor for factor in factors if factor in leading]
    trailing = [factor for factor in factors if factor not in leading and not factor.named_as_setting]
    if len(before) < 2 or not trailing or kind_of_design(factors) != "other":
        return set()
    return {column for column in trailing if fits_badly(column, before)}


def _may_be_text_factor(column: ReadColumn, factors: Sequence[ReadColumn]) -> bool:
    return column.categorical and not column.named_as_outcome and bool(factors) and not determines(factors, column)


def _is_occasion(column: ReadColumn, candidates: Sequence[ReadColumn]) -> bool:
    """Whether a column labels days or batches, and is not one of the factors of a design that needs it."""
    if not words.OCCASION.fullmatch(column.header.stem) or len(candidates) < 2:
        return False
    if column.categorical:
        return True
    needs_every_factor = ("box-behnken", "central-composite", "orthogonal-array", "definitive-screening")
    return column.is_numbering and kind_of_design(candidates) not in needs_every_factor


def _guess_outside_design(columns: Sequence[ReadColumn], guesses: Guesses) -> None:
    """Enters the remaining columns, most of which were measured."""
    factors = [column for column in with_role(guesses, "factor") if column.levels > 1]
    counters = [column for column, guess in guesses.items() if guess.role == "ignored" and is_counter(column.values)]
    for column in columns:
        if column in guesses:
            continue
        if not may_be_planned(column):
            guess = Guess(column, "response", Grounds.MANY_VALUES)
        elif column.categorical:
            guess = Guess(column, "ignored", Grounds.OBSERVED_TEXT)
        elif _counts_within(column, with_role(guesses, "block")):
            guess = Guess(column, "ignored", Grounds.ROW_COUNTER)
        elif _numbers_stretches(column, counters):
            guess = Guess(column, "block", Grounds.STRETCHES)
        else:
            guess = Guess(column, "response", Grounds.OUTSIDE_DESIGN)
        if guess.role == "response" and not column.named_as_outcome:
            guess = formula_guess(column, factors) or guess
        guesses[column] = guess


def _counts_within(column: ReadColumn, blocks: Sequence[ReadColumn]) -> bool:
    """Whether a column numbers the runs anew in each block."""
    if not blocks or not column.is_numbering or column.levels < _FEWEST_RUNS_IN_A_COUNT:
        return False
    return bool(settings_of_columns([column, *blocks]).max() + 1 == len(column.values))


def _numbers_stretches(column: ReadColumn, counters: Sequence[ReadColumn]) -> bool:
    """Whether a column goes 1, 1, 2, 2, 3, down the table or in the order of the runs."""
    if not column.is_numbering or column.named_as_outcome:
        return False
    orders = [np.arange(len(column.values)), *(np.argsort(counter.values) for counter in counters)]
    return any((np.diff(column.values[order]) >= 0).all() for order in orders)


def _guess_calculated(guesses: Guesses) -> None:
    """Enters the assays, and what was calculated from the responses."""
    factors = [column for column in with_role(guesses, "factor") if column.levels > 1]
    aside = [column for column, guess in guesses.items() if guess.grounds is Grounds.CALCULATED and column.levels > 1]
    for guess in guess_measurements(_measured(guesses), factors, aside):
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
    columns = with_role(guesses, role)
    columns.sort(key=lambda column: (guesses[column].grounds is not Grounds.ITS_NAME, -column.levels))
    for column in columns[1:]:
        guesses[column] = Guess(column, "ignored", Grounds.BOOKKEEPING)
