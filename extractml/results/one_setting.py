"""Turns `at`, a value for each factor, into a table of one row."""

from collections.abc import Mapping
from contextlib import suppress

import pandas as pd

from extractml.config.study import Config
from extractml.errors import InputError, listing, nearest
from extractml.experiment.data import Factor
from extractml.experiment.dataset import Dataset
from extractml.optimization.held import typical_value


def one_setting(at: Mapping[str, object], config: Config, dataset: Dataset) -> tuple[pd.DataFrame, list[str]]:
    """Makes the table, which is then read like any other.

    Args:
        at: A number, ratio or level for each factor, under its name, header, label or symbol.
        config: The study's config.
        dataset: The study's own table.

    Returns:
        The table, and a note for each covariate that was left out and is held at its typical value.
    """
    if not isinstance(at, Mapping):
        raise InputError(f"give a mapping from each factor to its value, not a {type(at).__name__}.", argument="at")
    given = _by_factor(at, config, dataset.factors)
    missing = [factor.name for factor in dataset.factors if factor.name not in given and not factor.covariate]
    if missing:
        raise InputError(f"give a value for {listing(missing, most=20)} too.", argument="at")

    cells = {}
    notes = []
    for factor, values in zip(dataset.factors, dataset.x.T, strict=True):
        if factor.name in given:
            cells[factor.name] = _cell(factor, given[factor.name])
            continue
        typical = typical_value(factor, values)
        if factor.categorical:
            cells[factor.name] = factor.levels[int(typical)]
        else:
            cells[factor.name] = float(f"{typical:.12g}")
        notes.append(f"{factor.name} is a covariate, and is held at its typical value, {cells[factor.name]}.")
    return pd.DataFrame([cells]), notes


def _by_factor(at: Mapping[str, object], config: Config, factors: tuple[Factor, ...]) -> dict[str, object]:
    """The values under the config's names for the factors."""
    other_names = {}
    for factor in factors:
        for name in filter(None, (factor.symbol, factor.label, config.factors[factor.name].column)):
            other_names[name.casefold()] = factor.name
    other_names |= {factor.name.casefold(): factor.name for factor in factors}

    given = {}
    for typed, value in at.items():
        name = str(typed).strip()
        if name not in config.factors:
            if name.casefold() not in other_names:
                raise InputError(f"there is no factor '{name}'. {nearest(name, config.factors)}", argument="at")
            name = other_names[name.casefold()]
        if name in given:
            raise InputError(f"{name} is given twice.", argument="at")
        given[name] = value
    return given


def _cell(factor: Factor, value: object) -> object:
    """A value as a table's cell. A number that was typed as text is given back as a number."""
    if not pd.api.types.is_scalar(value):
        raise InputError(f"give one value for {factor.name}; several settings go in a table.", argument="at")
    if pd.isna(value) or not str(value).strip():
        raise InputError(f"{factor.name} has no value.", argument="at")
    if isinstance(value, str) and not factor.categorical:
        with suppress(ValueError):
            return pd.to_numeric(value)
    return value
