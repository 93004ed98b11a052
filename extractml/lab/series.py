"""Reads a table as series: measurements against a time or a dose, for each response and condition."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from extractml.arrays import Floats
from extractml.errors import InputError, argument_named, listing
from extractml.findings import Finding
from extractml.lab import columns
from extractml.lab.bench_tables import place_of, read_each
from extractml.lab.conditions import condition_columns, fitted_columns, splitting_columns
from extractml.lab.replicate_columns import replicate_groups
from extractml.lab.summaries import read_response, without_summaries
from extractml.lab.words_among_numbers import with_zero_for_word
from extractml.tables.layout.header_names import Header
from extractml.tables.sheet import Sheet, TableSource

_MOST_SERIES = 200  # more means that a measurement was taken for a condition
_TRANSFORMED = r"(.* )?(log\w*|ln|lg|sqrt|probit)( .*)?|.*对数.*"
_SAME_LINE = 0.99999  # the correlation of a column with its copy in another unit, after rounding


@dataclass(frozen=True)
class SeriesAxis:
    """What a command's series run along, and how it knows its columns."""

    name: str  # also the argument that names its column
    measurement: str
    condition_argument: str
    words: str  # a pattern for its header
    has_unit: Callable[[str], bool]  # whether a header states a unit that suits it
    measurements: Callable[[Sheet, list[str], Floats], list[str]]  # picks them from the columns of numbers, given x


@dataclass(frozen=True)
class MeasuredSeries:
    """One response against a time or a dose, under one condition. The arrays have an entry for each reading."""

    response: str
    unit: str | None
    condition: dict[str, str]
    x_name: str
    x_unit: str | None
    x: Floats
    y: Floats
    sd: Floats  # NaN unless the reading is a mean with its SD
    n: Floats  # the replicates behind such a mean, or NaN

    @property
    def name(self) -> str:
        return ", ".join([self.response, *(f"{header} {value}" for header, value in self.condition.items())])


@dataclass(frozen=True)
class SeriesRead:
    """The series of a sheet, with what the user should know of the reading."""

    source: str
    series: list[MeasuredSeries]
    notes: list[str]
    findings: list[Finding]

    @property
    def fitted(self) -> str:
        """A sentence on which columns were fitted against which."""
        first = self.series[0]
        text = f"Fitted {listing(dict.fromkeys(series.response for series in self.series))} against {first.x_name}"
        if first.condition:
            text += f", for each {listing(first.condition)}"
        return f"{text}."


def read_series(
    source: TableSource,
    axis: SeriesAxis,
    x: str | None,
    response: Sequence[str],
    by: Sequence[str],
    *,
    sheet: str | None,
    cells: str | None,
    n: int | None = None,
) -> SeriesRead:
    """Reads every table of a sheet. Columns that are not named are guessed."""
    read = partial(_read_table, axis=axis, x=x, response=response, by=by, n=n)
    tables, findings = read_each(
        source, [*columns.as_names(x or None), *response, *by], sheet, cells, read, axis.name.capitalize()
    )
    names = [series.name for _, found in tables for series in found.series]
    all_series = []
    notes = []
    for table, found in tables:
        notes += found.notes
        findings += found.findings
        for series in found.series:
            if len(set(names)) < len(names):
                series = replace(series, condition={"table": _table_name(table, found, tables), **series.condition})
            all_series.append(series)
    return SeriesRead(tables[0][0].name, all_series, list(dict.fromkeys(notes)), findings)


def _table_name(table: Sheet, found: SeriesRead, tables: list[tuple[Sheet, SeriesRead]]) -> str:
    """Tells a table from the others: by its axis, as in `Extract (µg/mL)` and `Acarbose (µg/mL)`, or by its place."""
    if len({Header(other.series[0].x_name).label for _, other in tables}) == len(tables):
        return Header(found.series[0].x_name).label
    return place_of(table)


