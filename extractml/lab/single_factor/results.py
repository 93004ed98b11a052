"""A trial's ANOVA, letters and what to beware of."""

from dataclasses import dataclass

import numpy as np

from extractml.arrays import Floats
from extractml.errors import listing
from extractml.findings import SIGNIFICANT, Finding
from extractml.lab.single_factor.reading import Trial
from extractml.stats.one_way import Test, bartlett_p, f_test, letters, pairwise_p, welch_p
from extractml.text import p_value


@dataclass(frozen=True)
class MeansComparison:
    """Where there is nothing to test with, the p-values are NaN and the letters empty."""

    trial: Trial
    letters: list[str]
    pairs: Floats  # (levels, levels) of p-values
    f: float = np.nan
    p: float = np.nan
    bartlett_p: float = np.nan
    welch_p: float = np.nan


def obstacle(trial: Trial) -> str | None:
    if len(trial.levels) < 2:
        return f"'{trial.factor}' has only one level, so there is nothing to compare."
    if not trial.groups.df_within:
        return (
            f"No level of '{trial.factor}' has replicates. Give each replicate a row; or, for means, add an SD column "
            "and --n; or, if the columns are replicates, give --side-by-side."
        )
    if not trial.groups.ss_within:
        return f"The replicates at each level of '{trial.factor}' are identical, so there is no error to test against."
    return None


def compare(trial: Trial, test: Test, alpha: float, from_lowest: bool) -> MeansComparison:
    groups, count = trial.groups, len(trial.levels)
    if obstacle(trial):
        return MeansComparison(trial, [""] * count, np.full((count, count), np.nan))
    pairs = pairwise_p(groups, test)
    marks = letters(pairs < alpha, np.argsort(groups.mean if from_lowest else -groups.mean, kind="stable"))
    return MeansComparison(trial, marks, pairs, *f_test(groups), bartlett_p(groups), welch_p(groups))


def findings_of(comparison: MeansComparison, alpha: float) -> list[Finding]:
    trial, messages = comparison.trial, {}
    if problem := obstacle(trial):
        messages["not-testable"] = problem
    if trial.missing:
        messages["missing-values"] = f"{trial.missing} row(s) have no value, and are left out for this response."
    if trial.mixed:
        messages["other-settings-vary"] = (
            f"Rows that differ in {listing(trial.mixed)} were pooled as replicates. If they are not, "
            "give such a column as --by, as --average-by or as a further --factor."
        )
    if comparison.bartlett_p < SIGNIFICANT:
        sd = trial.groups.sd
        messages["unequal-variances"] = (
            f"The SDs differ between levels ({np.nanmin(sd):.3g} to {np.nanmax(sd):.3g}; Bartlett's p: "
            f"{p_value(comparison.bartlett_p)}). The letters assume one SD, so read close calls with care."
        )
        if not np.isnan(comparison.welch_p):
            messages["unequal-variances"] += f" Welch's ANOVA, which does not, gives p: {p_value(comparison.welch_p)}."
    if comparison.p >= alpha and len(set(comparison.letters)) > 1:
        messages["letters-without-anova"] = (
            f"The letters differ, but the ANOVA is not significant (p = {comparison.p:.3f}). Treat them as a hint."
        )
    subject = ", ".join([trial.response, trial.factor, *trial.by.values()])
    return [Finding(code, message, subject) for code, message in messages.items()]
