"""A study's table, read as its config describes it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from extractml.arrays import Bools, Floats, Ints
from extractml.config.dataset import DatasetSpec
from extractml.config.study import Config
from extractml.errors import InputError, listing
from extractml.experiment.data import Factor
from extractml.experiment.dataset import Dataset
from extractml.tables.layout.summary_rows import refuse_summaries
from extractml.tables.sheet import Sheet, TableSource, whole_sheet
from extractml.tables.study.checks import ask_for_group, gaps_found, refuse_shifted_rows, refuse_useless_columns
from extractml.tables.study.factors import (
    factor_columns,
    missing_settings,
    new_settings,
    refuse_other_unit,
    refuse_shared_columns,
    study_settings,
    wanted_names,
)
from extractml.tables.study.replicate_groups import (
    hidden_replicates,
    near_duplicates,
    number_by_labels,
    number_rows,
    split_replicates,
)
from extractml.tables.study.responses import averaged_runs, read_responses, response_columns


def read_study(config: Config, table: pd.DataFrame | None = None) -> Dataset:
    """Reads the study's table: the file at `dataset.path`, or `table` in its place."""
    if (spec := config.dataset) is None:
        raise InputError("The config names no table. Add a line such as `dataset: runs.csv`.")
    return _dataset_of(_included_rows(config, spec, spec.path if table is None else table), config, spec)


def _dataset_of(table: Sheet, config: Config, spec: DatasetSpec) -> Dataset:
    columns, measured = factor_columns(table, config), response_columns(table, config)
    uses = [*zip(config.factors, columns, strict=True), *((name, c) for name in measured for c in measured[name])]
    refuse_shared_columns(table, uses)
    grouping = () if spec.group == "none" else spec.group or ()
    blocking = (spec.block,) if spec.block else ()
    categories = [c for c, factor in zip(columns, config.factors.values(), strict=True) if factor.type == "categorical"]
    refuse_summaries(table, True, {table.find(column) for column in [*categories, *grouping, *blocking]})
    factors, notations, x = study_settings(table, config)
    responses, y, sd = read_responses(table, config, measured)

    refuse_shifted_rows(table, x)
    done = _any_known(y)
    planned = ~done & _any_known(x)  # a row with only its run number is neither
    faults = [missing_settings(table, columns, np.isnan(x) & (done | planned)[:, None])]
    if spec.group is None and not spec.average_by:
        used = {table.find(column) for _, column in uses}
        faults.append(ask_for_group(table, hidden_replicates(table, factors, columns, x, used)))
    if any(faults):
        raise InputError(" ".join(filter(None, faults)))
    pending, pending_rows = x[np.flatnonzero(planned)], table.rows[planned]
    if not done.all():
        table, x, y, sd = table.take(done), x[done], y[done], sd[done]
    table, x, y, sd = averaged_runs(table, x, y, sd, spec.average_by, [*columns, *grouping, *blocking])
    refuse_useless_columns(table, columns, x, measured, y)
    factors, x, pending = _tried_levels(factors, x, pending)

    findings = [found for factor in factors for found in near_duplicates(factor.name, factor.levels)]
    for column in dict.fromkeys([*grouping, *blocking]):
        findings += [] if column in categories else near_duplicates(column, pd.unique(table.labels(column)).tolist())
    if spec.group is None or spec.group == ():
        groups = number_rows(x.T, len(x))
    else:
        groups = number_by_labels(table, grouping) if grouping else np.arange(len(x))
        cause = f"they differ in {listing(grouping)} (`dataset.group`)" if grouping else "`dataset.group` is none"
        findings += split_replicates(x, groups, table.rows, cause)
    blocks, block_names = _blocks(table, spec.block)
    findings += gaps_found(responses, y, table.rows, pending_rows)
    x, y, sd = map(np.ascontiguousarray, (x, y, sd))  # as they come back from a stored run
    return Dataset(
        factors,
        responses,
        x,
        y,
        sd,
        table.rows,
        groups,
        blocks,
        block_names,
        bool(grouping),
        pending,
        tuple(findings),
        notations,
    )


