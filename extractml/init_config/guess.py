"""Guesses the role of each column of a table, and keeps the grounds for it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from extractml.init_config.columns import Column, Role
from extractml.init_config.design_evidence import breaks_design, looks_planned, twin_of
from extractml.tables.column_roles import BLOCK, STUDY_BOOKKEEPING, SURE_SETTING

_MOST_LEVELS_OF_A_COUNT = 4  # 1, 2, 3, 4 may be a factor's levels; a longer count numbers the rows


class Grounds(Enum):
    """Why a column was given its role."""

    NAMED_BY_USER = auto()
    NOT_NAMED_BY_USER = auto()
    BLOCK_NAME = auto()
    REPLICATE_COUNTER = auto()
    BOOKKEEPING = auto()
    CALCULATED = auto()
    CONSTANT = auto()
    EMPTY = auto()
    ROW_COUNTER = auto()
    TWIN = auto()
    BREAKS_DESIGN = auto()
    FEW_LEVELS = auto()
    FREE_TEXT = auto()
    MANY_VALUES = auto()
    NAME_OR_PLACE = auto()
    TO_BE_FILLED = auto()
    STANDS_LAST = auto()


_SENTENCES = {
    Grounds.NAMED_BY_USER: "you named it",
    Grounds.NOT_NAMED_BY_USER: "is not among the {denied_role}s that you named",
    Grounds.BLOCK_NAME: "its name",
    Grounds.REPLICATE_COUNTER: "counts the replicates",
    Grounds.BOOKKEEPING: "names, numbers or describes the runs",
    Grounds.CALCULATED: "was calculated from a response",
    Grounds.CONSTANT: "is constant",
    Grounds.EMPTY: "is empty",
    Grounds.ROW_COUNTER: "numbers the runs",
    Grounds.TWIN: "repeats {twin}",
    Grounds.BREAKS_DESIGN: "varies between replicates",
    Grounds.FEW_LEVELS: "{levels} levels",
    Grounds.FREE_TEXT: "is text that hardly repeats",
    Grounds.MANY_VALUES: "{levels} different values",
    Grounds.NAME_OR_PLACE: "its name or place",
    Grounds.TO_BE_FILLED: "is yet to be filled in",
    Grounds.STANDS_LAST: "stands last",
}


@dataclass(frozen=True)
class Guess:
    """A column's role, and the grounds for it."""

    column: Column
    role: Role
    grounds: Grounds
    twin: str | None = None  # the header of the factor that this column repeats
    denied_role: Role | None = None  # what it would be, had the user not named others for that

    @property
    def reason(self) -> str:
        """The grounds, in words for the user."""
        return _SENTENCES[self.grounds].format(levels=self.column.levels, twin=self.twin, denied_role=self.denied_role)


def guess_roles(columns: Sequence[Column], given: dict[int, Role]) -> list[Guess]:
    """A guess for each column. `given` holds the roles that the user named, by index; no other column gets those."""
    guesses: dict[int, Guess] = {}
    undecided: dict[int, Column] = {}
    for index, column in enumerate(columns):
        if index in given:
            guesses[index] = Guess(column, given[index], Grounds.NAMED_BY_USER)
            continue
        aside = _set_aside(column)
        if aside:
            guesses[index] = aside
        else:
            undecided[index] = column

    planned = {index: column for index, column in undecided.items() if looks_planned(column)}
    factors = planned | {index: columns[index] for index, role in given.items() if role == "factor"}
    for index, column in undecided.items():
        if index in planned:
            guesses[index] = _guess_planned(index, planned, factors)
        elif column.categorical:
            guesses[index] = Guess(column, "ignored", Grounds.FREE_TEXT)
        else:
            guesses[index] = Guess(column, "response", Grounds.MANY_VALUES)

    if "factor" not in given.values():
        for index in _continuous_factors(guesses, responses_named="response" in given.values()):
            guesses[index] = Guess(columns[index], "factor", Grounds.NAME_OR_PLACE)
    if not any(guess.role == "response" for guess in guesses.values()):
        guesses |= _responses_of_last_resort(guesses)
    for index, guess in guesses.items():
        if index not in given and guess.role in given.values():
            guesses[index] = Guess(guess.column, "ignored", Grounds.NOT_NAMED_BY_USER, denied_role=guess.role)
    return [guesses[index] for index in range(len(columns))]


