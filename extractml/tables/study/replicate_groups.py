"""Which rows belong together, so that validation never tests a model on a replicate of what it has learned."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from extractml.arrays import Floats, Ints
from extractml.errors import listing
from extractml.experiment.data import Factor, settings_of
from extractml.findings import Finding
from extractml.tables.layout.header_names import key_of
from extractml.tables.sheet import Sheet
from extractml.tables.study.checks import refuse_missing_values
from extractml.tables.syntax.units import shortened

_SAMPLE = 2_000  # rows that suffice to see replicates
_MOST_LABEL_COLUMNS = 20  # that are tried as the names of samples, so that a wide table stays quick

# Rows pass for replicates of samples only on this much evidence; with less, it could be chance.
_FEWEST_ROWS = 12
_FEWEST_SAMPLES = 5
_FEWEST_REPLICATES = 1.8  # on average: duplicates, of which a few were lost
_MOST_REPLICATES = 12  # on average; more make a level of a factor, not a sample
_LARGEST_SHARE_WITHIN = 0.05  # of a measured factor's variance, that may lie within the samples


def number_rows(columns: Sequence[Floats | Ints] | Floats, count: int) -> Ints:
    """Numbers the distinct rows of these columns, each `count` long, from 0."""
    if count <= _SAMPLE:
        return settings_of(np.column_stack([np.zeros(count), *columns]))
    # Sorting a long table would take several times as long as reading it.
    hashes = np.zeros(count, np.uint64)
    for column in columns:
        hashes ^= (column + 0.0).view(np.uint64)  # adding 0 makes floats, and turns -0 into 0
        hashes *= np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ over the golden ratio, which mixes the bits well
        hashes ^= hashes >> np.uint64(32)
    return pd.factorize(hashes)[0]


def number_by_labels(table: Sheet, columns: Sequence[str]) -> Ints:
    """Numbers the rows from 0 by their labels in these columns. Refuses an empty cell."""
    labels = [table.labels(column) for column in columns]
    refuse_missing_values(table, columns, np.column_stack([known == "" for known in labels]))
    return number_rows([pd.factorize(known)[0] for known in labels], len(table.rows))


def split_replicates(x: Floats, groups: Ints, rows: Ints, cause: str) -> list[Finding]:
    """Notes the rows of one setting that lie in different groups. `cause` says why they do."""
    settings = number_rows(x.T, len(x))
    first_rows = np.unique(settings, return_index=True)[1]
    in_other_group = groups != groups[first_rows][settings]
    split = np.isin(settings, settings[in_other_group])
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
    """Finds samples whose replicates differ a little in a measured factor, and so look like new settings.

    Args:
        table: The study's table.
        factors: Its factors.
        columns: The name of each factor's column.
        x: The settings.
        used: The places of the columns that the config reads.

    Returns:
        The columns that together tell those samples apart, or none.
    """
    complete = np.flatnonzero(~np.isnan(x[:_SAMPLE]).any(axis=1))
    x = x[complete]
    count = len(complete)
    # A factor that was measured rather than set has a new value in most rows.
    measured = [
        not factor.categorical and len(np.unique(values)) > count / 2
        for factor, values in zip(factors, x.T, strict=True)
    ]
    if count < _FEWEST_ROWS or not any(measured):
        return []
    planned = {column: x[:, index] for index, column in enumerate(columns) if not measured[index]}
    spare = _spare_labels(table, complete, used)

    best = []
    least_share = _LARGEST_SHARE_WITHIN
    for choice in _ways_to_name_samples(list(spare)[:_MOST_LABEL_COLUMNS]):
        samples = number_rows([*planned.values(), *(spare[name] for name in choice)], count)
        sizes = np.bincount(samples)
        if len(sizes) < _FEWEST_SAMPLES or not _FEWEST_REPLICATES <= sizes.mean() <= _MOST_REPLICATES:
            continue
        share = max(_share_within(values, samples, sizes) for values in x[:, measured].T)
        if 0 < share < least_share:
            best = [*choice, *planned]
            least_share = share
    return best


def _spare_labels(table: Sheet, positions: Ints, used: set[int]) -> dict[str, Ints]:
    """The unused columns whose labels repeat in these rows as samples' names would, with the labels numbered."""
    spare = {}
    for place, header in table.columns.items():
        if place in used:
            continue
        codes, labels = pd.factorize(table.entries(place)[positions], use_na_sentinel=False)
        if 1 < len(labels) <= len(positions) / _FEWEST_REPLICATES and table.headers.count(header.text) == 1:
            spare[header.text] = codes
    return spare


def _ways_to_name_samples(columns: list[str]) -> list[tuple[str, ...]]:
    """The sets of columns to try: none, each alone, all, and all but one, which may count the replicates."""
    each_alone = [(column,) for column in columns]
    all_but_one = [tuple(other for other in columns if other != column) for column in columns]
    return list(dict.fromkeys([(), *each_alone, tuple(columns), *all_but_one]))


def _share_within(values: Floats, samples: Ints, sizes: Ints) -> float:
    """The variance among a sample's rows, as a share of the variance among all."""
    values = values / np.abs(values).max()  # so that the squares stay finite
    deviations = values - (np.bincount(samples, values) / sizes)[samples]
    variance_within = (deviations**2).sum() / (len(values) - len(sizes))
    return round(float(variance_within / values.var(ddof=1)), 12)


def near_duplicates(name: str, labels: Iterable[str]) -> list[Finding]:
    """Notes the levels that differ only in case, accents, spacing or punctuation."""
    spellings: dict[tuple[str, ...], list[str]] = {}
    for label in labels:
        # Signs and the marks within numbers do tell levels apart: +, -, 1.5 and 15.
        signs = re.findall(r"\+|^-|-$|\d+(?:[.,:/]\d+)*", label)
        spellings.setdefault((key_of(label) or label, *signs), []).append(label)
    findings = []
    for alike in spellings.values():
        if len(alike) > 1:
            levels = " and ".join(map(shortened, alike))
            message = (
                f"{name} has the levels {levels}, which count as different. If they are the same, spell them alike."
            )
            findings.append(Finding("near-duplicate-levels", message))
    return findings
