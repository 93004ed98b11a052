"""A table's factor columns as settings in actual units."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from extractml.arrays import Floats
from extractml.config.dataset import FactorSpec
from extractml.config.study import Config
from extractml.errors import InputError, nearest
from extractml.experiment.data import Factor
from extractml.experiment.dataset import Dataset, Notation
from extractml.tables.cells.columns import label_of
from extractml.tables.sheet import Sheet
from extractml.tables.study.checks import refuse_other_unit
from extractml.tables.study.coded_levels import actual_values, holds_coded_levels, is_coded_like_study
from extractml.tables.study.column_names import factor_columns, used_places
from extractml.tables.syntax.grammar import is_missing, parse
from extractml.tables.syntax.units import shortened

_ROWS_TO_TELL_CATEGORIES = 1000  # only for a hint, which must not take long


def study_settings(table: Sheet, config: Config) -> tuple[tuple[Factor, ...], tuple[Notation, ...], Floats]:
    """Reads the factors, how each is written, and the settings, with NaN where one is missing."""
    factors = []
    notations = []
    settings = []
    for (name, spec), column in zip(config.factors.items(), factor_columns(table, config), strict=True):
        levels: tuple[str, ...] = ()
        notation = Notation(spec.ratio, brackets=spec.brackets)
        if spec.type == "categorical":
            labels = table.labels(column)
            levels = spec.levels or tuple(filter(None, pd.unique(labels).tolist()))
            values = _level_indices(table, column, labels, levels, f"factors.{name}.levels")
        else:
            values, notation = _numbers(table, config, name, column, notation)
            if holds_coded_levels(table, column, values, name, spec):
                values = actual_values(values, spec)
                notation = replace(notation, coded=True, unit=None)
        unit = spec.unit or notation.unit
        covariate = spec.role == "covariate"
        factors.append(Factor(name, levels, spec.low, spec.high, unit, spec.label, spec.symbol, covariate=covariate))
        notations.append(notation)
        settings.append(values)
    return tuple(factors), tuple(notations), np.array(settings).T


def new_settings(table: Sheet, config: Config, dataset: Dataset, coded: bool | None = None) -> tuple[Floats, bool]:
    """Reads a new table's settings as the study's were read.

    Args:
        table: The new table.
        config: The study's config.
        dataset: The study's own table.
        coded: Whether the new table is in coded levels, if an earlier piece of it has shown that.

    Returns:
        The settings in actual units, and whether they were written in coded levels.
    """
    columns = factor_columns(table, config)
    used_places(table, config, columns, {})
    x = np.empty((len(table.rows), len(columns)))
    maybe_coded: dict[int, FactorSpec] = {}
    notations = dataset.notations or [Notation()] * len(columns)
    for index, (factor, column, known) in enumerate(zip(dataset.factors, columns, notations, strict=True)):
        if factor.categorical:
            x[:, index] = _level_indices(table, column, table.labels(column), factor.levels)
            continue
        x[:, index], notation = _numbers(table, config, factor.name, column, known)
        refuse_other_unit(table, column, notation.unit, known.unit or factor.unit)
        if notation.ratio and not known.ratio and notation.other_side != 1:
            fault = " holds ratios, but the study's has plain numbers. Write these as plain numbers too."
            raise table.column_error(column, fault)
        if known.coded and (notation.ratio, notation.brackets) == (known.ratio, known.brackets):
            maybe_coded[index] = config.factors[factor.name]
    if maybe_coded and coded is None:
        coded = is_coded_like_study(x, dataset.x, maybe_coded, table.name)
    if coded:
        for index, spec in maybe_coded.items():
            x[:, index] = actual_values(x[:, index], spec)
    return x, bool(coded)


def _numbers(table: Sheet, config: Config, name: str, column: str, notation: Notation) -> tuple[Floats, Notation]:
    """Reads a continuous factor, and adds a hint to the error if it rather looks categorical."""
    meanings = config.dataset.read_as if config.dataset else None
    try:
        numbers = table.numbers(column, notation, meanings)
    except InputError as error:
        is_own_table = table.can_exclude_rows  # only then would a change to the config help
        if _holds_mostly_words(table, column) and is_own_table:
            hint = f"If the column holds categories, set `factors.{name}.type: categorical`."
            raise error.reworded(f"{error} {hint}") from None
        raise
    return numbers.values, replace(numbers.notation, unit=numbers.unit)


def _holds_mostly_words(table: Sheet, column: str) -> bool:
    distinct = np.unique(table.labels(column)[:_ROWS_TO_TELL_CATEGORIES]).tolist()
    labels = [label for label in distinct if not is_missing(label)]
    words = sum(parse(label) is None for label in labels)
    return words > max(1, len(labels) / 2)


def _level_indices(
    table: Sheet, column: str, labels: NDArray[np.str_], levels: Sequence[str], key: str | None = None
) -> Floats:
    """Gives each label's index among the levels, or NaN for none. `key` is where the config lists them."""
    index_of = {label_of(level): float(index) for index, level in enumerate(levels)}
    index_of[""] = np.nan
    codes, distinct = pd.factorize(labels)
    for code, label in enumerate(distinct.tolist()):
        if label not in index_of:
            origin = key or "the study's levels"
            fault = f": the level {shortened(label)} is not among {origin}. {nearest(label, levels)}"
            raise table.cell_error(int((codes == code).argmax()), column, fault, key)
    return np.array([index_of[label] for label in distinct.tolist()])[codes]
