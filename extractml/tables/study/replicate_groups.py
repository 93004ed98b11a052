"""Which rows belong together, so that validation never tests a model on a replicate of what it has learned."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from extractml.arrays import Floats, Ints
from extractml.errors import InputError, listing
from extractml.experiment.data import Factor, settings_of
from extractml.findings import Finding
from extractml.tables.cells.units import shortened
from extractml.tables.layout.header_names import key_of
from extractml.tables.sheet import Sheet
from extractml.tables.study.factors import missing_settings

_SAMPLE = 2_000  # rows that suffice to see replicates
_MOST_LABEL_COLUMNS = 20


def number_rows(columns: Sequence[Floats | Ints] | Floats, count: int) -> Ints:
    """Numbers the distinct rows from 0."""
    if count <= _SAMPLE:
        return settings_of(np.column_stack([np.zeros(count), *columns]))
    # Sorting a long table would take several times as long as reading it.
    hashes = np.zeros(count, np.uint64)
    for column in columns:
        hashes ^= (column + 0.0).view(np.uint64)
        hashes *= np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(32)
    return pd.factorize(hashes)[0]


def number_by_labels(table: Sheet, columns: Sequence[str]) -> Ints:
    labels = [table.labels(column) for column in columns]
    if fault := missing_settings(table, columns, np.column_stack([known == "" for known in labels])):
        raise InputError(fault)
    return number_rows([pd.factorize(known)[0] for known in labels], len(table.rows))


def split_replicates(x: Floats, groups: Ints, rows: Ints, cause: str) -> list[Finding]:
    settings = number_rows(x.T, len(x))
    first = np.unique(settings, return_index=True)[1]
    split = np.isin(settings, settings[groups != groups[first][settings]])
    if not split.any():
        return []
    message = (
        f"Rows with equal settings ({listing(rows[split])}) can be in both training and test rows, because {cause}. "
        "Held-out errors then show how well a known setting is repeated, and may flatter a model at new settings."
    )
    return [Finding("replicates-split", message)]


def hidden_replicates(
    table: Sheet, factors: Sequence[Factor], columns: Sequence[str], x: Floats, used: set[int]
) -> list[str]:
    """Columns that name samples whose replicates differ a little in a measured factor, and so look like new settings.

    `used` are the places of the columns that the config reads.
    """
    complete = np.flatnonzero(~np.isnan(x[:_SAMPLE]).any(axis=1))
    x, count = x[complete], len(complete)
    measured = [not f.categorical and len(np.unique(v)) > count / 2 for f, v in zip(factors, x.T, strict=True)]
    if count < 12 or not any(measured):
        return []
    planned = {column: values for column, values, free in zip(columns, x.T, measured, strict=True) if not free}
    spare = {}
    for place, header in table.columns.items():
        if place in used:
            continue
        codes, labels = pd.factorize(
            table.block.cells[place].to_numpy()[table.positions[complete]], use_na_sentinel=False
        )
        if 1 < len(labels) <= count / 1.8 and table.headers.count(header.text) == 1:
            spare[header.text] = codes
    names = list(spare)[:_MOST_LABEL_COLUMNS]
    # One spare column may name the sample, or all of them but the one that counts the replicates.
    choices = [[], *([name] for name in names), names, *([other for other in names if other != name] for name in names)]
    best, least = [], 0.05
    for choice in dict.fromkeys(map(tuple, choices)):
        samples = number_rows([*planned.values(), *(spare[name] for name in choice)], count)
        sizes = np.bincount(samples)
        if len(sizes) < 5 or not 1.8 <= sizes.mean() <= 12:
            continue
        share = max(_share_within(values, samples, sizes) for values in x[:, measured].T)
        if 0 < share < least:
            best, least = [*choice, *planned], share
    return best


def _share_within(values: Floats, samples: Ints, sizes: Ints) -> float:
    """The variance among a sample's rows, as a share of the variance among all."""
    values = values / np.abs(values).max()
    deviations = values - (np.bincount(samples, values) / sizes)[samples]
    return round(float((deviations**2).sum() / (len(values) - len(sizes)) / values.var(ddof=1)), 12)


def near_duplicates(name: str, labels: Iterable[str]) -> list[Finding]:
    """Levels that differ only in case, accents, spacing or punctuation."""
    spellings: dict[tuple[str, ...], list[str]] = {}
    for label in labels:
        # Signs and the marks within numbers do tell levels apart: +, -, 1.5 and 15.
        signs = re.findall(r"\+|^-|-$|\d+(?:[.,:/]\d+)*", label)
        spellings.setdefault((key_of(label) or label, *signs), []).append(label)
    return [
        Finding(
            "near-duplicate-levels",
            f"{name} has the levels {' and '.join(map(shortened, alike))}, which count as different. "
            "If they are the same, spell them alike.",
        )
        for alike in spellings.values()
        if len(alike) > 1
    ]