def _read_table(
    sheet: Sheet, axis: SeriesAxis, x: str | None, response: Sequence[str], by: Sequence[str], n: int | None
) -> SeriesRead:
    """A table's series, and notes on the columns that were joined or passed over."""
    responses = [sheet.header(name) for name in response]
    conditions = [sheet.header(name) for name in by]
    free = columns.free_headers(sheet, [*responses, *conditions])
    x = sheet.header(x or _guess_axis(sheet, axis, free, responses))
    columns.distinct(sheet, [x], responses, conditions)
    sheet = with_zero_for_word(sheet, x, straight=False)
    along = sheet.numbers(x)
    columns.require(sheet, x, along.values < 0, f"a {axis.name} cannot be negative.")
    free = [header for header in free if header != x]
    aside = [
        *fitted_columns(sheet, along.values),
        *(header for header in free if _restates(sheet, header, along.values)),
    ]
    others = [header for header in free if header not in aside] or free
    settings = []
    if len(others) + len(responses) > 1:
        settings = condition_columns(sheet, others, along.values)
    # Whatever else splits the rows into whole curves is a condition too, unless it counts the replicates.
    counters = columns.named(sheet, columns.REPLICATE_COUNTER, [x, *responses, *conditions])
    candidates = [header for header in sheet.headers if header not in (x, *responses, *aside)]
    candidates = [header for header in candidates if not columns.is_calculated(header)]
    splitting = splitting_columns(sheet, [*counters, *candidates], conditions or settings, along.values)
    counters = [header for header in splitting if header in counters]
    splitting = [header for header in splitting if header not in counters]
    settings += [header for header in splitting if header not in settings]
    conditions = conditions or settings
    if not responses:
        numeric = [header for header in others if header not in settings and columns.holds_numbers(sheet, header)]
        responses = axis.measurements(sheet, without_summaries(sheet, numeric), along.values)
    if not responses:
        raise columns.which_column(sheet, sheet.headers, f"the {axis.measurement}", "response")

    groups = replicate_groups(sheet, responses)
    found = []
    for name, headers in groups.items():
        cells = read_response(sheet, headers, len(groups) == 1, n)
        lacking = cells.measured & np.isnan(along.values)
        x_values = along.values
        if lacking.any():
            x_values = columns.numbers_filled_down(along.values)
            problem = f"this is empty, but the row holds a {axis.measurement}."
            columns.require(sheet, x, cells.measured & np.isnan(x_values), problem)
        response_name, own_condition = _response_and_condition(sheet, name, headers[0])
        labels = columns.keys(sheet, conditions, cells.measured)
        for key, rows in columns.split(labels, np.flatnonzero(cells.measured)).items():
            position, replicate = np.nonzero(~np.isnan(cells.values[rows]))
            kept = rows[position]
            series = MeasuredSeries(
                response=response_name,
                unit=cells.unit,
                condition=dict(zip(conditions, key, strict=True)) | own_condition,
                x_name=x,
                x_unit=along.unit,
                x=x_values[kept],
                y=cells.values[kept, replicate],
                sd=cells.sd[kept],
                n=cells.n[kept],
            )
            found.append(series)
    if not 0 < len(found) <= _MOST_SERIES:
        raise InputError(
            f"{sheet.name}: {listing([*responses, *conditions])} make {len(found)} curves; the limit is "
            f"1 to {_MOST_SERIES}. Name the {axis.measurement} with {argument_named('response')}, "
            f"and what tells the curves apart with {argument_named(axis.condition_argument)}."
        )
    notes = columns.usage_notes(groups, [header for header in free if header not in (*responses, *conditions)])
    notes += [f"Rows that differ only in {header} are taken as replicates." for header in counters]
    pooled = [header for header in splitting if header not in conditions]
    return SeriesRead(sheet.name, found, notes, _about_pooling(pooled, axis))


def _about_pooling(pooled: list[str], axis: SeriesAxis) -> list[Finding]:
    """Warns of columns that split the rows into whole curves, but are not among the conditions that the user named."""
    if not pooled:
        return []
    message = (
        f"Curves that differ in {listing(pooled)} were pooled as replicates. If they are not, "
        f"give such a column as {argument_named(axis.condition_argument)} too."
    )
    return [Finding("other-settings-vary", message)]


def _response_and_condition(sheet: Sheet, name: str, header: str) -> tuple[str, dict[str, str]]:
    """A column's response, and the condition that stands above its header, if one does."""
    column = sheet.columns[sheet.find(header)]
    if not column.condition:
        return name, {}
    setting, value = column.condition
    return columns.replicate_stem(column.parts[0], numbered=False) or "response", {setting or "condition": value}


def _guess_axis(sheet: Sheet, axis: SeriesAxis, free: list[str], responses: list[str]) -> str:
    """The column that is named like the axis or has its unit; or else the first, if only its numbers look chosen."""
    numeric = [header for header in free if columns.holds_numbers(sheet, header)]
    transformed = columns.named(sheet, _TRANSFORMED)
    usable = [header for header in numeric if header not in transformed]
    named = [header for header in columns.named(sheet, axis.words) if header in usable]
    with_unit = [header for header in usable if axis.has_unit(header)]
    candidates = [header for header in named if header in with_unit] or named or with_unit
    if not candidates and numeric and numeric[0] in transformed:
        raise sheet.column_error(numeric[0], f": give the {axis.name}s themselves, not their logarithms or roots.")
    if not candidates:
        chosen = [header for header in usable if columns.looks_chosen(columns.values(sheet, header))]
        if len(numeric) + len(responses) == 2 or chosen == numeric[:1]:
            candidates = numeric[:1]
    if candidates:
        first = columns.values(sheet, candidates[0])
        candidates[1:] = [header for header in candidates[1:] if not _restates(sheet, header, first)]
    return columns.only(sheet, candidates or free, f"the {axis.name}", axis.name)


def _restates(sheet: Sheet, header: str, x: Floats) -> bool:
    """Whether a column is the axis again: in another unit, or as its logarithm, root or reciprocal."""
    if re.fullmatch(_TRANSFORMED, columns.words(header)):
        return True
    values = columns.values(sheet, header)
    rows = (x > 0) & ~np.isnan(values)
    if len(set(x[rows])) < 4:  # so few may lie on a line by chance
        return False
    forms = (x[rows], np.log(x[rows]), np.sqrt(x[rows]), 1 / x[rows])
    return any(abs(columns.correlation(form, values[rows])) > _SAME_LINE for form in forms)
