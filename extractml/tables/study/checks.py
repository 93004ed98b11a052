"""What makes a study's table unfit to be fitted, or is worth a note."""

import json
from collections.abc import Sequence

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.errors import InputError, listing, rows_named
from extractml.experiment.dataset import Response
from extractml.findings import Finding
from extractml.tables.cells.units import shortened
from extractml.tables.sheet import Sheet

_LARGEST = 1e100  # so that sums of squares stay finite


def ask_for_group(table: Sheet, columns: list[str]) -> str:
    if not columns:
        return ""
    return (
        f"{table.name}: rows with the same {listing(columns)} look like replicates of one sample, but their measured "
        "factors differ a little, so validation would split them and flatter every model. Name the columns that "
        f"tell samples apart, as in `dataset.group: {json.dumps(columns, ensure_ascii=False)}`, "
        "or set `dataset.group: none` if every row is independent."
    )


def refuse_shifted_rows(table: Sheet, x: Floats) -> None:
    """A run sheet pasted below a table that has no run numbers puts those numbers under the first factor."""
    for column in np.flatnonzero(x[-1:].ravel() == table.rows[-1:].sum()):
        start = len(x) - int(np.argmin((x[:, column] == table.rows)[::-1]))
        if start < 4 or start == len(x):
            continue
        low, high = np.fmin.reduce(x[:start]), np.fmax.reduce(x[:start])
        others = np.arange(x.shape[1]) != column
        foreign = ((x[start:] < 2 * low - high) | (x[start:] > 2 * high - low))[:, others].any()
        outside = ((x[start:] < low) | (x[start:] > high)).any()
        if foreign or (outside and len(x) - start > 1):
            raise InputError(
                f"{table.name}: from row {table.rows[start]} on, a factor's column holds the rows' own numbers. "
                "If they were pasted from a run sheet, delete its `run` cells so that each value is under its heading."
            )


def refuse_useless_columns(
    table: Sheet, columns: Sequence[str], x: Floats, measured: dict[str, tuple[str, ...]], y: Floats
) -> None:
    if not len(x):
        raise InputError(f"{table.name} has no finished run yet. Fill in {listing(measured)}, and save the file.")
    for name, values in zip(measured, y.T, strict=True):
        if np.isnan(values).all():
            header = shortened(table.header(measured[name][0]))
            raise InputError(
                f"{table.name}, column {header} has no values. Fill it in, or remove '{name}' from `responses`."
            )
    for column, values in zip([*columns, *(found[0] for found in measured.values())], [*x.T, *y.T], strict=True):
        if (huge := np.abs(values) > _LARGEST).any():
            raise InputError(
                f"{table.place(int(huge.argmax()), column)} is past the limit of {_LARGEST:g}. Correct it."
            )
    for column, values in zip(columns, x.T, strict=True):
        if values.min() == values.max():
            raise InputError(
                f"{table.name}, column {shortened(table.header(column))} is constant: every finished run has "
                f"{shortened(table.labels(column)[0].item())}, so its effect cannot be estimated. Remove it from "
                "`factors`, or add runs at another level (and check `dataset.exclude_rows`)."
            )


def gaps_found(responses: Sequence[Response], y: Floats, rows: Ints, pending_rows: Ints) -> list[Finding]:
    findings = [
        Finding(
            "missing-values", f"No value in {rows_named(rows[gaps])}, left out for this response only.", response.name
        )
        for response, gaps in zip(responses, np.isnan(y).T, strict=True)
        if gaps.any()
    ]
    if len(pending_rows):
        findings.append(Finding("pending-runs", f"No response in {rows_named(pending_rows)}: pending, and not fitted."))
    return findings
