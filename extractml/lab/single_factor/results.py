"""The tables and findings of single-factor trials."""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from extractml.errors import InputError, argument_named, listing, nearest
from extractml.findings import SIGNIFICANT, Finding
from extractml.lab.single_factor.comparison import MeansComparison, obstacle
from extractml.lab.single_factor.reading import Trial
from extractml.stats.one_way import Groups
from extractml.stats.significance import f_test
from extractml.tables.layout.header_names import Header
from extractml.text import p_value, significant, unused_name

_OUR_COLUMNS = ("factor", "response", "level", "other", "difference", "n", "mean", "sd", "letters", "f", "p")


def means_table(comparisons: Sequence[MeansComparison], with_factor: bool, reference: str | None) -> pd.DataFrame:
    """A row per response and level, with its mean, SD and letters."""
    rows = []
    for comparison in comparisons:
        trial = comparison.trial
        for index, level in enumerate(trial.levels):
            row = {
                **_trial_cells(trial, with_factor),
                "response": trial.response,
                "level": level,
                "n": trial.groups.n[index],
                "mean": trial.groups.mean[index],
                "sd": trial.groups.sd[index],
                "letters": comparison.letters[index],
                "f": comparison.f,
                "p": comparison.p,
            }
            if trial.blocked and not np.allclose(trial.blocked.mean, trial.groups.mean):
                row["adjusted_mean"] = trial.blocked.mean[index]
            if reference is not None:
                row["above_reference_pct"] = above_reference(trial, reference)[index]
            rows.append(row)
    return pd.DataFrame(rows)


def reference_level(trials: Sequence[Trial], name: str) -> str:
    """The level that a name finds, whatever its case."""
    levels = list(dict.fromkeys(level for trial in trials for level in trial.levels))
    found = [level for level in levels if level == name] or [
        level for level in levels if level.casefold() == name.casefold()
    ]
    if not found:
        raise InputError(f"there is no level '{name}'. {nearest(name, levels)}", argument="reference")
    return found[0]


def above_reference(trial: Trial, reference: str) -> list[float]:
    """How many percent each mean lies above the reference's. NaN without a positive mean to compare with."""
    means = trial.tested.mean
    if reference not in trial.levels or means[trial.levels.index(reference)] <= 0:
        return [np.nan] * len(means)
    return list(100 * (means / means[trial.levels.index(reference)] - 1))


def manuscript_table(comparisons: Sequence[MeansComparison], with_factor: bool, reference: str | None) -> pd.DataFrame:
    """A row per level and a column per response, with cells such as `21.8 ± 0.4 c`."""
    rows: dict[tuple[str, ...], dict[str, str]] = {}
    for comparison in comparisons:
        trial = comparison.trial
        cells = _trial_cells(trial, with_factor)
        level_header = "level" if with_factor else trial.factor
        for level, text, letters in zip(trial.levels, _means_with_sd(trial.groups), comparison.letters, strict=True):
            row = rows.setdefault((*cells.values(), level), {**cells, level_header: level})
            row[trial.response] = f"{text} {letters}".strip()
            if reference is not None:
                gain = above_reference(trial, reference)[trial.levels.index(level)]
                is_blank = level == reference or np.isnan(gain)
                row[f"{Header(trial.response).label}, % above {reference}"] = "" if is_blank else f"{gain:.1f}"
    return pd.DataFrame(rows.values())


def _means_with_sd(groups: Groups) -> list[str]:
    """Each level's mean ± SD, with the decimals that give a typical SD two digits."""
    scatter = groups.sd[groups.sd > 0]

    def written(value: float) -> str:
        if not scatter.size:
            return significant(value)
        decimals = max(1 - math.floor(math.log10(np.median(scatter))), 0)
        return f"{value:.{decimals}f}"

    texts = []
    for mean, sd in zip(groups.mean, groups.sd, strict=True):
        texts.append(" ± ".join(written(value) for value in (mean, sd) if not np.isnan(value)))
    return texts


