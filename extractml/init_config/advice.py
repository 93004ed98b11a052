"""What `init` says beside its guesses: other readings of a column, and the command for a table that is no study."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from extractml.errors import argument_named
from extractml.experiment.recognized_design import RecognizedDesign
from extractml.init_config.columns import ReadColumn
from extractml.init_config.dependence import settings_of_columns
from extractml.init_config.grounds import Grounds, Guess
from extractml.tables.column_roles import BLOCK, TIME

_FEWEST_TIMES = 6  # of a curve; a design gives time at most five levels
_LEAST_CALIBRATION_CORRELATION = 0.95
_MOST_ROWS = 2000  # a longer table is no single-factor trial
_TIME_UNITS = ("s", "min", "h")


def other_readings(guesses: Sequence[Guess]) -> list[str]:
    """For each column whose numbers allow two readings: both, and how to pick the other."""
    as_factor = f"name every factor with {argument_named('factors')}"
    as_response = f"name every response with {argument_named('responses')}"
    factors = [guess.column for guess in guesses if guess.role == "factor"]
    all_numbered = all(factor.is_numbering or factor.categorical for factor in factors)
    notes = []
    if len(factors) == 1 and sum(guess.grounds is Grounds.MANY_VALUES for guess in guesses) > 1:
        notes.append(f"Only '{factors[0].name}' is taken for a factor. If you varied other columns too, {as_factor}.")
    for guess in guesses:
        column = guess.column
        name = f"'{column.name}'"
        if guess.role == "block" and not BLOCK.fullmatch(column.header.stem):
            notes.append(f"{name} is taken for the block. If you varied it on purpose, {as_factor}.")
        elif guess.grounds is Grounds.HOLDS_FACTORS:
            notes.append(f"{name} is taken for the whole plot. If it is only a label, delete dataset.whole_plot.")
        elif guess.role == "covariate":
            notes.append(f"{name} is taken for a measured input (role: covariate). If it is a result, {as_response}.")
        elif guess.grounds is Grounds.OBSERVED_TEXT:
            notes.append(f"{name} is taken for an observation, and left out. If you set it, {as_factor}.")
        elif guess.grounds is Grounds.OUTSIDE_DESIGN and column.levels <= len(column.known) / 3:
            notes.append(f"{name} is taken for a response with few values. If you set it, {as_factor}.")
        elif guess.grounds is Grounds.ASSAY and column.name == guess.sources[0]:
            notes.append(
                f"{name} to '{guess.sources[-1]}' are averaged as assays of one response. If they are different "
                "responses, give each its own line under `responses` in the config."
            )
        elif (
            guess.grounds is Grounds.FEW_LEVELS
            and column.is_numbering
            and not (all_numbered or column.named_as_setting)
        ):
            notes.append(f"{name} is taken for a factor. If it numbers days or batches, make it dataset.block instead.")
    return notes


def other_commands(guesses: Sequence[Guess], design: RecognizedDesign, table: str) -> list[str]:
    """Points a time course, a calibration or a single-factor trial to its own command. `table` is as it is typed."""
    factors = [guess.column for guess in guesses if guess.role == "factor"]
    responses = [guess.column for guess in guesses if guess.role == "response" and guess.column.levels > 1]
    if not factors or design.rows > _MOST_ROWS:
        return []
    if len(factors) <= 2 and any(map(_is_time_of_a_curve, factors)):
        return [f"It looks like a time course. For rate constants and the plateau: extractml kinetics {table}"]
    if len(factors) == 1 and any(_is_straight(factors[0], response) for response in responses):
        return [
            f"It has one factor and a straight line. If these are standards: extractml calibrate {table}. "
            f"To compare the levels: extractml single-factor {table}"
        ]
    if len(factors) == 1 or (design.kind == "other" and _moves_one_at_a_time(factors)):
        return [f"One factor was varied at a time. To compare the levels: extractml single-factor {table}"]
    return []


def _is_time_of_a_curve(factor: ReadColumn) -> bool:
    is_time = bool(TIME.search(factor.header.stem)) or factor.unit in _TIME_UNITS
    return is_time and factor.levels >= _FEWEST_TIMES


def _is_straight(factor: ReadColumn, response: ReadColumn) -> bool:
    if factor.categorical or factor.levels <= 3:
        return False
    return bool(abs(pd.Series(factor.values).corr(pd.Series(response.values))) > _LEAST_CALIBRATION_CORRELATION)


def _moves_one_at_a_time(factors: Sequence[ReadColumn]) -> bool:
    """Whether no setting has more than one factor away from its usual level."""
    first_rows = np.unique(settings_of_columns(factors), return_index=True)[1]
    settings = pd.DataFrame([factor.values[first_rows] for factor in factors]).T
    return bool(((settings != settings.mode().iloc[0]).sum(axis=1) <= 1).all())
