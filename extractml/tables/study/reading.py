"""A study's table, read as its config describes it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
import pandas as pd

from extractml.arrays import Bools, Floats
from extractml.config.dataset import DatasetSpec
from extractml.config.study import Config
from extractml.errors import InputError, listing
from extractml.experiment.data import Factor
from extractml.experiment.dataset import Dataset, Response
from extractml.findings import Finding
from extractml.tables.files.grid import text_of
from extractml.tables.layout.summary_rows import refuse_summaries, summary_rows
from extractml.tables.sheet import Sheet, TableSource, whole_sheet
from extractml.tables.study.batches import batch_labels, number_batches
from extractml.tables.study.checks import (
    gaps_found,
    layout_found,
    missing_values_error,
    refuse_missing_values,
    refuse_other_unit,
    refuse_pasted_run_numbers,
    refuse_stacked_studies,
    refuse_useless_columns,
    ungrouped_replicates_error,
)
from extractml.tables.study.column_names import (
    factor_columns,
    find_for_key,
    response_columns,
    used_places,
    wanted_names,
    with_labels_as_columns,
)
from extractml.tables.study.factors import coding_found, new_settings, study_settings
from extractml.tables.study.replicate_groups import (
    hidden_replicates,
    near_duplicates,
    number_rows,
)
from extractml.tables.study.responses import MeasuredRows, average_extractions, missing_assays_found, read_responses
from extractml.tables.study.row_groups import number_blocks, number_new_blocks, row_groups
from extractml.tables.syntax.grammar import is_missing

_Named = TypeVar("_Named", Factor, Response)
_DECIMAL_MARKS = {"point": ".", "comma": ",", None: None}


def read_study(config: Config, table: pd.DataFrame | None = None) -> Dataset:
    """Reads a study's table.

    Args:
        config: The study's config.
        table: A table in memory, to read in place of the file at `dataset.path`.

    Returns:
        The finished rows with their groups and blocks, the pending settings, and what is worth a note.
    """
    sheet = study_sheet(config, table)
    spec = config.dataset
    assert spec is not None
    if set(sheet.rows[: len(spec.exclude_rows) + 1].tolist()) <= set(spec.exclude_rows):
        _refuse_excluding_all(sheet, config)
    dataset = _dataset_of(_without_excluded_rows(sheet, spec), config, spec)
    if spec.exclude_rows:
        dataset = replace(dataset, summary_rows=_excluded_summaries(sheet, config, spec))
    labels = sheet.labels(spec.block) if spec.block else batch_labels(sheet, config)
    if labels is None:
        return dataset
    return replace(dataset, block_labels=tuple(filter(None, pd.unique(labels).tolist())))


def study_sheet(config: Config, table: pd.DataFrame | None = None) -> Sheet:
    """Finds a study's table, with its cells still as they were typed. The arguments are those of `read_study`."""
    spec = config.dataset
    if spec is None:
        raise InputError("The config names no table. Add a line such as `dataset: runs.csv`.", key="dataset")
    source = spec.path if table is None else table
    return whole_sheet(
        source,
        wanted_names(config),
        spec.sheet,
        cells=spec.cells,
        decimal=_DECIMAL_MARKS[spec.decimal],
        encoding=spec.encoding,
        from_config=True,
    )


