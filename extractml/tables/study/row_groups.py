"""The blocks and whole plots of a study's rows, and the groups that validation keeps together."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from extractml.arrays import Floats, Ints
from extractml.config.dataset import DatasetSpec
from extractml.errors import listing
from extractml.findings import Finding
from extractml.tables.sheet import Sheet
from extractml.tables.study.replicate_groups import number_by_labels, number_rows, split_replicates

_FEWEST_GROUPS = 3  # that validation can work with
_RUN_COUNTER = re.compile(r"(?i)(?:std|standard|run|orden|ordem)[ ._]*(?:order|no|est[aá]ndar|padr[aã]o)?\.?")


@dataclass(frozen=True)
class RowGroups:
    """As in `Dataset`."""

    groups: Ints
    declared: bool
    whole_plots: Ints | None
    findings: list[Finding]


def row_groups(table: Sheet, x: Floats, blocks: Ints, spec: DatasetSpec) -> RowGroups:
    """Numbers the whole plots, and the groups that share a fold. Notes any replicates that those split."""
    settings = number_rows(x.T, len(x))
    groups = settings
    declared = False
    cause = None
    if spec.group == "none":
        groups = np.arange(len(x))
        cause = "`dataset.group` is none"
    elif spec.group and not _counts_runs_in_blocks(table, spec.group, blocks):
        groups = _declared_groups(table, spec.group, blocks, settings)
        declared = True
        cause = f"they differ in {listing(spec.group)} (`dataset.group`)"

    whole_plots = None
    if spec.whole_plot:
        whole_plots = _within(blocks, number_by_labels(table, [spec.whole_plot]))
        joined = _joined(groups, whole_plots)
        if declared or len(np.unique(joined)) >= _FEWEST_GROUPS:
            groups = joined
        else:
            groups = whole_plots
            cause = "they lie in different whole plots, and too few folds would be left if those were joined"
    findings = split_replicates(x, groups, table.rows, cause) if cause else []
    return RowGroups(groups, declared, whole_plots, findings)


def _counts_runs_in_blocks(table: Sheet, columns: Sequence[str], blocks: Ints) -> bool:
    """Whether `group` only names a standard order that starts again in each block, whose runs are independent."""
    if not blocks.any() or not all(_RUN_COUNTER.fullmatch(table.header(column)) for column in columns):
        return False
    return len(np.unique(_within(blocks, number_by_labels(table, columns)))) == len(blocks)


def _declared_groups(table: Sheet, columns: Sequence[str], blocks: Ints, settings: Ints) -> Ints:
    """Numbers the groups. Where one label has other settings in another block, the labels start again in each."""
    groups = number_by_labels(table, columns)
    in_blocks = _within(blocks, groups)
    one_setting_in_block = len(np.unique(_within(in_blocks, settings))) == len(np.unique(in_blocks))
    one_setting_overall = len(np.unique(_within(groups, settings))) == len(np.unique(groups))
    labels = pd.Series(table.labels(columns[0]))
    each_block_counts_from_one = (labels == "1").groupby(blocks).any().all()
    if one_setting_in_block and not one_setting_overall and each_block_counts_from_one:
        return in_blocks
    return groups


def _within(outer: Ints, inner: Ints) -> Ints:
    """Numbers the pairs of two labels from 0, as the rows first meet them."""
    return pd.factorize(outer * (inner.max() + 1) + inner)[0]


def _joined(one: Ints, other: Ints) -> Ints:
    """Numbers the smallest groups that split no group of either kind."""
    joined = pd.Series(one)
    while True:
        wider = joined.groupby(other).transform("min").groupby(one).transform("min")
        if wider.equals(joined):
            return pd.factorize(joined)[0]
        joined = wider


def number_blocks(table: Sheet, column: str | None) -> tuple[Ints, tuple[str, ...]]:
    """Numbers and names the blocks. A single block counts as none."""
    if column is not None:
        blocks = number_by_labels(table, [column])
        if blocks.any():
            return blocks, tuple(pd.unique(table.labels(column)).tolist())
    return np.zeros(len(table.rows), int), ()


def number_new_blocks(table: Sheet, column: str | None, study_blocks: tuple[str, ...]) -> tuple[Ints, tuple[str, ...]]:
    """Numbers new rows by the study's blocks. All other labels share one more block, named "new"."""
    if not (study_blocks and column and table.has(column)):
        return np.zeros(len(table.rows), int), ()
    blocks = pd.Index(study_blocks).get_indexer(table.labels(column))
    return np.where(blocks < 0, len(study_blocks), blocks), (*study_blocks, "new")
