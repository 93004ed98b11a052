"""A table's response columns, with repeated assays averaged."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np
import pandas as pd

from extractml.arrays import Bools, Floats, Ints
from extractml.config.study import Config
from extractml.errors import rows_named
from extractml.experiment.dataset import Notation, Response
from extractml.findings import Finding
from extractml.tables.cells.column_numbers import Numbers
from extractml.tables.column_roles import NUMBERED_REPLICATE_WORDS
from extractml.tables.sheet import Sheet
from extractml.tables.study.checks import refuse_other_unit
from extractml.tables.study.column_names import find_for_key
from extractml.tables.study.replicate_groups import number_by_labels

_ASSAY_WORD = re.compile(rf"(?i) ?\b(?:{NUMBERED_REPLICATE_WORDS})\.?$")


@dataclass(frozen=True)
class MeasuredRows:
    """A table's rows with their settings and responses, as in `Dataset`."""

    table: Sheet
    x: Floats
    y: Floats
    sd: Floats

    def take(self, keep: Bools) -> "MeasuredRows":
        if keep.all():  # spares a copy of a long table
            return self
        return MeasuredRows(self.table.take(keep), self.x[keep], self.y[keep], self.sd[keep])


def read_responses(
    table: Sheet, config: Config, assays: dict[str, tuple[str, ...]]
) -> tuple[tuple[Response, ...], Floats, Floats]:
    """Reads the responses, their values and their SDs from the columns in `assays`. One with no column is all NaN."""
    # Stored column by column, which is how they are filled.
    y = np.full((len(table.rows), len(assays)), np.nan, order="F")
    sd = np.full_like(y, np.nan)
    responses = []
    for index, (name, columns) in enumerate(assays.items()):
        unit = None
        if columns:
            numbers = _read_response(table, config, name, columns)
            y[:, index] = numbers.values
            sd[:, index] = numbers.sd
            unit = numbers.unit
        spec = config.responses[name]
        responses.append(Response(name, spec.unit or unit, unit, spec.label or _label(table, columns)))
    return tuple(responses), y, sd


def missing_assays_found(table: Sheet, config: Config, assays: dict[str, tuple[str, ...]]) -> list[Finding]:
    """Notes the rows whose value is the mean of only some of a response's columns."""
    findings = []
    for name, columns in assays.items():
        if len(columns) < 2:
            continue
        gaps = np.isnan([assay.values for assay in _read_assays(table, config, name, columns)])
        is_short = gaps.any(axis=0) & ~gaps.all(axis=0)
        if is_short.any():
            message = f"Not every assay has a value in {rows_named(table.rows[is_short])}. The others were averaged."
            findings.append(Finding("missing-assays", message, name))
    return findings


def _label(table: Sheet, columns: tuple[str, ...]) -> str | None:
    """What a table calls a response: its header, or the words that the headers of its assays start with."""
    labels = [table.columns[table.find(column)].label for column in columns]
    if len(labels) == 1:
        return labels[0]
    words = zip(*(label.replace("_", " ").split() for label in labels), strict=False)
    shared = [alike[0] for alike in takewhile(lambda alike: len(set(alike)) == 1, words)]
    return _ASSAY_WORD.sub("", " ".join(shared)) or None


def average_extractions(
    measured: MeasuredRows, average_by: Sequence[str] | None, factors: Sequence[str], labels: Sequence[str] = ()
) -> MeasuredRows:
    """Makes one row of each extraction's assays.

    Args:
        measured: A row for each assay.
        average_by: The columns that name the extraction. With none, the rows stay as they are.
        factors: The factors' columns, in which an extraction's rows must agree.
        labels: Other columns in which they must agree.
    """
    table = measured.table
    if not average_by or not len(table.rows):
        return measured
    for column in average_by:
        find_for_key(table, column, "dataset.average_by")
    extractions = pd.factorize(number_by_labels(table, average_by))[0]
    first_rows = np.unique(extractions, return_index=True)[1]
    shared = [*measured.x.T, *map(table.labels, labels)]
    for column, values in zip([*factors, *labels], shared, strict=True):
        differs = values != values[first_rows][extractions]
        if differs.any():
            position = int(differs.argmax())
            fault = (
                f" differs from row {table.rows[first_rows[extractions[position]]]}, though "
                f"`dataset.average_by` makes them one extraction. Correct it, or add '{column}' to `average_by`."
            )
            raise table.cell_error(position, column, fault, "dataset.average_by")
    averages = [_average(y, sd, extractions) for y, sd in zip(measured.y.T, measured.sd.T, strict=True)]
    means, sds = zip(*averages, strict=True)
    is_first = np.isin(np.arange(len(table.rows)), first_rows)
    return MeasuredRows(table.take(is_first), measured.x[first_rows], np.column_stack(means), np.column_stack(sds))


def _read_response(table: Sheet, config: Config, name: str, columns: tuple[str, ...]) -> Numbers:
    """Reads one response, as the mean of its columns if it has several."""
    assays = _read_assays(table, config, name, columns)
    if len(assays) == 1:
        return assays[0]
    unit = next((assay.unit for assay in assays if assay.unit), None)
    for column, assay in zip(columns, assays, strict=True):
        refuse_other_unit(table, column, assay.unit, unit)
    values = np.concatenate([assay.values for assay in assays])
    sd = np.concatenate([assay.sd for assay in assays])
    extractions = np.tile(np.arange(len(table.rows)), len(assays))
    return Numbers(*_average(values, sd, extractions), unit)


def _read_assays(table: Sheet, config: Config, name: str, columns: tuple[str, ...]) -> list[Numbers]:
    """Reads each column of one response."""
    spec = config.responses[name]
    meanings = spec.read_as
    if config.dataset:
        meanings = config.dataset.read_as | meanings
    return [table.numbers(column, Notation(brackets=spec.brackets), meanings) for column in columns]


def _average(values: Floats, sd: Floats, extractions: Ints) -> tuple[Floats, Floats]:
    """The mean and the SD of each extraction's assays. A lone assay keeps the SD that its cell gave."""
    known = ~np.isnan(values)

    def total(terms: Floats) -> Floats:
        return np.bincount(extractions, np.where(known, terms, 0)).astype(float)

    counts = total(np.ones(len(values)))
    with np.errstate(all="ignore"):
        means = total(values) / counts
        spread = np.sqrt(total((values - means[extractions]) ** 2) / (counts - 1))
    lone_sd = np.where(counts == 1, total(sd), np.nan)
    return means, np.where(counts > 1, spread, lone_sd)