def _set_aside(column: Column) -> Guess | None:
    """The guess for a column that is plainly neither a factor nor a response."""
    header = column.header
    if BLOCK.fullmatch(header.stem) and column.levels > 1:
        return Guess(column, "block", Grounds.BLOCK_NAME)
    if column.counts_replicates:
        return Guess(column, "ignored", Grounds.REPLICATE_COUNTER)
    whole_numbers = (column.known % 1 == 0).all()  # NO may be nitric oxide
    if whole_numbers and (STUDY_BOOKKEEPING.fullmatch(header.stem) or STUDY_BOOKKEEPING.fullmatch(header.text)):
        return Guess(column, "ignored", Grounds.BOOKKEEPING)
    if header.derived and "coded" not in header.text.lower():
        return Guess(column, "ignored", Grounds.CALCULATED)
    if column.levels == 0:
        return Guess(column, "ignored", Grounds.EMPTY)
    if column.levels == 1:
        return Guess(column, "ignored", Grounds.CONSTANT)
    if _counts_rows(column):
        return Guess(column, "ignored", Grounds.ROW_COUNTER)
    return None


def _counts_rows(column: Column) -> bool:
    """Whether a column holds 1, 2, 3 and so on, in any order, with no sign of being a setting."""
    if column.categorical or column.unit or column.named_as_setting or column.levels <= _MOST_LEVELS_OF_A_COUNT:
        return False
    return np.array_equal(np.sort(column.values), np.arange(1, len(column.values) + 1))


def _guess_planned(index: int, planned: dict[int, Column], factors: dict[int, Column]) -> Guess:
    """A column that looks planned is a factor, unless it repeats another or does not fit their design."""
    column = planned[index]
    twin = twin_of(index, planned, factors)
    if twin:
        return Guess(column, "ignored", Grounds.TWIN, twin=twin.header.text)
    others = [other for place, other in factors.items() if place != index]
    if breaks_design(column, others):
        return Guess(column, "response", Grounds.BREAKS_DESIGN)
    return Guess(column, "factor", Grounds.FEW_LEVELS)


def _continuous_factors(guesses: dict[int, Guess], responses_named: bool) -> list[int]:
    """The factors that do not reuse their levels, as in a time course or a space-filling design."""
    measured = {index: guess.column for index, guess in guesses.items() if guess.grounds is Grounds.MANY_VALUES}
    if not measured:
        return []
    last = max(measured)
    named = [index for index, column in measured.items() if _named_as_factor(column)]
    if not responses_named:  # the last column is then left to be one
        named = [index for index in named if index < last]
    factors = [index for index, guess in guesses.items() if guess.role == "factor"]
    if factors:
        return _beside_factors(measured, named, max(factors))

    outcomes = [index for index, column in measured.items() if column.named_as_outcome]
    if outcomes:
        first_response = min(outcomes)
    elif named:
        first_response = max(named) + 1
    elif responses_named:
        first_response = last + 1
    else:
        first_response = last
    return [index for index in measured if index < first_response or index in named]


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
            joins = follows_settings and bool(SURE_SETTING.search(column.header.stem))
        if joins:
            joining.append(index)
    return joining


def _responses_of_last_resort(guesses: dict[int, Guess]) -> dict[int, Guess]:
    """Where nothing looks measured: the empty columns, or else the last numeric column that was guessed a factor."""
    empty = [index for index, guess in guesses.items() if guess.grounds is Grounds.EMPTY]
    if empty:
        return {index: Guess(guesses[index].column, "response", Grounds.TO_BE_FILLED) for index in empty}
    for index in sorted(guesses, reverse=True):
        guess = guesses[index]
        if guess.role == "factor" and guess.grounds is not Grounds.NAMED_BY_USER and not guess.column.categorical:
            return {index: Guess(guess.column, "response", Grounds.STANDS_LAST)}
    return {}
