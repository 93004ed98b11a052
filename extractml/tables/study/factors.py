"""A table's factor columns as settings in actual units."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from extractml.arrays import Floats
from extractml.config.dataset import FactorSpec
from extractml.config.study import Config
from extractml.errors import InputError, listing, nearest
from extractml.experiment.data import Factor
from extractml.experiment.dataset import Dataset, Notation
from extractml.findings import Finding
from extractml.tables.cells.columns import label_of
from extractml.tables.sheet import Sheet
from extractml.tables.study.checks import refuse_other_unit
from extractml.tables.study.coded_levels import (
    actual_values,
    are_numbered_levels,
    holds_coded_levels,
    is_coded_like_study,
    look_coded,
)
from extractml.tables.study.column_names import factor_columns, used_places
from extractml.tables.study.listed_levels import listed_labels, listed_settings
from extractml.tables.syntax.grammar import is_missing, parse
from extractml.tables.syntax.level_words import in_known_order
from extractml.tables.syntax.units import shortened

_USUAL_CODES = 2.5  # few designs reach farther from their centre
_ROWS_TO_TELL_CATEGORIES = 1000  # only for a hint, which must not take long


@dataclass(frozen=True)
class FactorColumn:
    """One factor as a table has it."""

    factor: Factor
    notation: Notation
    values: Floats  # NaN where one is missing
    decoded_by: str | None = None  # the place of the table of levels that gave its values


def study_settings(table: Sheet, config: Config) -> list[FactorColumn]:
    """Reads the factors, how each is written, and their settings."""
    read = []
    for (name, spec), column in zip(config.factors.items(), factor_columns(table, config), strict=True):
        factor = _described(table, column, name, spec)
        if spec.type == "categorical":
            read.append(_categorical_column(table, column, factor, spec))
        else:
            read.append(_numeric_column(table, config, column, factor, spec))

    unexplained = [
        index
        for index, (known, spec) in enumerate(zip(read, config.factors.values(), strict=True))
        if spec.type == "numeric" and spec.coded is None and known.factor.low is None and not known.decoded_by
    ]
    are_numbered = are_numbered_levels([read[index].values for index in unexplained])
    for index in unexplained:
        if are_numbered or look_coded(read[index].values):
            # A header's unit belongs to the actual values, which are not known.
            read[index] = replace(read[index], factor=replace(read[index].factor, only_coded=True, unit=None))
    return read


def coding_found(read: Sequence[FactorColumn]) -> list[Finding]:
    """Notes the factors whose codes a table of levels explained, and those that stay coded."""
    findings = []
    decoded = [known for known in read if known.decoded_by]
    if decoded:
        names = listing(known.factor.name for known in decoded)
        message = f"The actual values of {names} come from the table of levels in {decoded[0].decoded_by}."
        findings.append(Finding("levels-from-table", message))
    coded = [known.factor.name for known in read if known.factor.only_coded]
    if coded:
        message = (
            f"The table gives {listing(coded)} in coded levels, so every setting shown is coded too. For actual units, "
            "put a table of levels in the workbook, or give each factor's `low` and `high` in the config."
        )
        findings.append(Finding("coded-levels", message))
    return findings


def _described(table: Sheet, column: str, name: str, spec: FactorSpec) -> Factor:
    """A factor with the label and symbol that the config gives, else its table of levels, else its header."""
    place = table.find(column)
    header = table.columns[place]
    label = header.label
    symbol = header.tag
    listed = table.levels.get(place)
    if listed:
        symbol = symbol or listed.symbol
        if listed.label != listed.symbol:
            label = listed.label
    return Factor(
        name,
        low=spec.low,
        high=spec.high,
        unit=spec.unit,
        label=spec.label or label,
        symbol=spec.symbol or symbol,
        covariate=spec.role == "covariate",
    )


def _categorical_column(table: Sheet, column: str, factor: Factor, spec: FactorSpec) -> FactorColumn:
    labels = table.labels(column)
    levels = spec.levels or in_known_order([label for label in pd.unique(labels).tolist() if label])
    values = _level_indices(table, column, labels, levels, f"factors.{factor.name}.levels")
    names = {} if spec.levels else listed_labels(table, column, list(levels))
    if not names:
        return FactorColumn(replace(factor, levels=levels), Notation(), values)
    named = replace(factor, levels=tuple(names[level] for level in levels))
    return FactorColumn(named, Notation(), values, table.levels[table.find(column)].where)


def _numeric_column(table: Sheet, config: Config, column: str, factor: Factor, spec: FactorSpec) -> FactorColumn:
    notation = Notation(spec.ratio, brackets=spec.brackets)
    levels = table.levels.get(table.find(column))
    if levels and spec.low is None and spec.coded is not False:
        listed = listed_settings(table, column, notation, config.dataset.read_as if config.dataset else None)
        if listed:
            factor = replace(factor, low=listed.low, high=listed.high, unit=spec.unit or listed.notation.unit)
            return FactorColumn(factor, listed.notation, listed.values, levels.where if listed.decoded else None)
    values, notation = _numbers(table, config, factor.name, column, notation)
    unit = notation.unit
    if holds_coded_levels(table, column, values, factor.name, spec):
        values = actual_values(values, spec)
        notation = replace(notation, coded=True, unit=None)
        unit = levels.unit if levels else None
    return FactorColumn(replace(factor, unit=spec.unit or unit), notation, values)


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
            x[:, index] = _level_indices(table, column, _named_labels(table, column, factor), factor.levels)
            continue
        spec = config.factors[factor.name]
        listed = None
        if spec.low is None and spec.coded is not False and not factor.only_coded:
            listed = listed_settings(table, column, known)
        if listed:
            x[:, index] = listed.values
            notation = listed.notation
        else:
            x[:, index], notation = _numbers(table, config, factor.name, column, known)
        if spec.low is None and factor.low is not None:
            _refuse_codes(table, column, x[:, index], dataset.x[:, index])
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


def _named_labels(table: Sheet, column: str, factor: Factor) -> NDArray[np.str_]:
    """A new table's labels, with its codes named by its own table of levels where the study's were."""
    labels = table.labels(column)
    unknown = [label for label in pd.unique(labels).tolist() if label and label not in factor.levels]
    names = listed_labels(table, column, unknown)
    if not names:
        return labels
    return np.array([names.get(label, label) for label in labels.tolist()])


def _refuse_codes(table: Sheet, column: str, values: Floats, studied: Floats) -> None:
    """Refuses codes for a factor that a table of levels explained, as the new table has none to explain them."""
    margin = np.ptp(studied) / 2
    is_far = (
        (values < studied.min() - margin) | (values > studied.max() + margin) | ((values <= 0) & (studied.min() > 0))
    )
    if is_far.any() and not (np.abs(values) > _USUAL_CODES).any():
        fault = (
            f" looks like a coded level, since the study ran from {studied.min():g} to {studied.max():g}. "
            "Write it in actual units."
        )
        raise table.cell_error(int(is_far.argmax()), column, fault)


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
