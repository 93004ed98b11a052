"""Tells which columns are replicates of one measurement."""

import re
from collections.abc import Sequence

import numpy as np

from extractml.arrays import Floats
from extractml.lab import columns
from extractml.stats.significance import f_test
from extractml.tables.derived_columns import find_summaries
from extractml.tables.sheet import Sheet

# At the end of a header, or within it as in `1. Tekrar`, `2ª` and `第3次`.
_NUMBER = re.compile(
    r"(?i)(?:[^\w)\]%]|_)*(?:(?<!\d)\d\d?|\b(?:i{1,3}|iv|vi{0,3}))\)?(?=\s*(?:\(.*\))?$)"
    r"|^\d\d?(?:[.ªº]|st|nd|rd|th|r[ao]|d[ao])(?= [^\W\d])|第(?:\d\d|.)[次组]"
)
_HIGH_NUMBER = re.compile(r"(?i)\d\d|(?<!i)v")  # within such a number: from 10, or from V
_ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii")
CLEARLY = 0.01  # the p-value below which columns are taken to differ
_LARGEST_GAP = 0.1  # between replicates' means, as a share of the largest value


def replicate_groups(sheet: Sheet, headers: Sequence[str]) -> dict[str, list[str]]:
    """Groups columns that are called replicates or numbered below one title, or agree and are numbered or averaged."""
    groups = columns.replicates(headers, numbered=False)
    by_stem: dict[str, list[str]] = {}
    for name, members in groups.items():
        if len(members) == 1 and _NUMBER.search(name):
            by_stem.setdefault(_NUMBER.sub("", name).strip(), []).append(name)
    for stem, members in by_stem.items():
        if len(members) < 2 or stem in groups or not _may_count_replicates(members):
            continue
        titled = {sheet.columns[sheet.find(header)].title for header in members} != {None}
        if titled or (not re.fullmatch(columns.SAMPLE, columns.words(stem)) and _agree(sheet, members)):
            for header in members:
                del groups[header]
            groups[stem or "response"] = members
    for name, members in _averaged(sheet, [name for name, members in groups.items() if len(members) == 1]).items():
        groups = {other: columns_of for other, columns_of in groups.items() if other not in members} | {name: members}
    return dict(sorted(groups.items(), key=lambda group: headers.index(group[1][0])))


def _may_count_replicates(headers: Sequence[str]) -> bool:
    """Whether numbered headers stay low, or count up from 1. Others, such as 1, 2, 6, 24, give levels or times."""
    numbers = [re.sub(r"[^\div]", "", _NUMBER.findall(header.lower())[0]) for header in headers]
    if not any(map(_HIGH_NUMBER.search, numbers)):
        return True
    counted = tuple(number.lstrip("0") for number in numbers)
    return counted in (_ROMAN[: len(counted)], tuple(str(index + 1) for index in range(len(counted))))


def _averaged(sheet: Sheet, headers: Sequence[str]) -> dict[str, list[str]]:
    """The sets of columns that agree and have their mean in the table, by the header of that mean."""
    if len(headers) < 2:
        return {}
    numeric = [header for header in sheet.headers if sheet.headers.count(header) == 1]
    numeric = [header for header in numeric if columns.holds_numbers(sheet, header)]
    found = {}
    for index, summary in find_summaries([columns.values(sheet, header) for header in numeric]).items():
        members = [numeric[source] for source in summary.sources]
        is_further = numeric[index] not in headers and set(members) <= set(headers)
        if summary.kind == "mean" and is_further and _agree(sheet, members):
            found[numeric[index]] = members
    return found


def complete_rows(sheet: Sheet, headers: Sequence[str]) -> Floats:
    """The rows that have a number in each of these columns."""
    values = np.column_stack([columns.values(sheet, header) for header in headers])
    return values[~np.isnan(values).any(axis=1)]


def row_and_column_p(values: Floats) -> tuple[float, float]:
    """The p-values of differences between rows and between columns, by a two-way ANOVA."""
    rows, width = values.shape
    if min(rows, width) < 2:
        return np.nan, np.nan
    centred = values - values.mean()
    of_rows = centred.mean(axis=1, keepdims=True)
    of_columns = centred.mean(axis=0)
    error = max(((centred - of_rows - of_columns) ** 2).sum(), 1e-18 * (values**2).sum(), 1e-300)
    df = (rows - 1) * (width - 1)
    _, row_p = f_test(width * (of_rows**2).sum(), rows - 1, error, df)
    _, column_p = f_test(rows * (of_columns**2).sum(), width - 1, error, df)
    return row_p, column_p


def differ_as_levels(sheet: Sheet, headers: Sequence[str]) -> bool:
    """Whether the columns differ clearly, and more than the rows do. Replicates would not."""
    values = complete_rows(sheet, headers)
    _, column_p = row_and_column_p(values)
    return bool(column_p < CLEARLY and values.mean(axis=0).std(ddof=1) > values.mean(axis=1).std(ddof=1))


def _agree(sheet: Sheet, headers: Sequence[str]) -> bool:
    values = complete_rows(sheet, headers)
    _, column_p = row_and_column_p(values)
    return bool(column_p > CLEARLY and np.ptp(values.mean(axis=0)) < _LARGEST_GAP * np.abs(values).max())