def _dataset_of(table: Sheet, config: Config, spec: DatasetSpec) -> Dataset:
    """Makes a study of a table that has been found."""
    # Find the columns.
    columns = factor_columns(table, config)
    assays = response_columns(table, config)
    used = used_places(table, config, columns, assays)
    column_of = dict(zip(config.factors, columns, strict=True))
    categories = [column_of[name] for name, factor in config.factors.items() if factor.type == "categorical"]
    label_keys = _group_and_block_columns(spec)
    label_places = {table.find(column) for column in categories}
    label_places |= {find_for_key(table, column, key) for column, key in label_keys.items()}
    refuse_summaries(table, runs_only=True, levels=label_places)

    # Read them.
    read = study_settings(table, config)
    factors = _with_distinct_labels(tuple(known.factor for known in read))
    x = np.array([known.values for known in read]).T
    responses, y, sd = read_responses(table, config, assays)
    responses = _with_distinct_labels(responses)
    missing_assays = missing_assays_found(table, config, assays)
    refuse_pasted_run_numbers(table, columns, x)
    missing = np.isnan(x)
    refuse_stacked_studies(table, columns, missing)
    finished = _any_known(y)
    planned = ~finished & _any_known(x)  # a row with only its run number is neither
    covariates = np.array([factor.covariate for factor in factors])
    if missing.any():  # a covariate is not known before its row is made
        missing &= finished[:, None] | (planned[:, None] & ~covariates)
    faults = [missing_values_error(table, columns, missing)]
    if spec.group is None and not spec.average_by:
        sample_columns = hidden_replicates(table, factors, columns, x, used)
        if sample_columns:
            faults.append(ungrouped_replicates_error(table, sample_columns))
    _refuse_all([fault for fault in faults if fault])

    # Keep one row for each finished extraction.
    pending = x[np.flatnonzero(planned)]
    pending_rows = table.rows[planned]
    measured = MeasuredRows(table, x, y, sd).take(finished)
    measured = average_extractions(measured, spec.average_by, columns, list(label_keys))
    table = measured.table
    refuse_useless_columns(table, column_of, measured.x, assays, measured.y)
    pending = np.where(np.isnan(pending), measured.x[0], pending)  # any value will do for a covariate
    factors, x, pending = _drop_untried_levels(factors, measured.x, pending)

    # Group the rows.
    findings = _spelling_findings(table, factors, [column for column in label_keys if column not in categories])
    blocks, block_names = number_blocks(table, spec.block)
    if not spec.block:
        blocks, block_names = number_batches(table, config)
    grouping = row_groups(table, x, blocks, spec)
    findings += grouping.findings
    findings += coding_found(read)
    findings += layout_found(table)
    findings += gaps_found(responses, measured.y, table.rows, pending_rows)
    findings += missing_assays
    return Dataset(
        factors=factors,
        responses=responses,
        # Laid out in memory as they come back from a stored run, so that sums round alike.
        x=np.ascontiguousarray(x),
        y=np.ascontiguousarray(measured.y),
        sd=np.ascontiguousarray(measured.sd),
        rows=table.rows,
        groups=grouping.groups,
        blocks=blocks,
        block_names=block_names,
        declared_groups=grouping.declared,
        pending=pending,
        findings=tuple(findings),
        notations=tuple(known.notation for known in read),
        whole_plots=grouping.whole_plots,
        adaptive=config.is_adaptive,
        batched=bool(block_names) and not spec.block,
        pending_rows=tuple(pending_rows.tolist()),
    )


def read_measurements(
    source: TableSource, config: Config, dataset: Dataset, sheet: str | None = None, *, cells: str | None = None
) -> Dataset:
    """Reads new rows that have the study's columns.

    Args:
        source: A file, "-" for standard input, or a DataFrame.
        config: The study's config.
        dataset: The study's own table, which shows how each column is written.
        sheet: The title of a workbook's sheet.
        cells: The table's rectangle, such as A1:F18.

    Returns:
        The new rows alone. A response that their table lacks is NaN throughout.
    """
    table = whole_sheet(source, wanted_names(config), sheet, cells=cells, of_runs=False)
    config = with_labels_as_columns(table, config, dataset)
    refuse_summaries(table, runs_only=False)
    columns = factor_columns(table, config)
    assays = {name: tuple(filter(table.has, found)) for name, found in response_columns(table, config).items()}
    x, _ = new_settings(table, config, dataset)
    responses, y, sd = read_responses(table, config, assays)
    finished = _any_known(y)
    if not finished.any():
        raise InputError(f"{table.name} holds no measurement. Fill in a column for any of: {listing(assays)}.")
    for response, known in zip(responses, dataset.responses, strict=True):
        if assays[response.name]:
            refuse_other_unit(table, assays[response.name][0], response.written_unit, known.written_unit or known.unit)
    refuse_missing_values(table, columns, np.isnan(x) & finished[:, None])

    spec = config.dataset
    measured = MeasuredRows(table, x, y, sd).take(finished)
    if spec and spec.average_by and all(map(table.has, spec.average_by)):
        measured = average_extractions(measured, spec.average_by, columns)
    blocks, block_names = number_new_blocks(measured.table, spec.block if spec else None, dataset.block_names)
    return replace(
        dataset,
        x=np.ascontiguousarray(measured.x),
        y=np.ascontiguousarray(measured.y),
        sd=np.ascontiguousarray(measured.sd),
        rows=measured.table.rows,
        groups=number_rows(measured.x.T, len(measured.x)),
        blocks=blocks,
        block_names=block_names,
        declared_groups=False,
        pending=x[~finished & ~np.isnan(x).any(axis=1)],
        findings=(),
        whole_plots=None,
        adaptive=False,
        batched=False,
        block_labels=(),
        pending_rows=(),
        summary_rows=(),
    )


