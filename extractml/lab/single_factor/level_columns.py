"""Turns a table with a column for each level into one with a row for each replicate."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from extractml.lab import columns
from extractml.lab.replicate_columns import differ_as_levels, replicate_groups
from extractml.tables.column_roles import BLOCK, NUMBERED_REPLICATE_WORDS, OUTCOME, SURE_SETTING
from extractml.tables.layout.header_names import Header
from extractml.tables.sheet import Sheet, read_sheet

_COUNTING_LABEL = re.compile(rf"(?i)(?:r|rep\w*|{NUMBERED_REPLICATE_WORDS})?[ .]*(?:\d+|i{{1,3}}|iv|vi{{0,3}})")
_MOST_FOLD = 1000  # columns farther apart are different measurements


def with_row_per_replicate(sheet: Sheet, block: str | None) -> Sheet:
    """The table with its levels stacked if each has a column, and otherwise as it is."""
    blocks = [sheet.header(block)] if block else [header for header in sheet.headers if BLOCK.fullmatch(header)]
    headers = _level_headers(sheet, blocks)
    if not headers:
        return sheet
    described = [sheet.columns[sheet.find(header)] for header in headers]
    factor = described[0].condition[0] if described[0].condition else ""
    response = described[0].parts[0] if described[0].condition else described[0].title
    parts = []
    for header in described:
        level = header.condition[1] if header.condition else header.text
        part = {factor or "level": level, response or "response": sheet.numbers(header.text).values}
        part |= {name: sheet.labels(name) for name in blocks}
        parts.append(pd.DataFrame(part).dropna())
    return replace(read_sheet(pd.concat(parts, ignore_index=True)), name=sheet.name)


def _level_headers(sheet: Sheet, blocks: list[str]) -> list[str]:
    """The columns of levels: like measurements, beside which no column says what was varied."""
    headers = columns.free_headers(sheet, blocks)
    if len(headers) > 2 and _counts_replicates(sheet, headers[0]) and differ_as_levels(sheet, headers[1:]):
        headers = headers[1:]
    if len(headers) < 2 or len(sheet.rows) < 2 or not all(_holds_readings(sheet, header) for header in headers):
        return []
    first = columns.values(sheet, headers[0])
    if columns.looks_chosen(first) or len(replicate_groups(sheet, headers[1:])) < len(headers) - 1:
        return []
    sizes = [np.nanmax(np.abs(columns.values(sheet, header))) for header in headers]
    if max(sizes) > _MOST_FOLD * min(filter(None, sizes), default=1) or _names_other_things(headers):
        return []
    return headers


def _holds_readings(sheet: Sheet, header: str) -> bool:
    """Whether a column holds single readings, and neither settings nor means with their SDs."""
    if not columns.holds_numbers(sheet, header) or any("±" in cell for cell in sheet.labels(header)):
        return False
    if any(columns.companion(sheet, header, kind, alone=True) for kind in ("sd", "se")):
        return False
    values = columns.values(sheet, header)
    return not (columns.looks_set(sheet, header) and columns.looks_chosen(np.sort(values)))


def _counts_replicates(sheet: Sheet, header: str) -> bool:
    labels = sheet.labels(header).tolist()
    if SURE_SETTING.search(header) or len(set(labels)) < len(labels):
        return False
    if columns.holds_numbers(sheet, header):
        return columns.values(sheet, header).tolist() == list(range(1, len(labels) + 1))
    return all(map(_COUNTING_LABEL.fullmatch, labels))


def _names_other_things(headers: list[str]) -> bool:
    """Whether the headers name different quantities, as `pH, TPC` and `Time (min), Mass (g)` do."""
    units = {Header(header).unit for header in headers if not re.search(r"\d", header)}
    outcomes = {found[0].casefold() if found else None for found in map(OUTCOME.search, headers)}
    return len(units) > 1 or len(outcomes) > 1
