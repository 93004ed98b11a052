"""Finds the columns that only number the samples or the replicates, whatever their headers say."""

import re
from itertools import product
from string import ascii_uppercase

import numpy as np
import pandas as pd

from extractml.lab import columns
from extractml.lab.replicate_columns import CLEARLY, replicate_groups, row_and_column_p
from extractml.lab.words_among_numbers import rewritten
from extractml.tables.column_roles import SETTING
from extractml.tables.layout.header_names import Header
from extractml.tables.sheet import Sheet

_LEVEL_AND_NUMBER = re.compile(r"(.*?[^\W\d_].*?)(?:[ _-]+[RU]?|(?<=\d)[RU])(\d)")
_FEWEST_IN_A_PATTERN = 3  # levels, and replicates of each: `Leaf 1, Leaf 2, Root 1, Root 2` may be four samples
_ROMAN = {"I": "1", "II": "2", "III": "3", "IV": "4", "V": "5", "VI": "6"}


def numbering_columns(sheet: Sheet, free: list[str], has_sd: bool) -> list[str]:
    """The sample IDs and replicate numbers among the columns with no role. `has_sd`: whether the rows are means."""
    found = []
    if len(free) > 2 and _names_the_rows(sheet, free, has_sd):
        found.append(free[0])
    left = [header for header in free if header not in found]
    settings = [header for header in left if _is_setting(sheet, header)]
    measured = [header for header in left if header not in settings and columns.holds_numbers(sheet, header)]
    if len(settings) == 2 and measured:
        counters = [
            one for one, other in (settings, settings[::-1]) if _counts_replicates(sheet, one, other, measured[0])
        ]
        if len(counters) == 1:
            found += counters
    return found


def without_replicate_numbers(sheet: Sheet) -> Sheet:
    """Makes one level of `Water 1`, `Water 2` and `Water 3`, where nothing else gives a level its replicates."""
    free = columns.free_headers(sheet, [])
    if len(free) != 2 or columns.companion(sheet, free[1], "sd", alone=True) or "±" in "".join(sheet.labels(free[1])):
        return sheet
    parts = [_LEVEL_AND_NUMBER.fullmatch(label) for label in sheet.labels(free[0])]
    pairs = [(part[1], int(part[2])) for part in parts if part]
    levels = {level for level, _ in pairs}
    numbers = range(1, len(parts) // max(len(levels), 1) + 1)
    is_complete = len(pairs) == len(parts) and sorted(pairs) == sorted(product(levels, numbers))
    if not is_complete or min(len(levels), len(numbers)) < _FEWEST_IN_A_PATTERN:
        return sheet
    return rewritten(sheet, sheet.find(free[0]), np.ones(len(pairs), bool), [level for level, _ in pairs])


def _is_setting(sheet: Sheet, header: str) -> bool:
    labels = _labels(sheet, header)
    is_written_once = columns.filled(sheet, header).mean() <= 0.5 and labels[0] != ""
    return len(set(labels)) > 1 and (columns.looks_set(sheet, header) or is_written_once)


def _labels(sheet: Sheet, header: str) -> list[str]:
    return list(columns.filled_down(columns.one_spelling(sheet.labels(header))).tolist())


def _is_serial(sheet: Sheet, header: str) -> bool:
    """Whether a column's labels count up by one, as S1, S2, S3 and A, B, C do."""
    if Header(header).unit or SETTING.search(header):
        return False
    labels = {re.sub(r"\b[IV]+$", lambda found: _ROMAN.get(found[0], ""), label) for label in _labels(sheet, header)}
    if labels == set(ascii_uppercase[: len(labels)]):
        return True
    parts = [re.split(r"(\d+)", label) for label in labels]
    if any(len(part) != 3 for part in parts) or len({(part[0], part[2]) for part in parts}) > 1:
        return False
    return bool((np.diff(sorted(int(part[1]) for part in parts)) == 1).all())


def _names_the_rows(sheet: Sheet, free: list[str], has_sd: bool) -> bool:
    """Whether the first column is an ID, and a later one holds what was varied."""
    first, second, *_ = free
    labels = _labels(sheet, first)
    is_text = not columns.holds_numbers(sheet, first)
    is_serial = _is_serial(sheet, first)
    groups = replicate_groups(sheet, [header for header in free[1:] if columns.holds_numbers(sheet, header)])
    replicates = [header for members in groups.values() if len(members) > 1 for header in members]
    if second in replicates:
        return False
    if len(set(labels)) < len(labels):  # a code for each level
        pairs = set(zip(labels, _labels(sheet, second), strict=True))
        return is_serial and is_text and len(pairs) == len(set(labels)) == len(set(_labels(sheet, second)))
    if not replicates and not has_sd:  # with one reading for each, it cannot be the factor
        return (is_text or is_serial) and _is_setting(sheet, second)
    return is_serial and is_text and columns.looks_chosen(columns.values(sheet, second))


def _counts_replicates(sheet: Sheet, header: str, factor: str, response: str) -> bool:
    """Whether a column counts the rows of each level of the factor, and makes no difference to the response."""
    index = pd.MultiIndex.from_arrays([_labels(sheet, factor), _labels(sheet, header)])
    if not _is_serial(sheet, header) or index.has_duplicates:
        return False
    table = pd.Series(columns.values(sheet, response), index).unstack().dropna()
    _, p = row_and_column_p(table.to_numpy())
    return bool(p > CLEARLY)
