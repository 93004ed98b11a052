"""Compares the means of a trial's levels: the ANOVA, the pairwise test and the letters."""

from dataclasses import dataclass

import numpy as np

from extractml.arrays import Floats
from extractml.errors import argument_named
from extractml.lab.single_factor.reading import Trial
from extractml.stats.one_way import Test, bartlett_p, f_test, letters, pairwise_p, welch_p


@dataclass(frozen=True)
class MeansComparison:
    """The tests of one trial. Where there is nothing to test with, the p-values are NaN and the letters empty."""

    trial: Trial
    letters: list[str]
    pairs: Floats  # (levels, levels) of p-values
    f: float = np.nan
    p: float = np.nan
    bartlett_p: float = np.nan
    welch_p: float = np.nan


def obstacle(trial: Trial) -> str | None:
    """Why a trial cannot be tested, if it cannot."""
    if len(trial.levels) < 2:
        return f"'{trial.factor}' has only one level, so there is nothing to compare."
    if not trial.tested.df_within:
        return (
            f"No level of '{trial.factor}' has replicates. Give each replicate a row; or, for means, add an SD column "
            f"and {argument_named('n')}; or, if the columns are replicates, give {argument_named('side_by_side')}."
        )
    if not trial.tested.ss_within:
        return f"The replicates at each level of '{trial.factor}' are identical, so there is no error to test against."
    return None


def compare(trial: Trial, test: Test, alpha: float, from_lowest: bool) -> MeansComparison:
    """Tests a trial. The letter a goes to the highest mean, or `from_lowest` to the lowest."""
    if obstacle(trial):
        count = len(trial.levels)
        return MeansComparison(trial, [""] * count, np.full((count, count), np.nan))
    groups = trial.tested
    pairs = pairwise_p(groups, test)
    order = np.argsort(groups.mean if from_lowest else -groups.mean, kind="stable")
    f, p = f_test(groups)
    marks = letters(pairs < alpha, order)
    if trial.blocked:  # the levels' SDs hold the blocks' differences, and say nothing of the error
        return MeansComparison(trial, marks, pairs, f, p)
    return MeansComparison(trial, marks, pairs, f, p, bartlett_p(trial.groups), welch_p(trial.groups))
