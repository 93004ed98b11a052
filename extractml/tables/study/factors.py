"""A table's factor columns as settings in actual units."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from extractml.arrays import Bools, Floats
from extractml.config.dataset import FactorSpec
from extractml.config.study import Config
from extractml.errors import InputError, nearest, rows_named
from extractml.experiment.data import Factor
from extractml.experiment.dataset import Dataset, Notation
from extractml.tables.cells.grammar import is_missing, parse
from extractml.tables.cells.units import shortened, units_conflict
from extractml.tables.sheet import Sheet, label_of
from extractml.tables.study.coded_levels import actual_values, holds_coded_levels, is_coded_like_study


def wanted_names(config: Config) -> list[str]:
    """Every name by which a factor or a response may appear in a table."""
    columns = [spec.column for spec in config.factors.values() if spec.column]
    columns += [column for spec in config.responses.values() for column in spec.column or ()]
    return list(dict.fromkeys([*config.factors, *config.responses, *columns]))


def factor_columns(table: Sheet, config: Config) -> list[str]:
    """The name that finds each factor: its `column`, or its own name as on the run sheets that we write."""
    return [
        spec.column if spec.column and (table.has(spec.column) or not table.has(name)) else name
        for name, spec in config.factors.items()
    ]


def refuse_shared_columns(table: Sheet, uses: Sequence[tuple[str, str]]) -> None:
    """`uses` pairs each factor or response with a name of its column."""
    users: dict[int, str] = {}
    for user, column in uses:
        if (place := table.find(column)) in users:
            raise InputError(
                f"{table.name}: '{users[place]}' and '{user}' both read the column {shortened(table.header(column))}. "
                "Give each its own with `column:`."
            )
        users[place] = user


def study_settings(table: Sheet, config: Config) -> tuple[tuple[Factor, ...], tuple[Notation, ...], Floats]:
    """The factors, how each is written, and the settings, with NaN where one is missing."""
    factors, notations, settings = [], [], []
    for (name, spec), column in zip(config.factors.items(), factor_columns(table, config), strict=True):
        levels: tuple[str, ...] = ()
        notation = Notation(spec.ratio, brackets=spec.brackets)
        if spec.type == "categorical":
            labels = table.labels(column)
            levels = spec.levels or tuple(filter(None, pd.unique(labels).tolist()))
            values = _level_indices(table, column, labels, levels, f"factors.{name}.levels")
        else:
            values, notation = _numbers(table, config, name, column, notation)
            if holds_coded_levels(values, spec, f"{table.name}, column {shortened(table.header(column))}", name):
                values, notation = actual_values(values, spec), replace(notation, coded=True, unit=None)
        factors.append(Factor(name, levels, spec.low, spec.high, spec.unit or notation.unit))
        notations.append(notation)
        settings.append(values)
    return tuple(factors), tuple(notations), np.array(settings).T


def new_settings(table: Sheet, config: Config, dataset: Dataset, coded: bool | None = None) -> tuple[Floats, bool]:
    """Settings read as the study's were, and whether they were coded, which `coded` may already say."""
    columns = factor_columns(table, config)
    refuse_shared_columns(table, list(zip(config.factors, columns, strict=True)))
    x = np.empty((len(table.rows), len(columns)))
    plain_codes: dict[int, FactorSpec] = {}
    notations = dataset.notations or [Notation()] * len(columns)
    for index, (factor, column, known) in enumerate(zip(dataset.factors, columns, notations, strict=True)):
        if factor.categorical:
            x[:, index] = _level_indices(table, column, table.labels(column), factor.levels, "the study's levels")
            continue
        x[:, index], notation = _numbers(table, config, factor.name, column, known)
        refuse_other_unit(table, column, notation.unit, known.unit or factor.unit)
        if notation.ratio and not known.ratio and notation.other_side != 1:
            raise InputError(
                f"{table.name}, column {shortened(table.header(column))} holds ratios, but the study's has plain "
                "numbers. Write these as plain numbers too."
            )
        if known.coded and (notation.ratio, notation.brackets) == (known.ratio, known.brackets):
            plain_codes[index] = config.factors[factor.name]
    if plain_codes and coded is None:
        coded = is_coded_like_study(x, dataset.x, plain_codes, table.name)
    for index, spec in plain_codes.items() if coded else ():
        x[:, index] = actual_values(x[:, index], spec)
    return x, bool(coded)


def refuse_other_unit(table: Sheet, column: str, unit: str | None, expected: str | None) -> None:
    if units_conflict(unit, expected):
        raise InputError(
            f"{table.name}, column {shortened(table.header(column))} is in {unit}, but the study is in {expected}. "
            "Convert it."
        )


def missing_settings(table: Sheet, columns: Sequence[str], missing: Bools) -> str:
    """The message for the rows that lack a value in these columns, or "" if there are none."""
    if not missing.any():
        return ""
    rows = table.rows[missing.any(axis=1)].tolist()
    if len(rows) == 1:
        position, column = np.argwhere(missing)[0].tolist()
        gaps = f"{table.place(position, columns[column])} has no value"
    else:
        gaps = f"{table.name}: " + "; ".join(
            f"column {shortened(table.header(column))} has no value in {rows_named(table.rows[lacking], 100)}"
            for column, lacking in zip(columns, missing.T, strict=True)
            if lacking.any()
        )
    way_out = f", or leave out the row with `dataset.exclude_rows: {rows[:100]}`" if table.way_out else ""
    return f"{gaps}. Fill in every cell, also where it repeats the one above{way_out}."


def _numbers(table: Sheet, config: Config, name: str, column: str, notation: Notation) -> tuple[Floats, Notation]:
    try:
        numbers = table.numbers(column, notation, config.dataset.read_as if config.dataset else None)
    except InputError as error:
        labels = [label for label in np.unique(table.labels(column)[:1000]).tolist() if not is_missing(label)]
        if not table.way_out or sum(parse(label) is None for label in labels) <= max(1, len(labels) / 2):
            raise
        raise InputError(f"{error} If the column holds categories, set `factors.{name}.type: categorical`.") from None
    return numbers.values, replace(numbers.notation, unit=numbers.unit)


def _level_indices(table: Sheet, column: str, labels: NDArray[np.str_], levels: Sequence[str], origin: str) -> Floats:
    index_of = {label_of(level): float(index) for index, level in enumerate(levels)} | {"": np.nan}
    codes, seen = pd.factorize(labels)
    for code, label in enumerate(seen.tolist()):
        if label not in index_of:
            where = table.place(int((codes == code).argmax()), column)
            raise InputError(f"{where}: the level {shortened(label)} is not among {origin}. {nearest(label, levels)}")
    return np.array([index_of[label] for label in seen.tolist()])[codes]