def _any_known(values: Floats) -> Bools:
    """Marks the rows that have a value in any column."""
    return np.logical_or.reduce(~np.isnan(values.T))


def _refuse_all(faults: Sequence[InputError]) -> None:
    """Raises the faults, if there are any, as one paragraph."""
    if faults:
        raise InputError.of_all(faults).reworded(" ".join(map(str, faults)))


def _with_distinct_labels(named: tuple[_Named, ...]) -> tuple[_Named, ...]:
    """Drops a label that two share, as `Yield (%)` and `Yield (g)` do, so that their names tell them apart."""
    labels = [known.label for known in named]
    return tuple(replace(known, label=None) if labels.count(known.label) > 1 else known for known in named)


def _refuse_excluding_all(table: Sheet, config: Config) -> None:
    """Refuses a config that leaves no row, with the reason if the table holds two studies."""
    x = np.array([known.values for known in study_settings(table, config)]).T
    refuse_stacked_studies(table, factor_columns(table, config), np.isnan(x))
    raise InputError(f"dataset.exclude_rows leaves out every row of {table.name}.", key="dataset.exclude_rows")


def _excluded_summaries(table: Sheet, config: Config, spec: DatasetSpec) -> tuple[int, ...]:
    """The excluded rows that were no experiments: those with a label such as Mean, or without any factor's value."""
    labelled = table.rows[list(summary_rows(table, runs_only=True))]
    excluded = table.take(np.isin(table.rows, spec.exclude_rows))
    factors = [excluded.entries(excluded.find(column)) for column in factor_columns(table, config)]
    found = []
    for row, *cells in zip(excluded.rows.tolist(), *factors, strict=True):
        if row in labelled or all(is_missing(text_of(cell)) for cell in cells):
            found.append(row)
    return tuple(found)


def _without_excluded_rows(table: Sheet, spec: DatasetSpec) -> Sheet:
    """Applies `dataset.exclude_rows`, and lets later messages offer it."""
    absent = [row for row in spec.exclude_rows if not 1 <= row <= len(table.rows)]
    if absent:
        raise InputError(
            f"dataset.exclude_rows lists {listing(absent)}, but {table.name} has the data rows 1 to {len(table.rows)}.",
            key="dataset.exclude_rows",
        )
    if spec.exclude_rows:
        table = table.take(~np.isin(table.rows, spec.exclude_rows))
    return replace(table, can_exclude_rows=True)


def _group_columns(spec: DatasetSpec) -> Sequence[str]:
    """The columns that `dataset.group` names."""
    if spec.group is None or spec.group == "none":
        return ()
    return spec.group


def _group_and_block_columns(spec: DatasetSpec) -> dict[str, str]:
    """The columns that name groups, blocks or whole plots, each with the config key that asks for it."""
    keys = dict.fromkeys(_group_columns(spec), "dataset.group")
    if spec.block:
        keys.setdefault(spec.block, "dataset.block")
    if spec.whole_plot:
        keys.setdefault(spec.whole_plot, "dataset.whole_plot")
    return keys


def _drop_untried_levels(
    factors: tuple[Factor, ...], x: Floats, pending: Floats
) -> tuple[tuple[Factor, ...], Floats, Floats]:
    """Drops the levels that no finished row has, since no model can speak for them, and numbers the rest anew."""
    tried = list(factors)
    for index, factor in enumerate(factors):
        if factor.categorical:
            used, x[:, index] = np.unique(x[:, index], return_inverse=True)
            pending = pending[np.isin(pending[:, index], used)]
            pending[:, index] = np.searchsorted(used, pending[:, index])
            tried[index] = replace(factor, levels=tuple(factor.levels[int(level)] for level in used))
    return tuple(tried), x, pending


def _spelling_findings(table: Sheet, factors: Sequence[Factor], label_columns: Sequence[str]) -> list[Finding]:
    """Notes the levels and labels that may be two spellings of one."""
    findings = []
    for factor in factors:
        findings += near_duplicates(factor.name, factor.levels)
    for column in label_columns:
        findings += near_duplicates(column, pd.unique(table.labels(column)).tolist())
    return findings
