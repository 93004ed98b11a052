"""One-way ANOVA with letter groups, for trials that vary one factor at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

import pandas as pd

from extractml.api.result import Result
from extractml.errors import InputError, listing, nearest
from extractml.findings import Finding
from extractml.lab.columns import as_names
from extractml.lab.single_factor.columns import trial_layout
from extractml.lab.single_factor.comparison import MeansComparison, compare, obstacle
from extractml.lab.single_factor.reading import read_trials
from extractml.lab.single_factor.results import anova_table, findings_of, manuscript_table, means_table, pairs_table
from extractml.outputs import guarding
from extractml.stats.one_way import Test
from extractml.tables.sheet import TableSource, read_sheet

_TEST_NAMES = {"duncan": "Duncan's multiple range test", "tukey": "Tukey's HSD test", "lsd": "Fisher's LSD test"}
_HIGHEST_ALPHA = 0.5  # more is a confidence level or a percentage, given by mistake


@dataclass(frozen=True, kw_only=True)
class SingleFactor(Result):
    """Compared levels. `table` has a row per response and level, with its mean, SD and letters.

    Attributes:
        manuscript: A row per level and a column per response, with cells such as `21.8 ± 0.4 c`.
        anova: The one-way ANOVA of each trial.
        comparisons: The trials with their tests, from which the tables are made.
    """

    manuscript: pd.DataFrame
    anova: pd.DataFrame
    comparisons: tuple[MeansComparison, ...]

    @property
    def pairs(self) -> pd.DataFrame:
        """Every two levels, with the test's p-value."""
        return pairs_table(self.comparisons)

    def save_figure(self, path: str | Path, force: bool = False) -> tuple[Finding, ...]:
        """Draws the means with SD bars and letters, as PNG, SVG or PDF by the ending of `path`.

        Args:
            path: The file to write. An earlier, unedited figure of this function is replaced.
            force: Replace any other file too.

        Returns:
            A finding if a label has letters that no installed font can draw.
        """
        from extractml.figures.lab import save_trials

        with guarding("single-factor", [path], force):
            return save_trials(self.comparisons, Path(path))


def single_factor(
    table: TableSource,
    factor: str | Sequence[str] = (),
    response: str | Sequence[str] = (),
    *,
    test: Test = "duncan",
    alpha: float = 0.05,
    by: str | Sequence[str] = (),
    average_by: str | Sequence[str] = (),
    n: int | None = None,
    side_by_side: bool = False,
    from_lowest: bool = False,
    sheet: str | None = None,
) -> SingleFactor:
    """Compares the levels of a factor by one-way ANOVA, and gives each its mean, SD and letters.

    Args:
        table: A file or a DataFrame, with replicates or with mean, SD and n.
        factor: The column of levels, or one for each trial. Guessed if not given.
        response: The columns of measurements. Default: all.
        test: What gives the letters: `duncan`, `tukey` or `lsd`.
        alpha: The significance level.
        by: Columns whose values are each analysed on their own.
        average_by: Rows that agree in these columns are assays of one extraction, and are averaged.
        n: The number of replicates behind each mean and SD.
        side_by_side: Whether the response columns are replicates of one response.
        from_lowest: Whether the letter a marks the lowest mean, not the highest.
        sheet: The sheet of a workbook.

    Returns:
        The letter groups, a table for a manuscript, the ANOVA, and findings.

    Raises:
        InputError: If an argument or the table is faulty, or no trial can be tested.
    """
    if test not in get_args(Test):
        raise InputError(f"there is no test '{test}'. {nearest(test, get_args(Test))}", argument="test")
    if not 0 < alpha <= _HIGHEST_ALPHA:
        raise InputError(f"give a significance level such as 0.05, not {alpha:g}.", argument="alpha")
    factors, responses, splits, extractions = map(as_names, (factor, response, by, average_by))
    source = read_sheet(table, [*factors, *responses, *splits, *extractions], sheet)
    layout = trial_layout(source, factors, responses, splits, extractions, side_by_side)
    trials = read_trials(source, layout, n)
    if all(map(obstacle, trials)):
        raise InputError(f"{source.name}: {obstacle(trials[0])}")

    comparisons = tuple(compare(trial, test, alpha, from_lowest) for trial in trials)
    findings: list[Finding] = []
    for comparison in comparisons:
        findings += findings_of(comparison, alpha)
    manuscript = manuscript_table(comparisons, layout.several_factors)
    anova = anova_table(comparisons, layout.several_factors)
    varied = dict.fromkeys(trial.factor for trial in trials)
    marked = "lowest" if from_lowest else "highest"
    return SingleFactor(
        title="Letter groups",
        table=means_table(comparisons, layout.several_factors),
        details={"Mean ± SD": manuscript, "One-way ANOVA": anova},
        notes=(
            f"Compared {listing(layout.responses)} between the levels of {listing(varied)}.",
            f"Means that share a letter do not differ by {_TEST_NAMES[test]} at p < {alpha:g}; "
            f"a marks the {marked} mean.",
        ),
        findings=tuple(findings),
        manuscript=manuscript,
        anova=anova,
        comparisons=comparisons,
    )
