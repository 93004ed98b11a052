"""A table's response columns, with repeated assays averaged."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from extractml.arrays import Floats, Ints
from extractml.config.study import Config
from extractml.errors import InputError
from extractml.experiment.dataset import Notation, Response
from extractml.tables.cells.column_numbers import Numbers
from extractml.tables.sheet import Sheet
from extractml.tables.study.factors import refuse_other_unit
from extractml.tables.study.replicate_groups import number_by_labels


def response_columns(table: Sheet, config: Config) -> dict[str, tuple[str, ...]]:
    """The names that find each response: its `column`, or its own name as on the run sheets that we write."""
    return {
        name: spec.column if spec.column and (any(map(table.has, spec.column)) or not table.has(name)) else (name,)
        for name, spec in config.responses.items()
    }


def read_responses(
    table: Sheet, config: Config, measured: dict[str, tuple[str, ...]]
) -> tuple[tuple[Response, ...], Floats, Floats]:
    y, sd = np.full((2, len(measured), len(table.rows)), np.nan).transpose(0, 2, 1)
    responses = []
    for index, (name, columns) in enumerate(measured.items()):
        unit = None
        if columns:
            numbers = _read_response(table, config, name, columns)
            y[:, index], sd[:, index], unit = numbers.values, numbers.sd, numbers.unit
        responses.append(Response(name, config.responses[name].unit or unit, unit))
    return tuple(responses), y, sd


def averaged_runs(
    table: Sheet, x: Floats, y: Floats, sd: Floats, average_by: Sequence[str] | None, shared: Sequence[str]
) -> tuple[Sheet, Floats, Floats, Floats]:
    """One row for each extraction. Its assays must agree in the `shared` columns, which start with the factors."""
    if not average_by or not len(x):
        return table, x, y, sd
    runs = pd.factorize(number_by_labels(table, average_by))[0]
    first = np.unique(runs, return_index=True)[1]
    for column, values in zip(shared, [*x.T, *map(table.labels, shared[x.shape[1] :])], strict=True):
        if (differs := values != values[first][runs]).any():
            position = int(differs.argmax())
            raise InputError(
                f"{table.place(position, column)} differs from row {table.rows[first[runs[position]]]}, though "
                f"`dataset.average_by` makes them one extraction. Correct it, or add '{column}' to `average_by`."
            )
    means, spreads = zip(*(_average(*pair, runs) for pair in zip(y.T, sd.T, strict=True)), strict=True)
    return table.take(np.isin(np.arange(len(x)), first)), x[first], np.column_stack(means), np.column_stack(spreads)


def _read_response(table: Sheet, config: Config, name: str, columns: tuple[str, ...]) -> Numbers:
    spec = config.responses[name]
    meanings = (config.dataset.read_as if config.dataset else {}) | spec.read_as
    assays = [table.numbers(column, Notation(brackets=spec.brackets), meanings) for column in columns]
    if len(assays) == 1:
        return assays[0]
    unit = next((assay.unit for assay in assays if assay.unit), None)
    for column, assay in zip(columns, assays, strict=True):
        refuse_other_unit(table, column, assay.unit, unit)
    values = np.concatenate([assay.values for assay in assays])
    sd = np.concatenate([assay.sd for assay in assays])
    return Numbers(*_average(values, sd, np.tile(np.arange(len(table.rows)), len(assays))), unit)


def _average(values: Floats, sd: Floats, runs: Ints) -> tuple[Floats, Floats]:
    """The mean and the SD of each run's assays. A lone assay keeps the SD that its cell gave."""
    known = ~np.isnan(values)

    def total(terms: Floats) -> Floats:
        return np.bincount(runs, np.where(known, terms, 0)).astype(float)

    counts = total(np.ones(len(values)))
    with np.errstate(all="ignore"):
        means = total(values) / counts
        spread = np.sqrt(total((values - means[runs]) ** 2) / (counts - 1))
    return means, np.where(counts > 1, spread, np.where(counts == 1, total(sd), np.nan))