def anova_table(comparisons: Sequence[MeansComparison], with_factor: bool) -> pd.DataFrame:
    """A row per trial, with its ANOVA and the check of equal variances."""
    rows = []
    for comparison in comparisons:
        trial = comparison.trial
        row = {
            **_trial_cells(trial, with_factor),
            "response": trial.response,
            "ss_between": trial.tested.ss_between,
            "df_between": trial.tested.df_between,
            "ss_within": trial.tested.ss_within,
            "df_within": trial.tested.df_within,
            "f": comparison.f,
            "p": comparison.p,
            "bartlett_p": comparison.bartlett_p,
            "welch_p": comparison.welch_p,
        }
        blocked = trial.blocked
        if blocked:
            block_f, block_p = f_test(blocked.ss_blocks, blocked.blocks - 1, blocked.ss_within, blocked.df_within)
            row |= {
                "ss_block": blocked.ss_blocks,
                "df_block": blocked.blocks - 1,
                "block_f": block_f,
                "block_p": block_p,
            }
        rows.append(row)
    return pd.DataFrame(rows)


def pairs_table(comparisons: Sequence[MeansComparison]) -> pd.DataFrame:
    """A row for every two levels, with their difference and the test's p-value."""
    rows = []
    for comparison in comparisons:
        trial = comparison.trial
        cells = _trial_cells(trial, with_factor=True)
        for first, second in combinations(range(len(trial.levels)), 2):
            row = {
                **cells,
                "response": trial.response,
                "level": trial.levels[first],
                "other": trial.levels[second],
                "difference": trial.tested.mean[first] - trial.tested.mean[second],
                "p": comparison.pairs[first, second],
            }
            rows.append(row)
    return pd.DataFrame(rows)


def _trial_cells(trial: Trial, with_factor: bool) -> dict[str, str]:
    """The cells that say which trial a row belongs to. The user's columns are kept apart from ours."""
    cells = {}
    if with_factor:
        cells["factor"] = trial.factor
    for header, value in trial.by.items():
        cells[unused_name(header, _OUR_COLUMNS)] = value
    return cells


def methods(trials: Sequence[Trial], test_name: str, alpha: float, averaged: bool) -> str:
    """What was done, for a paper."""
    sizes = np.concatenate([trial.groups.n for trial in trials])
    n = str(sizes.min())
    if np.ptp(sizes):
        n += f" to {sizes.max()}"
    blocks = dict.fromkeys(trial.block for trial in trials if trial.block)
    anova = "one-way ANOVA"
    if blocks:
        anova = f"ANOVA for a randomized block design (blocks: {listing(blocks)})"
    text = f"Results are means ± SD (n = {n}). Means were compared by {anova} and {test_name} at p < {alpha:g}."
    if averaged:
        return f"The assays of each extraction were averaged. {text}"
    return text


def findings_of(comparison: MeansComparison, alpha: float) -> list[Finding]:
    """What to beware of in one trial."""
    trial = comparison.trial
    subject = ", ".join([trial.response, trial.factor, *trial.by.values()])
    findings = []
    problem = obstacle(trial)
    if problem:
        findings.append(Finding("not-testable", problem, subject))
    if trial.missing:
        message = f"{trial.missing} row(s) have no value, and are left out for this response."
        findings.append(Finding("missing-values", message, subject))
    if trial.mixed:
        message = (
            f"Rows that differ in {listing(trial.mixed)} were pooled as replicates. If they are not, "
            f"give such a column as {argument_named('by')}, as {argument_named('block')}, as "
            f"{argument_named('average_by')} or as a further {argument_named('factor')}."
        )
        findings.append(Finding("other-settings-vary", message, subject))
    if comparison.bartlett_p < SIGNIFICANT:
        sd = trial.groups.sd
        message = (
            f"The SDs differ between levels ({np.nanmin(sd):.3g} to {np.nanmax(sd):.3g}; Bartlett's p: "
            f"{p_value(comparison.bartlett_p)}). The letters assume one SD, so read close calls with care."
        )
        if not np.isnan(comparison.welch_p):
            message += f" Welch's ANOVA, which does not, gives p: {p_value(comparison.welch_p)}."
        findings.append(Finding("unequal-variances", message, subject))
    if comparison.p >= alpha and len(set(comparison.letters)) > 1:
        message = (
            f"The letters differ, but the ANOVA is not significant (p = {comparison.p:.3f}). Treat them as a hint."
        )
        findings.append(Finding("letters-without-anova", message, subject))
    return findings
