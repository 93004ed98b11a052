"""What makes a study's table unfit to be fitted, or is worth a note."""

import json
from collections.abc import Sequence

import numpy as np
import pandas as pd

from extractml.arrays import Bools, Floats, Ints
from extractml.errors import InputError, listing, rows_named
from extractml.experiment.dataset import Response
from extractml.findings import Finding
from extractml.tables.files.grid import text_of
from extractml.tables.sheet import Sheet
from extractml.tables.syntax.units import shortened
from extractml.tables.syntax.whole_units import units_differ

_LARGEST = 1e100  # so that sums of squares stay finite
_FEWEST_OWN_ROWS = 4  # above pasted rows, to show each factor's range
_MOST_LISTED = 100  # rows in a message


def missing_values_error(table: Sheet, columns: Sequence[str], missing: Bools) -> InputError | None:
    """The error for the cells that `missing` marks in these columns, or None if it marks none."""
    if not missing.any():
        return None
    rows = table.rows[missing.any(axis=1)].tolist()
    position, first = divmod(int(missing.argmax()), len(columns))
    if len(rows) == 1:
        gaps = f"{table.place(position, columns[first])} has no value"
    else:
        gaps = f"{table.name}: " + "; ".join(
            f"column {shortened(table.header(column))} has no value in {rows_named(table.rows[lacking], _MOST_LISTED)}"
            for column, lacking in zip(columns, missing.T, strict=True)
            if lacking.any()
        )
    way_out = ""
    if table.can_exclude_rows:
        way_out = f", or leave out the row with `dataset.exclude_rows: {rows[:_MOST_LISTED]}`"
    message = f"{gaps}. Fill in every cell, also where it repeats the one above{way_out}."
    return table.row_error(position, message, table.header(columns[first]))


def refuse_missing_values(table: Sheet, columns: Sequence[str], missing: Bools) -> None:
    """Refuses the cells that `missing` marks in these columns."""
    error = missing_values_error(table, columns, missing)
    if error:
        raise error


def refuse_stacked_studies(table: Sheet, columns: Sequence[str], missing: Bools) -> None:
    """Refuses a table in which a factor is empty for all runs of one method, since each method is a study."""
    lacking = np.flatnonzero(missing.any(axis=0) & ~missing.all(axis=0))
    if not len(lacking):
        return
    for place, header in table.columns.items():
        methods, names = pd.factorize(table.entries(place))
        if table.holds_only_numbers(place) or not 1 < len(names) <= len(methods) / _FEWEST_OWN_ROWS:
            continue
        shares = pd.DataFrame(missing[:, lacking]).groupby(methods).mean().to_numpy()
        if not np.isin(shares, (0, 1)).all() or "" in names:
            continue
        gaps = [
            f"{shortened(table.header(columns[lacking[factor]]))} is empty for {shortened(text_of(names[method]))}"
            for method, factor in np.argwhere(shares == 1)
        ]
        raise table.row_error(
            int(missing.any(axis=1).argmax()),
            f"{table.name}: {listing(gaps)}, so each {shortened(header.text)} is a study with factors of its own. "
            "Give each a sheet of its own, or a config that lists only its factors and leaves out the other rows with "
            "`dataset.exclude_rows`.",
            table.header(columns[lacking[0]]),
        )


def ungrouped_replicates_error(table: Sheet, columns: list[str]) -> InputError:
    """The error that asks for `dataset.group`, where these columns seem to name samples."""
    return InputError(
        f"{table.name}: rows with the same {listing(columns)} look like replicates of one sample, but their measured "
        "factors differ a little, so validation would split them and flatter every model. Name the columns that "
        f"tell samples apart, as in `dataset.group: {json.dumps(columns, ensure_ascii=False)}`, "
        "or set `dataset.group: none` if every row is independent.",
        key="dataset.group",
    )


def refuse_other_unit(table: Sheet, column: str, unit: str | None, expected: str | None) -> None:
    """Refuses a column whose unit surely differs from the study's."""
    if units_differ(unit, expected):
        raise table.column_error(column, f" is in {unit}, but the study is in {expected}. Convert it.")