def read_measurements(source: TableSource, config: Config, dataset: Dataset, sheet: str | None = None) -> Dataset:
    """New runs with the study's columns. A response that the table lacks is NaN throughout."""
    table = whole_sheet(source, wanted_names(config), sheet)
    refuse_summaries(table, runs_only=False)
    columns = factor_columns(table, config)
    measured = {name: tuple(filter(table.has, found)) for name, found in response_columns(table, config).items()}
    x, _ = new_settings(table, config, dataset)
    responses, y, sd = read_responses(table, config, measured)
    if not (done := _any_known(y)).any():
        raise InputError(f"{table.name} holds no measurement. Fill in a column for any of: {listing(measured)}.")
    for response, known in zip(responses, dataset.responses, strict=True):
        for column in measured[response.name][:1]:
            refuse_other_unit(table, column, response.written_unit, known.written_unit or known.unit)
    if fault := missing_settings(table, columns, np.isnan(x) & done[:, None]):
        raise InputError(fault)
    average_by = config.dataset.average_by if config.dataset else None
    average_by = average_by if average_by and all(map(table.has, average_by)) else None
    pending = x[~done & ~np.isnan(x).any(axis=1)]
    table, x, y, sd = averaged_runs(table.take(done), x[done], y[done], sd[done], average_by, columns)
    groups, blocks = number_rows(x.T, len(x)), np.zeros(len(x), int)
    names: tuple[str, ...] = ()
    if dataset.block_names and config.dataset and config.dataset.block and table.has(config.dataset.block):
        names = (*dataset.block_names, "new")
        blocks = pd.Index(dataset.block_names).get_indexer(table.labels(config.dataset.block)) % len(names)
    new = replace(dataset, x=x, y=y, sd=sd, rows=table.rows, pending=pending, findings=())
    return replace(new, groups=groups, blocks=blocks, block_names=names, declared_groups=False)


def _any_known(values: Floats) -> Bools:
    return np.logical_or.reduce(~np.isnan(values.T))


def _included_rows(config: Config, spec: DatasetSpec, source: TableSource) -> Sheet:
    decimal = {"point": ".", "comma": ",", None: None}[spec.decimal]
    table = whole_sheet(source, wanted_names(config), spec.sheet, decimal=decimal, encoding=spec.encoding)
    if absent := [row for row in spec.exclude_rows if not 1 <= row <= len(table.rows)]:
        raise InputError(
            f"dataset.exclude_rows lists {listing(absent)}, but {table.name} has the data rows 1 to {len(table.rows)}."
        )
    table = replace(table, way_out=", or leave out the row with `dataset.exclude_rows`")
    return table.take(~np.isin(table.rows, spec.exclude_rows)) if spec.exclude_rows else table


def _tried_levels(factors: tuple[Factor, ...], x: Floats, pending: Floats) -> tuple[tuple[Factor, ...], Floats, Floats]:
    """Drops the levels that no finished run has, since no model can speak for them."""
    tried = list(factors)
    for index, factor in enumerate(factors):
        if factor.categorical:
            used, x[:, index] = np.unique(x[:, index], return_inverse=True)
            pending = pending[np.isin(pending[:, index], used)]
            pending[:, index] = np.searchsorted(used, pending[:, index])
            tried[index] = replace(factor, levels=tuple(factor.levels[int(level)] for level in used))
    return tuple(tried), x, pending


def _blocks(table: Sheet, column: str | None) -> tuple[Ints, tuple[str, ...]]:
    if column is None or not (blocks := number_by_labels(table, [column])).any():
        return np.zeros(len(table.rows), int), ()
    return blocks, tuple(pd.unique(table.labels(column)).tolist())
