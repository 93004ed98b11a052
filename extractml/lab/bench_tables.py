"""Opens the tables of a bench sheet, in which headers often repeat."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import TypeVar

import numpy as np

from extractml.errors import InputError
from extractml.findings import Finding
from extractml.lab import columns
from extractml.lab.turned_tables import upright
from extractml.tables.layout.header_names import Header
from extractml.tables.sheet import Sheet, TableSource, read_tables

_Contents = TypeVar("_Contents")

_SD = r"(sd|s d|std|stdev|std dev|desv\w*( \w+)?|标准偏?差)"
_SD_OR_MEASUREMENT = "de|dp"  # also the degrees of esterification and of polymerization
_LARGEST_SD_SHARE = 0.25  # of the mean beside it


def read_each(
    source: TableSource,
    wanted: Sequence[str],
    sheet: str | None,
    cells: str | None,
    read: Callable[[Sheet], _Contents],
    axis: str | None = None,
) -> tuple[list[tuple[Sheet, _Contents]], list[Finding]]:
    """Applies `read` to each table of a sheet. One that cannot be read gets a finding, unless none can.

    `axis` names what the series run along, which may then stand in the header too.
    """
    found = read_tables(source, wanted, sheet, cells=cells)
    if axis:
        found = [upright(table, axis) for table in found]
    tables = [part for table in found for part in _parts(table)]
    contents = []
    errors = []
    for table in tables:
        try:
            contents.append((table, read(table)))
        except InputError as error:
            if error.row is not None:  # a faulty cell is to be corrected, not passed over
                raise
            errors.append((table, error))
    if not contents:
        raise errors[0][1]
    findings = [
        Finding("table-passed-over", f"The table at {place_of(table)} was left out. {error}") for table, error in errors
    ]
    return contents, findings


def place_of(table: Sheet) -> str:
    """Where a table stands among others."""
    return table.cells or f"column {min(table.columns) + 1}"


def with_distinct_headers(table: Sheet) -> Sheet:
    """Numbers equal neighbours as replicates, and names each plain SD after the column on its left."""
    headers = {}
    for text, run in groupby(table.columns, lambda place: table.columns[place].text):
        places = list(run)
        for number, place in enumerate(places, 1):
            headers[place] = table.columns[place]
            if len(places) > 1:
                headers[place] = replace(headers[place], text=f"{text} rep {number}", parts=(text,))
    named = replace(table, columns=dict(headers))
    for place, header in named.columns.items():
        if place - 1 in headers and _is_sd_to_rename(named, header.text, headers[place - 1].text):
            headers[place] = Header(f"{headers[place - 1].text} SD", parts=(header.text,))
    return replace(table, columns=headers)


def _is_sd_to_rename(table: Sheet, header: str, left: str) -> bool:
    """Whether a column holds SDs under a header that repeats, or is not English."""
    spelled = columns.words(header)
    if re.fullmatch(_SD, spelled):
        return table.headers.count(header) > 1 or not spelled.startswith("s")
    if not re.fullmatch(_SD_OR_MEASUREMENT, spelled) or len(set(table.headers)) < len(table.headers):
        return False
    means = np.abs(columns.values(table, left))
    return bool((columns.values(table, header) < _LARGEST_SD_SHARE * means).mean() > 0.5)


def _parts(table: Sheet) -> list[Sheet]:
    """Parts tables that stand side by side with no gap, as in `Ethanol, TPC, Time, TPC`."""
    headers = table.headers
    places = list(table.columns)
    for width in range(2, len(headers) // 2 + 1):
        starts = range(0, len(headers), width)
        blocks = [headers[start : start + width] for start in starts]
        repeats = len({block[1:] for block in blocks}) == 1 or len({block[0] for block in blocks}) == 1
        if repeats and not len(headers) % width and headers[0] != headers[1] and not Header(headers[1]).derived:
            parts = [{place: table.columns[place] for place in places[start : start + width]} for start in starts]
            return [with_distinct_headers(replace(table, columns=part, cells=None)) for part in parts]
    return [with_distinct_headers(table)]