def refuse_pasted_run_numbers(table: Sheet, columns: Sequence[str], x: Floats) -> None:
    """Refuses a run sheet that was pasted below a table without run numbers, which puts those under a factor."""
    if not len(x):
        return
    for index in np.flatnonzero(x[-1] == table.rows[-1]).tolist():
        # From `start` to the end, this factor equals the row's number.
        start = len(x) - int(np.argmin((x[:, index] == table.rows)[::-1]))
        if start < _FEWEST_OWN_ROWS or start == len(x):
            continue
        pasted = x[start:]
        low = np.fmin.reduce(x[:start])
        high = np.fmax.reduce(x[:start])
        outside = (pasted < low) | (pasted > high)
        far_outside = (pasted < 2 * low - high) | (pasted > 2 * high - low)  # by more than the range itself
        if np.delete(far_outside, index, axis=1).any() or (outside.any() and len(pasted) > 1):
            message = (
                f"{table.name}: from row {table.rows[start]} on, a factor's column holds the rows' own numbers. "
                "If they were pasted from a run sheet, delete its `run` cells so that each value is under its heading."
            )
            raise table.row_error(start, message, table.header(columns[index]))


def refuse_useless_columns(
    table: Sheet, factors: dict[str, str], x: Floats, assays: dict[str, tuple[str, ...]], y: Floats
) -> None:
    """Refuses an empty response, a huge number and a constant factor. `factors` and `assays` name their columns."""
    if not len(x):
        raise InputError(f"{table.name} has no finished run yet. Fill in {listing(assays)}, and save the file.")
    responses = {name: columns[0] for name, columns in assays.items()}
    for (name, column), values in zip(responses.items(), y.T, strict=True):
        if np.isnan(values).all():
            fault = f" has no values. Fill it in, or remove '{name}' from `responses`."
            raise table.column_error(column, fault, f"responses.{name}")
    for column, values in zip([*factors.values(), *responses.values()], [*x.T, *y.T], strict=True):
        huge = np.abs(values) > _LARGEST
        if huge.any():
            raise table.cell_error(int(huge.argmax()), column, f" is past the limit of {_LARGEST:g}. Correct it.")
    for (name, column), values in zip(factors.items(), x.T, strict=True):
        if values.min() == values.max():
            level = shortened(table.labels(column)[0].item())
            fault = (
                f" is constant: every finished run has {level}, so its effect cannot be estimated. Remove it from "
                "`factors`, or add runs at another level (and check `dataset.exclude_rows`)."
            )
            raise table.column_error(column, fault, f"factors.{name}")


def layout_found(table: Sheet) -> list[Finding]:
    """Notes which of several tables was read, and the rows of it that the sheet does not show."""
    findings = []
    if table.other_tables:
        sheet = f" of sheet '{table.title}'" if table.title else ""
        message = f"The runs were read from {table.cells}{sheet}. Not read: {listing(table.other_tables)}."
        findings.append(Finding("other-tables", message))
    if table.hidden_lines:
        hidden = table.rows[np.isin(table.block.cells.index[table.positions], list(table.hidden_lines))].tolist()
        if hidden:
            message = (
                f"The sheet hides {rows_named(hidden)} of the table. Hidden runs are fitted like the others; "
                f"to leave them out, set `dataset.exclude_rows: {hidden[:_MOST_LISTED]}`."
            )
            findings.append(Finding("hidden-rows", message))
    return findings


def gaps_found(responses: Sequence[Response], y: Floats, rows: Ints, pending_rows: Ints) -> list[Finding]:
    """Notes the rows that lack one response, and those that lack all."""
    findings = []
    for response, gaps in zip(responses, np.isnan(y).T, strict=True):
        if gaps.any():
            message = f"No value in {rows_named(rows[gaps])}, left out for this response only."
            findings.append(Finding("missing-values", message, response.name))
    if len(pending_rows):
        findings.append(Finding("pending-runs", f"No response in {rows_named(pending_rows)}: pending, and not fitted."))
    return findings
